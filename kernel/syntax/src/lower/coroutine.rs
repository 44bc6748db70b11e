//! What generators and async functions have in common. All that the compilers see of either is two statements:
//!
//! ```text
//! async function f(x) {       Resume .frame                     a first call has no frame, and goes straight on
//!   return 1 + await x;       .frame = NewFrame(f)
//! }                           .promise = NewPromise()
//!                             try {
//!                               Await(.frame, x)                has the job queue call f again, with this frame
//!                               Suspend .frame, .promise        saves the locals, and returns
//!                               if (.state) throw .sent         `Resume` jumps here
//!                               return ResolvePromise(.promise, 1 + .sent)
//!                             } catch (.exception) { return RejectPromise(.promise, .exception) }
//! ```

use super::scope::Alias;
use super::{At, BindingId, Lowerer};
use crate::ast::*;

impl At {
    /// Whether a variable holds this mode.
    pub fn is_mode(self, variable: BindingId, mode: ResumeMode) -> Condition {
        match mode {
            ResumeMode::Next => self.is(TypeTest::Undefined, self.read(variable)),
            _ => self.holds(variable, mode as u32),
        }
    }
}

impl<'a> Lowerer<'a> {
    /// The local that holds the saved frame. An async function that never awaits has none.
    pub fn saved_frame(&mut self) -> BindingId {
        let frame = self.function.saved_frame.unwrap_or_else(|| self.function_local(".frame"));
        *self.function.saved_frame.insert(frame)
    }

    /// The local that holds what the call gives: an async function's promise, or an async generator.
    pub fn outlet(&mut self) -> BindingId {
        let is_generator = self.function.coroutine == Some(Coroutine::AsyncGenerator);
        let name = if is_generator { ".generator" } else { ".promise" };
        let outlet = self.function.outlet.unwrap_or_else(|| self.function_local(name));
        *self.function.outlet.insert(outlet)
    }

    fn function_local(&mut self, name: &'static str) -> BindingId {
        self.new_binding(self.function.scope, name, super::BindingKind::Preset)
    }

    /// A variable that stands for a slot of the saved frame.
    pub fn frame_slot(&mut self, slot: FrameSlot) -> BindingId {
        let (holder, variable) = (self.saved_frame(), self.function_local(slot.name()));
        self.binding(variable).alias = Some(Alias::Slot { holder, index: slot as u32 });
        variable
    }

    /// Returns `value` for now.
    pub fn suspend(&mut self, value: Expr, at: At) -> Stmt {
        at.stmt(StmtKind::Suspend { frame: self.saved_frame().local(), value })
    }

    /// Puts around the whole of a function's code what makes it a coroutine, if it is one.
    pub fn as_coroutine(&mut self, mut body: Vec<Stmt>, at: At) -> Vec<Stmt> {
        if self.function.coroutine == Some(Coroutine::Async) {
            body = self.settling_promise(body, at);
        }
        self.resumable(body, at.start())
    }

    /// The end of a file or a cell. If that has awaited anything, it gives a promise.
    pub fn leave_top_level(&mut self, value: Expr, at: At) -> Stmt {
        at.stmt(StmtKind::Return(match self.function.outlet {
            Some(promise) => at.intrinsic(Intrinsic::FulfillPromise, [at.read(promise), value]),
            None => value,
        }))
    }

    /// Top-level code whose call only does `set_up` and gives the saved frame. The engine resumes that to run `body`.
    pub fn deferred_top_level(&mut self, mut set_up: Vec<Stmt>, mut body: Vec<Stmt>, at: At) -> Vec<Stmt> {
        if self.function.outlet.is_some() {
            self.function.coroutine = Some(Coroutine::Async);
            body = self.settling_promise(body, at);
        }
        let start = at.start();
        let frame = start.read(self.saved_frame());
        set_up.push(self.suspend(frame, start));
        set_up.extend(body);
        self.resumable(set_up, start)
    }

    /// Lets code be resumed after each of its suspensions, if it has any.
    fn resumable(&mut self, body: Vec<Stmt>, at: At) -> Vec<Stmt> {
        let Some(frame) = self.function.saved_frame else { return body };
        let create = at.intrinsic(Intrinsic::NewFrame, [at.expr(ExprKind::ThisFunction)]);
        let mut whole = vec![at.stmt(StmtKind::Resume { frame: frame.local() }), at.assign(frame, create)];
        whole.extend(body);
        self.lift_suspensions(&mut whole);
        whole
    }

    /// What a `return` gives to whoever called or resumed the function.
    pub fn final_value(&mut self, value: Expr, at: At) -> Expr {
        match self.function.coroutine {
            None => value,
            Some(Coroutine::Generator) => self.last_result(value, at),
            Some(Coroutine::Async) => {
                at.intrinsic(Intrinsic::ResolvePromise, [at.read(self.outlet()), value])
            }
            Some(Coroutine::AsyncGenerator) => self.finish_async_generator(value, false, at),
        }
    }
}
