exercise({
  answer: "share",
  hints: ["A parameter needs no slot: it is in the caller's half of the frame already.", "Compute `detail` only where it is needed."],
  check(share) {
    const { spillsOf, expectCall } = use("_slots.js");
    const { slots, labels } = spillsOf(share, 300, 4);
    for (const [total, count] of [[300, 2], [7, -1], [511, -9]]) {
      expectCall(share, [total, count], count < 0 ? ((total & 255) + 1000) * 2 : 0, count);
    }
    expect(slots === 0, `Expected no spill slot, but there is one for ${labels}. Look for uses that only a deopt makes in %regalloc share.`);
  },
});
