//! The dominator tree, in which pointing at a block shows what it dominates and its frontier.
//!
//! A block *dominates* another if every path from the entry to that one goes through it. Its *frontier* is where
//! that ends: the blocks that it does not strictly dominate, though it dominates one of their predecessors. A
//! variable that is assigned in a block may need a phi in each block of the frontier.
//!
//! ```text
//! B0 → B1, B2      B0 dominates all four.
//! B1 → B3          B1 dominates only itself, and its frontier is B3, which can be reached by B2 too.
//! B2 → B3
//! ```

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::NodeIndex;
use petgraph::visit::{DfsPostOrder, Walker};
use report::Block;

use super::blocks::{self, Flow};
use crate::draw::assets::{Script, Style};
use crate::draw::markup::{Element, Markup, el};
use crate::draw::picture::Picture;
use crate::draw::source::Links;
use crate::draw::tree::{Card, Tree};

/// The dominator tree of a graph's first blocks.
pub struct Dominance {
    /// A card for each.
    pub tree: Tree,
    /// For each card: its block's id, and that of the immediate dominator.
    blocks: Vec<(u32, Option<u32>)>,
    /// By block id, in the whole graph.
    frontiers: HashMap<u32, BTreeSet<u32>>,
}

impl Dominance {
    /// That of the first `shown` of these blocks.
    pub fn new(blocks: &[Block], shown: usize, links: &mut Links) -> Dominance {
        let mut dominance =
            Dominance { tree: Tree::default(), blocks: Vec::new(), frontiers: HashMap::new() };
        let flow = Flow::new(blocks.iter());
        let Some(entry) = blocks.first().map(|entry| flow.node(entry)) else { return dominance };
        let dominators = simple_fast(&flow.graph, entry);
        let postorder: Vec<NodeIndex> = DfsPostOrder::new(&flow.graph, entry).iter(&flow.graph).collect();
        let mut numbers = HashMap::new();
        // Reverse postorder reaches a block after its dominator.
        for node in postorder.into_iter().rev() {
            let (block, dominator) = (&blocks[node.index()], dominators.immediate_dominator(node));
            // A block is in the frontier of each predecessor, and of their dominators up to its own.
            for predecessor in flow.graph.neighbors_directed(node, petgraph::Incoming) {
                let upwards = dominators.dominators(predecessor).into_iter().flatten();
                for inside in upwards.take_while(|&above| Some(above) != dominator) {
                    dominance.frontiers.entry(flow.graph[inside]).or_default().insert(block.id);
                }
            }
            if node.index() >= shown {
                continue;
            }
            let summary = blocks::summary_row(block, links);
            let class =
                if flow.loops.depth(node) > 0 { "slot-site" } else { links.tint(summary.inlining_id) };
            let card = Card {
                lines: vec![flow.title(block), summary.line],
                class,
                keys: format!("b{} {}", block.id, summary.keys),
            };
            let parent = dominator.and_then(|dominator| numbers.get(&dominator).copied());
            numbers.insert(node, dominance.tree.add(parent, "", card));
            dominance.blocks.push((block.id, dominator.map(|dominator| flow.graph[dominator])));
        }
        dominance
    }

    /// The tree, each card with what `dominance.js` needs to know of its block.
    pub fn picture(&self) -> Picture {
        let draw = |index: usize, card: Markup| {
            let (id, dominator) = self.blocks[index];
            let frontier: Vec<String> =
                self.frontiers.get(&id).into_iter().flatten().map(u32::to_string).collect();
            el("g")
                .data("data-block", id)
                .data("data-dominator", dominator.map_or(String::new(), |id| id.to_string()))
                .data("data-frontier", frontier.join(" "))
                .with(card)
                .finish()
        };
        self.tree.picture_with("The dominator tree", &draw)
    }
}

/// The line under the tree, which says in words what is marked in it.
pub fn caption() -> Element {
    el("p.dominance")
        .needs(Style::Dominance)
        .runs(Script::Dominance)
        .attr("aria-live", "polite")
        .with(el("span.hint.soft").with("Point at a block to see what it dominates, and its frontier."))
        .with(el("span.answer"))
}
