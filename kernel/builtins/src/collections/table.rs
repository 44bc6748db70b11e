//! The hash table behind `Map` and `Set`, which remembers the order of insertion.
//!
//! Entries sit in a vector in that order, and each bucket chains its entries by position. Deleting leaves a
//! gap, and the gaps are squeezed out when they become half of the vector. An iterator must survive that, so
//! every entry has a serial number, and an iterator remembers the serial number at which to go on.

use std::cell::{Cell, RefCell};

use runtime::{JsResult, Runtime, Trace, Tracer, Unpacked, Value, exact_smi};

const END_OF_CHAIN: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// The hole in a gap.
    key: Value,
    value: Value,
    hash: u32,
    next_in_bucket: u32,
    serial: u64,
}

/// A key in the one form that all equal keys share, with its hash.
#[derive(Clone, Copy)]
pub struct Key {
    pub value: Value,
    hash: u32,
}

impl Key {
    #[inline]
    pub fn new(rt: &mut Runtime, value: Value) -> Key {
        // The address of an object decides its bucket, but never the order in which a script sees it.
        let (value, bits) = match value.unpack() {
            _ if value.is_smi() => (value, value.bits()),
            Unpacked::String(string) => (rt.flatten(string).value(), rt.string_hash(string).into()),
            Unpacked::Number(number) => match exact_smi(number + 0.0).map(Value::smi) {
                Some(small) => (small, small.bits()),
                None => (value, if number.is_nan() { 0 } else { number.to_bits() }),
            },
            _ => (value, value.bits()),
        };
        Key { value, hash: ((bits ^ (bits >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32 }
    }
}

/// How far an iteration has come.
#[derive(Clone, Default)]
pub struct Cursor {
    serial: Cell<u64>,
    /// Where that serial number was when the cursor last moved.
    position: Cell<usize>,
}

runtime::trace_fields!(Cursor:);

#[derive(Default)]
pub struct Table(RefCell<Contents>);

#[derive(Default)]
struct Contents {
    entries: Vec<Entry>,
    /// None, or a power of two of them.
    buckets: Vec<u32>,
    size: usize,
    /// How many entries at the start are gaps. A cache that evicts its oldest entry makes many.
    leading_gaps: usize,
    next_serial: u64,
}

impl Contents {
    #[inline]
    fn find(&self, rt: &mut Runtime, key: Key) -> Option<usize> {
        let mut position =
            *self.buckets.get(key.hash as usize & self.buckets.len().wrapping_sub(1))? as usize;
        loop {
            let entry = self.entries.get(position)?;
            if entry.key == key.value || (entry.hash == key.hash && rt.same_value(entry.key, key.value)) {
                return Some(position);
            }
            position = entry.next_in_bucket as usize;
        }
    }

    fn link(&mut self, position: usize) {
        let bucket = self.entries[position].hash as usize & (self.buckets.len() - 1);
        self.entries[position].next_in_bucket = std::mem::replace(&mut self.buckets[bucket], position as u32);
    }

    /// Drops the gaps, and leaves room for half as many entries again at least.
    fn rebuild(&mut self) {
        self.entries.retain(|entry| !entry.key.is_hole());
        self.leading_gaps = 0;
        let capacity = (self.size + self.size / 2 + 4).next_power_of_two();
        self.entries.shrink_to(capacity);
        self.entries.reserve_exact(capacity - self.size);
        self.buckets = vec![END_OF_CHAIN; capacity];
        (0..self.size).for_each(|position| self.link(position));
    }

    fn bytes(&self) -> usize {
        self.buckets.len() * (size_of::<Entry>() + size_of::<u32>())
    }
}

impl Table {
    pub fn size(&self) -> usize {
        self.0.borrow().size
    }

    pub fn get(&self, rt: &mut Runtime, key: Key) -> Option<Value> {
        let contents = self.0.borrow();
        contents.find(rt, key).map(|position| contents.entries[position].value)
    }

    pub fn insert(&self, rt: &mut Runtime, key: Key, value: Value) -> JsResult<()> {
        let contents = &mut *self.0.borrow_mut();
        if let Some(position) = contents.find(rt, key) {
            contents.entries[position].value = value;
            return Ok(());
        }
        if contents.entries.len() == contents.buckets.len() {
            let before = contents.bytes();
            rt.reserve(before)?;
            contents.rebuild();
            rt.heap.note_external(contents.bytes().saturating_sub(before));
        }
        let serial = contents.next_serial;
        contents.entries.push(Entry {
            key: key.value,
            value,
            hash: key.hash,
            next_in_bucket: END_OF_CHAIN,
            serial,
        });
        contents.link(contents.entries.len() - 1);
        contents.next_serial += 1;
        contents.size += 1;
        Ok(())
    }

    pub fn remove(&self, rt: &mut Runtime, key: Key) -> bool {
        let contents = &mut *self.0.borrow_mut();
        let Some(position) = contents.find(rt, key) else { return false };
        let Entry { hash, next_in_bucket, .. } = contents.entries[position];
        // Unlinking it keeps a key that is deleted and added again and again from making its chain long.
        let bucket = hash as usize & (contents.buckets.len() - 1);
        let mut link = contents.buckets[bucket] as usize;
        if link == position {
            contents.buckets[bucket] = next_in_bucket;
        } else {
            while contents.entries[link].next_in_bucket as usize != position {
                link = contents.entries[link].next_in_bucket as usize;
            }
            contents.entries[link].next_in_bucket = next_in_bucket;
        }
        let gap = &mut contents.entries[position];
        (gap.key, gap.value) = (Value::hole(), Value::hole());
        contents.size -= 1;
        contents.leading_gaps +=
            contents.entries[contents.leading_gaps..].iter().take_while(|entry| entry.key.is_hole()).count();
        if contents.size + 16 < contents.entries.len() / 2 {
            contents.rebuild();
        }
        true
    }

    pub fn clear(&self) {
        self.0.replace_with(|old| Contents { next_serial: old.next_serial, ..Contents::default() });
    }

    /// The key and value at or after the cursor, which moves past them.
    pub fn next(&self, cursor: &Cursor) -> Option<(Value, Value)> {
        let Contents { entries, leading_gaps, .. } = &*self.0.borrow();
        let serial = cursor.serial.get();
        let mut position = cursor.position.get();
        let is_in_place =
            position == 0 || entries.get(position - 1).is_some_and(|last| last.serial + 1 == serial);
        if !is_in_place {
            position = entries.partition_point(|entry| entry.serial < serial);
        }
        position = position.max(*leading_gaps);
        position += entries[position..].iter().position(|entry| !entry.key.is_hole())?;
        cursor.serial.set(entries[position].serial + 1);
        cursor.position.set(position + 1);
        Some((entries[position].key, entries[position].value))
    }
}

impl Trace for Table {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl Trace for Contents {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.note_external(self.bytes());
        self.entries.iter().for_each(|entry| (entry.key, entry.value).trace(tracer));
    }
}
