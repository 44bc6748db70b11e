// What Cutaway cannot do as Node does, it refuses by name. Unlike its neighbours, this does not pass in Node.
const date = new Date(0);
for (const [action, cause] of [
  [() => (1).toLocaleString("pt-BR"), 'the locale "pt-br"'],
  [() => (1).toLocaleString("en-US-u-nu-arab"), "the locale"],
  [() => (1).toLocaleString("en", { style: "unit", unit: "liter" }), 'style: "unit"'],
  [() => (1).toLocaleString("en", { style: "currency", currency: "CHF" }), 'currency: "CHF"'],
  [() => (1).toLocaleString("en", { roundingMode: "floor" }), 'roundingMode: "floor"'],
  [() => (1).toLocaleString("de", { notation: "compact" }), 'notation: "compact"'],
  [() => [1].toLocaleString("en", { notation: "scientific" }), 'notation: "scientific"'],
  [() => date.toLocaleString("en", { timeZone: "Asia/Tokyo" }), 'timeZone: "Asia/Tokyo"'],
  [() => date.toLocaleDateString("en", { era: "long" }), 'era: "long"'],
  [() => date.toLocaleDateString("de", { month: "long" }), "in de-DE"],
  [() => date.toLocaleTimeString("en", { hourCycle: "h23" }), 'hourCycle: "h23"'],
  [() => "a".localeCompare("b", "en", { usage: "search" }), 'usage: "search"'],
  [() => "a".toLocaleUpperCase("el"), 'the locale "el"'],
  [() => console.dir({}, { compact: false }), "the option compact"],
]) throws(RangeError, action, cause);

throws(TypeError, function running() { return running.arguments; }, "a running function's `arguments`");
throws(TypeError, () => (Error.prepareStackTrace = () => ""), "Error.prepareStackTrace");
throws(SyntaxError, () => new Function("class A { readonly x }"), "`readonly` is TypeScript");
