//! What the trees look like. What they do when run is tested with the whole engine.

mod errors;
mod limits;
mod scopes;
mod trees;

use std::rc::Rc;

use syntax::SyntaxError;
use syntax::ast::{Expr, ExprKind, Function, Node, Script, Source};

fn parse(text: &str) -> Result<Script, SyntaxError> {
    syntax::parse(Source::new("test.js", text))
}

fn find(outer: &Function, name: &str) -> Option<Rc<Function>> {
    let mut found = None;
    outer.walk(|node| {
        if let Node::Expr(Expr { kind: ExprKind::Closure { function, .. }, .. }) = node {
            let candidate =
                if function.display_name == name { Some(function.clone()) } else { find(function, name) };
            found = found.take().or(candidate);
        }
    });
    found
}

/// The function that views call `name`.
fn function(text: &str, name: &str) -> Rc<Function> {
    find(&parse(text).unwrap().function, name).unwrap_or_else(|| panic!("no function {name} in {text}"))
}

/// The tree of the function `f`.
fn tree(text: &str) -> String {
    function(text, "f").tree(false)
}
