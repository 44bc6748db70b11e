//! Statements.

use super::{AstId, Condition, Expr, Label, Local, Span};

/// A statement, and where it stands in its function.
#[derive(Debug)]
pub struct Stmt {
    /// Its number, by which bailout points and on-stack replacement name it.
    pub id: AstId,
    /// The text that it was made from.
    pub span: Span,
    /// What it does, and its parts.
    pub kind: StmtKind,
}

/// The kinds of statement that are left after rewriting.
#[derive(Debug)]
pub enum StmtKind {
    /// Evaluates an expression, and drops its value.
    Expression(Expr),
    /// Statements in order. It opens no scope: variables have their homes already.
    Block {
        /// There if a `Break` may leave the block.
        label: Option<Label>,
        /// The statements.
        body: Vec<Stmt>,
    },
    /// Runs one of two statements.
    If {
        /// Picks which.
        test: Condition,
        /// Runs if it holds.
        then: Box<Stmt>,
        /// Runs if it does not.
        otherwise: Option<Box<Stmt>>,
    },
    /// Every loop of the language: `test`, `body`, `next`, and round again. `Continue` goes to `next`.
    Loop {
        /// What its `Break`s and `Continue`s name.
        label: Label,
        /// Ends the loop by being false. Without one, only a jump does.
        test: Option<Condition>,
        /// Runs once in each iteration.
        body: Box<Stmt>,
        /// Ends each iteration, as the `i++` of a `for` does.
        next: Vec<Stmt>,
    },
    /// Tries each case's test in order, then falls through the bodies from the one that matched.
    Switch {
        /// What its `Break`s name.
        label: Label,
        /// In the order written, wherever `default` stands.
        cases: Vec<Case>,
    },
    /// Jumps to the end of the enclosing statement with this label.
    Break(Label),
    /// Jumps to the `next` part of the enclosing loop with this label.
    Continue(Label),
    /// Leaves the function. Any `finally` on the way has been written out before it.
    Return(Expr),
    /// A rethrow, as at the end of a `finally`, keeps the position of the first throw.
    Throw {
        /// The exception.
        value: Expr,
        /// Whether it passes on one that was caught.
        is_rethrow: bool,
    },
    /// `finally` is this too: each way out stores a token, and after the cleanup the token picks the way on.
    TryCatch {
        /// The statements that are watched.
        body: Box<Stmt>,
        /// The local that receives what was thrown.
        exception: Local,
        /// Runs only after a throw.
        handler: Box<Stmt>,
    },
    /// Copies the locals to a saved frame, and returns. It never stands inside an expression.
    Suspend {
        /// The local that holds the [saved frame](super::FrameSlot).
        frame: Local,
        /// What the caller or the resumer gets.
        value: Expr,
    },
    /// Begins every function that suspends. If the call was given a saved frame, it copies the locals back, and goes
    /// on after the `Suspend` that saved them.
    Resume {
        /// The local that has received `new.target`: the saved frame, or `undefined`.
        frame: Local,
    },
}

/// One clause of a `switch`.
#[derive(Debug)]
pub struct Case {
    /// The whole comparison with the switch's value; `None` for `default`.
    pub test: Option<Condition>,
    /// Runs on into the next clause, unless it jumps.
    pub body: Stmt,
}
