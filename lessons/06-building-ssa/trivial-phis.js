const PROGRAMS = [
  "function once(a, n, never) { let s = 0; for (let i = 0; i < n; i++) { if (never) a = -a; s += a; } return s; }",
  "function nested(a, n, never) { let s = 0; for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) { if (never) a = -a; s += a + j; } return s; }",
  "function swaps(a, n, never) { let b = 1; for (let i = 0; i < n; i++) { const t = a; a = b; b = t; } return a * 10 + b; }",
  "function skips(a, n, never) { let i = 0; while (i < n) { i++; if (i & 1) continue; a += i; } return a; }",
];

exercise({
  language: "rust",
  answer: "trivial_phis",
  hints: [
    "Collect the operands that are not the phi itself. The phi is trivial if they are all the same value.",
    "`graph.operands(phi)` borrows the graph, so copy what you need out of it before you call `replace`.",
    "In nested loops, the outer phi becomes trivial only once the inner one is gone. Repeat until nothing changes.",
  ],
  check(pass) {
    const { agreesWithBaseline, values } = use("_checks.js");
    cutaway.pipeline("disable redundant-phis");
    cutaway.pipeline(`add ${pass} --after liveness`);
    for (const source of PROGRAMS) {
      const inputs = () => [[3, 4, false], [7, 0, false], [-2, 5, false]];
      const f = agreesWithBaseline({ source, warm: () => [2, 4, false], inputs, lesson: "You removed a phi that has two different inputs." });
      const left = values(f, "Phi", pass).find((phi) => new Set(phi.operands.filter((id) => id !== phi.id)).size === 1);
      expect(!left, () => `Expected no trivial phi after your pass, but value ${left.id} is still Phi(${left.operands.join(", ")}) in\n  ${source}\nAdd your pass with %pipeline, and see %passes.`);
    }
    return "Your pass compiled four programs, and the machine code gave the right answers.";
  },
});
