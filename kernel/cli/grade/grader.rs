//! Grades one notebook: runs its code in a fresh session, then applies our own checks.
//!
//! Saved outputs and the notebook's own `%check` cells count for nothing.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::Args;
use command::cell::Part;
use native::{Disk, Processes};
use session::{Exercises, Failure, Session};

use super::catalogue::Outline;
use super::notebook::Notebook;
use crate::limits::{Limits, seconds};

const DEFAULT_HEAP_MIB: usize = 512;
/// After this many endless cells, the rest of a notebook is not run.
const MAX_TIMEOUTS: usize = 3;
/// How many sentences about a notebook's cells come before the message of a failed check.
const MAX_TROUBLES: usize = MAX_TIMEOUTS + 1;

/// What a submission may take.
#[derive(Args)]
pub struct Allowance {
    /// The time limit of each cell and each check, in seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    limits: Limits,
}

pub struct Grader<'a> {
    worker: Processes,
    checks: &'a Exercises,
    timeout: Duration,
}

/// What one exercise of one notebook earned.
pub struct Mark {
    pub lesson: String,
    pub exercise: String,
    pub max_points: f64,
    pub outcome: Outcome,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    /// With the fraction of the points that the check gave all the same.
    Failed {
        credit: f64,
    },
    /// The fault is the grader's, so nothing is known of the answer.
    Error,
}

/// How running a notebook's cells went.
struct Ran {
    /// Sentences about the cells that were not run or too slow, then about those that failed.
    troubles: String,
    /// What the other cells took, and so will take again in each check.
    took: Duration,
}

impl Outcome {
    pub const NO_CREDIT: Outcome = Outcome::Failed { credit: 0.0 };

    /// The fraction of the points that is earned, if that is known.
    pub fn credit(self) -> Option<f64> {
        match self {
            Outcome::Passed => Some(1.0),
            Outcome::Failed { credit } => Some(credit),
            Outcome::Error => None,
        }
    }
}

impl Mark {
    pub fn points(&self) -> Option<f64> {
        self.outcome.credit().map(|credit| earned(credit, self.max_points))
    }

    /// A mark for each exercise of these lessons.
    pub fn each(outlines: &[&Outline], mut judge: impl FnMut(&str) -> (Outcome, String)) -> Vec<Mark> {
        let mut marks = Vec::new();
        for outline in outlines {
            for (exercise, &max_points) in &outline.points {
                let (outcome, message) = judge(exercise);
                let (lesson, exercise) = (outline.name.clone(), exercise.clone());
                marks.push(Mark { lesson, exercise, max_points, outcome, message });
            }
        }
        marks.sort_by(|a, b| a.exercise.cmp(&b.exercise));
        marks
    }
}

/// Rounded, so that a third of a point is fit to print, and 0.1 + 0.2 is 0.3.
pub fn rounded(points: f64) -> f64 {
    const STEPS: f64 = 10_000.0;
    // Adding zero turns the -0 of an empty sum into 0.
    (points * STEPS).round() / STEPS + 0.0
}

pub fn earned(credit: f64, max_points: f64) -> f64 {
    rounded(credit * max_points).min(max_points)
}

impl<'a> Grader<'a> {
    pub fn new(allowance: &Allowance, checks: &'a Exercises) -> Result<Grader<'a>, String> {
        let mut worker = allowance.limits.processes()?;
        worker.max_heap_mib.get_or_insert(DEFAULT_HEAP_MIB);
        Ok(Grader { worker, checks, timeout: allowance.timeout })
    }

    /// `path` is where the notebook is, and so where the files that it runs are.
    pub fn grade(&self, path: &Path, notebook: &Notebook, outlines: &[&Outline]) -> Vec<Mark> {
        let (folder, interrupt) = (path.parent().unwrap_or(path).to_owned(), native::interrupt());
        let files = Disk { folder, supplied: outlines.iter().find_map(|outline| outline.folder.clone()) };
        let mut session =
            crate::new_session(self.worker.clone(), files, interrupt.clone(), self.checks.clone());
        let takes_rust = |name: &str| {
            interrupt.raise_after(self.timeout);
            session.describe(name).is_ok_and(|description| description.rust)
        };
        let mut exercises = outlines.iter().flat_map(|outline| outline.points.keys()).map(String::as_str);
        let is_rust = |part: &Part| matches!(part, Part::Rust { .. });
        let has_rust = notebook.cells.iter().any(|cell| command::cell::split(&cell.code).iter().any(is_rust));
        let wants_rust = has_rust && exercises.any(takes_rust);
        interrupt.clear();
        let rust = wants_rust.then(|| session.start_rust());
        let ran = self.run_cells(&mut session, notebook, matches!(rust, Some(Ok(()))));

        Mark::each(outlines, |name| {
            // A check runs the cells again first, and that is not the answer's fault.
            interrupt.raise_after(self.timeout.saturating_add(2 * ran.took));
            let (outcome, message) = match session.check(name) {
                Ok(verdict)
                    if verdict.needed_rust
                        && let Some(Err(failure)) = &rust =>
                {
                    return (Outcome::Error, headline(failure));
                }
                Ok(verdict) if verdict.passed => return (Outcome::Passed, verdict.message),
                Ok(verdict) => (Outcome::Failed { credit: verdict.credit }, verdict.message),
                Err(failure) if failure.is_interrupt() => (Outcome::NO_CREDIT, self.too_slow("The check")),
                Err(failure) => return (Outcome::Error, headline(&failure)),
            };
            (outcome, format!("{} {message}", ran.troubles).trim_start().into())
        })
    }

    fn run_cells(&self, session: &mut Session, notebook: &Notebook, with_rust: bool) -> Ran {
        let (mut timeouts, mut failures, mut took) = (Vec::new(), Vec::new(), Duration::ZERO);
        for cell in &notebook.cells {
            if timeouts.len() == MAX_TIMEOUTS {
                timeouts.push("The cells below were not run.".into());
                break;
            }
            let (number, start) = (cell.number, Instant::now());
            match session.define(&format!("cell {number}"), &cell.code, with_rust, self.timeout) {
                Err(failure) if failure.is_interrupt() => {
                    timeouts.push(self.too_slow(&format!("Cell {number}")));
                    continue;
                }
                Err(failure) if !cell.should_fail => {
                    failures.push(format!("Cell {number} failed with {}.", headline(&failure)));
                }
                _ => {}
            }
            took += start.elapsed();
        }
        let troubles = timeouts.into_iter().chain(notebook.unread.iter().cloned()).chain(failures);
        Ran { troubles: troubles.take(MAX_TROUBLES).collect::<Vec<_>>().join(" "), took }
    }

    fn too_slow(&self, what: &str) -> String {
        format!("{what} did not finish within the time limit of {} s.", self.timeout.as_secs_f64())
    }
}

fn headline(failure: &Failure) -> String {
    format!("{}: {}", failure.name, failure.message)
}
