exercise({
  answer: "evens",
  hints: ["When the loop is compiled, nothing after it has ever run.", "Returning a variable needs no feedback."],
  check(evens) {
    const result = evens(50000);
    const events = cutaway.events().filter((event) => event.function === evens.name);
    expectEqual([result, evens(0), evens(7)], [50000, 0, 8], "evens of 50000, 0 and 7");
    expect(events.some((event) => event.osr), "Expected evens to change tier by OSR, but it did not. It needs a loop that gets hot.");
    const deopt = events.find((event) => event.event === "deopt");
    expect(!deopt, () => `Expected no deopt, but there was a ${deopt.kind} one: "${deopt.reason}". What runs for the first time after the loop?`);
  },
});
