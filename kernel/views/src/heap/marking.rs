//! `%heap --steps`: the cells as a tree of who found whom, turning from white to grey to black.

use report::{Heap, MarkingNode, NodeKind};

use crate::draw::assets::Style;
use crate::draw::frame::{Body, Room, legend};
use crate::draw::line::Line;
use crate::draw::markup::{Element, el};
use crate::draw::plain::{clip, clip_middle, thousands};
use crate::draw::stepper::{END, Stepper};
use crate::draw::tree::{Card, Tree};

const DESCRIPTION: &str = "The cells that marking finds, each after the one that it was found through";

fn step(at: Option<u32>) -> usize {
    at.map_or(END, |step| step as usize)
}

fn card(index: usize, node: &MarkingNode) -> Card {
    let style = match node.kind {
        NodeKind::Value | NodeKind::Code | NodeKind::Roots => "bold",
        NodeKind::Record => "",
    };
    let others = node
        .others
        .iter()
        .map(|(pointer, other)| Line::of("", clip(pointer, 30)).word("", "→").word("", clip(other, 8)));
    Card {
        lines: [Line::of(style, clip_middle(&node.label, 40))].into_iter().chain(others).collect(),
        class: if node.kind == NodeKind::Roots { "slot-site" } else { "" },
        keys: format!("n{index}"),
    }
}

/// The nodes that wait to be scanned, and the counts of all cells.
fn worklist(heap: &Heap) -> Element {
    let counts = heap.progress.iter().enumerate().map(|(step, progress)| {
        let row = |name: &str, number: u64| {
            el("div").with(el("span").with(name)).with(el("b").with(thousands(number)))
        };
        el("div.tally")
            .during(step..step + 1)
            .with(row("grey cells", progress.grey))
            .with(row("black cells", progress.black))
            .with(row("your values marked", progress.values))
    });
    let waiting = heap.nodes.iter().filter(|node| step(node.grey_at) < step(node.black_at));
    let entry = |node: &MarkingNode| {
        el("code.waiting.clipped").during(step(node.grey_at)..step(node.black_at)).with(clip(&node.label, 60))
    };
    el("div.worklist")
        .each(counts)
        .with(el("div.title").with("Waiting to be scanned"))
        .each(waiting.map(entry))
}

pub fn body(heap: &Heap, room: Room) -> Body {
    let mut stepper = Stepper::new(&heap.steps, room);
    for (step, progress) in heap.progress.iter().enumerate() {
        progress.nodes.iter().for_each(|node| stepper.light(step, &format!("n{node}")));
    }
    let mut tree = Tree::default();
    for (index, node) in heap.nodes.iter().enumerate() {
        let mut card = card(index, node);
        let asked = heap.retention.as_ref().filter(|_| heap.target_node == Some(index as u32));
        card.lines.extend(asked.map(|asked| Line::of("bold", format!("★ {}", clip(&asked.expression, 30)))));
        tree.add(node.parent, &clip(&node.pointer, 30), card);
    }
    let picture = tree.picture_with(DESCRIPTION, &|index, card| {
        let node = &heap.nodes[index];
        let (grey, black) = (step(node.grey_at), step(node.black_at));
        let colours = [("grey", grey..black), ("black", black..END)];
        let group = match node.kind {
            NodeKind::Roots => el("g").looks([("dim", 0..node.grey_at.unwrap_or(0) as usize)]),
            _ => el("g.cell").looks(colours),
        };
        group.with(card).finish()
    });
    let key = legend([
        ("swatch", " ", "white: not found yet"),
        ("swatch grey", " ", "grey: found, not scanned"),
        ("swatch black", " ", "black: scanned"),
        ("", "→ #1", "a pointer to a cell that was found another way"),
    ]);
    let drawing = el("div.marking")
        .needs(Style::Heap)
        .with(el("div").with(picture.inline()).with(key))
        .with(worklist(heap));
    Body::new(stepper.around(drawing)).picture(tree.picture(DESCRIPTION))
}
