// What promises settle with, and how they print.
const rejected = reason => { const promise = Promise.reject(reason); promise.catch(() => {}); return promise; };
console.log(Promise.resolve({ a: [1] }), new Promise(() => {}), rejected(3), [Promise.resolve(Promise.resolve(1))]);
console.log(async function named() {}, async () => {}, async function* many() {}, (async function* () {})());
class Traced extends Promise {}
console.log(Traced.resolve(1), Traced.resolve(1).then(), Object.assign(Promise.resolve("x"), { extra: 1 }));

async function report(name, work) {
  try { console.log(name, await work()); } catch (error) { console.log(name, "threw", error?.message ?? error, error?.errors); }
}
(async () => {
  await report("all", () => Promise.all([1, Promise.resolve(2), { then: resolve => resolve(3) }]));
  await report("all", () => Promise.all([1, rejected("no"), rejected("later")]));
  await report("allSettled", () => Promise.allSettled(new Set([1, rejected("no")])));
  await report("any", () => Promise.any([rejected(1), 2]));
  await report("any", () => Promise.any([rejected(1), rejected(2)]));
  await report("race", () => Promise.race([new Promise(() => {}), rejected("first"), 1]));
  await report("finally", () => Promise.resolve(1).finally(() => 2));
  await report("finally", () => Promise.resolve(1).finally(() => rejected(2)));
  await report("once", () => new Promise((resolve, reject) => { resolve(1); reject(2); throw 3; }));
  await report("cycle", () => { const promise = Promise.resolve().then(() => promise); return promise; });
  await report("getter", () => ({ get then() { throw "from then"; } }));
  await report("executor", () => new Promise(1));
  await report("default", async (a = null.x) => a);
  await report("aggregate", () => { throw new AggregateError("ab", "both"); });
  const AsyncFunction = report.constructor;
  await report(AsyncFunction.name, () => new AsyncFunction("a", "return await a + 1")(1));
})();
