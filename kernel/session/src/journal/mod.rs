//! What a session has done so far, kept so that another engine can be brought to the same state.
//!
//! It keeps every request that may have changed the engine: cells, commands that change it, and views that run an
//! expression. What did not come to its end would only hang or crash again. Of such a cell the journal keeps the
//! statements before the one that was stopped, and with them all its function declarations:
//!
//! ```text
//! const size = 3            kept
//! for (;;) work();          left out, and listed as "In[4] from line 2 (interrupted)"
//! function work() {}        kept, since it took effect before the first statement
//! const late = 1            left out; it never ran
//! ```
//!
//! It is plain data, with no process, file or clock. Whoever runs a request tells it how that went, in a [`Run`].

mod omissions;
mod replay;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use command::scanner::Scanner;
use command::{Change, PipelineEdit};
use messages::{Answer, Language, Reply, Request};
use parts::Part;
use report::Problem;
use serde::{Deserialize, Serialize};

use self::omissions::{Omissions, Reason};
pub use self::replay::{Next, Replay};

const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: usize = 32 << 20;
/// Once a replay has been interrupted, it goes on with only what was this quick.
const QUICK: Duration = Duration::from_millis(200);

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// It threw, or was refused.
    Failed,
    Interrupted,
    FilledHeap,
    /// The engine died of it.
    Crashed,
    /// The engine was ended from outside, which says nothing against the request.
    Killed,
}

impl Ending {
    /// The ending of a request that the engine lived to answer.
    pub fn of(reply: &Reply) -> Ending {
        match reply {
            Ok(Answer::Report(report)) if report.was_interrupted() => Ending::Interrupted,
            Ok(_) => Ending::Finished,
            Err(Problem::Script { error }) if error.interrupted => Ending::Interrupted,
            Err(Problem::Script { error }) if error.out_of_memory => Ending::FilledHeap,
            Err(_) => Ending::Failed,
        }
    }

    /// Why a request that ended so must not be repeated, if it must not.
    fn reason_to_omit(self) -> Option<Reason> {
        match self {
            Ending::Finished | Ending::Failed => None,
            Ending::Interrupted => Some(Reason::Interrupted),
            Ending::FilledHeap => Some(Reason::FilledHeap),
            Ending::Crashed | Ending::Killed => Some(Reason::Fatal),
        }
    }
}

/// How far a cell got: the byte offsets of two of the top-level statements that it began.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    last: Option<u32>,
    /// The last that it began within [`QUICK`].
    last_quick: Option<u32>,
}

impl Progress {
    /// Takes note that the statement at `offset` began when the cell had run for `elapsed`.
    pub fn reach(&mut self, offset: u32, elapsed: Duration) {
        if elapsed <= QUICK || self.last.is_none() {
            self.last_quick = Some(offset);
        }
        self.last = Some(offset);
    }
}

/// How one run of a request went.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending,
    pub took: Duration,
    pub progress: Progress,
}

impl Run {
    /// A run that was stopped at once.
    pub fn not_begun() -> Run {
        Run { ending: Ending::Interrupted, took: Duration::ZERO, progress: Progress::default() }
    }
}

/// One request to repeat.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The cell, file or command, as the user knows it.
    pub label: String,
    pub request: Request,
    /// The run that a replay should match. It either finished or failed.
    run: Run,
    bytes: usize,
    /// Whether it is a definition or a setting, which a user would miss more than a call.
    defines: bool,
    /// Whether it has been listed as one that fails among the cells alone.
    needs_commands: bool,
}

impl Entry {
    fn is_cell(&self) -> bool {
        matches!(self.request, Request::Evaluate { .. })
    }

