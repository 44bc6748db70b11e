// Specialized closures, dead zones, and variables that only a handler reads.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const adder = amount => x => x + amount, addOne = adder(1);
warm(addOne);
console.log(adder(10)(1), addOne(1));

function early(isEarly) { const peek = () => value; if (isEarly) return peek(); let value = 1; return peek(); }
warm(() => early(false));
for (let i = 0; i < 2; i++) try { early(true); } catch (error) { console.log(error.name); }

function risky(x) { if (x < 0) throw new RangeError("negative"); return x; }
function guarded(x) {
  let stage = "start", half = x / 2;
  try { stage = "first"; risky(x + 1); stage = "second"; risky(x); stage = "done"; }
  catch (error) { return `${error.message} in ${stage}, ${half}`; }
  finally { guarded.runs++; }
  return half;
}
guarded.runs = 0;
warm(i => guarded(i % 50 - 1));
console.log(guarded(-1), guarded(-5), guarded(3), guarded.runs);
