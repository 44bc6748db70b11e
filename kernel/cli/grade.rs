//! `cutaway grade`: finds the submitted notebooks, has several graded at once, and prints the results as CSV.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use session::{Exercises, files};

use crate::grader::{Grader, Row};
use crate::limits::Limits;
use crate::{Error, embedded, note, print};

const DEFAULT_HEAP_MIB: usize = 512;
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
                let passed = rows.iter().filter(|row| row.passed()).count();
                let path = notebooks[index].display();
                note(&format!("[{done}/{}] {path}: {passed} of {} passed", notebooks.len(), rows.len()));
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
            let metadata =
                path.metadata().map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            match metadata.is_dir() {
                true => notebooks.extend(files::find(path, "ipynb")?),
                false => notebooks.push(path.clone()),
            }
        }
        let mut seen = HashSet::new();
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
