//! `%heap --steps`: watches the collector's marking, and tells of the cells that the program would know.
//!
//! Even an empty program has thousands of cells, which are the library's. So the whole marking is recorded, a few cells
//! of each kind are picked as *nodes*, and a step is a scan that turns a node grey or black. The other scans only move
//! the counts.

use std::collections::HashMap;

use report::{Decision, Heap, MarkingNode, MarkingProgress, NodeKind, counted, thousands};
use runtime::code::Code;
use runtime::heap::{InstanceType, Marker, Onlooker, RootSet, Value};
use runtime::objects::{PropertyCell, SharedFunction, layout};
use syntax::ast::FunctionKind;

use super::census::{Census, Owner};
use super::order::SteadyOrder;
use super::pointers::{Namer, WEAK_ENTRY, records_of, roots_name};
use crate::reports::words::list;

const MAX_OF_ONE_SHAPE: usize = 5;
const MAX_VALUES: usize = 36;
const MAX_OPTIMIZED_CODE: usize = 4;
/// How many cells that its records give are picked for one piece of code, and how many a sentence lists.
const MAX_LISTED: usize = 4;
/// How many of a node's holders are picked with it, one above the other.
const MAX_ANCESTORS: usize = 6;
/// If a scan marks no more cells than this, its sentence names them all.
const FEW: usize = 3;
const MAX_DEAD_SHAPES: usize = 4;
/// Stands for a backtick inside quoted code, and looks like one.
const BACKTICK: &str = "\u{2cb}";

/// One scan, or one set of roots.
struct Event {
    marker: Marker,
    /// How many cells had been marked after it.
    marked: usize,
}

/// All of one marking.
#[derive(Default)]
pub struct Recording {
    /// In the order in which they were marked, each with the index of the event that did it.
    cells: Vec<(Value, u32)>,
    events: Vec<Event>,
    /// Each cell's index in `cells`.
    places: HashMap<Value, u32>,
}

impl Onlooker for Recording {
    fn saw(&mut self, marker: Marker, pending: &mut [Value], from: usize) {
        SteadyOrder.saw(marker, pending, from);
        for &cell in &pending[from..] {
            self.places.insert(cell, self.cells.len() as u32);
            self.cells.push((cell, self.events.len() as u32));
        }
        self.events.push(Event { marker, marked: self.cells.len() });
    }
}

fn is_programs_function(shared: &SharedFunction) -> bool {
    !shared.is_builtin() && shared.ast().is_some_and(|ast| ast.kind != FunctionKind::Script)
}

impl Recording {
    fn marker_of(&self, cell: Value) -> Marker {
        self.events[self.cells[self.places[&cell] as usize].1 as usize].marker
    }

    /// The cell whose scan marked this one, the one that marked that, and so on.
    fn ancestors(&self, cell: Value) -> impl Iterator<Item = Value> {
        let marker =
            |cell: &Value| if let Marker::Cell(holder) = self.marker_of(*cell) { Some(holder) } else { None };
        std::iter::successors(marker(&cell), marker)
    }

    /// The cells to speak of.
    fn pick(&self, namer: &Namer, census: &Census, target: Option<Value>) -> Vec<Value> {
        let mut picked: Vec<Value> =
            target.into_iter().filter(|cell| self.places.contains_key(cell)).collect();
        let (mut of_shape, mut values, mut codes) = (HashMap::new(), 0, 0);
        for &(cell, _) in &self.cells {
            if let Some(code) = cell.as_native::<Code>() {
                if code.optimized().is_some()
                    && is_programs_function(&code.function)
                    && codes < MAX_OPTIMIZED_CODE
                {
                    codes += 1;
                    let is_new = |held: &Value| {
                        self.places.contains_key(held) && self.marker_of(*held) == Marker::Cell(cell)
                    };
                    picked.push(cell);
                    picked.extend(code.embedded_objects().filter(is_new).take(MAX_LISTED));
                }
            } else if values < MAX_VALUES
                && cell.instance_type() > InstanceType::LAST_INTERNALIZED
                && census.owner(namer.rt, cell) == Owner::Program
                && !namer.is_plumbing(cell)
                && self.ancestors(cell).next().is_none_or(|holder| holder.as_native::<Code>().is_none())
            {
                let namesakes = of_shape.entry(cell.shape().id).or_insert(0);
                // What a value holds is drawn only under that value, or the picture would gain its holder too.
                let is_under_hidden_value = || {
                    let holder = self.ancestors(cell).find(|&holder| !namer.is_plumbing(holder));
                    holder.is_some_and(|it| {
                        census.owner(namer.rt, it) == Owner::Program && !picked.contains(&it)
                    })
                };
                if *namesakes < MAX_OF_ONE_SHAPE && !is_under_hidden_value() {
                    *namesakes += 1;
                    values += 1;
                    picked.push(cell);
                }
            }
        }
        for cell in picked.clone() {
            picked.extend(
                self.ancestors(cell).filter(|&holder| !namer.is_plumbing(holder)).take(MAX_ANCESTORS),
            );
        }
        picked
    }

