// JSON, both ways.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const text = '{"a": [1, -0, 2.5e3, 12345678901, true, null], "1": {}, "__proto__": "own", "é\\n": "\\u20ac\\"\\/", "a2": []}';
log(JSON.parse(text), JSON.parse(' "€" '));
log(JSON.parse('{"a": [1, 2], "b": 3}', (key, value) => (key === "b" ? undefined : typeof value === "number" ? value * 2 : value)));
fails(...["", "{", "[1,]", "{a: 1}", "01", "1.", "'a'", '"\n"', '"\\x"', '"\\u12"', "tru", "1 2", "-"].map(bad => () => JSON.parse(bad)));

const value = { list: [1, undefined, () => {}, NaN], skipped: Symbol(), when: new Date(0), boxed: [Object(1), Object("s"), Object(false)], 7: {} };
log(JSON.stringify(value));
log(JSON.stringify(value, null, 2));
log(JSON.stringify(value, ["when", 7, "when"], "--"), JSON.stringify({ a: 1, b: "x" }, (key, item) => (item === 1 ? [key] : item)));
log(JSON.stringify('"\\\b\u0001\ud800😀'), JSON.stringify(undefined), JSON.stringify({ a: { toJSON: key => key } }), JSON.stringify(-0));
log(JSON.stringify({ get a() { delete this.b; this.c = 3; return 1; }, b: 2 }), JSON.stringify(new Map([[1, 2]])));
const shared = {}, cyclic = { shared, again: shared };
log(JSON.stringify(cyclic));
shared.back = cyclic;
fails(() => JSON.stringify(cyclic));
