//! `cutaway test262`: runs a checkout of the language's conformance suite, as its `INTERPRETING.md` asks.

mod case;
mod trial;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Error, limits, parallel, print, this_program};
use case::{Case, Mode, Skip};
use trial::{Fault, Runner};

#[derive(clap::Args)]
pub struct Test262 {
    /// A copy of https://github.com/tc39/test262
    checkout: PathBuf,
    /// Only the cases whose path below `test` starts so, such as `language/statements/with`
    #[arg(value_name = "PATH")]
    only: Vec<String>,
    /// Run only every Nth case
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// How many cases to run at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long one run may take
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = limits::seconds)]
    timeout: Duration,
    /// Options of `cutaway run`, such as --always-opt
    #[arg(last = true, value_name = "RUN_OPTIONS")]
    options: Vec<String>,
}

enum Verdict {
    Passed,
    Skipped(Skip),
    Faulty(Mode, Fault),
}

#[derive(Default)]
struct Tally {
    /// How many passed, and how many ran, by the first two folders of their paths.
    areas: BTreeMap<String, (usize, usize)>,
    skipped: BTreeMap<Skip, usize>,
    crashes: usize,
}

impl Test262 {
    pub fn run(self) -> Result<(), Error> {
        let [tests, harness] = ["test", "harness"].map(|name| self.checkout.join(name));
        if !tests.is_dir() || !harness.is_dir() {
            let checkout = self.checkout.display();
            return Err(format!(
                "{checkout} is no checkout of test262, which has the folders `test` and `harness`"
            )
            .into());
        }
        let names = self.chosen_cases(&tests)?;
        let runner =
            Runner { program: this_program()?, harness, options: self.options, timeout: self.timeout };
        let judge =
            |name: &String| verdict(&runner, &tests, name).map_err(|error| format!("{name}: {error}"));
        // Wrong options would fail every case alike, so the first is tried before the rest are started.
        judge(names.first().ok_or_else(|| format!("no case in {} matches", tests.display()))?)?;

        let (mut tally, mut outcome) = (Tally::default(), Ok(()));
        parallel::in_order(&names, self.jobs, judge, |name, verdict| match verdict {
            Ok(verdict) => tally.count(name, verdict),
            Err(error) => outcome = outcome.clone().and(Err(error)),
        });
        tally.print();
        outcome?;
        match tally.areas.values().map(|(passed, ran)| ran - passed).sum() {
            0usize => Ok(()),
            failed => Err(Error::Program(format!("{failed} failed"))),
        }
    }

    /// Their paths below `tests`, in order.
    fn chosen_cases(&self, tests: &Path) -> Result<Vec<String>, String> {
        let mut names = Vec::new();
        for entry in walkdir::WalkDir::new(tests).sort_by_file_name() {
            let path = entry.map_err(|error| error.to_string())?.into_path();
            let name = path.strip_prefix(tests).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            let is_chosen = |start: &String| name.starts_with(start.trim_start_matches("test/"));
            let is_case = name.ends_with(".js") && !name.contains("_FIXTURE") && path.is_file();
            if is_case && (self.only.is_empty() || self.only.iter().any(is_chosen)) {
                names.push(name);
            }
        }
        Ok(names.into_iter().step_by(self.every.get()).collect())
    }
}

fn verdict(runner: &Runner, tests: &Path, name: &str) -> Result<Verdict, String> {
    let path = tests.join(name);
    let text = std::fs::read_to_string(&path).map_err(|error| error.to_string())?;
    let case = Case::read(name, &text)?;
    if let Some(skip) = case.skip {
        return Ok(Verdict::Skipped(skip));
    }
    for &mode in case.modes {
        if let Some(fault) = runner.run(&path, &text, &case, mode).map_err(|error| error.to_string())? {
            return Ok(Verdict::Faulty(mode, fault));
        }
    }
    Ok(Verdict::Passed)
}

impl Tally {
    /// A fault is printed at once, since a whole run takes minutes.
    fn count(&mut self, name: &str, verdict: Verdict) {
        match &verdict {
            Verdict::Passed => {}
            Verdict::Skipped(skip) => return *self.skipped.entry(*skip).or_default() += 1,
            Verdict::Faulty(mode, Fault::Failed(why)) => {
                print(&format!("FAIL {name} ({}): {why}\n", mode.word()))
            }
            Verdict::Faulty(mode, Fault::Crashed(why)) => {
                self.crashes += 1;
                print(&format!("CRASH {name} ({}): {why}\n", mode.word()));
            }
        }
        let folders = name.rsplit_once('/').map_or("", |(folders, _)| folders);
        let (passed, ran) =
            self.areas.entry(Vec::from_iter(folders.split('/').take(2)).join("/")).or_default();
        *passed += usize::from(matches!(verdict, Verdict::Passed));
        *ran += 1;
    }

    fn print(&self) {
        for (area, (passed, ran)) in self.areas.iter().filter(|(_, (passed, ran))| passed < ran) {
            print(&format!("{area:45} {passed:5} of {ran}\n"));
        }
        for (skip, count) in &self.skipped {
            print(&format!("Skipped {count} {}.\n", skip.phrase()));
        }
        let (passed, ran) = self.areas.values().fold((0, 0), |sum, area| (sum.0 + area.0, sum.1 + area.1));
        // Rounded down, so that 100% means all.
        let percent = (1000 * passed / ran.max(1)) as f64 / 10.0;
        print(&format!("{passed} of {ran} cases pass ({percent:.1}%), and {} crash.\n", self.crashes));
    }
}
