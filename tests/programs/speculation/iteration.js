// Loops over arrays and keys, and inlined callbacks, notice what changes under them.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
function total(items, extra) { let sum = 0; for (const item of items) { sum += item; if (item === extra) items.push(100); } return sum; }
const swap = ([a, b = "default"]) => [b, a];
function keys(object, drop) { let seen = ""; for (const key in object) { seen += key; if (key === drop) delete object.c; } return seen; }
const doubled = list => list.map(x => x * 2).filter(x => x > 2);
function visit(list, shrinkAt) { let sum = 0; list.forEach((x, i) => { sum += x; if (i === shrinkAt) list.length = 2; }); return sum; }
warm(i => { total([1, 2, i], -1); swap([i, 1]); keys({ a: 1, b: 2, c: 3 }, "z"); doubled([1, 2, i]); visit([1, 2, 3], 9); });
console.log(total([1, 2], 2), total(new Set([1, 2]), 0), swap([1]), swap("xy"), keys({ a: 1, b: 2, c: 3 }, "a"), keys(7));
console.log(doubled([1.5, , "4"]), visit([1, 2, 3, 4], 0), visit([1, , 3], 9));

class Tagged extends Array {}
Object.defineProperty(Array, Symbol.species, { value: Tagged });
const isTagged = doubled([2]) instanceof Tagged;
const { values } = Array.prototype;
Array.prototype[Symbol.iterator] = function* () { yield 42; };
const patched = total([1, 2], 0);
Array.prototype[Symbol.iterator] = values;
console.log(isTagged, patched);
