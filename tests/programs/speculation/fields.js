// A field that widens, or a shape that was never seen, changes no answer.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
class Body { constructor(x, tag) { this.x = x; this.tag = tag; } move(by) { this.x += by; return this.x; } }
const make = (x, tag) => new Body(x, tag), move = (body, by) => body.move(by);
warm(i => move(make(i, "a"), 1));
console.log(move(make(1, "a"), 0.5), make(1, 7).tag, move(make("s", null), 1));

// A double field has a box of its own, which a load must not hand out.
const cell = { level: 0.5 };
function step() { const before = cell.level; cell.level += 1; return [before, cell.level]; }
warm(step);
const first = step();
console.log(first, step(), first);

const kinds = [{ v: 1 }, { a: 0, v: 2 }, { b: 0, c: 0, v: 3.5 }, Object.create({ v: "inherited" })];
const read = object => object.v;
warm(i => read(kinds[i & 3]));
console.log(kinds.map(read), read({ get v() { return "getter"; } }), read(5), read("s"));
