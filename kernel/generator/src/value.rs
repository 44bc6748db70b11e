//! The values that functions are called with: tame ones while they get hot, then wild ones.

use crate::scope::ProgramWriter;
use crate::tree::{Node, Type};

/// Numbers at which int32, uint32 and double arithmetic part ways.
pub(crate) const EDGES: &[&str] = &[
    "0",
    "(-0)",
    "(-1)",
    "31",
    "32",
    "255",
    "65536",
    "46341",
    "1073741824",
    "2147483647",
    "2147483646",
    "(-2147483648)",
    "(-2147483647)",
    "2147483648",
    "4294967295",
    "4294967296",
    "9007199254740992",
    "0.5",
    "(-0.5)",
    "1.5",
    "(-2.5)",
    "0.49999999999999994",
    "2147483647.5",
    "(-2147483648.5)",
    "1e21",
    "5e-324",
    "NaN",
    "Infinity",
    "(-Infinity)",
];

/// What arithmetic accepts in place of a number.
const ALMOST_NUMBERS: &[&str] = &[
    "undefined",
    "null",
    "true",
    "false",
    "2n",
    "({ valueOf() { console.log(\"valueOf\"); return 3; } })",
    "({ valueOf() { return tick(2.5); } })",
    "({ valueOf() { flag = !flag; list.length = 1; return -0; } })",
    "({ valueOf() { throw \"from valueOf\"; } })",
];

/// In these `i` counts the calls.
fn tame(of: Type) -> &'static [&'static str] {
    match of {
        Type::Number => &[
            "i",
            "i",
            "i + 1",
            "i % 5",
            "i % 7 - 3",
            "(i & 3) + 1",
            "i * 1001",
            "3",
            "i + 0.5",
            "i / 4",
            "2147483640 + i % 8",
            "(i * 1103515245) | 0",
        ],
        Type::Boolean => &["i % 2 === 0", "true", "i % 5 > 0"],
        Type::Text => &["\"abc\"", "\"k\" + i % 3", "[\"x\", \"y\", \"size\"][i % 3]", "\"x\""],
        Type::Object => &[
            "new Point(i, 2)",
            "new Point(i, i % 3)",
            "new Point(i + 0.5, 1.5)",
            "new Pixel(1, i)",
            "new Legacy(i, 4)",
            "new Sprite(i, 0.5)",
            "roomy(i, 3)",
            "origin",
            "(i & 1 ? new Point(i, 1) : new Pixel(2, i))",
            "[origin, new Pixel(i, 1), new Legacy(3, i)][i % 3]",
        ],
        Type::Array => &[
            "[1, 2, 3, i]",
            "[i, 5, -2, 7, 1, 0, 3, 4]",
            "[0.5, i, 2.5, 4]",
            "[1, , i, 4]",
            "[1.5, , i, 4]",
            "list",
            "(i & 1 ? [1, i, 3, 4] : [1.5, i, 3, 4])",
            "new Int32Array([i, -2, 3, 4])",
            "new Uint32Array([i, -1, 3, 4])",
            "new Float64Array([i, 0.5, 3, 4])",
            "new Uint8Array([i, 200, 3, 4])",
            "stretchy",
        ],
        Type::Function => &["twice", "(n => n + i)", "Math.abs", "(i & 1 ? twice : n => n - 1)"],
        Type::Any => &[
            "i",
            "i + 0.25",
            "big(i)",
            "\"s\" + i % 2",
            "origin",
            "(i & 1 ? i : null)",
            "[i, \"a\", undefined][i % 3]",
        ],
    }
}

fn wild(of: Type) -> &'static [&'static str] {
    match of {
        Type::Number => EDGES,
        Type::Boolean => &["0", "1", "\"\"", "\"0\"", "NaN", "(-0)", "null", "undefined", "({})", "0.5"],
        Type::Text => {
            &["\"\"", "\"12\"", "\"π≈3\"", "\"x\".repeat(14) + count", "\"1\"", "\"step\" + 1", "7", "null"]
        }
        Type::Object => &[
            "new Point(0.5, -0)",
            "new Point(2147483647, -2147483648)",
            "new Point(undefined, null)",
            "new Pixel(NaN, 1e10)",
            "new Legacy(true, 1.5)",
            "({ y: 1, x: 2, size: 3, step: twice })",
            "({ x: 1.5, step(n) { return this.x - n; } })",
            "({ get x() { return tick(count++); }, set x(n) { console.log(\"set\", n); }, y: 2, step: twice })",
            "Object.create(origin)",
            "new Proxy(new Pixel(1, 2), traps)",
            "Object.create(new Proxy(origin, traps))",
            "Object.freeze(new Point(1, 2))",
            "Object.assign(new Point(1, 2), { extra: 3, step: twice })",
            "null",
            "undefined",
            "5",
        ],
        Type::Array => &[
            "[]",
            "[7]",
            "[, , 3]",
            "[1.5, , NaN, -0]",
            "[2147483647, 2147483647, -2147483648, 1]",
            "[1, undefined, null, true]",
            "new Array(4)",
            "new Proxy([1, , 3], traps)",
            "Object.setPrototypeOf([1, , 3], new Proxy([7, 8], traps))",
            "BigInt64Array.of(1n, 2n)",
            "Object.freeze([1, 2, 3, 4])",
            "new Uint8ClampedArray([1, 2, 3])",
            "new Int8Array([-128, 127])",
            "new Uint16Array([65535, 1])",
            "new Float32Array([0.1, NaN, 3])",
            "new Uint32Array([4294967295, 2147483648])",
            "({ length: 2, 0: 1, 1: 2.5 })",
            "null",
        ],
        Type::Function => &[
            "(n => n / 3)",
            "(() => undefined)",
            "(n => tick(n))",
            "(function (n, m) { return m === undefined ? arguments.length : n; })",
            "(n => { throw n; })",
            "twice.bind(null, 4)",
            "new Proxy(twice, traps)",
            "Math.sqrt",
            "undefined",
        ],
        Type::Any => &[
            "\"\"",
            "\"7\"",
            "(-0)",
            "NaN",
            "undefined",
            "null",
            "false",
            "[2]",
            "2147483648",
            "Symbol.iterator",
            "0n",
        ],
    }
}

impl ProgramWriter {
    pub fn tame_value(&mut self, of: Type) -> Node {
        Node::leaf(of, self.random.pick(tame(of)))
    }

    pub fn wild_value(&mut self, of: Type) -> Node {
        let is_almost = matches!(of, Type::Number | Type::Any) && self.random.one_in(4);
        Node::leaf(of, self.random.pick(if is_almost { ALMOST_NUMBERS } else { wild(of) }))
    }
}
