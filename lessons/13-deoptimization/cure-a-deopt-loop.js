exercise({
  answer: "tally",
  hints: ["Each multiplication is a site, and has to learn about strings for itself.", "In lesson 4 it paid to split one site into five. Here it is the other way round."],
  check(tally) {
    const row = [3, 1, 4, 1, 5, "note"];
    for (let column = 0; column <= 5; column++) {
      // A function of its own for each round keeps `tally` from being inlined into a hot caller.
      const round = cutaway.evaluate("(f, row) => { let last; for (let i = 0; i < 500; i++) last = f.apply(null, [row]); return last; }");
      expectEqual(round(tally, row), 28, `tally(${show(row)})`, "`+` joins strings, where `*` converts them.");
      row[column] = String(row[column]);
    }
    const deopts = use("_checks.js").deopts().filter((deopt) => deopt.frames.includes(tally.name));
    expect(deopts.length <= 2, `Expected at most 2 deopts, but there were ${deopts.length}. How many sites have to learn the same lesson?`);
    return `${deopts.length} deopt(s), however many columns go bad.`;
  },
});
