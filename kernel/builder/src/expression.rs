//! Expressions: the order of evaluation, which must be baseline code's to the operand.
//!
//! Finished operands wait on the path's stack while later ones are evaluated, because a frame state taken in
//! between has to list them. An expression can be asked for in three ways: for its [value](Builder::value), as
//! a [test](Builder::test), or for its [results](Builder::results) before they are merged.

use hir::{Constant, ValueId};
use syntax::ast::{Expr, ExprKind, Literal};

use crate::log::Decision;
use crate::path::{Flow, Path};
use crate::state::{after, before};
use crate::{Bailout, Builder, budget};

impl Builder<'_> {
    /// Builds an expression, and leaves the path ready for guards.
    pub(crate) fn value(&mut self, expr: &Expr) -> Flow<ValueId> {
        self.settle(before(expr.id));
        let result = self.evaluate(expr)?;
        self.note(Decision::Knows(result));
        if self.state_slots > budget::MAX_STATE_SLOTS {
            return self.give_up(Bailout::TooLarge);
        }
        self.settle_with(after(expr.id), result);
        Ok(result)
    }

    /// Builds expressions in order, leaving their values on the stack.
    pub(crate) fn push_all<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Flow {
        operands.into_iter().try_for_each(|operand| self.value(operand).map(|value| self.push(value)))
    }

    /// Builds the operands of `expr`, and moves on to `expr` itself.
    pub(crate) fn operands<const N: usize>(
        &mut self,
        expr: &Expr,
        operands: [&Expr; N],
    ) -> Flow<[ValueId; N]> {
        self.push_all(operands)?;
        self.move_to(expr);
        let mut values = operands.map(|_| self.pop());
        values.reverse();
        Ok(values)
    }

    pub(crate) fn operand_list<'e>(
        &mut self,
        expr: &Expr,
        operands: impl IntoIterator<Item = &'e Expr>,
    ) -> Flow<Vec<ValueId>> {
        let height = self.path.stack.len();
        self.push_all(operands)?;
        self.move_to(expr);
        Ok(self.path.stack.split_off(height))
    }

    /// The ways in which an expression can finish, each with its value on top of the stack. A user that goes
    /// on with each separately knows more than it would of their phi: `if (isEmpty(list))` branches straight
    /// from the inlined returns, and a polymorphic method call knows its target on each path.
    pub(crate) fn results(&mut self, expr: &Expr) -> Vec<Path> {
        self.settle(before(expr.id));
        match &expr.kind {
            ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) if !is_single_test(expr) => {
                let outcome = self.test(expr);
                let mut paths = Vec::new();
                for (truth, side) in [(true, outcome.if_true), (false, outcome.if_false)] {
                    let constant = self.graph.boolean(truth);
                    paths.extend(side.into_iter().map(|mut path| {
                        path.stack.push(constant);
                        path
                    }));
                }
                paths
            }
            ExprKind::Conditional { test, then, otherwise } => {
                let outcome = self.test(test);
                let mut paths = Vec::new();
                for (side, value) in [(outcome.if_true, then), (outcome.if_false, otherwise)] {
                    paths.extend(self.join(side).map(|()| self.results(value)).unwrap_or_default());
                }
                paths
            }
            ExprKind::Call { receiver, callee, arguments, .. } => {
                self.call_expression(expr, receiver, callee, arguments).unwrap_or_default()
            }
            ExprKind::Get { object, this_value, name, .. } => {
                self.get_named(expr, object, this_value.as_deref(), name).unwrap_or_default()
            }
            _ => self.value(expr).map(|value| self.suspend_with(value)).into_iter().collect(),
        }
    }

    /// Builds an expression. A frame state may be due afterwards.
    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Flow<ValueId> {
        self.move_to(expr);
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(self.literal(literal)),
            ExprKind::This => Ok(self.receiver()),
            ExprKind::ThisFunction => Ok(self.closure()),
            ExprKind::OuterContext => Ok(self.outer_context()),
            ExprKind::Receiver => Ok(*self.path.stack.last().expect("the receiver was pushed")),
            ExprKind::Read(variable) => self.read_variable(expr, variable),
            ExprKind::Write { variable, value } => {
                let [value] = self.operands(expr, [value])?;
                self.write_variable(expr, variable, value)
            }
            ExprKind::ReadGlobal { name, inside_typeof, .. } => self.read_global(expr, name, *inside_typeof),
            ExprKind::WriteGlobal { name, value, mode, .. } => {
                let [value] = self.operands(expr, [value])?;
                self.write_global(expr, name, value, *mode)
            }
            ExprKind::GetKeyed { object, key, .. } => {
                let [object, key] = self.operands(expr, [object, key])?;
                self.get_keyed(expr, object, key)
            }
            ExprKind::Set { object, name, value, mode, .. } => {
                let [object, value] = self.operands(expr, [object, value])?;
                self.set_named(expr, object, name, value, *mode)
            }
            ExprKind::SetKeyed { object, key, value, mode, .. } => {
                let [object, key, value] = self.operands(expr, [object, key, value])?;
                self.set_keyed(expr, object, key, value, *mode)
            }
            ExprKind::Unary { op, value } => {
                let [value] = self.operands(expr, [value])?;
                self.arithmetic(expr, *op, &[value])
            }
            ExprKind::Binary { op, left, right } => {
                let [left, right] = self.operands(expr, [left, right])?;
                self.arithmetic(expr, *op, &[left, right])
            }
            ExprKind::Compare { op, left, right } => {
                let [left, right] = self.operands(expr, [left, right])?;
                self.compare(expr, *op, left, right)
            }
            ExprKind::ToBoolean(value) => {
                let [value] = self.operands(expr, [value])?;
                Ok(self.truth(expr, value))
            }
            ExprKind::Is { test, value } => {
                let [value] = self.operands(expr, [value])?;
                Ok(self.type_test(*test, value))
            }
            ExprKind::InstanceOf { value, constructor, .. } => {
                let [value, constructor] = self.operands(expr, [value, constructor])?;
                self.instance_of(expr, value, constructor)
            }
            ExprKind::Not(test) if is_single_test(test) => {
                let [truth] = self.operands(expr, [test])?;
                Ok(self.not(truth))
            }
            ExprKind::Not(_)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Conditional { .. }
            | ExprKind::Call { .. }
            | ExprKind::Get { .. } => {
                let results = self.results(expr);
                self.move_to(expr);
                self.join_results(results)
            }
            ExprKind::Construct { callee, new_target, arguments, .. } => {
                self.construct_expression(expr, callee, new_target.as_deref(), arguments)
            }
            ExprKind::Object { properties, .. } => self.object_literal(expr, properties),
            ExprKind::Array { elements, .. } => self.array_literal(expr, elements),
            ExprKind::Closure { context, .. } => {
                let [context] = self.operands(expr, [context])?;
                Ok(self.new_closure(expr, context))
            }
            ExprKind::NewContext { parent, slots } => {
                let [parent] = self.operands(expr, [parent])?;
                Ok(self.new_context(parent, *slots))
            }
            ExprKind::Intrinsic { intrinsic, arguments } => {
                let operands = self.operand_list(expr, arguments)?;
                self.intrinsic(expr, *intrinsic, &operands)
            }
            ExprKind::Do { body, result } => {
                self.statements(body)?;
                self.value(result)
            }
        }
    }

    fn literal(&mut self, literal: &Literal) -> ValueId {
        match literal {
            Literal::Undefined => self.undefined(),
            Literal::Null => self.graph.constant(Constant::Null),
            Literal::Hole => self.graph.constant(Constant::Hole),
            Literal::Boolean(truth) => self.graph.boolean(*truth),
            Literal::Number(number) => self.graph.number(*number),
            Literal::BigInt(digits) => {
                let bigint = self.heap.bigint_literal(digits);
                self.constant(bigint)
            }
            Literal::String(text) => {
                let string = self.heap.intern_text(text);
                self.constant(string.value())
            }
        }
    }
}

/// Whether a condition can be had as a value without any branch.
fn is_single_test(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Not(inner) => is_single_test(inner),
        ExprKind::Compare { .. } | ExprKind::Is { .. } | ExprKind::ToBoolean(_) => true,
        _ => false,
    }
}
