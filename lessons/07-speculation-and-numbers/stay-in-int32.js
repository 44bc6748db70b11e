exercise({
  answer: "step",
  hints: ["Each operation that can overflow needs an excuse of its own.", "`Math.imul` wraps a product, and `| 0` wraps a sum."],
  check(step) {
    const { compile, deopts, whatDeoptimized } = use("_checks.js");
    compile(step, (round) => step(round + 1, 65));
    for (const [h, c] of [[5, 66], [0, 0], [-1, 0], [2147483647, 122], [69273666, 100], [-2147483648, 7], [123456789, 65535]]) {
      expectEqual(step(h, c), (h * 31 + c) | 0, `step(${h}, ${c})`, "The sum must wrap around too.");
      expect(deopts().length === 0, () => `Expected step(${h}, ${c}) to stay in optimized code, but ${whatDeoptimized()}. Look for checks in %graph step --after all.`);
    }
  },
});
