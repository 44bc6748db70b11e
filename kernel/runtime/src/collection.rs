//! Shows the collector all that the runtime holds.
#![expect(unsafe_code, reason = "a root that is left out is freed while in use")]

use crate::Runtime;
use crate::code::CodeSpace;
use crate::execution::Simulation;
use crate::heap::{Fence, Mutator, Termination, Trace, Tracer, Value, WeakList};
use crate::objects::{AllocationSite, NameTable};
use crate::platform::Stack;

/// The runtime without its heap.
struct World<'rt> {
    strong: &'rt [&'rt dyn Trace],
    /// Rust's, unless a fence stands in for it.
    stack: Option<&'rt Stack>,
    code: &'rt mut CodeSpace<Simulation>,
    name_table: &'rt mut NameTable,
    allocation_sites: &'rt WeakList,
}

impl Runtime {
    /// Collects now, unless the collector is off. A heap that needs fences cannot, and only sees that it is not full.
    #[cold]
    #[inline(never)]
    pub fn collect_garbage(&mut self) {
        if !self.heap.needs_fences() {
            self.collect(None);
        } else if self.heap.would_overflow(0) {
            self.roots.signals.request_termination(Termination::HeapExhausted);
        }
    }

    /// A place where a heap that needs fences can collect. The caller keeps the promise of a [`Fence`].
    #[inline(always)]
    pub fn offer_collection(&mut self, fence: &mut Fence) {
        if self.heap.needs_fences() && self.heap.is_due_at(fence) {
            self.collect(Some(fence));
        }
    }

    /// The same, for a caller that holds no value but in a `Rooted`, and has no caller that does.
    pub fn offer_full_collection(&mut self) {
        if self.exit_frames.is_empty() && self.heap.needs_fences() && self.heap.is_collection_due() {
            self.collect(Some(&self.heap.open_fence()));
        }
    }

    #[cold]
    #[inline(never)]
    fn collect(&mut self, fence: Option<&Fence>) {
        // Every field is named, so that a new one does not compile until it is given a place here.
        let Runtime {
            heap,
            // Traced.
            names,
            symbols,
            realm,
            isolation,
            stub_cache,
            exception,
            jobs,
            modules,
            shared_functions,
            allocation_sites,
            evals,
            // Scanned, or rid of the dead.
            stack,
            code,
            name_table,
            // The heap has these too.
            roots: _,
            // Nothing is collected between planning a transfer and making it.
            transfer_words: _,
            // What they capture, they root.
            compilers: _,
            output: _,
            file_reader: _,
            // These hold no values.
            stubs: _,
            exit_frames: _,
            stack_limit: _,
            stress_deopt: _,
            shapes_made: _,
            shape_names: _,
            dictionaries_watched: _,
            functions_made: _,
            clock: _,
        } = self;
        let strong: &[&dyn Trace] = &[
            names,
            symbols,
            realm,
            isolation,
            stub_cache,
            exception,
            shared_functions,
            allocation_sites,
            evals,
            jobs,
            modules,
        ];
        let collections = heap.collections();
        let stack = fence.is_none().then_some(&*stack);
        heap.collect(&mut World { strong, stack, code, name_table, allocation_sites }, fence);
        if let Some(simulation) = code.simulation.as_mut().filter(|_| heap.collections() > collections) {
            simulation.simulator.memory_released();
        }
    }
}

// SAFETY: `collect` accounts for every field of the runtime, and all else is on a stack or behind a fence.
unsafe impl Mutator for World<'_> {
    fn words(&self, mut visit: impl FnMut(u64)) {
        if let Some(stack) = self.stack {
            stack.for_each_word(&mut visit);
        }
        if let Some(simulation) = &self.code.simulation {
            simulation.words().for_each(visit);
        }
    }

    fn cell_behind(&self, word: u64) -> Option<Value> {
        self.code.containing(word).map(Value::from)
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.strong.iter().for_each(|part| part.trace(tracer));
    }

    fn forget_dead(&mut self, tracer: &Tracer) {
        for site in self.allocation_sites.members().into_iter().filter_map(Value::as_native::<AllocationSite>)
        {
            site.forget_dead_array(|array| tracer.is_live(array));
        }
        self.name_table.retain(|string| tracer.is_live(string.value()));
        self.code.retain(|code| tracer.is_live(code.value()));
    }
}
