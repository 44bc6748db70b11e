//! The rewriting's log, which `%parse --steps` shows. It is kept only when a function is [retraced](crate::trace::retrace).
//!
//! A node has no AST id until `resolve` gives it one. So while a log is kept, that field says which rewrite made the
//! node: after each rewrite, the nodes of its result that have no stamp yet get the rewrite's number.
//!
//! ```text
//! x += 1      rewrite 1  `1`         Literal¹
//!             rewrite 2  `x += 1`    Write²(Binary²(Read², Literal¹))
//! ```

use std::cell::RefCell;
use std::rc::Rc;

use oxc_ast::ast::{Expression, Statement};
use oxc_syntax::operator::AssignmentOperator;
use rustc_hash::FxHashMap;

use super::scope::Alias;
use super::{At, BindingKind, Lowerer};
use crate::ast::*;
use crate::trace::{DeclaredScope, Named, Origin, Rewrite, Trace};

/// What has been noted so far about one function.
pub(crate) struct Log {
    span: Span,
    kind: FunctionKind,
    /// Those of its inner functions too. Each has the outermost scope of its own function.
    rewrites: Vec<(usize, Rewrite)>,
    scope_spans: FxHashMap<usize, Span>,
    pub trace: Trace,
}

impl Log {
    pub fn of(function: &Function) -> Rc<RefCell<Log>> {
        let (rewrites, scope_spans, trace) = Default::default();
        Rc::new(Log { span: function.span, kind: function.kind, rewrites, scope_spans, trace }.into())
    }
}

/// What has been rewritten.
#[derive(Clone, Copy)]
pub enum Written<'w, 'a> {
    Statement(&'w Statement<'a>),
    Value(&'w Expression<'a>),
    /// An expression of which only the truth matters.
    Test(&'w Expression<'a>),
    /// One whose value is not used.
    Effect(&'w Expression<'a>),
}

/// Stamps a node, unless it has been, and the new nodes under it. Says whether it was new.
fn stamp(mut node: NodeMut, number: AstId) -> bool {
    let id = match &mut node {
        NodeMut::Expr(expr) => &mut expr.id,
        NodeMut::Stmt(stmt) => &mut stmt.id,
    };
    let is_new = *id == AstId::default();
    if is_new {
        *id = number;
        node.for_each_child(|_, child| _ = stamp(child, number));
    }
    is_new
}