    /// The entry's name, or that of its part from the statement at `offset` on.
    fn name_from(&self, offset: Option<u32>) -> String {
        let (Request::Evaluate { code, .. }, Some(offset)) = (&self.request, offset) else {
            return self.label.clone();
        };
        if offset as usize >= code.len() {
            return format!("the jobs and timers of {}", self.label);
        }
        let before = &code[..code.floor_char_boundary(offset as usize)];
        let (line, start_of_line) =
            (1 + before.matches('\n').count(), before.rsplit('\n').next().unwrap_or(""));
        match start_of_line.trim() {
            "" => format!("{} from line {line}", self.label),
            _ => format!("{} from line {line}, column {}", self.label, 1 + start_of_line.chars().count()),
        }
    }

    /// Whether anything would be left of it, if it stopped before the statement at `offset`.
    fn has_effect_before(&self, offset: u32) -> bool {
        let Request::Evaluate { code, .. } = &self.request else { return false };
        !code[..code.floor_char_boundary(offset as usize)].trim().is_empty()
            || Scanner::over(code).declares_function()
    }

    /// If `again` failed sooner than the entry first did, the name of the part that it lacks.
    fn missing_from(&self, again: Run) -> Option<String> {
        let got_further = self.run.ending == Ending::Finished || self.run.progress.last > again.progress.last;
        let from = again.progress.last.filter(|&offset| self.has_effect_before(offset));
        (again.ending == Ending::Failed && got_further).then(|| self.name_from(from))
    }

    fn stop_at(&mut self, offset: u32) {
        if let Request::Evaluate { stop_at, .. } = &mut self.request {
            *stop_at = Some(offset);
        }
    }

    /// A cell that threw must go no further in a replay, even if it does not throw there.
    fn stop_after_failure(&mut self) {
        if let (Ending::Failed, Some(last)) = (self.run.ending, self.run.progress.last) {
            self.stop_at(last + 1);
        }
    }
}

/// The requests that made a session's state, oldest first, and the names of those that are missing from them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal {
    entries: VecDeque<Entry>,
    bytes: usize,
    /// The students' Rust passes in the pipeline. One may be what kills an engine, and is slow to start, so a replay leaves them out.
    passes: Vec<String>,
    omissions: Omissions,
    omitted_cells: Omissions,
}

