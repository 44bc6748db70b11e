//! The grammar of expressions, as weighted templates, and the routine that expands any template.
//!
//! In a template `§` and a letter is a placeholder:
//!
//! | | |
//! |-|-|
//! | `N B T O A F V` | an expression: number, boolean, text, object, array, function, any value |
//! | `n b t o a f v` | a variable of that type |
//! | `=n` and so on | a variable that may be assigned |
//! | `+n`, `!n` and so on | a new variable, assignable or not, in scope from the next `;` or line |
//! | `1` to `9` | the first to ninth variable of this template again |
//! | `I`, `K`, `E` | an index, a small constant, an edge-case number |
//! | `P`, `Q`, `C` | an arithmetic, a bitwise, a comparison operator |
//! | `S`, `L` | a block; a block that is the body of a loop labelled `§l` |
//! | `R`, `J` | the value of a `return`; the label of an enclosing loop |
//! | `G` | the body of a closure over what is in scope |
//! | `U`, `W` | a call of an earlier function, for a number or for any value; `X` a wild number |

use crate::scope::{Body, Generator};
use crate::tree::{HOLE, Kind, Node, Type};
use crate::value::EDGES;

pub(crate) type Rules = &'static [(usize, &'static str)];

const NUMBER: Rules = &[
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
    (1, "§a.indexOf(§N)"),
    (1, "§A.reduce((§!n, §!n) => §G, §K)"),
    (2, "§T.length"),
    (2, "§T.charCodeAt(§I)"),
    (4, "§F(§N)"),
    (1, "§f.call(null, §N)"),
    (1, "§f(...§A)"),
    (1, "forward(§N, §N)"),
    (1, "total(§N, §N, §N)"),
    (6, "tick(§N)"),
    (14, "§U"),
];

