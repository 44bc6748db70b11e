// An access that has gone beyond the end must not take NaN or a fraction for one more such index.
function unit(text, n) { return text.charCodeAt(n * 0.5); }
function letter(text, n) { return text.charAt(n * 0.5); }
function item(list, n) { return list[n * 0.5]; }
const list = [1, 2];
list[2.5] = "named";
for (let i = 0; i < 600; i++) {
  const n = (i % 5) * 2;
  unit("ab", n), letter("ab", n), item(list, n);
}
console.log(unit("ab", NaN), letter("ab", NaN), item(list, 5));
