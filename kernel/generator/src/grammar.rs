//! The grammar of expressions, as weighted templates. `expression.rs` expands them.
//!
//! In a template `§` and a letter is a placeholder:
//!
//! | | |
//! |-|-|
//! | `N B T O A F V` | an expression: number, boolean, text, object, array, function, any value |
//! | `g` | an expression that is a BigInt, of no more than a few hundred bits |
//! | `n b t o a f v` | a variable of that type |
//! | `=n` and so on | a variable that may be assigned |
//! | `+n`, `!n` and so on | a new variable, assignable or not, in scope from the next `;` or line |
//! | `1` to `9` | the first to ninth variable of this template again |
//! | `I`, `K`, `E` | an index, a small constant, an edge-case number |
//! | `P`, `Q`, `C` | an arithmetic, a bitwise, a comparison operator |
//! | `H` | an arithmetic or a bitwise operator |
//! | `M`, `D` | an exact, an approximate function of `Math` |
//! | `Y`, `Z` | a class of typed arrays; a regular expression literal |
//! | `S`, `L` | a block; a block that is the body of a loop labelled `§l` |
//! | `x` | a block that is the text of an `eval` |
//! | `R`, `J` | the value of a `return`; the label of an enclosing loop |
//! | `G` | the body of a closure over what is in scope |
//! | `U`, `W` | a call of an earlier function, for a number or for any value; `X` a wild number |

pub(crate) type Rules = &'static [(usize, &'static str)];

pub(crate) const NUMBER: Rules = &[
    (30, "(§N §P §N)"),
    (10, "(§N + §N)"),
    (6, "(§N - §K)"),
    (6, "(§N * §K)"),
    (3, "(§N / §K)"),
    (4, "(§N % §K)"),
    (3, "(§N §P §E)"),
    (12, "(§N §Q §N)"),
    (6, "(§N §Q §K)"),
    (6, "((§N §P §N) | 0)"),
    (3, "(§N >>> 0)"),
    (2, "(§N & 255)"),
    (3, "(-§N)"),
    (2, "(~§N)"),
    (1, "(+§V)"),
    (1, "(§V - §N)"),
    (2, "Number(§g)"),
    (1, "(§B + §N)"),
    (6, "(§B ? §N : §N)"),
    (1, "(§N || §N)"),
    (1, "(§N && §N)"),
    (1, "(§N ?? §N)"),
    (2, "(§=n++)"),
    (1, "(--§=n)"),
    (2, "(§=n = §N)"),
    (1, "(§o.x++)"),
    (1, "(§a[§I & 3]--)"),
    (1, "(§o.y = §N)"),
    (1, "(§o.size = §N)"),
    (2, "Math.abs(§N)"),
    (2, "Math.floor(§N)"),
    (1, "Math.floor(§N / §K)"),
    (1, "Math.ceil(§N)"),
    (2, "Math.round(§N)"),
    (1, "Math.trunc(§N)"),
    (1, "Math.sign(§N)"),
    (1, "Math.sqrt(§N)"),
    (1, "Math.fround(§N)"),
    (1, "Math.clz32(§N)"),
    (2, "Math.imul(§N, §N)"),
    (2, "Math.min(§N, §N)"),
    (2, "Math.max(§N, §N)"),
    (8, "§o.x"),
    (6, "§O.y"),
    (1, "§o?.x"),
    (1, "§o.extra"),
    (1, "§o[§B ? \"x\" : \"y\"]"),
    (4, "§O.size"),
    (5, "§O.step(§N)"),
    (10, "§a[§I]"),
    (2, "§A[§I]"),
    (4, "§a.length"),
    (1, "§a.pop()"),
    (1, "§a.shift()"),
    (1, "(queue.push(§N), queue.shift())"),
    (1, "queue[§I]"),
    (1, "§a.indexOf(§N)"),
    (1, "§A.reduce((§!n, §!n) => §G, §K)"),
    (2, "§T.length"),
    (2, "§T.charCodeAt(§I)"),
    (4, "§F(§N)"),
    (1, "§f.call(null, §N)"),
    (1, "§f(...§A)"),
    (1, "forward(§N, §N)"),
    (1, "total(§N, §N, §N)"),
    (1, "Math.pow(§N, 2)"),
    (1, "Number(§V)"),
    (2, "(§N + §B)"),
    (2, "§a.at(§I)"),
    (1, "§A.at(-1)"),
    (2, "(§o.x §P §o.y)"),
    (2, "(§o.y & §o.x)"),
    (2, "LIMITS.low"),
    (1, "LIMITS.high"),
    (2, "Point.made"),
    (1, "(Point.made += §K)"),
    (2, "table[§T]"),
    (2, "table.k1"),
    (1, "(table[§t] = §N)"),
    (1, "(map.get(§N & 3) ?? §K)"),
    (2, "counter(§N)"),
    (1, "pick(§N, §N, §I)"),
    (1, "(({ x = §K }) => x * §N)(§O)"),
    (1, "Math.max(...§A)"),
    (1, "§A.findIndex(§!n => §G > 1)"),
    (6, "tick(§N)"),
    (14, "§U"),
];

