//! Array, object and template literals.
//!
//! The plain start of a literal is one node, which the compilers allocate in one go. Whatever follows a spread, a
//! computed key or an accessor is added piece by piece, and so is the tail of a literal too long for the operand stack.

use std::iter::Peekable;

use oxc_ast::ast::{self as js, Expression};
use rustc_hash::FxHashSet;

use super::call::Arguments;
use super::function::MethodOf;
use super::naming::Naming;
use super::{At, BindingKind, Lowerer};
use crate::ast::*;

const MAX_ELEMENTS_AT_ONCE: usize = 256;
const MAX_PROPERTIES_AT_ONCE: usize = 64;

pub enum Item<'a> {
    Value(&'a Expression<'a>),
    Spread(&'a Expression<'a>),
    Hole(At),
}

/// A string as oxc stores it: if it has lone surrogates, each is U+FFFD and four hex digits.
pub fn decode(text: &str, has_lone_surrogates: bool) -> Text {
    if !has_lone_surrogates {
        return text.into();
    }
    let mut parts = text.split('\u{fffd}');
    let mut units: Vec<u16> = parts.next().unwrap_or_default().encode_utf16().collect();
    for part in parts {
        let (digits, rest) = part.split_at(4);
        units.extend(u16::from_str_radix(digits, 16));
        units.extend(rest.encode_utf16());
    }
    Text(units.into())
}

/// oxc rounds after each digit once a literal has outgrown 64 bits.
pub fn number_value(literal: &js::NumericLiteral) -> f64 {
    let radix = match literal.base {
        js::NumberBase::Binary => 2,
        js::NumberBase::Octal => 8,
        js::NumberBase::Hex => 16,
        js::NumberBase::Decimal | js::NumberBase::Float => return literal.value,
    };
    // A prefix's letter and the separators are no digits in these bases, and so are passed over.
    literal.raw.map_or(literal.value, |raw| crate::value_of_digits(raw.as_str(), radix))
}

fn cooked(element: &js::TemplateElement) -> Expr {
    let at = At::of(element);
    element
        .value
        .cooked
        .map_or(at.undefined(), |text| at.string(decode(text.as_str(), element.lone_surrogates)))
}

impl<'a> Lowerer<'a> {
    pub fn array_literal(&mut self, array: &'a js::ArrayExpression<'a>) -> Expr {
        let items = array.elements.iter().map(|element| match element {
            js::ArrayExpressionElement::SpreadElement(spread) => Item::Spread(&spread.argument),
            js::ArrayExpressionElement::Elision(elision) => Item::Hole(At::of(&**elision)),
            _ => Item::Value(element.to_expression()),
        });
        self.array_of(items, At::of(array))
    }

    pub fn array_of(&mut self, items: impl Iterator<Item = Item<'a>>, at: At) -> Expr {
        let mut items = items.peekable();
        let start = at.array(self.plain_elements(&mut items));
        if items.peek().is_none() {
            return start;
        }
        let array = self.temporary(".array");
        let mut body = vec![at.assign(array, start)];
        while let Some(next) = items.peek() {
            let append = if let Item::Spread(iterable) = *next {
                items.next();
                self.note_read_only_use(iterable);
                let operands = [at.read(array), self.expression(iterable)];
                At::of(iterable).intrinsic(Intrinsic::AppendIterable, operands)
            } else {
                let elements = at.array(self.plain_elements(&mut items));
                at.intrinsic(Intrinsic::AppendElements, [at.read(array), elements])
            };
            body.push(append.into());
        }
        at.after(body, at.read(array))
    }

    /// Takes the items up to the next spread, or as many as one node may have.
    fn plain_elements(&mut self, items: &mut Peekable<impl Iterator<Item = Item<'a>>>) -> Vec<Expr> {
        let mut elements = Vec::new();
        while elements.len() < MAX_ELEMENTS_AT_ONCE {
            elements.push(match items.next_if(|item| !matches!(item, Item::Spread(_))) {
                Some(Item::Value(value)) => self.expression(value),
                Some(Item::Hole(at)) => at.literal(Literal::Hole),
                _ => break,
            });
        }
        elements
    }

    /// The key, if it is known without running anything.
    pub fn constant_key(&mut self, key: &'a js::PropertyKey<'a>) -> Option<Expr> {
        match key {
            js::PropertyKey::StaticIdentifier(name) => {
                Some(At::of(key).string(self.text(name.name.as_str())))
            }
            js::PropertyKey::BigIntLiteral(digits) => Some(At::of(key).string(digits.value.as_str())),
            js::PropertyKey::StringLiteral(_) | js::PropertyKey::NumericLiteral(_) => {
                Some(self.expression(key.to_expression()))
            }
            _ => None,
        }
    }

    pub fn computed_key(&mut self, key: &'a js::PropertyKey<'a>) -> Expr {
        At::of(key).intrinsic(Intrinsic::ToPropertyKey, [self.expression(key.to_expression())])
    }

