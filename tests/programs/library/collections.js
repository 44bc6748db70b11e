// Map, Set and their weak kin, and the iteration protocol.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const object = {};
const map = new Map([[NaN, "nan"], [-0, "zero"], ["long enough " + "to be a rope", 1], [object, 2], [1.5, 3], [2, 4]]);
log(map.get(0 / 0), map.get(0), map.get("long enough to be a rope"), map.get({}), map.get(object), map.get(3 / 2), map.get(Math.sqrt(4)), map.get("2"));
log(map.delete(NaN), map.delete(NaN), map.set(NaN, 1).set(2, 5).size, [...map.keys()], [...map.values()]);
new Set("aab").forEach((value, key, set) => log(value, key, set));
new Map([[1, 2]]).forEach(function (value, key) { log(this, value, key); }, object);

// An iterator keeps its place while entries go, come and are compacted.
const numbers = new Set(Array(100).keys()), iterator = numbers.values();
for (let index = 0; index < 50; index++) iterator.next();
for (let index = 0; index < 97; index++) if (index !== 10 && index !== 60) numbers.delete(index);
log(iterator.next(), iterator.next());
numbers.clear();
numbers.add("after").add("clear");
log([...iterator], numbers.add("too late") && iterator.next());
const queue = new Set([1]);
for (const item of queue) if (item < 200) { queue.delete(item); queue.add(item + 1); }
log(queue);

const weak = new WeakMap([[object, 1]]), members = new WeakSet([object]), symbol = Symbol();
log(weak.get(object), weak.has({}), weak.set(symbol, 2).get(symbol), weak.delete(object), weak.get(1), members.has(object), members.delete(1));
fails(() => Map(), () => new Map([1]), () => new Set(1), () => weak.set(1), () => members.add(Symbol.for("k")), () => map.has.call(queue), () => map.forEach());

function* closing() { try { yield 1; } finally { log("closed"); } }
fails(() => new Map(closing()), () => map.keys().next.call(queue.keys()));
class Counting extends Set { add(value) { log("add", value); return super.add(value); } }
log(new Counting([1]), closing().return(5), `${closing()} ${map.keys()} ${""[Symbol.iterator]()}`);

const recent = new Map();
for (let index = 0; index < 300; index++) {
  recent.delete(index % 7);
  recent.set(index % 11, index);
  if (recent.size > 4) recent.delete(recent.keys().next().value);
}
log(recent);
