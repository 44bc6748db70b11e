//! Suspending and resuming a generator or an async function.
//!
//! A baseline frame holds only tagged values, and its handlers are in a static table. So to suspend is to copy the
//! locals to a saved frame and return. To resume, the runtime calls the function again with that frame as
//! `new.target`, and the function copies them back. Optimized code saves the same, so either tier can resume the other.

use runtime::heap::{Root, Value};
use runtime::objects::layout::{self, SMI_PAYLOAD};
use runtime::stubs::field;
use syntax::ast::{Expr, FrameSlot, Local, Stmt};
use x64::{Cond, Label, Mem, RBX, RCX, Reg};

use crate::Compiler;
use crate::frame::local;

pub struct SuspensionLabels {
    save: Label,
    restore: Label,
    /// Where each of the function's suspensions goes on.
    continuations: Vec<Label>,
}

const SAVED_FRAME: Reg = RBX;
const COPIED: Reg = RCX;

fn saved(slot: u32) -> Mem {
    field(SAVED_FRAME, layout::context_slot(slot))
}

impl Compiler<'_> {
    pub fn resume(&mut self, frame: Local) {
        let labels = SuspensionLabels {
            save: self.masm.label(),
            restore: self.masm.label(),
            continuations: self.function.suspensions.iter().map(|_| self.masm.label()).collect(),
        };
        self.masm.mov(SAVED_FRAME, local(frame));
        self.masm.cmp(SAVED_FRAME, Root::Undefined.operand());
        self.masm.jcc(Cond::NotEqual, labels.restore);
        self.suspensions = Some(labels);
    }

    pub fn suspend(&mut self, stmt: &Stmt, frame: Local, value: &Expr) {
        let labels = self.suspensions.as_ref().expect("a function that suspends begins with `Resume`");
        let index = self.function.suspensions.binary_search(&stmt.id).expect("the function lists them");
        let (save, continuation) = (labels.save, labels.continuations[index]);
        self.value(value);
        self.masm.mov(SAVED_FRAME, local(frame));
        self.masm.load_value(COPIED, Value::smi(stmt.id.0 as i32));
        self.masm.jmp(save);
        self.masm.bind(continuation);
    }

    /// The code that all of a function's suspensions share.
    pub fn suspension_routines(&mut self) {
        let Some(SuspensionLabels { save, restore, continuations }) = self.suspensions.take() else { return };
        let locals = 0..self.function.locals.len() as u32;

        self.masm.bind(save);
        self.masm.mov(saved(FrameSlot::Point as u32), COPIED);
        for index in locals.clone() {
            self.masm.mov(COPIED, local(Local(index)));
            self.masm.store_tagged(saved(FrameSlot::FIRST_LOCAL + index), COPIED);
        }
        self.masm.load_value(COPIED, Value::smi(FrameSlot::SUSPENDED));
        self.masm.mov(saved(FrameSlot::State as u32), COPIED);
        self.leave();

        self.masm.bind(restore);
        for index in locals.filter(|&index| self.function.new_target != Some(Local(index))) {
            self.masm.mov(COPIED, saved(FrameSlot::FIRST_LOCAL + index));
            self.masm.mov(local(Local(index)), COPIED);
        }
        let point = COPIED.dword();
        self.masm.mov(point, saved(FrameSlot::Point as u32).offset(SMI_PAYLOAD));
        let (&last, others) = continuations.split_last().expect("there is a suspension");
        for (id, &continuation) in self.function.suspensions.iter().zip(others) {
            self.masm.cmp(point, id.0);
            self.masm.jcc(Cond::Equal, continuation);
        }
        self.masm.jmp(last);
    }
}
