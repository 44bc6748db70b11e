exercise({
  answer: "checksum",
  hints: ["Each value that is computed before the call and used after it needs a slot.", "Do all of the adding on one side of the call."],
  check(checksum) {
    const { spillsOf, expectCall } = use("_slots.js");
    const { slots, labels } = spillsOf(checksum, 0x010203);
    for (const x of [0, 0x7f80ff, 123456789, -1]) {
      expectCall(checksum, [x], (x & 255) + ((x >> 8) & 255) + ((x >> 16) & 255), x & 255);
    }
    expect(slots <= 1, `Expected at most one spill slot, but there are ${slots} slots, for ${labels}. See %regalloc checksum.`);
  },
});
