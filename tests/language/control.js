same(order((note) => {
  outer: for (let i = 0; i < 3; i++) {
    for (let j = 0; ; j++) {
      if (j === 1) continue outer;
      if (i === 2) break outer;
      note(i);
    }
  }
  block: { note("in"); break block; }
  let count = 0;
  do { if (count++ === 0) continue; note("do"); } while (count < 2);
}), "0 1 in do");

const pick = (value) => order((note) => {
  switch (value) { case 1: note("one"); default: note("other"); case "2": note("two"); break; case 3: note("three"); }
});
same([1, "2", 2, 3].map(pick), ["one other two", "two", "other two", "three"]);

same((() => { try { return 1; } finally { checks++; } })(), 1);
same((() => { try { throw 1; } finally { return 2; } })(), 2);
same((() => { for (;;) try { return 1; } finally { break; } return 2; })(), 2);
same((() => { try { return 1; } finally { try { throw 2; } catch { /* the pending return survives */ } } })(), 1);
same(order((note) => {
  for (const round of [1, 2]) {
    try {
      try { if (round === 1) continue; throw "thrown"; } finally { note("inner"); }
    } catch (error) { note(error); } finally { note("outer"); }
  }
}), "inner outer inner thrown outer");
same((() => { try { throw { code: [7] }; } catch ({ code: [code] }) { return code; } })(), 7);
same(1 + (() => { try { return [2, null.x]; } catch { return 2; } })(), 3);

const keysOf = (object, each = () => {}) => order((note) => { for (const key in object) each(note(key)); });
same(keysOf(Object.assign(Object.create({ inherited: 1, b: 1 }), { b: 1, 2: 1, a: 1, 1: 1 })), "1 2 b a inherited");
same([keysOf("hi"), keysOf(null), keysOf(5), keysOf([1, , 3])], ["0 1", "", "", "0 2"]);
same(keysOf(Object.create({ hidden: 1 }, { hidden: { value: 1 } })), "");
const shrinking = { a: 1, b: 2, c: 3 };
same(keysOf(shrinking, () => delete shrinking.b), "a c");
function Cached() { this.own = 1; }
same(keysOf(new Cached()), "own");
Cached.prototype.added = 1;
same(keysOf(new Cached()), "own added");
