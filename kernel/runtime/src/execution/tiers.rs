//! Which code a call of a function enters, and how that changes.
//!
//! ```text
//! stub FirstCall ──▶ baseline code ──▶ optimized code
//!       ▲   compiled      │    ▲   installed    │
//!       └─────────────────┘    └────────────────┘
//!              reset           discarded or invalidated
//! ```
//!
//! The runtime decides none of it. It tells [`Compilers`](crate::Compilers) what has happened, and does as it is told.

use super::frames::with_caller;
use super::{StackFrame, patching, transfer};
use crate::Runtime;
use crate::code::Code;
use crate::heap::{CollectorOff, Gc, Rooted, Value};
use crate::objects::{Assumed, Builtin, Invalidation, JsFunction, JsResult, SharedFunction};
use crate::stubs::Stub;
use crate::stubs::descriptors::{FunctionEntry, HotLoop};

/// Gives the callee baseline code. The stub `FirstCall` then makes the call again, so the result here is unused.
pub(super) fn first_call(rt: &mut Runtime, FunctionEntry { callee, .. }: FunctionEntry) -> JsResult<Value> {
    callee.shared().entry.set(rt.ensure_baseline(callee.shared())?.start);
    rt.compilers.clone().on_first_call(rt, callee);
    Ok(Value::undefined())
}

pub(super) fn hot_function(rt: &mut Runtime, FunctionEntry { callee, .. }: FunctionEntry) -> JsResult<Value> {
    rt.compilers.clone().on_hot_function(rt, callee);
    Ok(Value::undefined())
}

/// Baseline loops do not look at the interrupt flag, so this is also where they are stopped.
pub(super) fn hot_loop(rt: &mut Runtime, HotLoop { header }: HotLoop) -> JsResult<Value> {
    rt.poll()?;
    Ok(with_caller(rt, |rt, frame| match rt.compilers.clone().on_hot_loop(rt, frame.function(), header) {
        Some(code) => transfer::to_optimized_loop(rt, frame, code),
        None => Value::undefined(),
    }))
}

impl Runtime {
    /// Has the next call of a function that is not optimized go through [`crate::Compilers::on_first_call`].
    pub fn intercept_next_call(&mut self, shared: Gc<SharedFunction>) {
        if shared.optimized().is_none() && shared.ast().is_some() {
            shared.entry.set(self.stub_address(Stub::FirstCall));
        }
    }

    /// The baseline code of a function written in JavaScript, which is compiled now if need be.
    pub fn ensure_baseline(&mut self, shared: Gc<SharedFunction>) -> JsResult<Gc<Code>> {
        if let Some(code) = shared.baseline() {
            return Ok(code);
        }
        let compilers = self.compilers.clone();
        self.without_collection(|rt, off| {
            rt.create_feedback_vector(off, shared);
            let code = compilers.compile_baseline(rt, off, shared)?;
            shared.compiled().baseline.set(Some(code));
            Ok(code)
        })
    }

    /// Makes calls of its function enter this code, or lists it for its loop.
    pub fn install_code(&mut self, code: Gc<Code>) {
        let shared = code.function;
        if code.optimized().expect("baseline code is installed when it is compiled").osr_loop.is_some() {
            return shared.compiled().osr_code.borrow_mut().push(code);
        }
        if let Some(replaced) = shared.optimized() {
            self.discard_code(replaced);
        }
        shared.compiled().optimized.set(Some(code));
        shared.entry.set(code.start);
    }

    /// Takes all optimized code out of use, without discarding it, while `work` runs.
    pub fn in_baseline_code<T>(&mut self, work: impl FnOnce(&mut Runtime) -> T) -> T {
        let mut set_aside = Rooted::new(Vec::new());
        self.without_collection(|rt, _| {
            for shared in rt.shared_functions() {
                if let Some((code, baseline)) = shared.compiled().optimized.take().zip(shared.baseline()) {
                    shared.entry.set(baseline.start);
                    set_aside.push(code);
                }
                set_aside.change(|list| list.extend(shared.compiled().osr_code.take()));
            }
        });
        let result = work(self);
        let is_valid = |code: &&Gc<Code>| code.optimized().is_some_and(|info| !info.is_discarded.get());
        set_aside.iter().filter(is_valid).for_each(|&code| self.install_code(code));
        result
    }

    /// Nothing enters this code again. Frames that are running it may go on.
    pub fn discard_code(&mut self, code: Gc<Code>) {
        let shared = code.function;
        if let Some(info) = code.optimized() {
            info.is_discarded.set(true);
        }
        shared.compiled().osr_code.borrow_mut().retain(|&other| other != code);
        if shared.optimized() == Some(code) {
            shared.compiled().optimized.set(None);
            shared.entry.set(
                shared
                    .baseline()
                    .map_or_else(|| self.stub_address(Stub::FirstCall), |baseline| baseline.start),
            );
        }
    }

    /// Discards the code, and makes each frame that is running it deoptimize when its call returns.
    pub(super) fn invalidate_code(&mut self, off: CollectorOff, code: Gc<Code>, why: Invalidation) {
        let Some(info) = code.optimized().filter(|info| info.invalidation.borrow().is_none()) else { return };
        if !info.is_discarded.get() {
            self.compilers.clone().on_invalidation(self, off, code, &why);
        }
        info.invalidation.replace(Some(why));
        self.discard_code(code);
        self.frames().filter(|frame| frame.code() == code).for_each(StackFrame::deoptimize_on_return);
    }

    /// Invalidates optimized code because a script has asked for that. Baseline code is left as it is.
    pub fn deoptimize_code(&mut self, code: Gc<Code>, change: String) {
        let why = Invalidation { reason: Assumed::NoRequest, change };
        self.without_collection(|rt, off| rt.invalidate_code(off, code, why));
    }

    /// The code of each frame, innermost first.
    pub fn running_code(&self) -> impl Iterator<Item = Gc<Code>> {
        self.frames().map(StackFrame::code)
    }

    /// Makes a function forget all that it has seen, and discards its optimized code.
    pub fn reset_feedback(&mut self, shared: Gc<SharedFunction>) {
        for code in shared.optimized().into_iter().chain(shared.osr_code()) {
            self.discard_code(code);
        }
        shared.tiering.take();
        shared.history().take();
        shared.taken_exits.take();
        let (Some(vector), Some(code)) = (shared.vector(), shared.baseline()) else { return };
        vector.clear();
        patching::forget_operands(self, code);
        self.intercept_next_call(shared);
    }

    /// Says which built-in a function that is written in Rust is. If that has a fast path, calls now enter there.
    pub fn identify_builtin(&mut self, function: JsFunction, builtin: Builtin) {
        let shared = function.shared();
        shared.native().expect("a built-in of the list is written in Rust").builtin.set(Some(builtin));
        shared.entry.set(self.stub_address(Stub::entry_of(Some(builtin))));
    }
}
