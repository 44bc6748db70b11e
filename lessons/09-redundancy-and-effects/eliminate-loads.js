const point = (x, y) => ({ x, y });
const distinctThenSame = () => [[point(3, 4), point(5, 6)], Array(2).fill(point(7, 8))];

exercise({
  language: "rust",
  answer: "eliminate_loads",
  hints: [
    "Add an arm for `Op::StoreField(field)` above the one that forgets everything.",
    "`known.retain(|load| ...)` keeps the loads for which the test is true. Compare `load.1.name` with `field.name`.",
    "Two different values in the graph may be one object when the code runs.",
  ],
  check(pass) {
    const { agreesWithBaseline, values } = use("_checks.js");
    cutaway.pipeline("disable load-elimination gvn");
    cutaway.pipeline(`add ${pass} --after changes`);
    for (const [source, loads] of [
      ["function plain(p, q) { return p.x + q.x + p.x; }", 2],
      ["function aliased(p, q) { const first = p.x; q.x = 1; return first + p.x; }", 2],
      ["function otherField(p, q) { const first = p.x; q.y = 1; return first + p.x; }", 1],
      ["function mixed(p, q) { const sum = p.x + p.y; q.y = sum; return p.x * p.y; }", 3],
    ]) {
      const lesson = "Here both arguments are the same object.";
      const f = agreesWithBaseline({ source, warm: () => distinctThenSame()[0], inputs: distinctThenSame, lesson });
      const left = values(f, "LoadField", pass).length;
      expect(left <= loads, `Expected ${loads} load(s) after your pass, but ${left} are left in\n  ${source}\nCan that store change what was loaded?`);
    }
  },
});
