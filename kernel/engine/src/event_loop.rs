//! The event loop: after a script, all jobs run; then the next timer, and all jobs again; and so on.
//!
//! The first thing to go wrong ends it, as it would end Node: an exception that escapes, a rejection that nothing
//! has handled once the jobs have run out, or an interrupt. Whatever was still waiting is then dropped, so the next
//! cell starts with nothing left over.

use std::time::Duration;

use report::ScriptError;
use runtime::Stream;
use runtime::heap::{Rooted, Value};
use runtime::jobs::{Pace, Promise, SavedFrame};
use runtime::objects::JsFunction;
use syntax::ast::ResumeMode;

use crate::Engine;
use crate::scripts::excerpt;

/// How many timers a cell fires once nothing but intervals is left.
const MAX_INTERVAL_CALLS: u32 = 1000;
/// For how long, on the timers' own clock, it really waits for those. The rest follow at once.
const INTERVAL_PATIENCE: Duration = Duration::from_secs(5);

/// Whose timers are running.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    /// They run for as long as they like, as in Node.
    File,
    /// Intervals must not hang it.
    Cell,
    /// Nor must they here, and waiting is no work that a view could measure.
    View,
}

impl Occasion {
    fn pace(self) -> Pace {
        if self == Occasion::View { Pace::Hurried } else { Pace::RealTime }
    }
}

impl Engine<'_> {
    fn run_jobs(&mut self) -> Result<(), ScriptError> {
        self.rt.run_jobs().map_err(|thrown| self.uncaught(thrown))
    }

    fn check_rejections(&mut self) -> Result<(), ScriptError> {
        let unhandled = self.rt.take_unhandled_rejection().filter(|_| !self.options().ignores_rejections);
        let Some(reason) = unhandled else { return Ok(()) };
        let error = self.error_of(reason);
        let message = format!("{} (unhandled promise rejection)", error.message).trim_start().into();
        Err(ScriptError { message, ..error })
    }

    /// Runs all jobs, and reports what they have left unhandled.
    pub(crate) fn checkpoint(&mut self) -> Result<(), ScriptError> {
        self.run_jobs().and_then(|()| self.check_rejections())
    }

    fn fire_timer(&mut self, pace: Pace) -> Result<(), ScriptError> {
        self.rt.fire_timer(pace).map_err(|thrown| self.uncaught(thrown))
    }

    /// Turns the loop until the promise of some top-level code is settled.
    pub(crate) fn wait_for(
        &mut self,
        promise: Promise,
        code: SavedFrame,
        occasion: Occasion,
    ) -> Result<Value, ScriptError> {
        promise.mark_as_handled();
        let mut fence = self.rt.heap.fence();
        loop {
            self.run_jobs()?;
            match promise.outcome() {
                Some(outcome) => return outcome.map_err(|reason| self.error_of(reason)),
                None => self.check_rejections()?,
            }
            if !self.rt.has_work_waiting() {
                let message = "a top-level `await` can never end: its promise is still pending, and no job or \
                               timer is left that could settle it";
                let excerpt = code.place().as_ref().and_then(excerpt);
                return Err(ScriptError {
                    name: "Error".into(),
                    message: message.into(),
                    excerpt,
                    ..Default::default()
                });
            }
            self.fire_timer(occasion.pace())?;
            self.rt.offer_collection(&mut fence);
        }
    }

    /// The value of a script, given what its function has returned. One that awaits has only given its saved frame.
    pub(crate) fn value_of_script(
        &mut self,
        script: JsFunction,
        returned: Value,
        occasion: Occasion,
    ) -> Result<Rooted<Value>, ScriptError> {
        if script.shared().ast().is_some_and(|ast| ast.coroutine.is_none()) {
            return Ok(Rooted::new(returned));
        }
        let frame = Rooted::new(SavedFrame::of(returned));
        let begun = self.rt.resume(*frame, ResumeMode::Next, Value::undefined());
        let value = begun.map_err(|thrown| self.uncaught(thrown)).and_then(|promise| {
            self.wait_for(
                Promise::of(promise).expect("a script that awaits gives a promise"),
                *frame,
                occasion,
            )
        });
        // If it has failed, a later cell may yet settle what it was waiting for.
        frame.finish();
        value.map(Rooted::new)
    }

    /// Turns the loop until nothing is waiting.
    pub(crate) fn finish_work(&mut self, occasion: Occasion) -> Result<(), ScriptError> {
        let (mut interval_calls, mut interval_time) = (0, Duration::ZERO);
        let mut fence = self.rt.heap.fence();
        self.checkpoint()?;
        while let Some(delay) = self.rt.time_to_next_timer() {
            let mut pace = occasion.pace();
            if occasion != Occasion::File && self.rt.has_only_intervals() {
                if interval_calls == MAX_INTERVAL_CALLS {
                    self.stop_intervals();
                    break;
                }
                (interval_calls, interval_time) = (interval_calls + 1, interval_time + delay);
                pace = if interval_time > INTERVAL_PATIENCE { Pace::Hurried } else { pace };
            }
            self.fire_timer(pace)?;
            self.checkpoint()?;
            self.rt.offer_collection(&mut fence);
        }
        Ok(())
    }

    fn stop_intervals(&mut self) {
        self.rt.cancel_waiting_work();
        let note = format!(
            "An interval was still running after {MAX_INTERVAL_CALLS} calls, and has been stopped so that the cell \
             can end. `clearInterval` stops one sooner.\n"
        );
        (self.rt.output)(Stream::Stderr, &note);
    }

    /// Runs `work`, which turns the loop. If that fails, it leaves nothing waiting.
    pub(crate) fn with_event_loop<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, ScriptError>,
    ) -> Result<T, ScriptError> {
        self.rt.leave_timers();
        work(self).inspect_err(|_| self.rt.cancel_waiting_work())
    }
}
