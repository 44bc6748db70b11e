exercise({
  answer: ["spread", "toFahrenheit"],
  hints: ["Call `spread(0, 10)`, then run `%inlining spread`.", "Only the text between `function` and the closing brace is counted."],
  check(spread) {
    use("_checks.js").compile(spread, (round) => spread(round + 0.5, 30));
    for (const [low, high] of [[0, 100], [-3.5, 21.25], [36.6, 37]]) {
      expectEqual(spread(low, high), high * 1.8 + 32 - (low * 1.8 + 32), `spread(${low}, ${high})`, "The results must not change.");
    }
    const { functions, refused } = cutaway.view("inlining", spread);
    expect(refused.length === 0, () => `Expected no refused call, but ${refused[0].name} was refused: "${refused[0].reason}". See %inlining spread.`);
    expect(functions.some((inlined) => inlined.name === "toFahrenheit"), "Expected `toFahrenheit` to be inlined, but `spread` no longer calls it.");
  },
});
