//! Functions that can stop in the middle and go on later, and the frame in which they wait.

/// The sorts of function whose body may suspend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coroutine {
    /// `function*`: a call makes a generator object, and runs none of the body.
    Generator,
    /// `async function`: a call runs the body up to its first `await`, and gives a promise.
    Async,
    /// `async function*`: a generator whose methods give promises.
    AsyncGenerator,
}

impl Coroutine {
    /// What a function with these marks is, unless it is a plain one.
    pub fn of(is_async: bool, has_star: bool) -> Option<Coroutine> {
        match (is_async, has_star) {
            (false, false) => None,
            (false, true) => Some(Coroutine::Generator),
            (true, false) => Some(Coroutine::Async),
            (true, true) => Some(Coroutine::AsyncGenerator),
        }
    }

    /// The name of the constructor of such functions.
    pub fn class_name(self) -> &'static str {
        match self {
            Coroutine::Generator => "GeneratorFunction",
            Coroutine::Async => "AsyncFunction",
            Coroutine::AsyncGenerator => "AsyncGeneratorFunction",
        }
    }
}

/// A suspended call waits in a *saved frame*. That is a context, whose first slots are these. Its locals follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSlot {
    /// While the call runs, the [`ResumeMode`] in which it was resumed. Otherwise [`FrameSlot::SUSPENDED`] or
    /// [`FrameSlot::DONE`].
    State,
    /// The value that the resumer has sent.
    Sent,
    /// The AST id of the `Suspend` statement after which to go on.
    Point,
    /// The closure that was called.
    Function,
}

impl FrameSlot {
    /// The slot of local 0.
    pub const FIRST_LOCAL: u32 = FrameSlot::Function as u32 + 1;
    /// The state of a call that is waiting to be resumed.
    pub const SUSPENDED: i32 = 3;
    /// The state of a call that has returned or thrown.
    pub const DONE: i32 = 4;

    /// What views call it.
    pub fn name(self) -> &'static str {
        match self {
            FrameSlot::State => ".state",
            FrameSlot::Sent => ".sent",
            FrameSlot::Point => ".point",
            FrameSlot::Function => ".function",
        }
    }
}

/// How a suspended call is to go on. As a value, the usual one is `undefined`, so that testing for it needs no feedback.
/// The others are their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    /// The `yield` or `await` gives the value that was sent.
    Next,
    /// The `yield` returns that value, through any `finally`.
    Return = 1,
    /// The `yield` or `await` throws it.
    Throw = 2,
}
