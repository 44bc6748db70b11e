//! `%graph --steps`: the builder's place in the AST and its environment, beside the graph as it grows.
//!
//! The graph is laid out as it will end, so nothing moves. Ids are given out in order, so the step at which a value
//! or a block appears is the first whose count is beyond its id.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use report::{Binding, Building, Graph, GraphValue, Progress, Role};

use super::{Writer, values};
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
    let mut values_before = 0;
    for (step, progress) in building.progress.iter().enumerate() {
        let new = std::mem::replace(&mut values_before, progress.values)..progress.values;
        if !stepper.reaches(&(step..step + 1)) {
            continue;
        }
        let Some(block) = progress.block else { continue };
        let Progress { inlining_id, node, .. } = *progress;
        let tree = building.tree_of[inlining_id as usize];
        let nodes = &building.trees[tree as usize];
        // What the rewriting made up has no text, and a function has too much: they mark the nearest that has some.
        let outwards =
            std::iter::successors(nodes.get(node as usize), |node| nodes.get(node.parent? as usize));
        let mut extents = outwards.filter(|node| node.start < node.end).map(|node| match node.parent {
            Some(_) => (node.start, node.end),
            None => (
                0,
                links
                    .source(inlining_id)
                    .and_then(|source| source.text.find('\n'))
                    .map_or(node.end, |end| end as u32),
            ),
        });
        let source = extents.next().map(|(start, end)| links.key_of_range(inlining_id, start, end));
        let marked: String =
            new.rev().take(MAX_MARKED).chain(progress.value).map(|id| format!("v{id} ")).collect();
        stepper.light(step, &format!("{marked}b{block} n{tree}_{node} {}", source.unwrap_or_default()));
    }
    let trees = outline::pane("AST", trees(building, &stepper, room));
    let environment = outline::pane("Environment", environment(graph, building, &mut stepper, room));
    stepper.around(outline::desk(links.pane(), trees.finish().with(environment), drawing))
}

/// The runs of steps at which the builder is in each function, as `function_of` its inlining id tells them apart.
fn stays(building: &Building, function_of: &dyn Fn(u32) -> u32) -> HashMap<u32, Vec<Range<usize>>> {
    let (mut stays, mut start) = (HashMap::<u32, Vec<Range<usize>>>::new(), 0);
    for run in
        building.progress.chunk_by(|one, next| function_of(one.inlining_id) == function_of(next.inlining_id))
    {
        stays.entry(function_of(run[0].inlining_id)).or_default().push(start..start + run.len());
        start += run.len();
    }
    stays
}

fn trees(building: &Building, stepper: &Stepper, room: Room) -> Markup {
    let stays = stays(building, &|inlining_id| building.tree_of[inlining_id as usize]);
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

/// A row for each binding, innermost function first. Each shows while it holds.
fn environment(graph: &Graph, building: &Building, stepper: &mut Stepper, room: Room) -> Markup {
    let steps = |binding: &Binding| binding.from as usize..binding.to.map_or(END, |to| to as usize);
    let mut bindings: Vec<&Binding> =
        building.environment.iter().filter(|binding| stepper.reaches(&steps(binding))).collect();
    let cut = bindings.get(room.for_items(2 * MAX_ROWS)).map(|first| first.from as usize);
    bindings.truncate(room.for_items(2 * MAX_ROWS));
    bindings.sort_by_key(|binding| (Reverse(binding.inlining_id), binding.name.is_some(), binding.index));
    let writer = Writer::new(&graph.blocks);
    let by_id: HashMap<u32, &GraphValue> = values(&graph.blocks).map(|value| (value.id, value)).collect();
    let mut markup = Markup::default();
    markup.push(cut.map(|step| el("div.entry.orange").during(step..END).with("… later changes not shown")));
    let mut number = 0;
    for own in bindings.chunk_by(|one, next| one.inlining_id == next.inlining_id) {
        let inlining_id = own[0].inlining_id;
        if graph.code.sources.len() > 1 {
            let name = graph
                .code
                .sources
                .get(inlining_id as usize)
                .map_or(String::new(), |source| name_of(&source.name));
            let (from, to) = own
                .iter()
                .map(|binding| steps(binding))
                .fold((END, 0), |(from, to), steps| (from.min(steps.start), to.max(steps.end)));
            markup.push(el("div.heading").during(from..to).with(format!("{name} #{inlining_id}")));
        }
        // Operands come and go under the variables, which therefore stay put.
        let (operands, variables) = own.split_at(own.partition_point(|binding| binding.name.is_none()));
        for binding in variables.iter().chain(operands) {
            number += 1;
            stepper.light(binding.from as usize, &format!("e{number}"));
            let name = binding
                .name
                .as_ref()
                .map_or(Line::of("soft", "operand"), |name| Line::of("bold", clip(name, 12)));
            let what = by_id.get(&binding.value).map_or("", |value| match value.literal {
                true => &value.detail,
                false if value.role == Role::Phi => "Phi",
                false => &value.opcode,
            });
            let value = writer.operand(binding.value).unlinked().word("soft", clip(what, 16));
            let row =
                el("div.place.use").keys(&format!("e{number} v{}", binding.value)).during(steps(binding));
            markup.push(row.with(el("span").with(name.html())).with(el("span.clipped").with(value.html())));
        }
    }
    markup
}
