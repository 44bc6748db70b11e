exercise({
  answer: "drive",
  hints: [
    "Different values are not different shapes. Different properties are.",
    "A site's first miss only makes it premonomorphic. After that it has room for four shapes.",
    "Make six objects with a `v` and one other property each, and give all six to `c`.",
  ],
  check(drive) {
    cutaway.set("tiering", "manual");
    const probe = cutaway.evaluate("function probe(a, b, c) { return [a.v, b.v, c.v]; }");
    let calls = 0;
    drive((a, b, c) => (calls++, probe(a, b, c)));
    expect(calls > 0, "Expected calls of `probe`, but there were none.");
    const sites = use("_checks.js").sites(probe);
    for (const [source, wanted] of [["a.v", "monomorphic"], ["b.v", "polymorphic"], ["c.v", "megamorphic"]]) {
      const { state, seen } = sites.find((site) => site.source === source);
      expect(state === wanted, `Expected ${source} to be ${wanted}, but it is ${state}, having seen ${seen.join(", ") || "no shape"}. Define probe in a cell and watch it with %feedback.`);
    }
  },
});
