// Operands that wait while their function is suspended, in every kind of expression. Each runs often enough to be
// optimized, and then with other types.
class Box {
  #hidden = 1;
  constructor(...parts) { this.parts = parts; }
  join(...more) { return [...this.parts, ...more].join(); }
  async bump(by) { this.#hidden += await by; return this.#hidden; }
}
class Lid extends Box { async join(a) { return super.join(await a, super.join(await a)); } }

const cases = [
  async (a, b) => a + (a = await b) + a + await a,
  async (a, b) => [a, , await b, ...[a, await a], b],
  async (a, b) => ({ a, b: await b, [await a]: a, ...await { c: b } }),
  async (a, b) => new Box(a, await b).join(await a, b),
  async (a, b) => new Box(a)[await "join"](...await [b], String(await a).concat(await b)),
  async (a, b) => (a && await b) || (await a ?? await b),
  async (a, b) => await a < await b && (b > a || await a) ? await a : b,
  async (a, b) => `${a}-${await b}-${a}`,
  async (a, b) => (await null)?.[await a] ?? (await new Box(b)).join?.(await a),
  async (a, b) => { const { x = await a, [await "y"]: [y = await b] } = { y: [] }; return [x, y]; },
  async (a, b) => { const o = { n: a }; o.n += await (o.n = 100, b); o[await "n"]++; return o; },
  async (a, b) => { switch (b) { case await a: return "a"; default: a = "none"; case await 2: return a + await b; } },
  async (a, b) => { let n = 0; for (let i = await 0; i < await 3; i += await 1) { if (i === a) continue; n += b; } return n; },
  async (a, b) => { let n = 0; do n++; while (await n < 3); for (const key in await { a, b }) n += await key; return n; },
  async (a, b) => { const all = []; for (let i = 0; i < 2; i++) all.push(() => i + a, await b); return all[0]() + all[2](); },
  async (a, b) => { try { try { throw await a; } finally { b += await b; } } catch (e) { return await e + b; } finally { await 0; } },
  async (a, b) => { outer: for (const x of [a, b]) for (const y of [b, a]) { if (await x === y) continue outer; a = await y; } return a; },
  async (a, b) => (class { static [await "p"] = a; [await "m"]() { return b; } }).p,
  async function (a) { a = await arguments[1]; return [arguments[0], await (async () => arguments.length)()]; },
  async (a, b) => await new Box().bump(a) + await new Lid(a).join(b),
];
function* mixed(a) { return [a, yield a, new Box(a).join(yield* [a, a], yield)].join("|"); }

(async () => {
  for (const run of cases) {
    let result;
    for (let round = 0; round < 30; round++) result = await run(1, 2);
    console.log(JSON.stringify([result, await run(0, 2.5), await run("s", "s")]));
  }
  for (let round = 0; round < 30; round++) {
    const steps = mixed(round < 28 ? round : "x"), all = [1, 2, 3, 4, 5].map(sent => steps.next(sent).value);
    if (round >= 27) console.log(all);
  }
})();
