//! Functions and scripts.

use std::rc::Rc;

use super::{
    AstId, Coroutine, Expr, ExprKind, Intrinsic, Local, Node, Slot, SlotKind, Source, Span, Stmt, Text,
};
pub use crate::lower::EvalSite;

/// A function literal or a script, ready for either compiler.
#[derive(Debug)]
pub struct Function {
    /// Its own name, or the one the language infers: the value of its `name` property.
    pub name: Text,
    /// What views call it, such as `Point.norm` for `Point.prototype.norm = function…`.
    pub display_name: String,
    /// Where that comes from.
    pub named_by: NamedBy,
    /// How it may be called.
    pub kind: FunctionKind,
    /// Whether it is a generator or async, or a script that awaits.
    pub coroutine: Option<Coroutine>,
    /// Its `Suspend` statements, ascending.
    pub suspensions: Vec<AstId>,
    /// Whether it is strict code, by its own directive or by where it stands.
    pub is_strict: bool,
    /// The file or cell that its spans are in.
    pub source: Rc<Source>,
    /// The text that `toString` returns. Positions count from its start.
    pub span: Span,
    /// The names of the parameters that the caller pads to; a rest parameter is not one of them.
    pub parameters: Vec<Text>,
    /// The value of its `length` property.
    pub length: u32,
    /// By [`Local`]. Each starts as `undefined`.
    pub locals: Vec<LocalInfo>,
    /// The local that receives `new.target` before the body runs.
    pub new_target: Option<Local>,
    /// Begins with the set-up of contexts, `this`, `arguments` and hoisted functions. Ends in a return.
    pub body: Vec<Stmt>,
    /// The kind of each element of the feedback vector.
    pub slot_kinds: Vec<SlotKind>,
    /// The name that each global load's slot stands for, in slot order.
    pub global_names: Vec<(Slot, Text)>,
    /// One more than the largest AST id.
    pub id_count: u32,
    /// Nodes as written, before any rewriting: what inlining budgets count.
    pub node_count: u32,
    /// How many properties it visibly gives `this`.
    pub expected_fields: u32,
    /// The positions of its `new` and `super(...)` calls, ascending. No frame says how it was called, so a stack
    /// trace asks the caller.
    pub constructions: Vec<u32>,
    /// The fields and static blocks of a class that it runs.
    pub initializers: Vec<Span>,
    /// What each of its direct `eval`s can see.
    pub eval_sites: Vec<EvalSite>,
    /// What keeps it in baseline code, if anything in its text does.
    pub obstacle: Option<Obstacle>,
}

/// Syntax that hides what a function's names mean until it runs. Crankshaft refused such a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A direct `eval`.
    Eval,
    /// A `with` statement.
    With,
}

/// What one local of a frame is for.
#[derive(Clone, Debug)]
pub struct LocalInfo {
    /// What views call it. A temporary's starts with a dot, so that it cannot be taken for a variable's.
    pub name: Text,
    /// Whether the rewriting made it up, as it does for a context or for the iterator of a `for-of`.
    pub is_temporary: bool,
}

/// Where the name that views give a function comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedBy {
    /// The language: it is declared with a name, or stored in a variable or a literal's property.
    Language,
    /// The class or object that it is a member of, as in `Point.norm`.
    Owner,
    /// Some other place, as in `this.norm = function…`, or a class's initializer. No command finds it by that.
    Place,
    /// Nothing. Views call it `(anonymous)`.
    Nothing,
}

impl Function {
    /// The name that its place in the source gives it, if any does.
    pub fn inferred_name(&self) -> Option<&str> {
        (self.kind != FunctionKind::Script && self.named_by != NamedBy::Nothing).then_some(&self.display_name)
    }

    /// Whether the operation at `position` loads the property of this name.
    pub fn loads_at(&self, position: u32, wanted: &str) -> bool {
        let mut found = false;
        self.walk(|node| {
            if let Node::Expr(Expr { position: at, kind: ExprKind::Get { name, .. }, .. }) = node {
                found |= *at == position && *name == wanted.into();
            }
        });
        found
    }

    /// The source of the value that the operation at `position` tries to call, construct or iterate: the `o.f` of
    /// "o.f is not a function". `None` if there is no such operation, or its text would not help.
    pub fn culprit(&self, position: u32) -> Option<&str> {
        const LONGEST: usize = 80;
        let mut found = None;
        self.walk(|node| {
            let Node::Expr(expr) = node else { return };
            if expr.position != position || found.is_some() {
                return;
            }
            found = match &expr.kind {
                ExprKind::Call { callee, .. } | ExprKind::Construct { callee, .. } => Some(callee.span),
                ExprKind::Intrinsic { intrinsic, arguments } => match intrinsic {
                    Intrinsic::CallWithArray => Some(arguments[1].span),
                    Intrinsic::ConstructWithArray => Some(arguments[0].span),
                    Intrinsic::GetIterator
                    | Intrinsic::GetAsyncIterator
                    | Intrinsic::OpenCursor
                    | Intrinsic::AppendIterable => Some(expr.span),
                    _ => None,
                },
                _ => None,
            };
        });
        found.map(|span| self.source.slice(span)).filter(|text| text.len() <= LONGEST && !text.contains('\n'))
    }
}

/// The sorts of function that differ in how they are called or constructed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// The top level of a file, a cell or an `eval`.
    Script,
    /// Declared with `function`: it can be called and constructed.
    Ordinary,
    /// It takes `this`, `arguments` and `new.target` from around it.
    Arrow,
    /// A method, accessor or field initializer; or a coroutine that is no arrow, since that cannot be constructed either.
    Method,
    /// That of a class with no `extends`. Its caller allocates `this`.
    BaseConstructor,
    /// That of a class with `extends`. It has no `this` until `super(...)` returns.
    DerivedConstructor,
}

/// A parsed file or cell. Its function returns the value of the last expression statement.
#[derive(Debug)]
pub struct Script {
    /// The top-level code.
    pub function: Rc<Function>,
    /// The globals to create before it runs.
    pub declarations: Vec<Declaration>,
    /// The modules to run before it, if it is a cell.
    pub imports: super::Imports,
}

/// The parsed text of an `eval`.
#[derive(Debug)]
pub struct EvalCode {
    /// Its declarations are the `var`s and functions that become globals.
    pub script: Script,
    /// The functions in its blocks, each of which is also a global `var` if it can be.
    pub block_functions: Vec<Text>,
}

/// A name that a script declares at its top level.
#[derive(Debug)]
pub struct Declaration {
    /// The name of the global.
    pub name: Text,
    /// What it may clash with, and whether it may be assigned.
    pub kind: DeclarationKind,
    /// Where an error about a clash points.
    pub span: Span,
}

/// How a global was declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A property of the global object, which starts as `undefined`.
    Var,
    /// A property of the global object, which has its value before any statement runs.
    Function,
    /// `let` or `class`.
    Let,
    /// As `Let`, and it cannot be assigned.
    Const,
}
