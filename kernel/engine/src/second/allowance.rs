//! Stops a student's function that does not end.
//!
//! The second engine never optimizes, so its calls and loops keep coming to the tiering policy, which counts them
//! here. That stops a plain endless loop at the same place in every run. The clock is for the loops that it would be
//! slow to catch: on the simulator, or around a built-in that does much.

use std::cell::Cell;
use std::time::Duration;

use runtime::Runtime;
use runtime::execution::Interrupter;
use runtime::platform::Stopwatch;

/// One tick is 130 calls, or some thousands of short iterations.
const MAX_TICKS: u32 = 100_000;
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What one call of a student's function may use.
pub(crate) struct Allowance {
    ticks: Cell<u32>,
    stopwatch: Stopwatch,
    /// That of the engine that waits, which is the one that hears the user.
    waiting: Interrupter,
}

impl Allowance {
    pub(super) fn new(waiting: Interrupter) -> Allowance {
        Allowance { ticks: Cell::new(0), stopwatch: Stopwatch::start(), waiting }
    }

    /// Counts a tick, and has the function stopped if that was one too many.
    pub fn spend(&self, rt: &Runtime) {
        self.ticks.update(|ticks| ticks.saturating_add(1));
        if self.ticks.get() > MAX_TICKS || self.stopwatch.elapsed() > TIME_LIMIT || self.waiting.is_raised() {
            rt.interrupter().interrupt();
        }
    }
}
