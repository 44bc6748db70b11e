// Loads and stores of every format, and the slow paths that keep all registers while they call the runtime.
const samples = [0, 1, -1, 127, 128, 255, 256, -129, 32768, 65537, 0.5, 1.5, 2.5, 254.5, -0.5, 2147483648, 4294967295, 1e20, NaN];
for (const Kind of [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array]) {
  const roundTrip = new Function("array", "i", "x", "array[i] = x; array[0] = 300; return array[i] + array[0]");
  const array = new Kind(4);
  for (let i = 0; i < 5; i++) roundTrip(array, 1, 0.25);
  console.log(Kind.name, samples.map((x, i) => roundTrip(array, 1 + (i % 3), x)).join());
}

// A NaN with the bits of a hole must not become one.
const bytes = new Uint32Array([0xfff7ffff, 0xfff7ffff]), disguised = new Float64Array(bytes.buffer);
function smuggle(target) { target[1] = disguised[0]; return 1 in target; }
for (let i = 0; i < 5; i++) console.log(smuggle([0.5, , 1.5]));

function crowded(text, rounds) {
  let a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, j = 9, k = 10, l = 11, m = 12, n = 13, x = 0.5, y = 1.5, wide = "";
  const list = [];
  for (let i = 0; i < rounds; i++) {
    const code = text.charCodeAt(i % text.length);
    list[i] = { code, x };
    if (i % 7 === 0) wide = String.fromCharCode(code + 300);
    const first = a;
    a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = j; j = k; k = l; l = m; m = n; n = (first + code) & 1023;
    [x, y] = [y, x + 0.25];
  }
  return [a, b, c, d, e, f, g, h, j, k, l, m, n, x, y, wide, list.length, list[rounds - 1].x].join();
}
for (let i = 0; i < 6; i++) console.log(crowded("a rope that is long enough, " + i + (i & 1 ? " and wide: \u03bb" : " and narrow"), 60 + i));

function widen(object, x) {
  object.a = 1; object.b = x; object.c = "c"; object.d = 4; object.e = x; object.f = 6;
  object.g = x + 1; object.h = 8; object.i = null; object.j = 10; object.b += x;
  return object;
}
for (let i = 0; i < 6; i++) console.log(JSON.stringify(widen({}, i & 1 ? i : i + 0.5)));

function truth(value) { return value ? "yes" : "no"; }
for (const value of [true, false, true, 0, 3, null, undefined, {}, "", "a", 0.5, NaN, -0, Symbol(), []]) {
  console.log(truth(value), truth(value), truth(value), truth(value));
}
