const { hex } = use("_checks.js");

/** Records from lists of a distance, a mode and data. */
exports.records = function (steps) {
  let pc = 0;
  return steps.map(([distance, mode, data = 0]) => ({ pc: (pc += distance), mode, data }));
};

exports.randomRecords = function (seed, modes, longest) {
  const next = random(seed);
  const dataFor = (mode) => (mode === "DEOPT_REASON" ? next(64) : /ID|POSITION/.test(mode) ? next(next(2) ? 40 : 70000) : 0);
  const step = (mode) => [1 + next(next(2) ? 20 : longest), mode, dataFor(mode)];
  return exports.records(Array.from({ length: 8 }, () => step(modes[next(modes.length)])));
};

/** Compares an encoder with the engine's on longer and longer beginnings, to find the first record at fault. */
exports.expectEncodes = function (encode, records, advice) {
  for (let count = 1; count <= records.length; count++) {
    const some = records.slice(0, count);
    const [expected, actual] = [cutaway.encodeReloc(some), encode(some.map((record) => ({ ...record })))];
    expect(same(actual, expected), () => `For ${show(some)}\nexpected ${hex(expected)}\nbut got  ${hex(actual)}.\n${advice}`);
  }
};
