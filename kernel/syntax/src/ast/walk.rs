//! Visiting a node's children, in the order in which they stand in the tree.

use super::{AstId, Expr, ExprKind, Function, Span, Stmt, StmtKind};

/// A statement or an expression.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    /// A node that gives a value.
    Expr(&'a Expr),
    /// A node that gives none.
    Stmt(&'a Stmt),
}

/// A node of a tree that is still being built.
pub(crate) enum NodeMut<'a> {
    Expr(&'a mut Expr),
    Stmt(&'a mut Stmt),
}

/// The body of `for_each_child`, for shared and for mutable nodes.
macro_rules! visit_children {
    ($node:ident, $visit:ident, $Node:ident, $iter:ident $(, $mutable:tt)?) => {
        match $node {
            $Node::Expr(expr) => match &$($mutable)? expr.kind {
                ExprKind::Literal(_)
                | ExprKind::This
                | ExprKind::ThisFunction
                | ExprKind::OuterContext
                | ExprKind::Receiver
                | ExprKind::Read(_)
                | ExprKind::ReadGlobal { .. } => {}
                ExprKind::Write { value, .. }
                | ExprKind::WriteGlobal { value, .. }
                | ExprKind::Unary { value, .. }
                | ExprKind::ToBoolean(value)
                | ExprKind::Is { value, .. }
                | ExprKind::Not(value) => $visit("", $Node::Expr(value)),
                ExprKind::Get { object, this_value, .. } => {
                    $visit("", $Node::Expr(object));
                    this_value.$iter().for_each(|value| $visit("this", $Node::Expr(value)));
                }
                ExprKind::GetKeyed { object, key, .. } => {
                    $visit("object", $Node::Expr(object));
                    $visit("key", $Node::Expr(key));
                }
                ExprKind::Set { object, value, .. } => {
                    $visit("object", $Node::Expr(object));
                    $visit("value", $Node::Expr(value));
                }
                ExprKind::SetKeyed { object, key, value, .. } => {
                    $visit("object", $Node::Expr(object));
                    $visit("key", $Node::Expr(key));
                    $visit("value", $Node::Expr(value));
                }
                ExprKind::Binary { left, right, .. }
                | ExprKind::Compare { left, right, .. }
                | ExprKind::InstanceOf { value: left, constructor: right, .. }
                | ExprKind::And(left, right)
                | ExprKind::Or(left, right) => {
                    $visit("", $Node::Expr(left));
                    $visit("", $Node::Expr(right));
                }
                ExprKind::Conditional { test, then, otherwise } => {
                    $visit("test", $Node::Expr(test));
                    $visit("then", $Node::Expr(then));
                    $visit("else", $Node::Expr(otherwise));
                }
                ExprKind::Call { receiver, callee, arguments, .. } => {
                    $visit("receiver", $Node::Expr(receiver));
                    $visit("callee", $Node::Expr(callee));
                    arguments.$iter().for_each(|argument| $visit("", $Node::Expr(argument)));
                }
                ExprKind::Construct { callee, new_target, arguments, .. } => {
                    $visit("callee", $Node::Expr(callee));
                    new_target.$iter().for_each(|target| $visit("new.target", $Node::Expr(target)));
                    arguments.$iter().for_each(|argument| $visit("", $Node::Expr(argument)));
                }
                ExprKind::Object { properties, .. } => {
                    properties.$iter().for_each(|(_, value)| $visit("", $Node::Expr(value)));
                }
                ExprKind::Array { elements: operands, .. } | ExprKind::Intrinsic { arguments: operands, .. } => {
                    operands.$iter().for_each(|operand| $visit("", $Node::Expr(operand)));
                }
                ExprKind::Closure { context, .. } => $visit("context", $Node::Expr(context)),
                ExprKind::NewContext { parent, .. } => $visit("parent", $Node::Expr(parent)),
                ExprKind::Do { body, result } => {
                    body.$iter().for_each(|stmt| $visit("", $Node::Stmt(stmt)));
                    $visit("result", $Node::Expr(result));
                }
            },
            $Node::Stmt(stmt) => match &$($mutable)? stmt.kind {
                StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Resume { .. } => {}
                StmtKind::Expression(value)
                | StmtKind::Return(value)
                | StmtKind::Throw { value, .. }
                | StmtKind::Suspend { value, .. } => {
                    $visit("", $Node::Expr(value));
                }
                StmtKind::Block { body, .. } => body.$iter().for_each(|stmt| $visit("", $Node::Stmt(stmt))),
                StmtKind::If { test, then, otherwise } => {
                    $visit("test", $Node::Expr(test));
                    $visit("then", $Node::Stmt(then));
                    otherwise.$iter().for_each(|stmt| $visit("else", $Node::Stmt(stmt)));
                }
                StmtKind::Loop { test, body, next, .. } => {
                    test.$iter().for_each(|test| $visit("test", $Node::Expr(test)));
                    $visit("body", $Node::Stmt(body));
                    next.$iter().for_each(|stmt| $visit("next", $Node::Stmt(stmt)));
                }
                StmtKind::Switch { cases, .. } => {
                    for case in cases {
                        let role = if case.test.is_some() { "then" } else { "default" };
                        case.test.$iter().for_each(|test| $visit("case", $Node::Expr(test)));
                        $visit(role, $Node::Stmt(&$($mutable)? case.body));
                    }
                }
                StmtKind::TryCatch { body, handler, .. } => {
                    $visit("try", $Node::Stmt(body));
                    $visit("catch", $Node::Stmt(handler));
                }
            },
        }
    };
}

impl<'a> Node<'a> {
    /// Its number. Statements and expressions are numbered together.
    pub fn id(self) -> AstId {
        match self {
            Node::Expr(expr) => expr.id,
            Node::Stmt(stmt) => stmt.id,
        }
    }

    /// The text that it was made from.
    pub fn span(self) -> Span {
        match self {
            Node::Expr(expr) => expr.span,
            Node::Stmt(stmt) => stmt.span,
        }
    }

    /// Calls `visit` with each child and its role, which is empty where order alone says it.
    /// The function of a `Closure` is not a child.
    pub fn for_each_child(self, mut visit: impl FnMut(&'static str, Node<'a>)) {
        visit_children!(self, visit, Node, iter)
    }

    /// Visits this node and everything below it, parents first: the order of AST ids.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        self.for_each_child(|_, child| child.walk(visit));
    }
}

impl<'a> NodeMut<'a> {
    pub(crate) fn for_each_child(self, mut visit: impl FnMut(&'static str, NodeMut<'a>)) {
        visit_children!(self, visit, NodeMut, iter_mut, mut)
    }
}

impl Function {
    /// Visits every node of the body, in the order of AST ids. Inner functions are not entered.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(Node<'a>)) {
        self.body.iter().for_each(|stmt| Node::Stmt(stmt).walk(&mut visit));
    }
}
