//! Statements.

use super::{AstId, Condition, Expr, Label, Local, Span};

#[derive(Debug)]
pub struct Stmt {
    pub id: AstId,
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    Expression(Expr),
    Block {
        label: Option<Label>,
        body: Vec<Stmt>,
    },
    If {
        test: Condition,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    /// Every loop of the language: `test`, `body`, `next`, and round again. `Continue` goes to `next`.
    Loop {
        label: Label,
        test: Option<Condition>,
        body: Box<Stmt>,
        next: Vec<Stmt>,
    },
    /// Tries each case's test in order, then falls through the bodies from the one that matched.
    Switch {
        label: Label,
        cases: Vec<Case>,
    },
    Break(Label),
    Continue(Label),
    Return(Expr),
    /// A rethrow, as at the end of a `finally`, keeps the position of the first throw.
    Throw {
        value: Expr,
        is_rethrow: bool,
    },
    /// `finally` is this too: each way out stores a token, and after the cleanup the token picks the way on.
    TryCatch {
        body: Box<Stmt>,
        exception: Local,
        handler: Box<Stmt>,
    },
}

#[derive(Debug)]
pub struct Case {
    /// The whole comparison with the switch's value; `None` for `default`.
    pub test: Option<Condition>,
    pub body: Stmt,
}
