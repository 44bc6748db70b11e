// Where the library takes a short cut, the answer must be that of the long way. Each loop runs until it is optimized.
const log = console.log;
const attempt = action => { try { return action(); } catch (error) { return error.name; } };
const often = action => { let result; for (let round = 0; round < 150; round++) result = action(round); return result; };

// A method asks whether an element is there before it reads it, so a getter that removes itself is still visited.
function vanishing() {
  const array = [0, 1, 2];
  return Object.defineProperty(array, 1, { get() { delete array[1]; }, configurable: true });
}
for (const method of ["forEach", "map", "filter", "some", "every", "flatMap"]) {
  const seen = [];
  vanishing()[method]((value, index) => seen.push(index) && method === "every");
  log(method, seen);
}
log(vanishing().reduce(count => count + 1, 0), vanishing().reduceRight(count => count + 1), vanishing().slice(), vanishing().indexOf(undefined));
function visits(array) { let count = 0; array.forEach(() => count++); return count; }
const holey = [1, 2, 3], holeyDoubles = [1.5, 2.5, 3.5];
delete holey[1], delete holeyDoubles[1];
for (const array of [new Array(3).fill(1), holey, [1.5, 2], new Array(3).fill(0.5), holeyDoubles, [undefined, , {}], vanishing()]) {
  log(visits(array), often(() => visits(array)));
}
log(often(() => { const array = [1, 2, 3, 4]; return array.map(value => array.pop() + value); }));
log(often(() => [0 in [], 0 in [1], 1 in holey, 1 in holeyDoubles, -1 in [1], 2 in new Int8Array(2), 1 in new Int8Array(2), 0 in Object("a")].join()));

// A queue, of each kind of elements, against one that never shifts.
for (const make of [index => index, index => index + 0.5, index => ({ index }), index => (index < 300 ? index : index < 500 ? index + 0.5 : `${index}`)]) {
  const queue = [], all = [];
  let taken = 0, isRight = true;
  for (let index = 0; index < 700; index++) {
    all.push(make(index));
    queue.push(all[index]);
    if (index % 3 === 0) isRight &&= queue.shift() === all[taken++];
    if (index % 97 === 0) taken += queue.splice(0, index % 5).length;
    if (index % 89 === 0) queue.unshift(all[--taken]);
    isRight &&= queue[0] === all[taken] && queue[queue.length] === undefined;
  }
  while (queue.length > 0) isRight &&= queue.shift() === all[taken++];
  log(isRight, taken, queue.shift());
}
const shifted = Array.from("abcdefghijklmnop");
shifted.shift(), shifted.shift(), delete shifted[0], shifted.length += 2;
log(shifted.shift(), shifted.reverse(), Math.max(...Object.keys(shifted)), Object.freeze(shifted).length);

// Joining strings and integers.
const integers = [0, 7, 10, 1234, 99999999, 100000000, -1, 2147483647];
log(often(() => integers.map(integer => `${integer}|` + integer + ("" + integer) + (integer + "€")).join()));
const pieces = ["", "a", "abc", "abcd", "abcde", "abcdefgh", "abcdefghijk", "abcdefghijkl", "é€"];
for (const left of pieces) log(pieces.map(right => often(() => left + right)).join());
log(new Map([["12ab", 1]]).get(12 + "ab"), { 12: 2 }["1" + 2], 1 + "" === "1", often(round => (round % 2 ? round : "x") + 1));
log(["007", "999999999", "2147483648", "", "1e3", "12px"].map(text => [Number(text), parseInt(text), parseFloat(text)].join("/")));
log("abc".split("", 2), "abc".split(undefined, 0), "abc".split(), "".split(""), "".split(","), ",a,".split(","), "a--b".split("--", 1));

// Iterators that outlive changes to their collection, against a list of all that was ever added.
let seed = 1;
const random = limit => (seed = (seed * 16807) % 2147483647) % limit;
const map = new Map(), history = [], walkers = [];
let mistakes = 0;
for (let step = 0; step < 3000; step++) {
  const key = [random(80), `key${random(40)}`, random(8) + 0.5][random(3)], entry = history.find(old => old.key === key && !old.isGone);
  if (step % 1000 === 999) map.clear(), history.forEach(old => (old.isGone = true));
  else if (random(10) < (step % 1000 < 500 ? 2 : 9)) mistakes += map.delete(key) !== (entry !== undefined), entry && (entry.isGone = true);
  else map.set(key, step), entry || history.push({ key });
  if (step % 100 === 0) walkers.push({ iterator: map.keys(), position: 0 });
  const walker = walkers[random(walkers.length * 4)];
  if (walker === undefined) continue;
  while (history[walker.position]?.isGone) walker.position++;
  mistakes += walker.iterator.next().value !== history[walker.position]?.key;
  walker.position = walker.position < history.length ? walker.position + 1 : Infinity;
}
log(mistakes, map.size);
const growing = new Set([0]), visited = [];
growing.forEach(value => { visited.push(value); if (value < 40) growing.add(value + 1).add(-value - 1).delete(-value - 1); });
const partly = new Map([[1, "a"], [2, "b"], [3, "c"]]).entries();
log(visited.length, partly.next(), partly, [...partly], partly.next(), Array.from(new Set("aba").entries()));
log([[].keys(), ""[Symbol.iterator](), new Set().keys(), {}, 1].map(other => attempt(() => partly.next.call(other))));
log(often(() => [..."a😀\ud83d", ...[4, 5].entries(), ...new Int8Array(2).keys(), ...[].values.call({ length: 1.5, 0: "x" })].join().length));
log(Object.freeze([1, 2].values()).next(), Object.getOwnPropertySymbols([].keys()));

// Changes that must end a short cut.
const source = { a: 1, b: 2, c: 3 };
log(Object.assign({ set a(value) { delete source.b; source.c = 4; } }, source));
const view = new DataView(new ArrayBuffer(1));
log(attempt(() => view.setInt8(5, { valueOf() { throw new SyntaxError(); } })));
Object.defineProperty(RegExp.prototype, "global", { get: () => false });
log("aa".replace(/a/g, "b"));
Object.prototype[Symbol.isConcatSpreadable] = false;
log([1].concat([2]).length);
Object.defineProperty(Array, Symbol.species, { value: class Special extends Array {} });
log([1].slice().constructor.name, [1].map(String).constructor.name);
Object.getPrototypeOf(new Set().keys()).next = () => ({ done: true });
log([...new Set([1])], Array.from(new Set([1])));
