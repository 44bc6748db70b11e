//! The hash table behind `Map` and `Set`, which remembers the order of insertion.
//!
//! It is one array that scripts never see, so that the library's JavaScript can walk it:
//!
//! ```text
//! header | key value next serial | key value next serial | ... | buckets
//! ```
//!
//! Entries are appended, and each bucket chains its entries by their positions. Deleting one leaves a gap, whose
//! key is the table itself. When the entries run out or half are gaps, the collection gets a new table. An iterator
//! that is still in the old one finds its place in the new by the serial numbers, which only ever go up.

use std::hash::BuildHasher;

use runtime::Runtime;
use runtime::heap::{FixedArray, Value, exact_smi};
use runtime::objects::{ElementsKind, JsObject, JsResult};
use rustc_hash::FxBuildHasher;

use crate::define::Holder;

/// `undefined` while the table is in use, and afterwards the collection that has left it.
const OWNER: usize = 0;
/// The position of the first entry that is not a gap. A cache that evicts its oldest entry leaves many before it.
const FIRST: usize = 1;
/// The position after the last entry.
const END: usize = 2;
const SIZE: usize = 3;
const NEXT_SERIAL: usize = 4;
const HEADER_SIZE: usize = 5;

const KEY: usize = 0;
const VALUE: usize = 1;
const NEXT_IN_BUCKET: usize = 2;
const SERIAL: usize = 3;
const ENTRY_SIZE: usize = 4;

const END_OF_CHAIN: usize = 0;
/// A capacity is a power of two, and there are as many buckets. The greatest is V8's.
const MIN_CAPACITY: usize = 4;
const MAX_CAPACITY: usize = 1 << 24;
/// A table is not rebuilt to be rid of fewer gaps than this.
const MIN_GAPS_TO_SHRINK: usize = 32;

/// The internal slot of a collection that holds its table.
pub const TABLE_SLOT: usize = 0;

/// Tells the library's JavaScript where things are.
pub fn add_layout(helpers: Holder) -> Holder {
    let layout =
        [("OWNER", OWNER), ("FIRST", FIRST), ("END", END), ("VALUE", VALUE), ("ENTRY_SIZE", ENTRY_SIZE)];
    layout.into_iter().fold(helpers, |helpers, (name, offset)| helpers.value(name, offset as i32))
}

/// A key in the one form that all equal keys share, with its hash.
#[derive(Clone, Copy)]
pub struct Key {
    pub value: Value,
    hash: u32,
    /// Whether an equal key may be at another address, as a string, a heap number or a BigInt may.
    has_copies: bool,
}

impl Key {
    #[inline(always)]
    pub fn new(rt: &mut Runtime, value: Value) -> Key {
        if let Some(string) = value.as_string() {
            let flat = rt.heap.flatten(string);
            return Key::mixed(flat.value(), rt.heap.string_hash(flat).into(), true);
        }
        if let Some(bigint) = value.as_bigint() {
            return Key::mixed(value, FxBuildHasher.hash_one(bigint.digits()), true);
        }
        if value.is_smi() || !value.is_number() {
            // The address of an object decides its bucket, but never the order in which a script sees it.
            return Key::mixed(value, value.bits(), false);
        }
        Key::of_heap_number(value)
    }

    fn of_heap_number(value: Value) -> Key {
        // Adding zero turns -0 into 0.
        let number = value.as_number().unwrap_or_default() + 0.0;
        match exact_smi(number).map(Value::smi) {
            Some(small) => Key::mixed(small, small.bits(), false),
            None => Key::mixed(value, if number.is_nan() { 0 } else { number.to_bits() }, true),
        }
    }

