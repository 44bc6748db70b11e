//! Throwing, error objects, and stopping a script for good.

use std::fmt;
use std::rc::Rc;

use syntax::ast::Function;

use crate::{Attributes, Gc, InstanceType, JsObject, Prototype, Runtime, Value, describe_value, platform};

/// Proof that the runtime holds an exception.
#[derive(Debug)]
pub struct Thrown(());

pub type JsResult<T> = Result<T, Thrown>;

/// Why a script is being stopped. No `catch` or `finally` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Interrupted = 1,
    HeapExhausted,
    /// The simulator met what would have crashed a processor; [`Runtime::fault`] says what.
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Error,
    Eval,
    Range,
    Reference,
    Syntax,
    Type,
    Uri,
}

impl ErrorKind {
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
#[derive(Clone)]
pub struct StackEntry {
    pub function: Rc<Function>,
    /// A byte offset in the function's script.
    pub position: u32,
}

/// Innermost first. An error object keeps one in its internal slot.
#[derive(Clone, Default)]
pub struct StackTrace(pub Vec<StackEntry>);

crate::trace_fields!(StackTrace:);

impl StackTrace {
    pub const LIMIT: usize = 10;
}

impl fmt::Display for StackTrace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|StackEntry { function, position }| {
            let (line, column) = function.source.line_and_column(*position);
            write!(out, "\n    at {} ({}:{line}:{column})", function.display_name, function.source.name)
        })
    }
}

#[derive(Default)]
pub(crate) struct ExceptionState {
    pub pending: Option<Value>,
    pub termination: Option<Termination>,
    /// The latest value to be thrown afresh, and where.
    origin: Option<(Value, StackTrace)>,
}

crate::trace_fields!(ExceptionState: pending, origin);

impl JsObject {
    /// Where an error object was made.
    pub fn error_stack(self) -> Option<Gc<StackTrace>> {
        self.value().as_instance_of(InstanceType::Error)?.internal(0).as_native()
    }
}

impl Runtime {
    pub fn throw(&mut self, exception: Value) -> Thrown {
        self.exception.origin = Some((exception, self.stack_trace(1, None)));
        self.rethrow(exception)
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

    pub fn terminate(&mut self, why: Termination) -> Thrown {
        self.terminate_at(why, self.stack_trace(StackTrace::LIMIT, None))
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

    /// Any loop in Rust that a script can make long calls this.
    #[inline]
    pub fn poll(&mut self) -> JsResult<()> {
        self.roots.signals.requested_termination().map_or(Ok(()), |why| Err(self.terminate(why)))
    }

    /// Any recursion in Rust that a script can make deep calls this. It polls too.
    #[inline]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if platform::stack_position() < self.stack_limit { Err(self.stack_overflow()) } else { self.poll() }
    }

    pub(crate) fn stack_overflow(&mut self) -> Thrown {
        self.range_error("Maximum call stack size exceeded")
    }

    /// An error object with a `stack`. The frames of `new_target` and the constructors it called are left out.
    pub fn new_error(&mut self, prototype: JsObject, message: Option<Value>, new_target: Value) -> JsObject {
        let error = self.new_instance(InstanceType::Error, prototype);
        self.define_value(error, self.names.stack, Value::undefined(), Attributes::HIDDEN);
        if let Some(message) = message {
            self.define_value(error, self.names.message, message, Attributes::HIDDEN);
        }
        self.capture_stack(error, new_target);
        error
    }

    /// Gives any object a `stack`, leaving out the frames down to the innermost call of `above`, if there is one.
    pub fn capture_stack(&mut self, object: JsObject, above: Value) {
        let trace =
            self.stack_trace(StackTrace::LIMIT, above.as_function().map(|function| function.shared()));
        let stack = self.new_string(&format!("{}{trace}", self.error_headline(object))).value();
        self.define_value(object, self.names.stack, stack, Attributes::HIDDEN);
        if object.instance_type() == InstanceType::Error {
            object.set_internal(0, self.new_native(trace).value());
        }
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
            (name, message) => format!("{name}: {message}"),
        }
    }

    pub fn throw_error(&mut self, kind: ErrorKind, message: impl AsRef<str>) -> Thrown {
        let message = self.new_string(message.as_ref()).value();
        let error = self.new_error(self.prototype(kind.prototype()), Some(message), Value::undefined());
        self.throw(error.value())
    }

    pub fn type_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Type, message)
    }

    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Syntax, message)
    }

    pub fn range_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(ErrorKind::Range, message)
    }
}