impl Lowerer<'_> {
    /// Notes that an expression has become `made`.
    #[inline]
    pub fn note_expression(&self, written: Written, made: &mut Expr) {
        if self.log.is_some() {
            let why = reason_for_node(written, made);
            self.note_rewrite(written, why, &mut |number| {
                Vec::from_iter(stamp(NodeMut::Expr(made), number).then(|| Node::Expr(made).kind()))
            });
        }
    }

    /// Notes that something has become these statements.
    #[inline]
    pub fn note_statements(&self, written: Written, made: &mut [Stmt]) {
        if self.log.is_some() {
            self.note_rewrite(written, None, &mut |number| {
                let new =
                    |stmt: &mut Stmt| stamp(NodeMut::Stmt(stmt), number).then(|| Node::Stmt(stmt).kind());
                made.iter_mut().filter_map(new).collect()
            });
        }
    }

    /// `stamp` gives the kinds of the outermost new nodes.
    #[cold]
    fn note_rewrite(
        &self,
        written: Written,
        why: Option<&'static str>,
        stamp: &mut dyn FnMut(AstId) -> Vec<&'static str>,
    ) {
        let Some(mut log) = self.log.as_ref().map(|log| log.borrow_mut()) else { return };
        let (span, is_outermost) = match written {
            Written::Statement(it) => (At::of(it).span, true),
            Written::Value(it) | Written::Test(it) | Written::Effect(it) => {
                (At::of(it).span, matches!(it, Expression::ChainExpression(_)))
            }
        };
        if span.start < log.span.start || span.end > log.span.end {
            return;
        }
        let made = stamp(AstId(log.rewrites.len() as u32 + 1));
        // These two only hand on what was made for the expression in them.
        let hands_on =
            matches!(written, Written::Test(_) | Written::Statement(Statement::ExpressionStatement(_)));
        if !(hands_on && made.is_empty()) {
            let rewrite = Rewrite { span, is_outermost, made, why: why.unwrap_or_else(|| reason(written)) };
            log.rewrites.push((self.function.scope.0, rewrite));
        }
    }

    /// Notes the text of the scope that is being left.
    pub fn note_scope(&self, at: At) {
        if let Some(log) = &self.log {
            log.borrow_mut().scope_spans.insert(self.scope.0, at.span);
        }
    }

    /// If this is the function that is being retraced, reads the stamps in its body, and its scopes.
    pub fn note_function(&self, body: &[Stmt], at: At) {
        let Some(mut log) = self.log.as_ref().map(|log| log.borrow_mut()) else { return };
        if (log.span, log.kind) != (at.span, self.function.kind) {
            return;
        }
        let (own, mut trace) = (self.function.scope, Trace::default());
        let mut rewrite_of = FxHashMap::default();
        for (number, (function, rewrite)) in (1..).zip(std::mem::take(&mut log.rewrites)) {
            if function == own.0 {
                rewrite_of.insert(AstId(number), trace.rewrites.len());
                trace.rewrites.push(rewrite);
            }
        }
        let mut pending: Vec<_> = body.iter().rev().map(|stmt| (Node::Stmt(stmt), None)).collect();
        while let Some((node, inherited)) = pending.pop() {
            let rewrite = rewrite_of.get(&node.id()).copied().or(inherited);
            let variable = match node {
                Node::Expr(Expr {
                    kind: ExprKind::Read(variable) | ExprKind::Write { variable, .. },
                    ..
                }) => {
                    if let Location::Local(Local(binding)) = variable.location {
                        Some(binding)
                    } else {
                        None
                    }
                }
                _ => None,
            };
            trace.variables.extend(variable.map(|binding| (binding, self.named(binding))));
            trace.origins.push(Origin { rewrite, kind: node.kind(), variable });
            let first_child = pending.len();
            node.for_each_child(|_, child| pending.push((child, rewrite)));
            pending[first_child..].reverse();
        }
        for (id, scope) in
            self.scopes.iter().enumerate().skip(own.0).filter(|(_, scope)| scope.function == own)
        {
            let variables: Vec<u32> = scope.bindings.iter().map(|binding| binding.0).collect();
            trace.variables.extend(variables.iter().map(|&binding| (binding, self.named(binding))));
            let span = log.scope_spans.get(&id).copied().unwrap_or(at.span);
            trace.scopes.push(DeclaredScope { span, variables, context_slots: scope.context_slots });
        }
        log.trace = trace;
    }

    fn named(&self, binding: u32) -> Named {
        let binding = &self.bindings[binding as usize];
        let parameter = if let Some(Alias::Parameter(index)) = binding.alias { Some(index) } else { None };
        Named {
            name: binding.name.clone(),
            parameter,
            context_slot: binding.slot,
            is_outer: self.scopes[binding.scope.0].function != self.function.scope,
            is_implicit: parameter.is_none()
                && (binding.alias.is_some()
                    || matches!(binding.kind, BindingKind::Preset | BindingKind::FunctionName)),
            is_checked: binding.is_checked,
        }
    }
}

/// Why something is rewritten as it is: what follows "since". It is empty if the core has the same node.
fn reason(written: Written) -> &'static str {
    match written {
        Written::Statement(statement) => reason_for_statement(statement),
        Written::Test(Expression::LogicalExpression(_)) => {
            "only its truth is wanted, and no value need be kept"
        }
        Written::Test(_) => "a test needs true or false, and this value may be anything",
        Written::Effect(Expression::UpdateExpression(_)) => {
            "its old value is not used, and so need not be kept"
        }
        Written::Effect(_) => "its value is not used, and so a statement will do",
        Written::Value(expression) => reason_for_value(expression),
    }
}

