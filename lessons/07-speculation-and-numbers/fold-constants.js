// Constants meet after inlining, where the operator's feedback may have come from other callers: here it is made to say "Smi".
const withOperands = (operator, a, b) =>
  `(() => { const op = (x, y) => x ${operator} y; return [op, function folded() { return op(${a}, ${b}); }]; })()`;

exercise({
  language: "rust",
  answer: "fold_constants",
  hints: [
    "`checked_sub` and `checked_mul` are like `checked_add`.",
    "Rust's integers have no -0, so `checked_mul` sees nothing wrong with 0 * -5.",
    "A product is -0 if it is zero and either operand is negative.",
  ],
  check(pass) {
    const { values } = use("_checks.js");
    cutaway.set("tiering", "manual");
    cutaway.pipeline("disable canonicalize");
    cutaway.pipeline(`add ${pass} --after changes`);
    for (const [operator, opcode, a, b, exact] of [
      ["+", "Add", 20, 22, 42],
      ["-", "Sub", 5, 12, -7],
      ["*", "Mul", 6, -7, -42],
      ["*", "Mul", 0, 5, 0],
      ["*", "Mul", 0, -5, -0],
      ["*", "Mul", -5, 0, -0],
      ["*", "Mul", 65536, 65536, 4294967296],
      ["+", "Add", 2147483647, 1, 2147483648],
      ["-", "Sub", -2147483647, 2, -2147483649],
    ]) {
      const [op, folded] = cutaway.evaluate(withOperands(operator, a, b));
      folded();
      cutaway.assume(op, `"x ${operator} y"`, "smi");
      cutaway.optimize(folded);
      const left = values(folded, opcode, pass).length;
      expectEqual(folded(), exact, `With your pass, ${a} ${operator} ${b}`, "That result is no int32, so leave the operation to fail its check.");
      expect(left === 0 || !Object.is(exact, exact | 0), `Expected ${a} ${operator} ${b} to be folded, but the ${opcode} is still there after your pass.`);
    }
  },
});
