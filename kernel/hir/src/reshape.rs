//! Changing control flow: splitting and copying blocks, and moving edges.
//!
//! These keep each phi's operands in step with its block's predecessors, and do no more. Once there are copies, a
//! value has several definitions, and the graph is not SSA until [`Graph::repair_ssa`] has run.
//!
//! Peeling a loop is one copy and two moved edges:
//!
//! ```text
//! as it is          clone_blocks([B1, B2])       redirect_edge(B5, B4, B1), redirect_edge(B0, B1, B4)
//!
//! B0                B0                           B0 ──────▶ B4 ─┐
//! ▼                 ▼                                       ▼   │
//! B1 ◀─▶ B2         B1 ◀─▶ B2   B4 ◀─▶ B5        B2 ◀─▶ B1 ◀ B5 │
//! ▼                 ▼           │                       ▼       │
//! B3                B3 ◀────────┘                       B3 ◀────┘
//! ```

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::graph::ValueData;
use crate::ids::QuickMap;
use crate::{BlockId, FrameId, Graph, Guard, Op, Role, Support, ValueId};

/// Where the current pass's new values and blocks came from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lineage {
    /// Each copy, and each phi that merges copies, with the value that it stands for.
    pub copies: Vec<(ValueId, ValueId)>,
    /// Each block that was split off, with the one that it was the end of.
    pub splits: Vec<(BlockId, BlockId)>,
    /// For each value or block that has been copied since SSA was last repaired, and for each such copy, the first
    /// of that family.
    #[serde(skip)]
    pub families: QuickMap<Guard, Guard>,
}

impl Lineage {
    pub fn family(&self, member: Guard) -> Option<Guard> {
        self.families.get(&member).copied()
    }

    pub fn are_kin(&self, one: ValueId, other: ValueId) -> bool {
        let family = self.family(Guard::After(one));
        one == other || family.is_some() && family == self.family(Guard::After(other))
    }

    fn adopt(&mut self, copy: Guard, original: Guard) {
        let first = *self.families.entry(original).or_insert(original);
        self.families.insert(copy, first);
    }
}

impl Graph {
    /// Cuts a block in two just before `anchor`, and gives the second half. The first ends in a jump to it.
    ///
    /// # Panics
    /// If `anchor` is a phi.
    pub fn split_block(&mut self, anchor: ValueId) -> BlockId {
        assert!(self.op(anchor) != Op::Phi, "{anchor} is a phi, and a block cannot be split among its phis");
        let (first, second) = (self.block_of(anchor), self.add_block());
        let moved: Vec<ValueId> = std::iter::successors(Some(anchor), |&value| self.next(value)).collect();
        for value in moved {
            self.unlink(value);
            self.link(value, second, None);
        }
        let successors = std::mem::take(&mut self.blocks[first.index()].successors);
        for successor in &successors {
            let predecessors = self.blocks[successor.index()].predecessors.iter_mut();
            predecessors.filter(|from| **from == first).for_each(|from| *from = second);
        }
        self.blocks[second.index()].successors = successors;
        let jump = self.goto(first, second, self.position(anchor));
        self.note(jump, format!("{first} was split here"));
        self.lineage.splits.push((second, first));
        second
    }

