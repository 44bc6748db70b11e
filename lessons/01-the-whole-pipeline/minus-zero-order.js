exercise({
  answer: "surprisingOrder",
  hints: [
    "Run `%help minus zero`, or point at that reason in `%reloc area`.",
    "Integers have one zero, but JavaScript's numbers have two. Try `0 * -1` in a cell.",
    "One field must be 0, and the other negative.",
  ],
  check(surprisingOrder) {
    const order = surprisingOrder();
    const isSmall = (n) => Object.is(n, n | 0);
    expect(order && isSmall(order.size) && isSmall(order.count), `Expected \`size\` and \`count\` to be small integers, but got ${show(order)}. Only their product may be -0.`);
    use("_total.js").expectDeopt(order, "minus zero", "Which product of two integers is not an integer?");
    return "The product is -0, which no 32-bit integer can hold.";
  },
});
