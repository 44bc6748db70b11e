exercise({
  answer: "countdown",
  hints: ["An array is holey if it has *ever* had a gap, even for a moment.", "`new Array(n)` starts as n gaps. Fill from the front instead."],
  check(countdown) {
    for (const n of [4, 1, 0, 50]) {
      const list = countdown(n);
      expectEqual(list, Array.from({ length: n }, (_, i) => n - i), `countdown(${n})`);
      const shape = use("_checks.js").shapeOf(list);
      expect(shape.includes("packed Smi"), `Expected countdown(${n}) to have packed Smi elements, but it is ${shape}. When did it have a gap?`);
    }
  },
});
