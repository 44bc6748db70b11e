//! Takes the addresses out of the order in which cells are marked.
//!
//! An object or an array gives its pointers in the order of its words. A hash table gives them in the order of its keys'
//! addresses, which no two runs share. Any order is right for the collector, so a view may choose one.

use std::collections::HashMap;

use runtime::heap::{Marker, Onlooker, Value};
use runtime::objects::{Shape, describe_value, entries_in_order};

/// An onlooker that only sorts.
pub struct SteadyOrder;

impl Onlooker for SteadyOrder {
    fn saw(&mut self, marker: Marker, pending: &mut [Value], from: usize) {
        let marked = &mut pending[from..];
        if marked.len() < 2 {
            return;
        }
        let entries = match marker {
            Marker::WeakTable => Vec::new(),
            Marker::Cell(cell) if cell.as_native::<Shape>().is_some() => Vec::new(),
            Marker::Cell(cell) => match entries_in_order(cell) {
                Some(entries) => entries,
                None => return,
            },
            Marker::Roots(_) => return,
        };
        // A value that a table has twice stands where it first does.
        let places: HashMap<Value, usize> =
            entries.into_iter().enumerate().rev().map(|(place, it)| (it, place)).collect();
        marked.sort_by_cached_key(|cell| match (places.get(cell), cell.as_native::<Shape>()) {
            (Some(&place), _) => (place, 0, String::new(), 0),
            (None, Some(shape)) => (usize::MAX, shape.id, String::new(), 0),
            // Where the heap starts differs from run to run, but not which of two cells comes first in it.
            (None, None) => (usize::MAX, 0, describe_value(*cell), cell.bits()),
        });
    }
}
