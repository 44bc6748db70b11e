//! How one function was parsed, for `%parse --steps`.
//!
//! Nothing of this is kept when a script is loaded. Parsing depends on the text alone, so [`retrace`] parses the
//! script again: oxc hands over its tokens and its tree, and the rewriting keeps a log.

use std::collections::BTreeMap;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::Program;
use oxc_parser::Kind;
use oxc_semantic::SemanticBuilder;
use oxc_span::GetSpan;
use oxc_syntax::precedence::{GetPrecedence, Precedence};
use rustc_hash::FxHashMap;

use crate::Goal;
use crate::ast::{Expr, ExprKind, Function, Node, Span, Text};
use crate::lower::{self, log::Log};

/// Each stage's account of a function.
#[derive(Default)]
pub struct Trace {
    /// What the lexer cut its text into.
    pub tokens: Vec<(Span, TokenClass)>,
    /// The parser's tree, in preorder.
    pub written: Vec<WrittenNode>,
    /// In the order in which they were finished.
    pub rewrites: Vec<Rewrite>,
    /// For each node of the core AST, in the order of AST ids.
    pub origins: Vec<Origin>,
    /// Its own scopes, from the outside in.
    pub scopes: Vec<DeclaredScope>,
    /// The variables that it declares or uses, by their numbers in the script.
    pub variables: BTreeMap<u32, Named>,
}

/// What sort of token it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenClass {
    /// A reserved word.
    Keyword,
    /// A word that is a keyword in some places, such as `let` and `of`.
    Contextual,
    /// Any other word.
    Name,
    /// `#x`.
    PrivateName,
    /// `1.5e3`.
    Number,
    /// `"text"`.
    String,
    /// A template's text, up to its end or its next `${`.
    Template,
    /// `/a+/g`.
    RegExp,
    /// `/` or `/=`, where they do not start a regular expression.
    Division,
    /// Any other operator, bracket or separator.
    Punctuator,
}

/// A node of the tree as written.
pub struct WrittenNode {
    /// The index of its parent.
    pub parent: Option<usize>,
    /// oxc's name for it, such as `ForOfStatement`.
    pub kind: String,
    /// Its operator, if it has one.
    pub operator: &'static str,
    /// Its text.
    pub span: Span,
    /// If it and its parent are both binary operators, why it is the inner one.
    pub grouping: Option<Grouping>,
}

/// Why one operator's result is another's operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    /// `a + b * c`.
    BindsTighter,
    /// `a - b - c`, or `a ** b ** c`.
    Associates,
    /// `(a + b) * c`.
    Parentheses,
}

/// One piece of the tree as written becoming core nodes.
pub struct Rewrite {
    /// The piece.
    pub span: Span,
    /// Which of the nodes with just that text it is: the outermost, or else the innermost.
    pub is_outermost: bool,
    /// The kinds of the outermost nodes that it made.
    pub made: Vec<&'static str>,
    /// What follows "since"; empty if the core has the same node.
    pub why: &'static str,
}

/// A core node as it was before `resolve`.
pub struct Origin {
    /// The index of the rewrite that made it; none for the function's set-up.
    pub rewrite: Option<usize>,
    /// Its kind then.
    pub kind: &'static str,
    /// The variable that it read or wrote.
    pub variable: Option<u32>,
}

/// A scope, once it has been left.
pub struct DeclaredScope {
    /// The text that it belongs to.
    pub span: Span,
    /// What it declares.
    pub variables: Vec<u32>,
    /// How many of those are captured.
    pub context_slots: u32,
}

/// What the rewriting found out about a variable.
pub struct Named {
    /// What it is called.
    pub name: Text,
    /// The argument that it stands for, if it can stay where the caller put that.
    pub parameter: Option<u32>,
    /// Its place in a context, if it is captured.
    pub context_slot: Option<u32>,
    /// Whether it belongs to a function around this one.
    pub is_outer: bool,
    /// Whether the language declares it, as it does `this`.
    pub is_implicit: bool,
    /// Whether some access may fall in its dead zone.
    pub is_checked: bool,
}

/// Parses the script of `function` again. `None` if its text alone does not give the same function.
pub fn retrace(function: &Function) -> Option<Trace> {
    [Goal::Script, Goal::Cell, Goal::Module].into_iter().find_map(|goal| retrace_as(goal, function))
}

