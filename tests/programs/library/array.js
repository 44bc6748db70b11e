// Array: each method on Smi, double, mixed, holey and array-like receivers.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const receivers = [() => [3, 1, 2, 1], () => [3.5, 1, NaN, 1], () => ["c", 1, undefined, {}], () => [3, , 1, ,], () => ({ length: 3, 0: "a", 2: 1 })];
const isOne = value => value === 1;
const calls = [
  ["at", -1], ["push", 0.5, "x"], ["pop"], ["shift"], ["unshift", 0.5, 9], ["splice", 1], ["splice", 1, 1, "x", "y"], ["splice", -3, 2, 0.5],
  ["fill", 0.5, 1, -1], ["copyWithin", 1, 0], ["reverse"], ["slice", 1, -1], ["concat", 0.5, [, 1], [[2]]], ["flat"],
  ["flatMap", value => [value, [value]]], ["toReversed"], ["toSpliced", 1, 2, "x"], ["with", -1, "x"], ["toSorted"], ["sort"],
  ["includes", undefined], ["includes", NaN], ["indexOf", 1, 2], ["indexOf", undefined], ["lastIndexOf", 1, -2], ["join", "-"],
  ["map", (value, index) => index], ["filter", isOne], ["some", isOne], ["every", isOne], ["find", isOne], ["findIndex", value => !value],
  ["findLast", isOne], ["findLastIndex", isOne], ["reduce", (text, value) => `${text}|${value}`], ["reduceRight", (text, value) => text + value, ""],
];
for (const [method, ...args] of calls) {
  for (const make of receivers) {
    const receiver = make();
    log(method, Array.prototype[method].apply(receiver, args), receiver);
  }
}

log(Array(3), Array(1, 2), Array("3"), Array.of(3), Array.from("a😀"), Array.from({ length: 2 }, (_, index) => index / 2), Array.isArray({}));
log([...["a", "b"].entries()], [...[, 1].keys()], [1, [2, [3, [4]]]].flat(Infinity), [10, 9, 1].sort(), [undefined].reduce(() => 1));
const records = Array.from({ length: 40 }, (_, index) => ({ index, group: (index * 7) % 3 }));
log(records.sort((a, b) => a.group - b.group).map(record => record.index).join(" "));
[1].forEach(function (...args) { log(this, args); }, { receiver: true });

class Stack extends Array {}
log(Stack.of(1, 2).map(value => -value), Stack.from([1]).concat(2), new Stack(1, 2).filter(isOne), new Stack(2).slice(1));
log([0].concat({ length: 1, 0: "spread", [Symbol.isConcatSpreadable]: true }));

// A conversion or a callback may change the array under the method's feet.
const shrinking = [1, 2, 3, 4];
log(shrinking.slice(0, { valueOf() { shrinking.length = 1; return 4; } }), [1, 2, 3].map((value, _, array) => array.pop()));
const cyclic = [1];
log(cyclic.push(cyclic, 2), cyclic.join());
fails(() => Array(-1), () => [].reduce(isOne), () => [].map(), () => [].sort(1), () => [].with(0), () => Object.freeze([]).push(1), () => [].at.call(null));

Array.prototype[1] = "inherited";
log([0, , 2].slice().hasOwnProperty(1), [0, , 2].indexOf("inherited"), [0, ,].pop(), [0, , 2].join());
