// What an exercise's file is given: `exercise`, `cutaway`, `expect` and the rest. docs/exercises.md is its manual.
//
// It runs after the student's cells, in the same global scope, so it adds one global and keeps the rest private.
(function () {
  "use strict";
  const host = globalThis.__cutawayHost;
  delete globalThis.__cutawayHost;

  /** The check's own "no", as opposed to an accident. */
  class Failed {
    constructor(message) {
      this.message = String(message);
    }
  }

  function fail(message) {
    throw new Failed(message);
  }

  function expect(condition, message) {
    if (!condition) fail(typeof message === "function" ? message() : message);
  }

  function expectEqual(actual, expected, what, advice = "") {
    expect(same(actual, expected), () => `${what}: expected ${show(expected)}, got ${show(actual)}. ${advice}`.trim());
  }

  const isObject = (value) => typeof value === "object" && value !== null;
  const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);
  const entriesOf = (value) => (value instanceof Map || value instanceof Set ? [...value] : value);

  /** Deep equality that tells 0 from -0, and ignores the order of properties. */
  function same(first, second) {
    if (Object.is(first, second)) return true;
    if (!isObject(first) || !isObject(second)) return false;
    const [a, b] = [entriesOf(first), entriesOf(second)];
    if (isList(a) !== isList(b) || (isList(a) && a.length !== b.length)) return false;
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => key in b && same(a[key], b[key]));
  }

  function show(value, depth = 0) {
    if (typeof value === "string") return JSON.stringify(value.length > 200 ? value.slice(0, 200) + "..." : value);
    if (typeof value === "function") return `function ${value.name}`.trim();
    if (!isObject(value)) return Object.is(value, -0) ? "-0" : String(value);
    if (depth > 3) return "...";
    const object = entriesOf(value);
    const keys = Object.keys(object);
    const items = keys.slice(0, 24).map((key) => (isList(object) ? "" : `${key}: `) + show(object[key], depth + 1));
    if (keys.length > items.length) items.push("...");
    return isList(object) ? `[${items.join(", ")}]` : `{${items.join(", ")}}`;
  }

  /** A seeded source of whole numbers: `random(1)(6)` is 0 to 5. Xorshift. */
  function random(seed) {
    let state = Math.imul(seed, 0x9e3779b1) || 1;
    return (limit) => {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      return (state >>> 0) % limit;
    };
  }

  function ask(question, subjectName = "the value") {
    const text = JSON.stringify(question);
    try {
      return JSON.parse(host(text));
    } catch (error) {
      fail(error.message.split(SUBJECT).join(subjectName));
    }
  }

  // Commands take names. A value is given one by putting it here.
  const SUBJECT = "__cutaway.subject";

  function command(name, subject, ...words) {
    const isNamed = subject === undefined || typeof subject === "string";
    api.subject = subject;
    const line = [name, isNamed ? subject : SUBJECT, ...words].join(" ");
    return ask({ ask: "command", line }, typeof subject === "function" ? subject.name : undefined);
  }

  function measure(work) {
    const before = host('{"ask":"counters"}');
    const result = work();
    const after = host('{"ask":"counters"}');
    return { result, spent: JSON.parse(after).map((count, index) => count - JSON.parse(before)[index]) };
  }

  /** Measuring has a cost of its own, which is found by measuring nothing, once that has warmed up. */
  function cost(work) {
    const nothing = () => {};
    const overhead = [nothing, nothing, nothing].map(measure).pop().spent;
    const { result, spent } = measure(work);
    const [instructions, runtimeCalls, allocations] = spent.map((count, index) => Math.max(0, count - overhead[index]));
    return { result, instructions, runtimeCalls, allocations };
  }

  const placed = (name, { after } = {}) => (after === undefined ? name : `${name} --after ${after}`);

  function withPass(name, options, work) {
    command("pipeline", `add ${placed(name, options)}`);
    try {
      return work();
    } finally {
      command("pipeline", `disable ${name}`);
    }
  }

  const cutaway = {
    view: (view, subject, options = "") => command(view, subject, options),
    events: () => ask({ ask: "events" }),
    count: (work) => cost(work).instructions,
    cost,
    optimize: (f) => command("optimize", f),
    reset: (f) => command("reset", f),
    set: (option, value) => command("set", option, value),
    assume: (f, site, type) => command("assume", f, site, type),
    fail: (f, guard) => command("fail", f, guard),
    pipeline: (words) => command("pipeline", words),
    withPass,
    testPass: (name, options) => command("pipeline", `test ${placed(name, options)}`),
    evaluate: (source) => new Function(`return (${source}\n)`)(),
    assemble: (text) => ask({ ask: "assemble", text }),
    encodeReloc: (records) => ask({ ask: "encode_reloc", records }),
    decodeReloc: (bytes) => ask({ ask: "decode_reloc", bytes: Array.from(bytes) }),
  };

  const files = Object.create(null);
  let definition;

  function exercise(given) {
    const malformed = (what) => new TypeError(`exercise({...}) needs ${what}`);
    const isTexts = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");
    const { answer, hints = [], check, language = "javascript" } = given;
    const answers = typeof answer === "string" ? [answer] : answer;
    if (!isTexts(answers)) throw malformed("`answer`: the name of the student's function, or a list of names");
    if (!isTexts(hints)) throw malformed("`hints` to be a list of strings");
    if (typeof check !== "function") throw malformed("a function `check`");
    if (language !== "javascript" && language !== "rust") throw malformed('`language` to be "javascript" or "rust"');
    definition = { answers, hints, check, rust: language === "rust" };
  }

  /** Runs a file once, and returns its `exports`. */
  function run(path) {
    const file = files[path];
    if (file.exports) return file.exports;
    file.exports = {};
    file.body({ exercise, cutaway, expect, expectEqual, fail, same, show, random, use, exports: file.exports });
    return file.exports;
  }

  /** The helper file of this name that is nearest to the exercise. */
  function use(name) {
    const paths = Object.keys(files).filter((path) => path === name || path.endsWith(`/${name}`));
    if (paths.length === 0) throw new ReferenceError(`there is no helper file ${name} beside or above the exercise`);
    return run(paths.sort((a, b) => b.length - a.length)[0]);
  }

  /** Top-level `let`, `const` and `class` are not properties of the global object, so this compiles the name. */
  function lookUp(name) {
    let value;
    try {
      value = cutaway.evaluate(name);
    } catch {
      fail(`\`${name}\` is not defined. Run the cell that defines it, then check again.`);
    }
    expect(typeof value === "function", () => `\`${name}\` should be a function, but it is ${show(value)}.`);
    return value;
  }

  function verdict() {
    try {
      const praise = definition.check(...(definition.rust ? definition.answers : definition.answers.map(lookUp)));
      if (praise === false) fail("The answer is not right yet.");
      return { passed: true, message: typeof praise === "string" ? praise : "" };
    } catch (error) {
      if (error instanceof Failed) return { passed: false, message: error.message };
      throw error;
    }
  }

  const api = {
    subject: undefined,
    define(path, body) {
      files[path] = { body };
    },
    load(path) {
      run(path);
      if (!definition) throw new TypeError(`${path} never calls exercise({...}); a helper's name starts with _`);
    },
    describe: () => ask({ ask: "finish", result: { hints: definition.hints, rust: definition.rust } }),
    check: () => ask({ ask: "finish", result: verdict() }),
  };
  globalThis.__cutaway = api;
})();
