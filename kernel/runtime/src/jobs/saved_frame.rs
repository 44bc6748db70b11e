//! Calls that have been suspended.
//!
//! To resume one is to call its function again, with the saved frame as `new.target`. The code sees that, takes its
//! locals back, and jumps to where it left off.

use syntax::ast::{FrameSlot, ResumeMode};

use crate::Runtime;
use crate::heap::{Context, Trace, Value};
use crate::objects::{Executor, JsFunction, JsResult, StackEntry};

/// The context in which a call of a generator or an async function waits; see [`FrameSlot`].
#[derive(Clone, Copy, Trace)]
pub struct SavedFrame(Context);

impl SavedFrame {
    /// Panics unless the value is one.
    pub fn of(value: Value) -> SavedFrame {
        SavedFrame(value.as_context().expect("a saved frame is a context"))
    }

    /// The same context, with its type forgotten.
    pub fn value(self) -> Value {
        self.0.value()
    }

    pub(crate) fn get(self, slot: FrameSlot) -> Value {
        self.0.get(slot as u32)
    }

    pub(crate) fn function(self) -> JsFunction {
        self.get(FrameSlot::Function).as_function().expect("the frame is of a call")
    }

    pub(crate) fn is_suspended(self) -> bool {
        self.get(FrameSlot::State) == Value::smi(FrameSlot::SUSPENDED)
    }

    pub(crate) fn is_done(self) -> bool {
        self.get(FrameSlot::State) == Value::smi(FrameSlot::DONE)
    }

    /// The `yield` or `await` at which it has stopped; for a module that has not begun, its start.
    pub fn place(self) -> Option<StackEntry> {
        let (function, point) =
            (self.function().shared().ast()?.clone(), self.get(FrameSlot::Point).as_smi()?);
        let mut position = None;
        function
            .walk(|node| position = position.or((node.id().0 == point as u32).then_some(node.span().start)));
        Some(StackEntry { function, position })
    }

    /// Says how the call is to go on.
    pub(crate) fn send(self, mode: ResumeMode, value: Value) {
        let state = if mode == ResumeMode::Next { Value::undefined() } else { Value::smi(mode as i32) };
        self.0.set(FrameSlot::State as u32, state);
        self.0.set(FrameSlot::Sent as u32, value);
    }

    /// The call will never go on, so its locals need keep nothing alive.
    pub fn finish(self) {
        self.0.set(FrameSlot::State as u32, Value::smi(FrameSlot::DONE));
        self.forget_locals();
    }

    fn forget_locals(self) {
        (FrameSlot::FIRST_LOCAL..self.0.slot_count() as u32)
            .for_each(|slot| self.0.set(slot, Value::undefined()));
    }
}

impl Runtime {
    /// The frame of a call that is running.
    pub(crate) fn new_saved_frame(&mut self, function: JsFunction) -> SavedFrame {
        let locals = function.shared().ast().expect("only JavaScript suspends").locals.len();
        let frame =
            SavedFrame(self.heap.new_context(Value::undefined(), FrameSlot::FIRST_LOCAL as usize + locals));
        frame.0.set(FrameSlot::Function as u32, function.value());
        frame.send(ResumeMode::Next, Value::undefined());
        frame.forget_locals();
        frame
    }

    /// Runs a suspended call until it suspends again or ends, and gives what it returns then.
    pub fn resume(&mut self, frame: SavedFrame, mode: ResumeMode, value: Value) -> JsResult<Value> {
        frame.send(mode, value);
        self.run(frame.function(), Value::undefined(), frame.value(), &[])
    }
}
