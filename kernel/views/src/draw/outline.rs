//! The small panes that stand under the source in a `--steps` view, and show what the algorithm is reading.

use super::assets::Style;
use super::line::Line;
use super::markup::{Content, Element, el};

/// Deeper rows are not indented further.
const MAX_DEPTH: usize = 40;

/// A pane that scrolls, under a caption.
pub fn pane(caption: &str, rows: impl Content) -> Element {
    el("div.box").with(el("div.caption").with(el("b").with(caption))).with(el("div.scroller").with(rows))
}

/// The source above some [panes](pane), beside the drawing that grows.
pub fn desk(sources: Element, panes: impl Content, drawing: impl Content) -> Element {
    let inputs = el("div.inputs").with(sources).with(el("div.shelf").with(panes));
    el("div.panes.desk").needs(Style::Desk).with(inputs).with(el("div.main").with(drawing))
}

/// A tree as indented rows. `nodes` are in preorder, each with its parent's index, its words and its keys.
pub fn rows(nodes: impl Iterator<Item = (Option<u32>, Line, String)>) -> Vec<Element> {
    let mut depths: Vec<usize> = Vec::new();
    let row = |(parent, line, keys): (Option<u32>, Line, String)| {
        let depth = parent.and_then(|parent| depths.get(parent as usize)).map_or(0, |depth| depth + 1);
        depths.push(depth);
        let indent = format_args!("margin-left:{}ch", depth.min(MAX_DEPTH));
        el("div.entry").keys(&keys).attr("style", indent).with(line.html())
    };
    nodes.map(row).collect()
}
