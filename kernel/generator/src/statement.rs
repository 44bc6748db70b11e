//! The grammar of statements; `grammar.rs` explains the placeholders.
//!
//! Three habits keep programs small at run time: no loop counter is assignable, no array grows past a dozen
//! elements, and whatever may be a string is cut short by `cap` before it is stored.

use crate::grammar::Rules;
use crate::library;
use crate::scope::ProgramWriter;
use crate::tree::{Kind, Node};

/// How many times a loop is taken to run, for the estimate of a function's work.
const LOOP_REPEATS: usize = 4;

const DECLARATIONS: Rules = &[
    (10, "let §+n = §N;"),
    (4, "const §!n = §N;"),
    (2, "var §+n = §N;"),
    (1, "let §+n;"),
    (3, "let §+n = §K;"),
    (2, "let §+b = §B;"),
    (1, "let §+t = §T;"),
    (2, "let §+v = §V;"),
    (4, "let §+o = §O;"),
    (3, "const §!o = new Point(§N, §N);"),
    (2, "const §!o = { x: §N, y: §N, size: 2, step: twice };"),
    (3, "let §+a = §A;"),
    (2, "const §!f = §F;"),
    (1, "let [§+n, §+n = §K] = §A;"),
    (1, "const [§!n, ...§!a] = §A;"),
    (1, "const §!t = typeof §V;"),
    (1, "const §!f = step => §=n += step;"),
    (1, "let { x: §+n, y: §+n = §K } = §O;"),
];

const SIMPLE: Rules = &[
    (10, "§=n = §N;"),
    (8, "§=n += §N;"),
    (4, "§=n §P= §N;"),
    (3, "§=n §Q= §N;"),
    (2, "§=n++;"),
    (1, "§=n ||= §N;"),
    (1, "[§=n, §=n] = [§2, §1];"),
    (1, "§=b = §B;"),
    (1, "§=t = cap(§T);"),
    (2, "§=v = cap(§V);"),
    (2, "§=o = §O;"),
    (1, "§=a = §A;"),
    (5, "§o.x = §N;"),
    (3, "§o.y §P= §N;"),
    (2, "§o.size = §N;"),
    (1, "§o.size += §N;"),
    (1, "§o.extra = §N;"),
    (1, "§o.tag = cap(§V);"),
    (1, "if (§B) delete §o.extra;"),
    (5, "§a[§N & 3] = §N;"),
    (2, "§a[§N & 7] §P= §N;"),
    (1, "if (§a.length < 12) §1[§1.length] = §N;"),
    (2, "if (§a.length < 12) §1.push(§N);"),
    (1, "if (§B) §a.length = §N & 3;"),
    (1, "§A.forEach(§!n => §G);"),
    (1, "map.set(§N & 3, §N);"),
    (1, "table.k1 = §N;"),
    (1, "if (§B) delete table[§t];"),
    (1, "[§a[§N & 1], §o.x] = [§N, §N];"),
    (2, "§W;"),
    (2, "tick(0);"),
    (4, "console.log(§V);"),
    (1, "if (§n === §K) throw §V;"),
];

const COMPOUND: Rules = &[
    (6, "if (§B) {\n§S\n}"),
    (6, "if (§B) {\n§S\n} else {\n§S\n}"),
    (1, "if (§V) {\n§S\n}"),
    (2, "switch (§N & 3) {\ncase 0: {\n§S\n}\ncase 1: {\n§S\nbreak;\n}\ndefault: {\n§S\n}\n}"),
    (1, "switch (§V) {\ncase 1: {\n§S\nbreak;\n}\ncase \"x\": case §N: {\n§S\n}\n}"),
    (1, "switch (§T) {\ncase \"k1\": case \"number\": {\n§S\nbreak;\n}\ncase \"abc\": {\n§S\n}\n}"),
    (3, "try {\n§S\n} catch (error) {\nreport(error);\n§S\n}"),
    (2, "try {\n§S\nif (§B) throw 1;\n§S\n} catch {\n§S\n}"),
    (2, "try {\n§S\n} finally {\n§S\n}"),
];

