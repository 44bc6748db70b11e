//! Expressions. Operands are evaluated in the order of their fields.

use std::rc::Rc;

use super::{ArithmeticOp, AstId, CompareOp, Function, Intrinsic, Local, Slot, Span, Stmt, Text, TypeTest};

#[derive(Debug)]
pub struct Expr {
    pub id: AstId,
    pub span: Span,
    /// The byte that stands for this node in positions: its operator, property name or parenthesis.
    pub position: u32,
    pub kind: ExprKind,
}

/// An expression whose value is always `true` or `false`.
pub type Condition = Expr;

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// The receiver as the caller passed it.
    This,
    /// The closure that is running.
    ThisFunction,
    /// The context in which the running closure was created.
    OuterContext,
    /// Inside the callee of a `Call` or `CallWithArray`, the receiver just evaluated: a copy of the top operand.
    Receiver,
    Read(Variable),
    /// Its value is `value`.
    Write {
        variable: Variable,
        value: Box<Expr>,
    },
    ReadGlobal {
        name: Text,
        inside_typeof: bool,
        slot: Slot,
    },
    WriteGlobal {
        name: Text,
        value: Box<Expr>,
        mode: StoreMode,
        slot: Slot,
    },
    /// `object.name`. With `this_value`, as in `super.name`, a getter is called on that instead.
    Get {
        object: Box<Expr>,
        this_value: Option<Box<Expr>>,
        name: Text,
        slot: Slot,
    },
    /// `object[key]`. A private name is a key too.
    GetKeyed {
        object: Box<Expr>,
        key: Box<Expr>,
        slot: Slot,
    },
    Set {
        object: Box<Expr>,
        name: Text,
        value: Box<Expr>,
        mode: StoreMode,
        slot: Slot,
    },
    SetKeyed {
        object: Box<Expr>,
        key: Box<Expr>,
        value: Box<Expr>,
        mode: StoreMode,
        slot: Slot,
    },
    Unary {
        op: ArithmeticOp,
        value: Box<Expr>,
    },
    Binary {
        op: ArithmeticOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        op: CompareOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// The truth test. It is a node so that its feedback has an AST id.
    ToBoolean(Box<Expr>),
    Is {
        test: TypeTest,
        value: Box<Expr>,
    },
    /// The slot is a call's, and remembers the constructor.
    InstanceOf {
        value: Box<Expr>,
        constructor: Box<Expr>,
        slot: Slot,
    },
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
    Conditional {
        test: Box<Condition>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A plain call's receiver is the literal `undefined`.
    Call {
        receiver: Box<Expr>,
        callee: Box<Expr>,
        arguments: Vec<Expr>,
        slot: Slot,
    },
    /// `new`, or with `new_target` a `super(...)` call. `site` holds the allocation site of `new Array`.
    Construct {
        callee: Box<Expr>,
        new_target: Option<Box<Expr>>,
        arguments: Vec<Expr>,
        /// There are no `arguments` here: the constructor passes on those it was given, as a default one does.
        forwards_arguments: bool,
        slot: Slot,
        site: Slot,
    },
    /// An object whose keys are distinct, constant and not array indices. The slot holds its shape.
    Object {
        properties: Vec<(Text, Expr)>,
        slot: Slot,
    },
    /// An array without spread. The slot holds its allocation site.
    Array {
        elements: Vec<Expr>,
        slot: Slot,
    },
    /// The slot holds what all closures of `function` share.
    Closure {
        context: Box<Expr>,
        function: Rc<Function>,
        slot: Slot,
    },
    /// A context whose slots all hold the hole.
    NewContext {
        parent: Box<Expr>,
        slots: u32,
    },
    Intrinsic {
        intrinsic: Intrinsic,
        arguments: Vec<Expr>,
    },
    /// Statements, then a value. The comma operator is one of these.
    Do {
        body: Vec<Stmt>,
        result: Box<Expr>,
    },
    /// Saves the frame in `generator` and returns `value`. Its own value is what the resumer sends.
    Suspend {
        generator: Local,
        value: Box<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Undefined,
    Null,
    Hole,
    Boolean(bool),
    Number(f64),
    String(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoreMode {
    /// An assignment whose failure is ignored.
    Sloppy,
    /// An assignment whose failure throws.
    Strict,
    /// Creates an own property and ignores setters, as a class field or a literal does.
    Define,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Temporaries start with a dot.
    pub name: Text,
    pub location: Location,
    /// The access throws a `ReferenceError` if the variable holds the hole.
    pub check_initialized: bool,
    /// In any one context, once it holds something other than the hole or `undefined` it never changes.
    pub is_written_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Parameter(u32),
    Local(Local),
    /// Slot `index` of the context that is `depth` parents above `base`.
    Context {
        base: ContextBase,
        depth: u32,
        index: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContextBase {
    /// A context that this function made.
    Local(Local),
    /// The closure's own context.
    Outer,
}
