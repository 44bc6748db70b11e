// Proxy and Reflect: which traps run, in which order, and what they may not say.
const attempt = action => { try { return action(); } catch (error) { return error.constructor.name; } };

function traced(target, log) {
  return new Proxy(target, new Proxy({}, {
    get: (_, trap) => (...operands) => {
      log.push(typeof operands[1] === "string" || typeof operands[1] === "symbol" ? `${trap}:${String(operands[1])}` : trap);
      return Reflect[trap](...operands);
    },
  }));
}
function trace(target, action) {
  const log = [];
  const result = attempt(() => action(traced(target, log)));
  console.log(log.join(" "), "=>", result);
}

trace({ a: 1 }, p => p.a + p.b);
trace({ a: 1 }, p => { p.a = 2; p[0] = 3; delete p.a; return "a" in p; });
trace({ a: 1, b: 2 }, p => ({ ...p }));
trace({ a: 1, b: 2 }, p => Object.entries(p));
trace({ a: 1 }, p => JSON.stringify(p));
trace({ a: 1, get b() { return 2; } }, p => Object.isFrozen(Object.freeze(p)));
trace({ a: 1, b: 2 }, p => { const keys = []; for (const key in p) keys.push(key); return keys; });
trace([1, , 3], p => p.map(x => x * 2));
trace([1, , 3], p => [0].concat(p));
trace([1, , , 4], p => p.reverse().length);
trace([3, 1, 2], p => p.sort().length);
trace([1, [2]], p => [p].flat(2));
trace([1, 2], p => [JSON.stringify(p), Array.isArray(p), Object.prototype.toString.call(p)]);
trace([1, 2], p => Math.max(...p) + Math.min.apply(null, p));
trace(new Date(0), p => [p instanceof Date, attempt(() => p.getTime())]);
trace(function add(a, b) { return a + b; }, p => [typeof p, p(1, 2), p.bind(null, 5)(1)]);
trace(class Point { constructor(x) { this.x = x; } }, P => [new P(1), new (class Heir extends P {})(2), {} instanceof P]);
trace(() => 1, p => new p());
trace({}, p => { const heir = Object.create(p); heir.x = 1; heir[0] = 2; return [heir.y, heir[1], "z" in heir, Object.keys(heir)]; });

// The invariants.
const frozen = Object.freeze({ x: 1 }), closed = Object.preventExtensions({ x: 1 });
console.log([
  () => new Proxy(frozen, { get: () => 2 }).x,
  () => new Proxy(frozen, { get: () => 2 }).y,
  () => Reflect.set(new Proxy(frozen, { set: () => true }), "x", 2),
  () => Reflect.set(new Proxy(frozen, { set: () => true }), "x", 1),
  () => "x" in new Proxy(closed, { has: () => false }),
  () => delete new Proxy(closed, { deleteProperty: () => true }).x,
  () => Object.keys(new Proxy(closed, { ownKeys: () => ["x", "y"] })),
  () => Object.keys(new Proxy({}, { ownKeys: () => ["x", "x"] })),
  () => Object.keys(new Proxy({}, { ownKeys: () => [1] })),
  () => Object.getPrototypeOf(new Proxy(closed, { getPrototypeOf: () => null })),
  () => Object.isExtensible(new Proxy({}, { isExtensible: () => false })),
  () => Object.getOwnPropertyDescriptor(new Proxy({}, { getOwnPropertyDescriptor: () => ({ value: 1 }) }), "x"),
  () => Reflect.defineProperty(new Proxy(closed, { defineProperty: () => true }), "y", {}),
  () => { "use strict"; new Proxy({}, { set: () => false }).x = 1; },
  () => new (new Proxy(Object, { construct: () => 1 }))(),
].map(attempt).join());

const { proxy: revoked, revoke } = Proxy.revocable(function () {}, {});
revoke();
console.log(typeof revoked, [() => revoked.x, () => revoked(), () => Array.isArray(revoked)].map(attempt));

// A proxy can close a chain of prototypes into a circle.
const circle = {};
Object.setPrototypeOf(circle, new Proxy(circle, {}));
console.log(attempt(() => circle.missing));

// Printing runs no trap, and a private name belongs to the proxy itself.
const loud = new Proxy({ a: [1] }, { get() { throw new Error("ran"); }, ownKeys() { throw new Error("ran"); } });
console.log([loud, new Proxy(Math.max, {}), new Proxy(new Proxy([1], {}), {})]);
console.log(Object.create(new Proxy(new (class Animal {})(), {})));
class Stamp extends (function (object) { return object; }) { #mark = 7; static read = object => object.#mark; }
console.log(Stamp.read(new Stamp(loud)));

class Base { constructor() { this.by = new.target.name; } }
console.log(Reflect.construct(Base, [], Map) instanceof Map, Reflect.construct(Date, [0], Base) instanceof Base);
console.log(Reflect.get({ get x() { return this; } }, "x", "receiver") + "", Reflect.ownKeys([1]), Reflect.set(frozen, "x", 2));
