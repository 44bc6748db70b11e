exercise({
  answer: "reduced",
  hints: ["Call `reduced(12, 18)`, then run `%inlining reduced`.", "A callee with a loop in it can be inlined. One that calls itself can be only once."],
  check(reduced) {
    use("_checks.js").compile(reduced, (round) => reduced(55 * (round + 1), 34 * (round + 1)));
    for (const [a, b, result] of [[12, 18, 2], [7, 7, 1], [1071, 462, 51], [5, 100, 1], [89, 55, 89]]) {
      expectEqual(reduced(a, b), result, `reduced(${a}, ${b})`);
    }
    const { refused } = cutaway.view("inlining", reduced);
    expect(refused.length === 0, () => `Expected no call, but the one of ${refused[0].name} is left: "${refused[0].reason}". See %inlining reduced.`);
  },
});
