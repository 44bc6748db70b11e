exercise({
  answer: "longest",
  hints: ["An object that meets a different one in a phi needs a real address.", "Remember the number, not the object."],
  check(longest) {
    use("_checks.js").compile(longest, () => longest(40));
    const { result, allocations } = cutaway.cost(() => longest(300));
    expectEqual([result, longest(1), longest(5), longest(7)], [52, 0, 32, 37], "longest of 300, 1, 5 and 7");
    expect(allocations < 30, `Expected no allocation in the loop, but 300 trips made ${allocations} allocations. Look for Allocate in %graph longest --after all.`);
  },
});