    /// Fills in the steps, and all that goes with them.
    pub fn tell(&self, namer: &Namer, census: &Census, target: Option<Value>, heap: &mut Heap) {
        let picked = self.pick(namer, census, target);
        let mut teller = Teller {
            recording: self,
            namer,
            heap,
            numbers: picked.into_iter().map(|cell| (cell, None)).collect(),
            cells: Vec::new(),
            progress: MarkingProgress::default(),
            roots: 0,
        };
        let opening = "Every cell starts white. A cell that is found turns grey, and black once its own pointers have been \
                       followed. What is still white at the end is dead.";
        teller.step(opening.into(), Vec::new());
        let mut start = 0;
        for event in &self.events {
            let marked: Vec<Value> = self.cells[start..event.marked].iter().map(|&(cell, _)| cell).collect();
            let progress = &mut teller.progress;
            progress.values +=
                marked.iter().filter(|&&cell| census.owner(namer.rt, cell) == Owner::Program).count() as u64;
            progress.black += u64::from(matches!(event.marker, Marker::Cell(_)));
            progress.grey = event.marked as u64 - progress.black;
            teller.event(event.marker, &marked);
            start = event.marked;
        }
        teller.link_others();
        teller.heap.target_node = target.and_then(|cell| teller.node_of(cell));
        teller.close(census);
    }
}

fn why_roots(roots: RootSet) -> &'static str {
    match roots {
        RootSet::Globals => "any later cell may name them",
        RootSet::Library => "the language needs them even if a script deletes their names",
        RootSet::Modules => "another import of a module must find the same variables",
        RootSet::Jobs => "their callbacks have yet to run",
        RootSet::StubCache => "megamorphic sites look for their handlers there",
        RootSet::Exception => "an error report may ask where it was thrown",
        RootSet::Table => "generated code loads its constants from there",
        RootSet::Handles => "`%parse` and `--opt` can still ask for earlier scripts and code",
        RootSet::Stacks => "any word there might be a pointer",
    }
}

struct Teller<'a> {
    recording: &'a Recording,
    namer: &'a Namer<'a>,
    heap: &'a mut Heap,
    /// The picked cells, each with its node once it has been marked.
    numbers: HashMap<Value, Option<u32>>,
    /// Those that have a node, in its order.
    cells: Vec<Value>,
    progress: MarkingProgress,
    /// The node of the roots that marking has come to.
    roots: u32,
}

