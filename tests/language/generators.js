function* echo(first) {
  const sum = first + (yield "a") * (yield "b");
  return [sum, this.name, arguments.length];
}
const running = echo.call({ name: "me" }, 1, 0);
same([running.next(), running.next(2), running.next(3), running.next()],
  [{ value: "a", done: false }, { value: "b", done: false }, { value: [7, "me", 2], done: true }, { value: undefined, done: true }]);

function* guarded() { try { yield 1; } catch (error) { yield error; } finally { yield "cleanup"; } }
const started = (generator) => (generator.next(), generator);
same(started(guarded()).throw("oops"), { value: "oops", done: false });
const returning = started(guarded());
same([returning.return(5), returning.next()], [{ value: "cleanup", done: false }, { value: 5, done: true }]);
same(guarded().return(1), { value: 1, done: true });
throws(RangeError, () => guarded().throw(new RangeError()));

const failing = (function* () { null.x; })();
throws(TypeError, () => failing.next());
same(failing.next(), { value: undefined, done: true });
const reentrant = (function* () { reentrant.next(); })();
throws(TypeError, () => reentrant.next(), "Generator is already running");
throws(TypeError, () => running.next.call({}));
throws(TypeError, () => new guarded());
throws(TypeError, () => (function* ({ eager }) {})());

function* tree(depth) { return depth === 0 ? yield "leaf" : (yield* tree(depth - 1), yield* [depth], depth); }
same([...tree(2)], ["leaf", 1, 2]);
same(order((note) => started((function* () { yield* noisy(note); })()).return()), "next return");
same(order((note) => throws(TypeError, () => started((function* () { yield* noisy(note); })()).throw())), "next return");
same(order((note) => started((function* () { for (const item of noisy(note)) yield item; })()).return()), "next return");
const undefinedItems = (note) => ({ [Symbol.iterator]: () => ({ next: () => ({}), return: () => note("return", {}) }) });
same(order((note) => started((function* () { const [a = yield] = undefinedItems(note); })()).return()), "return");
same([...(function* () { for (let i = 0; i < 2; i++) yield () => i; })()].map((closure) => closure()), [0, 1]);
same([guarded() instanceof guarded, String(guarded())], [true, "[object Generator]"]);
