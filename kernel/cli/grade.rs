//! `cutaway grade`: runs each submitted notebook's code in a fresh session, then applies our own checks.
//!
//! Saved outputs and the notebook's own `%check` cells count for nothing.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Args;
use session::worker::WorkerOptions;
use session::{Exercises, Failure, Interrupt, Session, Verdict, files};

use crate::kernel::Limits;
use crate::submission::{self, Submission};
use crate::{Error, embedded, print};

const DEFAULT_HEAP_MIB: usize = 512;
/// After this many endless cells, the rest of a notebook is not run.
const MAX_TIMEOUTS: usize = 3;
const MAX_MESSAGE_CHARACTERS: usize = 1000;

#[derive(Args)]
pub struct Grade {
    #[arg(required = true, value_name = "NOTEBOOK_OR_DIR")]
    paths: Vec<PathBuf>,
    /// The lesson's name or number [default: from each notebook's metadata]
    #[arg(long, value_name = "NAME")]
    lesson: Option<String>,
    /// A folder of your own exercises
    #[arg(long, value_name = "DIR")]
    exercises: Option<PathBuf>,
    /// How many notebooks to grade at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time limit of each cell and each check, in seconds
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    limits: Limits,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

struct Row {
    exercise: String,
    /// `Err` is the grader's own fault.
    verdict: Result<Verdict, String>,
}

struct Grader {
    worker: WorkerOptions,
    exercises: Exercises,
    lesson: Option<String>,
    timeout: Duration,
}

impl Grade {
    pub fn run(self) -> Result<(), Error> {
        let notebooks = self.notebooks()?;
        let grader = self.grader()?;
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        print("notebook,exercise,passed,message\n");

        let next = AtomicUsize::new(0);
        let (sender, results) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in vec![sender; jobs.min(notebooks.len())] {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let (notebooks, grader) = (&notebooks, &grader);
                scope.spawn(move || {
                    for index in indices.take_while(|&index| index < notebooks.len()) {
                        sender.send((index, grader.grade(&notebooks[index]))).ok();
                    }
                });
            }
            // Notebooks finish in any order, but are printed in the order given.
            let (mut waiting, mut printed) = (BTreeMap::new(), 0);
            for (done, (index, rows)) in (1..).zip(results) {
                let passed = rows
                    .iter()
                    .filter(|row| row.verdict.as_ref().is_ok_and(|verdict| verdict.passed))
                    .count();
                let path = notebooks[index].display();
                eprintln!("[{done}/{}] {path}: {passed} of {} passed", notebooks.len(), rows.len());
                waiting.insert(index, rows);
                while let Some(rows) = waiting.remove(&printed) {
                    print(&to_csv(&notebooks[printed], &rows));
                    printed += 1;
                }
            }
        });
        Ok(())
    }

    fn notebooks(&self) -> Result<Vec<PathBuf>, String> {
        let mut notebooks = Vec::new();
        for path in &self.paths {
            match path
                .metadata()
                .map_err(|error| format!("cannot read {}: {error}", path.display()))?
                .is_dir()
            {
                true => notebooks.extend(files::find(path, "ipynb")?),
                false => notebooks.push(path.clone()),
            }
        }
        let mut seen = std::collections::HashSet::new();
        notebooks.retain(|path| seen.insert(path.clone()));
        if notebooks.is_empty() { Err("found no .ipynb file to grade".into()) } else { Ok(notebooks) }
    }

    fn grader(&self) -> Result<Grader, Error> {
        let mut exercises = embedded::exercises()?;
        if let Some(folder) = &self.exercises {
            exercises.extend(Exercises::from_folder(folder)?);
        }
        let mut worker = self.limits.worker_options()?;
        worker.max_heap_mib.get_or_insert(DEFAULT_HEAP_MIB);
        let mut grader = Grader { worker, exercises, lesson: None, timeout: self.timeout };
        grader.lesson = self.lesson.as_deref().map(|name| grader.find_lesson(name)).transpose()?;
        Ok(grader)
    }
}

impl Grader {
    /// A lesson by its name, its notebook's name or its number.
    fn find_lesson(&self, name: &str) -> Result<String, String> {
        let name = name.trim_end_matches(".ipynb");
        let number = |name: &str| name.split('-').next()?.parse::<u32>().ok();
        let lessons: Vec<&str> =
            self.exercises.by_lesson().into_keys().filter(|lesson| !lesson.is_empty()).collect();
        let by_number =
            || lessons.iter().find(|lesson| name.parse().is_ok_and(|wanted| number(lesson) == Some(wanted)));
        match lessons.iter().find(|&&lesson| lesson == name).or_else(by_number) {
            Some(&lesson) => Ok(lesson.to_owned()),
            None => Err(session::unknown("lesson", name, lessons).to_string()),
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

    fn grade(&self, path: &Path) -> Vec<Row> {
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
        let rust = if rust_exercises.is_empty() { None } else { Some(session.start_rust()) };
        let with_rust = matches!(rust, Some(Ok(())));

        let too_slow = format!("did not finish within the time limit of {} s", self.timeout.as_secs_f64());
        let (mut troubles, mut timeouts, mut replay_time) = (Vec::new(), 0, Duration::ZERO);
        for (number, code) in &submission.cells {
            let start = Instant::now();
            interrupt.raise_after(self.timeout);
            match session.define(&format!("cell {number}"), code, with_rust) {
                Err(failure) if failure.is_interrupt() => {
                    troubles.insert(timeouts, format!("Cell {number} {too_slow}."));
                    timeouts += 1;
                    if timeouts == MAX_TIMEOUTS {
                        troubles.insert(timeouts, "The cells below were not run.".into());
                        break;
                    }
                    continue;
                }
                Err(Failure { name, message, .. }) => {
                    troubles.push(format!("Cell {number} failed with {name}: {message}."))
                }
                Ok(()) => {}
            }
            replay_time += start.elapsed();
        }
        troubles.truncate(MAX_TIMEOUTS + 1);

        let mut check = |name: &str| {
            if let (Some(Err(failure)), true) = (&rust, rust_exercises.contains(&name)) {
                return Err(format!("{}: {}", failure.name, failure.message));
            }
            // A check runs the cells again first, and that is not the answer's fault.
            interrupt.raise_after(self.timeout.saturating_add(2 * replay_time));
            let verdict = match session.check(name) {
                Ok(verdict) if verdict.passed => return Ok(verdict),
                Ok(verdict) => verdict.message,
                Err(failure) if failure.is_interrupt() => format!("The check {too_slow}."),
                Err(Failure { name, message, .. }) => return Err(format!("{name}: {message}")),
            };
            Ok(failed(format!("{} {verdict}", troubles.join(" "))))
        };
        expected.iter().map(|&name| Row { exercise: name.into(), verdict: check(name) }).collect()
    }
}

fn failed(message: String) -> Verdict {
    Verdict { passed: false, message }
}

fn to_csv(notebook: &Path, rows: &[Row]) -> String {
    // A spreadsheet would run a field that starts like a formula, and students write these fields.
    let as_text = |field: &str| {
        let guard = if field.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        format!("{guard}{field}")
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let (passed, message) = match &row.verdict {
            Ok(verdict) => (verdict.passed.to_string(), &verdict.message),
            Err(reason) => ("error".into(), reason),
        };
        let words = message.split(|character: char| character.is_whitespace() || character.is_control());
        let one_line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let short: String = one_line.chars().take(MAX_MESSAGE_CHARACTERS).collect();
        // Writing to memory cannot fail.
        writer.write_record([&*notebook.to_string_lossy(), &row.exercise, &passed, &short].map(as_text)).ok();
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
}
