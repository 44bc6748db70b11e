// Objects that no shape describes, and frozen ones, when they change after being relied on.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const dictionary = () => { const object = { gone: 0, a: 1, b: 2.5 }; delete object.gone; return object; };
const changes = {
  assigned: object => { object.a = "new"; },
  deleted: object => { delete object.a; },
  inherited: object => { delete object.a; Object.setPrototypeOf(object, { a: "from above" }); },
  "a getter": object => Object.defineProperty(object, "a", { get: () => "got" }),
  frozen: Object.freeze,
  added: object => { object.c = 3; },
};
for (const [name, change] of Object.entries(changes)) {
  const object = dictionary();
  const named = Function("object", "return () => [object.a, object.c];")(object);
  const keyed = Function("object", "key", "value", "object[key] = value; return [object[key], key in object];");
  warm(i => { named(); keyed(object, "bd"[i & 1], i); });
  change(object);
  console.log(name, named(), keyed(object, "a", 4), keyed(object, "b", 5), keyed(object, 0, 6), named(), Object.keys(object));
}

const frozen = Object.freeze({ whole: 1, fraction: 0.5, inner: { n: 1 } });
const sealed = Object.seal({ n: 1 }), readOnly = Object.defineProperty({}, "n", { value: 1, configurable: true });
const read = () => [frozen.whole, frozen.fraction, frozen.inner.n, sealed.n, readOnly.n];
warm(read);
frozen.whole = frozen.inner.n = sealed.n = 2;
Object.defineProperty(readOnly, "n", { value: 3 });
console.log(read());
