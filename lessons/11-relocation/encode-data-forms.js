exercise({
  answer: "encodeData",
  hints: [
    "First work out the value to store: a difference for ids and positions, the data itself otherwise.",
    "`value & 63` gives the six bits of a negative difference.",
    "The long form is `NUMBER[mode] << 2 | 3`, the distance, and then `value >> 0, 8, 16, 24`, each `& 255`.",
  ],
  check(encodeData) {
    const { records, randomRecords, expectEncodes } = use("_streams.js");
    const modes = ["CODE_TARGET_WITH_ID", "POSITION", "STATEMENT_POSITION", "DEOPT_REASON", "DEOPT_ID"];
    const [id, position, statement, reason, inlining] = modes;
    expectEncodes(encodeData, records([[1, id, 6], [5, id, 9], [5, id, 7]]), "An id is stored as the difference from the last, which may be negative.");
    expectEncodes(encodeData, records([[1, position, 20], [2, id, 5], [3, statement, 25]]), "Both kinds of position share one running value.");
    expectEncodes(encodeData, records([[1, reason, 60], [5, reason, 61]]), "A reason is stored as it is, and is always compact.");
    expectEncodes(encodeData, records([[1, id, 31], [1, id, 63], [1, id, 31], [1, position, 500], [1, position, 467]]), "Only differences from -32 to 31 are compact.");
    expectEncodes(encodeData, records([[4, inlining, 2], [4, inlining, 2]]), "DEOPT_ID is always long, and is not a difference.");
    for (let seed = 1; seed <= 4; seed++) expectEncodes(encodeData, randomRecords(seed, modes, 63), "Look at the last record.");
  },
});
