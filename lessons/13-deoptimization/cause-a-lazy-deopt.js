exercise({
  answer: "sabotage",
  hints: ["What does the optimized code assume without a guard?", "A dependency is on one property. The new method may do just what the old one did."],
  check(sabotage) {
    const { compile, deopts, whatDeoptimized } = use("_checks.js");
    const [Ruler, measure] = cutaway.evaluate(`(() => {
      class Ruler { length() { return 30; } }
      return [Ruler, function measure(ruler, hook) { hook(Ruler); return ruler.length(); }];
    })()`);
    const [ruler, hooks] = [new Ruler(), [() => 1, () => 2, Boolean]];
    compile(measure, (round) => measure(ruler, hooks[round % 3]));
    expectEqual(measure(ruler, sabotage), 30, "measure(ruler, sabotage)");
    expect(deopts().some((deopt) => deopt.kind === "lazy"), () => `Expected a lazy deopt of measure, but ${whatDeoptimized()}. Change something that its code relies on.`);
    return "No guard failed, and no answer changed.";
  },
});
