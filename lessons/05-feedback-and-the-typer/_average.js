/** Lets `warm` call a fresh `average`. Gives the pairs that it passed, and how each operator is then compiled. */
exports.observe = function (warm) {
  cutaway.set("tiering", "manual");
  const average = cutaway.evaluate("function average(a, b) { return (a + b) / 2; }");
  const pairs = [];
  warm((a, b) => (pairs.push([a, b]), average(a, b)));
  expect(pairs.length > 0, "Expected calls of `average`, but there were none.");
  const { values, sites } = use("_checks.js");
  const operator = (opcode, source) => ({
    source,
    representation: values(average, opcode, "representations")[0]?.representation ?? "a generic call",
    stub: sites(average).find((site) => site.source === source).stub,
  });
  return { pairs, add: operator("Add", "a + b"), divide: operator("Div", "(a + b) / 2") };
};

exports.expectCompiledAs = function ({ source, representation, stub }, wanted, advice) {
  expect(representation === wanted, `Expected \`${source}\` to compile as ${wanted}, but got ${representation}, because its stub is ${stub}. ${advice}`);
};
