// The console prints values as Node does.
const log = console.log;

log("text", -0, 1e21, null, undefined, Symbol("s"), ["it's", 'a "b"', `'"`, "\n\t\x00\\", "\ud800"], { "a-b": 1, _c: 2, $: 3, 4: 4, [Symbol("k")]: 5 });
log([], {}, [[]], [1, , , 4], Array(5), Object.assign([1], { extra: true }), { a: { b: { c: { d: 1 } } } }, [[[[1]]], [[[]]]]);
log(Array.from({ length: 30 }, (_, index) => index ** 3), Array.from({ length: 120 }, (_, index) => index), "abcdefghij".split(""));
log("the quick brown fox jumps over a lazy dog".split(" "), ["日本語", "a", "bb", "ccc", "d", "e", "f"], Array(8).fill({ key: "value" }));
log({ first: "a".repeat(30), second: "b".repeat(30), third: [1, 2, 3] }, { text: "line one is fairly long\n".repeat(4) });

class Point { x = 1; get hidden() { return 0; } }
class Pixel extends Point { static count = 0; }
log(new Point(), Point, Pixel, class {}, function named() {}, () => {}, function* steps() {}, Math.max, log.bind(), (function* () {})());
log(Point.prototype, Object.create(null), Object.create(Point.prototype), { get a() {}, set b(_) {}, get c() {}, set c(_) {} }, Math, JSON);
log(new Map([["k", { v: 1 }], [[1], new Set([1, "a"])]]), new Map(), new WeakSet(), new Map([[1, 2]]).entries(), new Set([1]).keys(), [].values());
log(Object(1), Object("ab"), Object(true), /a/g, new Date(0), Object.assign(/a/, { b: 1 }), (function () { return arguments; })(1, "a"));
log({ [Symbol.toStringTag]: "own" }, Object.create({ [Symbol.toStringTag]: "tag" }), new (class Stack extends Array {})(2), new Uint8Array(0));
log({ a: { b: { c: new Point(), d: [1], e: new Map([[1, 1]]), f: log, g: Object.create(null, { x: { enumerable: true } }) } } });

const ring = { name: "ring", list: [] };
ring.list.push(ring, ring.list);
log(ring, new Set([ring]));

function stackless(error) { error.stack = `${error.name}: ${error.message}`; return error; }
class Failure extends Error { code = 7; }
log(stackless(new TypeError("bad")), [stackless(new Failure("worse"))], stackless(new Error("outer", { cause: "inner" })));

log("%s|%d|%i|%f|%j|%O|%c|%%|%x|%s", "s", "4.5", 4.5, "1.5x", { a: 1 }, [1], "color: red");
log("%s %s %s", { a: { b: 1 } }, { toString: () => "custom" }, -0, "rest");
log("100%%");
log();
console.group("group");
log({ long: "x".repeat(70), other: 1 });
console.groupEnd();
console.count();
console.count();
console.dir([[[[[1]]]]], { depth: null });
console.table([{ a: 1, b: "x" }, { a: [1, 2], c: null }, 5]);
console.table(new Map([["k", 1]]));
console.assert(true, "silent");
