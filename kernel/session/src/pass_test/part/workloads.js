// The programs whose cost `%replace PART NAME --test` counts, with a blank line between them. Each is run on its own, and
// tiers up by itself. Together they pull each way: no part does best on all of them by always giving one answer.

// A loop over an array
function sum(items) {
  let total = 0;
  for (let i = 0; i < items.length; i++) if ((items[i] & 3) !== 0) total = (total + Math.imul(items[i], 8)) | 0;
  return total;
}
const items = Array.from({ length: 100 }, (_, i) => i * i);
let all = 0;
for (let i = 0; i < 400; i++) all ^= sum(items) + i;
console.log(all);

// Small methods
class Point {
  constructor(x, y) { this.x = x; this.y = y; }
  get size() { return this.dot(this); }
  dot(other) { return this.x * other.x + this.y * other.y; }
  plus(other) { return new Point(this.x + other.x, this.y + other.y); }
}
function step(i) { return new Point(i & 15, 1).plus(new Point(2, i & 7)).size; }
let all = 0;
for (let i = 0; i < 6000; i++) all += step(i);
console.log(all);

// Callbacks
const items = [3, 1, 4, 1, 5, 9, 2, 6];
function score(limit) { return items.filter((x) => x < limit).reduce((total, x) => total + x * x, 0); }
let all = 0;
for (let i = 0; i < 1500; i++) all += score(i % 10);
console.log(all);

// Recursion
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
console.log(fib(21));

// A long helper that is seldom called
function describe(n) {
  const parts = [];
  if (n % 2 === 0) parts.push("even"); else parts.push("odd");
  if (n % 3 === 0) parts.push("thrice"); else if (n % 5 === 0) parts.push("five times");
  if (n > 1000) parts.push("large"); else if (n > 100) parts.push("middling"); else parts.push("small");
  return parts.join(" and ").length;
}
function visit(n) { return n % 97 === 0 ? describe(n) + describe(n + 1) + describe(n * 7) : n & 7; }
let all = 0;
for (let i = 0; i < 12000; i++) all += visit(i);
console.log(all);

// Many values at once
function stir(seed, rounds) {
  let a = seed, b = 2, c = 3, d = 5, e = 7, f = 11, g = 13, h = 17, j = 19, k = 23, l = 29, m = 31;
  for (let i = 0; i < rounds; i++) {
    a = (a + m) | 0; b ^= a << 3; c = (c + b) | 0; d ^= c >> 5; e = (e - d) | 0; f ^= e;
    g = (g + f) | 0; h ^= g << 1; j = (j + h) | 0; k ^= j >> 2; l = (l + k) | 0; m ^= l + i;
  }
  return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ j ^ k ^ l ^ m;
}
let all = 0;
for (let i = 0; i < 400; i++) all ^= stir(i, 12);
console.log(all);

// Doubles across a call
function wave(x, steps) {
  let height = 0.5;
  for (let i = 1; i <= steps; i++) height += (i % 8 === 0 ? Math.sin(x * i) : x / i) * 0.25;
  return height;
}
let all = 0;
for (let i = 0; i < 600; i++) all += wave(i + 0.5, 16);
console.log(Math.round(all));

// Functions that are only lukewarm
const shapes = [(n) => n * n + 1, (n) => (n * (n + 1)) / 2, (n) => (n << 2) - n, (n) => n % 7 + n % 11, (n) => -n + 3 * (n + 1)];
let all = 0;
for (const shape of shapes) for (let i = 1; i < 200; i++) all += shape(i);
console.log(all);

// Types that change late
function area(shape) { return shape.width * shape.height; }
const kinds = [{ width: 2, height: 3 }, { height: 4, width: 5 }, { width: 1.5, height: 2, depth: 1 }];
let all = 0;
for (let i = 0; i < 8000; i++) all += area(kinds[i < 200 ? 0 : i < 400 ? 1 : i % 3]);
console.log(all);
