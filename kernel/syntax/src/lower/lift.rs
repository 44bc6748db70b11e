//! Lifts each `Suspend` out of the expressions around it.
//!
//! An operand that has been evaluated, and is waiting for the next, lies on the stack, where a suspension would lose
//! it. So it gets a local, and the statements that suspend move in front of the expression:
//!
//! ```text
//! total = f(a) + await b;         .held = f(a)
//!                                 Await(.frame, b); Suspend; …
//!                                 total = .held + .sent
//! ```
//!
//! Afterwards a saved frame is only locals, and the optimizer can enter after a `Suspend` just as it enters a loop.

use super::{At, Lowerer};
use crate::ast::*;

/// Where a statement stands. Inside an expression, an earlier operand may yet need a local that lasts across it, so
/// its own locals are not given back for reuse.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Alone,
    InExpression,
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, expr.at().undefined())
}

fn operands_of(expr: &mut Expr) -> Vec<&mut Expr> {
    let mut operands = Vec::new();
    NodeMut::Expr(expr).for_each_child(|_, child| {
        if let NodeMut::Expr(operand) = child {
            operands.push(operand);
        }
    });
    operands
}

/// Whether its first operand is a receiver, which its second may ask for as `Receiver`.
fn is_call(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Call { .. } | ExprKind::Intrinsic { intrinsic: Intrinsic::CallWithArray, .. }
    )
}

/// In a callee, puts `receiver` for the one that is no longer on the stack.
fn replace_receiver(node: NodeMut, receiver: &Expr) {
    match node {
        NodeMut::Expr(expr) if matches!(expr.kind, ExprKind::Receiver) => {
            expr.kind = receiver.copy().expect("it is a variable or a constant").kind;
        }
        // An inner call's callee means a receiver of its own.
        NodeMut::Expr(expr) if is_call(expr) => {
            let others = operands_of(expr).into_iter().enumerate().filter(|&(index, _)| index != 1);
            others.for_each(|(_, operand)| replace_receiver(NodeMut::Expr(operand), receiver));
        }
        other => other.for_each_child(|_, child| replace_receiver(child, receiver)),
    }
}

