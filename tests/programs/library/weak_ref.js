// When a weak target dies. A stale word on a stack may keep one or two alive, so these count a hundred at a time.
const cleaned = [], registry = new FinalizationRegistry(held => cleaned.push(held));
const kept = { name: "kept" }, token = {};
const most = items => items.length > 90;
const pause = () => new Promise(resolve => setTimeout(resolve, 1));

const references = Array.from({ length: 100 }, (_, index) => {
  const target = { index };
  registry.register(target, index);
  registry.register(target, "withdrawn", token);
  return new WeakRef(target);
});
const lasting = new WeakRef(kept);
registry.register(kept, "kept");
console.log(registry.unregister(token), registry.unregister(token));

(async () => {
  gc();
  console.log("in the same turn", references.every(reference => reference.deref() !== undefined));
  await pause();
  gc();
  console.log("later", most(references.filter(reference => reference.deref() === undefined)), lasting.deref() === kept, cleaned.length);
  await pause();
  console.log("cleaned", most(cleaned), cleaned.every(held => typeof held === "number"));
})();
