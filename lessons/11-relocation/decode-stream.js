exercise({
  answer: "decode",
  hints: [
    "There are three cases left: a first byte of 0x5f, a tag of 2, and a tag of 3.",
    "`second << 24 >> 26` reads the upper six bits of a byte as a signed number. A deopt reason is unsigned.",
    "A pc jump makes no record: it only adds to `pc`. `RUNTIME_ENTRY` has no payload.",
  ],
  check(decode) {
    const { records, randomRecords } = use("_streams.js");
    const { hex, compile } = use("_checks.js");
    const expectDecodes = (bytes, advice) => {
      const expected = cutaway.decodeReloc(bytes).map(({ pc, mode, data }) => ({ pc, mode, data: data ?? 0 }));
      const actual = decode([...bytes]) ?? [];
      expected.forEach((record, index) => expectEqual(actual[index], record, `Record ${index} of ${hex(bytes)}`, advice));
      expectEqual(actual.length, expected.length, `The number of records in ${hex(bytes)}`, advice);
    };
    const modes = ["CODE_TARGET", "CODE_TARGET_WITH_ID", "EMBEDDED_OBJECT", "RUNTIME_ENTRY", "POSITION", "STATEMENT_POSITION", "DEOPT_REASON", "DEOPT_ID"];
    for (const [steps, advice] of [
      [[[3, modes[0]], [5, modes[1], 9], [5, modes[1], 7]], "A compact id is a signed difference."],
      [[[1, modes[4], 20], [2, modes[5], 25], [3, modes[6], 60]], "Positions share a running value; a reason is unsigned."],
      [[[1, modes[3]], [2, modes[7], 3], [3, modes[4], 900], [1, modes[4], 100]], "These are long forms."],
      [[[200, modes[0]], [70000, modes[3]]], "0x5f starts a pc jump."],
    ]) {
      expectDecodes(cutaway.encodeReloc(records(steps)), advice);
    }
    for (let seed = 1; seed <= 4; seed++) expectDecodes(cutaway.encodeReloc(randomRecords(seed, modes, 20000)), "This stream mixes every form.");
    const real = cutaway.evaluate("function real(box) { return box.w * box.h + 1; }");
    compile(real, () => real({ w: 2, h: 3 }));
    const bytes = cutaway.view("reloc", real).bytes_hex.match(/../g).map((pair) => parseInt(pair, 16));
    expectDecodes(bytes, "This is the stream of real optimized code.");
    return `It read all ${bytes.length} bytes of a real function's stream.`;
  },
});
