//! The library's functions that are written in Rust but have instructions to stand for them.
//!
//! A call site has no feedback about its arguments, so these are guesses. After one failure a result may be a
//! double; after two the call stays a call.

use hir::{MathFunction, Op, Representation, Types, ValueId};
use runtime::{Access, CellState, JsFunction, Reach, Shape};
use syntax::ast::Expr;
use typer::Receiver;

use crate::budget::Refusal;
use crate::call::Invocation;
use crate::element::Elements;
use crate::path::{Flow, Path};
use crate::{Builder, Dependency};

const MAX_FAILURES: u32 = 1;

impl Builder<'_> {
    pub(crate) fn try_inline_native(
        &mut self,
        site: &Expr,
        name: &str,
        call: &Invocation,
    ) -> Option<Vec<Path>> {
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
            ("Function.prototype.apply", &[receiver, list]) => {
                return self.apply_arguments(site, this, receiver, list, call.resume);
            }
            ("Array.isArray", &[value]) => Some(self.is(Types::ARRAY, value)),
            ("Array.prototype.push", values @ [_, ..]) => self.push_elements(site, call, values)?,
            ("speciesArray", &[array, _]) => {
                self.check_default_species(site, array).map(|()| Some(undefined))?
            }
            ("Array.prototype.pop", []) => self.pop_element(site, call)?,
            _ if self.failures(site) > MAX_FAILURES => return None,
            ("String.prototype.charCodeAt", &[index]) => self.character(site, this, index, false),
            ("String.prototype.charAt", &[index]) => self.character(site, this, index, true),
            ("String.fromCharCode", &[unit]) => Some(self.emit(Op::StringFromCharCode, &[unit])),
            ("Number.isNaN" | "isNaN", &[value]) if Types::NUMBER.contains(self.types(value)) => {
                let is_itself =
                    self.emit(Op::Compare(hir::Comparison::Equal, Representation::Double), &[value, value]);
                Some(self.not(is_itself))
            }
            ("Number.isInteger", &[value]) if self.types(value) == Types::SMI => {
                Some(self.graph.boolean(true))
            }
            (name, arguments) => Some(self.math(site, name.strip_prefix("Math.")?, arguments)?),
        };
        Some(result.map(|result| self.suspend_with(result)).into_iter().collect())
    }

    fn math(&mut self, site: &Expr, name: &str, arguments: &[ValueId]) -> Option<ValueId> {
        let are_integers = arguments.iter().all(|&argument| self.types(argument) == Types::SMI);
        let rounded = if self.may_guess(site) { Representation::Int32 } else { Representation::Double };
        // In `Math.min(i + 1, limit)` nothing is known of `limit`, but it is most likely a counter too.
        let is_counter = |&argument: &ValueId| {
            self.types(argument) == Types::SMI && self.graph.as_constant(argument).is_none()
        };
        let is_double = |&argument: &ValueId| {
            self.types(argument) != Types::SMI && Types::NUMBER.contains(self.types(argument))
        };
        let look_like_integers = arguments.iter().any(is_counter) && !arguments.iter().any(is_double);
        let widest = if are_integers || look_like_integers { rounded } else { Representation::Double };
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
                let function =
                    MathFunction::ALL.iter().find(|it| it.name() == name && it.arity() == arguments.len())?;
                self.emit(Op::MathCall(*function), arguments)
            }
        })
    }

    /// `charCodeAt`, or `charAt` for a string.
    fn character(&mut self, site: &Expr, string: ValueId, index: ValueId, as_string: bool) -> Flow<ValueId> {
        self.check_type(Types::STRING, string);
        let length = self.emit(Op::StringLength, &[string]);
        let beyond = (self.failures(site) > 0).then(|| {
            if as_string {
                self.constant(self.rt.empty_string().value())
            } else {
                self.graph.number(f64::NAN)
            }
        });
        self.within_bounds(index, length, beyond, |builder| {
            let unit = builder.emit(Op::StringCharCodeAt, &[string, index]);
            if as_string { builder.emit(Op::StringFromCharCode, &[unit]) } else { unit }
        })
    }

    /// The shapes with which the method was looked up, if they are all plain arrays'.
    fn plain_arrays(&self, site: &Expr, array: ValueId) -> Option<Vec<Receiver>> {
        let shapes = self.hinted_shapes(array).filter(|_| self.failures(site) <= MAX_FAILURES + 1)?;
        let receiver = |&shape: &runtime::Gc<Shape>| {
            shape.has(Shape::PLAIN_ARRAY).then_some(Receiver {
                shape,
                reach: Some(Reach::End),
                widens_to: None,
            })
        };
        shapes.iter().map(receiver).collect()
    }

    /// Makes sure that an array's class does not want to make the results of its methods.
    fn check_default_species(&mut self, site: &Expr, array: ValueId) -> Option<()> {
        let shapes: Vec<_> = self.plain_arrays(site, array)?.iter().map(|receiver| receiver.shape).collect();
        let class = self.rt.lookup_load(shapes[0], self.rt.names.constructor);
        let Access::Cell(cell) = class.access else { return None };
        let constructor =
            cell.value.get().as_function().filter(|_| cell.state.get() == CellState::Constant)?;
        let species = self.rt.lookup_load(constructor.object().shape(), self.rt.symbols.species);
        let Access::Accessor(getter) = species.access else { return None };
        let is_native =
            |function: JsFunction, name| function.shared().native().is_some_and(|it| it.name == name);
        if !is_native(constructor, "Array") || !is_native(getter, "get Array[Symbol.species]") {
            return None;
        }
        class
            .watched
            .into_iter()
            .chain(species.watched)
            .for_each(|cell| self.depend_on(Dependency::Cell(cell)));
        self.check_shapes(array, &shapes);
        Some(())
    }

    fn push_elements(&mut self, site: &Expr, call: &Invocation, values: &[ValueId]) -> Option<Flow<ValueId>> {
        let array = call.receiver;
        let mut receivers = self.plain_arrays(site, array)?;
        // An array of Smis next to wider ones is most likely an empty one that is about to become like them.
        let shapes: Vec<_> = receivers.iter().map(|receiver| receiver.shape).collect();
        let types = values.iter().fold(Types::NONE, |types, &value| types | self.types(value));
        for receiver in &mut receivers {
            let kind = receiver.shape.elements_kind;
            let is_too_narrow =
                if kind.is_smi() { types != Types::SMI } else { kind.is_double() && self.failures(site) > 0 };
            let wider =
                shapes.iter().copied().filter(|&wider| is_too_narrow && receiver.shape.can_widen_to(wider));
            receiver.widens_to =
                wider.filter(|wider| !wider.elements_kind.is_smi()).min_by_key(|wider| wider.elements_kind);
            if kind < runtime::ElementsKind::Packed && !types.intersects(Types::NUMBER) {
                let any = self.rt.array_shape(kind.join(runtime::ElementsKind::Packed));
                receiver.widens_to = Some(any);
            }
        }
        self.widen_elements(array, &mut receivers);
        let generic = |builder: &mut Builder| builder.call_directly(call);
        Some(self.access_elements(array, &receivers, true, &generic, |builder, plan: Elements| {
            let (elements, length) =
                (builder.emit(Op::Elements, &[array]), builder.emit(Op::ArrayLength, &[array]));
            let kind = plan.kind?;
            // No guard may follow the first store, so every conversion and sum comes before it.
            let convert = |&value| builder.emit_as(Op::ForceRepresentation, kind.stored(), &[value]);
            let values: Vec<ValueId> = values.iter().map(convert).collect();
            let mut indices = vec![length];
            indices.extend((1..=values.len() as i32).map(|count| builder.add_to(length, count)));
            let new_length = indices.pop()?;
            let elements = builder.emit(Op::MaybeGrowElements(kind), &[array, elements, *indices.last()?]);
            for (index, value) in indices.into_iter().zip(values) {
                builder.emit(Op::StoreKeyed(kind), &[elements, index, value]);
            }
            builder.emit(Op::StoreArrayLength, &[array, new_length]);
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
            let holes =
                Elements { reach: if beyond.is_some() { Reach::Hole } else { Reach::Present }, ..plan }
                    .holes();
            let (elements, length) =
                (builder.emit(Op::Elements, &[array]), builder.emit(Op::ArrayLength, &[array]));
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
