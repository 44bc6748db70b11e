//! The plan of a whole program: helpers, classes, globals, functions, and the story that is then told to them.
//!
//! Each chapter of the story calls one function with tame values until it is hot, then springs surprises:
//! a wild argument, or a change to the world that optimized code may have assumed constant. A change can also
//! be left on a fuse that `tick` burns down, so that it happens *under* a running optimized frame.

use crate::coroutine::Sort;
use crate::grammar::Rules;
use crate::scope::{Body, Function, ProgramWriter};
use crate::tree::{Kind, Node, Type};

const HELPERS: &[&str] = &[
    "var fuse = 0, bomb;",
    "function tick(n) {\nif (fuse > 0 && --fuse === 0) bomb();\nreturn n;\n}",
    "function report(error) {\nconsole.log(\"caught\", error instanceof Error ? error.name : error);\n}",
    "function cap(v) {\nreturn typeof v === \"string\" && v.length > 20 ? v.slice(0, 5) : v;\n}",
    "function twice(n) {\nreturn n * 2;\n}",
    "function forward() {\nreturn total.apply(this, arguments);\n}",
    "function total(first, ...rest) {\nreturn first + rest[0] + arguments.length;\n}",
    "function* upTo(n) {\ntry {\nyield 1;\nyield n;\n} finally {\ncount++;\n}\n}",
    "function gather(...all) {\nreturn all;\n}",
    "function pick(first, second, index) {\nreturn arguments[index];\n}",
    // Its `x` and `y` do not fit in the object.
    "function roomy(x, y) {\nconst o = { a: 0, b: 0, size: 4, step: twice };\no.x = x;\no.y = y;\nreturn o;\n}",
    "const counter = (sum => n => sum = sum % 8 + n)(0);",
    "const LIMITS = Object.freeze({ low: -3, high: 2147483647.5 });",
    "const table = { gone: 0, k0: 1, k1: 2, x: 3 };\ndelete table.gone;",
    "const queue = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];",
    "const map = new Map([[0, 1], [1, 0.5]]);",
    "const seen = new Set([1, 2]), weights = new WeakMap();",
    "const bytes = new Uint8Array(12), view = new DataView(bytes.buffer);",
    "let wide = 1n;\nconst longs = new BigInt64Array(4), big = n => BigInt(n | 0) * 4294967297n;",
    "const stretchy = new Int16Array(new ArrayBuffer(8, { maxByteLength: 16 }));",
    // The traps count, so that one run twice, or not at all, is seen. They leave out what Node asks as it prints.
    "let trapped = 0;\nconst tally = key => trapped += typeof key === \"string\" && \"size step extra y 0123\".includes(key);",
    "const traps = {\nget: (o, key, self) => (tally(key), Reflect.get(o, key, self)),\n\
     set: (o, key, value) => (tally(key), Reflect.set(o, key, value)),\nhas: (o, key) => (tally(key), key in o),\n\
     apply: (f, self, all) => (trapped++, Reflect.apply(f, self, all)),\n};",
    // A loop must not wrap a proxy again and again: an access costs the square of their depth.
    "const veiled = new WeakSet();",
    "function veil(o) {\nif (!veiled.has(o)) veiled.add(o = new Proxy(o, traps));\nreturn o;\n}",
    // An older Node has no iterator helpers, but an array's methods give the same.
    "const lazily = all => globalThis.Iterator ? Array.from(all).values() : Array.from(all);",
    "const token = /\\d+|[a-z]/g;",
];

/// Name, type, whether functions assign it, and declaration. Those that they do not can be folded.
const GLOBALS: &[(&str, Type, bool, &str)] = &[
    ("count", Type::Number, true, "var count = 0;"),
    ("scale", Type::Number, false, "let scale = 3;"),
    ("flag", Type::Boolean, true, "let flag = true;"),
    ("word", Type::Text, true, "let word = \"abcd\";"),
    ("thing", Type::Any, true, "var thing = 1;"),
    ("list", Type::Array, true, "let list = [1, 2, 3, 4];"),
    ("twice", Type::Function, false, ""),
    ("origin", Type::Object, true, "let origin = { x: 1, y: 2, size: 3, step: twice };"),
];

