//! Asking running code to stop, as the collector does when the heap is full, and another thread for an interrupt.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Trace;

/// Why a script is being stopped. No `catch` or `finally` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Trace)]
pub enum Termination {
    /// The user asked for that.
    Interrupted = 1,
    /// More is alive than the heap's limit allows.
    HeapExhausted,
    /// The simulator met what would have crashed a processor; the runtime says what.
    Fault,
    /// More jobs and timers are waiting than may.
    TooManyJobs,
}

/// The two words that another thread may write.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Signals {
    /// Raised to the maximum along with `interrupt`, so that one comparison at function entry checks both.
    pub stack_limit: AtomicU64,
    pub interrupt: AtomicU64,
}

impl Signals {
    /// Makes running code stop at its next function entry or loop.
    pub fn request_termination(&self, why: Termination) {
        self.interrupt.store(why as u64, Ordering::SeqCst);
        self.stack_limit.store(u64::MAX, Ordering::SeqCst);
    }

    #[inline]
    pub fn requested_termination(&self) -> Option<Termination> {
        match self.interrupt.load(Ordering::Relaxed) {
            0 => None,
            code if code == Termination::HeapExhausted as u64 => Some(Termination::HeapExhausted),
            _ => Some(Termination::Interrupted),
        }
    }

    pub fn withdraw_termination(&self) {
        self.interrupt.store(0, Ordering::SeqCst);
    }

    pub fn set_stack_limit(&self, limit: u64) {
        self.stack_limit.store(limit, Ordering::SeqCst);
        if self.interrupt.load(Ordering::SeqCst) != 0 {
            self.stack_limit.store(u64::MAX, Ordering::SeqCst);
        }
    }
}
