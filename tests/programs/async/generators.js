// Async generators: queued requests, `return` and `throw` at each stage, `yield*`, and `for await`.
const show = promise => promise.then(result => JSON.stringify(result), reason => `rejected ${reason?.name ?? reason}`);
async function* guarded() {
  try { console.log("got", yield 1); yield Promise.resolve(2); } catch (error) { yield `caught ${error}`; } finally { await 0; console.log("cleanup"); }
}
function logging(key, items) {
  let index = 0;
  return { [key]: () => ({ next: () => ({ value: items[index], done: index++ >= items.length }), return() { console.log("closed"); return {}; },
    throw: value => ({ value, done: true }) }) };
}
async function* delegating(inner) { return yield* inner; }
async function* range(n) { for (let i = 0; i < n; i++) yield i; }

(async () => {
  for (const make of [guarded, () => delegating(guarded()), () => delegating(logging(Symbol.iterator, [1, 2]))]) {
    for (const plan of ["next next next next", "return next", "throw next", "next return next", "next throw next next"]) {
      const generator = make();
      console.log(plan, (await Promise.all(plan.split(" ").map(method => show(generator[method](method))))).join(" "));
    }
  }
  const stopped = guarded();
  await stopped.next();
  console.log(await show(stopped.return(Promise.reject("late"))), await show(stopped.next.call({})));

  for (const key of [Symbol.iterator, Symbol.asyncIterator]) {
    for await (const item of logging(key, [Promise.resolve(1), 2])) console.log(item);
    for await (const item of logging(key, [1, 2])) break;
    console.log(await show((async () => { for await (const [item] of logging(key, [1])); })()));
    console.log(await (async () => { for await (var item of logging(key, [7])) return item; })());
  }
  console.log(await (async () => { for await (const item of 5); })().catch(error => error.name));

  let total = 0;
  for await (const i of range(300)) total += i;
  console.log(total);
})();
