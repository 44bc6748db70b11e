//! Timers. Their order comes from a clock of their own, which stands still while JavaScript runs and jumps to each
//! timer that fires. So the order is the same on every run, however busy the machine is:
//!
//! ```text
//! setTimeout(a, 20);                              due at 20
//! setTimeout(() => setTimeout(b, 5), 10);         due at 10; b is then due at 15, and always comes before a
//! ```
//!
//! The real clock only holds a timer back until its delay has really passed.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Runtime;
use crate::heap::{FixedArray, Rooted, Trace, Value};
use crate::objects::JsResult;
use crate::platform::{self, Stopwatch};

/// When a timer is to fire.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// From now, and for an interval also from each call to the next. It must not be zero, or time could stand still.
    pub delay: Duration,
    /// Whether it is an interval.
    pub repeats: bool,
}

/// Whether a timer's delay really passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// It does.
    RealTime,
    /// The timer fires at once.
    Hurried,
}

/// When a timer is due, and among those that are due together, how many were set before it.
type Turn = (Duration, u64);

#[derive(Clone, Copy, Trace)]
struct Timer {
    id: u32,
    callback: Value,
    arguments: FixedArray,
    #[trace(plain)]
    schedule: Schedule,
    /// It is an interval, or was set as a consequence of one, so there may never be a last of its kind.
    is_recurring: bool,
    #[trace(plain)]
    since_set: Stopwatch,
}

#[derive(Default, Trace)]
pub(super) struct Timers {
    waiting: BTreeMap<Turn, Timer>,
    /// Those of the timers that are waiting or running, by id.
    #[trace(plain)]
    turns: BTreeMap<u32, Turn>,
    #[trace(plain)]
    now: Duration,
    turns_given: u64,
    ids_given: u32,
    /// How many of those that are waiting are recurring.
    recurring: usize,
    /// Whether what is running now comes of a recurring timer.
    is_in_recurrence: bool,
}

impl Timers {
    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    pub fn cancel_all(&mut self) {
        *self = Timers { ids_given: self.ids_given, ..Timers::default() };
    }

    fn add(&mut self, timer: Timer) {
        self.turns_given += 1;
        let turn = (self.now + timer.schedule.delay, self.turns_given);
        self.turns.insert(timer.id, turn);
        self.waiting.insert(turn, timer);
        self.recurring += usize::from(timer.is_recurring);
    }

    fn take(&mut self, turn: Turn) {
        self.recurring -= usize::from(self.waiting.remove(&turn).is_some_and(|timer| timer.is_recurring));
    }
}

impl Runtime {
    /// `setTimeout` or `setInterval`. Gives the timer's id.
    pub fn set_timer(&mut self, schedule: Schedule, callback: Value, arguments: &[Value]) -> JsResult<u32> {
        self.make_room_for_job()?;
        let (arguments, timers) = (self.heap.fixed_array_of(arguments), &mut self.jobs.timers);
        timers.ids_given = timers.ids_given.wrapping_add(1);
        let (id, is_recurring) = (timers.ids_given, schedule.repeats || timers.is_in_recurrence);
        timers.add(Timer { id, callback, arguments, schedule, is_recurring, since_set: Stopwatch::start() });
        Ok(id)
    }

    /// Does nothing if there is no such timer.
    pub fn clear_timer(&mut self, id: u32) {
        let timers = &mut self.jobs.timers;
        timers.turns.remove(&id).into_iter().for_each(|turn| timers.take(turn));
    }

    /// How far the next timer is ahead on the timers' own clock, if there is one.
    pub fn time_to_next_timer(&self) -> Option<Duration> {
        let timers = &self.jobs.timers;
        timers.waiting.first_key_value().map(|(&(due, _), _)| due - timers.now)
    }

    /// Whether every timer that is waiting is an interval, or comes of one.
    pub fn has_only_intervals(&self) -> bool {
        self.jobs.timers.recurring == self.jobs.timers.count()
    }

    /// Waits for the next timer, if there is one, and calls it. An interrupt ends the wait.
    pub fn fire_timer(&mut self, pace: Pace) -> JsResult<()> {
        let Some((&turn, &timer)) = self.jobs.timers.waiting.first_key_value() else { return Ok(()) };
        self.poll()?;
        while let Some(left) = timer.schedule.delay.checked_sub(timer.since_set.elapsed())
            && pace == Pace::RealTime
        {
            platform::idle(left);
            self.poll()?;
        }
        let timers = &mut self.jobs.timers;
        timers.take(turn);
        (timers.now, timers.is_in_recurrence) = (turn.0, timer.is_recurring);
        let (since_set, arguments) =
            (Stopwatch::start(), Rooted::new(Vec::from_iter(timer.arguments.iter())));
        self.call(timer.callback, self.global_object().value(), &arguments)?;
        let timers = &mut self.jobs.timers;
        let was_not_cleared = timers.turns.remove(&timer.id).is_some();
        if was_not_cleared && timer.schedule.repeats {
            timers.add(Timer { since_set, ..timer });
        }
        Ok(())
    }

    /// What runs from now on is a script, and comes of no timer.
    pub fn leave_timers(&mut self) {
        self.jobs.timers.is_in_recurrence = false;
    }
}
