//! The graph itself, and reading it.
//!
//! Values and blocks live in two vectors and are never taken out, which keeps their ids stable: a removed value
//! just belongs to no block. A block's values form a linked list, so that each edit takes constant time.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ids::QuickMap;
use crate::reshape::Lineage;
use crate::state::Layout;
use crate::{
    BlockId, Checks, Constant, ControlFlow, Guard, Inlining, Op, Position, Refusal, Representation, Support,
    Table, ValueId,
};

/// One function in SSA form, with everything that was inlined into it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Graph {
    /// What its instructions know of the heap.
    pub table: Table,
    /// The function and its inlined callees, by inlining id.
    pub inlinings: Vec<Inlining>,
    /// The calls that stayed calls.
    pub refusals: Vec<Refusal>,
    /// Set after a guard that [`Graph::is_speculative`] has failed: passes then make no more of those.
    pub is_cautious: bool,
    pub(crate) has_changes: bool,
    pub(crate) values: Vec<ValueData>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) layouts: Vec<Layout>,
    pub(crate) notes: Vec<Note>,
    pub(crate) lineage: Lineage,
    /// Set by every edit, so that the driver knows when there is something to verify.
    #[serde(skip)]
    pub(crate) is_edited: bool,
    #[serde(skip)]
    pub(crate) uses: Uses,
    #[serde(skip)]
    pub(crate) constants: QuickMap<(Constant, Representation), ValueId>,
    #[serde(skip)]
    pub(crate) control_flow: OnceLock<Arc<ControlFlow>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ValueData {
    pub op: Op,
    pub operands: Vec<ValueId>,
    pub representation: Representation,
    pub checks: Checks,
    pub position: Position,
    pub is_speculative: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supports: Vec<Support>,
    /// If it is relied on, the checks that it must keep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relied_on: Option<Checks>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_vouched_for: bool,
    pub block: Option<BlockId>,
    pub previous: Option<ValueId>,
    pub next: Option<ValueId>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BlockData {
    pub predecessors: Vec<BlockId>,
    pub successors: Vec<BlockId>,
    pub first: Option<ValueId>,
    pub last: Option<ValueId>,
}

/// Why a pass removed, replaced, moved or altered a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The value.
    pub value: ValueId,
    /// The value that took over its uses.
    pub replacement: Option<ValueId>,
    /// A short phrase.
    pub why: Cow<'static, str>,
}

/// For each value, a linked list of all that have ever used it or rested on it. Readers skip the ones that no longer
/// do, so dropping a use costs nothing, even of a constant that has thousands.
#[derive(Clone, Default)]
pub(crate) struct Uses {
    latest: Vec<u32>,
    links: Vec<(ValueId, u32)>,
}

impl Uses {
    const END: u32 = u32::MAX;

    pub fn add_value(&mut self) {
        self.latest.push(Uses::END);
    }

    /// An operand that does not exist is left for the verifier to report.
    pub fn record(&mut self, operand: ValueId, user: ValueId) {
        if let Some(latest) = self.latest.get_mut(operand.index()) {
            self.links.push((user, *latest));
            *latest = self.links.len() as u32 - 1;
        }
    }

    pub fn ever(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self.latest[value.index()]), move |(_, next)| link(*next))
            .map(|link| link.0)
    }
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Graph::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Graph, D::Error> {
        let mut graph = Graph::deserialize(deserializer)?;
        graph.uses.latest = vec![Uses::END; graph.values.len()];
        for (id, value) in (0..).map(ValueId).zip(&graph.values).filter(|(_, value)| value.block.is_some()) {
            value.operands.iter().for_each(|&operand| graph.uses.record(operand, id));
            for support in &value.supports {
                if let Guard::After(guard) = support.guard {
                    graph.uses.record(guard, id);
                }
            }
            if let Op::Constant(constant) = value.op {
                graph.constants.entry((constant, value.representation)).or_insert(id);
            }
        }
        Ok(graph)
    }
}

impl Default for Graph {
    fn default() -> Graph {
        Graph::new()
    }
}

impl Graph {
    /// The block where execution starts.
    pub const ENTRY: BlockId = BlockId(0);

