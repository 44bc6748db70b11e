//! Check elimination.
//!
//! We walk forward with a list of what is known of each tagged value: the kinds of thing that it may be, and the
//! shapes that it may have. Checks, branches, allocations and transitions all teach something; a check or a test
//! that asks what is known already can go.
//!
//! A value's kind never changes. Its shape may, whenever something writes shapes, as any call can, unless the
//! shape is *stable*: then the code would be discarded first.

use crate::analysis::forward::{self, Knowledge, remember};
use crate::analysis::{entry_condition, outcomes};

use crate::{Allocation, BlockId, Checks, Constant, Effects, Graph, Op, ShapeId, Shapes, Types, ValueId};

pub fn run(graph: &mut Graph) {
    forward::propagate::<Known>(graph);
    outcomes::clear_up(graph);
}

#[derive(Clone, Copy, PartialEq)]
struct Fact {
    types: Types,
    shapes: Option<Shapes>,
}

impl Fact {
    fn of_shapes(graph: &Graph, shapes: Shapes) -> Fact {
        let types = shapes.iter().fold(Types::NONE, |types, &shape| types | graph.table[shape].types);
        Fact { types, shapes: Some(shapes) }
    }

    /// What is known if either may hold.
    fn or(self, other: Fact) -> Fact {
        let both = self.shapes.zip(other.shapes);
        let shapes = both.and_then(|(one, other)| Shapes::new(one.iter().chain(other.iter()).copied()));
        Fact { types: self.types | other.types, shapes }
    }

    /// Whether all of its shapes pass a test, or none does.
    fn decides(self, test: impl Fn(ShapeId) -> bool) -> Option<bool> {
        let shapes = self.shapes?;
        let first = test(*shapes.first()?);
        shapes.iter().all(|&shape| test(shape) == first).then_some(first)
    }
}

#[derive(Clone, Default)]
struct Known(Vec<(ValueId, Fact)>);

impl Knowledge for Known {
    fn enter(graph: &Graph, block: BlockId, incoming: &[Option<&Known>]) -> Known {
        let mut paths = incoming.iter().flatten();
        let mut known = paths.next().map(|&first| first.clone()).unwrap_or_default();
        for path in paths {
            known.0.retain_mut(|(value, fact)| {
                path.listed(*value).map(|other| *fact = fact.or(other)).is_some()
            });
        }
        if incoming.iter().all(Option::is_some) {
            for phi in graph.phis(block) {
                let inputs = incoming.iter().flatten().zip(graph.operands(phi));
                let fact = inputs.map(|(path, &input)| path.about(graph, input)).reduce(Fact::or);
                fact.into_iter().for_each(|fact| known.set(graph, phi, fact));
            }
        }
        if let Some((test, outcome)) = entry_condition(graph, block) {
            // A test of a shape says nothing about now if a call has run since.
            let is_fresh = graph.next(test) == graph.terminator(graph.predecessors(block)[0]);
            known.assume(graph, test, outcome, is_fresh);
        }
        known
    }

    fn forget(&mut self, graph: &Graph, writes: Effects) {
        if writes.contains(Effects::MAPS) {
            for (_, fact) in &mut self.0 {
                fact.shapes =
                    fact.shapes.filter(|shapes| shapes.iter().all(|&shape| graph.table[shape].is_stable));
            }
        }
    }

    fn visit(&mut self, graph: &mut Graph, value: ValueId) {
        if outcomes::fold(graph, value, |graph, operand| self.about(graph, operand).types) {
            return;
        }
        match graph.op(value) {
            Op::Allocate(Allocation::Object(shape) | Allocation::Array(shape, _)) => {
                self.set(graph, value, Fact::of_shapes(graph, Shapes::one(shape)));
            }
            Op::CheckMaps(shapes) => {
                if !self.test_shape(graph, value, |_, shape| shapes.contains(&shape)) {
                    self.narrow_shapes(graph, graph.operand(value, 0), shapes);
                }
            }
            Op::CompareMap(wanted) => {
                self.test_shape(graph, value, |_, shape| shape == wanted);
            }
            Op::IsPlainArray => {
                self.test_shape(graph, value, |graph, shape| graph.table[shape].is_plain_array);
            }
            Op::CheckType(types) => self.narrow_types(graph, graph.operand(value, 0), types),
            Op::CheckInternalized => self.narrow_types(graph, graph.operand(value, 0), Types::STRING),
            Op::CheckClosureOf(_) => self.narrow_types(graph, graph.operand(value, 0), Types::FUNCTION),
            Op::Check(_) => {
                let test = graph.operand(value, 0);
                self.assume(graph, test, true, graph.next(test) == Some(value));
            }
            Op::AddField(_, shape) => self.add_field(graph, graph.operand(value, 0), shape),
            Op::TransitionElementsKind(from, to) => self.transition(graph, value, from, to),
            _ => self.forget(graph, graph.writes(value)),
        }
    }
}

