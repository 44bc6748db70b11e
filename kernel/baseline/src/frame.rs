//! The frame: building it, the operand stack, and the variables in it and in its contexts.

use reloc::Mode;
use runtime::heap::{Root, Roots};
use runtime::objects::layout::{self, frame};
use runtime::stubs::descriptors::{JsCall, RESULT, ThrowUninitialized};
use runtime::stubs::{RuntimeFunction, field};
use syntax::ast::{AstId, ContextBase, Expr, Local, Location, Moment, Variable};
use x64::{Cond, Mem, RAX, RBP, RCX, RDX, RSP, Reg};

use crate::Compiler;

/// With more locals than this, a loop fills them in.
const MAX_UNROLLED_LOCALS: u32 = 16;

/// Holds the context on the way to a variable that a closure captures.
const CONTEXT: Reg = RCX;

pub fn local(local: Local) -> Mem {
    Mem::at(RBP, frame::slot(local.0))
}

impl Compiler<'_> {
    fn local_count(&self) -> u32 {
        self.function.locals.len() as u32
    }

    /// Locals and operands together.
    pub fn slots_in_use(&self) -> u32 {
        self.local_count() + self.height
    }

    pub fn prologue(&mut self) {
        let (undefined, left) = (RAX, RCX);
        self.masm.record(Mode::Position, self.function.span.start.into());
        self.masm.count_call();
        self.masm.enter_frame();
        self.check_stack();
        let count = self.local_count();
        if count > 0 {
            self.masm.mov(undefined, Root::Undefined.operand());
        }
        if count > MAX_UNROLLED_LOCALS {
            self.masm.mov(left.dword(), count);
            let next = self.masm.here();
            self.masm.push(undefined);
            self.masm.dec(left.dword());
            self.masm.jcc(Cond::NOT_ZERO, next);
        } else {
            (0..count).for_each(|_| self.masm.push(undefined));
        }
        if let Some(new_target) = self.function.new_target {
            self.masm.mov(local(new_target), JsCall::NEW_TARGET);
        }
        self.resume_point(AstId::FUNCTION_ENTRY, Moment::Before, false);
    }

    /// The limit leaves room for any one frame, so it is enough to check where each begins.
    fn check_stack(&mut self) {
        let has_room = self.masm.label();
        self.masm.cmp(RSP, Roots::STACK_LIMIT);
        self.masm.jcc_short(Cond::AboveEqual, has_room);
        self.call_runtime(RuntimeFunction::StackGuard);
        self.masm.bind(has_room);
    }

    pub fn leave(&mut self) {
        self.masm.leave();
        self.masm.ret();
    }

    /// The operand that was pushed when the stack had this height.
    pub fn operand(&self, height: u32) -> Mem {
        Mem::at(RBP, frame::slot(self.local_count() + height))
    }

    pub fn push_rax(&mut self) {
        self.masm.push(RESULT);
        self.height += 1;
    }

    /// Evaluates an operand that has to wait for the next.
    pub fn push(&mut self, expr: &Expr) {
        self.value(expr);
        self.push_rax();
    }

    pub fn pop(&mut self, register: Reg) {
        self.masm.pop(register);
        self.height -= 1;
    }

    /// Puts rsp where `height` says. After a call this also drops the arguments, and any padding.
    pub fn reset_stack(&mut self) {
        let slots = self.slots_in_use();
        self.masm.reset_stack(slots);
    }

    pub fn load_outer_context(&mut self, register: Reg) {
        self.masm.mov(register, Mem::at(RBP, frame::FUNCTION));
        self.masm.mov(register, field(register, layout::FUNCTION_CONTEXT));
    }

    /// Where a variable is. If that is in a context, it is loaded.
    fn locate(&mut self, variable: &Variable) -> Mem {
        match variable.location {
            Location::Parameter(index) => Mem::at(RBP, frame::argument(index)),
            Location::Local(index) => local(index),
            Location::Context { base, depth, index } => {
                match base {
                    ContextBase::Local(context) => self.masm.mov(CONTEXT, local(context)),
                    ContextBase::Outer => self.load_outer_context(CONTEXT),
                }
                (0..depth).for_each(|_| self.masm.mov(CONTEXT, field(CONTEXT, layout::CONTEXT_PARENT)));
                field(CONTEXT, layout::context_slot(index))
            }
        }
    }

    fn check_initialized(&mut self, access: &Expr, variable: &Variable, value: Reg) {
        let is_initialized = self.masm.label();
        self.position(access);
        self.masm.cmp(value, Root::Hole.operand());
        self.masm.jcc_short(Cond::NotEqual, is_initialized);
        self.load_name(ThrowUninitialized::NAME, &variable.name);
        self.call_runtime(RuntimeFunction::ThrowUninitialized);
        self.masm.bind(is_initialized);
    }

    pub fn read(&mut self, access: &Expr, variable: &Variable) {
        let place = self.locate(variable);
        self.masm.mov(RESULT, place);
        if variable.check_initialized {
            self.check_initialized(access, variable, RESULT);
        }
    }

    /// Stores rax.
    pub fn write(&mut self, access: &Expr, variable: &Variable) {
        let place = self.locate(variable);
        if variable.check_initialized {
            let old = RDX;
            self.masm.mov(old, place);
            self.check_initialized(access, variable, old);
        }
        match variable.location {
            Location::Context { .. } => self.masm.store_tagged(place, RESULT),
            _ => self.masm.mov(place, RESULT),
        }
    }
}
