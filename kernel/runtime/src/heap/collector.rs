//! One collection, from start to finish.

use super::{MINIMUM_BUDGET, Trace, Tracer, native, rooted};
use crate::{AllocationSite, Runtime, Termination, Value, layout, platform};

impl Runtime {
    #[inline(never)]
    pub fn collect_garbage(&mut self) {
        self.heap.cells_given -= self.roots.unused_cells();
        for run in &self.roots.allocation {
            if let Some(cursor) = run.take_unused() {
                self.heap.space.return_run(cursor);
            }
        }
        // The old marks say which cells are in use, so the stack is read before they are cleared.
        let registers = platform::callee_saved_registers();
        let mut on_stack = Vec::new();
        self.scan_conservatively(registers.as_ptr() as u64, self.stack_base, &mut on_stack);
        std::hint::black_box(&registers);
        self.scan_simulated_machine(&mut on_stack);

        let mut tracer = Tracer::new(&mut self.heap.space.marks);
        on_stack.trace(&mut tracer);
        rooted::trace_all(&mut tracer);
        self.roots.trace(&mut tracer);
        self.realm.trace(&mut tracer);
        self.names.trace(&mut tracer);
        self.symbols.trace(&mut tracer);
        self.stub_cache.trace(&mut tracer);
        self.exception.trace(&mut tracer);
        self.shared_functions.trace(&mut tracer);
        self.allocation_sites.trace(&mut tracer);
        tracer.settle_weak_collections();

        for site in self.allocation_sites.members().into_iter().filter_map(Value::as_native::<AllocationSite>)
        {
            site.forget_dead_array(|array| tracer.is_live(array));
        }
        self.strings.retain(|string| tracer.is_live(string.value()));
        self.code.retain(|code| tracer.is_live(code.value()));
        self.heap.natives.retain(|&cell| {
            let is_live = tracer.is_live(cell);
            if !is_live {
                native::finalize(cell);
            }
            is_live
        });

        let external_bytes = tracer.external_bytes;
        let heap = &mut self.heap;
        heap.collections += 1;
        heap.live_bytes = heap.space.reclassify() + external_bytes;
        // Let the heap double, but come back sooner when the limit is near.
        let headroom = heap.limit.saturating_sub(heap.live_bytes).max(heap.limit / 8);
        let budget = heap.live_bytes.max(MINIMUM_BUDGET).min(headroom);
        heap.budget = budget as isize;
        heap.space.gather_free_blocks(2 * budget);
        if heap.live_bytes > heap.limit {
            self.roots.request_termination(Termination::HeapExhausted);
        }
    }

    /// Treats every word in a range as a possible pointer into an object, or into code.
    pub(crate) fn scan_conservatively(&self, start: u64, end: u64, found: &mut Vec<Value>) {
        for address in (start..end).step_by(8) {
            // SAFETY: the range is part of a stack that is in use.
            let word = unsafe { std::ptr::read_volatile(address as *const u64) };
            match self.heap.space.find_object(word) {
                Some(object) => found.push(Value(object + layout::HEAP_TAG)),
                None => found.extend(self.code.containing(word).map(Value::from)),
            }
        }
    }
}
