exercise({
  answer: "lookalike",
  hints: ["A shape records where each property is, not only that it exists.", "What decides which property comes first?"],
  check(lookalike) {
    const order = lookalike();
    expect(same(order, { size: 3, count: 4 }), `Expected a size of 3, a count of 4 and no other properties, but got ${show(order)}.`);
    use("_total.js").expectDeopt(order, "wrong map", "`%shapes lookalike()` shows its shape; it must not be `{size,count}`.");
    return "Equal to a programmer, different to the engine.";
  },
});