impl Lowerer<'_> {
    pub fn lift_suspensions(&mut self, body: &mut [Stmt]) {
        self.lift_in_list(body, Standing::Alone);
    }

    /// Tells whether any of the statements suspends.
    fn lift_in_list(&mut self, statements: &mut [Stmt], standing: Standing) -> bool {
        let mut suspends = false;
        statements.iter_mut().for_each(|stmt| suspends |= self.lift_in_statement(stmt, standing));
        suspends
    }

    fn lift_in_statement(&mut self, stmt: &mut Stmt, standing: Standing) -> bool {
        let (at, temporaries) = (At::new(stmt.span), self.function.temporaries.len());
        let (mut before, suspends) = match &mut stmt.kind {
            StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Resume { .. } => (Vec::new(), false),
            StmtKind::Suspend { value, .. } => (self.lift(value), true),
            StmtKind::Expression(value) | StmtKind::Return(value) | StmtKind::Throw { value, .. } => {
                (self.lift(value), false)
            }
            StmtKind::Block { body, .. } => (Vec::new(), self.lift_in_list(body, standing)),
            StmtKind::If { test, then, otherwise } => {
                let before = self.lift(test);
                let in_otherwise =
                    otherwise.as_mut().is_some_and(|stmt| self.lift_in_statement(stmt, standing));
                (before, self.lift_in_statement(then, standing) | in_otherwise)
            }
            StmtKind::TryCatch { body, handler, .. } => (
                Vec::new(),
                self.lift_in_statement(body, standing) | self.lift_in_statement(handler, standing),
            ),
            StmtKind::Loop { label, test, body, next } => {
                let inside = self.lift_in_statement(body, standing) | self.lift_in_list(next, standing);
                // A test that suspends becomes the first part of the body.
                let mut round = test.as_mut().map(|test| self.lift(test)).unwrap_or_default();
                let moved = test.take_if(|_| !round.is_empty());
                let suspends = inside || moved.is_some();
                if let Some(test) = moved {
                    round.push(test.at().unless(test, at.leave(*label)));
                    round.push(std::mem::replace(body, at.block(Vec::new())));
                    **body = at.block(round);
                }
                (Vec::new(), suspends)
            }
            StmtKind::Switch { cases, .. } => {
                let mut inside = false;
                cases.iter_mut().for_each(|case| inside |= self.lift_in_statement(&mut case.body, standing));
                (self.lift_case_tests(cases, at), inside)
            }
        };
        if standing == Standing::Alone {
            self.release_temporaries(temporaries);
        }
        if before.is_empty() {
            return suspends;
        }
        before.push(std::mem::replace(stmt, at.block(Vec::new())));
        *stmt = at.block(before);
        true
    }

    /// If a test suspends, they are all made beforehand, and the `switch` is on the number of the one that held.
    fn lift_case_tests(&mut self, cases: &mut [Case], at: At) -> Vec<Stmt> {
        let mut tests: Vec<_> = cases.iter_mut().filter_map(|case| case.test.as_mut()).collect();
        let lifted: Vec<_> = tests.iter_mut().map(|test| self.lift(test)).collect();
        if lifted.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let (chosen, label) = (self.temporary(".held"), self.new_label());
        let mut search = vec![at.assign(chosen, at.number(0))];
        for ((test, before), number) in tests.into_iter().zip(lifted).zip(1u32..) {
            let at = test.at();
            let choose = at.block(vec![at.assign(chosen, at.number(number)), at.leave(label)]);
            search.extend(before);
            search.push(at.when(std::mem::replace(test, at.holds(chosen, number)), choose));
        }
        vec![at.labelled(label, search)]
    }

    /// Takes out of an expression all up to its last suspension, as statements to run first. If it does not suspend
    /// there are none, and it is unchanged.
    fn lift(&mut self, expr: &mut Expr) -> Vec<Stmt> {
        let at = expr.at();
        let (before, rest) = match &mut expr.kind {
            ExprKind::Do { body, result } => {
                let (in_body, in_result) =
                    (self.lift_in_list(body, Standing::InExpression), self.lift(result));
                if !in_body && in_result.is_empty() {
                    return Vec::new();
                }
                (body.drain(..).chain(in_result).collect(), Some(take(result)))
            }
            ExprKind::Conditional { test, then, otherwise } => self.lift_choice(test, [then, otherwise], at),
            ExprKind::And(left, right) => self.lift_choice(left, [right, &mut at.boolean(false)], at),
            ExprKind::Or(left, right) => self.lift_choice(left, [&mut at.boolean(true), right], at),
            _ => return self.lift_operands(expr),
        };
        if let Some(rest) = rest {
            *expr = rest;
        }
        before
    }

    /// If either side suspends, the choice becomes an `If`. Then this also gives what stands for its value.
    fn lift_choice(&mut self, test: &mut Expr, sides: [&mut Expr; 2], at: At) -> (Vec<Stmt>, Option<Expr>) {
        let mut before = self.lift(test);
        let sides = sides.map(|side| (self.lift(side), side));
        if sides.iter().all(|(before, _)| before.is_empty()) {
            return (before, None);
        }
        let result = self.temporary(".held");
        let [then, otherwise] = sides.map(|(mut body, side)| {
            body.push(side.at().assign(result, take(side)));
            at.block(body)
        });
        before.push(at.either(take(test), then, otherwise));
        (before, Some(at.read(result)))
    }

    fn lift_operands(&mut self, expr: &mut Expr) -> Vec<Stmt> {
        let has_receiver = is_call(expr);
        let mut operands = operands_of(expr);
        let lifted: Vec<_> = operands.iter_mut().map(|operand| self.lift(operand)).collect();
        let Some(last) = lifted.iter().rposition(|before| !before.is_empty()) else { return Vec::new() };
        let (mut all, mut receiver) = (Vec::new(), None);
        for (index, (operand, mut before)) in operands.into_iter().zip(lifted).enumerate().take(last + 1) {
            if let Some(receiver) = receiver.take() {
                before.iter_mut().for_each(|stmt| replace_receiver(NodeMut::Stmt(stmt), &receiver));
                replace_receiver(NodeMut::Expr(operand), &receiver);
            }
            all.extend(before);
            if index < last && !matches!(operand.kind, ExprKind::Literal(_)) {
                let (first, again) = take(operand).kept_in(self.temporary(".held"));
                all.push(first.into());
                *operand = again;
            }
            if has_receiver && index == 0 {
                receiver = operand.copy();
            }
        }
        all
    }
}
