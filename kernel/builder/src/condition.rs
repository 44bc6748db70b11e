//! Conditions: expressions that are built as control flow, and give no value.

use hir::{Constant, Op, Premise, Support, Types, ValueId};
use syntax::ast::{Condition, Expr, ExprKind, TypeTest};

use crate::Builder;
use crate::liveness::frame_index;
use crate::path::Path;
use crate::state::{after, before};

/// The paths on which a condition holds, and those on which it does not.
#[derive(Default)]
pub(crate) struct Outcome {
    pub if_true: Vec<Path>,
    pub if_false: Vec<Path>,
}

impl Outcome {
    fn add(&mut self, other: Outcome) {
        self.if_true.extend(other.if_true);
        self.if_false.extend(other.if_false);
    }
}

impl Builder<'_> {
    /// Builds a condition that these paths lead to.
    pub(crate) fn test_from(&mut self, paths: Vec<Path>, condition: &Condition) -> Outcome {
        self.join(paths).map(|()| self.test(condition)).unwrap_or_default()
    }

    pub(crate) fn test(&mut self, condition: &Condition) -> Outcome {
        self.settle(before(condition.id));
        match &condition.kind {
            ExprKind::Not(inner) => {
                let Outcome { if_true, if_false } = self.test(inner);
                Outcome { if_true: if_false, if_false: if_true }
            }
            ExprKind::And(left, right) => {
                let mut outcome = self.test(left);
                let rest = self.test_from(std::mem::take(&mut outcome.if_true), right);
                outcome.add(rest);
                outcome
            }
            ExprKind::Or(left, right) => {
                let mut outcome = self.test(left);
                let rest = self.test_from(std::mem::take(&mut outcome.if_false), right);
                outcome.add(rest);
                outcome
            }
            ExprKind::ToBoolean(operand) => {
                let mut outcome = Outcome::default();
                for path in self.results(operand) {
                    self.path = path;
                    self.move_to(condition);
                    let value = self.pop();
                    if self.types(value) != Types::BOOLEAN && self.known_truth(value).is_none() {
                        self.settle_with(after(operand.id), value);
                    }
                    let truth = self.truth(condition, value);
                    outcome.add(self.decide(truth));
                }
                outcome
            }
            _ => {
                let mut outcome = self.value(condition).map(|truth| self.decide(truth)).unwrap_or_default();
                if let ExprKind::Read(variable) = &condition.kind
                    && let Some(index) = frame_index(&self.scope.ast, variable.location)
                {
                    // A flag that has been tested is known on each side. So a `for-of` whose slow side has
                    // never run tests for a plain array once, and not in each iteration.
                    for (truth, side) in [(true, &mut outcome.if_true), (false, &mut outcome.if_false)] {
                        side.iter_mut().for_each(|path| path.variables[index] = self.graph.boolean(truth));
                    }
                }
                outcome
            }
        }
    }

    fn decide(&mut self, truth: ValueId) -> Outcome {
        let [if_true, if_false] = self.branch(truth);
        Outcome { if_true: Vec::from_iter(if_true), if_false: Vec::from_iter(if_false) }
    }

    /// The truth test at `site`, for the kinds of value that it has seen.
    pub(crate) fn truth(&mut self, site: &Expr, value: ValueId) -> ValueId {
        let types = self.types(value);
        if let Some(truth) = self.known_truth(value) {
            return self.graph.boolean(truth);
        } else if types == Types::BOOLEAN {
            return value;
        }
        let seen = self.truth_feedback(site);
        let is_unboxed = self.graph.representation(value).is_number();
        self.emit(Op::ToBoolean(if is_unboxed { Types::ANY } else { seen }), &[value])
    }

    fn known_truth(&self, value: ValueId) -> Option<bool> {
        match self.graph.as_constant(value) {
            Some(Constant::Boolean(truth)) => Some(truth),
            Some(Constant::Number(bits)) => Some(f64::from_bits(bits).abs() > 0.0),
            _ if Types::NULLISH.contains(self.types(value)) => Some(false),
            _ => (Types::OBJECT | Types::SYMBOL).contains(self.types(value)).then_some(true),
        }
    }

    pub(crate) fn not(&mut self, truth: ValueId) -> ValueId {
        match self.as_boolean(truth) {
            Some(known) => self.graph.boolean(!known),
            None => self.emit(Op::Not, &[truth]),
        }
    }

    pub(crate) fn type_test(&mut self, test: TypeTest, value: ValueId) -> ValueId {
        let wanted = match test {
            TypeTest::Undefined => Types::UNDEFINED,
            TypeTest::Null => Types::NULL,
            TypeTest::Nullish => Types::NULLISH,
            TypeTest::Boolean => Types::BOOLEAN,
            TypeTest::Number => Types::NUMBER,
            TypeTest::String => Types::STRING,
            TypeTest::BigInt => Types::BIGINT,
            TypeTest::Symbol => Types::SYMBOL,
            TypeTest::Function => Types::FUNCTION,
            TypeTest::Object => Types::OBJECT,
            TypeTest::TypeofObject => Types::NULL | (Types::OBJECT - Types::FUNCTION),
            TypeTest::Hole => Types::HOLE,
        };
        self.is(wanted, value)
    }

    /// Whether a value is of one of these kinds: a constant, if that is known.
    pub(crate) fn is(&mut self, wanted: Types, value: ValueId) -> ValueId {
        let types = self.types(value);
        if wanted.contains(types) || !wanted.intersects(types) {
            return self.graph.boolean(wanted.contains(types));
        }
        self.emit(Op::Is(wanted), &[value])
    }

    /// Deoptimizes unless a value is of one of these kinds. Gives the guard that sees to it, if one is needed.
    pub(crate) fn check_type(&mut self, wanted: Types, value: ValueId) -> Option<Support> {
        if wanted.contains(self.types(value)) {
            let guard =
                self.path.hints.guard(value).filter(|_| !wanted.contains(self.declared_types(value)))?;
            return Some(Support { premise: Premise::Kind, guard });
        }
        Some(self.check(Premise::Kind, Op::CheckType(wanted), &[value]))
    }
}
