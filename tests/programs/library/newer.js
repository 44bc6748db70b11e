// The methods of sets, halves, transferred buffers, and the oldest methods of strings and dates.
const attempt = action => { try { return action(); } catch (error) { return error.constructor.name; } };
const methods = ["union", "intersection", "difference", "symmetricDifference", "isSubsetOf", "isSupersetOf", "isDisjointFrom"];
const evens = { size: Infinity, has: n => n % 2 === 0, keys: () => [0, -0, 2].values() };
for (const other of [new Set([3, 2]), new Set([9, 4, 3, 2, 1]), new Map([[7, 1]]), evens, [1], { size: -1 }]) {
  console.log(methods.map(name => attempt(() => new Set([1, 2, 3])[name](other))).map(it => it instanceof Set ? `{${[...it]}}` : it).join(" "));
}
const shrinking = new Set([1, 2, 3]);
console.log(shrinking.intersection({ size: 9, has: n => shrinking.delete(n + 1) || n > 2, keys() {} }));

const halves = Float16Array.of(0.1, 65519, 65520, 1e-7, -0, NaN, 1.00048828125, 1.000488281250001);
console.log(halves.join(), halves.toSorted().join(), Math.f16round(1.337), new DataView(halves.buffer).getFloat16(2, true));

const bytes = Uint8Array.of(1, 2, 3), first = () => bytes[0];
for (let round = 0; round < 300; round++) first();
const moved = bytes.buffer.transfer(4);
console.log(first(), bytes.length, bytes.buffer.detached, new Uint8Array(moved), attempt(() => bytes.fill(0)), attempt(() => bytes.buffer.transfer()));

const date = new Date(Date.UTC(2001, 5, 15, 12));
console.log("a".bold(), "a".link('"x"'), date.getYear(), (date.setYear(95), date.getUTCFullYear()));
