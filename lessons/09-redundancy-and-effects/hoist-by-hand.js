exercise({
  answer: "scaleAll",
  hints: ["No call can change one of your local variables.", "Keep the number in a local, not the object."],
  check(scaleAll) {
    const { compile, valuesInLoops } = use("_checks.js");
    const reporters = [() => 1, () => 2, Number];
    compile(scaleAll, (round) => scaleAll(3, { scale: round + 1 }, reporters[round % 3]));
    const inside = valuesInLoops(scaleAll).filter((value) => value.opcode === "LoadField" || value.opcode === "CheckMaps");
    const reported = [];
    scaleAll(4, { scale: 7 }, (value) => reported.push(value));
    expectEqual(reported, [0, 7, 14, 21], "What scaleAll(4, {scale: 7}, report) reports");
    expect(inside.length === 0, `Expected no load or shape check inside the loop, but found ${inside.map((value) => `${value.opcode} ${value.detail}`).join(" and ")}. See %graph scaleAll --after all.`);
  },
});
