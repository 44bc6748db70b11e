exercise({
  answer: "encodeLoad",
  hints: [
    "Choose `mm` first: 0 for no displacement, 1 if it is from -128 to 127, else 2. A displacement goes low byte first.",
    "If `base & 7` is 4, the byte 0x24 follows ModRM: a SIB with no index.",
    "If `base & 7` is 5, `mm` may not be 0: use 1, and a displacement byte of zero.",
  ],
  check(encodeLoad) {
    const { REGISTERS, expectBytes } = use("_instructions.js");
    for (const [bases, advice] of [
      [[0, 3, 7, 8, 15], "Use the shortest displacement that holds the number."],
      [[4, 12], "This base needs a SIB byte."],
      [[5, 13], "This base always needs a displacement."],
    ]) {
      for (const base of bases) {
        [0, 8, -1, 127, 128, -128, -129, 70000].forEach((displacement, index) => {
          const destination = (base + 5 * index) % 16;
          const offset = displacement < 0 ? `${displacement}` : `+${displacement}`;
          expectBytes(encodeLoad(destination, base, displacement), `mov ${REGISTERS[destination]}, [${REGISTERS[base]}${offset}]`, advice);
        });
      }
    }
  },
});
