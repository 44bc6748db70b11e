//! A function's text and AST as records: what every other report links back to.

use report::{AstNode, Glossary, Parse, Position, Source, Span};
use runtime::code::OptimizedInfo;
use syntax::ast::{Function, Node};

/// Unpacks a position (M4).
pub fn position(packed: hir::Position) -> Option<Position> {
    packed.unpack().map(|(inlining_id, offset)| Position { inlining_id, offset })
}

/// The start and end of a node, counted from the start of its function. A field initializer that was moved
/// into a constructor lies outside it, and gets an empty extent.
pub fn extent(function: &Function, node: Node) -> (u32, u32) {
    let within = |offset: u32| offset.clamp(function.span.start, function.span.end) - function.span.start;
    (within(node.span().start), within(node.span().end))
}

/// The text of `function`, with the span of each of its positions.
pub fn source(function: &Function, call: Option<Position>) -> Source {
    let mut ranked = Vec::new();
    function.walk(|node| {
        // Rewriting makes several nodes at one position. Code there is most likely for the one with feedback.
        let (at, rank) = match node {
            Node::Expr(expr) if node.slot().is_some() || node.has_patched_stub() => (expr.position, 0),
            Node::Expr(expr) => (expr.position, 1),
            Node::Stmt(stmt) => (stmt.span.start, 2),
        };
        let (start, end) = extent(function, node);
        if let Some(offset) = at.checked_sub(function.span.start).filter(|_| start < end) {
            ranked.push((rank, Span { offset, start, end }));
        }
    });
    ranked.sort_by_key(|(rank, span)| (span.offset, *rank));
    ranked.dedup_by_key(|(_, span)| span.offset);
    let before = &function.source.text[..function.span.start as usize];
    let first_line = before.rsplit('\n').next().unwrap_or_default();
    Source {
        indent: first_line.bytes().take_while(|byte| b" \t".contains(byte)).count() as u32,
        name: function.display_name.clone(),
        script: function.source.name.clone(),
        line: function.source.line(function.span.start),
        text: function.source.slice(function.span).to_owned(),
        call,
        spans: ranked.into_iter().map(|(_, span)| span).collect(),
    }
}

/// The text of an optimized function and of all that was inlined into it, by inlining id.
pub fn sources(info: &OptimizedInfo) -> Vec<Source> {
    let source_of = |inlined: &runtime::code::InlinedFunction| {
        let call = inlined
            .call_site
            .and_then(|(inlining_id, offset)| Some(Position { inlining_id, offset: offset? }));
        inlined.function.ast().map(|function| source(function, call)).unwrap_or_default()
    };
    info.inlined.iter().map(source_of).collect()
}

/// Stage 1. `feedback` gives what the typing pass attached to a node, for a typed AST.
pub fn parse(function: &Function, feedback: impl Fn(Node) -> Option<String>) -> Parse {
    let parameters: Vec<String> = function.parameters.iter().map(ToString::to_string).collect();
    let mut nodes = vec![AstNode {
        kind: "Function".into(),
        detail: format!("{}({})", function.display_name, parameters.join(", ")),
        end: function.span.end - function.span.start,
        ..AstNode::default()
    }];
    let mut glossary =
        Glossary::from([("Function".into(), "The function; its statements run in order.".into())]);
    let mut pending: Vec<_> = function.body.iter().rev().map(|stmt| (0, "", Node::Stmt(stmt))).collect();
    while let Some((parent, role, node)) = pending.pop() {
        let first_child = pending.len();
        node.for_each_child(|role, child| pending.push((nodes.len() as u32, role, child)));
        pending[first_child..].reverse();
        glossary.entry(node.kind().into()).or_insert_with(|| node.help().into());
        let (start, end) = extent(function, node);
        nodes.push(AstNode {
            id: Some(node.id().0),
            parent: Some(parent),
            role: role.into(),
            kind: node.kind().into(),
            detail: node.detail(),
            start,
            end,
            slot: node.slot().map(|slot| slot.0),
            stub: node.has_patched_stub(),
            feedback: feedback(node),
        });
    }
    Parse { source: source(function, None), nodes, glossary, ..Parse::default() }
}
