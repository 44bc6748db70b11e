//! The library's functions that are written in Rust but have instructions to stand for them.
//!
//! A call site has no feedback about its arguments, so these are guesses. After one failure a result may be a
//! double; after two the call stays a call.

use hir::{MathFunction, Op, Representation, Types, ValueId};
use runtime::{Reach, Shape};
use syntax::ast::Expr;
use typer::Receiver;

use crate::Builder;
use crate::budget::Refusal;
use crate::call::Invocation;
use crate::element::Elements;
use crate::path::{Flow, Path};

const MAX_FAILURES: u32 = 1;

impl Builder<'_> {
    pub(crate) fn try_inline_native(&mut self, site: &Expr, name: &str, call: &Invocation) -> Option<Vec<Path>> {
        let results = if call.new_target.is_some() { None } else { self.native(site, name, call) };
        if results.is_none() {
            self.refuse(name, Refusal::Native);
        }
        results
    }

    fn native(&mut self, site: &Expr, name: &str, call: &Invocation) -> Option<Vec<Path>> {
        let (this, undefined) = (call.receiver, self.undefined());
        let result = match (name, &call.arguments[..]) {
            ("Function.prototype.call", arguments) => {
                let (&receiver, rest) = arguments.split_first().unwrap_or((&undefined, &[]));
                return Some(self.call_value(site, this, receiver, rest.to_vec(), call.resume));
            }
            ("Function.prototype.apply", &[receiver, list]) => return self.apply_arguments(site, this, receiver, list, call.resume),
            ("Array.isArray", &[value]) => Some(self.is(Types::ARRAY, value)),
            ("Array.prototype.push", &[value]) => self.push_element(site, call, value)?,
            ("Array.prototype.pop", []) => self.pop_element(site, call)?,
            _ if self.failures(site) > MAX_FAILURES => return None,
            ("String.prototype.charCodeAt", &[index]) => self.character(site, this, index, false),
            ("String.prototype.charAt", &[index]) => self.character(site, this, index, true),
            ("String.fromCharCode", &[unit]) => Some(self.emit(Op::StringFromCharCode, &[unit])),
            ("Number.isNaN" | "isNaN", &[value]) if Types::NUMBER.contains(self.types(value)) => {
                let is_itself = self.emit(Op::Compare(hir::Comparison::Equal, Representation::Double), &[value, value]);
                Some(self.not(is_itself))
            }
            ("Number.isInteger", &[value]) if self.types(value) == Types::SMI => Some(self.graph.boolean(true)),
            (name, arguments) => Some(self.math(site, name.strip_prefix("Math.")?, arguments)?),
        };
        Some(result.map(|result| self.suspend_with(result)).into_iter().collect())
    }

    fn math(&mut self, site: &Expr, name: &str, arguments: &[ValueId]) -> Option<ValueId> {
        let are_integers = arguments.iter().all(|&argument| self.types(argument) == Types::SMI);
        let rounded = if self.may_guess(site) { Representation::Int32 } else { Representation::Double };
        let widest = if are_integers { rounded } else { Representation::Double };
        Some(match (name, arguments) {
            ("floor" | "ceil" | "round" | "trunc", &[integer]) if are_integers => integer,
            ("floor", [_]) => self.emit_as(Op::MathFloor, rounded, arguments),
            ("ceil", [_]) => self.emit_as(Op::MathCeil, rounded, arguments),
            ("round", [_]) => self.emit_as(Op::MathRound, rounded, arguments),
            ("trunc", [_]) => self.emit_as(Op::MathTrunc, rounded, arguments),
            ("abs", [_]) => self.emit_as(Op::MathAbs, widest, arguments),
            ("min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let op = if name == "min" { Op::MathMin } else { Op::MathMax };
                rest.iter().fold(*first, |best, &next| self.emit_as(op, widest, &[best, next]))
            }
            ("sqrt", [_]) => self.emit(Op::MathSqrt, arguments),
            ("fround", [_]) => self.emit(Op::MathFround, arguments),
            ("clz32", [_]) => self.emit(Op::MathClz32, arguments),
            ("imul", [_, _]) => self.emit(Op::MathImul, arguments),
            ("pow", &[base, exponent]) => self.power(base, exponent),
            _ => {
                let function = MathFunction::ALL.iter().find(|it| it.name() == name && it.arity() == arguments.len())?;
                self.emit(Op::MathCall(*function), arguments)
            }
        })
    }

    /// `charCodeAt`, or `charAt` for a string.
    fn character(&mut self, site: &Expr, string: ValueId, index: ValueId, as_string: bool) -> Flow<ValueId> {
        self.check_type(Types::STRING, string);
        let length = self.emit(Op::StringLength, &[string]);
        let beyond = (self.failures(site) > 0)
            .then(|| if as_string { self.constant(self.rt.empty_string().value()) } else { self.graph.number(f64::NAN) });
        self.within_bounds(index, length, beyond, |builder| {
            let unit = builder.emit(Op::StringCharCodeAt, &[string, index]);
            if as_string { builder.emit(Op::StringFromCharCode, &[unit]) } else { unit }
        })
    }

    /// The shapes with which the method was looked up, if they are all plain arrays'.
    fn plain_arrays(&self, site: &Expr, array: ValueId) -> Option<Vec<Receiver>> {
        let shapes = self.hinted_shapes(array).filter(|_| self.failures(site) <= MAX_FAILURES + 1)?;
        let receiver = |&shape: &runtime::Gc<Shape>| {
            shape.has(Shape::PLAIN_ARRAY).then_some(Receiver { shape, reach: Some(Reach::End), widens_to: None })
        };
        shapes.iter().map(receiver).collect()
    }

    fn push_element(&mut self, site: &Expr, call: &Invocation, value: ValueId) -> Option<Flow<ValueId>> {
        let array = call.receiver;
        let mut receivers = self.plain_arrays(site, array)?;
        // An array of Smis next to wider ones is most likely an empty one that is about to become like them.
        let shapes: Vec<_> = receivers.iter().map(|receiver| receiver.shape).collect();
        let types = self.types(value);
        for receiver in &mut receivers {
            let kind = receiver.shape.elements_kind;
            let is_too_narrow = if kind.is_smi() { types != Types::SMI } else { kind.is_double() && self.failures(site) > 0 };
            let wider = shapes.iter().copied().filter(|&wider| is_too_narrow && receiver.shape.can_widen_to(wider));
            receiver.widens_to = wider.filter(|wider| !wider.elements_kind.is_smi()).min_by_key(|wider| wider.elements_kind);
            if kind < runtime::ElementsKind::Packed && !types.intersects(Types::NUMBER) {
                let any = self.rt.array_shape(kind.join(runtime::ElementsKind::Packed));
                receiver.widens_to = Some(any);
            }
        }
        self.widen_elements(array, &mut receivers);
        let generic = |builder: &mut Builder| builder.call_directly(call);
        Some(self.access_elements(array, &receivers, true, &generic, |builder, plan: Elements| {
            let (elements, length) = (builder.emit(Op::Elements, &[array]), builder.emit(Op::ArrayLength, &[array]));
            let new_length = builder.add_to(length, 1);
            builder.store_growing(array, elements, length, value, plan.kind?, Some(new_length));
            Some(new_length)
        }))
    }

    fn pop_element(&mut self, site: &Expr, call: &Invocation) -> Option<Flow<ValueId>> {
        let array = call.receiver;
        let receivers = self.plain_arrays(site, array)?;
        let beyond = (self.failures(site) > 0).then(|| self.undefined());
        let generic = |builder: &mut Builder| builder.call_directly(call);
        Some(self.access_elements(array, &receivers, false, &generic, |builder, plan: Elements| {
            let (kind, zero) = (plan.kind?, builder.graph.int32(0));
            let holes = Elements { reach: if beyond.is_some() { Reach::Hole } else { Reach::Present }, ..plan }.holes();
            let (elements, length) = (builder.emit(Op::Elements, &[array]), builder.emit(Op::ArrayLength, &[array]));
            builder.within_bounds(zero, length, beyond, |builder| {
                let last = builder.add_to(length, -1);
                let value = builder.emit(Op::LoadKeyed(kind, holes), &[elements, last]);
                builder.emit(Op::StoreHole(kind), &[elements, last]);
                builder.emit(Op::StoreArrayLength, &[array, last]);
                value
            })
        }))
    }
}