impl Teller<'_> {
    fn node_of(&self, cell: Value) -> Option<u32> {
        self.numbers.get(&cell).copied().flatten()
    }

    fn quote(&self, node: u32) -> String {
        format!("`{}`", self.heap.nodes[node as usize].label.replace('`', BACKTICK))
    }

    /// Words for a cell that is no node, and that `marker` has marked.
    fn mention(&self, cell: Value, marker: Marker) -> String {
        let object = if let Marker::Cell(holder) = marker { holder.as_object() } else { None };
        match object {
            Some(object) if object.shape().value() == cell => "its shape".into(),
            Some(object) if object.word_at(layout::OBJECT_ELEMENTS.offset()) == Some(cell) => {
                "its array of elements".into()
            }
            _ => format!("`{}`", self.namer.cell(cell).replace('`', BACKTICK)),
        }
    }

    fn step(&mut self, text: String, nodes: Vec<u32>) {
        self.heap.steps.push(Decision::new(text, None));
        self.heap.progress.push(MarkingProgress { nodes, ..self.progress });
    }

    fn add_node(&mut self, node: MarkingNode) -> u32 {
        self.heap.nodes.push(node);
        self.heap.nodes.len() as u32 - 1
    }

    fn add_roots(&mut self, label: &str) {
        let now = Some(self.heap.steps.len() as u32);
        let node = MarkingNode {
            label: label.into(),
            kind: NodeKind::Roots,
            grey_at: now,
            black_at: now,
            ..MarkingNode::default()
        };
        self.roots = self.add_node(node);
    }

    /// The holders of a cell that are nodes or not plumbing, the nearest last, as far as a name can depend on them.
    fn holders(&self, cell: Value) -> Vec<Value> {
        let stops = self
            .recording
            .ancestors(cell)
            .filter(|&it| self.node_of(it).is_some() || !self.namer.is_plumbing(it));
        let mut holders: Vec<Value> = stops.take(MAX_ANCESTORS).collect();
        holders.reverse();
        holders
    }

    /// Gives a node to a picked cell that has just been marked.
    fn add_cell(&mut self, cell: Value, marker: Marker) -> u32 {
        let holders = self.holders(cell);
        let parent = self.recording.ancestors(cell).find_map(|holder| self.node_of(holder));
        let pointer = match holders.last() {
            _ if marker == Marker::WeakTable => String::new(),
            Some(&holder) if self.node_of(holder).is_none() => "by way of others".into(),
            _ => self.namer.pointer(&holders, cell),
        };
        let kind = match cell.instance_type() {
            _ if cell.as_native::<Code>().is_some() => NodeKind::Code,
            InstanceType::Native | InstanceType::FixedArray => NodeKind::Record,
            _ if self.namer.rt.heap.is_librarys(cell) => NodeKind::Record,
            _ => NodeKind::Value,
        };
        self.cells.push(cell);
        let node = self.add_node(MarkingNode {
            label: format!("#{} {}", self.cells.len(), self.namer.cell(cell)),
            kind,
            parent: parent.or(Some(self.roots)),
            pointer,
            grey_at: Some(self.heap.steps.len() as u32),
            ..MarkingNode::default()
        });
        self.numbers.insert(cell, Some(node));
        node
    }

    fn event(&mut self, marker: Marker, marked: &[Value]) {
        match marker {
            Marker::Roots(roots) if !marked.is_empty() => self.add_roots(roots_name(roots)),
            Marker::WeakTable if !marked.is_empty() => self.add_roots(WEAK_ENTRY),
            Marker::Cell(_) => {}
            _ => return,
        }
        let picked: Vec<Value> =
            marked.iter().copied().filter(|cell| self.numbers.contains_key(cell)).collect();
        let mut nodes: Vec<u32> = picked.into_iter().map(|cell| self.add_cell(cell, marker)).collect();
        let mut names: Vec<String> = nodes.iter().take(MAX_LISTED).map(|&node| self.quote(node)).collect();
        if marked.len() <= FEW {
            let others = marked.iter().filter(|&&cell| self.node_of(cell).is_none());
            names.extend(others.map(|&cell| self.mention(cell, marker)));
        }
        let noun = if names.is_empty() { "cell" } else { "other cell" };
        names.extend((marked.len() > names.len()).then(|| counted(marked.len() - names.len(), noun)));
        let greyed = format!("{} {} grey", list(names), if marked.len() == 1 { "turns" } else { "turn" });
        let text = match marker {
            Marker::Roots(roots) => {
                nodes.insert(0, self.roots);
                let next = if self.progress.black == 0 {
                    "Marking starts from"
                } else {
                    "No cell is grey, so marking goes on from"
                };
                format!("{next} {}, since {}: {greyed}.", roots_name(roots), why_roots(roots))
            }
            Marker::WeakTable => {
                self.heap.nodes[self.roots as usize].label = "WeakMap entries whose keys are marked".into();
                nodes.insert(0, self.roots);
                format!(
                    "A `WeakMap` keeps a value only if its key is alive. Now that some keys are marked, {greyed}."
                )
            }
            Marker::Cell(cell) => match self.node_of(cell) {
                Some(node) => {
                    self.heap.nodes[node as usize].black_at = Some(self.heap.steps.len() as u32);
                    nodes.insert(0, node);
                    self.scan_of_node(cell, node, marked, &greyed)
                }
                None if nodes.is_empty() => return,
                None => self.scan_of_other(cell, &greyed),
            },
        };
        self.step(text, nodes);
    }

    fn scan_of_node(&self, cell: Value, node: u32, marked: &[Value], greyed: &str) -> String {
        let name = self.quote(node);
        if let Some(code) = cell.as_native::<Code>() {
            return self.scan_of_code(&code, &name, marked);
        }
        let held = self.namer.rt.cells_held_by(cell);
        let earlier = held
            .iter()
            .filter(|&&held| self.node_of(held).is_some() && !marked.contains(&held))
            .filter_map(|&held| self.node_of(held));
        let earlier: Vec<String> = earlier.take(2).map(|node| self.quote(node)).collect();
        match (marked.is_empty(), earlier.len()) {
            _ if held.is_empty() => {
                format!("{name} holds no pointer into the heap, so it turns black at once.")
            }
            (true, 0) => {
                format!("{name} is scanned and turns black. All that it points at is marked already.")
            }
            (true, _) => format!(
                "{name} is scanned and turns black. All that it points at, such as {}, is marked already, so this path ends.",
                list(earlier)
            ),
            (false, 0) => format!("{name} is scanned and turns black: {greyed}."),
            (false, _) => {
                format!(
                    "{name} is scanned and turns black: {greyed}. It also points at {}, marked already.",
                    list(earlier)
                )
            }
        }
    }

    fn scan_of_code(&self, code: &Code, name: &str, marked: &[Value]) -> String {
        let mut records: Vec<(String, Value)> = records_of(code).collect();
        if records.is_empty() {
            return format!(
                "{name} is scanned and turns black. No relocation record says that its bytes hold a pointer."
            );
        }
        let total = records.len();
        records.sort_by_key(|(_, cell)| !marked.contains(cell));
        let mut told: Vec<Value> = Vec::new();
        let mut parts = Vec::new();
        for (record, cell) in records {
            if told.len() < MAX_LISTED / 2 && !told.contains(&cell) {
                let what = self
                    .node_of(cell)
                    .map_or(format!("`{}`", self.namer.cell(cell)), |node| self.quote(node));
                let fate = if marked.contains(&cell) { "which turns grey" } else { "marked already" };
                parts.push(format!("{record} gives {what}, {fate}"));
                told.push(cell);
            }
        }
        parts.extend((total > parts.len()).then(|| format!("{} more", total - parts.len())));
        format!(
            "{name} is scanned. Only its relocation records say which bytes are pointers: {}.",
            parts.join("; ")
        )
    }

    /// The scan of a cell that is no node, but marks one.
    fn scan_of_other(&self, cell: Value, greyed: &str) -> String {
        let owner = match self.holders(cell).last() {
            _ if !self.namer.is_plumbing(cell) => String::new(),
            Some(&holder) => match self.node_of(holder) {
                Some(node) => format!(", which belongs to {},", self.quote(node)),
                None => format!(", which belongs to `{}`,", self.namer.cell(holder)),
            },
            None if cell.as_native::<PropertyCell>().is_some() => String::new(),
            None => format!(", which belongs to {},", self.heap.nodes[self.roots as usize].label),
        };
        format!("The `{}`{owner} is scanned: {greyed}.", self.namer.cell(cell).replace('`', BACKTICK))
    }

    /// Notes the pointers between the program's values that marked nothing, since what they point at was marked before.
    fn link_others(&mut self) {
        let is_value = |cell: &Value| {
            self.node_of(*cell).is_some_and(|node| self.heap.nodes[node as usize].kind != NodeKind::Record)
        };
        let values: Vec<Value> = self.cells.iter().copied().filter(is_value).collect();
        for &cell in &values {
            let Some(node) = self.node_of(cell) else { continue };
            let mut held = self.namer.rt.cells_held_by(cell);
            // An array's items are one cell further on.
            let stores =
                held.iter().filter(|&&held| self.namer.is_plumbing(held) && held.as_fixed_array().is_some());
            held.extend(stores.flat_map(|&store| self.namer.rt.cells_held_by(store)).collect::<Vec<Value>>());
            let mut holders = self.holders(cell);
            holders.push(cell);
            for (number, &other) in (1..).zip(&self.cells) {
                let is_child = self
                    .node_of(other)
                    .is_some_and(|other| self.heap.nodes[other as usize].parent == Some(node));
                let others = &mut self.heap.nodes[node as usize].others;
                if !is_child && others.len() < MAX_LISTED && values.contains(&other) && held.contains(&other)
                {
                    others.push((self.namer.pointer(&holders, other), format!("#{number}")));
                }
            }
        }
    }

    fn close(&mut self, census: &Census) {
        let mut dead: Vec<_> = census.shapes().filter(|shape| shape.dead.count > 0).collect();
        dead.sort_by_key(|shape| std::cmp::Reverse(shape.dead.bytes));
        let white: u64 = dead.iter().map(|shape| shape.dead.count).sum();
        let mut nodes = Vec::new();
        if !dead.is_empty() {
            let heading =
                MarkingNode { label: "no root".into(), kind: NodeKind::Roots, ..MarkingNode::default() };
            nodes.push(self.add_node(heading));
        }
        for shape in dead.iter().take(MAX_DEAD_SHAPES) {
            let label = format!("{} × {}", thousands(shape.dead.count), shape.name);
            nodes.push(self.add_node(MarkingNode {
                label,
                parent: Some(nodes[0]),
                ..MarkingNode::default()
            }));
        }
        let verdict = match white {
            0 => "None is white, so a collection would free none.".into(),
            _ => format!(
                "The rest, {}, stayed white and are dead. No sweep follows: the allocator just reuses unmarked cells.",
                thousands(white)
            ),
        };
        let live = counted(self.progress.values as usize, "value");
        self.step(format!("No cell is grey and no root is left, so marking is over: it has found {live} of the program's. {verdict}"), nodes);
    }
}
