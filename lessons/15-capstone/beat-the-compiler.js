const looped = (name, step) =>
  `function ${name}(x, n) { let s = 0; for (let i = 0; i < n; i++) { const v = (x + i * 40503) | 0; s = (s + (${step})) | 0; } return s; }`;

const PROGRAMS = [
  looped("masks", "((v & 0xffff) & 0xff0) + (((v & 0x7ff) & 0x3fe) & 0x1f7)"),
  looped("flags", "((v | 1) | 8) ^ (((v | 256) | 2) | 64)"),
  looped("toggles", "((v ^ 0x55) ^ 0x0f) + (((v ^ 1) ^ 1024) ^ 77)"),
  looped("shifts", "((v >> 2) >> 3) + ((v << 1) << 4)"),
  looped("farShifts", "((v >> 20) >> 20) + ((v << 17) << 17)"),
  looped("mixed", "(((v & 255) | 3) & 127) + ((v >> 1) << 1) + ((v >>> 3) >>> 2)"),
];

exercise({
  language: "rust",
  answer: "improve",
  hints: [
    "`(x & a) & b` is `x & (a & b)`. The same goes for `|` and `^`.",
    "Two shifts the same way add up. But the processor, like the language, uses only the low five bits of a count.",
    "`(x >> 20) >> 20` is `x >> 31`, and `(x << 17) << 17` is 0.",
  ],
  check(pass) {
    const { agreesWithBaseline } = use("_checks.js");
    const inputs = () => [[12345, 9], [-2000000000, 5], [0, 1], [-1, 3]];
    const total = () =>
      PROGRAMS.reduce((sum, source) => {
        const f = agreesWithBaseline({ source, warm: () => [77, 6], inputs, lesson: "That rewriting is not always right." });
        return sum + cutaway.count(() => f(99, 200));
      }, 0);
    const before = total();
    cutaway.pipeline(`add ${pass} --after gvn`);
    const after = total();
    const saving = ((100 * (before - after)) / before).toFixed(1);
    expect(saving >= 5, `Expected a saving of 5%, but the programs went from ${before} to ${after} instructions (${saving}%). Add your pass with %pipeline, and see what is left in %graph leftovers --after all.`);
    return `From ${before} to ${after} instructions, a saving of ${saving}%, with every answer the same.`;
  },
});
