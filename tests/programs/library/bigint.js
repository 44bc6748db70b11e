// BigInt: every operator on integers around each size that the engine treats differently, and the conversions.
const attempt = action => { try { return action(); } catch (error) { return error.constructor.name; } };
const digest = items => items.join().split("").reduce((sum, letter) => (sum * 31 + letter.charCodeAt()) | 0, 0);

const edges = [0n, 1n, 7n, 2n ** 32n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 127n - 1n, 2n ** 127n, 3n ** 100n].flatMap(n => [n, -n]);
const binary = {
  add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b, div: (a, b) => a / b, mod: (a, b) => a % b,
  and: (a, b) => a & b, or: (a, b) => a | b, xor: (a, b) => a ^ b,
  shl: (a, b) => a << (b % 200n), sar: (a, b) => a >> (b % 200n), pow: (a, b) => a ** (b % 5n),
  less: (a, b) => a < b, same: (a, b) => a === b + 0n,
  signed: (a, b) => BigInt.asIntN(Number(b & 255n), a), unsigned: (a, b) => BigInt.asUintN(Number(b & 255n), a),
};
for (const [name, operator] of Object.entries(binary)) {
  console.log(name, digest(edges.flatMap(a => edges.map(b => attempt(() => operator(a, b))))));
}
console.log(digest(edges.map(a => { let b = a; return [-a, ~a, b++, ++b, b--, --b, !a, a ? 1 : 2, typeof a === "bigint", Number(a)]; })));

// Sites that are hot with numbers, and then meet BigInts; and the other way round.
const mixed = [
  (a, b) => a * b + a, (a, b) => a === b, (a, b) => a == b, (a, b) => a <= b, (a, b) => a && b, (a, b) => (a | b) === a,
  a => { const old = a++; return [old, a]; }, a => -a, a => +a, (a, b) => a >>> b, (a, b) => typeof (a - b), a => Math.abs(a),
  (a, b) => { switch (a) { case b: return "same"; default: return "other"; } },
];
for (const [a, b] of [[3, 3], [3n, BigInt(3)], [0n, 2n], [2.5, 2], [2n, 2], [2n, "2"], [Object(2n), 2n], [null, 0n]]) {
  console.log(mixed.map(site => { for (let round = 0; round < 30; round++) attempt(() => site(a, b)); return attempt(() => site(a, b)); }).join(" "));
}

function hash(text) {
  let state = 0xcbf29ce484222325n;
  for (let index = 0; index < text.length; index++) state = BigInt.asUintN(64, (state ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n);
  return state;
}
console.log(hash("speculation ".repeat(100)).toString(16));

console.log(["", " 12 ", "-0", "0x1F", "0b11", "1e3", "-0x1", "1n", "1_0", 1e21, 0.5, NaN, true, null, undefined].map(it => attempt(() => BigInt(it))));
console.log(2n ** 53n + 1n > 2 ** 53, 1n < 1.5, -1n > -1.5, 1n < NaN, 10n ** 400n < Infinity, "x" < 1n, 1n == true, 0n == "");
console.log(Number(2n ** 53n + 1n), Number(2n ** 80n + 2n ** 27n + 1n), Number(10n ** 400n), (-255n).toString(2), (12345678n ** 3n).toLocaleString());
console.log(new Map([[2n ** 70n, "found"]]).get(2n ** 70n), new Set([1n, BigInt(1), 1]), [5n, 6n].indexOf(BigInt(6)), Object.is(0n, -0n), { 1n: "key" }[1n]);
console.log(Object(1n), `${1n}`, attempt(() => JSON.stringify([1n])), attempt(() => new BigInt(1)), [3n, -1n, 20n].sort(), attempt(() => [2n, 1n].sort((a, b) => a - b)));
console.log([() => 2n ** 2n ** 40n, () => 1n << 2n ** 40n, () => BigInt.asUintN(2 ** 40, -1n), () => 1n ** 2n ** 40n, () => -5n >> 2n ** 70n].map(attempt));

const signed = BigInt64Array.of(5n, -1n, 2n ** 63n), view = new DataView(signed.buffer);
view.setBigUint64(0, 258n);
console.log(signed, new BigUint64Array(signed).sort(), signed.toSorted(), view.getBigInt64(8, true), signed.includes(-1n));
console.log([() => signed[0] = 1, () => signed.set([1]), () => new Int8Array(signed), () => signed.fill("7")[2]].map(attempt));
