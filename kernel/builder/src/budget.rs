//! How much may be optimized and inlined, and the reasons for refusing. The limits on a callee's text and
//! nodes, on depth and on the total are V8's. So is the wording of a reason, unless its help says that it is ours.

use parts::{Call, Decision};
use strum::{EnumMessage, IntoStaticStr, VariantArray};
use syntax::ast::{Function, Node, Stmt, StmtKind};

/// Past this many AST nodes, optimizing would be a pause that the user notices.
const MAX_FUNCTION_NODES: u32 = 60_000;
/// Several analyses go over a block once for each loop around it.
const MAX_LOOP_DEPTH: usize = 64;
/// Each frame state lists all that is live, so their total can grow with the square of a function's size.
pub(crate) const MAX_STATE_SLOTS: usize = 1 << 20;

/// The most levels of inlining.
pub const MAX_DEPTH: usize = 5;
/// The longest callee, in characters. Comments count.
pub const MAX_SOURCE_LENGTH: usize = 600;
/// The largest callee, in AST nodes as written.
pub const MAX_NODES: u32 = 196;
/// Once this many nodes have been inlined, only small functions still are.
pub const MAX_CUMULATIVE_NODES: u32 = 400;
/// A function of up to this many nodes is hardly longer than a call of it.
pub const SMALL_FUNCTION_NODES: u32 = 30;
/// The most shapes or targets that one site is specialized for.
pub const MAX_POLYMORPHISM: usize = 4;
/// Whatever else holds, nothing is inlined into a graph of this size.
pub(crate) const MAX_GRAPH_VALUES: usize = 6000;
/// Nor into a call that is inside this many others, since the builder recurses for each.
pub(crate) const MAX_NESTING: usize = 24;

/// The built-in inliner. `%replace inliner` puts another function of this signature in its place.
pub fn inliner(call: &Call) -> Decision {
    let budget =
        if call.nodes <= SMALL_FUNCTION_NODES { 3 * MAX_CUMULATIVE_NODES } else { MAX_CUMULATIVE_NODES };
    let reasons = [
        (!call.is_library && call.characters as usize > MAX_SOURCE_LENGTH, Refusal::TextTooBig),
        (call.nodes > MAX_NODES, Refusal::TooManyNodes),
        (!call.is_library && call.depth as usize >= MAX_DEPTH, Refusal::TooDeep),
        (call.is_recursive, Refusal::Recursive),
        (!call.is_library && call.budget_used > budget, Refusal::BudgetSpent),
    ];
    reasons.into_iter().find(|&(applies, _)| applies).map_or(true.into(), |(_, why)| Decision::no(why.text()))
}

/// How large the graph of a function that suspends may get. Each way in has a copy of all that it may reach, so a long
/// row of `if (x) await y` would grow with the square of its length.
pub(crate) fn limit_with_resumptions(function: &Function) -> usize {
    MAX_GRAPH_VALUES + 2 * function.id_count as usize
}

pub(crate) fn is_too_large(function: &Function) -> bool {
    function.id_count > MAX_FUNCTION_NODES
        || function.body.iter().any(|stmt| loop_depth(Node::Stmt(stmt)) > MAX_LOOP_DEPTH)
}

fn loop_depth(node: Node) -> usize {
    let mut deepest = 0;
    node.for_each_child(|_, child| deepest = deepest.max(loop_depth(child)));
    deepest + usize::from(matches!(node, Node::Stmt(Stmt { kind: StmtKind::Loop { .. }, .. })))
}

/// A constructor's text is its whole class, which says nothing of its own size.
pub(crate) fn source_length(function: &Function) -> usize {
    use syntax::ast::FunctionKind::{BaseConstructor, DerivedConstructor};
    match function.kind {
        BaseConstructor | DerivedConstructor => 0,
        _ => function.source.slice(function.span).chars().count(),
    }
}

/// Why a call stayed a call. Each one's documentation is its help in views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
pub enum Refusal {
    /// Inlining has been switched off. This wording is ours, not V8's.
    #[strum(serialize = "inlining is disabled")]
    Disabled,
    /// The callee's source is longer than 600 characters, comments included.
    #[strum(serialize = "target text too big")]
    TextTooBig,
    /// The callee has more than 196 AST nodes.
    #[strum(serialize = "target AST is too large [early]")]
    TooManyNodes,
    /// The call is already five inlined calls deep.
    #[strum(serialize = "inline depth limit reached")]
    TooDeep,
    /// The callee is one of the functions that this call is inside.
    #[strum(serialize = "target is recursive")]
    Recursive,
    /// Earlier calls have used up the budget for this compilation.
    #[strum(serialize = "cumulative AST node limit reached")]
    BudgetSpent,
    /// The callee is a generator, or has a direct `eval` or a `with`, and so cannot be part of another function.
    #[strum(serialize = "target contains unsupported syntax [early]")]
    UnsupportedSyntax,
    /// `%NeverOptimizeFunction` has named the callee. This wording is ours, not V8's.
    #[strum(serialize = "target is never to be optimized")]
    Forbidden,
    /// The callee has never run, so it has no feedback.
    #[strum(serialize = "target not inlineable")]
    NeverRan,
    /// The callee needs a real `arguments` object, which is copied from a real frame.
    #[strum(serialize = "target uses arguments object")]
    ArgumentsEscape,
    /// The callee is written in Rust, and the optimizer has no instructions that stand for it. This wording is ours, not V8's.
    #[strum(serialize = "target is a built-in")]
    Native,
    /// This call has seen several different functions. This wording is ours, not V8's.
    #[strum(serialize = "target is megamorphic")]
    UnknownTarget,
    /// A position has nine bits for its inlining id, and all 511 are taken. This wording is ours, not V8's.
    #[strum(serialize = "inlining ids used up")]
    OutOfIds,
    /// The graph already has more than 6,000 values, or the callee is too big to optimize. This wording is ours, not V8's.
    #[strum(serialize = "graph is too large")]
    GraphFull,
    /// The call is inside 24 inlined calls, which no inliner can overrule. This wording is ours, not V8's.
    #[strum(serialize = "calls are nested too deeply")]
    NestedTooDeeply,
}

impl Refusal {
    /// What `%inlining` prints.
    pub fn text(self) -> &'static str {
        self.into()
    }

    /// One plain sentence.
    pub fn help(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}
