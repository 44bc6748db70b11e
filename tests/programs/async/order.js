// The order of jobs and timers, tick by tick.
const seen = [];
const note = what => () => { seen.push(what); };
let clock = Promise.resolve();
for (let tick = 1; tick <= 8; tick++) clock = clock.then(note(tick));

const thenable = { then(resolve) { seen.push("then"); resolve("thenable"); } };
(async () => { await 0; seen.push("await value"); })();
(async () => { await Promise.resolve(); seen.push("await promise"); })();
(async () => { seen.push(await thenable); })();
(async () => Promise.resolve())().then(note("return promise"));
(async () => { throw 1; })().catch(note("throw"));
new Promise(resolve => resolve(Promise.resolve())).then(note("follow"));
Promise.reject(0).finally(note("finally")).catch(note("after finally"));
Promise.all([1, Promise.resolve(2)]).then(note("all"));
Promise.race([new Promise(() => {}), 1]).then(note("race"));
(async function* () { yield 1; })().next().then(note("yield"));
(async function* () { return 1; })().next().then(note("generator's return"));
(async () => { for await (const item of ["for await"]) seen.push(item); })();
queueMicrotask(note("microtask"));
process.nextTick(what => { seen.push(what); process.nextTick(note("next tick")); }, "tick");
queueMicrotask(() => process.nextTick(note("late tick")));
seen.push("script");

setTimeout(() => console.log(seen.join(", ")));
setTimeout(() => { console.log("first"); Promise.resolve().then(() => console.log("its job")); }, 2);
setTimeout((...given) => console.log("second", given), 2, "a", "b");
clearTimeout(setTimeout(() => console.log("never"), 1));
setTimeout(() => {
  let calls = 0;
  const interval = setInterval(() => {
    console.log("interval", ++calls);
    if (calls === 3) clearInterval(interval);
  }, 1);
}, 10);
