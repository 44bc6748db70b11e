// The last properties of `kinds` do not fit in the object, so reading one takes two loads.
const kinds = {};
for (const name of "abcdefgh") kinds[name] = { name };
const sizes = {};
sizes.a = 1; sizes.b = 2; sizes.c = 3; sizes.d = 4; sizes.e = 5; sizes.f = 6;

function classify(token, table, count, numbers) {
  switch (token.kind) {
    case table.e: return count + numbers.e;
    case table.g: return count * numbers.f;
    case table.h: return count - numbers.f;
    default: return 0;
  }
}

const tokens = [..."aegh"].map((name) => ({ kind: kinds[name] }));
let total = 0;
for (let round = 0; round < 4000; round++) total += classify(tokens[round & 3], kinds, round, sizes);
console.log(total);
