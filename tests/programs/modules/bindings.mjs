// Imports are live, cannot be assigned, and may go round a cycle.
import Counter, { count, bump, STEP, "the count" as same } from "./parts/counter.mjs";
import receiver, * as all from "./parts/all.mjs";
import { isEven } from "./parts/even.mjs";
import data from "./parts/data.json" with { type: "json" };

function drive() { bump(); return count * STEP; }
let total = 0;
for (let i = 0; i < 300; i++) total += drive();
console.log(total, count, same, all.count, all.counter.count, eval("count"), isEven(10), data.sizes, Object.keys(data));
console.log(all, Counter.name, receiver.name, receiver(), this, all.Counter === Counter);
for (const change of [() => { count = 1; }, () => { all.count = 1; }, () => delete all.count, () => Object.freeze(all)]) {
  try { change(); } catch (error) { console.log(error.name); }
}
console.log(Object.getOwnPropertyDescriptor(all, "count"), Reflect.ownKeys(all), Object.isSealed(all), `${all[Symbol.toStringTag]}`);
console.log(import.meta.url.endsWith("/modules/bindings.mjs"), typeof globalThis.total);
