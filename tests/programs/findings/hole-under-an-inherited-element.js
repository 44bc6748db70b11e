// An array may be copied by index only while no prototype has an element that would show through a hole.
const second = (first, value) => value;
const readers = {
  rest: array => { const [, ...rest] = array; return rest; },
  spread: array => second(...array),
  literal: array => [...array],
  loop: array => { const seen = []; for (const value of array) seen.push(value); return seen; },
  pattern: ([, value]) => value,
};
for (const read of Object.values(readers)) for (let i = 0; i < 1500; i++) read([i, , 3]);
Object.defineProperty(Array.prototype, 1, { value: "inherited", writable: true });
for (const name in readers) {
  const first = readers[name]([1, , 3]);
  for (let i = 0; i < 1500; i++) readers[name]([i, , 3]);
  console.log(name, JSON.stringify([first, readers[name]([1, , 3])]));
}
