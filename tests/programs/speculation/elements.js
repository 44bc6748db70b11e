// Elements kinds, growth, holes and typed arrays at their edges.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const put = (list, index, value) => { list[index] = value; return list; };
warm(i => put([1, 2], i & 1 ? 2 : 0, i));
console.log(put([1, 2], 2, 0.5), put([1, 2], 0, "s"), put([1, 2], 4, 1), put([1, 2], -1, 1));
console.log(put(Object.freeze([1, 2]), 0, 9));

const add = (list, one, two) => list.push(one, two), take = list => list.pop();
warm(i => { const list = [i]; add(list, i, i); take(list); });
const grown = [1];
console.log(add(grown, 2, 2.5), add(grown, 3, {}), grown, take([]), take([1, , ]));

const bytes = new Uint8ClampedArray(2), words = new Uint32Array(2);
const store = (index, value) => { bytes[index] = value; words[index] = value; return [bytes[index], words[index]]; };
warm(i => store(i & 1, i));
console.log(store(0, -1), store(0, 2.5), store(1, NaN), store(2, 1), store(0, "7"), store(-1, 1));

const append = list => { list[list.length] = 1; return list.length; };
warm(() => append([0]));
let setterCalls = 0;
Object.defineProperty(Array.prototype, 1, { set() { setterCalls++; }, configurable: true });
const length = append([0]);
delete Array.prototype[1];
console.log(length, setterCalls);

// `new Array(n)`, for each kind of elements, when `n` turns out to be no modest length.
for (const element of [1, 0.5, "text"]) {
  for (const surprise of [0, -0, 14, 15, 70000, -1, 1.5, "2", undefined]) {
    const make = Function("n", "x", "const array = new Array(n); array[1] = x; return array;");
    for (let i = 0; i < 1500; i++) make(2 + i % 20, element);
    try { console.log(make(3, element), make(surprise, element)); } catch (error) { console.log(error.name); }
  }
}
