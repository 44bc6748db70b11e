exercise({
  answer: "makeItem",
  hints: [
    "Try `%shapes [makeItem('a', 1), makeItem('b', 2, 0.5), makeItem('c')]`.",
    "A property that holds `undefined` reads the same as one that is missing.",
  ],
  check(makeItem) {
    const calls = [["pen", 2, 0.1], ["ink", 5], ["gift"], ["odd", undefined, 0.5], ["free", 0, 0]];
    const items = calls.map((call) => makeItem(...call));
    calls.forEach((call, index) => {
      const { name, price, discount } = items[index] ?? {};
      expectEqual([name, price, discount], [call[0], call[1], call[2]], `The name, price and discount of makeItem(${call.map((value) => show(value)).join(", ")})`);
    });
    const view = cutaway.view("shapes", items);
    const shapes = [...new Set(view.objects.map((object) => object.shape))].map((index) => view.shapes[index].name);
    expect(shapes.length === 1, `Expected one shape, but got ${shapes.length} shapes: ${shapes.join(", ")}. Add the same properties in the same order, every time.`);
    expect(!shapes[0].includes("dictionary"), "Expected a shape with fields, but the items are dictionaries. Do without `delete`.");
  },
});
