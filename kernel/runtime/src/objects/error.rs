//! Throwing, error objects, and stopping a script for good.

use std::cell::Cell;
use std::rc::Rc;

use syntax::ast::Function;

use crate::heap::{Gc, HeapStruct, InstanceType, Termination, Trace, Value};
use crate::objects::{
    Attributes, Executor, JsFunction, JsObject, JsString, Prototype, Registered, describe_value,
};
use crate::{Runtime, platform};

/// Proof that the runtime holds an exception.
#[derive(Debug)]
pub struct Thrown(());

/// The result of anything that can throw.
pub type JsResult<T> = Result<T, Thrown>;

/// The language's own classes of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// `Error`
    Error,
    /// `EvalError`
    Eval,
    /// `RangeError`: a number or a length that is out of range.
    Range,
    /// `ReferenceError`: a variable that does not exist, or not yet.
    Reference,
    /// `SyntaxError`
    Syntax,
    /// `TypeError`: a value of the wrong kind.
    Type,
    /// `URIError`
    Uri,
}

impl ErrorKind {
    /// What errors of this kind inherit from.
    pub fn prototype(self) -> Prototype {
        match self {
            ErrorKind::Error => Prototype::Error,
            ErrorKind::Eval => Prototype::EvalError,
            ErrorKind::Range => Prototype::RangeError,
            ErrorKind::Reference => Prototype::ReferenceError,
            ErrorKind::Syntax => Prototype::SyntaxError,
            ErrorKind::Type => Prototype::TypeError,
            ErrorKind::Uri => Prototype::UriError,
        }
    }
}

/// A call that was under way, whether or not it was inlined.
#[derive(Clone, Trace)]
pub struct StackEntry {
    /// The function that was running.
    pub function: Rc<Function>,
    /// A byte offset in the function's script. Optimized code does not know it from 4 MiB into a function.
    pub position: Option<u32>,
}

/// Innermost first. An error object keeps one in its internal slot.
#[derive(Clone, Default, Trace)]
pub struct StackTrace(pub Vec<StackEntry>);

impl HeapStruct for StackTrace {}

impl HeapStruct for DeferredStack {
    fn describe(&self) -> String {
        "stack trace".into()
    }
}

impl StackTrace {
    /// How many calls are kept, unless a script asks for more.
    pub const LIMIT: usize = 10;
}

/// A `stack` whose first line is left open until it is read, as in V8: a constructor may yet set `name` or `message`.
#[derive(Trace)]
pub(crate) struct DeferredStack {
    lines: String,
    written: Cell<Option<JsString>>,
}

#[derive(Default, Trace)]
pub(crate) struct ExceptionState {
    pub pending: Option<Value>,
    pub termination: Option<Termination>,
    /// The latest value to be thrown afresh, and where.
    origin: Option<(Value, StackTrace)>,
}

impl JsObject {
    /// Where an error object was made.
    pub fn error_stack(self) -> Option<Gc<StackTrace>> {
        self.value().as_instance_of(InstanceType::Error)?.internal(0).as_native()
    }
}

impl Runtime {
    /// `throw exception`
    pub fn throw(&mut self, exception: Value) -> Thrown {
        self.exception.origin = Some((exception, self.users_calls(1)));
        self.rethrow(exception)
    }

    /// Takes the running code for where a promise's reason comes from, unless more is known of that.
    pub(crate) fn note_origin(&mut self, reason: Value) {
        let is_error = reason.as_object().and_then(JsObject::error_stack).is_some();
        if !is_error && self.throw_site(reason).is_none() {
            self.exception.origin = Some((reason, self.users_calls(1)));
        }
    }

    /// Throws a value that was caught, keeping the place where it was first thrown.
    pub fn rethrow(&mut self, exception: Value) -> Thrown {
        self.exception.pending = Some(exception);
        Thrown(())
    }

    /// For an exception that has come back out of generated code.
    pub(crate) fn still_throwing(&self) -> Thrown {
        Thrown(())
    }

    /// Takes the exception, as a `catch` does. A termination cannot be caught.
    pub fn catch(&mut self, thrown: Thrown) -> JsResult<Value> {
        if self.exception.termination.is_some() {
            Err(thrown)
        } else {
            self.exception.pending.take().ok_or(thrown)
        }
    }

    /// Where `exception` was thrown, if it was the latest.
    pub fn throw_site(&self, exception: Value) -> Option<&StackEntry> {
        self.exception.origin.as_ref().filter(|(latest, _)| *latest == exception)?.1.0.first()
    }

    /// Stops the script for good: no `catch` or `finally` runs.
    pub fn terminate(&mut self, why: Termination) -> Thrown {
        self.terminate_at(why, self.users_calls(StackTrace::LIMIT))
    }

    pub(crate) fn terminate_at(&mut self, why: Termination, stack: StackTrace) -> Thrown {
        self.exception.termination = Some(why);
        self.exception.origin = Some((Value::hole(), stack));
        Thrown(())
    }

