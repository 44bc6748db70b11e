exercise({
  answer: "warmUp",
  hints: ["A stub remembers its results as well as its operands.", "When is half of an integer an integer?"],
  check(warmUp) {
    const { observe, expectCompiledAs } = use("_average.js");
    const { pairs, add, divide } = observe(warmUp);
    const different = new Set(pairs.map(String)).size;
    expect(different >= 5, `Expected at least five different pairs, but got ${different}.`);
    expectCompiledAs(add, "int32", "Every sum must fit in 32 bits.");
    expectCompiledAs(divide, "int32", "One result that is not an integer is enough to widen it for good.");
  },
});