    /// Multiplying by 2⁶⁴ over the golden ratio lets every bit have a say in the bucket.
    #[inline(always)]
    fn mixed(value: Value, bits: u64, has_copies: bool) -> Key {
        let hash = ((bits ^ (bits >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
        Key { value, hash, has_copies }
    }

    /// Whether it equals a stored key that is at another address.
    #[inline]
    fn is_copy_of(self, rt: &mut Runtime, stored: Value) -> bool {
        match (self.value.as_string(), stored.as_string()) {
            (Some(left), Some(right)) => {
                rt.heap.string_hash(left) == rt.heap.string_hash(right) && rt.heap.strings_equal(left, right)
            }
            (None, None) => rt.heap.same_value(self.value, stored),
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Table {
    array: JsObject,
    words: FixedArray,
}

impl Table {
    #[inline(always)]
    pub fn from_value(value: Value) -> Option<Table> {
        let array = value.as_object()?;
        Some(Table { array, words: array.fixed_elements()? })
    }

    /// The table that a `Map` or a `Set` has now.
    #[inline(always)]
    pub fn of(collection: JsObject) -> Table {
        Table::from_value(collection.internal(TABLE_SLOT)).expect("a collection always has a table")
    }

    /// Gives a collection an empty table.
    pub fn attach(rt: &mut Runtime, collection: JsObject) {
        Table::attach_with_capacity(rt, collection, MIN_CAPACITY);
    }

    fn attach_with_capacity(rt: &mut Runtime, collection: JsObject, capacity: usize) -> Table {
        let array = rt.new_array_of_kind(ElementsKind::Packed, HEADER_SIZE + capacity * (ENTRY_SIZE + 1));
        collection.set_internal(TABLE_SLOT, array.into());
        let table = Table::of(collection);
        let (header, rest) = table.words.words().split_at(HEADER_SIZE);
        // The entries stay holes, which is safe since nothing reads past the last.
        for words in [header, &rest[capacity * ENTRY_SIZE..]] {
            words.iter().for_each(|word| word.set(Value::smi(0)));
        }
        table.words.set(OWNER, Value::undefined());
        table.set_number(FIRST, HEADER_SIZE);
        table.set_number(END, HEADER_SIZE);
        table
    }

    pub fn value(self) -> Value {
        self.array.value()
    }

    #[inline(always)]
    fn number(self, position: usize) -> usize {
        self.words.get(position).as_smi().unwrap_or(0) as usize
    }

    #[inline(always)]
    fn set_number(self, position: usize, number: usize) {
        self.words.set(position, Value::smi(number as i32));
    }

    /// Serial numbers may outgrow a Smi.
    fn serial(self, position: usize) -> f64 {
        self.words.get(position).as_number().unwrap_or_default()
    }

    pub fn size(self) -> usize {
        self.number(SIZE)
    }

    /// Where an iteration starts.
    pub fn first(self) -> usize {
        self.number(FIRST)
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        (self.words.length() - HEADER_SIZE) / (ENTRY_SIZE + 1)
    }

    /// How many entries there are, gaps included.
    fn used(self) -> usize {
        (self.number(END) - HEADER_SIZE) / ENTRY_SIZE
    }

    #[inline(always)]
    fn bucket(self, key: Key) -> usize {
        self.words.length() - 1 - (key.hash as usize & (self.capacity() - 1))
    }

    /// The entries from a position on that are not gaps.
    fn entries_from(self, position: usize) -> impl Iterator<Item = usize> {
        let is_present = move |&entry: &usize| self.words.get(entry + KEY) != self.value();
        (position..self.number(END)).step_by(ENTRY_SIZE).filter(is_present)
    }

    /// The keys and values from a position on.
    pub fn pairs_from(self, position: usize) -> impl Iterator<Item = (Value, Value)> {
        self.entries_from(position)
            .map(move |entry| (self.words.get(entry + KEY), self.words.get(entry + VALUE)))
    }

    /// Moves a walk on by one key. The collection may have been changed since the last.
    pub fn next_key(place: &mut (Table, usize)) -> Option<Value> {
        let (table, position) = place.0.resume(place.1);
        let entry = table.entries_from(position).next()?;
        *place = (table, entry + ENTRY_SIZE);
        Some(table.words.get(entry + KEY))
    }

    /// The position of the key's entry, and that of the link that leads to it.
    #[inline(always)]
    fn find(self, rt: &mut Runtime, key: Key) -> Option<(usize, usize)> {
        let mut link = self.bucket(key);
        loop {
            let entry = self.number(link);
            if entry == END_OF_CHAIN {
                return None;
            }
            let stored = self.words.get(entry + KEY);
            if stored == key.value || (key.has_copies && key.is_copy_of(rt, stored)) {
                return Some((entry, link));
            }
            link = entry + NEXT_IN_BUCKET;
        }
    }

    #[inline(always)]
    pub fn get(self, rt: &mut Runtime, key: Key) -> Option<Value> {
        self.find(rt, key).map(|(entry, _)| self.words.get(entry + VALUE))
    }

    /// There must be room.
    #[inline(always)]
    fn append(self, key: Key, value: Value, serial: Value) {
        let (entry, bucket) = (self.number(END), self.bucket(key));
        self.words.set(entry + KEY, key.value);
        self.words.set(entry + VALUE, value);
        self.words.set(entry + SERIAL, serial);
        self.words.set(entry + NEXT_IN_BUCKET, self.words.get(bucket));
        self.set_number(bucket, entry);
        self.set_number(END, entry + ENTRY_SIZE);
        self.set_number(SIZE, self.size() + 1);
    }

    /// Gives the collection an empty table in place of this one.
    fn retire(self, rt: &mut Runtime, collection: JsObject, capacity: usize) -> Table {
        let successor = Table::attach_with_capacity(rt, collection, capacity);
        successor.words.set(NEXT_SERIAL, self.words.get(NEXT_SERIAL));
        self.words.set(OWNER, collection.into());
        successor
    }

    /// Drops the gaps, and leaves room for half as many entries again.
    #[cold]
    fn rebuild(self, rt: &mut Runtime, collection: JsObject) -> JsResult<Table> {
        if self.size() == MAX_CAPACITY {
            return Err(rt.range_error(format!("{:?} maximum size exceeded", collection.instance_type())));
        }
        rt.reserve(size_of_val(self.words.words()))?;
        let capacity = (self.size() + self.size() / 2).next_power_of_two().clamp(MIN_CAPACITY, MAX_CAPACITY);
        let successor = self.retire(rt, collection, capacity);
        for entry in self.entries_from(self.first()) {
            let key = Key::new(rt, self.words.get(entry + KEY));
            successor.append(key, self.words.get(entry + VALUE), self.words.get(entry + SERIAL));
        }
        Ok(successor)
    }

    /// Where an iteration goes on that has come to `position` in this table, which may have been retired.
    pub fn resume(self, position: usize) -> (Table, usize) {
        let Some(current) = self.words.get(OWNER).as_object().map(Table::of) else {
            return (self, position);
        };
        if position == HEADER_SIZE {
            return (current, current.first());
        }
        let last_seen = self.serial(position - ENTRY_SIZE + SERIAL);
        let (entries, _) = current.words.words()[HEADER_SIZE..current.number(END)].as_chunks::<ENTRY_SIZE>();
        let seen = entries.partition_point(|entry| entry[SERIAL].get().as_number() <= Some(last_seen));
        (current, current.first().max(HEADER_SIZE + seen * ENTRY_SIZE))
    }
}

#[inline(always)]
pub fn insert(rt: &mut Runtime, collection: JsObject, key: Key, value: Value) -> JsResult<()> {
    let mut table = Table::of(collection);
    if let Some((entry, _)) = table.find(rt, key) {
        table.words.set(entry + VALUE, value);
        return Ok(());
    }
    if table.used() == table.capacity() {
        table = table.rebuild(rt, collection)?;
    }
    table.append(key, value, table.words.get(NEXT_SERIAL));
    table.words.set(NEXT_SERIAL, rt.heap.number(table.serial(NEXT_SERIAL) + 1.0));
    Ok(())
}

/// Tells whether the key was there.
pub fn remove(rt: &mut Runtime, collection: JsObject, key: Key) -> JsResult<bool> {
    let table = Table::of(collection);
    let Some((entry, link)) = table.find(rt, key) else { return Ok(false) };
    // Unlinking it keeps a key that is deleted and added again and again from making its chain long.
    table.set_number(link, table.number(entry + NEXT_IN_BUCKET));
    table.words.set(entry + KEY, table.value());
    table.words.set(entry + VALUE, Value::undefined());
    table.set_number(SIZE, table.size() - 1);
    if entry == table.first() {
        table.set_number(FIRST, table.entries_from(entry).next().unwrap_or(table.number(END)));
    }
    if table.used() > 2 * table.size() + MIN_GAPS_TO_SHRINK {
        table.rebuild(rt, collection)?;
    }
    Ok(true)
}

pub fn clear(rt: &mut Runtime, collection: JsObject) {
    Table::of(collection).retire(rt, collection, MIN_CAPACITY);
}
