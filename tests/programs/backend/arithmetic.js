// Each operator on edge cases. A copy of the function first gets all the inputs that stay within int32, so that
// its integer code computes them; fresh copies then meet those that must deoptimize.
const integers = [0, 1, -1, 2, -2, 3, 7, -7, 8, -8, 31, 32, 33, 255, 46341, -65536, 1073741824, 2147483646, 2147483647, -2147483647, -2147483648];
const doubles = [0.5, -0.5, -0, 0.49999999999999994, 1.5, 2.5, -2.5, -0.3, 2147483647.5, -2147483648.5, 4294967301, 4503599627370497,
  9223372036854775808, -9223372036854777856, 1.5e25, 1e300, NaN, Infinity, -Infinity];
const isInt32 = (x) => Object.is(x, x | 0);
const show = (x) => (Object.is(x, -0) ? "-0" : String(x));

function digest(results) {
  let hash = 0;
  for (const text of results) for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) % 1000000007;
  return hash;
}

function exercise(expression, lefts, rights) {
  const fresh = () => new Function("a", "b", `return ${expression}`);
  const reference = fresh(), tame = [], wild = new Map(), results = [];
  for (const a of lefts) {
    for (const b of rights) {
      const result = reference(a, b);
      results.push(show(result));
      if (isInt32(result)) tame.push([a, b]);
      else wild.set(Number.isInteger(result) && result !== 0 ? Math.sign(result) : show(result % 1 ? 0.5 : result), [a, b]);
    }
  }
  const subject = fresh();
  for (const [a, b] of tame) results.push(show(subject(a, b)));
  for (const [a, b] of wild.values()) {
    const surprised = fresh();
    for (const [c, d] of tame.slice(-4)) surprised(c, d);
    results.push(show(surprised(a, b)));
  }
  console.log(expression, digest(results));
}

for (const expression of ["a + b", "a - b", "a * b", "a / b", "a % b", "(a / b) | 0", "(a % b) | 0", "a << b", "a >> b", "a >>> b",
  "(a >>> b) / 2", "Math.imul(a, b)", "Math.min(a, b)", "Math.max(a, b)", "a & b ? 1 : 2", "a < b ? a + 1 : b - a"]) {
  exercise(expression, integers, integers);
}
for (const constant of [1, 2, 3, 7, 8, 641, -1, -4, -7, 2147483647]) {
  for (const form of ["a / C", "(a / C) | 0", "a % C"]) exercise(form.replace("C", constant), integers, [0]);
}
for (const expression of ["a * 0", "a * -3", "-a", "~a", "a + a", "5 - a", "Math.abs(a)", "Math.clz32(a)"]) exercise(expression, integers, [0]);
for (const expression of ["a | 0", "a >>> 0", "Math.floor(a)", "Math.ceil(a)", "Math.round(a)", "Math.trunc(a)", "Math.floor(a) | 0",
  "Math.abs(a)", "Math.fround(a)", "Math.sqrt(a)", "a ? 1 : 2"]) {
  exercise(expression, [...doubles, 0, 3], [0]);
}
for (const expression of ["Math.min(a, b)", "Math.max(a, b)", "a % b", "+(a < b)", "+!(a >= b)", "+(a === b)", "+(a !== b)"]) {
  exercise(expression, [0.5, 0, -0, NaN, -1.5, Infinity], [0.5, 0, -0, NaN, 2.5]);
}
