// Regular expressions, and the string methods that take them.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

log(/(?<year>\d{4})-(\d+)(x)?/.exec("in 2024-03"), /a/.exec("b"), /(b)/d.exec("ab").indices);
const global = /o/g, sticky = /\d+|(x)/y;
log(global.test("foo"), global.lastIndex, global.test("foo"), global.test("foo"), global.lastIndex);
log(sticky.exec("a12"), (sticky.lastIndex = 1), sticky.exec("a12"), sticky.lastIndex, /^a|b/.test("cb"), /^(a|b)/.test("cb"), /^b/m.test("a\nb"), /\1/y.test("\x01"));
log("a1b22".match(/\d+/g), "a".match(/b/g), "ab".match("b").index, "ab".search(/b/), "😀".match(/(?:)/gu).length, "😀".match(/./g).length);
log([..."a=1, b=2".matchAll(/(\w)=(\d)/g)].map(match => match[1] + match[2] + match.index));
log("John Smith".replace(/(\w+) (?<last>\w+)/, "$<last>, $1 $3 $01 $10"), "aBc".replace(/b/i, "[$`$']"), "abc".replace(/(?:)/g, "-"));
log("a1b2".replace(/(\d)(x)?/g, (...args) => JSON.stringify(args)), "a.a".replaceAll(/a/g, "b"), ("x".repeat(200) + "é!").search(/É/i));
log("a, b;c".split(/[,;] ?/), "a1b".split(/(\d)/), "abc".split(/(?:)/, 2), "".split(/a/), "".split(/(?:)/), "a,b".split(/,/y), ",".split(/,|$/));
log(new RegExp("a/[/]\n", "gi"), RegExp(), new RegExp(global, "y").flags, RegExp(global) === global, global.source, /a/s.dotAll, RegExp.prototype.global);
log(/(\w)(\w)/.test("hi"), RegExp.$2, RegExp.lastMatch, /\p{Lu}/u.test("É"), /(?<=\$)\d/.exec("$4")[0]);

class Logging extends RegExp { exec(text) { log("exec at", this.lastIndex); return super.exec(text); } }
log("aba".replace(new Logging("a", "g"), "[$&]"), "a,".split(new Logging(",")), "text".replace({ [Symbol.replace]: (...args) => args }, 1));
fails(() => RegExp("("), () => RegExp("a)(b", "y"), () => RegExp("a", "gg"), () => "a".matchAll(/a/), () => "a".replaceAll(/a/, ""), () => /a/.exec.call({}));

/(x)(y)?/.test("axb");
console.log(["input", "$&", "lastParen", "leftContext", "$'", "$1", "$3"].map(name => RegExp[name]));
console.log(Object.assign(/./gu, { lastIndex: 1 }).exec("😀x").index);