impl Known {
    fn listed(&self, value: ValueId) -> Option<Fact> {
        self.0.iter().find(|(listed, _)| *listed == value).map(|(_, fact)| *fact)
    }

    fn about(&self, graph: &Graph, value: ValueId) -> Fact {
        self.listed(value).unwrap_or_else(|| Known::by_definition(graph, value))
    }

    fn by_definition(graph: &Graph, value: ValueId) -> Fact {
        let shapes = match graph.as_constant(value) {
            Some(Constant::Object(object)) => graph.table[object].shape.map(Shapes::one),
            _ => None,
        };
        Fact { types: graph.types(value), shapes }
    }

    fn set(&mut self, graph: &Graph, value: ValueId, fact: Fact) {
        self.0.retain(|(listed, _)| *listed != value);
        if fact != Known::by_definition(graph, value) {
            remember(&mut self.0, (value, fact));
        }
    }

    fn narrow_types(&mut self, graph: &Graph, value: ValueId, types: Types) {
        let old = self.about(graph, value);
        // Whether a number is a Smi is a matter of how it was last boxed.
        let types = if types.intersects(Types::NUMBER) { types | Types::NUMBER } else { types };
        if old.types.intersects(types) {
            self.set(graph, value, Fact { types: old.types & types, ..old });
        }
    }

    fn narrow_shapes(&mut self, graph: &Graph, value: ValueId, shapes: Shapes) {
        let old = self.about(graph, value).shapes.unwrap_or(shapes);
        let common = Shapes::new(shapes.iter().copied().filter(|shape| old.contains(shape)));
        self.set(
            graph,
            value,
            Fact::of_shapes(graph, common.filter(|common| !common.is_empty()).unwrap_or(shapes)),
        );
    }

    /// Settles a test or a check of a shape if it can, and tells whether it did.
    fn test_shape(&self, graph: &mut Graph, value: ValueId, test: impl Fn(&Graph, ShapeId) -> bool) -> bool {
        let fact = self.about(graph, graph.operand(value, 0));
        let outcome = fact.decides(|shape| test(graph, shape));
        if outcome.is_some_and(|outcome| {
            outcomes::settle(graph, value, outcome, "the object's shape is known here")
        }) {
            return true;
        }
        if !fact.types.intersects(Types::SMI) {
            graph.drop_checks(value, Checks::TAG, "its operand is known not to be a Smi");
        }
        false
    }

    fn assume(&mut self, graph: &Graph, test: ValueId, outcome: bool, is_fresh: bool) {
        let Some(&subject) = graph.operands(test).first() else { return };
        match (graph.op(test), outcome) {
            (Op::Not, _) => {
                self.assume(graph, subject, !outcome, is_fresh && graph.next(subject) == Some(test))
            }
            (Op::Is(types), true) => self.narrow_types(graph, subject, types),
            (Op::Is(types), false) => self.narrow_types(graph, subject, Types::ANY - types),
            (Op::ToBoolean(_), true) => self.narrow_types(graph, subject, Types::ANY - Types::NULLISH),
            (Op::HasInPrototypeChain, true) => self.narrow_types(graph, subject, Types::OBJECT),
            (Op::CompareMap(shape), true) if is_fresh => {
                self.narrow_shapes(graph, subject, Shapes::one(shape))
            }
            (Op::CompareMap(shape), false) if is_fresh => {
                let old = self.about(graph, subject).shapes;
                let rest =
                    old.and_then(|old| Shapes::new(old.iter().copied().filter(|&other| other != shape)));
                rest.filter(|rest| !rest.is_empty())
                    .into_iter()
                    .for_each(|rest| self.narrow_shapes(graph, subject, rest));
            }
            _ => {}
        }
    }

    /// Only a value with the shape that `object` had can be the same object.
    fn add_field(&mut self, graph: &Graph, object: ValueId, shape: ShapeId) {
        let old = self.about(graph, object).shapes;
        for (other, fact) in &mut self.0 {
            let differs = old.is_some_and(|old| fact.decides(|shape| old.contains(&shape)) == Some(false));
            if !differs && graph.may_alias(object, *other) {
                fact.shapes = None;
            }
        }
        self.set(graph, object, Fact::of_shapes(graph, Shapes::one(shape)));
    }

    fn transition(&mut self, graph: &mut Graph, value: ValueId, from: ShapeId, to: ShapeId) {
        let object = graph.operand(value, 0);
        let old = self.about(graph, object);
        if old.decides(|shape| shape == from) == Some(false) {
            return graph.remove(value, "the object is known not to have the first shape");
        }
        for (_, fact) in
            self.0.iter_mut().filter(|(_, fact)| fact.decides(|shape| shape == from) != Some(false))
        {
            fact.shapes = fact.or(Fact::of_shapes(graph, Shapes::one(to))).shapes;
        }
        let shapes = old
            .shapes
            .and_then(|old| Shapes::new(old.iter().map(|&shape| if shape == from { to } else { shape })));
        self.set(graph, object, Fact { shapes, ..old });
    }
}
