//! The user's request to stop, shared between the thread that hears it and whatever is waiting.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Default)]
struct State {
    raised_at: Option<Instant>,
    for_good: bool,
    leader: Option<Interrupt>,
}

#[derive(Clone, Default)]
pub struct Interrupt(Arc<Mutex<State>>);

impl Interrupt {
    /// One with a time limit of its own, which is also raised whenever `leader` is.
    pub fn following(leader: &Interrupt) -> Interrupt {
        Interrupt(Arc::new(Mutex::new(State { leader: Some(leader.clone()), ..State::default() })))
    }

    pub fn raise(&self) {
        self.raise_after(Duration::ZERO);
    }

    /// Sets a time limit, which [`clear`](Self::clear) takes back.
    pub fn raise_after(&self, delay: Duration) {
        self.state().raised_at = Instant::now().checked_add(delay);
    }

    /// Stops what is running and all that would follow: the session is ending.
    pub fn raise_for_good(&self) {
        self.state().for_good = true;
    }

    pub fn clear(&self) {
        self.state().raised_at = None;
    }

    pub fn is_raised(&self) -> bool {
        let state = self.state();
        state.for_good
            || state.leader.as_ref().is_some_and(Interrupt::is_raised)
            || state.raised_at.is_some_and(|moment| moment <= Instant::now())
    }

    pub fn is_raised_for_good(&self) -> bool {
        self.state().for_good
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
