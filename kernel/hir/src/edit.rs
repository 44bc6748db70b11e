//! Building and changing a graph. Whatever takes something away asks why, so that views can show it.

use std::borrow::Cow;

use crate::graph::{BlockData, ValueData};
use crate::{BlockId, Checks, Constant, Graph, Guard, Note, Op, Position, Representation, ValueId};

impl Graph {
    /// The one value for this constant in this representation.
    pub fn constant_as(&mut self, constant: Constant, representation: Representation) -> ValueId {
        let op = Op::Constant(constant);
        // A pass may have removed or rewritten the one that is remembered.
        if let Some(&known) = self.constants.get(&(constant, representation))
            && self.contains(known)
            && (self.op(known), self.representation(known)) == (op, representation)
        {
            return known;
        }
        let value = self.create(op, &[], Position::UNKNOWN);
        self.values[value.index()].representation = representation;
        self.link(value, Graph::ENTRY, self.blocks[Graph::ENTRY.index()].first);
        self.constants.insert((constant, representation), value);
        value
    }

    /// A tagged constant.
    pub fn constant(&mut self, constant: Constant) -> ValueId {
        self.constant_as(constant, Representation::Tagged)
    }

    /// An int32 constant.
    pub fn int32(&mut self, number: i32) -> ValueId {
        self.constant_as(Constant::number(number.into()), Representation::Int32)
    }

    /// A double constant.
    pub fn double(&mut self, number: f64) -> ValueId {
        self.constant_as(Constant::number(number), Representation::Double)
    }

    /// An int32 constant if the number is one, else a double constant.
    pub fn number(&mut self, number: f64) -> ValueId {
        if Representation::Int32.holds(number) { self.int32(number as i32) } else { self.double(number) }
    }

    /// `true` or `false`.
    pub fn boolean(&mut self, truth: bool) -> ValueId {
        self.constant(Constant::Boolean(truth))
    }

    /// A number in the representation of `model`, fit to replace it. That representation must
    /// [hold](Representation::holds) the number.
    pub fn constant_like(&mut self, model: ValueId, number: f64) -> ValueId {
        self.constant_as(Constant::number(number), self.representation(model))
    }

    /// Adds an instruction at the end of a block that is being built. Where its opcode leaves a choice, it is
    /// int32 unless an operand is a double; [`Graph::set_representation`] says otherwise.
    pub fn append(&mut self, block: BlockId, op: Op, operands: &[ValueId], position: Position) -> ValueId {
        let value = self.create(op, operands, position);
        self.link(value, block, None);
        value
    }

    /// Adds an instruction just before `anchor`, with the same source position.
    pub fn insert_before(&mut self, anchor: ValueId, op: Op, operands: &[ValueId]) -> ValueId {
        let value = self.create(op, operands, self.position(anchor));
        self.link(value, self.block_of(anchor), Some(anchor));
        value
    }

    /// Adds a phi to a block. It needs one operand for each predecessor, in the end.
    pub fn add_phi(&mut self, block: BlockId, operands: &[ValueId], position: Position) -> ValueId {
        let phi = self.create(Op::Phi, operands, position);
        self.link(phi, block, self.blocks[block.index()].first);
        phi
    }

    /// Gives a value one more operand, as a loop's phi gets for its back edge.
    pub fn push_operand(&mut self, value: ValueId, operand: ValueId) {
        self.edit(value).operands.push(operand);
        self.uses.record(operand, value);
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, value: ValueId, index: usize, operand: ValueId) {
        if self.operand(value, index) != operand {
            self.edit(value).operands[index] = operand;
            self.uses.record(operand, value);
        }
    }

    /// Chooses a value's representation, and gives it all the checks that it needs in that one.
    pub fn set_representation(&mut self, value: ValueId, representation: Representation) {
        if self.representation(value) != representation {
            self.edit(value).representation = representation;
        }
        let checks = self.full_checks(value);
        if self.checks(value) != checks {
            let data = self.edit(value);
            (data.checks, data.relied_on) = (checks, data.relied_on.and(Some(checks)));
        }
    }

