/** Optimizes `f`, whose last parameter is unknown code, and gives the labels of the values in its spill slots. */
exports.spillsOf = function (f, ...values) {
  const loggers = [() => 1, () => 2, Number];
  use("_checks.js").compile(f, (round) => f(...values, loggers[round % 3]));
  const { spill_slots, intervals } = cutaway.view("regalloc", f);
  const spilled = intervals.filter((interval) => interval.pieces.some((piece) => piece.location.startsWith("stack:")));
  return { slots: spill_slots, labels: spilled.map((interval) => interval.label).join(", ") };
};

exports.expectCall = function (f, values, result, logged) {
  const [calls, call] = [[], `${f.name}(${values.join(", ")}, log)`];
  expectEqual(f(...values, (value) => calls.push(value)), result, call);
  expectEqual(calls, [logged], `What ${call} logs`);
};
