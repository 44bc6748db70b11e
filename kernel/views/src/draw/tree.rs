//! Trees of labelled cards, held in petgraph graphs, and drawn as pictures, outlines and DOT.
//!
//! A tree grows from left to right, which suits labels that are wider than tall. Where that would run off
//! the screen, a node's children go underneath it instead, as in an outline: so a function's statements form
//! a list, and its expressions form trees. Each subtree has a horizontal band to itself, so nothing can overlap.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::line::Line;
use super::markup::{Markup, el};
use super::picture::{BASELINE, LINE, Picture, group_at, rect, rounded_path, text_width};
use super::stepper::END;
use super::{picture, plain};
use crate::layout::Rect;

const PADDING: i32 = 6;
const ROW_GAP: i32 = 5;
/// From a card to a child beside it.
const BRANCH: i32 = 18;
/// From a card's left side to that of a child underneath it.
const INDENT: i32 = 20;
/// The width that a tree tries to keep to.
const WIDTH: i32 = 600;

/// A node of a tree or of a graph.
#[derive(Clone, Default)]
pub struct Card {
    /// Its text, from the top.
    pub lines: Vec<Line>,
    /// Its look, in `picture.css`.
    pub class: &'static str,
    /// What it stands for, as in [`Element::keys`](super::markup::Element::keys).
    pub keys: String,
}

impl Card {
    /// The width and height that its lines need.
    pub fn size(&self) -> (i32, i32) {
        let widest = self.lines.iter().map(Line::width).max().unwrap_or(0);
        (text_width(widest) + 2 * PADDING, self.lines.len() as i32 * LINE + 4)
    }

    /// The card, filling `area`.
    pub fn draw(&self, area: Rect) -> Markup {
        let outline = rect("rect.card", Rect { x: 0, y: 0, ..area }).class(self.class).attr("rx", 5);
        let lines = (0..).zip(&self.lines).map(|(row, line)| line.svg(PADDING, 2 + row * LINE + BASELINE));
        group_at(area.x, area.y).keys(&self.keys).with(outline).each(lines).finish()
    }

    /// Its lines, with `separator` between them.
    pub fn text(&self, separator: &str) -> String {
        self.lines.iter().map(Line::text).collect::<Vec<_>>().join(separator)
    }
}

/// A forest. Each node is added after its parent, and each edge may have a label.
#[derive(Default)]
pub struct Tree(DiGraph<Card, String>);

impl Tree {
    /// Adds a card under the `parent`th, if there is such a one, and returns its own number.
    pub fn add(&mut self, parent: Option<u32>, label: &str, card: Card) -> u32 {
        let parent = parent.map(NodeIndex::from).filter(|parent| parent.index() < self.0.node_count());
        let node = self.0.add_node(card);
        if let Some(parent) = parent {
            self.0.add_edge(parent, node, label.to_owned());
        }
        node.index() as u32
    }

    fn children(&self, node: NodeIndex) -> Vec<NodeIndex> {
        let mut children: Vec<NodeIndex> = self.0.neighbors(node).collect();
        children.sort();
        children
    }

    fn parent(&self, node: NodeIndex) -> Option<(NodeIndex, &str)> {
        let edge = self.0.edges_directed(node, petgraph::Incoming).next()?;
        Some((edge.source(), edge.weight()))
    }

    /// The cards and the branches between them.
    pub fn picture(&self, description: &str) -> Picture {
        self.picture_with(description, &|_, card| card)
    }

    /// The same, where `dress` may put each card, which it knows by its number, inside something else.
    pub fn picture_with(&self, description: &str, dress: &dyn Fn(usize, Markup) -> Markup) -> Picture {
        self.growing_picture(description, &|_| 0, &|index, card, area| dress(index, card.draw(area)))
    }

    /// The same, with the `n`th card as `draw` has it. In a stepper, a branch shows `since` both its cards do.
    pub fn growing_picture(
        &self,
        description: &str,
        since: &dyn Fn(usize) -> usize,
        draw: &dyn Fn(usize, &Card, Rect) -> Markup,
    ) -> Picture {
        let areas = self.arrange();
        let middle = |area: Rect| area.y + area.height / 2;
        let mut body = Markup::default();
        for edge in self.0.edge_references() {
            let (from, to) = (areas[edge.source().index()], areas[edge.target().index()]);
            let end = (to.x, middle(to));
            let beside = to.x - label_width(edge.weight()) == from.right() + BRANCH;
            let fork = if beside { from.right() + BRANCH / 2 } else { from.x + INDENT / 2 };
            let mut branch = Markup::default();
            branch.push(rounded_path(&match beside {
                true => vec![(from.right(), middle(from)), (fork, middle(from)), (fork, end.1), end],
                false => vec![(fork, from.bottom()), (fork, end.1), end],
            }));
            if !edge.weight().is_empty() {
                branch.push(Line::of("", edge.weight()).svg(fork + 5, end.1 - 3).class("label"));
            }
            match since(edge.source().index()).max(since(edge.target().index())) {
                0 => body.push(branch),
                step => body.push(el("g").during(step..END).with(branch)),
            }
        }
        let cards = self.0.node_weights().zip(&areas).enumerate();
        body.push(cards.map(|(index, (card, &area))| draw(index, card, area)).collect::<Markup>());
        let extent = |side: fn(&Rect) -> i32| areas.iter().map(side).max().unwrap_or(0) + 4;
        Picture {
            width: extent(Rect::right),
            height: extent(Rect::bottom),
            description: description.to_owned(),
            body,
        }
    }

