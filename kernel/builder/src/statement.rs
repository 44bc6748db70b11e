//! Statements, and entering in the middle of them for on-stack replacement.
//!
//! For OSR the walk starts by *seeking*: it descends to the running loop and builds nothing on the way. Each
//! loop around that one has its current iteration finished in straight-line code and is then built afresh, so
//! every loop in the graph still has just one way in.

use hir::Op;
use runtime::stubs::RuntimeFunction;
use runtime::stubs::Stub;
use syntax::ast::{AstId, BailoutId, Case, Condition, Label, Moment, Stmt, StmtKind};

use crate::Builder;
use crate::liveness::Variables;
use crate::log::Decision;
use crate::path::{Ended, Flow, Path};
use crate::state::{after, before};
use crate::table::plain;

/// A statement that `break` or `continue` may name, and the paths that have done so.
pub(crate) struct JumpTarget {
    label: Label,
    height: usize,
    breaks: Vec<Path>,
    continues: Vec<Path>,
}

impl Builder<'_> {
    pub(crate) fn statements(&mut self, body: &[Stmt]) -> Flow {
        let start = self.sought_among(body.iter().map(|stmt| stmt.id)).unwrap_or(0);
        body[start..].iter().try_for_each(|stmt| self.statement(stmt))
    }

    /// While seeking, which of these statements holds the loop. AST ids number parents before their children.
    fn sought_among(&self, ids: impl Iterator<Item = AstId>) -> Option<usize> {
        let sought = self.seeking?;
        ids.take_while(|&id| id <= sought).count().checked_sub(1)
    }

    fn statement(&mut self, stmt: &Stmt) -> Flow {
        self.position = self.position_at(stmt.span.start);
        self.note_node(stmt.id);
        if self.seeking == Some(stmt.id) {
            self.seeking = None;
            if matches!(stmt.kind, StmtKind::Suspend { .. }) {
                return Ok(());
            }
        }
        if self.seeking.is_none() {
            self.settle(before(stmt.id));
        }
        match &stmt.kind {
            StmtKind::Expression(_)
            | StmtKind::Return(_)
            | StmtKind::Throw { .. }
            | StmtKind::Suspend { .. }
                if self.seeking.is_some() =>
            {
                return self.give_up(crate::Bailout::OsrInsideExpression);
            }
            StmtKind::Expression(expr) => _ = self.evaluate(expr)?,
            StmtKind::Block { label: None, body } => self.statements(body)?,
            StmtKind::Block { label: Some(label), body } => {
                self.breakable(*label, |builder| builder.statements(body))?;
            }
            StmtKind::If { test, then, otherwise } => self.if_statement(test, then, otherwise.as_deref())?,
            StmtKind::Loop { label, test, body, next } => {
                self.breakable(*label, |builder| builder.loop_statement(stmt, test.as_ref(), body, next))?;
            }
            StmtKind::Switch { label, cases } => self.breakable(*label, |builder| builder.switch(cases))?,
            StmtKind::Break(label) => return self.jump(*label, |target| &mut target.breaks),
            StmtKind::Continue(label) => return self.jump(*label, |target| &mut target.continues),
            StmtKind::Return(value) if self.scope.caller_state.is_some() => {
                let results = self.results(value);
                self.scope.returns.extend(results);
                return Err(Ended);
            }
            StmtKind::Return(value) => {
                let result = self.value(value)?;
                self.position = self.position_at(stmt.span.start);
                self.emit(Op::Return, &[result]);
                return Err(Ended);
            }
            StmtKind::Throw { value, is_rethrow } => {
                let exception = self.value(value)?;
                self.position = self.position_at(stmt.span.start);
                let throw = if *is_rethrow { RuntimeFunction::Rethrow } else { RuntimeFunction::Throw };
                return self.call_and_throw(plain(Stub::Runtime(throw)), &[exception], after(stmt.id), false);
            }
            StmtKind::Suspend { frame, value } => return self.suspend_statement(stmt, *frame, value),
            StmtKind::Resume { frame } => self.resume_statement(*frame)?,
            // A handler is not compiled: a throw rebuilds the baseline frame, and baseline code runs it.
            StmtKind::TryCatch { body, handler, .. } => {
                let is_running = self.sought_among([body.id, handler.id].into_iter()) == Some(1);
                if !is_running {
                    self.note(Decision::SkipsHandler);
                }
                self.statement(if is_running { handler } else { body })?;
            }
        }
        self.settle(after(stmt.id));
        Ok(())
    }

    fn if_statement(&mut self, test: &Condition, then: &Stmt, otherwise: Option<&Stmt>) -> Flow {
        if self.seeking.is_some() {
            return match self.sought_among(std::iter::once(then).chain(otherwise).map(|side| side.id)) {
                Some(0) => self.statement(then),
                Some(_) => self.statement(otherwise.ok_or(Ended)?),
                None => self.give_up(crate::Bailout::OsrInsideExpression),
            };
        }
        let position = self.position;
        let outcome = self.test(test);
        let mut ends = self.run_from(outcome.if_true, then);
        match otherwise {
            Some(otherwise) => ends.extend(self.run_from(outcome.if_false, otherwise)),
            None => ends.extend(outcome.if_false),
        }
        self.position = position;
        self.join(ends)
    }

    /// Builds a statement that these paths lead to, and gives the path that leaves it, if any does.
    fn run_from(&mut self, paths: Vec<Path>, stmt: &Stmt) -> Vec<Path> {
        let end = self.join(paths).and_then(|()| self.statement(stmt));
        end.map(|()| self.suspend()).into_iter().collect()
    }

    fn breakable(&mut self, label: Label, build: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (position, height, loops) = (self.position, self.path.stack.len(), self.loop_entries.len());
        self.scope.targets.push(JumpTarget { label, height, breaks: Vec::new(), continues: Vec::new() });
        let end = build(self).map(|()| self.suspend());
        let mut exits = self.scope.targets.pop().expect("it was pushed above").breaks;
        exits.extend(end);
        self.loop_entries.truncate(loops);
        self.position = position;
        self.join(exits)
    }

    fn innermost_target(&mut self) -> &mut JumpTarget {
        self.scope.targets.last_mut().expect("loops and switches are breakable")
    }

    fn jump(&mut self, label: Label, list: impl FnOnce(&mut JumpTarget) -> &mut Vec<Path>) -> Flow {
        self.note(Decision::Jumps);
        let mut path = self.suspend();
        let target = self.scope.targets.iter_mut().rfind(|target| target.label == label);
        let target = target.expect("a jump is inside its target");
        path.stack.truncate(target.height);
        list(target).push(path);
        Err(Ended)
    }

    fn loop_statement(&mut self, stmt: &Stmt, test: Option<&Condition>, body: &Stmt, next: &[Stmt]) -> Flow {
        let position = self.position;
        if self.seeking.is_some() {
            if self.sought_among(std::iter::once(body.id)).is_none() {
                return self.give_up(crate::Bailout::OsrInsideExpression);
            }
            // The copy of the loop that follows does most of the work, so it must not find the budget spent.
            let spent = self.inlined_nodes;
            let end = self.iteration(stmt, body, next);
            self.inlined_nodes = spent;
            end?;
            self.position = position;
        }
        let header = self.open_loop(&Variables::assigned_in(&self.scope.ast, stmt), before(stmt.id));
        if let Some(test) = test {
            let outcome = self.test(test);
            self.innermost_target().breaks.extend(outcome.if_false);
            self.join(outcome.if_true)?;
        }
        self.iteration(stmt, body, next)?;
        self.position = position;
        self.emit(Op::StackCheck, &[]);
        self.close_loop(&header);
        Err(Ended)
    }

    fn iteration(&mut self, stmt: &Stmt, body: &Stmt, next: &[Stmt]) -> Flow {
        if self.sought_among(next.iter().map(|part| part.id)).is_none() {
            let end = self.statement(body).map(|()| self.suspend());
            let mut ends = std::mem::take(&mut self.innermost_target().continues);
            ends.extend(end);
            self.join(ends)?;
            self.settle(BailoutId { node: stmt.id, moment: Moment::Continue });
        }
        self.statements(next)
    }

    fn switch(&mut self, cases: &[Case]) -> Flow {
        let mut entries: Vec<Vec<Path>> = vec![Vec::new(); cases.len()];
        let mut unmatched = vec![self.suspend()];
        if self.seeking.is_some() {
            let Some(running) = self.sought_among(cases.iter().map(|case| case.body.id)) else {
                return self.give_up(crate::Bailout::OsrInsideExpression);
            };
            entries[running] = unmatched;
        } else {
            for (case, entry) in cases.iter().zip(&mut entries) {
                if let Some(test) = &case.test {
                    let outcome = self.test_from(unmatched, test);
                    (*entry, unmatched) = (outcome.if_true, outcome.if_false);
                }
            }
            match cases.iter().position(|case| case.test.is_none()) {
                Some(default) => entries[default] = unmatched,
                None => self.innermost_target().breaks.extend(unmatched),
            }
        }
        let mut falling_through = Vec::new();
        for (case, entry) in cases.iter().zip(entries) {
            falling_through.extend(entry);
            falling_through = self.run_from(falling_through, &case.body);
        }
        self.join(falling_through)
    }
}
