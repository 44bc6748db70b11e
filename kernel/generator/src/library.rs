//! The rules that call the standard library; `grammar.rs` explains the placeholders.
//!
//! Each keeps the habits that bound a program: an array that could grow is sliced, and so is a string. Each also gives
//! the same result in any engine. So a comparator is consistent, and a function whose last digit the specification
//! leaves open is rounded to single precision.

use crate::grammar::Rules;

/// For `§M`: the functions whose result is specified to the last digit.
pub(crate) const EXACT_MATH: &[&str] =
    &["abs", "ceil", "clz32", "floor", "floor", "fround", "round", "sign", "sqrt", "trunc"];

/// For `§D`.
pub(crate) const APPROXIMATE_MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "exp", "expm1", "log", "log10",
    "log1p", "log2", "sin", "sinh", "tan", "tanh",
];

/// For `§Y`: each is followed by `Array`.
pub(crate) const ELEMENT_TYPES: &[&str] =
    &["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"];

pub(crate) const NUMBER: Rules = &[
    (8, "§M(§N §H §N)"),
    (4, "(§M(§N / §K) §Q §K)"),
    (2, "§M(§M(§N))"),
    (3, "Math.fround(§D(§N))"),
    (1, "Math.fround(Math.atan2(§N, §N))"),
    (1, "Math.fround(Math.hypot(§N, §N))"),
    (1, "((§N % 8 | 0) ** (§N & 3))"),
    (1, "Math.pow(§N, 0.5)"),
    (1, "Math.min(§N, §N, §N)"),
    (1, "Math.max(§V)"),
    (1, "§M(§V)"),
    (1, "§M()"),
    (1, "parseInt(cap(§T))"),
    (1, "parseInt(§N | 0, 16)"),
    (1, "parseFloat(§T)"),
    (1, "Number(Number(§N).toFixed(§N & 3))"),
    (1, "Number.MAX_SAFE_INTEGER"),
    (1, "§T.indexOf(§T)"),
    (1, "§T.lastIndexOf(§T, §N)"),
    (1, "§T.codePointAt(§I)"),
    (1, "§T.charCodeAt(§N)"),
    (2, "cap(§T).search(§Z)"),
    (1, "(§Z.exec(cap(§T))?.index ?? -1)"),
    (1, "(cap(§T).match(§Z)?.length ?? 0)"),
    (1, "(token.test(§T), token.lastIndex)"),
    (1, "§A.lastIndexOf(§N)"),
    (1, "§A.at(§N)"),
    (1, "§A.find(§!n => §G > 1)"),
    (1, "§A.findLast(§!n => §G < 3)"),
    (1, "§A.findLastIndex(§!n => §G > 1)"),
    (1, "§A.reduceRight((§!n, §!n) => §G, §K)"),
    (1, "Object.keys(§O).length"),
    (1, "Object.getOwnPropertyDescriptor(§O, \"x\")?.value"),
    (1, "Object.fromEntries([[\"x\", §N]]).x"),
    (1, "new Map([[§N, §N]]).get(§N)"),
    (1, "new Set([§N, §N, §N]).size"),
    (1, "(weights.get(§O) ?? §K)"),
    (1, "JSON.parse(JSON.stringify([§N | 0, §N / 2]))[§N & 1]"),
    (3, "§Y.of(§N, §N)[§I]"),
    (2, "(bytes[§N & 7] = §N, bytes[§I])"),
    (1, "(view.setInt32(§N & 3, §N, §B), view.getUint16(§N & 7))"),
    (1, "view.getInt32(§I, §B)"),
    (1, "new Date(§N).getTime()"),
    (2, "(stretchy[§N & 7] = §N, stretchy[§I] + stretchy.length)"),
    (1, "Reflect.get(§O, \"size\", §O)"),
    (1, "Reflect.apply(§F, null, [§N])"),
    (1, "new WeakRef(§O).deref().x"),
    (1, "lazily(§A).map(n => n * 2).reduce((§!n, §!n) => §G, §K)"),
    (1, "lazily(§A).filter(n => n > 1).find(§!n => §G > 1)"),
    (1, "new Date(§N * 1e7).getUTCDay()"),
];

