const { compile, deopts, whatDeoptimized } = use("_checks.js");

/** Gives `order` to a freshly optimized `total`, and fails unless it deoptimizes for `reason`. */
exports.expectDeopt = function (order, reason, advice) {
  const total = cutaway.evaluate("function total(order) { return order.size * order.count; }");
  compile(total, (round) => total({ size: round + 1, count: 4 }));
  total(order);
  expect(
    deopts().some((deopt) => deopt.reason === reason),
    () => `Expected total(${show(order)}) to deoptimize with "${reason}", but ${whatDeoptimized()}. ${advice}`,
  );
};
