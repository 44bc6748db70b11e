//! `%graph --steps`: the builder's place in the AST and its environment, beside the graph as it grows.
//!
//! The graph is laid out as it will end, so nothing moves. Ids are given out in order, so the step at which a value
//! or a block appears is the first whose count is beyond its id.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use report::{Binding, Block, Building, Graph, GraphValue, Progress, Role};

use super::Writer;
use crate::draw::frame::Room;
use crate::draw::line::Line;
use crate::draw::markup::{Element, Markup, el};
use crate::draw::outline;
use crate::draw::plain::{clip, count, name_of};
use crate::draw::source::Links;
use crate::draw::stepper::{END, Stepper};

/// The most rows of ASTs, and of the environment.
const MAX_ROWS: usize = 2_000;
/// The most new values that one step marks.
const MAX_MARKED: usize = 12;

/// When each part of a graph appears. The default has all of it from the start.
#[derive(Clone, Copy, Default)]
pub struct Growth<'a>(&'a [Progress]);

impl<'a> Growth<'a> {
    /// That of a graph, if it has steps.
    pub fn of(graph: &'a Graph) -> Growth<'a> {
        Growth(graph.building.as_ref().map_or(&[], |building| &building.progress))
    }

    /// The steps at which the graph has this value.
    pub fn value(self, id: u32) -> Range<usize> {
        self.0.partition_point(|progress| progress.values <= id)..END
    }

    /// The steps at which it has this block.
    pub fn block(self, id: u32) -> Range<usize> {
        self.0.partition_point(|progress| progress.blocks <= id)..END
    }
}

/// The stepper, around the source, the AST, the environment and the `drawing` of the graph.
pub fn stepper(graph: &Graph, building: &Building, drawing: Markup, mut links: Links, room: Room) -> Element {
    let mut stepper = Stepper::new(&graph.steps, room);
    let rows = filling(graph);
    let mut values_before = 0;
    for (step, progress) in building.progress.iter().enumerate() {
        let new = std::mem::replace(&mut values_before, progress.values)..progress.values;
        let Some(block) = progress.block.filter(|_| stepper.reaches(&(step..step + 1))) else { continue };
        // The picture stays where the builder is, even while the step is about an old value or a constant.
        let so_far = rows
            .get(&block)
            .map_or(&[][..], |rows| &rows[..rows.partition_point(|&id| id < progress.values)]);
        stepper.look_at(step, &so_far.last().map_or(format!("b{block}"), |id| format!("v{id}")));
        let marked: String =
            new.rev().take(MAX_MARKED).chain(progress.value).map(|id| format!("v{id} ")).collect();
        let (tree, source) =
            (building.tree_of[progress.inlining_id as usize], source_key(building, progress, &mut links));
        stepper.light(step, &format!("{marked}b{block} n{tree}_{} {source}", progress.node));
        // Inside a callee, the outermost function shows the call that led there.
        let call =
            links.inline_stack(links.source(progress.inlining_id).and_then(|source| source.call)).pop();
        stepper.light(step, &links.key(call));
    }
    let trees = outline::pane("AST", trees(building, &stepper, room));
    let environment = outline::pane("Environment", environment(graph, building, &mut stepper, room));
    stepper.around(outline::desk(links.pane(), trees.finish().with(environment), drawing))
}

/// By block id, the ids of the values that have a row whatever the options are, in order.
fn filling(graph: &Graph) -> HashMap<u32, Vec<u32>> {
    let rows = |block: &Block| {
        let jump = block.plain_jump().map(|jump| jump.id);
        let has_row =
            |value: &&GraphValue| !(value.literal || value.role == Role::State || Some(value.id) == jump);
        let mut ids: Vec<u32> = block.values().filter(has_row).map(|value| value.id).collect();
        ids.sort_unstable();
        (block.id, ids)
    };
    graph.blocks.iter().map(rows).collect()
}

/// The text of a step's node. What the rewriting made up has none, so it has that of the nearest node around it
/// which does. The function itself has its first line.
fn source_key(building: &Building, progress: &Progress, links: &mut Links) -> String {
    let nodes = &building.trees[building.tree_of[progress.inlining_id as usize] as usize];
    let mut outwards =
        std::iter::successors(nodes.get(progress.node as usize), |node| nodes.get(node.parent? as usize));
    let Some(node) = outwards.find(|node| node.start < node.end) else { return String::new() };
    let first_line = links.source(progress.inlining_id).and_then(|source| source.text.find('\n'));
    let end = first_line.filter(|_| node.parent.is_none()).map_or(node.end, |end| end as u32);
    links.key_of_range(progress.inlining_id, node.start, end)
}

/// For each tree, the runs of steps at which the builder is in its function.
fn stays(building: &Building) -> HashMap<u32, Vec<Range<usize>>> {
    let tree_of = |progress: &Progress| building.tree_of[progress.inlining_id as usize];
    let (mut stays, mut start) = (HashMap::<u32, Vec<Range<usize>>>::new(), 0);
    for run in building.progress.chunk_by(|one, next| tree_of(one) == tree_of(next)) {
        stays.entry(tree_of(&run[0])).or_default().push(start..start + run.len());
        start += run.len();
    }
    stays
}

fn trees(building: &Building, stepper: &Stepper, room: Room) -> Markup {
    let stays = stays(building);
    let mut left = room.for_items(MAX_ROWS);
    let mut markup = Markup::default();
    for (tree, nodes) in (0..).zip(&building.trees) {
        let shown: Vec<_> =
            stays.get(&tree).into_iter().flatten().filter(|stay| stepper.reaches(stay)).collect();
        if shown.is_empty() {
            continue;
        }
        let kept = &nodes[..nodes.len().min(left)];
        left -= kept.len();
        let rows = outline::rows(kept.iter().enumerate().map(|(index, node)| {
            let line = Line::of("bold", &node.kind).word("teal", clip(&node.detail, 14));
            (node.parent, line, format!("n{tree}_{index}"))
        }));
        let rest = (kept.len() < nodes.len()).then(|| {
            el("div.entry.orange").with(format!("… {}", count(nodes.len() - kept.len(), "more node")))
        });
        markup.push(el("div").during_any(shown.into_iter().cloned()).each(rows).with(rest));
    }
    markup
}

/// A row for each binding, under the name of its function, innermost first. Each shows while it holds.
fn environment(graph: &Graph, building: &Building, stepper: &mut Stepper, room: Room) -> Markup {
    let limit = room.for_items(MAX_ROWS);
    let mut bindings: Vec<&Binding> =
        building.environment.iter().filter(|binding| stepper.reaches(&held(binding))).collect();
    let cut = bindings.get(limit).map(|first| first.from as usize..END);
    bindings.truncate(limit);
    // Operands come and go under the variables, which therefore stay put.
    bindings.sort_by_key(|binding| (Reverse(binding.inlining_id), binding.index));
    let mut visits = BTreeMap::<u32, Range<usize>>::new();
    for (step, progress) in
        building.progress.iter().enumerate().filter(|(_, progress)| progress.block.is_some())
    {
        visits.entry(progress.inlining_id).or_insert(step..step).end = step + 1;
    }
    let writer = Writer::new(&graph.blocks);
    let mut markup = Markup::default();
    markup.push(cut.map(|steps| el("div.entry.orange").during(steps).with("Later changes are not shown.")));
    let mut bindings = bindings.into_iter().enumerate().peekable();
    for (inlining_id, steps) in visits.into_iter().rev() {
        let source = graph.code.sources.get(inlining_id as usize).filter(|_| graph.code.sources.len() > 1);
        markup.push(source.map(|source| {
            el("div.heading")
                .keys(&format!("i{inlining_id}"))
                .during(steps)
                .with(format!("{} #{inlining_id}", name_of(&source.name)))
        }));
        while let Some((number, binding)) =
            bindings.next_if(|(_, binding)| binding.inlining_id == inlining_id)
        {
            stepper.light(binding.from as usize, &format!("e{number}"));
            markup.push(row(binding, &format!("e{number}"), &writer));
        }
    }
    for (step, progress) in
        building.progress.iter().enumerate().filter(|(_, progress)| progress.inlining_id > 0)
    {
        stepper.look_at(step, &format!("i{}", progress.inlining_id));
    }
    markup
}

fn held(binding: &Binding) -> Range<usize> {
    binding.from as usize..binding.to.map_or(END, |to| to as usize)
}

/// `sum  v7 Phi`. It is marked with its value, unless that is a constant, which many variables may have.
fn row(binding: &Binding, key: &str, writer: &Writer) -> Element {
    let name =
        binding.name.as_ref().map_or(Line::of("soft", "operand"), |name| Line::of("bold", clip(name, 12)));
    let (what, keys) = match writer.values.get(&binding.value) {
        Some(value) if !value.literal => (value.opcode.as_str(), format!("{key} v{}", value.id)),
        value => (value.map_or("", |value| &value.detail), key.to_owned()),
    };
    let value = writer.operand(binding.value).unlinked().word("soft", clip(what, 16));
    el("div.place")
        .keys(&keys)
        .during(held(binding))
        .with(el("span").with(name.html()))
        .with(el("span.clipped").with(value.html()))
}
