//! Generators and async functions: one graph with a way in for each place where the function may be waiting.
//!
//! A `Suspend` stores the live locals in the saved frame, and returns. `Resume` looks at which one did that, loads
//! what it stored, and from there the walk *seeks* that statement, as on-stack replacement seeks a loop:
//!
//! ```text
//! function* count(n) {                  frame === undefined ─┬─ make the generator; save n; return it
//!   for (let i = 0; i < n; i++)           point === first ───┼─ load n; i = 0; if (i < n) { save n, i; return }
//!     yield i;                                               └─ load n, i; i++; if (i < n) { save i; return }
//! }
//! ```
//!
//! Each way in gets its own copy of the code up to the next `Suspend`, so none jumps into the middle of a loop.

use hir::{Comparison, ContextSlot, Op, Representation, Types, ValueId};
use syntax::ast::{AstId, Expr, FrameSlot, Local, Stmt};

use crate::liveness::local_index;
use crate::path::{Ended, Flow, Path};
use crate::state::after;
use crate::{Bailout, Builder, budget};

/// A path that has come in to go on after a `Suspend`.
pub(crate) struct Resumption {
    suspension: AstId,
    frame: ValueId,
    path: Path,
}

impl Builder<'_> {
    fn own_slot(&mut self, slot: FrameSlot) -> ContextSlot {
        ContextSlot { name: self.graph.table.name(slot.name()), index: slot as u32 }
    }

    /// The locals that are needed after a suspension, but for the saved frame itself: each one's number among the
    /// variables, and its slot in that frame.
    fn saved_locals(&mut self, suspension: AstId) -> Vec<(usize, ContextSlot)> {
        let ast = self.scope.ast.clone();
        let mut saved = Vec::new();
        for (local, info) in (0..).map(Local).zip(&ast.locals) {
            let variable = local_index(&ast, local);
            if ast.new_target != Some(local) && self.scope.liveness.is_live(after(suspension), variable) {
                let name = self.graph.table.name(&info.name.to_string());
                saved.push((variable, ContextSlot { name, index: FrameSlot::FIRST_LOCAL + local.0 }));
            }
        }
        saved
    }

    pub(crate) fn suspend_statement(&mut self, stmt: &Stmt, frame: Local, value: &Expr) -> Flow {
        let result = self.value(value)?;
        self.position = self.position_at(stmt.span.start);
        let frame = self.path.variables[local_index(&self.scope.ast, frame)];
        for (variable, slot) in self.saved_locals(stmt.id) {
            let value = self.path.variables[variable];
            // One that has not changed since it was loaded is there already.
            if self.graph.op(value) != Op::LoadContextSlot(slot) || self.graph.operand(value, 0) != frame {
                self.emit(Op::StoreContextSlot(slot), &[frame, value]);
            }
        }
        for (slot, number) in [(FrameSlot::Point, stmt.id.0 as i32), (FrameSlot::State, FrameSlot::SUSPENDED)]
        {
            let (slot, number) = (self.own_slot(slot), self.graph.number(number.into()));
            self.emit(Op::StoreContextSlot(slot), &[frame, number]);
        }
        self.emit(Op::Return, &[result]);
        Err(Ended)
    }

    /// Sets a path aside for each suspension, and goes on with that of a first call.
    pub(crate) fn resume_statement(&mut self, frame: Local) -> Flow {
        let ast = self.scope.ast.clone();
        let frame = self.path.variables[local_index(&ast, frame)];
        let is_first_call = self.is(Types::UNDEFINED, frame);
        let [first_call, resumed] = self.branch(is_first_call);
        self.join(Vec::from_iter(resumed))?;
        let slot = self.own_slot(FrameSlot::Point);
        let point = self.emit(Op::LoadContextSlot(slot), &[frame]);
        let (&last, others) = ast.suspensions.split_last().expect("there is a suspension");
        for &suspension in others {
            let number = self.graph.number(suspension.0.into());
            let is_this_one =
                self.emit(Op::Compare(Comparison::Equal, Representation::Int32), &[point, number]);
            let [here, elsewhere] = self.branch(is_this_one);
            self.resumptions.extend(here.map(|path| Resumption { suspension, frame, path }));
            self.join(Vec::from_iter(elsewhere))?;
        }
        let path = self.suspend();
        self.resumptions.push(Resumption { suspension: last, frame, path });
        self.join(Vec::from_iter(first_call))
    }

    /// Builds what follows each suspension.
    pub(crate) fn build_resumptions(&mut self) {
        let ast = self.scope.ast.clone();
        for Resumption { suspension, frame, path } in std::mem::take(&mut self.resumptions) {
            (self.path, self.position) = (path, self.position_at(ast.span.start));
            for (variable, slot) in self.saved_locals(suspension) {
                self.path.variables[variable] = self.emit(Op::LoadContextSlot(slot), &[frame]);
            }
            self.simulate(after(suspension));
            self.seeking = Some(suspension);
            _ = self.statements(&ast.body);
            if self.graph.value_limit() > budget::limit_with_resumptions(&ast) {
                _ = self.give_up::<()>(Bailout::TooLarge);
                return;
            }
        }
    }
}