/// A name or an operator can become several things, so its reason goes by what it has become.
fn reason_for_node(written: Written, made: &Expr) -> Option<&'static str> {
    use Expression::{BinaryExpression, Identifier, UnaryExpression};
    let Written::Value(it @ (Identifier(_) | BinaryExpression(_) | UnaryExpression(_))) = written else {
        return None;
    };
    Some(match made.kind {
        ExprKind::Read(_) => "a scope around it declares that name",
        ExprKind::ReadGlobal { .. } => "no function around it declares that name",
        ExprKind::Literal(_) => "its value is the same in every program",
        ExprKind::Is { .. } => "a test for one kind of value needs no feedback",
        ExprKind::Binary { .. } | ExprKind::Unary { .. } => {
            "it is arithmetic, and its stub will record the types"
        }
        ExprKind::Compare { .. } => "it is a comparison, and its stub will record the types",
        ExprKind::Not(_) if matches!(it, BinaryExpression(_)) => {
            "the core has only equality, and negates that"
        }
        ExprKind::Intrinsic { .. } => "the core has no node for it, and asks the runtime",
        _ => return None,
    })
}

fn reason_for_statement(statement: &Statement) -> &'static str {
    use Statement::*;
    match statement {
        WhileStatement(_) => "the core has one kind of loop",
        ForStatement(_) => {
            "the core has one kind of loop: the start goes before it, and the update is its `next`"
        }
        DoWhileStatement(_) => "the core's loop tests first, so this test goes at the end, with a `Break`",
        ForInStatement(_) => "`for-in` is a loop over a list of keys, made beforehand",
        ForOfStatement(_) => "`for-of` counts through a plain array, and uses the iterator of anything else",
        VariableDeclaration(_) => "its scope knows the names already, and only the assignments are left",
        FunctionDeclaration(_) => "it is hoisted: the closure is made at the start of its scope",
        ClassDeclaration(_) => "the core has no classes, only closures and calls of the runtime",
        BlockStatement(_) => "the core has no scopes, only statements in order",
        TryStatement(it) if it.finalizer.is_some() => {
            "`finally` is a handler, and a token that says how to go on"
        }
        SwitchStatement(_) => "each `case` is an ordinary `===`",
        BreakStatement(_) | ContinueStatement(_) | LabeledStatement(_) => {
            "the core names each target by a number"
        }
        ExpressionStatement(_) => "its value is dropped",
        EmptyStatement(_) | DebuggerStatement(_) => "it does nothing",
        _ => "",
    }
}

fn reason_for_value(expression: &Expression) -> &'static str {
    use Expression::*;
    match expression {
        AssignmentExpression(it) if it.operator != AssignmentOperator::Assign => {
            "the core has no compound assignment: it reads, operates and writes"
        }
        AssignmentExpression(it) if it.left.is_assignment_target_pattern() => {
            "a pattern is a series of loads and writes"
        }
        AssignmentExpression(_) => "the core has a node for each kind of place",
        UpdateExpression(_) => "the core has no `++` or `--` on a place: it reads, operates and writes",
        LogicalExpression(_) => "its right side runs only if the left does not decide it",
        SequenceExpression(_) => "all but its last part are statements",
        ChainExpression(_) => "each `?.` is a test for `null` and `undefined`",
        CallExpression(_) => "every call in the core spells out its receiver",
        StaticMemberExpression(_) => "the name is fixed, and an inline cache can remember where it is",
        ComputedMemberExpression(_) => "what the key is decides which kind of inline cache is needed",
        PrivateFieldExpression(_) => "a private name is a key that the class keeps in a variable",
        TemplateLiteral(_) => "the core has no templates: the parts are made strings, and added",
        TaggedTemplateExpression(_) => "a tag is a function that is called with the parts",
        FunctionExpression(_) | ArrowFunctionExpression(_) => {
            "its body is another function, with an AST of its own"
        }
        ClassExpression(_) => "the core has no classes, only closures and calls of the runtime",
        ThisExpression(_) | NewTarget(_) => {
            "it is treated as a variable, which an arrow function can capture"
        }
        RegExpLiteral(_) => "each evaluation makes a new object",
        YieldExpression(_) => "the frame is saved here, and may be resumed with a value, a throw or a return",
        _ => "",
    }
}
