//! Makes a failing program smaller, one change at a time, keeping each change after which it still fails.
//! Outer nodes are tried first, since one success there saves trying everything inside. Every change
//! shortens the source, so the search ends.

use crate::tree::{Kind, Node, Type};

pub(crate) fn shrink(mut root: Node, fails: &mut dyn FnMut(&str) -> bool) -> Node {
    while shrink_children(&mut root, &mut Vec::new(), fails) {}
    root
}

/// Works on the children of the node that `path` leads to, and says whether anything changed.
fn shrink_children(root: &mut Node, path: &mut Vec<usize>, fails: &mut dyn FnMut(&str) -> bool) -> bool {
    let mut changed = false;
    // Last first: a definition can go only when its uses have.
    for index in (0..node_at(root, path).children.len()).rev() {
        path.push(index);
        while replace(root, path, fails) {
            changed = true;
        }
        changed |= shrink_children(root, path, fails);
        path.pop();
    }
    changed
}

fn replace(root: &mut Node, path: &[usize], fails: &mut dyn FnMut(&str) -> bool) -> bool {
    for simpler in simpler_than(node_at(root, path)) {
        let original = std::mem::replace(node_at(root, path), simpler);
        if fails(&root.source()) {
            return true;
        }
        *node_at(root, path) = original;
    }
    false
}

fn node_at<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(root, |node, &index| &mut node.children[index])
}

/// The simplest node of the same kind, then each of that kind within it.
fn simpler_than(node: &Node) -> Vec<Node> {
    let simplest = match node.kind {
        Kind::Fixed => return Vec::new(),
        Kind::Statement => "",
        Kind::Expression(Type::Number | Type::Any) => "1",
        Kind::Expression(Type::Boolean) => "true",
        Kind::Expression(Type::Text) => "\"a\"",
        Kind::Expression(Type::Object) => "({})",
        Kind::Expression(Type::Array) => "[1]",
        Kind::Expression(Type::Function) => "(n => n)",
    };
    let mut candidates = vec![Node::new(node.kind, simplest, [])];
    collect_within(node, node.kind, &mut candidates);
    let length = node.source().len();
    candidates.retain(|candidate| candidate.source().len() < length);
    candidates
}

fn collect_within(node: &Node, kind: Kind, found: &mut Vec<Node>) {
    for child in &node.children {
        let is_expression = matches!(child.kind, Kind::Expression(_));
        let is_block =
            child.kind == Kind::Fixed && child.children.iter().all(|each| each.kind == Kind::Statement);
        if child.kind == kind || (kind == Kind::Expression(Type::Any) && is_expression) {
            found.push(child.clone());
        } else if kind == Kind::Statement && is_block {
            found.push(Node { kind, ..child.clone() });
        } else {
            collect_within(child, kind, found);
        }
    }
}