    /// Where each card goes. Parents come before children, so sweeps do what recursion would.
    fn arrange(&self) -> Vec<Rect> {
        let sized = |card: &Card| Rect { x: 4, y: 0, width: card.size().0, height: card.size().1 };
        let mut areas: Vec<Rect> = self.0.node_weights().map(sized).collect();
        let stacked = self.place_across(&mut areas);
        let mut bands = vec![0; areas.len()];
        let below =
            |node, bands: &[i32]| self.0.neighbors(node).map(|child| bands[child.index()]).sum::<i32>();
        for node in self.0.node_indices().rev() {
            let (own, children) = (areas[node.index()].height + ROW_GAP, below(node, &bands));
            bands[node.index()] = if stacked[node.index()] { own + children } else { own.max(children) };
        }
        // The top of the room that is left for each node's children.
        let mut free = vec![0; areas.len()];
        let mut free_for_roots = 2;
        for node in self.0.node_indices() {
            let index = node.index();
            let next = self.parent(node).map_or(&mut free_for_roots, |(parent, _)| &mut free[parent.index()]);
            let top = std::mem::replace(next, *next + bands[index]);
            let spare = bands[index] - below(node, &bands);
            let own_band = if stacked[index] { spare } else { bands[index] };
            free[index] = top + if stacked[index] { spare } else { spare / 2 };
            areas[index].y = top + (own_band - areas[index].height) / 2;
        }
        areas
    }

    /// Sets each card's x, and says which cards have their children underneath.
    fn place_across(&self, areas: &mut [Rect]) -> Vec<bool> {
        let mut reach: Vec<i32> = areas.iter().map(|area| area.width).collect();
        for node in self.0.node_indices().rev() {
            let branches = self
                .0
                .edges(node)
                .map(|edge| BRANCH + label_width(edge.weight()) + reach[edge.target().index()]);
            reach[node.index()] += branches.max().unwrap_or(0);
        }
        let mut stacked = vec![false; areas.len()];
        for node in self.0.node_indices() {
            if let Some((parent, label)) = self.parent(node) {
                let from = areas[parent.index()];
                let start = if stacked[parent.index()] { from.x + INDENT } else { from.right() + BRANCH };
                areas[node.index()].x = start + label_width(label);
            }
            stacked[node.index()] = areas[node.index()].x + reach[node.index()] > WIDTH;
        }
        stacked
    }

    /// The tree as an indented outline.
    pub fn text(&self) -> String {
        /// Deeper levels are not indented further, or a long chain would cost its length squared.
        const MAX_INDENT: usize = 240;
        // What stands before a node, and what stands under that before its descendants.
        const ROOT: [&str; 2] = ["", ""];
        const CHILD: [&str; 2] = ["├─ ", "│  "];
        const LAST_CHILD: [&str; 2] = ["└─ ", "   "];
        let roots = self.0.externals(petgraph::Incoming).map(|root| (root, String::new(), ROOT));
        let mut pending: Vec<_> = roots.collect();
        pending.reverse();
        let mut text = String::new();
        while let Some((node, mut indent, [branch, under])) = pending.pop() {
            let label = self.parent(node).map_or("", |(_, label)| label);
            let colon = if label.is_empty() { "" } else { ": " };
            text += &format!("{indent}{branch}{label}{colon}{}\n", self.0[node].text("  "));
            if indent.len() < MAX_INDENT {
                indent += under;
            }
            for (index, child) in self.children(node).into_iter().rev().enumerate() {
                pending.push((child, indent.clone(), if index == 0 { LAST_CHILD } else { CHILD }));
            }
        }
        text
    }

    /// The tree in Graphviz's language.
    pub fn dot(&self) -> String {
        dot(&self.0.map(|_, card| card.text("\n") + "\n", |_, label| label.clone()))
    }
}

fn label_width(label: &str) -> i32 {
    picture::label_width(plain::width(label))
}

/// A graph of labels in Graphviz's language; petgraph escapes them.
pub fn dot(graph: &DiGraph<String, String>) -> String {
    let content = Dot::with_config(graph, &[Config::GraphContentOnly]);
    format!("digraph {{\n    node [ shape = box, fontname = monospace ]\n{content}}}\n")
}
