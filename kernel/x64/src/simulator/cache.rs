//! Decoded instructions, found by their offset in the code region, each with a count of its executions.

use std::ops::Range;

use super::decode::{MAX_LENGTH, Op};

pub(super) struct Entry {
    pub op: Op,
    pub heat: u64,
    /// Cleared when the bytes change. The entry stays, so a patched call keeps its count.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct Cache {
    /// For each byte of code: one more than the index of the entry that starts there, or 0.
    slots: Vec<u32>,
    entries: Vec<Entry>,
}

impl Cache {
    #[inline(always)]
    pub fn get(&mut self, offset: usize) -> Option<&mut Entry> {
        let index = self.slots.get(offset)?.wrapping_sub(1);
        self.entries.get_mut(index as usize).filter(|entry| entry.is_current)
    }

    pub fn insert(&mut self, offset: usize, op: Op) {
        if offset >= self.slots.len() {
            self.slots.resize(offset + 1, 0);
        }
        match self.index_at(offset) {
            Some(index) => self.entries[index] = Entry { op, is_current: true, ..self.entries[index] },
            None => {
                self.entries.push(Entry { op, heat: 0, is_current: true });
                self.slots[offset] = self.entries.len() as u32;
            }
        }
    }

    pub fn invalidate(&mut self, offsets: Range<usize>) {
        // An instruction that starts before the change may reach into it.
        self.update(offsets.start.saturating_sub(MAX_LENGTH - 1)..offsets.end, |entry| {
            entry.is_current = false
        });
    }

    pub fn clear_heat(&mut self, offsets: Range<usize>) {
        self.update(offsets, |entry| entry.heat = 0);
    }

    pub fn heat(&self, offsets: Range<usize>) -> Vec<(usize, u64)> {
        (offsets.start..offsets.end.min(self.slots.len()))
            .filter_map(|offset| Some((offset - offsets.start, self.entries[self.index_at(offset)?].heat)))
            .filter(|&(_, heat)| heat > 0)
            .collect()
    }

    fn update(&mut self, offsets: Range<usize>, change: impl Fn(&mut Entry)) {
        for offset in offsets.start..offsets.end.min(self.slots.len()) {
            if let Some(index) = self.index_at(offset) {
                change(&mut self.entries[index]);
            }
        }
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        (self.slots[offset] as usize).checked_sub(1)
    }
}
