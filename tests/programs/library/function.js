// Function, the errors, Symbol and Boolean.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

function list(a, b, c) { "use strict"; return [this, a, b, c]; }
log(list.call(1, 2), list.apply(1, [2, , 4]), list.apply(null, { length: 1, 0: "x" }), list.apply(), list.apply(0, [0.5]));
const bound = list.bind("this", 1);
log(bound(2), bound.name, bound.length, bound.bind(0, 2, 3, 4).length, `${bound}`, `${Math.max}`, `${[].map}`, `${list}`);
function Point(x, y) { this.x = x; this.y = y; }
const OnAxis = Point.bind(null, 0);
log(new OnAxis(2), new OnAxis(2) instanceof OnAxis, Function.prototype[Symbol.hasInstance].call(Point, {}));
log(new Function("a", "b = 2", "return a + b")(1), Function().toString(), Function("return this")() === globalThis);
log([...new (function* () {}).constructor("n", "yield n")(7)], [].map.length, [].reduce.length, "prototype" in [].map);
fails(() => Function("/*", "*/){"), () => Function("}); (function () {"), () => list.apply(0, 1), () => new Math.max(), () => list.caller);

class Timeout extends RangeError {}
const error = new Timeout("late", { cause: 0 });
log(error instanceof Error, `${error}`, error.cause, Object.keys(error), error.stack.split("\n")[0], "cause" in Error());
log([EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map(kind => `${kind("m")}`).join());
log(Error.prototype.toString.call({ name: "", message: "only" }), Object.getPrototypeOf(TypeError) === Error);
function inner(target) { Error.captureStackTrace(target, inner); }
function outer(target) { inner(target); return target.stack; }
log(/inner/.test(outer({})), /at outer/.test(outer({})));

log(Symbol("a").toString(), Symbol().description, Symbol.for("k") === Symbol.for("k"), Symbol.keyFor(Symbol.for("k")), Symbol.keyFor(Symbol("k")));
log(String(Symbol.iterator), Object(Symbol("w")), Boolean(""), new Boolean(0).valueOf(), true.toString());
fails(() => new Symbol(), () => Symbol() + "", () => Symbol.keyFor("k"), () => Boolean.prototype.valueOf.call(1));