    /// Says where a value came from.
    pub fn set_position(&mut self, value: ValueId, position: Position) {
        self.edit(value).position = position;
    }

    /// Records that it runs where feedback does not vouch for it: see [`Graph::is_speculative`].
    pub fn mark_speculative(&mut self, value: ValueId) {
        self.edit(value).is_speculative = true;
    }

    /// Stops a value from making these checks.
    pub fn drop_checks(&mut self, value: ValueId, checks: Checks, why: impl Into<Cow<'static, str>>) {
        if self.checks(value).intersects(checks) {
            let data = self.edit(value);
            data.checks -= checks;
            if data.is_vouched_for {
                data.relied_on = data.relied_on.map(|relied_on| relied_on - checks);
            }
            self.note(value, why);
        }
    }

    /// Turns a value into another instruction. It keeps its id, place and users, and its representation if
    /// the new opcode allows; its checks start afresh.
    pub fn rewrite(
        &mut self,
        value: ValueId,
        op: Op,
        operands: &[ValueId],
        why: impl Into<Cow<'static, str>>,
    ) {
        self.edit(value).op = op;
        self.edit(value).operands.clear();
        operands.iter().for_each(|&operand| self.push_operand(value, operand));
        let old = self.representation(value);
        let keeps = op.facts(old).choices.contains(&old);
        self.set_representation(value, if keeps { old } else { self.default_representation(op, operands) });
        self.note(value, why);
    }

    /// Makes every user of `old` use `new`, and removes `old`. What rested or relied on `old` now does so on `new`.
    pub fn replace(&mut self, old: ValueId, new: ValueId, why: impl Into<Cow<'static, str>>) {
        if old == new {
            return;
        }
        // Accesses do not have their check as an operand, so the loop below would not find them.
        if self.role(old) == crate::Role::Check {
            self.hand_over(old, Some(Guard::After(new)));
        }
        if self.edit(old).relied_on.take().is_some() {
            self.rely_on(new);
        }
        let users: Vec<ValueId> = self.uses.ever(old).collect();
        for user in users {
            for operand in &mut self.values[user.index()].operands {
                if *operand == old {
                    *operand = new;
                    self.uses.record(new, user);
                }
            }
        }
        self.unlink(old);
        self.notes.push(Note { value: old, replacement: Some(new), why: why.into() });
    }

    /// Takes a value out of the graph. By the end of the pass nothing may use it, and a guard must be needless.
    pub fn remove(&mut self, value: ValueId, why: impl Into<Cow<'static, str>>) {
        if self.contains(value) && self.values[value.index()].is_vouched_for {
            self.release(value);
        }
        self.unlink(value);
        self.note(value, why);
    }

    /// Moves a value to just before `anchor`.
    pub fn move_before(&mut self, value: ValueId, anchor: ValueId, why: impl Into<Cow<'static, str>>) {
        if value != anchor {
            self.unlink(value);
            self.link(value, self.block_of(anchor), Some(anchor));
            self.note(value, why);
        }
    }

    /// Records a remark about a value, for `%passes` to show.
    pub fn note(&mut self, value: ValueId, why: impl Into<Cow<'static, str>>) {
        self.notes.push(Note { value, replacement: None, why: why.into() });
    }

    /// A block with no values and no edges.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(BlockData::default());
        self.edges_have_changed();
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Ends `from` with a jump. It becomes the last predecessor of `to`.
    pub fn goto(&mut self, from: BlockId, to: BlockId, position: Position) -> ValueId {
        self.add_edge(from, to);
        self.append(from, Op::Goto, &[], position)
    }

    /// Ends `from` with a branch on a boolean, to the first target if it is true. It becomes the last
    /// predecessor of both.
    pub fn branch(
        &mut self,
        from: BlockId,
        test: ValueId,
        targets: [BlockId; 2],
        position: Position,
    ) -> ValueId {
        targets.into_iter().for_each(|target| self.add_edge(from, target));
        self.append(from, Op::Branch, &[test], position)
    }

