// The tests and conversions of numbers that have instructions of their own, on all that they did not expect.
const warm = step => { for (let i = 0; i < 1500; i++) step(i); };
const surprises = [0, -0, 7, -7, 0.5, -0.5, 2 ** 31, 2 ** 53, 1e300, NaN, Infinity, -Infinity, "3", "", null, undefined, true, [4], { valueOf: () => -2 }];
for (const body of [
  "Number.isInteger(x)", "Number.isFinite(x)", "Number.isNaN(x)", "isNaN(x)", "isFinite(x)", "Number(x)", "Boolean(x)",
  "Math.sign(x)", "Math.sign(x | 0)", "Number.isInteger(x / 2)", "(x > 0) + x", "-(x > 0)", "(x > 0) * (x < 9)",
  "[1, 2.5, , 4].at(x)", "[5, 6].at(x)",
]) {
  const results = surprises.map(surprise => {
    const f = Function("x", `return ${body};`);
    warm(i => f(i & 1));
    return f(surprise);
  });
  console.log(body, ...results);
}

function describe(value) {
  const type = typeof value;
  return [type === "number", type == "object", "function" === type, type !== "string", type === "undefined", type === "nothing", type];
}
warm(describe);
for (const value of [1.5, null, {}, describe, "", undefined, true, Symbol()]) console.log(...describe(value));
