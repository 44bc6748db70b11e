// Characters and comparisons, when a string is not the kind that was seen.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const isDigit = text => text >= "0" && text <= "9", isOpen = (text, at) => text[at] === "(";
const same = (one, other) => one === other, code = (text, at) => text.charCodeAt(at);
function kind(word) { switch (word) { case "if": return 1; case "else": return 2; default: return 0; } }
warm(i => { isDigit("a1"[i & 1]); isOpen("(x", i & 1); same("a" + i, "a1"); code("ab", i & 1); kind(i & 1 ? "if" : "do"); });
console.log(["", "5", "55", "99", ":", 5].map(isDigit), isOpen("(", 1), isOpen(["("], 0));
console.log(same("a long string, " + same.length, "a long string, 2"), same("1", 1), same(NaN, NaN));
console.log(code("ab", 2), code("ab", -1), code("ab", 0.9), code("€".repeat(20) + code.name, 1));
console.log(kind(["el", "se"].join("")), kind(new String("if")));

const loose = (one, other) => one == other, truth = value => (value ? "yes" : "no"), marker = {};
warm(i => { loose(marker, i & 1 ? null : marker); truth(i); });
console.log(loose(undefined, null), loose([1], 1), [NaN, -0, "", "0", marker, null].map(truth));

const order = (one, other) => [one < other, one <= other, one > other, one >= other, one == other, one === other].map(Number).join("");
const fresh = text => [...text].join(""), long = "x".repeat(47);
warm(i => order(fresh("ab"), i & 1 ? "ab" : fresh("ac")));
const texts = ["", "a", "ab", "abc", "b", "é", "aé", "€", "a€", long, long + "a", long + "b", long + "ab"];
for (const one of texts) console.log(texts.map(other => order(fresh(one), other)).join(" "));
console.log(["else", "elsa", "alse", "if", "of", ""].map(word => kind(fresh(word))));
