//! What a session has done so far, kept so that another worker can be brought to the same state.
//!
//! Only JavaScript that ran to its end (or to an exception) and changes to the engine are kept. Whatever was
//! interrupted or fatal would only be so again.

use std::collections::VecDeque;
use std::time::Duration;

use crate::scanner::Scanner;
use crate::worker::protocol::Request;

const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 32 << 20;
const MAX_OMISSIONS: usize = 10;

pub struct Entry {
    /// The cell, file or command, as the user knows it.
    pub label: String,
    pub request: Request,
    pub took: Duration,
    bytes: usize,
    defines: bool,
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    bytes: usize,
    /// The latest things that a replay lacks, each with the reason.
    omissions: VecDeque<String>,
    earlier_omissions: usize,
}

impl Journal {
    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    pub fn record(&mut self, label: &str, request: Request, took: Duration) {
        let (bytes, defines) = match &request {
            Request::Evaluate { code, .. } => (code.len(), Scanner::over(code).defines()),
            _ => (label.len(), true),
        };
        if bytes > MAX_BYTES {
            // Making room for it would cost every other entry, and it would still not fit.
            return self.omit(label, "too large");
        }
        self.bytes += bytes;
        self.entries.push_back(Entry { label: label.to_owned(), request, took, bytes, defines });
        while self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES {
            // Definitions are what a user would miss, so cells that only call things go first.
            let older = self.entries.iter().take(self.entries.len() - 1).position(|entry| !entry.defines);
            self.remove(older.unwrap_or(0), "too long ago");
        }
    }

    pub fn remove(&mut self, index: usize, reason: &str) {
        if let Some(entry) = self.entries.remove(index) {
            self.bytes -= entry.bytes;
            self.omit(&entry.label, reason);
        }
    }

    pub fn omit(&mut self, label: &str, reason: &str) {
        if self.omissions.len() == MAX_OMISSIONS {
            self.omissions.pop_front();
            self.earlier_omissions += 1;
        }
        self.omissions.push_back(format!("{label} ({reason})"));
    }

    /// A sentence that lists what a replay lacks, if it lacks anything.
    pub fn omissions(&self) -> Option<String> {
        let mut list = Vec::from(self.omissions.clone());
        if self.earlier_omissions > 0 {
            list.push(format!("and {} before those", self.earlier_omissions));
        }
        (!list.is_empty()).then(|| format!("Left out: {}.", list.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_journal_gives_up_calls_before_definitions() {
        let mut journal = Journal::default();
        let calls = std::iter::repeat_n("for (let i = 0; i < 9; i++) f(i)", MAX_ENTRIES + 20);
        for (index, code) in ["function f() {}", "x = 1"].into_iter().chain(calls).enumerate() {
            let request = Request::Evaluate { name: String::new(), code: code.into() };
            journal.record(&format!("In[{index}]"), request, Duration::ZERO);
        }
        let labels: Vec<&str> = journal.entries().iter().map(|entry| entry.label.as_str()).collect();
        assert_eq!((labels.len(), &labels[..3]), (MAX_ENTRIES, &["In[0]", "In[1]", "In[24]"][..]));
        assert!(journal.omissions().unwrap().ends_with("In[23] (too long ago), and 12 before those."));
    }

    #[test]
    fn an_entry_that_cannot_fit_costs_no_other() {
        let mut journal = Journal::default();
        for (label, code) in [("small", "var x".into()), ("huge", format!("//{}", "x".repeat(MAX_BYTES)))] {
            journal.record(label, Request::Evaluate { name: String::new(), code }, Duration::ZERO);
        }
        assert_eq!(journal.entries().len(), 1);
        assert_eq!(journal.omissions().unwrap(), "Left out: huge (too large).");
    }
}
