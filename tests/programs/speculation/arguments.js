// An `arguments` object that was never allocated appears when it is needed.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
function sum() { let total = 0; for (let i = 0; i < arguments.length; i++) total += arguments[i]; return total; }
function pair(a, b) { return a + b; }
function forward() { return pair.apply(this, arguments); }
function original(a) { "use strict"; a = a + 1; return [a * 2, arguments[0]]; }
function mapped(a) { a = 5; return arguments[0]; }
function leak() { return arguments; }
const rest = (first, ...others) => first + others.length + others[0];
function all(x) {
  const leaked = leak(x, 2);
  return [sum(x, 1, 2), forward(x, 1), original(x), mapped(x), x * 3, leaked[0], rest(1, x), pair.call(null, x, 2)];
}
warm(all);
console.log(all(0.5), all("s"), sum(), forward(1));
