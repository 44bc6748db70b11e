//! `%heap`: the living and the dead, what keeps one value alive, and marking step by step.
//!
//! All of it is read with the collector's own roots and scan, on marks of its own. No stack is scanned unless JavaScript
//! is waiting for the view, so the answer is exact, and the same on every run.

mod census;
mod order;
mod pointers;
mod steps;

use report::{Chain, Collection, Heap, Link, Problem, Retention, Trigger};
use runtime::Runtime;
use runtime::heap::{self, BLOCK_SIZE, RootSet, Value};

use crate::Engine;
use census::Census;
use order::SteadyOrder;
use pointers::Namer;

const MAX_COLLECTIONS: usize = 12;
const MAX_CHAINS: usize = 4;
/// A longer chain shows this many links at each end.
const END_OF_CHAIN: usize = 4;

impl Engine<'_> {
    /// With `collect`, its callers must hold no value but in a `Rooted`, unless JavaScript is waiting for them.
    pub(super) fn heap(
        &mut self,
        expression: Option<&str>,
        collect: bool,
        steps: bool,
    ) -> Result<Heap, Problem> {
        // A mistake in the expression must not cost a collection.
        let function = expression.map(|text| self.prepare_expression(text)).transpose()?;
        let function = heap::Rooted::new(function);
        let mut heap = Heap { block_bytes: BLOCK_SIZE as u64, ..Heap::default() };
        let mut before = None;
        if collect {
            let reached = self.rt.find_reachable(&mut ());
            let census = Census::take(&self.rt, &reached, None);
            heap.collected = self.rt.collect_on_request();
            match heap.collected {
                true => before = Some(census.into_shapes()),
                false => heap.notes.push("Nothing was collected: that cannot be done from here.".into()),
            }
        }
        let target = *function;
        drop(function);
        let target = target.map(|function| self.call_script(function)).transpose()?;

        // Nothing below allocates or collects, so values may be kept anywhere.
        let rt = &mut *self.rt;
        let mut recording = steps::Recording::default();
        let reached = if steps { rt.find_reachable(&mut recording) } else { rt.find_reachable(&mut ()) };
        let retention = target
            .filter(|&value| rt.heap.holds(value))
            .map(|cell| rt.find_retention(cell, MAX_CHAINS, &mut SteadyOrder));
        let census = Census::take(rt, &reached, retention.as_ref().map(|found| &found.reached_without));
        let namer = Namer::new(rt, &reached, &census.tables);
        heap.retention = expression.zip(target).map(|(expression, value)| Retention {
            expression: expression.into(),
            value: namer.cell(value),
            on_heap: retention.is_some(),
            holders: retention.as_ref().map_or(0, |found| found.holders as u64),
            chains: retention
                .iter()
                .flat_map(|found| &found.chains)
                .map(|found| chain(&namer, found))
                .collect(),
            retained: census.retained,
        });
        if steps {
            recording.tell(&namer, &census, target, &mut heap);
        }
        census.report(before.unwrap_or_default(), &mut heap);

        let log = rt.heap.latest_collections();
        if log.back().is_some_and(|last| last.is_conservative) {
            heap.notes.push(
                "A stale word on the stack may have kept a few dead cells through the last collection. They are not \
                 counted."
                    .into(),
            );
        }
        heap.collections = rt.heap.collections();
        heap.layout_varies = log.iter().filter(|it| !it.is_conservative).count() as u64 != heap.collections;
        heap.history =
            collections(rt).skip(log.len().saturating_sub(MAX_COLLECTIONS)).map(|(_, it)| it).collect();
        Ok(heap)
    }
}

/// The collections that are remembered, oldest first, each with its time on the runtime's clock.
pub(super) fn collections(rt: &Runtime) -> impl Iterator<Item = (u64, Collection)> {
    const ROUNDING: u64 = 100_000;
    let round = |bytes: usize| (bytes as u64 + ROUNDING / 2) / ROUNDING * ROUNDING;
    let log = rt.heap.latest_collections();
    (rt.heap.collections() + 1 - log.len() as u64..).zip(log).map(move |(number, collection)| {
        let trigger = match collection.trigger {
            heap::Trigger::Allocation => Trigger::Allocation,
            heap::Trigger::Stress => Trigger::Stress,
            heap::Trigger::Request => Trigger::Request,
        };
        let (before_bytes, after_bytes) = (round(collection.before), round(collection.after));
        (collection.time, Collection { number, trigger, before_bytes, after_bytes })
    })
}

/// A chain as a program sees it: an object's tables and property cells are part of the object.
fn chain(namer: &Namer, found: &heap::Chain) -> Chain {
    let mut stops: Vec<Value> = Vec::new();
    let mut is_weak = Vec::new();
    let mut has_met_weak_entry = false;
    for (index, &(cell, is_weak_value)) in found.cells.iter().enumerate() {
        has_met_weak_entry |= is_weak_value;
        if index + 1 == found.cells.len() || !namer.is_plumbing(cell) {
            stops.push(cell);
            is_weak.push(std::mem::take(&mut has_met_weak_entry));
        }
    }
    let skipped =
        if stops.len() > 2 * END_OF_CHAIN + 1 { END_OF_CHAIN..stops.len() - END_OF_CHAIN } else { 0..0 };
    let link = |index: usize| Link {
        skipped: if index == skipped.end { skipped.len() as u64 } else { 0 },
        pointer: match is_weak[index] {
            true => pointers::WEAK_ENTRY.into(),
            false if index == 0 && found.roots != RootSet::Globals => String::new(),
            false => namer.pointer(&stops[..index], stops[index]),
        },
        cell: namer.cell(stops[index]),
    };
    let links = (0..stops.len()).filter(|index| !skipped.contains(index)).map(link).collect();
    Chain { roots: pointers::roots_name(found.roots).into(), links }
}