    /// Ends a termination, once it has reached the outermost caller. Gives its cause, and where it struck.
    pub fn take_termination(&mut self) -> Option<(Termination, StackTrace)> {
        let why = self.exception.termination.take()?;
        self.roots.signals.withdraw_termination();
        self.exception.pending = None;
        Some((why, self.exception.origin.take().map(|(_, stack)| stack).unwrap_or_default()))
    }

    /// Call before an allocation whose size a script chose. Stops the script if the heap cannot take it, even after a
    /// collection.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> JsResult<()> {
        let exceeds = |rt: &Runtime| rt.heap.would_overflow(bytes);
        if exceeds(self) || self.heap.is_collection_due() {
            self.collect_garbage();
        }
        if exceeds(self) { Err(self.terminate(Termination::HeapExhausted)) } else { Ok(()) }
    }

    /// The same, for so many values.
    #[inline]
    pub fn reserve_values(&mut self, count: u64) -> JsResult<()> {
        self.reserve(platform::size_from(count).saturating_mul(size_of::<Value>()))
    }

    /// Any loop in Rust that a script can make long calls this. It stops for an interrupt, and it is a safepoint: a
    /// collection that is due happens.
    #[inline]
    pub fn poll(&mut self) -> JsResult<()> {
        platform::give_host_a_turn(256);
        if self.heap.is_collection_due() {
            self.collect_garbage();
        }
        self.roots.signals.requested_termination().map_or(Ok(()), |why| Err(self.terminate(why)))
    }

    /// Any recursion in Rust that a script can make deep calls this. It polls too.
    #[inline(always)]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if platform::stack_position() < self.stack_limit { Err(self.stack_overflow()) } else { self.poll() }
    }

    pub(crate) fn stack_overflow(&mut self) -> Thrown {
        self.range_error("Maximum call stack size exceeded")
    }

    /// An error object with a `stack`. The frames of `above` and of all that it called are left out.
    pub fn new_error(
        &mut self,
        prototype: JsObject,
        message: Option<Value>,
        above: Option<JsFunction>,
    ) -> JsObject {
        let error = self.new_instance(InstanceType::Error, prototype);
        self.capture_stack(error, above);
        if let Some(message) = message {
            self.define_value(error, self.names.message, message, Attributes::HIDDEN);
        }
        error
    }

    /// The lines of a `stack`, and the calls of users' functions among them. It starts outside the innermost call
    /// of `above`, and is as long as `Error.stackTraceLimit` allows.
    pub fn describe_stack(&mut self, above: Option<JsFunction>) -> (String, StackTrace) {
        let name = self.name("stackTraceLimit");
        let limit = self
            .registered(Registered::Error)
            .as_object()
            .and_then(|class| class.peek(name)?.value.as_number());
        self.stack_lines(limit.unwrap_or(0.0) as usize, above)
    }

    /// Gives any object a `stack`; see [`Runtime::describe_stack`].
    pub fn capture_stack(&mut self, object: JsObject, above: Option<JsFunction>) {
        let (lines, trace) = self.describe_stack(above);
        self.heap.note_external(lines.len());
        let stack = self.heap.new_native(DeferredStack { lines, written: Cell::new(None) }).value();
        self.define_value(object, self.names.stack, stack, Attributes::HIDDEN | Attributes::DEFERRED);
        if object.instance_type() == InstanceType::Error {
            object.set_internal(0, self.heap.new_native(trace).value());
        }
    }

    /// The text of the [`DeferredStack`] that an object holds.
    pub(crate) fn written_stack(&mut self, object: JsObject, stored: Value) -> Value {
        let stack: Gc<DeferredStack> = stored.as_native().expect("only a stack is deferred");
        let text = stack
            .written
            .get()
            .unwrap_or_else(|| self.heap.new_string(&(self.error_headline(object) + &stack.lines)));
        stack.written.set(Some(text));
        text.value()
    }

    /// An error's `name` and `message`, found without running any getter.
    pub fn error_name_and_message(&self, error: JsObject) -> (String, String) {
        let text_of = |name| {
            let property =
                error.chain().find_map(|link| link.peek(name)).filter(|it| it.attributes.is_plain_data())?;
            Some(
                property
                    .value
                    .as_string()
                    .map_or_else(|| describe_value(property.value), |text| text.to_string()),
            )
        };
        (
            text_of(self.names.name).unwrap_or_else(|| "Error".into()),
            text_of(self.names.message).unwrap_or_default(),
        )
    }

    fn error_headline(&self, error: JsObject) -> String {
        match self.error_name_and_message(error) {
            (name, message) if message.is_empty() => name,
            (name, message) if name.is_empty() => message,
            (name, message) => format!("{name}: {message}"),
        }
    }

    /// Makes an error with a `stack`, and throws it.
    pub fn throw_error(&mut self, kind: ErrorKind, message: impl AsRef<str>) -> Thrown {
        let message = self.heap.new_string(message.as_ref()).value();
        let error = self.new_error(self.prototype(kind.prototype()), Some(message), None);
        self.throw(error.value())
    }

    /// `throw new TypeError(message)`
    pub fn type_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Type, message)
    }

    /// `throw new SyntaxError(message)`
    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Syntax, message)
    }

    /// `throw new RangeError(message)`
    pub fn range_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Range, message)
    }
}