    /// Turns a `Branch` into a jump to the side that `outcome` picks. Code that can no longer be reached goes at
    /// the next [`Graph::tidy`], which follows every pass.
    pub fn fold_branch(&mut self, branch: ValueId, outcome: bool, why: impl Into<Cow<'static, str>>) {
        assert!(self.op(branch) == Op::Branch, "{branch} is not a Branch");
        let block = self.block_of(branch);
        self.remove_edge(block, usize::from(outcome));
        self.rewrite(branch, Op::Goto, &[], why);
    }

    /// Makes a `Branch` go the other way on each outcome.
    pub fn swap_successors(&mut self, branch: ValueId) {
        let block = self.block_of(branch);
        self.blocks[block.index()].successors.reverse();
        self.edges_have_changed();
    }

    /// A value's data, for changing it.
    pub(crate) fn edit(&mut self, value: ValueId) -> &mut ValueData {
        self.is_edited = true;
        &mut self.values[value.index()]
    }

    fn edges_have_changed(&mut self) {
        self.is_edited = true;
        self.control_flow.take();
    }

    pub(crate) fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self.blocks[from.index()].successors.push(to);
        self.blocks[to.index()].predecessors.push(from);
        self.edges_have_changed();
    }

    /// Removes the edge to a block's successor number `index`, and the phi operands that belong to it.
    pub(crate) fn remove_edge(&mut self, from: BlockId, index: usize) {
        let to = self.blocks[from.index()].successors.remove(index);
        if let Some(place) = self.predecessors(to).iter().position(|&block| block == from) {
            self.blocks[to.index()].predecessors.remove(place);
            for phi in self.phis(to) {
                if place < self.operands(phi).len() {
                    self.values[phi.index()].operands.remove(place);
                }
            }
        }
        self.edges_have_changed();
    }

    fn default_representation(&self, op: Op, operands: &[ValueId]) -> Representation {
        let facts = op.facts(Representation::None);
        let mut given = operands.iter().map(|&operand| self.representation(operand));
        match op {
            _ if facts.choices.is_empty() => facts.result,
            // Once inference is over, nobody else will choose for it.
            Op::Phi if self.has_changes => given.next().unwrap_or_default(),
            Op::Phi => Representation::None,
            _ if facts.choices == [Representation::Int32, Representation::Double]
                && given.any(|given| given == Representation::Double) =>
            {
                Representation::Double
            }
            _ => facts.choices[0],
        }
    }

    pub(crate) fn create(&mut self, op: Op, operands: &[ValueId], position: Position) -> ValueId {
        let value = ValueId(self.values.len() as u32);
        self.uses.add_value();
        operands.iter().for_each(|&operand| self.uses.record(operand, value));
        self.values.push(ValueData {
            op,
            operands: operands.to_vec(),
            representation: self.default_representation(op, operands),
            checks: Checks::NONE,
            position,
            is_speculative: false,
            supports: Vec::new(),
            relied_on: None,
            is_vouched_for: false,
            block: None,
            previous: None,
            next: None,
        });
        self.values[value.index()].checks = self.full_checks(value);
        value
    }

    /// Puts a value before `next`, or at the end of the block.
    pub(crate) fn link(&mut self, value: ValueId, block: BlockId, next: Option<ValueId>) {
        let previous = match next {
            Some(next) => self.values[next.index()].previous.replace(value),
            None => self.blocks[block.index()].last.replace(value),
        };
        match previous {
            Some(previous) => self.values[previous.index()].next = Some(value),
            None => self.blocks[block.index()].first = Some(value),
        }
        let data = self.edit(value);
        (data.block, data.previous, data.next) = (Some(block), previous, next);
    }

    pub(crate) fn unlink(&mut self, value: ValueId) {
        let data = self.edit(value);
        let Some(block) = data.block.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.values[previous.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.values[next.index()].previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }
}
