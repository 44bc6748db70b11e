// On-stack replacement enters an inner loop, and the outer ones carry on.
function nest() {
  let sum = 0, trail = "";
  outer: for (let i = 0; i < 4; i++) {
    switch (i & 1) {
      case 0:
        try { throw i; } catch (thrown) {
          for (let j = 0; j < 3; j++) for (let k = 0; k < 3000; k++) { sum += k * thrown + j; if (i === 2 && j === 1) continue outer; }
        }
      default: trail += i;
    }
    sum += 0.5;
  }
  return [sum, trail];
}
console.log(nest());
const captured = [];
for (let i = 0; i < 6000; i++) if (i % 2500 === 0) captured.push(() => i);
console.log(captured.map(get => get()));
