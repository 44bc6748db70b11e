// Names that the object of a `with` may hold.
function show(name, run) {
  try { console.log(name, run()); } catch (error) { console.log(name, error.name); }
}

show("reads", () => { const a = 1, b = 2; with ({ a: 10, undefined: 5 }) with ({ c: 3 }) return [a, b, c, undefined, typeof missing]; });
show("missing", () => { with ({}) missing; });
show("assigns", () => { let a = 1, b = 2; const o = { a: 10 }; with (o) { a++; b += a; a &&= a * 2; } return [a, b, o]; });
show("var", () => { const o = { a: 1 }; with (o) { var a = 2, b = 3; } return [a, b, o]; });
show("let", () => { with ({ a: 1 }) { let a = 2; return a; } });
show("patterns", () => { let b; const o = { a: 0, k: 0 }; with (o) { [a, b = 5] = [1]; for (k in { z: 1 }); } return [b, o]; });
show("names a function", () => { const o = { f: 0 }; with (o) f = () => {}; return o.f.name; });
show("delete", () => { const o = { a: 1 }; let b; with (o) return [delete a, delete b, o]; });
show("inherited", () => { const o = Object.create({ a: 1 }); with (o) a += 1; return o; });
show("a primitive", () => { with ("abc") return [length, toUpperCase()]; });
show("null", () => { with (null); });
show("the receiver", () => {
  function plain() { "use strict"; return this; }
  const o = { method: plain };
  with (o) return [method() === o, method?.() === o, method`` === o, (0, method)(), plain()];
});
show("unscopables", () => { const keys = "mine", a = 1; with ([7]) with ({ a: 2, [Symbol.unscopables]: { a: true } }) return [keys, a, length]; });
show("this", () => function () { with ({ this: 1, arguments: 2 }) return [this.x, arguments]; }.call({ x: 3 }));
show("a constant behind", () => { const a = 1; with ({}) a = 2; });
show("a function in the block", () => { const o = { f: 1 }; with (o) { function f() { return 2; } } return [f(), o]; });
show("eval", () => { const o = { a: 1 }; with (o) eval("var a = 2, b = a"); return [a, b, o]; });
show("each iteration", () => { const all = []; for (const o of [{ a: 1 }, { a: 2 }]) with (o) all.push(() => a); return all.map(f => f()); });
show("a generator", () => [...(function* (o) { with (o) { yield a; a = yield a + 1; } yield o; })({ a: 1 })]);
show("leaving", () => { let a = 0; for (;;) try { with ({ a: 1 }) break; } finally { a += 5; } return a; });

// A closure that is made inside can be optimized, and still asks the object.
show("a hot closure", () => {
  let step = 1, sum;
  const o = {}, all = [];
  with (o) sum = n => { let total = 0; for (let i = 0; i < n; i++) total += step; return total; };
  for (const change of [() => {}, () => o.step = 0.5, () => delete o.step, () => step = 3]) {
    change();
    let total = 0;
    for (let i = 0; i < 20; i++) total += sum(100);
    all.push(total);
  }
  return all;
});