fn retrace_as(goal: Goal, function: &Function) -> Option<Trace> {
    let (allocator, source) = (Allocator::default(), &function.source);
    crate::valid_program_for(goal, source, &allocator).ok()?;
    let parsed = crate::read(goal, &source.text, &allocator, true);
    let program = &*allocator.alloc(parsed.program);
    let log = Log::of(function);
    let outermost = match goal {
        Goal::Module => lower::module(program, &[], source, &allocator, Some(log.clone())).function,
        _ => {
            lower::logged_script(program, None, source, &allocator, lower::Unit::File, Some(log.clone()))
                .function
        }
    };
    let trace = std::mem::take(&mut log.borrow_mut().trace);
    let is_same = find(&outermost, function)?.tree(true) == function.tree(true);
    let tokens = parsed.tokens.iter().map(|token| (span_of(token.span()), class_of(token.kind())));
    is_same.then(|| Trace {
        tokens: tokens.filter(|&(span, _)| span.start < span.end && holds(function.span, span)).collect(),
        written: written(program, function.span),
        ..trace
    })
}

fn span_of(span: oxc_span::Span) -> Span {
    Span { start: span.start, end: span.end }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The function in `script` that stands where `wanted` does.
fn find(script: &Rc<Function>, wanted: &Function) -> Option<Rc<Function>> {
    let mut pending = vec![script.clone()];
    while let Some(function) = pending.pop() {
        if (function.span, function.kind) == (wanted.span, wanted.kind) {
            return Some(function);
        }
        function.walk(|node| {
            if let Node::Expr(Expr { kind: ExprKind::Closure { function, .. }, .. }) = node {
                pending.push(function.clone());
            }
        });
    }
    None
}

fn class_of(kind: Kind) -> TokenClass {
    match kind {
        Kind::PrivateIdentifier => TokenClass::PrivateName,
        Kind::Str => TokenClass::String,
        Kind::RegExp => TokenClass::RegExp,
        Kind::Slash | Kind::SlashEq => TokenClass::Division,
        Kind::NoSubstitutionTemplate | Kind::TemplateHead | Kind::TemplateMiddle | Kind::TemplateTail => {
            TokenClass::Template
        }
        Kind::Let
        | Kind::Of
        | Kind::Static
        | Kind::Async
        | Kind::Await
        | Kind::Yield
        | Kind::Get
        | Kind::Set => TokenClass::Contextual,
        Kind::True | Kind::False | Kind::Null => TokenClass::Keyword,
        _ if kind.is_number() => TokenClass::Number,
        _ if kind.is_reserved_keyword() => TokenClass::Keyword,
        // oxc knows TypeScript's keywords too, which are only names to us.
        _ if kind.is_identifier_name() => TokenClass::Name,
        _ => TokenClass::Punctuator,
    }
}

/// A binary operator's precedence.
fn precedence(kind: AstKind) -> Option<Precedence> {
    match kind {
        AstKind::BinaryExpression(it) => Some(it.operator.precedence()),
        AstKind::LogicalExpression(it) => Some(it.operator.precedence()),
        _ => None,
    }
}

fn grouping(inner: AstKind, outer: AstKind) -> Option<Grouping> {
    let (own, other) = (precedence(inner)?, precedence(outer)?);
    let (span, around) = (inner.span(), outer.span());
    let is_leading =
        if own.is_right_associative() { span.end == around.end } else { span.start == around.start };
    Some(match own.cmp(&other) {
        std::cmp::Ordering::Greater => Grouping::BindsTighter,
        std::cmp::Ordering::Equal if is_leading => Grouping::Associates,
        _ => Grouping::Parentheses,
    })
}

/// The nodes of oxc's tree that lie within `span`.
fn written<'a>(program: &'a Program<'a>, span: Span) -> Vec<WrittenNode> {
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(program).semantic;
    let (mut nodes, mut indices) = (Vec::new(), FxHashMap::default());
    for (id, node) in semantic.nodes().iter_enumerated() {
        let kind = node.kind();
        if matches!(kind, AstKind::Program(_)) || !holds(span, span_of(kind.span())) {
            continue;
        }
        let parent = indices.get(&semantic.nodes().parent_id(id)).copied();
        indices.insert(id, nodes.len());
        nodes.push(WrittenNode {
            parent,
            kind: format!("{:?}", kind.ty()),
            operator: match kind {
                AstKind::BinaryExpression(it) => it.operator.as_str(),
                AstKind::LogicalExpression(it) => it.operator.as_str(),
                AstKind::UnaryExpression(it) => it.operator.as_str(),
                AstKind::UpdateExpression(it) => it.operator.as_str(),
                AstKind::AssignmentExpression(it) => it.operator.as_str(),
                AstKind::VariableDeclaration(it) => it.kind.as_str(),
                _ => "",
            },
            span: span_of(kind.span()),
            grouping: grouping(kind, semantic.nodes().parent_kind(id)),
        });
    }
    nodes
}
