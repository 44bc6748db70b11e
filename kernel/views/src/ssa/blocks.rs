//! Basic blocks as rows of text, and the jumps between them.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use report::{Block, GraphValue, Role};

use crate::draw::line::Line;
use crate::draw::plain::{count, name_of};
use crate::draw::source::Links;
use crate::layout::loops::Loops;

/// How many blocks a row names.
const MAX_SUCCESSORS: usize = 6;
const MAX_PREDECESSORS: usize = 8;

/// One line of a block.
#[derive(Clone, Default)]
pub struct Row {
    /// What it says.
    pub line: Line,
    /// The value and the source that it stands for.
    pub keys: String,
    /// The inlining that it came from.
    pub inlining_id: u32,
    /// The inlined function's name, on the first row of a run of its rows.
    pub tag: String,
    /// Its look in a picture, if it has changed or failed.
    pub class: &'static str,
    /// The step of a stepper at which it appears.
    pub since: usize,
}

/// The rows of `values`, which are in `block`, each with its line and class; with `states`, frame states too.
/// Past `limit` rows, one more counts the rest.
pub fn rows<'a>(
    block: &Block,
    values: impl Iterator<Item = (&'a GraphValue, Line, &'static str)>,
    states: bool,
    limit: usize,
    links: &mut Links,
) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut values = values.filter(|(value, ..)| states || value.role != Role::State);
    for (value, mut line, class) in values.by_ref().take(limit) {
        let since = line.first_step();
        if value.role == Role::Control && !block.successors.is_empty() {
            let target = |line: Line, id: &u32| line.word("", format!("B{id}")).keys(format!("b{id}"));
            line = block.successors.iter().take(MAX_SUCCESSORS).fold(line.word("soft", "→"), target);
        }
        if let Some(state) = value.resumes.filter(|_| states) {
            line = line.word("soft", format!("⤷v{state}")).keys(format!("v{state}"));
        }
        let previous = rows.last().map_or(0, |row| row.inlining_id);
        let inlining_id = value.position.map_or(previous, |position| position.inlining_id);
        let source = links.source(inlining_id).filter(|_| inlining_id != previous && inlining_id != 0);
        let tag = source.map_or(String::new(), |source| format!("{} #{inlining_id}", name_of(&source.name)));
        let keys = format!("v{} {}", value.id, links.key(value.position));
        rows.push(Row { line, keys, inlining_id, tag, class, since });
    }
    let rest = values.count();
    rows.extend((rest > 0).then(|| Row {
        line: Line::of("orange", format!("… {} not shown", count(rest, "more row"))),
        ..Row::default()
    }));
    rows
}

/// A single row that stands for all of a block's, in the dominator tree.
pub fn summary_row(block: &Block, links: &mut Links) -> Row {
    let guards = block.values().filter(|value| value.guard).count();
    let line = Line::of("", count(block.values.len(), "value"));
    let position = block.values().find_map(|value| value.position);
    Row {
        line: line.word("red", if guards == 0 { String::new() } else { format!("◆{guards}") }),
        keys: links.key(position),
        inlining_id: position.map_or(0, |position| position.inlining_id),
        ..Row::default()
    }
}

/// The blocks, by id, and the jumps between them.
pub struct Flow {
    /// Each node holds its block's id. They are in the order in which the blocks were given.
    pub graph: DiGraph<u32, ()>,
    nodes: HashMap<u32, NodeIndex>,
    /// Its loops.
    pub loops: Loops,
    /// If a stepper shows the graph growing: by block id, the steps at which the block and its jump appear.
    pub growth: HashMap<u32, [usize; 2]>,
}

impl Flow {
    /// The union of several versions of one graph.
    pub fn new<'a>(blocks: impl Iterator<Item = &'a Block> + Clone) -> Flow {
        let mut graph = DiGraph::new();
        let mut nodes = HashMap::new();
        for block in blocks.clone() {
            nodes.entry(block.id).or_insert_with(|| graph.add_node(block.id));
        }
        for block in blocks {
            for &successor in block.successors.iter().filter_map(|id| nodes.get(id)) {
                graph.update_edge(nodes[&block.id], successor, ());
            }
        }
        Flow { loops: Loops::find(&graph), graph, nodes, growth: HashMap::new() }
    }

    /// Whether any of it appears after the first step.
    pub fn grows(&self) -> bool {
        self.growth.values().any(|steps| *steps != [0, 0])
    }

    /// The step at which a block appears.
    pub fn opened_at(&self, id: u32) -> usize {
        self.growth.get(&id).map_or(0, |steps| steps[0])
    }

    /// The step at which the edges that leave it do.
    pub fn closed_at(&self, id: u32) -> usize {
        self.growth.get(&id).map_or(0, |steps| steps[1])
    }

    /// The node of any version of `block`.
    pub fn node(&self, block: &Block) -> NodeIndex {
        self.nodes[&block.id]
    }

    /// `B3 loop header`.
    pub fn title(&self, block: &Block) -> Line {
        let node = self.node(block);
        let role = match (self.loops.bodies.contains_key(&node), self.loops.depth(node)) {
            (_, 0) if node.index() == 0 => "entry".to_owned(),
            (_, 0) => String::new(),
            (true, 1) => "↻ loop header".to_owned(),
            (true, depth) => format!("↻ loop header, depth {depth}"),
            (false, 1) => "in loop".to_owned(),
            (false, depth) => format!("in loop, depth {depth}"),
        };
        let line = Line::of("bold", format!("B{}", block.id)).word("blue", role);
        if block.predecessors.len() < 2 {
            return line;
        }
        // A phi's operands are in this order.
        let from = |line: Line, &id: &u32| {
            line.then(
                Line::of("", " ")
                    .run("soft", format!("B{id}"))
                    .keys(format!("b{id}"))
                    .since(self.closed_at(id)),
            )
        };
        let line = block.predecessors.iter().take(MAX_PREDECESSORS).fold(line.word("soft", "←"), from);
        line.word("soft", if block.predecessors.len() > MAX_PREDECESSORS { "…" } else { "" })
    }

    /// A block's title and rows, as the text form has them.
    pub fn text(&self, block: &Block, rows: &[Row]) -> String {
        let line = |row: &Row| {
            let tag = if row.tag.is_empty() { String::new() } else { format!("    ; in {}", row.tag) };
            format!("{}{tag}\n", row.line.text())
        };
        format!("{}\n{}", self.title(block).text(), rows.iter().map(line).collect::<String>())
    }

    /// The graph with each block's text as its label.
    pub fn labelled(
        &self,
        blocks: &[Block],
        rows: impl Iterator<Item = Vec<Row>>,
    ) -> DiGraph<String, String> {
        let mut labelled = self.graph.map(|_, _| String::new(), |_, ()| String::new());
        for (block, rows) in blocks.iter().zip(rows) {
            labelled[self.node(block)] = self.text(block, &rows);
            for edge in self.graph.edges(self.node(block)).filter(|_| block.successors.len() == 2) {
                let taken = self.graph[edge.target()] == block.successors[0];
                labelled[edge.id()] = taken.to_string();
            }
        }
        labelled
    }
}
