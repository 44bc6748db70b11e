exercise({
  answer: "timeIt",
  hints: ["Work whose result is unused is removed.", "Work whose operands do not change from trip to trip is hoisted."],
  check(timeIt) {
    const { compile, values, valuesInLoops } = use("_checks.js");
    compile(timeIt, () => timeIt(20));
    const inLoop = valuesInLoops(timeIt).map((value) => value.opcode);
    const fate = values(timeIt, "MathSqrt").length ? "it was moved above the loop" : "there is none left at all";
    expect(inLoop.includes("MathSqrt"), `Expected a MathSqrt inside the loop, but ${fate}. See %passes timeIt.`);
    const call = inLoop.find((opcode) => /Call|Invoke/.test(opcode));
    expect(!call, `Expected no call in the loop, but there is a ${call}, which would cost more than the square root. See %graph timeIt --after all.`);
  },
});