/// Each `@` is the body of a method whose parameter, if it has one, is `n`.
const CLASSES: &[&str] = &[
    "class Point {\nstatic made = 0;\nstatic make(n) {\nreturn new this(n, 1);\n}\n\
     constructor(x, y) {\nthis.x = x;\nthis.y = y;\n}\nstep(n) {\n@\n}\n\
     get size() {\nconst n = 2;\n@\n}\nset size(n) {\n@\n}\n}",
    "class Pixel extends Point {\n#shade = 1;\nstatic has(o) {\nreturn #shade in o;\n}\n\
     constructor(x, n) {\nsuper(x, n);\nthis.extra = this.#shade++;\n}\n\
     step(n) {\nn = super.step(n) + this.#shade;\n@\n}\n}",
    "class Sprite extends class extends Pixel {} {}",
    "class Wrapped extends Point {\nconstructor(...all) {\nsuper(...all);\nthis.extra = this.#inner(2);\n}\n\
     #inner(n) {\n@\n}\n}",
    "function Legacy(x, n) {\nthis.y = n;\nthis.x = x;\n@\n}",
    "Legacy.prototype.step = function (n) {\n@\n};",
];

const CHANGES: Rules = &[
    (3, "scale = §X;"),
    (2, "count = §X;"),
    (2, "origin.x = §X;"),
    (2, "list[1] = §X;"),
    (1, "list.length = 1;"),
    (1, "list[9] = 2;"),
    (1, "delete list[0];"),
    (1, "delete origin.y;"),
    (1, "origin.fresh = 1;"),
    (1, "Object.freeze(origin);"),
    (1, "Object.setPrototypeOf(origin, Pixel.prototype);"),
    (1, "Object.defineProperty(origin, \"x\", { get() { return count++; }, configurable: true });"),
    (2, "new Point(1, 2).x = §X;"),
    (1, "new Legacy(1, 2).y = §X;"),
    (3, "Point.prototype.step = function (n) { return n - this.y; };"),
    (1, "delete Pixel.prototype.step;"),
    (1, "Legacy.prototype = { size: 7, step: twice };"),
    (1, "Legacy.prototype.size = §X;"),
    (1, "Object.setPrototypeOf(Legacy.prototype, Point.prototype);"),
    (2, "Object.defineProperty(Point.prototype, \"size\", { value: 9, writable: §b });"),
    (1, "Object.defineProperty(Point.prototype, \"y\", { get() { return 4; }, set(n) { count = n; } });"),
    (1, "Object.defineProperty(Object.prototype, \"extra\", { value: 6, writable: true });"),
    (2, "Object.defineProperty(Array.prototype, 1, { value: 8, writable: true });"),
    // Against the specification, Node 20 runs this in default constructors. So it leaves their two arguments alone.
    (1, "Array.prototype[Symbol.iterator] = function* () { yield this[0]; yield this[1]; yield 5; };"),
    (1, "Array.prototype.push = function (n) { return this[0] = n; };"),
    (1, "Point.made = §X;"),
    (1, "table.k1 = §X;"),
    (1, "Object.defineProperty(table, \"k1\", { get() { return count++; }, configurable: true });"),
    (1, "Object.setPrototypeOf(Pixel, Legacy);"),
    (1, "Object.setPrototypeOf(Pixel.prototype, Legacy.prototype);"),
    (2, "twice = n => n + 0.5;"),
    (1, "Math.abs = Math.floor = Math.max = n => n - 1;"),
    (1, "Math.round = Math.sqrt = Math.trunc = Math.ceil;"),
    (1, "String.prototype.charCodeAt = String.prototype.indexOf;"),
    (1, "Number.isInteger = Array.isArray = n => n > 1;"),
    (1, "Map.prototype.get = function (n) { return n + this.size; };"),
    (1, "token.exec = () => null;"),
    (1, "Object.setPrototypeOf(Point.prototype, new Proxy({ extra: 5 }, traps));"),
    (1, "Object.setPrototypeOf(origin, new Proxy(new Point(3, 4), traps));"),
    (1, "twice = new Proxy(twice, traps);"),
    (2, "stretchy.buffer.resize(§N & 14);"),
    (2, "throw \"surprise\";"),
];

const PARAMETER_TYPES: &[(usize, Type)] = &[
    (10, Type::Number),
    (4, Type::Object),
    (4, Type::Array),
    (2, Type::Any),
    (1, Type::Text),
    (1, Type::Boolean),
    (1, Type::Function),
];

fn guarded(statement: Node) -> Node {
    Node::statement("try { @ } catch (error) { report(error); }", [statement])
}

