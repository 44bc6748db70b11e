exercise({
  answer: "encodeShort",
  hints: [
    "The byte is `(distance & 63) << 2 | tag`, where the tag is 0 or 1.",
    "If the distance is 64 or more, first push 0x5f and the groups of `distance >> 6`.",
    "Each group is `(rest & 127) << 1`, plus 1 if no bits are left after it.",
  ],
  check(encodeShort) {
    const { records, randomRecords, expectEncodes } = use("_streams.js");
    const [object, target] = ["EMBEDDED_OBJECT", "CODE_TARGET"];
    expectEncodes(encodeShort, records([[2, object], [9, target], [63, object]]), "The low two bits are the tag.");
    expectEncodes(encodeShort, records([[64, target], [200, object], [8191, target]]), "A distance of 64 or more needs a pc jump first.");
    expectEncodes(encodeShort, records([[8192, target], [1048576, object]]), "From 8192 on, a jump has more than one group.");
    for (let seed = 1; seed <= 4; seed++) expectEncodes(encodeShort, randomRecords(seed, [object, target], 3000000), "Look at the last record.");
  },
});
