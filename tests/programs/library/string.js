// String, and the URI functions.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

for (const text of ["", " Hello, world ", "naïve — 😀 ΟΔΟΣ", "rope ".repeat(3) + "of many halves"]) {
  log(text.at(-1), text.charAt(1), text.charCodeAt(2), text.codePointAt(8), text.slice(-4, -1), text.substring(5, 2), text.substr(-3, 2));
  log(text.indexOf("o"), text.indexOf("o", 6), text.indexOf(""), text.lastIndexOf("o"), text.lastIndexOf("e", 3), text.indexOf("😀"), text.indexOf("of"));
  log(text.includes("ve"), text.startsWith("o", 1), text.endsWith("lo", 6), [text.trim(), text.trimStart(), text.trimEnd()]);
  log([text.toUpperCase(), text.toLowerCase(), text.padStart(18, "ab"), text.padEnd(3)], [...text].length, text.split(" "), text.split("", 2));
}
log("a-b-c".replace("-", "[$&$`$'$$$1]"), "a-b-c".replaceAll("-", (match, index) => index), "ab".replaceAll("", "."), "a".split());
log(String.fromCharCode(65, 65602), String.fromCodePoint(0x1f600, 97), String.raw`a\n${1}b`, "a".concat(1, null), new String("ab")[1]);
log("ß".toUpperCase(), "é".normalize("NFD").length, "ﬁ".normalize("NFKC"), "\ud800".isWellFormed(), ["\ud800A".toLowerCase(), "a\udc00".toWellFormed()]);
log(["b", "A", "a", "é", "f", "B", "10", "_"].sort((a, b) => a.localeCompare(b)).join(" "), "ab".repeat(2500).length);
fails(() => "a".repeat(-1), () => "a".includes(/a/), () => String.fromCodePoint(1.5), () => "".normalize("x"), () => "".trim.call(undefined));

log(encodeURI("/a b?é=😀#"), encodeURIComponent("/a b?"), decodeURI("%2F%20%C3%A9"), decodeURIComponent("%2F%F0%9F%98%80"));
log(escape("é€ +"), unescape("%E9%u20AC%zz"));
fails(() => encodeURI("\ud800"), () => decodeURI("%"), () => decodeURI("%C0%80"), () => decodeURI("%ED%A0%80"), () => decodeURI("%FF"));

// Long substrings share their parent's characters.
for (const start of ["a", "€"]) {
  const whole = start + "0123456789".repeat(60), part = whole.slice(7).substring(4, 500), front = whole.slice(0, 400);
  log(part.length, part.indexOf("9"), /^1?0(\d)/.exec(part)?.[1], part.search(/5$/), (part + front).slice(490, 500), front.endsWith("8"));
  log(part === "0123456789".repeat(50).slice(0, 496), { [part]: 1 }[[...part].join("")], new Set([front]).has(start + whole.substr(1, 399)), front[399]);
}
