// What many of the course's checks need.

/** Turns automatic optimization off, calls `work` a few times, and optimizes `f` from what it saw. */
exports.compile = function (f, work) {
  cutaway.set("tiering", "manual");
  for (let round = 0; round < 10; round++) work(round);
  cutaway.optimize(f);
};

exports.deopts = () => cutaway.events().filter((event) => event.event === "deopt");

/** A sentence on the deopts that there have been. */
exports.whatDeoptimized = function () {
  const reasons = exports.deopts().map((event) => `"${event.reason}"` + (event.detail ? ` (${event.detail})` : ""));
  return reasons.length ? `it deoptimized with ${reasons.slice(0, 3).join(", ")}` : "it did not deoptimize";
};

exports.graph = (f, after = "all") => cutaway.view("graph", f, `--after ${after}`);

/** The values with an opcode, after every pass or after a given one. */
exports.values = (f, opcode, after) =>
  exports.graph(f, after).blocks.flatMap((block) => block.values).filter((value) => value.opcode === opcode);

/** The values in blocks from which the same block can be reached again. */
exports.valuesInLoops = function (f) {
  const blocks = new Map(exports.graph(f).blocks.map((block) => [block.id, block]));
  const isInLoop = (block) => {
    const reached = new Set(block.successors);
    for (const id of reached) blocks.get(id).successors.forEach((next) => reached.add(next));
    return reached.has(block.id);
  };
  return [...blocks.values()].filter(isInLoop).flatMap((block) => block.values);
};

exports.sites = (f) => cutaway.view("feedback", f).sites;

exports.shapeOf = function (object) {
  const view = cutaway.view("shapes", object);
  return view.shapes[view.objects[0].shape].name;
};

exports.hex = (bytes) =>
  Array.isArray(bytes) || ArrayBuffer.isView(bytes)
    ? Array.from(bytes, (byte) => (byte >= 0 && byte < 256 ? byte.toString(16).padStart(2, "0") : `(${byte})`)).join(" ") || "no bytes"
    : show(bytes);

/**
 * Tries a student's pass on one program: `source` is a function, `warm` and `inputs` are functions that give
 * argument lists. Fails unless optimized code agrees with baseline code. Gives the optimized function.
 */
exports.agreesWithBaseline = function ({ source, warm, inputs, lesson }) {
  const [reference, subject] = [cutaway.evaluate(source), cutaway.evaluate(source)];
  exports.compile(subject, () => subject(...warm()));
  for (let index = 0; index < inputs().length; index++) {
    const call = `(${source})(${inputs()[index].map((value) => show(value)).join(", ")})`;
    expectEqual(subject(...inputs()[index]), reference(...inputs()[index]), `With your pass, ${call}`, lesson);
  }
  return subject;
};
