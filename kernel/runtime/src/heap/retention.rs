//! What keeps one cell alive, for `%heap EXPR`.
//!
//! The search goes out from the collector's roots, and finds pointers with the collector's scan. It differs from
//! marking in two ways. It goes breadth first, so each chain is as short as can be. And it never enters the *target*,
//! so it meets every holder of that, and leaves unreached just what would die with it.
//!
//! ```text
//! root ─▶ a ─▶ target ─▶ c        chains: a; and a, b
//!         │    ▲    │             unreached: target and c, but not d
//!         ▼    │    ▼
//!         b ───┴──▶ d
//! ```

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::collector::mark_roots;
use super::{Heap, Marker, Mutator, Onlooker, Reached, RootSet, Trace, Tracer, Value};

/// One way from a root to a cell.
pub struct Chain {
    /// Where it starts.
    pub roots: RootSet,
    /// Each cell on the way, the last included, and whether it is a weak table's value for the one before.
    pub cells: Vec<(Value, bool)>,
}

/// What keeps a cell alive.
pub struct Retention {
    /// A chain through each of its first few holders.
    pub chains: Vec<Chain>,
    /// How many cells and sets of roots point at it, other than through itself.
    pub holders: usize,
    /// What would be alive without it.
    pub reached_without: Reached,
}

/// How the search came to a cell.
#[derive(Clone, Copy)]
enum Way {
    Root(RootSet),
    Pointer(Value),
    WeakKey(Value),
}

struct Search<'a> {
    target: Value,
    onlooker: &'a mut dyn Onlooker,
    /// For each cell: how many were found before it, and how it was.
    found: FxHashMap<Value, (usize, Way)>,
    queue: VecDeque<Value>,
    holders: Vec<Way>,
    /// The values of weak tables whose keys have not been found yet.
    awaiting_key: FxHashMap<Value, Vec<Value>>,
}

impl Search<'_> {
    /// Takes over what the tracer has just marked.
    fn take(&mut self, tracer: &mut Tracer, way: Way) {
        for cell in tracer.pending.drain(..) {
            if cell == self.target {
                tracer.marks.unset(cell.bits());
                self.holders.push(way);
            } else {
                let earlier = self.found.len();
                self.found.entry(cell).or_insert((earlier, way));
                self.queue.push_back(cell);
            }
        }
    }

    fn spread_from(&mut self, tracer: &mut Tracer, roots: RootSet) {
        self.take(tracer, Way::Root(roots));
        while let Some(cell) = self.queue.pop_front() {
            tracer.scan(cell);
            self.onlooker.saw(Marker::Cell(cell), &mut tracer.pending, 0);
            self.take(tracer, Way::Pointer(cell));

            let values = self.awaiting_key.remove(&cell).unwrap_or_default();
            let mut entries: Vec<(Value, Value)> = values.into_iter().map(|value| (cell, value)).collect();
            for table in std::mem::take(&mut tracer.weak_tables) {
                for (&key, &value) in table.borrow().iter() {
                    match self.found.contains_key(&key) {
                        true => entries.push((key, value)),
                        false => self.awaiting_key.entry(key).or_default().push(value),
                    }
                }
            }
            entries.sort_by_key(|(key, _)| self.found[key].0);
            for (key, value) in entries {
                tracer.mark(value);
                self.take(tracer, Way::WeakKey(key));
            }
        }
    }

    fn chain(&self, mut way: Way) -> Chain {
        let (mut cell, mut cells) = (self.target, Vec::new());
        loop {
            cells.push((cell, matches!(way, Way::WeakKey(_))));
            match way {
                Way::Pointer(holder) | Way::WeakKey(holder) => (cell, way) = (holder, self.found[&holder].1),
                Way::Root(roots) => {
                    cells.reverse();
                    return Chain { roots, cells };
                }
            }
        }
    }
}

impl Heap {
    pub(crate) fn find_retention(
        &self,
        mutator: &impl Mutator,
        target: Value,
        most: usize,
        onlooker: &mut dyn Onlooker,
    ) -> Retention {
        let (found, queue, holders, awaiting_key) = Default::default();
        let mut search = Search { target, onlooker, found, queue, holders, awaiting_key };
        let mut marks = self.space.marks.blank_copy();
        let mut tracer = Tracer::new(&mut marks);
        mark_roots(&mut tracer, &self.roots, mutator, &mut |tracer, roots| search.spread_from(tracer, roots));
        // The view's own frames have the target, so a stack counts only for what else it holds.
        let mut on_stacks = self.scan_stacks(mutator);
        on_stacks.retain(|&cell| cell != target);
        on_stacks.trace(&mut tracer);
        search.spread_from(&mut tracer, RootSet::Stacks);
        Retention {
            chains: search.holders.iter().take(most).map(|&way| search.chain(way)).collect(),
            holders: search.holders.len(),
            reached_without: Reached(marks),
        }
    }
}
