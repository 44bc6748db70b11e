// Object: descriptors, keys, prototypes and integrity levels.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const symbol = Symbol("s");
const mixed = { b: 1, 2: "two", a: 2, 1: "one", [symbol]: 3 };
Object.defineProperty(mixed, "hidden", { value: 4 });
log(Object.keys(mixed), Object.values(mixed), Object.entries({ x: 1 }), Object.getOwnPropertyNames(mixed));
log(Object.getOwnPropertySymbols(mixed), Object.keys("ab"), Object.getOwnPropertyDescriptor(mixed, "hidden"));
log(Object.getOwnPropertyDescriptors({ get g() { return 1; }, v: 2 }));
log(Object.assign({ a: 0 }, null, mixed, "x"), Object.fromEntries(new Map([["k", 1], [2, 3]])));
log(Object.values({ get a() { delete this.b; return 1; }, b: 2, c: 3 }));

const child = Object.create(mixed, { own: { value: 1, enumerable: true } });
log(child.a, Object.hasOwn(child, "a"), child.hasOwnProperty("own"), mixed.isPrototypeOf(child), child.__proto__ === mixed);
log(mixed.propertyIsEnumerable("hidden"), Object.getPrototypeOf(Object.setPrototypeOf({}, null)));
child.__defineGetter__("late", () => 5);
log(child.late, child.__lookupGetter__("late")(), child.__lookupSetter__("late"));

for (const restrict of [Object.preventExtensions, Object.seal, Object.freeze]) {
  const object = restrict({ a: 1, 0: 1 });
  object.a = object[0] = object.b = 2;
  log(object, delete object.a, Object.isExtensible(object), Object.isSealed(object), Object.isFrozen(object));
}
log(Object.is(NaN, NaN), Object.is(0, -0), typeof Object(1), new Object(null));
log([undefined, null, 1, "", true, [], log, /a/, new Date(0), new Error(), new Map(), Math].map(value => ({}).toString.call(value)).join());
fails(
  () => Object.defineProperty(mixed, "hidden", { value: 5 }),
  () => Object.defineProperty({}, "x", { get() {}, value: 1 }),
  () => Object.defineProperty({}, "x", { get: 1 }),
  () => Object.create(1),
  () => Object.setPrototypeOf(mixed, child),
  () => Object.keys(null),
  () => Object.fromEntries([1]),
);

// A copy does not share the box in which a field keeps its double.
const moving = { x: 0.5, y: 1 }, copies = [{ ...moving }, Object.values(moving), Object.entries(moving)];
for (let step = 0; step < 9; step++) moving.x += 1;
log(copies, { get x() { return 0; }, ...moving });
