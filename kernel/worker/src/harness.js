// What an exercise's file is given: `exercise`, `cutaway`, `expect` and the rest. docs/exercises.md is its manual.
//
// It runs after the student's cells and adds no global. `engine::Harness` describes `natives`.
(SUBJECT) => (natives) => {
  "use strict";

  /** For each view that a check has been given: its command, and its JSON. */
  const origins = new WeakMap();

  /** The check's own "no", as opposed to an accident. */
  class Failed {
    constructor(message, views) {
      this.message = String(message);
      this.views = Object.freeze(views.filter((view) => origins.has(view)).map((view) => origins.get(view)));
      Object.freeze(this);
    }
  }

  /** The first failure in a callback. It stands even if the student's code catches it. */
  let failedInCallback;

  function fail(message, ...views) {
    const failure = new Failed(message, views);
    if (natives.isInsideProgram()) failedInCallback ??= failure;
    throw failure;
  }

  function expect(condition, message, ...views) {
    if (!condition) fail(typeof message === "function" ? message() : message, ...views);
  }

  function credit(fraction) {
    if (!(typeof fraction === "number" && fraction >= 0 && fraction <= 1)) {
      throw new RangeError(`credit takes a number from 0 to 1, not ${show(fraction)}`);
    }
    ask({ ask: "credit", fraction });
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
    return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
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

  function askForJson(question, subject, word = SUBJECT, name = "the value") {
    try {
      return natives.ask(JSON.stringify(question), subject);
    } catch (error) {
      fail(error.message.split(word).join(name));
    }
  }

  const ask = (question, subject) => JSON.parse(askForJson(question, subject));

  /** What `cutaway.functions` has given, each with the word that commands take for it. */
  const handles = new WeakMap();

  function functions() {
    return ask({ ask: "functions" }).map(({ handle, ...facts }) => (handles.set(facts, handle), facts));
  }

  /** Commands take names, so a value goes by the name of the global that `natives.ask` puts it in. */
  function command(name, subject, ...words) {
    const isNamed = subject === undefined || typeof subject === "string";
    const word = isNamed ? subject : (handles.get(subject) ?? SUBJECT);
    const shown = isNamed ? subject : typeof subject === "function" || handles.has(subject) ? nameOf(subject) : "the value";
    const line = (operand) => [name, operand, ...words].filter((part) => part !== undefined && part !== "").join(" ");
    const json = askForJson({ ask: "command", line: line(word) }, subject, isNamed ? SUBJECT : word, shown);
    const told = isNamed ? json : json.split(SUBJECT).join(JSON.stringify(shown).slice(1, -1));
    const answer = JSON.parse(told);
    if (isObject(answer) && Object.hasOwn(answer, "view")) {
      origins.set(answer, Object.freeze([`%${line(name === "shapes" && !isNamed ? "" : shown)}`, told]));
    }
    return answer;
  }

  const nameOf = (f) => (typeof f.name === "string" && f.name !== "" ? f.name : "(anonymous)");

  /** The globals that an answer is defined by are the student's, even if a built-in has the same name. */
  const evaluate = (source) => natives.evaluate(source, ...(definition?.answers ?? []).map((name) => name.split(".")[0]));

  /** The objects that a command's expression names must have their new shapes too, and compiling it sees to that. */
  function mentioning(expression) {
    try {
      if (typeof expression === "string") evaluate(`() => (${expression}\n)`);
    } catch {
      // The command will say what is wrong with it.
    }
    return expression;
  }

  function replacing(f, substitute, work) {
    natives.rebind(f, substitute);
    try {
      return work();
    } finally {
      natives.rebind(substitute, f);
    }
  }

  function resetShapes(...wanted) {
    command("reset");
    natives.forgetShapes(...answers, ...wanted);
  }

  function measure(work) {
    const before = natives.ask('{"ask":"counters"}');
    const result = work();
    const after = natives.ask('{"ask":"counters"}');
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

  /** A part is known by its name, which for an answer is the one that the exercise asks for. */
  const partName = (f) => (typeof f === "string" ? f : (definition.answers[answers.indexOf(f)] ?? nameOf(f)));

  function withPart(part, f, work) {
    command("replace", part, partName(f));
    try {
      return work();
    } finally {
      command("replace", part, "--clear");
    }
  }

  const cutaway = {
    view: (view, subject, options = "") => command(view, view === "shapes" ? mentioning(subject) : subject, options),
    functions,
    shapeOf: (value) => ask({ ask: "shape" }, value),
    events: () => ask({ ask: "events" }),
    count: (work) => cost(work).instructions,
    cost,
    optimize: (f) => command("optimize", f),
    reset: (f) => command("reset", f),
    resetShapes,
    replacing,
    set: (option, value) => command("set", option, value),
    assume: (f, site, type) => command("assume", f, site, mentioning(type)),
    fail: (f, guard) => command("fail", f, guard),
    pipeline: (words) => command("pipeline", words),
    withPass,
    testPass: (name, options) => command("pipeline", `test ${placed(name, options)}`),
    withPart,
    testPart: (part, f) => command("replace", part, partName(f), "--test"),
    evaluate,
    assemble: (text) => ask({ ask: "assemble", text }),
    encodeReloc: (records) => ask({ ask: "encode_reloc", records }),
    decodeReloc: (bytes) => ask({ ask: "decode_reloc", bytes: Array.from(bytes) }),
  };

  const files = Object.create(null);
  let definition;
  let answers = [];

  /** Hidden tests come second, and are about the same answer unless they name another. */
  function exercise(given) {
    const malformed = (what) => new TypeError(`exercise({...}) needs ${what}`);
    const isTexts = (list) => Array.isArray(list) && list.every((item) => typeof item === "string");
    const { answer = definition?.answers, language = definition?.language ?? "javascript" } = given;
    const { hints = [], check, counts = false } = given;
    const answers = typeof answer === "string" ? [answer] : answer;
    if (!isTexts(answers)) throw malformed("`answer`: the name of the student's function, or a list of names");
    if (!isTexts(hints)) throw malformed("`hints` to be a list of strings");
    if (typeof check !== "function") throw malformed("a function `check`");
    if (language !== "javascript" && language !== "rust") throw malformed('`language` to be "javascript" or "rust"');
    if (typeof counts !== "boolean") throw malformed("`counts` to be true or false");
    definition = { answers, hints, check, language, counts };
  }

  /** Runs a file once, and returns its `exports`. */
  function run(path) {
    const file = files[path];
    if (file.exports) return file.exports;
    file.exports = {};
    file.body({ exercise, cutaway, expect, expectEqual, fail, credit, same, show, random, use, exports: file.exports });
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
      value = evaluate(name);
    } catch {
      fail(`\`${name}\` is not defined. Run the cell that defines it, then check again.`);
    }
    expect(typeof value === "function", () => `\`${name}\` should be a function, but it is ${show(value)}.`);
    return value;
  }

  function verdict() {
    try {
      answers = definition.answers.map(definition.language === "rust" ? (name) => ask({ ask: "spelling", name }) : lookUp);
      const praise = definition.check(...answers);
      if (failedInCallback) throw failedInCallback;
      if (praise === false) fail("The answer is not right yet.");
      return { passed: true, message: typeof praise === "string" ? praise : "", views: [] };
    } catch (error) {
      const failure = failedInCallback ?? error;
      if (failure instanceof Failed) return { passed: false, message: failure.message, views: failure.views };
      throw error;
    }
  }

  return {
    define(path, body) {
      files[path] = { body };
    },
    load(path) {
      const earlier = definition;
      run(path);
      if (definition === earlier) throw new TypeError(`${path} never calls exercise({...}); a helper's name starts with _`);
      return JSON.stringify({ hints: definition.hints, rust: definition.language === "rust", counts: definition.counts });
    },
    check() {
      const { passed, message, views } = verdict();
      // Half of a surrogate pair has no UTF-8.
      return JSON.stringify({ passed, message: message.toWellFormed(), views });
    },
  };
}
