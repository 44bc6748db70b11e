//! The list of what a replay lacks, each thing with the reason.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

const MAX_LISTED: usize = 10;

/// Why something is not repeated, or not with the same effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reason {
    Interrupted,
    FilledHeap,
    Fatal,
    TooLarge,
    TooLongAgo,
    OwnPass,
    OwnPart,
    Slow,
    /// Code that reads the clock may not do the same again.
    DidNotFinishAgain,
    /// It rested on something else that was left out.
    FailedInReplay,
}

impl Reason {
    fn phrase(self) -> &'static str {
        match self {
            Reason::Interrupted => "interrupted",
            Reason::FilledHeap => "filled the heap",
            Reason::Fatal => "fatal",
            Reason::TooLarge => "too large",
            Reason::TooLongAgo => "too long ago",
            Reason::OwnPass => "your own pass, which may be the cause",
            Reason::OwnPart => "your own part, which may be the cause",
            Reason::Slow => "slow, and the replay was interrupted",
            Reason::DidNotFinishAgain => "did not finish a second time",
            Reason::FailedInReplay => "failed when it was run again",
        }
    }
}

/// The latest omissions by name, and a count of the others.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Omissions {
    latest: VecDeque<(String, Reason)>,
    earlier: usize,
}

impl Omissions {
    pub fn add(&mut self, name: String, reason: Reason) {
        if self.latest.len() == MAX_LISTED {
            self.latest.pop_front();
            self.earlier += 1;
        }
        self.latest.push_back((name, reason));
    }

    pub fn sentence(&self) -> Option<String> {
        let mut list: Vec<String> =
            self.latest.iter().map(|(name, reason)| format!("{name} ({})", reason.phrase())).collect();
        if self.earlier > 0 {
            list.push(format!("and {} before those", self.earlier));
        }
        (!list.is_empty()).then(|| format!("Left out: {}.", list.join(", ")))
    }
}
