same([7 + 2, 7 - 2, 7 * 2, 7 / 2, 7 % 2, 7 ** 2, -7 % 7, 0 * -1], [9, 5, 14, 3.5, 1, 49, -0, -0]);
same([6 & 3, 6 | 3, 6 ^ 3, ~6, 1 << 33, -8 >> 1, -8 >>> 28, -1 >>> 0], [2, 7, 5, -7, 2, -4, 15, 4294967295]);
same([1 + "2", "3" * "4", +"", -"5", [] + {}, null + 1, undefined + 1], ["12", 12, 0, -5, "[object Object]", 1, NaN]);
same([1 < 2, "10" < "9", NaN <= NaN, null == 0, null >= 0, "1" == 1, 0 === -0], [true, true, false, false, true, true, true]);
same([0 || "a", 1 && "b", null ?? "c", 0 ?? "d", !"", (1, 2), void 7], ["a", "b", "c", 0, true, 2, undefined]);
same([null, 1, "", true, Symbol(), {}, same].map((value) => typeof value).join(), "object,number,string,boolean,symbol,object,function");
same(typeof neverDeclared, "undefined");

// One site meets Smis, then their edges, then other types.
function arithmetic(a, b) {
  return [a + b, a - b, a * b, a / b, a % b, a << b, a >> b, a >>> b, a & b, a < b, a === b, -a, ~a];
}
for (let round = 0; round < 3; round++) {
  same(arithmetic(6, 3), [9, 3, 18, 2, 0, 48, 0, 0, 2, false, false, -6, -7]);
  same(arithmetic(0, -1), [-1, 1, -0, -0, 0, 0, 0, 0, 0, false, false, -0, -1]);
  same(arithmetic(-(2 ** 31), -1), [-2147483649, -2147483647, 2147483648, 2147483648, -0, 0, -1, 1, -2147483648, true, false, 2147483648, 2147483647]);
  same(arithmetic(-1, 0), [-1, -1, -0, -Infinity, NaN, -1, -1, 4294967295, 0, true, false, 1, 0]);
  same(arithmetic("4", 0.5), ["40.5", 3.5, 2, 8, 0, 4, 4, 4, 0, false, false, -4, -5]);
}

let text = "5", largest = 2 ** 31 - 1;
same([text++, text, ++largest, largest--, largest], [5, 6, 2147483648, 2147483648, 2147483647]);

same(order((note) => note("object", { n: 1 })[note("key", "n")] += note("value", 1)), "object key value");
same(order((note) => ({ valueOf: () => note("left", 1) }) > { valueOf: () => note("right", 2) }), "left right");
{
  let o = { n: 1 };
  const first = o;
  o[((o = { n: 10 }), "n")] += 1;
  same([first.n, o.n], [2, 10]);
  const flags = { on: 1, off: 0 };
  flags.on &&= 2; flags.off ||= 3; flags.none ??= 4; flags.on ??= 5;
  same(flags, { on: 2, off: 3, none: 4 });
  same(order((note) => { ({ get x() { return 1; }, set x(_) { note("set"); } }).x ||= 2; }), "");
}

const chain = { inner: { self() { return this; } }, none: null };
same([chain.none?.a.b.c(), chain.inner.missing?.(), chain?.["inner"] === chain.inner], [undefined, undefined, true]);
same([chain.inner.self?.(), chain.inner?.self(), (chain.inner?.self)()].every((it) => it === chain.inner), true);
same(order((note) => chain.none?.[note("key")](note("argument"))), "");
same([delete chain.none?.x, delete chain?.none, "none" in chain], [true, true, false]);
throws(TypeError, () => (chain.none?.a).b);
throws(TypeError, () => "a" in 1);
same([[] instanceof Object, 1 instanceof Number, 2 instanceof { [Symbol.hasInstance]: (n) => n === 2 }], [true, false, true]);