const LOOPS: Rules = &[
    (6, "§l: for (let §!n = 0; §1 < 4; §1++) {\n§L\n}"),
    (2, "§l: for (var §!n = §N & 3; §1 >= 0; §1--) {\n§L\n}"),
    (2, "§l: for (let §!n = 0, §!n = §N % 6; §1 < §2; §1++) {\n§L\n}"),
    (1, "§l: for (let §!n = 2147483645; §1 <= 2147483647 + §N % 2 && §1 < 2147483650; §1++) {\n§L\n}"),
    (1, "§l: for (let §!n = -1; §1 < 1; §1 += 0.5) {\n§L\n}"),
    (5, "§l: for (let §!n = 0; §1 < §a.length; §1++) {\n§=n += §2[§1];\n§L\n}"),
    (1, "§l: for (let §!n = 0; §1 <= §a.length; §1++) {\n§=n = §2[§1] §P §2[§1 + 1];\n§L\n}"),
    (2, "§l: for (let §!n = 0; §1 < §a.length; §1++) {\n§2[§1] = §N;\n§L\n}"),
    (1, "{\nlet §!n = 3;\n§l: while (§1-- > 0 && §B) {\n§L\n}\n}"),
    (1, "{\nlet §!n = 0;\n§l: do {\n§L\n} while (++§1 < 3);\n}"),
    (4, "§l: for (const §!n of §A) {\n§L\n}"),
    (1, "§l: for (const §!n of upTo(§N)) {\n§L\n}"),
    (1, "§l: for (const [§!n, §!n] of map) {\n§L\n}"),
    (1, "§l: for (const [§!n, §!n] of §A.entries()) {\n§L\n}"),
    (1, "§l: for (const §!t in §o) {\n§=v = cap(§2[§1]);\n§L\n}"),
];

const LOOP_EXITS: Rules = &[(1, "if (§B) break §J;"), (1, "if (§B) continue §J;")];

impl ProgramWriter {
    /// `count` statements, whose variables stay in scope.
    pub fn statements(&mut self, count: usize) -> Node {
        Node::list("\n", (0..count).filter_map(|_| self.statement()).collect())
    }

    pub fn block(&mut self) -> Node {
        let count = 1 + self.random.below(2);
        self.body.nesting += 1;
        let block = self.scoped(|this| this.statements(count));
        self.body.nesting -= 1;
        block
    }

    pub fn loop_body(&mut self, label: &str) -> Node {
        self.body.loops.push(label.into());
        self.body.repeats *= LOOP_REPEATS;
        let block = self.block();
        self.body.repeats /= LOOP_REPEATS;
        self.body.loops.pop();
        block
    }

    fn statement(&mut self) -> Option<Node> {
        if !self.afford(1) {
            return None;
        }
        let depth = 1 + self.random.below(3);
        let may_nest = usize::from(self.body.nesting < 3);
        let simple = if self.calls_library() { library::STATEMENTS } else { SIMPLE };
        let suspending = self.body.coroutine.map_or(&[][..], |sort| sort.statements);
        let rules = self.random.weighted(&[
            (8, simple),
            (5, DECLARATIONS),
            (3 * may_nest, COMPOUND),
            (3 * may_nest * usize::from(!self.body.is_leaf), LOOPS),
            (6 * may_nest * usize::from(!self.dynamic_rules.is_empty()), self.dynamic_rules),
            (3 * may_nest * usize::from(!suspending.is_empty()), suspending),
            (2 * usize::from(!self.body.loops.is_empty()), LOOP_EXITS),
            (usize::from(self.body.result.is_some()), &[(1, "if (§B) return §R;")]),
        ]);
        let template = self.allowed_rule(rules)?;
        let write = |this: &mut ProgramWriter| this.expand(Kind::Statement, template, depth);
        Some(if rules == DECLARATIONS { write(self) } else { self.scoped(write) })
    }
}
