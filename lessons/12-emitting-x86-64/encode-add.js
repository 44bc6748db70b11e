exercise({
  answer: "encodeAdd",
  hints: ["ModRM is `0xc0 | rrr << 3 | bbb`, with three bits of each register.", "REX is 0x48, plus 4 if the destination is r8 or above, plus 1 if the source is."],
  check(encodeAdd) {
    const { REGISTERS, expectBytes } = use("_instructions.js");
    for (const limit of [8, 16]) {
      const advice = limit === 8 ? "The destination goes in the middle of ModRM." : "A register's fourth bit goes in REX.";
      for (let destination = 0; destination < limit; destination++) {
        for (let source = 0; source < limit; source++) {
          expectBytes(encodeAdd(destination, source), `add ${REGISTERS[destination]}, ${REGISTERS[source]}`, advice);
        }
      }
    }
    return "All 256 pairs agree with the assembler.";
  },
});
