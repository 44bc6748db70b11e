// Requests that are too large fail quickly and can be caught.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

fails(() => "x".repeat(2 ** 30), () => "x".padEnd(2 ** 30), () => new Array(4e9).join(), () => new Array(2 ** 32), () => Array.from({ length: 2 ** 32 }));
fails(() => { for (let text = "ab"; ; ) text += text; }, () => log.apply(null, { length: 1e9 }), () => new Float64Array(2 ** 40));

const sparse = [];
sparse[4e9] = 1;
log(sparse.length, sparse, sparse.slice(4e9), sparse.pop(), Object.keys(sparse));
