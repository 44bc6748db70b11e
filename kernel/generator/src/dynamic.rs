//! `eval` and `with`, which change what a name means while the program runs.
//!
//! A function that has either stays in baseline code, so only Node can judge it. The optimizer's part is the function
//! *inside* such a scope: it gets hot while `scale` is the global, and then the scope gains a `scale` of its own.

use crate::grammar::Rules;
use crate::scope::ProgramWriter;
use crate::tree::{Kind, Node, Type};

/// The text of an `eval` is written as an arrow's body, so that it needs no quoting and can be shrunk.
const TEXT_OF: &str = "function textOf(arrow) {\nreturn String(arrow).slice(7, -1);\n}";

const EVALS: Rules = &[
    (4, "eval(textOf(() => {\n§x\n}));"),
    (2, "§=n = eval(textOf(() => {\n§x\n§N;\n}));"),
    (1, "§=v = cap(eval(textOf(() => {\nif (§B) §N;\n})));"),
    (2, "if (§B) eval(\"var scale = §n\");"),
    (1, "§=n += (0, eval)(\"count + scale\");"),
    (1, "§=n = eval(\"n => n + §n\")(§N);"),
];

/// None is given a proxy, whose traps V8 calls less often than the specification says.
const WITHS: Rules = &[
    (4, "with ({ §=n: §N, scale: §K }) {\n§S\n}"),
    (
        2,
        "with ({ x: §N, step: twice, set size(n) { this.x = n; } }) {\n§=n = x + step(§N);\nsize = §N;\n§S\n}",
    ),
    (1, "with ({ §=n: §N, [Symbol.unscopables]: { §1: §B } }) {\n§1++;\n§S\n}"),
    (1, "with (§A) §=n += length;"),
];

/// In these and the next, `#` is the scope.
const CHANGES_BY_EVAL: Rules = &[
    (3, "#.next(\"var scale = §E\");"),
    (2, "#.next(\"var count = §K, list = [0.5, 2]\");"),
    (1, "#.next(\"function twice(n) { return n - 1; }\");"),
    (2, "#.next(\"delete scale, delete count\");"),
    (3, "#.next(\"held = §E\");"),
];

const CHANGES_OF_OBJECT: Rules = &[
    (3, "#.scale = §X;"),
    (2, "#.count = §K;"),
    (2, "delete #.held;"),
    (1, "delete #.scale;"),
    (1, "#.twice = function (n) { return n + this.held; };"),
    (1, "#[Symbol.unscopables] = { held: true, scale: §b };"),
    (1, "Object.defineProperty(#, \"count\", { get() { return §K; }, configurable: true });"),
];

impl ProgramWriter {
    /// Functions with an `eval` or a `with`, or inside one, and the calls that try them.
    pub fn dynamic_scopes(&mut self, is_strict: bool, calls: usize) -> Node {
        let has_with = !is_strict && self.random.one_in(2);
        let mut parts = vec![Node::statement(TEXT_OF, []), Node::statement("var held = 2;", [])];
        self.declare("held", Type::Number, true);

        self.dynamic_rules = if has_with { WITHS } else { EVALS };
        parts.push(self.function());
        self.dynamic_rules = &[];
        parts.push(self.last_chapter(4));

        let (scope, inner) = (self.fresh_name("scope"), self.function());
        let function = self.functions.last().expect("it has just been written").clone();
        let name = &function.name;
        let text = match has_with {
            true => format!("var {name}, {scope} = {{ held: 3 }};\nwith ({scope}) {name} = @;"),
            false => format!(
                "var {name}, {scope} = (function* () {{\nlet held = 3;\n{name} = @;\n\
                 for (;;) try {{ eval(yield); }} catch (error) {{ report(error); }}\n}})();\n{scope}.next();"
            ),
        };
        parts.push(Node::statement(text, [Node { kind: Kind::Fixed, ..inner }]));
        parts.push(self.last_chapter(calls));
        for _ in 0..3 {
            let change = self.rule(if has_with { CHANGES_OF_OBJECT } else { CHANGES_BY_EVAL });
            parts.push(self.expand(Kind::Statement, &change.replace('#', &scope), 0));
            let arguments = function.parameters.iter().map(|&of| self.tame_value(of)).collect();
            let call = format!("try {{ console.log({name}(@)); }} catch (error) {{ report(error); }}");
            let calls = format!("for (let i = 0; i < 3; i++) {call}");
            parts.push(Node::statement(calls, [Node::list(", ", arguments)]));
        }
        Node::list("\n", parts)
    }

    fn last_chapter(&mut self, calls: usize) -> Node {
        let function = self.functions.last().expect("one has just been written").clone();
        self.chapter(&function, calls.min(20_000 / (function.work + 10)))
    }

    /// A block for the text of an `eval`, which no jump can leave.
    pub fn eval_text(&mut self) -> Node {
        let (result, loops) = (self.body.result.take(), std::mem::take(&mut self.body.loops));
        let block = self.block();
        (self.body.result, self.body.loops) = (result, loops);
        block
    }
}
