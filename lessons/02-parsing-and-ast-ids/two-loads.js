exercise({
  answer: "norm",
  hints: ["Each `p.x` in the text is a site of its own, and so is `Math.pow`.", "Reading a local variable is not a site."],
  check(norm) {
    for (const p of [{ x: 3, y: 4 }, { y: -2, x: 0.5 }, { x: 0, y: 7 }]) {
      expectEqual(norm(p), p.x * p.x + p.y * p.y, `norm(${show(p)})`);
    }
    const loads = use("_checks.js").sites(norm).filter((site) => site.kind.includes("load"));
    expect(loads.length === 2, `Expected 2 property loads, but there are ${loads.length}: ${loads.map((site) => site.source).join(", ")}. See %parse norm.`);
  },
});
