//! Statements. Each leaves the operand stack as it found it.

use reloc::Mode;
use runtime::code::HandlerEntry;
use runtime::objects::layout;
use runtime::stubs::descriptors::{HotLoop, RESULT};
use runtime::stubs::{RuntimeFunction, SCRATCH, field};
use syntax::ast::{self, Case, Condition, Local, Moment, Stmt, StmtKind};
use x64::{Cond, Label};

use crate::Compiler;
use crate::frame::local;

/// As in V8, a back edge costs the function's budget one unit for this many bytes of loop, up to a limit.
const BYTES_PER_BUDGET_UNIT: u32 = 165;
const MAX_BACK_EDGE_COST: u32 = 127;

pub struct JumpTarget {
    label: ast::Label,
    on_break: Label,
    on_continue: Option<Label>,
    height: u32,
}

impl Compiler<'_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.resume_point(stmt.id, Moment::Before, false);
        if !matches!(stmt.kind, StmtKind::Block { .. }) {
            self.masm.record(Mode::StatementPosition, stmt.span.start.into());
        }
        match &stmt.kind {
            StmtKind::Expression(expr) => self.value(expr),
            StmtKind::Block { label: None, body } => self.statements(body),
            StmtKind::Block { label: Some(label), body } => {
                self.breakable(*label, None, |this, _| this.statements(body))
            }
            StmtKind::If { test, then, otherwise } => self.if_statement(test, then, otherwise.as_deref()),
            StmtKind::Loop { label, test, body, next } => {
                self.repeat(stmt, *label, test.as_ref(), body, next)
            }
            StmtKind::Switch { label, cases } => {
                self.breakable(*label, None, |this, end| this.switch(cases, end))
            }
            StmtKind::Break(label) => self.jump(*label, |target| Some(target.on_break)),
            StmtKind::Continue(label) => self.jump(*label, |target| target.on_continue),
            StmtKind::Return(value) => {
                self.value(value);
                self.leave();
            }
            StmtKind::Throw { value, is_rethrow } => {
                self.value(value);
                self.masm.record(Mode::Position, stmt.span.start.into());
                self.call_runtime(if *is_rethrow {
                    RuntimeFunction::Rethrow
                } else {
                    RuntimeFunction::Throw
                });
            }
            StmtKind::TryCatch { body, exception, handler } => self.try_catch(body, *exception, handler),
            StmtKind::Suspend { frame, value } => self.suspend(stmt, *frame, value),
            StmtKind::Resume { frame } => self.resume(*frame),
        }
        self.resume_point(stmt.id, Moment::After, false);
    }

    /// `compile` gets the label of the statement's end.
    fn breakable(
        &mut self,
        label: ast::Label,
        on_continue: Option<Label>,
        compile: impl FnOnce(&mut Self, Label),
    ) {
        let on_break = self.masm.label();
        self.targets.push(JumpTarget { label, on_break, on_continue, height: self.height });
        compile(self, on_break);
        self.targets.pop();
        self.masm.bind(on_break);
    }

    fn jump(&mut self, label: ast::Label, destination: impl Fn(&JumpTarget) -> Option<Label>) {
        let target =
            self.targets.iter().rfind(|target| target.label == label).expect("a jump is inside its target");
        let (destination, height) = (destination(target).expect("only loops are continued"), target.height);
        // A jump from inside an expression leaves operands behind.
        if height != self.height {
            let here = std::mem::replace(&mut self.height, height);
            self.reset_stack();
            self.height = here;
        }
        self.masm.jmp(destination);
    }

    fn if_statement(&mut self, test: &Condition, then: &Stmt, otherwise: Option<&Stmt>) {
        let skip_then = self.masm.label();
        self.jump_if(test, false, skip_then);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.masm.bind(skip_then) };
        let end = self.masm.label();
        self.masm.jmp(end);
        self.masm.bind(skip_then);
        self.statement(otherwise);
        self.masm.bind(end);
    }

    fn repeat(
        &mut self,
        stmt: &Stmt,
        label: ast::Label,
        test: Option<&Condition>,
        body: &Stmt,
        next: &[Stmt],
    ) {
        let (start, header, on_continue) = (self.pc(), self.masm.here(), self.masm.label());
        self.loop_depth += 1;
        self.breakable(label, Some(on_continue), |this, end| {
            if let Some(test) = test {
                this.jump_if(test, false, end);
            }
            this.statement(body);
            this.masm.bind(on_continue);
            this.resume_point(stmt.id, Moment::Continue, false);
            this.statements(next);
            this.back_edge(stmt, header, this.pc() - start);
        });
        self.loop_depth -= 1;
    }

    /// Charges the budget. When that runs out, the runtime may switch this frame to optimized code, or interrupt it.
    fn back_edge(&mut self, stmt: &Stmt, header: Label, loop_size: u32) {
        let cost = (loop_size / BYTES_PER_BUDGET_UNIT).clamp(1, MAX_BACK_EDGE_COST);
        self.masm.record(Mode::Position, stmt.span.start.into());
        self.masm.load_value(SCRATCH, self.shared);
        self.masm.sub(field(SCRATCH, layout::SHARED_BUDGET).dword(), cost);
        self.masm.jcc(Cond::GreaterEqual, header);
        // Optimized code cannot take over a frame with waiting operands. No node has the id 0.
        let entry = if self.height == 0 { stmt.id.0 } else { 0 };
        self.masm.mov(HotLoop::HEADER.dword(), entry);
        self.call_runtime(RuntimeFunction::HotLoop);
        self.masm.jmp(header);
    }

    fn switch(&mut self, cases: &[Case], end: Label) {
        let bodies: Vec<Label> = cases.iter().map(|_| self.masm.label()).collect();
        let mut no_match = end;
        for (case, &body) in cases.iter().zip(&bodies) {
            match &case.test {
                Some(test) => self.jump_if(test, true, body),
                None => no_match = body,
            }
        }
        self.masm.jmp(no_match);
        for (case, &body) in cases.iter().zip(&bodies) {
            self.masm.bind(body);
            self.statement(&case.body);
        }
    }

    /// Entering a `try` costs nothing: the unwinder finds the handler in a table, by return address.
    fn try_catch(&mut self, body: &Stmt, exception: Local, handler: &Stmt) {
        let (start, done) = (self.pc(), self.masm.label());
        // This byte tells the resume point before the statement from the first one inside it.
        self.masm.nop(1);
        self.statement(body);
        let end = self.pc();
        self.masm.jmp(done);
        self.handlers.push(HandlerEntry { start, end, handler: self.pc(), height: self.height });
        self.masm.mov(local(exception), RESULT);
        self.statement(handler);
        self.masm.bind(done);
    }
}
