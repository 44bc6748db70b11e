exercise({
  answer: "triangle",
  hints: ["A loop has a phi for each variable that it changes and later reads.", "Two of the three variables are both counting the trips."],
  check(triangle) {
    const { compile, values } = use("_checks.js");
    compile(triangle, (round) => triangle(round));
    for (const n of [0, 1, 7, 100]) expectEqual(triangle(n), (n * (n + 1)) / 2, `triangle(${n})`);
    const phis = values(triangle, "Phi").length;
    expect(phis === 2, `Expected a loop with 2 phis, but there are ${phis} phis. Call triangle, then see %graph triangle --after all.`);
  },
});
