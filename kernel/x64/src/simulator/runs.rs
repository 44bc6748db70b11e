//! Decoded instructions, kept in *runs*, and a count of how often each has been executed.
//!
//! A run holds instructions that follow each other in the code, up to one that never falls through. So the simulator
//! looks an address up only after a jump that was taken, and otherwise goes to the next entry. It may enter a run
//! anywhere, and leave it anywhere.
//!
//! Nor does it count each instruction. It adds 1 to the *flow* where it enters, and takes 1 off where it leaves.
//! An instruction's count is the sum of the flow from the start of its run. After ten times round this loop:
//!
//! ```text
//!                   flow   count
//!     mov ecx, 10     +1       1
//! L:  dec ecx         +9      10      nine jumps arrive
//!     jnz L                   10
//!     ret             -9       1      the same nine have left
//!     (the end)       -1
//! ```

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::Cause;
use super::decode::{Kind, MAX_LENGTH, Op, decode};
use super::forms::Prepared;
use super::memory::Memory;

/// It bounds the cost of finding one count, and of decoding what will never run.
const MAX_RUN: u8 = 128;
/// Entries for code that has been overwritten are tolerated up to this number, and up to half of all.
const MIN_ABANDONED: usize = 1 << 14;

pub(super) struct Entry {
    /// It is withdrawn at the end of a run, and when its bytes change.
    pub instruction: Prepared,
    /// Where it starts in the code region.
    pub offset: u32,
    /// How many entries of its run come before it.
    position: u8,
    flow: Cell<i64>,
}

impl Entry {
    #[inline(always)]
    pub fn add_flow(&self, amount: i64) {
        self.flow.set(self.flow.get() + amount);
    }
}

#[derive(Default)]
pub(super) struct Runs {
    /// For each byte of code: one more than the index of the entry that starts there, or 0.
    slots: Vec<u32>,
    entries: Vec<Entry>,
    /// By offset: the counts of entries that are no longer in use.
    earlier_counts: BTreeMap<usize, u64>,
    abandoned: usize,
}

impl Runs {
    /// The entry for this offset, which may be withdrawn, and all after it.
    #[inline(always)]
    pub fn starting_at(&self, offset: u64) -> Option<&[Entry]> {
        // A slot of 0 wraps to an index that no entry has.
        let index = self.slots.get(usize::try_from(offset).ok()?)?.wrapping_sub(1);
        self.entries.get(index as usize..)
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        (*self.slots.get(offset)? as usize).checked_sub(1)
    }

    /// Makes the entry for an offset that has none, or one that is withdrawn.
    #[cold]
    pub fn translate(&mut self, memory: &mut Memory, code: &Range<u64>, offset: usize) -> Result<(), Cause> {
        let first = decode(memory, code.start + offset as u64)?;
        // A patch usually keeps an instruction's length, and then the run stays whole.
        if let Some(entry) = self.index_at(offset).map(|index| &mut self.entries[index])
            && entry.instruction.op.length == first.length
        {
            entry.instruction = Prepared::new(first);
            return Ok(());
        }
        if self.abandoned > MIN_ABANDONED.max(self.entries.len() / 2) {
            (0..self.slots.len()).for_each(|offset| self.abandon(offset));
            *self = Runs { earlier_counts: std::mem::take(&mut self.earlier_counts), ..Runs::default() };
        }
        let (mut op, mut offset, mut position) = (first, offset, 0);
        loop {
            self.abandon(offset);
            self.slots.resize(self.slots.len().max(offset + 1), 0);
            self.slots[offset] = self.entries.len() as u32 + 1;
            self.push(op, offset, position);
            (offset, position) = (offset + usize::from(op.length), position + 1);
            let is_known =
                self.index_at(offset).is_some_and(|index| !self.entries[index].instruction.is_withdrawn());
            let falls_through = !matches!(op.kind, Kind::Jmp | Kind::Ret | Kind::Trap);
            let goes_on = falls_through && !is_known && position < MAX_RUN && code.contains(&op.end);
            // What cannot be decoded is a fault only if it is reached.
            match goes_on.then(|| decode(memory, op.end)) {
                Some(Ok(next)) => op = next,
                _ => break,
            }
        }
        self.push(op, offset, position).withdraw();
        Ok(())
    }

    fn push(&mut self, op: Op, offset: usize, position: u8) -> &mut Prepared {
        let entry =
            Entry { instruction: Prepared::new(op), offset: offset as u32, position, flow: Cell::new(0) };
        &mut self.entries.push_mut(entry).instruction
    }

    /// Stops using the entry for this offset, but keeps its count.
    fn abandon(&mut self, offset: usize) {
        let Some(index) = self.index_at(offset) else { return };
        if let count @ 1.. = self.count(index) {
            *self.earlier_counts.entry(offset).or_default() += count;
        }
        self.slots[offset] = 0;
        self.abandoned += 1;
    }

    pub fn invalidate(&mut self, offsets: Range<usize>) {
        // An instruction that starts before the change may reach into it.
        for offset in offsets.start.saturating_sub(MAX_LENGTH - 1)..offsets.end.min(self.slots.len()) {
            if let Some(index) = self.index_at(offset) {
                self.entries[index].instruction.withdraw();
            }
        }
    }

    fn count(&self, index: usize) -> u64 {
        let first = index - usize::from(self.entries[index].position);
        self.entries[first..=index].iter().map(|entry| entry.flow.get()).sum::<i64>() as u64
    }

    pub fn clear_heat(&mut self, offsets: Range<usize>) {
        self.earlier_counts.extract_if(offsets.clone(), |_, _| true).for_each(drop);
        for offset in offsets.start..offsets.end.min(self.slots.len()) {
            if let Some(index) = self.index_at(offset) {
                // As if all who came had gone round it.
                let count = self.count(index) as i64;
                self.entries[index].add_flow(-count);
                self.entries[index + 1].add_flow(count);
            }
        }
    }

    pub fn heat(&self, offsets: Range<usize>) -> Vec<(usize, u64)> {
        let mut counts: BTreeMap<usize, u64> =
            self.earlier_counts.range(offsets.clone()).map(|(&offset, &count)| (offset, count)).collect();
        for offset in offsets.start..offsets.end.min(self.slots.len()) {
            if let Some(count @ 1..) = self.index_at(offset).map(|index| self.count(index)) {
                *counts.entry(offset).or_default() += count;
            }
        }
        counts.into_iter().map(|(offset, count)| (offset - offsets.start, count)).collect()
    }
}