const BOOLEAN: Rules = &[
    (12, "(§N §C §N)"),
    (8, "(§n §C §K)"),
    (3, "((§N & 1) === 0)"),
    (2, "(§V §C §V)"),
    (2, "(§T §C §T)"),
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

const TEXT: Rules = &[
    (4, "(§T + §N)"),
    (2, "(§T + §T)"),
    (2, "`${§N}:${§V}`"),
    (2, "(typeof §V)"),
    (1, "(§B ? §T : §T)"),
    (1, "§T.charAt(§I)"),
    (1, "(\"\" + §T[§I])"),
    (1, "String.fromCharCode(97 + (§N & 7))"),
];

const OBJECT: Rules = &[
    (5, "new Point(§N, §N)"),
    (2, "new Pixel(§N, §N)"),
    (2, "new Legacy(§N, §N)"),
    (4, "({ x: §N, y: §N, size: 1, step: twice })"),
    (2, "(§B ? §O : §O)"),
];

const ARRAY: Rules = &[
    (5, "[§N, §N, §N, §N]"),
    (2, "[§N, §N]"),
    (1, "[1, 2, 3, 4]"),
    (1, "[§N, , 1.5, §N]"),
    (1, "[§N, ...§a].slice(0, 6)"),
    (2, "§A.map(§!n => §G)"),
    (1, "§A.filter(§!n => §G > 1)"),
    (1, "(§B ? §A : §A)"),
];

const FUNCTION: Rules = &[(4, "(§!n => §G)"), (1, "(§B ? §F : §F)")];

const ANY: Rules = &[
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
    (1, "§o[§T]"),
    (4, "§W"),
];

fn type_of(letter: char) -> Option<Type> {
    use Type::*;
    let index = "nbtoafv".find(letter.to_ascii_lowercase())?;
    Some([Number, Boolean, Text, Object, Array, Function, Any][index])
}

/// Whether a template may run one of our methods, accessors or closures.
fn may_call(template: &str) -> bool {
    [".size", ".step(", "new P", "new L", "§F(", "§f", "§o[§T", "§U", "§W", "forward(", " in §o", "§G"]
        .iter()
        .any(|sign| template.contains(sign))
}

impl Generator {
    pub fn expression(&mut self, of: Type, depth: usize) -> Node {
        let prefers_variable =
            !matches!(of, Type::Number | Type::Boolean | Type::Any) && !self.random.one_in(3);
        if depth == 0 || prefers_variable || self.random.one_in(6) {
            return self.leaf(of);
        }
        let template = self.allowed_rule(match of {
            Type::Number => NUMBER,
            Type::Boolean => BOOLEAN,
            Type::Text => TEXT,
            Type::Object => OBJECT,
            Type::Array => ARRAY,
            Type::Function => FUNCTION,
            Type::Any => ANY,
        });
        match template {
            Some(template) => self.scoped(|this| this.expand(Kind::Expression(of), template, depth - 1)),
            None => self.leaf(of),
        }
    }

    /// Picks a rule, unless it makes calls that this function cannot afford.
    pub fn allowed_rule(&mut self, rules: Rules) -> Option<&'static str> {
        let template = self.rule(rules);
        (!may_call(template) || (!self.body.is_leaf && self.afford(8))).then_some(template)
    }

    fn leaf(&mut self, of: Type) -> Node {
        let text = match (of, self.random.below(16)) {
            (Type::Number, 0..3) => self.small_constant(),
            (Type::Number, 3) if self.random.one_in(2) => self.random.pick(EDGES).into(),
            (Type::Text, 0..4) => self.random.pick(&["\"x\"", "\"y\"", "\"\"", "\"k1\""]).into(),
            (Type::Any, 0..6) => return self.leaf(Type::Number),
            _ => self.variable(of, false),
        };
        Node::leaf(of, text)
    }

    fn small_constant(&mut self) -> String {
        self.random
            .pick(&["0", "1", "1", "2", "2", "3", "4", "5", "7", "8", "10", "16", "(-1)", "(-2)", "(-4)"])
            .into()
    }

    fn index(&mut self, depth: usize) -> Node {
        let template =
            self.random.pick(&["§n", "(§n & 3)", "(§N & 3)", "(§n % 4)", "0", "1", "3", "(§n - 1)"]);
        self.expand(Kind::Expression(Type::Number), template, depth)
    }

    fn call(&mut self, of: Type, depth: usize) -> Node {
        let mut callees = self.functions.clone();
        callees.retain(|callee| of == Type::Any || callee.result == of);
        let callee = (!callees.is_empty()).then(|| self.random.pick(&callees));
        let Some(mut callee) = callee.filter(|callee| self.afford(callee.work)) else { return self.leaf(of) };
        match self.random.below(20) {
            0 => callee.parameters.push(Type::Number),
            1 if callee.parameters.last() == Some(&Type::Number) => _ = callee.parameters.pop(),
            _ => {}
        }
        let arguments = callee.parameters.iter().map(|&of| self.expression(of, depth)).collect();
        let text = self.random.weighted(&[(12, "(@)"), (1, ".call(null, @)"), (1, ".apply(null, [@])")]);
        Node::new(Kind::Expression(of), callee.name + text, [Node::list(", ", arguments)])
    }

    /// Fills in a template's placeholders. The variables that it declares stay in scope.
    pub fn expand(&mut self, kind: Kind, template: &str, depth: usize) -> Node {
        let (mut text, mut children) = (String::new(), Vec::new());
        let mut named: Vec<String> = Vec::new();
        let mut undeclared: Vec<(String, Type, bool)> = Vec::new();
        let mut label = String::new();
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            // `>` ends the `=>` of an arrow, whose parameters are then in scope.
            if matches!(character, ';' | '\n' | '>') {
                undeclared.drain(..).for_each(|(name, of, assignable)| self.declare(&name, of, assignable));
            }
            let Some(letter) = (character == '§').then(|| characters.next()).flatten() else {
                text.push(character);
                continue;
            };
            let word = match letter {
                '=' | '+' | '!' => {
                    let of = characters.next().and_then(type_of).expect("a type follows");
                    let name = if letter == '=' { self.variable(of, true) } else { self.name_for(of) };
                    undeclared.extend((letter != '=').then(|| (name.clone(), of, letter == '+')));
                    named.push(name.clone());
                    name
                }
                'n' | 'b' | 't' | 'o' | 'a' | 'f' | 'v' => {
                    named.extend(type_of(letter).map(|of| self.variable(of, false)));
                    named[named.len() - 1].clone()
                }
                '1'..='9' => named[letter as usize - '1' as usize].clone(),
                'l' => {
                    label = self.fresh_name("loop");
                    label.clone()
                }
                'J' => self.random.pick(&self.body.loops),
                'K' => self.small_constant(),
                'E' => self.random.pick(EDGES).into(),
                'P' => self.random.pick(&["+", "+", "-", "-", "*", "*", "/", "%"]).into(),
                'Q' => self.random.pick(&["&", "|", "^", "<<", ">>", ">>>"]).into(),
                'C' => self.random.pick(&["<", "<", ">", "<=", ">=", "===", "!==", "==", "!="]).into(),
                _ => {
                    children.push(self.child(letter, &label, depth));
                    HOLE.into()
                }
            };
            text.push_str(&word);
        }
        Node::new(kind, text, children)
    }

    fn child(&mut self, letter: char, label: &str, depth: usize) -> Node {
        match letter {
            'I' => self.index(depth),
            'X' => self.wild_value(Type::Number),
            'U' => self.call(Type::Number, depth),
            'W' => self.call(Type::Any, depth),
            'R' => self.expression(self.body.result.unwrap_or(Type::Any), depth),
            'G' => self.within(Body::new(None, true), |this| this.expression(Type::Number, 2)).0,
            'S' => self.block(),
            'L' => self.loop_body(label),
            _ => self.expression(type_of(letter).expect("a known placeholder"), depth),
        }
    }
}
