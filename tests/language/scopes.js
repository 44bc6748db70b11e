throws(ReferenceError, () => { early; let early; }, "Cannot access 'early' before initialization");
throws(ReferenceError, () => { early = 1; let early; });
throws(ReferenceError, () => { typeof early; const early = 1; });
throws(ReferenceError, () => { peek(); let late; function peek() { return late; } });
throws(ReferenceError, () => { switch (1) { case 0: let x; case 1: x; } });
throws(ReferenceError, () => { for (const x of [x]); });
throws(ReferenceError, () => { for (let round = 0; round < 2; round++) { if (round) fresh; let fresh = 1; } });
throws(ReferenceError, () => laterGlobal);
let laterGlobal;
throws(TypeError, () => { const fixed = 1; fixed++; }, "Assignment to constant variable");
const fixedGlobal = 1;
throws(TypeError, () => { fixedGlobal = 2; }, "Assignment to constant variable");

function collect(fill) {
  const closures = [];
  fill((closure) => closures.push(closure));
  return closures.map((closure) => closure());
}
same(collect((keep) => { for (let i = 0; i < 3; i++) keep(() => i); }), [0, 1, 2]);
same(collect((keep) => { for (var i = 0; i < 3; i++) keep(() => i); }), [3, 3, 3]);
same(collect((keep) => { for (let i = 0, _ = keep(() => i); i < 2; i++) { keep(() => i); continue; } }), [0, 0, 1]);
same(collect((keep) => { for (const key in { a: 1, b: 2 }) keep(() => key); }), ["a", "b"]);
same(collect((keep) => { for (const item of [4, 5]) { let twice = 2 * item; keep(() => item + twice); } }), [12, 15]);
same(((a) => (b) => () => (c) => a + b + c)(1)(2)()(3), 6);

// In sloppy code a function in a block is also a `var`, unless a lexical name is in the way.
same((function () { const before = typeof inner; { function inner() {} } return [before, typeof inner]; })(), ["undefined", "function"]);
same((function () { let inner = 1; { function inner() {} } return inner; })(), 1);
same((function () { "use strict"; { function inner() {} } return typeof inner; })(), "undefined");

same((function self() { self = 1; return typeof self; })(), "function");
throws(TypeError, function self() { "use strict"; self = 1; });
same((function self() { var self; return self; })(), undefined);
same((function () { try { throw 1; } catch (e) { var e = 2; } return e; })(), undefined);
throws(ReferenceError, function () { "use strict"; undeclared = 1; }, "undeclared is not defined");
(function () { created = 1; })();
same([globalThis.created, delete created, typeof created], [1, true, "undefined"]);
