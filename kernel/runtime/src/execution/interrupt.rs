//! Stopping a script from outside. Generated code looks at two words in the roots, at each call and in each loop.
#![expect(unsafe_code, reason = "another thread shares a part of the roots")]

use std::sync::Arc;

use crate::heap::{Roots, Termination};

/// Stops running JavaScript from another thread, or from a signal handler.
#[derive(Clone)]
pub struct Interrupter(pub(crate) Arc<Roots>);

// SAFETY: an interrupter touches only the atomic `signals`, and dropping the roots frees nothing else.
unsafe impl Send for Interrupter {}
// SAFETY: as above.
unsafe impl Sync for Interrupter {}

impl Interrupter {
    /// Has running code stop at its next function entry or loop. No `catch` or `finally` runs.
    pub fn interrupt(&self) {
        self.0.signals.request_termination(Termination::Interrupted);
    }

    /// Whether running code has been asked to stop, and has yet to.
    pub fn is_raised(&self) -> bool {
        self.0.signals.requested_termination().is_some()
    }

    /// Withdraws an interrupt that came too late to stop anything.
    pub fn clear(&self) {
        self.0.signals.withdraw_termination();
    }
}
