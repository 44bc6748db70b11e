// Buffers that grow and shrink, under code that was optimized while every length was fixed.
const attempt = action => { try { return action(); } catch (error) { return error.constructor.name; } };
const buffer = new ArrayBuffer(16, { maxByteLength: 64 });
const following = new Int32Array(buffer), fixed = new Int32Array(buffer, 4, 2), view = new DataView(buffer, 8);

function sum(between) {
  let total = 0;
  for (let index = 0; index < following.length; index++) { total += following[index]; between(index); }
  return total;
}
const second = () => fixed[1];
function show() {
  for (let round = 0; round < 200; round++) { sum(() => {}); second(); }
  console.log(sum(() => {}), second(), following.length, fixed.length, fixed.byteOffset, attempt(() => fixed.at(0)), attempt(() => view.byteLength));
}

following.set([1, 2, 3, 4]);
show();
console.log(sum(index => { if (index === 1) buffer.resize(8); }));
for (const length of [4, 32]) { buffer.resize(length); show(); }
console.log(following.subarray(6).length, buffer.maxByteLength, buffer.resizable, attempt(() => buffer.resize(65)), attempt(() => new ArrayBuffer(1).resize(0)));

// An argument that shrinks the buffer as it is converted.
const shrinking = value => ({ valueOf() { buffer.resize(8); return value; } });
for (const method of [a => a.fill(shrinking(9)), a => a.slice(shrinking(1)), a => a.includes(undefined, shrinking(0)), a => a.join({ toString: shrinking("-").valueOf })]) {
  console.log([following, fixed].map(array => { buffer.resize(16); following.set([1, 2, 3, 4]); return String(attempt(() => method(array))); }));
}