pub(crate) const BOOLEAN: Rules = &[
    (4, "§Z.test(cap(§T))"),
    (2, "token.test(§T)"),
    (1, "§T.includes(§T)"),
    (1, "§T.startsWith(§T, §I)"),
    (1, "§T.endsWith(§T)"),
    (2, "(§M(§N §H §N) §C §N)"),
    (1, "Number.isInteger(§N §H §N)"),
    (1, "Number.isSafeInteger(§N)"),
    (1, "Object.is(§M(§N), §N)"),
    (1, "Object.is(§V, §V)"),
    (1, "Object.hasOwn(§O, §T)"),
    (1, "Object.isFrozen(§O)"),
    (1, "Point.prototype.isPrototypeOf(§V)"),
    (1, "(Object.getPrototypeOf(§O) === Point.prototype)"),
    (1, "§A.every(§!n => §G > 0)"),
    (1, "ArrayBuffer.isView(§A)"),
    (1, "map.has(§N)"),
    (1, "seen.has(§N)"),
    (1, "Reflect.set(§o, \"y\", §N)"),
    (1, "(seen.isSubsetOf?.(map) ?? Array.from(seen).every(n => map.has(n)))"),
];

pub(crate) const TEXT: Rules = &[
    (2, "§T.slice(§N, §N)"),
    (1, "§T.substring(§N, §I)"),
    (1, "String(§T.at(§N))"),
    (1, "§T.toUpperCase()"),
    (1, "§T.toLowerCase().trim()"),
    (1, "§T.padStart(§N & 7, §T)"),
    (1, "cap(§T.repeat(§N & 3))"),
    (1, "cap(§T.concat(§N, §T))"),
    (1, "cap(§T.replaceAll(§T, \"$&-\"))"),
    (3, "cap(cap(§T).replace(§Z, \"[$&$1]\"))"),
    (2, "cap(cap(§T).replace(§Z, (all, ...rest) => all.length + §G))"),
    (1, "cap(cap(§T).split(§Z).join())"),
    (1, "String(token.exec(§T))"),
    (1, "String(§N)"),
    (1, "cap(§g.toString(16))"),
    (1, "String.fromCharCode(§N & 255, 960 + (§N & 7))"),
    (1, "(§N | 0).toString(2 + (§N & 31))"),
    (1, "Number(§N).toPrecision(3)"),
    (1, "cap(§A.join(§T))"),
    (1, "cap(Object.keys(§O).join())"),
    (1, "cap(JSON.stringify({ n: §N, t: §T, a: §A }))"),
];

pub(crate) const OBJECT: Rules = &[
    (2, "Object.assign(new Point(§N, 1), { y: §N })"),
    (1, "Object.assign(Object.create(Point.prototype), { x: §N, y: §N })"),
    (1, "Object.seal(new Point(§N, §N))"),
    (1, "Reflect.construct(Point, [§N, §N], §B ? Point : Legacy)"),
    (1, "Object.defineProperty(new Point(1, §N), \"x\", { value: §N, writable: §B })"),
    (1, "Object.fromEntries([[\"x\", §N], [\"y\", §N], [\"step\", twice]])"),
];

pub(crate) const ARRAY: Rules = &[
    (2, "§A.slice(§N, §N)"),
    (3, "§Y.of(§N, §N, §N, §N)"),
    (1, "§Y.from(§A)"),
    (1, "new §Y(§N & 7).fill(§N, §I)"),
    (1, "bytes.subarray(§I, 6)"),
    (1, "Array.of(§N, §N)"),
    (1, "Array.from(§A, §!n => §G)"),
    (1, "Array.from({ length: §N & 3 }, (_, §!n) => §G)"),
    (1, "[§N].concat(Array.from(§A), §N).slice(0, 8)"),
    (1, "§A.toReversed()"),
    (1, "§A.with(§I, §N)"),
    (1, "§A.toSpliced(§I, 1, §N).slice(0, 8)"),
    (1, "Array.from(§A, n => n | 0).sort((a, b) => b - a)"),
    (1, "Float64Array.from(§A).sort()"),
    (1, "[[§N], §N, [§N, §N]].flat()"),
    (1, "§A.flatMap(§!n => [§1, §G]).slice(0, 8)"),
    (1, "Object.values({ a: §N, 1: §N, b: §N })"),
    (1, "Array.from(map.values())"),
    (1, "Array.from(seen)"),
    (1, "Array.from(cap(§T).matchAll(/\\d+|k/g), found => found.index).slice(0, 8)"),
];

pub(crate) const STATEMENTS: Rules = &[
    (2, "§a.fill(§N, §I, §I);"),
    (1, "§a.reverse();"),
    (1, "§a.copyWithin(§I, §I);"),
    (1, "§a.splice(§I, 1);"),
    (1, "if (§a.length < 12) §1.unshift(§N);"),
    (1, "if (§a.length < 12) §1.splice(§I, 0, §N);"),
    (1, "Object.assign(§o, { x: §N });"),
    (2, "seen.add(§N % 4 | 0);"),
    (1, "seen.delete(§N);"),
    (1, "map.delete(§N & 3);"),
    (1, "map.forEach((§!n, §!n) => §G);"),
    (1, "weights.set(§O, §N);"),
    (1, "bytes.set([§N, §N], §N & 3);"),
    (1, "token.lastIndex = §N;"),
];
