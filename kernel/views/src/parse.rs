//! Stage 1: the source beside its AST.

use report::{AstNode, Decision, Glossary, Parse};

use crate::draw::frame::{Body, Heading, Room, View, beside, legend, omission};
use crate::draw::line::Line;
use crate::draw::markup::{Element, Markup};
use crate::draw::picture::Picture;
use crate::draw::plain::{clip, name_of};
use crate::draw::source::Links;
use crate::draw::source_pane::numbered;
use crate::draw::stage::{Fit, stage};
use crate::draw::stepper::HOW_TO_STEP;
use crate::draw::tree::{Card, Tree};

const MAX_NODES: usize = 1_200;

impl View for Parse {
    fn heading(&self) -> Heading {
        let with = |has: fn(&&AstNode) -> bool| self.nodes.iter().filter(has).count();
        Heading::new("Stage 1 · AST", &name_of(&self.source.name))
            .count(self.nodes.len(), "node")
            .count(with(|node| node.slot.is_some() || node.stub), "feedback site")
            .footer(if self.steps.is_empty() { "" } else { HOW_TO_STEP })
    }

    fn text(&self) -> String {
        format!("{}\n{}", numbered(&self.source).text(), tree(&self.nodes, &mut Links::new(&[])).text())
    }

    fn body(&self, room: Room) -> Body {
        let mut links = Links::new(std::slice::from_ref(&self.source));
        let (markup, picture) = drawn(&self.nodes, &mut links, room);
        match &self.parsing {
            Some(parsing) => Body::new(crate::parsing::stepper(self, parsing, room)).picture(picture),
            None => Body::new(beside(links.pane(), markup)).picture(picture),
        }
    }

    fn steps(&self) -> &[Decision] {
        &self.steps
    }

    fn glossary(&self) -> Option<&Glossary> {
        Some(&self.glossary)
    }

    fn dot(&self) -> Option<String> {
        Some(tree(&self.nodes, &mut Links::new(&[])).dot())
    }
}

/// An AST with its legend, and its picture alone.
pub fn drawn(nodes: &[AstNode], links: &mut Links, room: Room) -> (Markup, Picture) {
    let shown = nodes.len().min(room.for_items(MAX_NODES));
    let picture = tree(&nodes[..shown], links).picture("The abstract syntax tree");
    (stage(&picture, Fit::Width, "", key()).finish().with(omission(shown, nodes.len(), "node")), picture)
}

/// The key to the cards of an AST.
pub fn key() -> Element {
    legend([
        ("soft", "#7", "AST id"),
        ("orange", "stub", "feedback in a patched call (M1)"),
        ("blue", "slot", "feedback in the vector (M2)"),
    ])
}

/// The cards of an AST, typed or not.
pub fn tree(nodes: &[AstNode], links: &mut Links) -> Tree {
    let mut tree = Tree::default();
    for node in nodes {
        let title = Line::of("soft", node.id.map_or(String::new(), |id| format!("#{id} ")))
            .run("bold", &node.kind)
            .term(&node.kind)
            .word("teal", clip(&node.detail, 24))
            .word("blue", node.slot.map_or(String::new(), |slot| format!("slot {slot}")))
            .word("orange", if node.stub { "stub" } else { "" });
        let feedback = node.feedback.as_ref().map(|feedback| Line::of("green bold", clip(feedback, 44)));
        let card = Card {
            lines: std::iter::once(title).chain(feedback).collect(),
            class: match node {
                AstNode { stub: true, .. } => "stub-site",
                AstNode { slot: Some(_), .. } => "slot-site",
                _ => "",
            },
            keys: links.key_of_range(0, node.start, node.end),
        };
        tree.add(node.parent, &node.role, card);
    }
    tree
}
