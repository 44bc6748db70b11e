import * as even from "./even.mjs";
import { isEven, late } from "./even.mjs";
export function isOdd(n) { return n !== 0 && isEven(n - 1); }
console.log("a function is ready in a cycle:", isEven(2), even);
for (const read of [() => late, () => Object.keys(even)]) try { read(); } catch (error) { console.log(error.name); }