impl ProgramWriter {
    pub fn program(mut self) -> Node {
        let mut parts = Vec::new();
        let is_strict = self.random.one_in(3);
        if is_strict {
            parts.push(Node::statement("\"use strict\";", []));
        }
        parts.extend(HELPERS.iter().map(|&helper| Node::statement(helper, [])));
        for &(name, of, is_assignable, declaration) in GLOBALS {
            self.declare(name, of, is_assignable);
            parts.push(Node::statement(declaration, []));
        }
        for class in CLASSES {
            let methods: Vec<Node> = class.matches('@').map(|_| self.method_body()).collect();
            parts.push(Node::statement(*class, methods));
        }
        // Most programs are brief, and need an engine that is told to optimize early. Some earn it.
        let calls = self.random.weighted(&[(6, 6), (3, 20), (1, 450)]);
        for _ in 0..self.random.below(5) {
            parts.push(self.composition(calls));
        }
        for _ in 0..2 + self.random.below(3) {
            parts.push(self.function());
        }
        for function in self.functions.clone().iter().rev().take(3) {
            parts.push(self.chapter(function, calls.min(20_000 / (function.work + 10))));
        }
        if self.random.one_in(4) {
            parts.push(self.dynamic_scopes(is_strict, calls));
        }
        if self.random.one_in(3) {
            parts.push(self.coroutines(calls));
        }
        parts.push(Node::statement("console.log(count, flag, word, thing, list, origin);", []));
        parts.push(Node::statement("console.log(wide, longs, stretchy, trapped);", []));
        Node::list("\n", parts)
    }

    fn method_body(&mut self) -> Node {
        let write = |this: &mut ProgramWriter| {
            this.declare("this", Type::Object, false);
            this.declare("n", Type::Number, false);
            let count = this.random.below(2);
            this.body_and_return(count)
        };
        self.within(Body::new(Some(Type::Number), true), write).0
    }

    fn body_and_return(&mut self, count: usize) -> Node {
        let first_local = self.variables.len();
        let statements = self.statements(count);
        // Returning the locals lets a wrong one be seen; leaving them out lets them die early.
        let locals: Vec<Node> = (self.variables[first_local..].iter())
            .filter(|local| local.of != Type::Function)
            .map(|local| Node::leaf(local.of, &local.name))
            .collect();
        let result = if self.body.result == Some(Type::Any) && !locals.is_empty() && !self.random.one_in(3) {
            Node::statement(
                "return [@, @].slice(0, 8);",
                [self.expression(Type::Number, 2), Node::list(", ", locals)],
            )
        } else {
            self.expand(Kind::Statement, "return §R;", 3)
        };
        Node::list("\n", vec![statements, result])
    }

    pub fn function(&mut self) -> Node {
        self.function_of(None)
    }

    pub fn function_of(&mut self, coroutine: Option<Sort>) -> Node {
        let keywords = coroutine.map_or("function", |sort| sort.keywords);
        let name = self.fresh_name("f");
        let result = if self.random.one_in(3) { Type::Any } else { Type::Number };
        let mut parameters = vec![Type::Number];
        parameters.extend((0..self.random.below(3)).map(|_| self.random.weighted(PARAMETER_TYPES)));
        let (node, work) = self.within(Body { coroutine, ..Body::new(Some(result), false) }, |this| {
            let mut names = Vec::new();
            for &of in &parameters {
                let name = this.name_for(of);
                this.declare(&name, of, true);
                names.push(if of == Type::Number && this.random.one_in(12) { name + " = 2" } else { name });
            }
            let count = this.random.pick(&[0, 2, 3, 4, 5, 6, 8, 10]);
            Node::statement(
                format!("{keywords} {name}({}) {{\n@\n}}", names.join(", ")),
                [this.body_and_return(count)],
            )
        });
        self.functions.push(Function { name, parameters, result, work });
        node
    }

    pub fn chapter(&mut self, function: &Function, calls: usize) -> Node {
        let tame: Vec<Node> = function.parameters.iter().map(|&of| self.tame_value(of)).collect();
        let print_call = |arguments: &[Node]| {
            let arguments = Node::list(", ", arguments.to_vec());
            guarded(Node::statement(format!("console.log({}(@));", function.name), [arguments]))
        };
        let repeat = |times: usize, body: Node| {
            Node::statement(format!("for (let i = 0; i < {times}; i++) {{\n@\n}}"), [body])
        };
        let mut events = vec![repeat(calls, print_call(&tame))];
        for _ in 0..2 + self.random.below(4) {
            let mut arguments = tame.clone();
            let change = self.rule(CHANGES);
            let change = self.expand(Kind::Statement, change, 0);
            match self.random.below(6) {
                0 => events.push(guarded(change)),
                1 => {
                    let fuse = 1 + self.random.below(4);
                    events.push(Node::statement(format!("fuse = {fuse};\nbomb = () => {{ @ }};"), [change]));
                }
                _ => {
                    for _ in 0..1 + self.random.below(2) {
                        let index = self.random.below(arguments.len());
                        arguments[index] = self.wild_value(function.parameters[index]);
                    }
                }
            }
            // The first call meets code that assumed otherwise; the last, code compiled since.
            events.push(repeat(self.random.pick(&[1, 4, 4]), print_call(&arguments)));
            if self.random.one_in(2) {
                events.push(repeat(3, print_call(&tame)));
            }
        }
        Node::statement("@", [Node::list("\n", events)])
    }
}
