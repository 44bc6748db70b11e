//! Grades one notebook: runs its code in a fresh session, then applies our own checks.
//!
//! Saved outputs and the notebook's own `%check` cells count for nothing.

use std::path::Path;
use std::time::{Duration, Instant};

use session::worker::WorkerOptions;
use session::{Exercises, Failure, Interrupt, Session, Verdict, files};

use crate::submission::{self, Submission};

/// After this many endless cells, the rest of a notebook is not run.
const MAX_TIMEOUTS: usize = 3;
/// How many sentences about a notebook's cells come before the message of a failed check.
const MAX_TROUBLES: usize = MAX_TIMEOUTS + 1;

pub struct Grader {
    pub worker: WorkerOptions,
    pub exercises: Exercises,
    /// The lesson of every notebook, whatever it says of itself.
    pub lesson: Option<String>,
    pub timeout: Duration,
}

pub struct Row {
    pub exercise: String,
    /// `Err` is the grader's own fault.
    pub verdict: Result<Verdict, String>,
}

/// How running a notebook's cells went.
struct Ran {
    /// Sentences about the cells that were too slow, then about those that failed.
    troubles: String,
    /// What the other cells took, and so will take again in each check.
    took: Duration,
}

impl Row {
    pub fn passed(&self) -> bool {
        self.verdict.as_ref().is_ok_and(|verdict| verdict.passed)
    }
}

impl Grader {
    /// A lesson by its name, its notebook's name or its number.
    pub fn find_lesson(&self, name: &str) -> Result<String, String> {
        let name = name.trim_end_matches(".ipynb");
        let number = |name: &str| name.split('-').next()?.parse::<u32>().ok();
        let lessons: Vec<&str> =
            self.exercises.by_lesson().into_keys().filter(|lesson| !lesson.is_empty()).collect();
        let by_number =
            || lessons.iter().find(|lesson| name.parse().is_ok_and(|wanted| number(lesson) == Some(wanted)));
        match lessons.iter().find(|&&lesson| lesson == name).or_else(by_number) {
            Some(&lesson) => Ok(lesson.to_owned()),
            None => Err(session::unknown("graded lesson", name, lessons).to_string()),
        }
    }

    /// The lesson's exercises, and those of the instructor's that belong to no lesson.
    fn expected(&self, path: &Path, named: Option<&str>) -> Result<Vec<&str>, String> {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let lesson = match (&self.lesson, named) {
            (Some(lesson), _) => Ok(lesson.clone()),
            (None, Some(named)) => self.find_lesson(named),
            (None, None) if file_name.contains('-') && self.find_lesson(&file_name).is_ok() => {
                self.find_lesson(&file_name)
            }
            (None, None) => Err("The notebook's metadata names no lesson.".into()),
        };
        let is_expected = |of: &str| of.is_empty() || lesson.as_deref() == Ok(of);
        let expected = self.exercises.iter().filter(|exercise| is_expected(&exercise.lesson));
        match (expected.map(|exercise| exercise.name.as_str()).collect::<Vec<_>>(), lesson) {
            (names, Err(reason)) if names.is_empty() => Err(format!("{reason} Give --lesson NAME.")),
            (names, _) => Ok(names),
        }
    }

    pub fn grade(&self, path: &Path) -> Vec<Row> {
        let submission = files::read_text(path).and_then(|text| submission::parse(&text));
        let named = submission.as_ref().ok().and_then(|submission| submission.lesson.as_deref());
        match (self.expected(path, named), submission) {
            (Ok(expected), Ok(submission)) => self.run(path, &submission, &expected),
            (Err(reason), Ok(_)) => vec![Row { exercise: String::new(), verdict: Err(reason) }],
            (expected, Err(reason)) => {
                let row = |name: &str| Row { exercise: name.into(), verdict: Ok(failed(reason.clone())) };
                expected.unwrap_or(vec![""]).into_iter().map(row).collect()
            }
        }
    }

    fn run(&self, path: &Path, submission: &Submission, expected: &[&str]) -> Vec<Row> {
        let (folder, interrupt) = (path.parent().unwrap_or(path).to_owned(), Interrupt::default());
        let mut session =
            Session::new(self.worker.clone(), self.exercises.clone(), folder, interrupt.clone());
        let mut needs_rust = |name: &&str| {
            interrupt.raise_after(self.timeout);
            session.describe(name).is_ok_and(|description| description.rust)
        };
        let rust_exercises: Vec<&str> = expected.iter().copied().filter(&mut needs_rust).collect();
        interrupt.clear();
        let rust = (!rust_exercises.is_empty()).then(|| session.start_rust());
        let ran = self.run_cells(&mut session, submission, matches!(rust, Some(Ok(()))));

        let mut check = |name: &str| {
            if rust_exercises.contains(&name)
                && let Some(Err(failure)) = &rust
            {
                return Err(headline(failure));
            }
            // A check runs the cells again first, and that is not the answer's fault.
            interrupt.raise_after(self.timeout.saturating_add(2 * ran.took));
            let message = match session.check(name) {
                Ok(verdict) if verdict.passed => return Ok(verdict),
                Ok(verdict) => verdict.message,
                Err(failure) if failure.is_interrupt() => self.too_slow("The check"),
                Err(failure) => return Err(headline(&failure)),
            };
            Ok(failed(format!("{} {message}", ran.troubles)))
        };
        expected.iter().map(|&name| Row { exercise: name.into(), verdict: check(name) }).collect()
    }

    fn run_cells(&self, session: &mut Session, submission: &Submission, with_rust: bool) -> Ran {
        let (mut timeouts, mut failures, mut took) = (Vec::new(), Vec::new(), Duration::ZERO);
        for (number, code) in &submission.cells {
            if timeouts.len() == MAX_TIMEOUTS {
                timeouts.push("The cells below were not run.".into());
                break;
            }
            let start = Instant::now();
            match session.define(&format!("cell {number}"), code, with_rust, self.timeout) {
                Err(failure) if failure.is_interrupt() => {
                    timeouts.push(self.too_slow(&format!("Cell {number}")));
                    continue;
                }
                Err(failure) => failures.push(format!("Cell {number} failed with {}.", headline(&failure))),
                Ok(()) => {}
            }
            took += start.elapsed();
        }
        let troubles: Vec<String> = timeouts.into_iter().chain(failures).take(MAX_TROUBLES).collect();
        Ran { troubles: troubles.join(" "), took }
    }

    fn too_slow(&self, what: &str) -> String {
        format!("{what} did not finish within the time limit of {} s.", self.timeout.as_secs_f64())
    }
}

fn headline(failure: &Failure) -> String {
    format!("{}: {}", failure.name, failure.message)
}

fn failed(message: String) -> Verdict {
    Verdict { passed: false, message }
}
