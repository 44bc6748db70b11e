// What the text of an `eval` can see, where its declarations go, and its value.
function show(name, run) {
  try { console.log(name, run()); } catch (error) { console.log(name, error.name); }
}
const indirect = eval;
var shadowed = "global";

show("sees and assigns", () => { let a = 1; const b = 2; { let c = 3; eval("a += b + c"); } return a; });
show("indirect", () => { var shadowed = "local"; return [eval("shadowed"), (eval)("shadowed"), indirect("shadowed"), (0, eval)("shadowed"), eval?.("shadowed")]; });
show("not a string", () => [eval(), eval(7), eval(new String("1")) instanceof String, eval(...["1 + 1"]), eval(...[])]);
show("another function of that name", function () { var eval = (...all) => all; return eval("1", 2); });
show("the real one under a local name", function () { var eval = indirect, x = 4; return eval("x"); });
show("dead zone", () => { eval("late"); let late; });
show("constant", () => { const c = 1; eval("c = 2"); });

show("var", () => { const before = () => shadowed, first = before(); eval("var shadowed = 'mine'"); return [first, before(), delete shadowed, before()]; });
show("var of a parameter", () => (function (a) { eval("var a = 2"); return [a, arguments[0], delete a]; })(1));
show("var over the function's name", () => (function f() { eval("var f = 1"); return f; })());
show("var past a let", () => { let x; { eval("var x"); } });
show("var past a catch", () => { try { throw 1; } catch (e) { eval("var e = 2"); var inside = e; } return [inside, e]; });
show("var in a default value", () => ((a = eval("var z = 1"), b = () => z) => { var z = 2; return [z, b()]; })());
show("var of a parameter, in a default value", () => ((a = eval("var a")) => {})());
show("each call has its own", () => { const f = text => (eval(text), typeof own); return [f("var own = 1"), f("")]; });
show("let stays inside", () => { eval("let kept = 1; class K {}"); return [typeof kept, typeof K]; });
show("strict", () => { "use strict"; eval("var s = 1; function g() {}"); return [typeof s, typeof g]; });
show("strict text", () => { eval("'use strict'; var s = 1"); return typeof s; });
show("strict is inherited", () => { "use strict"; eval("with ({}) {}"); });
show("functions", () => { eval("function g() { return this === globalThis; } { function h() { return 2; } }"); return [g(), h()]; });
show("a block's function and a let", () => { let h = 1; { eval("{ function h() {} }"); } return h; });
show("nested", () => { let a = 1; eval("let b = 2; eval('var c = a + b; eval(`c++`)')"); return c; });
show("each iteration", () => { const all = []; for (let i = 0; i < 3; i++) all.push(eval("() => i")); return all.map(f => f()); });
show("a generator", () => [...(function* (a) { yield eval("var b = a + 1; b"); yield eval(yield "b * 2") ?? b; })(1)]);

let lexical = 1;
show("globals", () => { indirect("var made = 1; function madeToo() {}"); return [Object.getOwnPropertyDescriptor(globalThis, "made"), delete madeToo]; });
show("a global let", () => indirect("var lexical"));

class Base { constructor(n) { this.n = n; } hello() { return "base"; } }
class Derived extends Base {
  #secret = 7;
  target = eval("new.target");
  get #twice() { return this.#secret * 2; }
  constructor(text) { eval(text); }
  run(text) { return eval(text); }
}
const derived = new Derived("super(new.target.name)");
show("super()", () => derived);
show("super() twice", () => new Derived("super(); super()"));
show("no super()", () => new Derived("this"));
for (const text of ["super.hello()", "++this.#secret + this.#twice", "#secret in {}", "this.#other", "super()", "arguments.length", "(function () { super.hello; })", "return"])
  show(text, () => derived.run(text));
show("new.target at the top", () => eval("new.target"));
show("arguments in a field", () => new class { field = eval("arguments"); });
show("this", () => [function () { return eval("typeof this"); }.call(1), function () { "use strict"; return eval("typeof this"); }.call(1), indirect("this") === globalThis]);

for (const text of [
  "1; var x = 2", "1; {}", "1; if (false) 2", "'directive'", "1; function f() {}", "do { 2; continue; } while (false)",
  "do { 2; if (true) break; } while (false)", "1; a: { break a; }", "for (var i of [1, 2]) i", "1; for (var i in {}) i",
  "switch (1) { case 1: 2; case 2: break; }", "try { 1; throw 0; } catch {}", "try { 1; } finally { 2; }",
  "do try { 1; } finally { 2; break; } while (false)", "1; with ({}) {}", "#!comment\n3", "1 +", "}{",
]) show(JSON.stringify(text), () => eval(text));

show("a lone surrogate", () => [eval("'\ud800'").charCodeAt(0), eval("/\udc00/").source.charCodeAt(0)]);
show("a template's strings", () => { const tag = strings => strings, run = () => eval("tag`a`"); return run() === run(); });
show("a caller", function outer() { function inner() { return inner.caller; } return eval("inner()") === outer; });
show("without end", () => { const text = "eval(text)"; eval(text); });

// An optimized closure must see what an `eval` beside it assigns and declares.
function neighbours() {
  let step = 1;
  const sum = n => { let total = 0; for (let i = 0; i < n; i++) total += step + Math.abs(i); return total; };
  const all = [];
  for (const text of ["", "step = 2", "var Math = { abs: () => 0 }", "delete Math"]) {
    eval(text);
    let total = 0;
    for (let i = 0; i < 30; i++) total += sum(100);
    all.push(total);
  }
  return all;
}
show("neighbours", neighbours);
show("hot text", () => { let total = 0; for (let i = 0; i < 500; i++) eval("total += i < 400 ? i : 0.5"); return total; });