    /// Puts a new block, which only jumps, on the edge between two others, and gives it.
    ///
    /// # Panics
    /// If there is no such edge.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        self.put_block_on_edge(from, self.side_towards(from, to), "the edge was split")
    }

    /// Takes away the instruction that ends a block, and its edges, so that `goto` or `branch` can end it anew.
    /// The phis of its successors lose their operands for it.
    pub fn remove_terminator(&mut self, block: BlockId, why: impl Into<Cow<'static, str>>) {
        while !self.successors(block).is_empty() {
            self.remove_edge(block, 0);
        }
        if let Some(terminator) = self.terminator(block) {
            self.remove(terminator, why);
        }
    }

    /// Makes the edge from `from` to `old` lead to `new`, whose last predecessor `from` becomes.
    ///
    /// The phis of `new` get their operands if one of the two blocks is a copy of the other, or if `old` jumps to
    /// `new`. Otherwise give each its operand with [`Graph::push_operand`].
    ///
    /// # Panics
    /// If there is no such edge.
    pub fn redirect_edge(
        &mut self,
        from: BlockId,
        old: BlockId,
        new: BlockId,
        why: impl Into<Cow<'static, str>>,
    ) {
        let (side, old_phis) = (self.side_towards(from, old), self.phis(old));
        let incoming = |phi: ValueId| match old_phis.iter().find(|&&twin| self.lineage.are_kin(twin, phi)) {
            Some(&twin) => self.phi_operand(twin, from),
            None => {
                let through = self.phi_operand(phi, old)?;
                if old_phis.contains(&through) { self.phi_operand(through, from) } else { Some(through) }
            }
        };
        let operands: Vec<_> =
            self.phis(new).into_iter().filter_map(|phi| Some((phi, incoming(phi)?))).collect();
        self.remove_edge(from, side);
        self.add_edge(from, new);
        // A branch's sides keep their order.
        self.blocks[from.index()].successors[side..].rotate_right(1);
        operands.into_iter().for_each(|(phi, operand)| self.push_operand(phi, operand));
        if let Some(terminator) = self.terminator(from) {
            self.note(terminator, why);
        }
    }

    /// The operand that a phi takes when control comes from this block, if it can.
    pub fn phi_operand(&self, phi: ValueId, from: BlockId) -> Option<ValueId> {
        let edge = self.predecessors(self.block_of(phi)).iter().position(|&block| block == from)?;
        self.operands(phi).get(edge).copied()
    }

    /// Copies blocks with all their instructions and frame states, and gives the copies in the same order.
    ///
    /// An edge between two of the blocks is copied as an edge between their copies, and one that leaves them goes to
    /// the same place. No edge leads into the copies until you [redirect](Graph::redirect_edge) one. When the edges are
    /// as you want them, call [`Graph::repair_ssa`].
    pub fn clone_blocks(&mut self, blocks: &[BlockId]) -> Vec<BlockId> {
        let (mut twins, mut pairs) = (QuickMap::default(), Vec::new());
        for &block in blocks {
            if twins.contains_key(&Guard::Inside(block)) {
                continue;
            }
            let copy = self.add_block();
            self.lineage.adopt(Guard::Inside(copy), Guard::Inside(block));
            twins.insert(Guard::Inside(block), Guard::Inside(copy));
            pairs.push((block, copy));
            // Constants and parameters are there from the start, whatever the path.
            for value in self.values_in(block) {
                if self.role(value) != Role::Input {
                    twins.insert(Guard::After(value), Guard::After(self.copy_into(value, copy, None)));
                }
            }
        }
        let twin_block = |block| match twins.get(&Guard::Inside(block)) {
            Some(&Guard::Inside(copy)) => copy,
            _ => block,
        };
        for &(_, copy) in &pairs {
            self.phis(copy).into_iter().for_each(|phi| self.edit(phi).operands.clear());
            self.values_in(copy).into_iter().for_each(|value| self.refer_to_twins(value, &twins));
        }
        for &(block, copy) in &pairs {
            for successor in self.successors(block).to_vec() {
                self.add_edge(copy, twin_block(successor));
                for phi in self.phis(successor) {
                    if let Some(operand) = self.phi_operand(phi, block) {
                        self.push_operand(twin(phi, &twins), twin(operand, &twins));
                    }
                }
            }
        }
        blocks.iter().map(|&block| twin_block(block)).collect()
    }

    /// Copies an instruction to just before `anchor`, with its checks and what it rests on, and gives the copy.
    ///
    /// A call takes its lazy state along. A guard resumes at the latest `Simulate` of its new place, so if that is
    /// stale, copy the one that [`Graph::state_of`] gives first. [`Graph::repair_ssa`] makes the users that come after
    /// a copy use it.
    pub fn copy_before(&mut self, value: ValueId, anchor: ValueId) -> ValueId {
        let mut originals = vec![value];
        if let Some(state) = self.lazy_state(value).filter(|_| self.is_call(value)) {
            originals
                .extend(std::iter::successors(self.next(value), |&it| self.next(it).filter(|_| it != state)));
        }
        let mut twins = QuickMap::default();
        for original in originals {
            let copy = self.copy_into(original, self.block_of(anchor), Some(anchor));
            self.refer_to_twins(copy, &twins);
            twins.insert(Guard::After(original), Guard::After(copy));
        }
        twin(value, &twins)
    }

    /// The value that this pass has copied to make this one, if it is a copy.
    pub fn original_of(&self, copy: ValueId) -> Option<ValueId> {
        self.lineage.copies.iter().find(|(known, _)| *known == copy).map(|&(_, original)| original)
    }

    /// Puts a copy before `next`, or at the end of the block. It has the same operands.
    pub(crate) fn copy_into(&mut self, value: ValueId, block: BlockId, next: Option<ValueId>) -> ValueId {
        let mut data = self.values[value.index()].clone();
        // A later pass may drop slots from one state and not from the other.
        if let Op::Simulate(frame) | Op::EnterInlined(frame) = &mut data.op {
            self.layouts.push(self.layouts[frame.index()].clone());
            *frame = FrameId(self.layouts.len() as u32 - 1);
        }
        let (copy, supports) =
            (self.create(data.op, &data.operands, data.position), std::mem::take(&mut data.supports));
        self.values[copy.index()] = ValueData { block: None, previous: None, next: None, ..data };
        self.link(copy, block, next);
        supports.into_iter().for_each(|support| self.rest_on(copy, support));
        self.lineage.adopt(Guard::After(copy), Guard::After(value));
        self.lineage.copies.push((copy, value));
        self.note(copy, format!("a copy of {}", self.label(value)));
        copy
    }

    fn refer_to_twins(&mut self, copy: ValueId, twins: &QuickMap<Guard, Guard>) {
        for index in 0..self.operands(copy).len() {
            self.set_operand(copy, index, twin(self.operand(copy, index), twins));
        }
        for support in std::mem::take(&mut self.edit(copy).supports) {
            let guard = twins.get(&support.guard).copied().unwrap_or(support.guard);
            self.rest_on(copy, Support { guard, ..support });
        }
    }

    fn side_towards(&self, from: BlockId, to: BlockId) -> usize {
        let side = self.successors(from).iter().position(|&successor| successor == to);
        side.unwrap_or_else(|| panic!("there is no edge from {from} to {to}"))
    }
}

fn twin(value: ValueId, twins: &QuickMap<Guard, Guard>) -> ValueId {
    match twins.get(&Guard::After(value)) {
        Some(&Guard::After(copy)) => copy,
        _ => value,
    }
}
