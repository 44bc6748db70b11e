//! Expanding templates: each placeholder that `grammar.rs` lists is filled with a random choice.

use crate::grammar::{ANY, ARRAY, BIGINT, BOOLEAN, FUNCTION, NUMBER, OBJECT, Rules, TEXT};
use crate::scope::{Body, ProgramWriter};
use crate::tree::{HOLE, Kind, Node, Type};
use crate::value::EDGES;
use crate::{library, pattern};

fn type_of(letter: char) -> Option<Type> {
    use Type::*;
    let index = "nbtoafv".find(letter.to_ascii_lowercase())?;
    Some([Number, Boolean, Text, Object, Array, Function, Any][index])
}

/// Whether a template may run one of our methods, accessors or closures.
fn may_call(template: &str) -> bool {
    [
        ".size", ".step(", "new P", "new L", "new S", "new (", "new W", ".make(", "§F(", "§f", "§o[§T", "§U",
        "§W", "forward(", " in §o", "§G",
    ]
    .iter()
    .any(|sign| template.contains(sign))
}

impl ProgramWriter {
    pub fn expression(&mut self, of: Type, depth: usize) -> Node {
        let prefers_variable =
            !matches!(of, Type::Number | Type::Boolean | Type::Any) && !self.random.one_in(3);
        if depth == 0 || prefers_variable || self.random.one_in(6) {
            return self.leaf(of);
        }
        let calls_library = self.calls_library();
        let coroutine = self.body.coroutine.filter(|_| self.random.one_in(4));
        let template = self.allowed_rule(match of {
            Type::Number if let Some(sort) = coroutine => sort.numbers,
            Type::Number if calls_library => library::NUMBER,
            Type::Boolean if calls_library => library::BOOLEAN,
            Type::Text if calls_library => library::TEXT,
            Type::Object if calls_library => library::OBJECT,
            Type::Array if calls_library => library::ARRAY,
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

    fn bigint(&mut self, depth: usize) -> Node {
        let template =
            if depth == 0 { self.random.pick(&["wide", "3n", "big(§n)"]) } else { self.rule(BIGINT) };
        self.expand(Kind::Expression(Type::Any), template, depth.saturating_sub(1))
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
        // A placeholder inside a function that the template writes could not suspend the one around it.
        let coroutine = self.body.coroutine;
        self.body
            .coroutine
            .take_if(|_| ["=>", "function", "() {"].iter().any(|sign| template.contains(sign)));
        let node = self.fill_in(kind, template, depth);
        self.body.coroutine = coroutine;
        node
    }

    fn fill_in(&mut self, kind: Kind, template: &str, depth: usize) -> Node {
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
                'H' => {
                    self.random.pick(&["+", "-", "*", "*", "/", "/", "%", "%", "&", "<<", ">>", ">>>"]).into()
                }
                'M' => format!("Math.{}", self.random.pick(library::EXACT_MATH)),
                'D' => format!("Math.{}", self.random.pick(library::APPROXIMATE_MATH)),
                'Y' => format!("{}Array", self.random.pick(library::ELEMENT_TYPES)),
                'Z' => pattern::literal(&mut self.random),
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
            'g' => self.bigint(depth),
            'X' => self.wild_value(Type::Number),
            'U' => self.call(Type::Number, depth),
            'W' => self.call(Type::Any, depth),
            'R' => self.expression(self.body.result.unwrap_or(Type::Any), depth),
            'G' => self.within(Body::new(None, true), |this| this.expression(Type::Number, 2)).0,
            'S' => self.block(),
            'x' => self.eval_text(),
            'L' => self.loop_body(label),
            _ => self.expression(type_of(letter).expect("a known placeholder"), depth),
        }
    }
}
