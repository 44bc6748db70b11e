//! The memory that machine code lives in: one region, so that any part reaches any other with a rel32.
//!
//! It is mapped twice, once to execute and once to write, so no page is ever both.

use std::collections::BTreeMap;

use x64::Assembled;

use super::Code;
use crate::Gc;
use crate::platform::Mapping;

const REGION_SIZE: usize = 1 << 30;
const ALIGNMENT: usize = 32;

pub(crate) struct CodeSpace {
    writable: Mapping,
    executable: Mapping,
    /// The offset above everything that has ever been placed.
    top: usize,
    /// Freed ranges, by size.
    free: BTreeMap<usize, Vec<usize>>,
    /// Compiled functions by start address. It does not keep them alive.
    functions: BTreeMap<u64, Gc<Code>>,
}

pub(super) fn view<'a>(writable: u64, size: usize) -> &'a [u8] {
    // SAFETY: the range belongs to a living `Code`, and the region is mapped for as long as the runtime lives.
    unsafe { std::slice::from_raw_parts(writable as *const u8, size) }
}

/// A byte to spare keeps the return address of a final call inside its own code.
fn footprint(size: usize) -> usize {
    (size + 1).next_multiple_of(ALIGNMENT)
}

impl CodeSpace {
    pub fn new() -> std::io::Result<CodeSpace> {
        let (writable, executable) = Mapping::reserve_code(REGION_SIZE)?;
        Ok(CodeSpace { writable, executable, top: 0, free: BTreeMap::new(), functions: BTreeMap::new() })
    }

    /// The address at which code is assembled, before it has a place of its own.
    pub fn origin(&self) -> u64 {
        self.executable.start
    }

    pub fn writable_address(&self, address: u64) -> u64 {
        address - self.executable.start + self.writable.start
    }

    fn take(&mut self, size: usize) -> Option<usize> {
        let Some((&found, offsets)) = self.free.range_mut(size..).next() else {
            let offset = self.top;
            self.top = Some(offset + size).filter(|&top| top <= REGION_SIZE)?;
            return Some(offset);
        };
        let offset = offsets.pop()?;
        if offsets.is_empty() {
            self.free.remove(&found);
        }
        if found > size {
            self.free.entry(found - size).or_default().push(offset + size);
        }
        Some(offset)
    }

    /// Copies code in, and corrects it for the move by way of its relocation stream.
    pub fn place(&mut self, assembled: &Assembled) -> Option<u64> {
        let start = self.executable.start + self.take(footprint(assembled.bytes.len()))? as u64;
        self.patch(start, assembled.bytes.len(), |bytes| {
            bytes.copy_from_slice(&assembled.bytes);
            let delta = start.wrapping_sub(assembled.origin) as i64;
            x64::relocate(bytes, &assembled.reloc, delta).expect("every target is in the region");
        });
        Some(start)
    }

    /// Every change to code goes through here.
    pub fn patch(&mut self, start: u64, size: usize, change: impl FnOnce(&mut [u8])) {
        assert!((start - self.executable.start) as usize + size <= self.top);
        // SAFETY: the range was just checked to be inside the writable mapping.
        change(unsafe { std::slice::from_raw_parts_mut(self.writable_address(start) as *mut u8, size) });
    }

    pub fn register(&mut self, code: Gc<Code>) {
        self.functions.insert(code.start, code);
    }

    pub fn containing(&self, address: u64) -> Option<Gc<Code>> {
        if address.wrapping_sub(self.executable.start) >= self.top as u64 {
            return None;
        }
        let (_, &code) = self.functions.range(..=address).next_back()?;
        (address <= code.start + code.size as u64).then_some(code)
    }

    /// Frees the memory of the functions that have died.
    pub fn retain(&mut self, is_live: impl Fn(Gc<Code>) -> bool) {
        let mut freed: Vec<(usize, usize)> = Vec::new();
        for (start, code) in self.functions.extract_if(.., |_, code| !is_live(*code)) {
            freed.push(((start - self.executable.start) as usize, footprint(code.size)));
        }
        if freed.is_empty() {
            return;
        }
        // Join neighbours, so that many small holes can serve a large function.
        for (size, offsets) in std::mem::take(&mut self.free) {
            freed.extend(offsets.into_iter().map(|offset| (offset, size)));
        }
        freed.sort_unstable();
        freed.dedup_by(|next, run| {
            let touches = run.0 + run.1 == next.0;
            run.1 += if touches { next.1 } else { 0 };
            touches
        });
        freed.into_iter().for_each(|(offset, size)| self.free.entry(size).or_default().push(offset));
    }
}