    /// A graph with an empty entry block.
    pub fn new() -> Graph {
        Graph {
            table: Table::default(),
            inlinings: Vec::new(),
            refusals: Vec::new(),
            is_cautious: false,
            has_changes: false,
            values: Vec::new(),
            blocks: vec![BlockData::default()],
            layouts: Vec::new(),
            notes: Vec::new(),
            lineage: Lineage::default(),
            is_edited: false,
            uses: Uses::default(),
            constants: QuickMap::default(),
            control_flow: OnceLock::new(),
        }
    }

    /// The name of the function being compiled.
    pub fn name(&self) -> &str {
        self.function_of(0).map_or("", |function| &function.name)
    }

    /// The reachable blocks. Each comes after its dominators, and a loop's blocks stand together.
    pub fn blocks(&self) -> Vec<BlockId> {
        self.control_flow().order().to_vec()
    }

    /// Every value, in the order of [`Graph::blocks`]. Except at a phi, operands come before their users.
    pub fn values(&self) -> Vec<ValueId> {
        let mut values = Vec::with_capacity(self.values.len());
        self.control_flow().order().iter().for_each(|&block| values.extend(self.walk(block)));
        values
    }

    /// A block's phis, instructions and control instruction.
    pub fn values_in(&self, block: BlockId) -> Vec<ValueId> {
        self.walk(block).collect()
    }

    /// [`Graph::values_in`] without the copy, for code that only reads.
    pub fn walk(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        std::iter::successors(self.blocks[block.index()].first, |&value| self.next(value))
    }

    /// A block's phis.
    pub fn phis(&self, block: BlockId) -> Vec<ValueId> {
        self.walk(block).take_while(|&value| self.op(value) == Op::Phi).collect()
    }

    /// The instruction that ends a block, once it has one.
    pub fn terminator(&self, block: BlockId) -> Option<ValueId> {
        self.blocks[block.index()].last.filter(|&last| self.role(last) == crate::Role::Control)
    }

    /// The blocks that jump here, in the order of the operands of this block's phis.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[block.index()].predecessors
    }

    /// Where a block jumps. A branch's true side is first.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[block.index()].successors
    }

    /// What a value does.
    pub fn op(&self, value: ValueId) -> Op {
        self.values[value.index()].op
    }

    /// The values that it reads.
    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        &self.values[value.index()].operands
    }

    /// One of the values that it reads.
    pub fn operand(&self, value: ValueId, index: usize) -> ValueId {
        self.operands(value)[index]
    }

    /// The values that read it, frame states included, each once and in the order of their ids.
    pub fn users(&self, value: ValueId) -> Vec<ValueId> {
        let mut users: Vec<ValueId> = self.uses.ever(value).collect();
        users.sort_unstable();
        users.dedup();
        users.retain(|&user| self.contains(user) && self.operands(user).contains(&value));
        users
    }

    /// How its result is held.
    pub fn representation(&self, value: ValueId) -> Representation {
        self.values[value.index()].representation
    }

    /// The checks that it still makes.
    pub fn checks(&self, value: ValueId) -> Checks {
        self.values[value.index()].checks
    }

    /// The source that it came from.
    pub fn position(&self, value: ValueId) -> Position {
        self.values[value.index()].position
    }

    /// Whether a pass made it run where feedback does not vouch for it, as by hoisting it out of a loop.
    /// If such a guard fails, baseline code learns nothing, so the next graph should be cautious.
    pub fn is_speculative(&self, value: ValueId) -> bool {
        self.values[value.index()].is_speculative
    }

    /// Whether it has not been removed.
    pub fn contains(&self, value: ValueId) -> bool {
        self.values.get(value.index()).is_some_and(|value| value.block.is_some())
    }

    /// The block that it is in.
    ///
    /// # Panics
    /// If it has been removed.
    pub fn block_of(&self, value: ValueId) -> BlockId {
        self.values[value.index()].block.unwrap_or_else(|| panic!("{value} has been removed from the graph"))
    }

    /// The value after it in its block.
    pub fn next(&self, value: ValueId) -> Option<ValueId> {
        self.values[value.index()].next
    }

    /// The value before it in its block.
    pub fn previous(&self, value: ValueId) -> Option<ValueId> {
        self.values[value.index()].previous
    }

    /// Whether `Change`s have been inserted. From then on each operand must have the representation that its
    /// user needs.
    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    /// One more than the largest value id.
    pub fn value_limit(&self) -> usize {
        self.values.len()
    }

    /// One more than the largest block id.
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }

    /// The reasons that the current pass has given so far.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Takes the [`Graph::notes`], leaving none.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }
}
