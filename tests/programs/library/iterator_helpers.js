// Iterator helpers: how much they ask of their source, and when they close it.
const attempt = action => { try { return action(); } catch (error) { return error.constructor.name; } };
function trace(action) {
  const log = [];
  function* naturals() { try { for (let n = 0; ; n++) { log.push(n); yield n; } } finally { log.push("closed"); } }
  const result = attempt(() => action(naturals()));
  console.log(log.join(" "), "=>", result);
}
trace(all => all.filter(n => n % 2 === 0).map((n, index) => n * 10 + index).take(3).toArray());
trace(all => all.drop(2).take(2).reduce((sum, n) => sum + n));
trace(all => all.flatMap(n => Array(n).fill(n)).take(4).toArray());
trace(all => all.flatMap(n => "text").next());
trace(all => [all.some(n => n > 1), all.next()]);
trace(all => [all.find(n => n === 1), all.every(n => false)]);
trace(all => all.forEach(n => { if (n === 2) throw new RangeError(); }));
trace(all => { const helper = all.map(n => helper.next()); return helper.next(); });
trace(all => { const helper = all.map(n => n); return [helper.next(), helper.return(), helper.next()]; });
trace(all => all.take(-1));

let count = 0;
const wrapped = Iterator.from({ next: () => ({ value: count++, done: count > 3 }) });
console.log([...wrapped.map(n => -n)], wrapped.return(), Iterator.from("ab").toArray(), [].values().map(n => n));
class Countdown extends Iterator { left = 3; next() { return { value: this.left, done: this.left-- === 0 }; } }
Countdown.prototype[Symbol.toStringTag] = "Countdown";
console.log(new Countdown().toArray(), String(new Countdown()), attempt(() => new Iterator()), attempt(() => [].values().reduce(Math.max)));
console.log(new Map([[1, 2]]).entries().map(([key, value]) => key + value).toArray(), Array(500).keys().reduce((sum, n) => [sum[0] + n], [0]));
