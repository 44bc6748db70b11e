const o = { inner: {} }, nothing = undefined;
throws(TypeError, () => o.f(), "o.f is not a function");
throws(TypeError, () => o.inner.go(...[1]), "is not a function");
throws(TypeError, () => nothing(), "nothing is not a function");
throws(TypeError, () => new o.inner(), "o.inner is not a constructor");
throws(TypeError, () => o.missing.x, "Cannot read properties of undefined (reading 'x')");
throws(TypeError, () => { o.missing.x = 1; }, "Cannot set properties of undefined (setting 'x')");
throws(TypeError, () => { for (const _ of o.inner); }, "o.inner is not iterable");
throws(TypeError, () => { const [a] = o; }, "o is not iterable");
throws(TypeError, () => [...o], "o is not iterable");
throws(TypeError, () => "x" in 1, "Cannot use 'in' operator to search for 'x' in 1");
throws(TypeError, () => o instanceof o, "Right-hand side of 'instanceof' is not callable");
throws(TypeError, () => { "use strict"; Object.freeze({ a: 1 }).a = 2; }, "Cannot assign to read only property 'a'");
throws(TypeError, () => { "use strict"; delete [].length; }, "Cannot delete property 'length'");
throws(ReferenceError, () => missing, "missing is not defined");

class Point { get x() {} }
for (const [action, message] of [
  [() => { "use strict"; "abc"[0] = 1; }, "Cannot assign to read only property '0' of string 'abc'"],
  [() => { "use strict"; Object.freeze([1])[0] = 2; }, "Cannot assign to read only property '0' of object '[object Array]'"],
  [() => { "use strict"; undefined = 1; }, "Cannot assign to read only property 'undefined' of object '#<Object>'"],
  [() => { "use strict"; new Point().x = 1; }, "Cannot set property x of #<Point> which has only a getter"],
  [() => { "use strict"; (1).a = 0; }, "Cannot create property 'a' on number '1'"],
  [() => { "use strict"; delete Object.freeze({ a: 1 }).a; }, "Cannot delete property 'a' of #<Object>"],
  [() => "x" in "abc", "Cannot use 'in' operator to search for 'x' in abc"],
]) throws(TypeError, action, message);
