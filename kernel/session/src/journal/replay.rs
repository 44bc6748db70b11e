//! The decisions of a replay: what to run next, for how long, and what to give up when that goes wrong.
//!
//! Its caller starts an engine, and runs what [`Replay::request`] gives until there is no more.

use std::time::Duration;

use messages::Request;

use super::{Ending, Journal, QUICK, Reason, Run};

/// How long an entry may take, besides [`SLOWDOWN`] times what it first took: the machine may be busy.
const LIMIT: Duration = Duration::from_secs(30);
const SLOWDOWN: u32 = 10;
/// How long a quick entry may take once the replay has been interrupted.
const HURRIED_LIMIT: Duration = Duration::from_secs(5);
/// How often the engine may be killed from outside before the replay gives up.
const MAX_KILLS: usize = 8;

/// What to do after a request.
#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    GoOn,
    /// Go on with a new engine, since this one is dead or holds something half done.
    StartOver,
    GiveUp,
}

/// One attempt to bring a new engine to the state that a journal describes.
pub struct Replay<'a> {
    journal: &'a mut Journal,
    next: usize,
    is_hurried: bool,
    kills: usize,
}

impl<'a> Replay<'a> {
    pub fn new(journal: &'a mut Journal) -> Replay<'a> {
        for pass in std::mem::take(&mut journal.passes) {
            journal.omit(format!("%pipeline add {pass}"), false, Reason::OwnPass);
        }
        Replay { journal, next: 0, is_hurried: false, kills: 0 }
    }

    /// Makes it go on with only what was quick, as it does once the user has interrupted it.
    pub fn hurry(&mut self) {
        self.is_hurried = true;
    }

    /// The next request, and the time after which it should be interrupted.
    pub fn request(&mut self) -> Option<(&Request, Duration)> {
        loop {
            let run = self.journal.entries.get(self.next)?.run;
            if self.is_hurried && run.took > QUICK {
                self.journal.cut(self.next, run.progress.last_quick, Reason::Slow);
            } else {
                let limit = if self.is_hurried { HURRIED_LIMIT } else { LIMIT + SLOWDOWN * run.took };
                return Some((&self.journal.entries[self.next].request, limit));
            }
        }
    }

    /// Hears how that request went, and whether the user interrupted meanwhile.
    pub fn ran(&mut self, run: Run, user_interrupted: bool) -> Next {
        self.is_hurried |= user_interrupted;
        let reason_to_cut = match run.ending {
            Ending::Finished | Ending::Failed => {
                self.compare(run);
                self.next += 1;
                return Next::GoOn;
            }
            Ending::Interrupted => (!user_interrupted).then_some(Reason::DidNotFinishAgain),
            Ending::Crashed if self.journal.give_up_javascript_passes(self.next) => None,
            Ending::FilledHeap | Ending::Crashed => run.ending.reason_to_omit(),
            Ending::Killed if self.kills == MAX_KILLS => return Next::GiveUp,
            Ending::Killed => {
                self.kills += 1;
                None
            }
        };
        // A Rust cell may have redefined the peephole optimizer since this entry first ran.
        if let Some(reason) = reason_to_cut.filter(|_| !self.journal.give_up_peepholes()) {
            self.journal.cut(self.next, run.progress.last, reason);
        }
        self.next = 0;
        Next::StartOver
    }

    /// Lists an entry that has failed sooner than it first did. That is then what later replays should match.
    fn compare(&mut self, run: Run) {
        let entry = &mut self.journal.entries[self.next];
        if let Some(name) = entry.missing_from(run) {
            entry.run = run;
            entry.stop_after_failure();
            let is_cell = entry.is_cell() && !entry.needs_commands;
            self.journal.omit(name, is_cell, Reason::FailedInReplay);
        }
    }
}