impl Journal {
    /// The JavaScript alone, of cells and files. Each request is a [`Request::Evaluate`].
    pub fn cells(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_cell())
    }

    /// Hears how each of [`Journal::cells`] went when they were run with no commands between them.
    pub fn cells_ran_alone(&mut self, runs: &[Run]) {
        for (entry, &run) in self.entries.iter_mut().filter(|entry| entry.is_cell()).zip(runs) {
            if let Some(name) = entry.missing_from(run).filter(|_| !entry.needs_commands) {
                entry.needs_commands = true;
                self.omitted_cells.add(name, Reason::FailedInReplay);
            }
        }
    }

    /// A sentence that lists what a replay lacks, if it lacks anything.
    pub fn omissions(&self) -> Option<String> {
        self.omissions.sentence()
    }

    /// A sentence that lists what [`Journal::cells`] lacks, if it lacks anything.
    pub fn omitted_cells(&self) -> Option<String> {
        self.omitted_cells.sentence()
    }

    /// Takes note of a request that the user knows as `label`, however it ended.
    pub fn record(&mut self, label: &str, request: Request, run: Run) {
        let has_finished = run.ending == Ending::Finished;
        if run.ending == Ending::Crashed {
            self.give_up_peepholes();
            self.give_up_javascript_passes(self.entries.len());
        }
        let (bytes, defines) = match &request {
            // One with a syntax error has changed nothing.
            Request::Evaluate { .. } if run.ending == Ending::Failed && run.progress.last.is_none() => return,
            Request::Evaluate { code, files, .. } => {
                let imported: usize = files.iter().flat_map(|file| &file.text).map(String::len).sum();
                (code.len() + imported, !files.is_empty() || Scanner::over(code).defines())
            }
            Request::View(view) if view.has_effects() => (label.len(), false),
            // One that was refused may still have run an expression, or switched some of a list of passes.
            Request::Change(change) => {
                if *change == Change::Pipeline(PipelineEdit::Reset) {
                    self.passes.clear();
                }
                (label.len(), has_finished)
            }
            Request::AddPass { name, language, .. } if has_finished => {
                self.passes.retain(|known| known != name);
                if *language == Language::Rust {
                    self.passes.push(name.clone());
                    let is_replaced = |entry: &Entry| matches!(&entry.request, Request::AddPass { name: old, .. } if old == name);
                    return self.entries.retain(|entry| !is_replaced(entry));
                }
                (0, true)
            }
            Request::ReplacePart { .. } if has_finished => (label.len(), true),
            _ => return,
        };
        let mut entry =
            Entry { label: label.to_owned(), request, run, bytes, defines, needs_commands: false };
        if bytes > MAX_BYTES {
            // Making room for it would cost every other entry, and it would still not fit.
            return self.omit(entry.name_from(None), entry.is_cell(), Reason::TooLarge);
        }
        entry.stop_after_failure();
        self.bytes += bytes;
        self.entries.push_back(entry);
        if let Some(reason) = run.ending.reason_to_omit() {
            self.cut(self.entries.len() - 1, run.progress.last, reason);
        }
        while self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES {
            let older = self.entries.iter().take(self.entries.len() - 1).position(|entry| !entry.defines);
            self.cut(older.unwrap_or(0), None, Reason::TooLongAgo);
        }
    }

    /// Of the parts that a student can replace, only the peephole optimizer can make code that kills an engine. So after
    /// a crash it is the first suspect. Tells whether there was any.
    fn give_up_peepholes(&mut self) -> bool {
        let is_replacement =
            |entry: &Entry| matches!(entry.request, Request::ReplacePart { part: Part::Peephole, .. });
        let is_undoing =
            |entry: &Entry| entry.request == Request::Change(Change::RestorePart(Part::Peephole));
        let latest = self.entries.iter().rfind(|entry| is_replacement(entry) || is_undoing(entry));
        if let Some(in_use) = latest.filter(|entry| is_replacement(entry)) {
            self.omit(in_use.label.clone(), false, Reason::OwnPart);
        }
        let count = self.entries.len();
        self.entries.retain(|entry| !is_replacement(entry));
        self.bytes = self.entries.iter().map(|entry| entry.bytes).sum();
        self.entries.len() < count
    }

    /// After a crash in the entry at `index`: the code that a pass made is the likeliest cause, and the student would
    /// meet it again at once. Tells whether there were any such passes.
    fn give_up_javascript_passes(&mut self, index: usize) -> bool {
        let reset = Request::Change(Change::Pipeline(PipelineEdit::Reset));
        let since_reset = (0..index).rev().take_while(|&index| self.entries[index].request != reset);
        let added: Vec<usize> = since_reset
            .filter(|&index| matches!(self.entries[index].request, Request::AddPass { .. }))
            .collect();
        added.iter().for_each(|&index| self.cut(index, None, Reason::OwnPass));
        !added.is_empty()
    }

    /// Gives up an entry from the statement at `offset` on, or else all of it.
    fn cut(&mut self, index: usize, offset: Option<u32>, reason: Reason) {
        let entry = &mut self.entries[index];
        let offset = offset.filter(|&offset| entry.has_effect_before(offset));
        let (name, is_cell) = (entry.name_from(offset), entry.is_cell());
        if let Some(offset) = offset {
            entry.stop_at(offset);
            entry.run.ending = Ending::Finished;
            if entry.run.progress.last_quick >= Some(offset) {
                entry.run.took = entry.run.took.min(QUICK);
            }
        } else {
            self.bytes -= entry.bytes;
            self.entries.remove(index);
        }
        self.omit(name, is_cell, reason);
    }

    fn omit(&mut self, name: String, is_cell: bool, reason: Reason) {
        if is_cell {
            self.omitted_cells.add(name.clone(), reason);
        }
        self.omissions.add(name, reason);
    }
}
