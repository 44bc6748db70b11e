exercise({
  answer: "orDefault",
  hints: ["`||` has a truth test, and it also rejects 0 and the empty string.", "Parse a function that compares a value with `null`, or one that uses `??`."],
  check(orDefault) {
    for (const value of [undefined, null, 0, "", false, NaN, 7, "text"]) {
      expectEqual(orDefault(value, "fallback"), value ?? "fallback", `orDefault(${show(value)}, "fallback")`, "Only undefined and null give way.");
    }
    const sites = use("_checks.js").sites(orDefault);
    expect(sites.length === 0, `Expected no site, but there are ${sites.length}, such as \`${sites[0]?.source}\`. See %parse orDefault.`);
    return "`Is` needs no feedback: it is one or two comparisons, whatever arrives.";
  },
});
