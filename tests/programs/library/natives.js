// Node needs --allow-natives-syntax and --expose-gc for this.
const { performance } = require("node:perf_hooks");
const start = process.hrtime();
console.clear();
gc();
global.gc();

function Point(x, y) { this.x = x; this.y = y; }
const [a, b] = [new Point(1, 2), new Point(3, 4)];
console.log(%HaveSameMap(a, b), %HaveSameMap({ x: 1, y: 2 }, { y: 2, x: 1 }), %HasFastProperties(a));
delete a.x;
console.log(%HaveSameMap(a, b), %HasFastProperties(a), %IsSmi(1), %IsSmi(1.5), %FlattenString("a" + b.x));

const sparse = [];
sparse[1e8] = 1;
for (const array of [[1], [1.5], ["a"], [1, , 2], new Array(3).fill(0.5), sparse, new Uint8Array(1)]) {
  const answers = [%HasSmiElements(array), %HasDoubleElements(array), %HasObjectElements(array), %HasHoleyElements(array)];
  answers.push(%HasSmiOrObjectElements(array), %HasFastElements(array), %HasDictionaryElements(array), %HasFixedUint8Elements(array));
  console.log(answers.map(Number).join(""));
}

// A deopt that is asked for, two inlined calls deep, changes no result.
function inner(x, leaves) { const kept = x * 1.5; if (leaves) %DeoptimizeNow(); return kept + 1; }
function outer(x, leaves) { const point = new Point(x, inner(x, leaves)); return point.x + point.y; }
%PrepareFunctionForOptimization(outer);
console.log(outer(1, true), outer(2, false));
%OptimizeFunctionOnNextCall(outer);
console.log(outer(3, false), outer(4, true), outer(5, false));
%CollectGarbage("all");

const [seconds, nanoseconds] = process.hrtime(start);
console.log(typeof (process.hrtime.bigint() - process.hrtime.bigint()));
process.stdout.write(`${seconds >= 0 && nanoseconds < 1e9} ${performance.now() > 0}\n`);
