// A test that is folded because a result is an int32 still needs the guard that makes it one.
const tests = [
  (a, b) => Number.isInteger(a % b),
  (a, b) => Number.isNaN(a % b),
  (a, b) => Number.isInteger(a / b),
  (a, b) => Number.isNaN(a / b),
  (a, b) => Number.isInteger(Math.floor(a / (b + 0.5 - 0.5))),
  (a, b) => Number.isNaN(Math.round(a / (b + 0.5 - 0.5))),
];
for (const test of tests) {
  for (let i = 1; i < 600; i++) test(i * 4, 2);
  console.log(test(0, 0), test(1, 2));
}