pub(crate) const BOOLEAN: Rules = &[
    (12, "(§N §C §N)"),
    (8, "(§n §C §K)"),
    (3, "((§N & 1) === 0)"),
    (2, "(§V §C §V)"),
    (2, "(§T §C §T)"),
    (1, "(§g §C §g)"),
    (1, "(§g §C §V)"),
    (1, "(!§g)"),
    (1, "(typeof §V === \"bigint\")"),
    (2, "(§B && §B)"),
    (2, "(§B || §B)"),
    (2, "(!§B)"),
    (2, "(!§N)"),
    (2, "(!!§V)"),
    (1, "(§V == null)"),
    (1, "(§N === undefined)"),
    (1, "(§n !== §1)"),
    (1, "(1 / §N < 0)"),
    (1, "Object.is(§N, -0)"),
    (1, "Number.isInteger(§N)"),
    (1, "Number.isInteger(§V)"),
    (1, "Number.isFinite(§V)"),
    (1, "Number.isNaN(§N)"),
    (1, "isNaN(§V)"),
    (1, "isFinite(§N)"),
    (1, "Boolean(§V)"),
    (2, "(§o.x §C §o.y)"),
    (2, "(§T §C \"k1\")"),
    (1, "(§T === \"number\")"),
    (1, "(§T in table)"),
    (1, "Pixel.has(§O)"),
    (1, "(typeof §V === \"number\")"),
    (1, "(typeof §V === \"object\")"),
    (1, "(§O === §O)"),
    (1, "(§V instanceof Point)"),
    (1, "(§O instanceof Pixel)"),
    (1, "(\"x\" in §O)"),
    (1, "(§I in §a)"),
    (1, "Array.isArray(§V)"),
    (1, "§a.includes(§N)"),
    (1, "§A.some(§!n => §G > 2)"),
];

pub(crate) const TEXT: Rules = &[
    (4, "(§T + §N)"),
    (2, "(§T + §T)"),
    (2, "`${§N}:${§V}`"),
    (2, "(typeof §V)"),
    (1, "(§B ? §T : §T)"),
    (1, "§T.charAt(§I)"),
    (1, "(\"\" + §T[§I])"),
    (1, "String.fromCharCode(97 + (§N & 7))"),
];

pub(crate) const BIGINT: Rules = &[
    (6, "big(§N)"),
    (3, "wide"),
    (1, "0n"),
    (1, "9223372036854775807n"),
    (8, "(§g §P §g)"),
    (3, "(§g & §g ^ §g)"),
    (1, "(§g << big(§N & 63))"),
    (1, "(§g >> big(§N % 64))"),
    (1, "(-§g)"),
    (1, "(~§g)"),
    (1, "(wide++)"),
    (2, "(wide = BigInt.asIntN(96, §g))"),
    (1, "BigInt.asUintN(64, §g)"),
    (1, "(§B ? §g : §g)"),
    (1, "(§g || §g)"),
    (2, "(longs[§N & 3] = §g, longs[§N & 3])"),
];

pub(crate) const OBJECT: Rules = &[
    (5, "new Point(§N, §N)"),
    (2, "new Pixel(§N, §N)"),
    (2, "new Legacy(§N, §N)"),
    (2, "new Sprite(§N, §N)"),
    (1, "new (§B ? Sprite : Point)(§N, §N)"),
    (1, "new Wrapped(§N, §N)"),
    (1, "Pixel.make(§N)"),
    (2, "roomy(§N, §N)"),
    (1, "veil(§O)"),
    (1, "({ ...§o, x: §N, size: 1, step: twice })"),
    (4, "({ x: §N, y: §N, size: 1, step: twice })"),
    (2, "(§B ? §O : §O)"),
];

pub(crate) const ARRAY: Rules = &[
    (5, "[§N, §N, §N, §N]"),
    (2, "[§N, §N]"),
    (1, "[1, 2, 3, 4]"),
    (1, "new Array(§N & 7).fill(§N)"),
    (1, "gather(§N, §N)"),
    (1, "[...new Set(§A)]"),
    (1, "queue.slice(§I, 6)"),
    (1, "new Proxy([§N, , §N, 4], traps)"),
    (1, "[§N, , 1.5, §N]"),
    (1, "[§N, ...§a].slice(0, 6)"),
    (2, "§A.map(§!n => §G)"),
    (1, "§A.filter(§!n => §G > 1)"),
    (1, "(§B ? §A : §A)"),
];

pub(crate) const FUNCTION: Rules = &[(4, "(§!n => §G)"), (1, "(§B ? §F : §F)"), (1, "veil(§F)")];

pub(crate) const ANY: Rules = &[
    (6, "§N"),
    (2, "§T"),
    (2, "§B"),
    (1, "§O"),
    (1, "§A"),
    (3, "(§V + §V)"),
    (3, "(§B ? §V : §V)"),
    (1, "(§V || §V)"),
    (1, "(§V && §V)"),
    (1, "(§V ?? §V)"),
    (2, "§o.tag"),
    (1, "§g"),
    (1, "§o[§T]"),
    (4, "§W"),
];
