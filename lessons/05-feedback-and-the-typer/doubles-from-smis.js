exercise({
  answer: "spoil",
  hints: ["The sum of two Smis need not be a Smi.", "The largest Smi is 2147483647."],
  check(spoil) {
    const { observe, expectCompiledAs } = use("_average.js");
    const { pairs, add } = observe(spoil);
    const odd = pairs.flat().filter((n) => !Object.is(n, n | 0));
    expect(odd.length === 0, () => `Expected only Smis as arguments, but got ${show(odd[0])}.`);
    expectCompiledAs(add, "double", "What else does the stub remember, besides its operands?");
    return "One overflow, once, and this site adds doubles for ever.";
  },
});
