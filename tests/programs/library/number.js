// Number and Math.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

for (const number of [0, -0.5, 2.5, 1.005, 25, 999.95, 123456.789, 1e21, 1.5e-7, NaN]) {
  log(number.toFixed(), number.toFixed(2), number.toPrecision(1), number.toPrecision(4), number.toExponential(), number.toExponential(0));
  log(number.toString(2), number.toString(36), number.toLocaleString(), Math.round(number), Math.sign(number), Math.trunc(number), Math.fround(number));
}
log(["12px", " -0x1F", "1e3", "", "-0", ".5", "1.e2x", "1e+", "-Infinityx", "9007199254740993"].map(text => `${parseInt(text)} ${parseFloat(text)} ${Number(text)}`));
log(parseInt("z", 36), parseInt("1", 37), parseInt("102", 2), Number.parseInt === parseInt, Number(), new Number(2) + 1);
log(Number.isInteger(5.0), Number.isInteger(Infinity), Number.isSafeInteger(2 ** 53), Number.isNaN("x"), isNaN("x"), isFinite("1"), Number.EPSILON);
log(Math.max(), Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN), Math.hypot(3, 4), Math.hypot(NaN, Infinity), Math.round(0.49999999999999994));
log(Math.clz32(1), Math.imul(0xffffffff, 5), Math.pow(1, Infinity), Math.ceil(-0.5), Math.cbrt(27), Math.log2(8), Math.log10(1000));
log("sin cos tan asin acos atan sinh cosh tanh asinh atanh exp expm1 log log1p sqrt".split(" ").map(name => Math[name](0.5).toFixed(12)).join(" "));
const samples = Array.from({ length: 200 }, Math.random);
log(samples.every(sample => sample >= 0 && sample < 1), new Set(samples).size);
fails(() => (1).toFixed(101), () => (1).toPrecision(0), () => (1).toString(1), () => (1).toFixed.call("1"));
log(Math.hypot(1, 2, 3), Math.hypot(), Math.hypot(NaN, 0), Math.hypot(1e300, 1e300));

console.log((-0).toLocaleString(), Math.max(0, -0), Math.min(0, -0), Math.max(NaN, 1), Math.min(1, NaN, 0));
