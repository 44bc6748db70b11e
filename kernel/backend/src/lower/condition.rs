//! Selecting tests, guards and branches.

use hir::{Checks, Comparison, DeoptReason, Op as Hir, Representation, Shapes, Types, ValueId};
use runtime::heap::Root;
use smallvec::SmallVec;

use super::Lowering;
use crate::lir::{Input, Op, Test, Word};
use crate::regalloc::Access::Read;
use crate::regalloc::Constraint;

struct Question {
    test: Test,
    is_negated: bool,
    inputs: SmallVec<[Input; 2]>,
}

fn question(test: Test, inputs: &[Input]) -> Question {
    Question { test, is_negated: false, inputs: inputs.into() }
}

/// The comparison that means the same once its operands have changed places.
fn commuted(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::Equal,
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
    }
}

impl Lowering<'_> {
    /// Whether the boolean that `user` reads is true.
    fn condition(&mut self, user: ValueId) -> Question {
        let boolean = self.graph.operand(user, 0);
        if self.plan.fuses(self.graph, boolean, user) {
            return self.test(boolean);
        }
        question(Test::Same, &[self.register(boolean), Input::Constant(Word::Root(Root::True))])
    }

    /// Two operands of which one may be in memory, and the second a constant. Says whether they changed places.
    fn compared(&mut self, mut left: ValueId, mut right: ValueId) -> ([Input; 2], bool) {
        let is_constant = |value| self.graph.as_constant(value).is_some();
        let is_swapped = is_constant(left) || (self.plan.is_absorbed(left) && !is_constant(right));
        if is_swapped {
            (left, right) = (right, left);
        }
        let has_immediate = is_constant(right) && !is_constant(left);
        let first = if has_immediate { self.any(left, Read) } else { self.register(left) };
        ([first, self.any(right, Read)], is_swapped)
    }

    fn test(&mut self, value: ValueId) -> Question {
        let (graph, operands) = (self.graph, self.graph.operands(value));
        if let Some(bits) = self.plan.tested_bits(graph, value) {
            let (inputs, _) = self.compared(graph.operand(bits, 0), graph.operand(bits, 1));
            return Question { is_negated: operands.len() == 2, ..question(Test::Bits, &inputs) };
        }
        let test = match graph.op(value) {
            Hir::Not => {
                let inner = self.condition(value);
                return Question { is_negated: !inner.is_negated, ..inner };
            }
            Hir::Compare(comparison, Representation::Double) => {
                // Only "above" is false for NaN, so `a < b` is asked as `b > a`.
                let is_swapped = matches!(comparison, Comparison::Less | Comparison::LessOrEqual);
                let (left, right) = (operands[usize::from(is_swapped)], operands[usize::from(!is_swapped)]);
                let inputs = match self.plan.is_absorbed(left) {
                    true => [self.any(left, Read), self.register(right)],
                    false => [self.register(left), self.any(right, Read)],
                };
                return question(
                    Test::Double(if is_swapped { commuted(comparison) } else { comparison }),
                    &inputs,
                );
            }
            Hir::Compare(comparison, _) => {
                let (inputs, is_swapped) = self.compared(operands[0], operands[1]);
                return question(
                    Test::Int32(if is_swapped { commuted(comparison) } else { comparison }),
                    &inputs,
                );
            }
            Hir::CompareObjectEq => return question(Test::Same, &self.compared(operands[0], operands[1]).0),
            Hir::HasInPrototypeChain => {
                let inputs = [self.register(operands[0]), self.register(operands[1])];
                return question(Test::InPrototypeChain, &inputs);
            }
            Hir::CompareMap(shape) => self.shape_test(value, Shapes::one(shape)),
            Hir::Is(types) => Test::Is(types),
            Hir::IsPlainArray => Test::PlainArray,
            Hir::MeetsProxy => Test::MeetsProxy,
            Hir::ToBoolean(seen) => {
                let representation = graph.representation(operands[0]);
                if representation == Representation::Tagged && seen != Types::ANY {
                    self.draft.inner_guard = Some(value);
                    self.keep_state(value, |_| Read);
                }
                Test::Truthy(representation, seen)
            }
            other => unreachable!("{other:?} is not a test"),
        };
        question(test, &[self.register(operands[0])])
    }

    fn shape_test(&self, value: ValueId, shapes: Shapes) -> Test {
        Test::Shape { shapes, may_be_smi: self.graph.checks(value).contains(Checks::TAG) }
    }

    pub(super) fn materialize(&mut self, value: ValueId) {
        let Question { test, is_negated, inputs } = self.test(value);
        self.result(value, &[]);
        self.emit(Op::Materialize { test, is_negated }, inputs);
    }

    pub(super) fn branch(&mut self, value: ValueId) {
        let Question { test, is_negated, inputs } = self.condition(value);
        self.emit(Op::Branch { test, is_negated }, inputs);
    }

    pub(super) fn guard(&mut self, value: ValueId) {
        let operands = self.graph.operands(value);
        let of_operand =
            |this: &mut Self, test, reason| (question(test, &[this.register(operands[0])]), reason);
        let (Question { test, inputs, .. }, reason) = match self.graph.op(value) {
            Hir::CheckMaps(shapes) => of_operand(self, self.shape_test(value, shapes), DeoptReason::WrongMap),
            Hir::CheckType(types) => {
                let reason = match types {
                    Types::SMI => DeoptReason::NotASmi,
                    Types::NUMBER => DeoptReason::NotAHeapNumber,
                    Types::HEAP_OBJECT => DeoptReason::Smi,
                    _ if types == Types::ANY - Types::HOLE => DeoptReason::Hole,
                    _ => DeoptReason::WrongInstanceType,
                };
                of_operand(self, Test::Is(types), reason)
            }
            Hir::CheckClosureOf(function) => {
                of_operand(self, Test::ClosureOf(function), DeoptReason::ValueMismatch)
            }
            Hir::CheckInternalized => of_operand(self, Test::Internalized, DeoptReason::WrongInstanceType),
            Hir::CheckValue(object) => {
                let inputs = [
                    self.register(operands[0]),
                    Input::Constant(Word::Object(self.table.objects[object.index()])),
                ];
                (question(Test::Same, &inputs), DeoptReason::ValueMismatch)
            }
            _ => {
                let index = self.constant_or(operands[0], Read, Constraint::Register);
                (question(Test::InBounds, &[index, self.any(operands[1], Read)]), DeoptReason::OutOfBounds)
            }
        };
        self.keep_state(value, |_| Read);
        self.emit(Op::Guard { test, reason }, inputs);
    }
}
