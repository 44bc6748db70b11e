exercise({
  answer: "parcelWeight",
  hints: ["A history belongs to a place in the text, whoever calls it.", "A loop over the parts has one site too. You need five."],
  check(parcelWeight) {
    cutaway.set("tiering", "manual");
    const next = random(4);
    for (let round = 0; round < 6; round++) {
      const weights = [next(900), next(900), next(9), next(9), next(9)];
      const [box, book, card, tape, label] = ["depth", "title", "greeting", "width", "address"].map((key, i) => ({ [key]: 0, weight: weights[i] }));
      const parcel = { box, book, card, tape, label };
      expectEqual(parcelWeight(parcel), weights.reduce((a, b) => a + b), `parcelWeight(${show(parcel)})`);
    }
    const crowded = cutaway.view("timeline").moments.filter((moment) => /weight.*(poly|mega)morphic/.test(moment.detail)).pop();
    expect(!crowded, () => `Expected every site to stay monomorphic, but in ${crowded.function}, ${crowded.detail}. See %feedback ${crowded.function}.`);
    return "Five sites, five histories.";
  },
});