    /// The key as a constant or a temporary; a computed one is evaluated and converted in `out`.
    pub fn settled_key(&mut self, key: &'a js::PropertyKey<'a>, out: &mut Vec<Stmt>) -> Expr {
        self.constant_key(key).unwrap_or_else(|| {
            let (evaluate, again) = self.computed_key(key).kept_in(self.temporary(".key"));
            out.push(evaluate.into());
            again
        })
    }

    pub fn object_literal(&mut self, literal: &'a js::ObjectExpression<'a>) -> Expr {
        let at = At::of(literal);
        self.enter_scope();
        // Methods find `super` through the object, so it is a variable that they can capture.
        let object = self.hidden(".literal");
        let (mut plain, mut names, mut body) = (Vec::new(), FxHashSet::default(), Vec::new());
        for property in &literal.properties {
            let property = match property {
                js::ObjectPropertyKind::ObjectProperty(property) => property,
                js::ObjectPropertyKind::SpreadProperty(spread) => {
                    let operands = [at.read(object), self.expression(&spread.argument), at.undefined()];
                    body.push(At::of(&**spread).intrinsic(Intrinsic::CopyProperties, operands).into());
                    continue;
                }
            };
            let at = At::of(&**property);
            let key = self.settled_key(&property.key, &mut body);
            let is_function = property.method || property.kind != js::PropertyKind::Init;
            let is_name_and_value = !is_function && !property.computed && !property.shorthand;
            if is_name_and_value && property.key.is_specific_static_name("__proto__") {
                let operands = [at.read(object), self.expression(&property.value)];
                body.push(at.intrinsic(Intrinsic::SetLiteralPrototype, operands).into());
                continue;
            }
            let (prefix, definer) = match property.kind {
                js::PropertyKind::Init => ("", None),
                js::PropertyKind::Get => ("get ", Some(Intrinsic::DefineGetter)),
                js::PropertyKind::Set => ("set ", Some(Intrinsic::DefineSetter)),
            };
            let naming = Naming::after_key(&key, prefix);
            let value = match &property.value {
                Expression::FunctionExpression(function) if is_function => {
                    self.method(function, naming, MethodOf { home: object, at })
                }
                value => self.named_expression(value, naming),
            };
            let is_plain = definer.is_none() && body.is_empty() && plain.len() < MAX_PROPERTIES_AT_ONCE;
            match (key.as_name(), definer) {
                (Some(name), _) if is_plain && names.insert(name.clone()) => {
                    plain.push((name.clone(), value))
                }
                (_, None) => body.push(at.define(at.read(object), key, value)),
                (_, Some(definer)) => {
                    body.push(at.intrinsic(definer, [at.read(object), key, value, at.boolean(true)]).into())
                }
            }
        }
        let mut result = at.object(plain);
        if !body.is_empty() || self.binding(object).uses > 0 {
            body.insert(0, self.initialize(object, result, at).into());
            result = at.read(object);
        }
        at.after(self.exit_scope(body, at), result)
    }

    pub fn template(&mut self, template: &'a js::TemplateLiteral<'a>) -> Expr {
        let mut pieces = Vec::new();
        for (index, element) in template.quasis.iter().enumerate() {
            if !element.value.raw.is_empty() {
                pieces.push(cooked(element));
            }
            if let Some(value) = template.expressions.get(index) {
                pieces.push(At::of(value).intrinsic(Intrinsic::ToString, [self.expression(value)]));
            }
        }
        let at = At::of(template);
        let join = |left, right: Expr| at.known_by(right.span.end).binary(ArithmeticOp::Add, left, right);
        pieces.into_iter().reduce(join).unwrap_or_else(|| at.string(""))
    }

    pub fn tagged_template(&mut self, tagged: &'a js::TaggedTemplateExpression<'a>) -> Expr {
        let template = &tagged.quasi;
        let at = At::of(tagged).known_by(template.span.start);
        // The tag gets the same strings object each time, so that is kept in a variable of the script.
        let strings = self.new_binding(self.top_scope, ".strings", BindingKind::Var);
        self.scopes[self.top_scope.0].bindings.push(strings);
        let raw = template.quasis.iter().map(|element| At::of(element).string(element.value.raw.as_str()));
        let operands = [at.array(template.quasis.iter().map(cooked).collect()), at.array(raw.collect())];
        let create = self.write(strings, at.intrinsic(Intrinsic::TemplateObject, operands), at);
        let strings = self.read(strings, at).or_if(TypeTest::Undefined, create, self.scratch(), at);
        self.invoke(&tagged.tag, false, &mut Vec::new(), at, |this| {
            let values = template.expressions.iter().map(|value| this.expression(value));
            Arguments::Listed(std::iter::once(strings).chain(values).collect())
        })
    }
}
