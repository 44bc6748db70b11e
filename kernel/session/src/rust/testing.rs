//! `%pipeline test`: runs programs with a pass and without it, and compares what they print.
//!
//! The corpus comes first, because its programs are small and each aims at one classic mistake. Then come generated
//! programs. Each also runs with guards failing on purpose, which is the only way to find a wrong frame state.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::RustCells;
use crate::console::Console;
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::worker::protocol::{Answer, Request, Steps, Trial, TrialResult};
use crate::worker::{Context, Death, Worker};

/// Programs with a blank line between them. The first line of each is its title.
const CORPUS: &str = include_str!("corpus.js");
const GENERATED_PROGRAMS: u64 = 12;
/// Every so many guards fail, in turn. With 1, no later guard would ever be reached.
const FORCED_DEOPTS: [u32; 2] = [3, 7];
/// Hundreds of times what a program needs.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const SHRINKING_TIME: Duration = Duration::from_secs(20);
/// While shrinking, a program that runs for this long, and for many times as long as it does without the pass, has hung.
const PATIENCE: Duration = Duration::from_secs(3);

/// What "many times" is.
const SLOWDOWN: u32 = 20;

/// What a test found. Exercises read this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassTest {
    pub passed: bool,
    /// The smallest program found on which the pass is wrong.
    pub counterexample: Option<String>,
    /// How many graphs the pass was given, and how many of them it changed.
    pub graphs: u64,
    pub changed: u64,
    /// The instructions that the corpus executes.
    pub instructions_without: u64,
    pub instructions_with: u64,
    /// All of this, for the user.
    pub text: String,
}

struct Tester<'a> {
    rust: RustCells,
    name: &'a str,
    steps: &'a Steps,
    worker: Option<Worker>,
    found: PassTest,
}

/// A run with the pass, and one without, that disagree.
struct Mismatch {
    forced_deopts: Option<u32>,
    without: TrialResult,
    with: TrialResult,
}

/// How many instructions a program executes, without the pass and with it.
#[derive(Clone, Copy)]
struct Counts {
    without: u64,
    with: u64,
}

impl std::fmt::Display for Counts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Counts { without, with } = *self;
        let percent = 100.0 * (with as f64 / without as f64 - 1.0);
        formatter.pad(&format!("{without:>9} -> {with:<9} {percent:+.1}%"))
    }
}

/// The small programs, without the comment that opens their file.
fn corpus() -> impl Iterator<Item = &'static str> {
    CORPUS.split("\n\n").skip(1).map(str::trim_end)
}

impl RustCells {
    pub(super) fn test(&self, name: &str, steps: &Steps, console: &mut Console) -> Result<PassTest, Failure> {
        self.serve(name, console).map_err(Failure::usage)?;
        let mut tester = Tester { rust: self.clone(), name, steps, worker: None, found: PassTest::default() };
        let mut differences = Vec::new();
        for program in corpus() {
            match tester.examine(program, true, &FORCED_DEOPTS)? {
                Ok(counts) => {
                    tester.found.instructions_without += counts.without;
                    tester.found.instructions_with += counts.with;
                    let title = program.lines().next().unwrap_or_default().trim_start_matches("// ");
                    differences.extend((counts.with != counts.without).then_some((title, counts)));
                }
                Err(mismatch) => {
                    let mut lines: Vec<&str> = program.lines().collect();
                    let mismatch = tester.shrink(mismatch, |fails| drop_surprises(&mut lines, fails))?;
                    return Ok(tester.refute(lines.join("\n"), &mismatch));
                }
            }
        }
        for (seed, &nth) in (0..GENERATED_PROGRAMS).zip(FORCED_DEOPTS.iter().cycle()) {
            let mut program = generator::Program::generate(seed);
            if let Err(mismatch) = tester.examine(&program.to_string(), false, &[nth])? {
                let mismatch = tester.shrink(mismatch, |fails| program = program.shrink(fails))?;
                return Ok(tester.refute(program.to_string(), &mismatch));
            }
        }
        Ok(tester.approve(differences))
    }
}

/// Leaves only the `console.log` lines that it takes to fail.
fn drop_surprises(lines: &mut Vec<&str>, fails: &mut dyn FnMut(&str) -> bool) {
    for index in (0..lines.len()).rev() {
        if lines[index].starts_with("console.log") {
            let line = lines.remove(index);
            if !fails(&lines.join("\n")) {
                lines.insert(index, line);
            }
        }
    }
}

fn differ(without: &TrialResult, with: &TrialResult) -> bool {
    without.fault.is_none() && (with.fault.is_some() || with.output != without.output)
}

impl Tester<'_> {
    /// Gives the instructions executed without the pass and with it, or how the two differ.
    fn examine(
        &mut self,
        source: &str,
        counts: bool,
        forced_deopts: &[u32],
    ) -> Result<Result<Counts, Mismatch>, Failure> {
        let with = self.run(source, true, None, counts, TIME_LIMIT)?;
        self.found.graphs += with.graphs;
        self.found.changed += with.changed;
        if with.changed == 0 && with.fault.is_none() {
            // The code is the same as without the pass, so more runs would only test the rest of the compiler.
            return Ok(Ok(Counts { without: with.instructions, with: with.instructions }));
        }
        let without = self.run(source, false, None, counts, TIME_LIMIT)?;
        let instructions = Counts { without: without.instructions, with: with.instructions };
        if differ(&without, &with) {
            return Ok(Err(Mismatch { forced_deopts: None, without, with }));
        }
        for &nth in forced_deopts {
            let with = self.run(source, true, Some(nth), false, TIME_LIMIT)?;
            if differ(&without, &with)
                && let Some(mismatch) = self.compare(source, Some(nth))?
            {
                return Ok(Err(mismatch));
            }
        }
        Ok(Ok(instructions))
    }

    /// Runs a program both ways under the same conditions, so that only the pass can be to blame.
    fn compare(&mut self, source: &str, forced_deopts: Option<u32>) -> Result<Option<Mismatch>, Failure> {
        let start = Instant::now();
        let without = self.run(source, false, forced_deopts, false, TIME_LIMIT)?;
        let with = self.run(source, true, forced_deopts, false, PATIENCE + SLOWDOWN * start.elapsed())?;
        Ok(differ(&without, &with).then_some(Mismatch { forced_deopts, without, with }))
    }

    /// Gives `search` a test of whether a program still fails, and returns how the last one that did so failed.
    fn shrink(
        &mut self,
        mut mismatch: Mismatch,
        search: impl FnOnce(&mut dyn FnMut(&str) -> bool),
    ) -> Result<Mismatch, Failure> {
        let deadline = Instant::now() + SHRINKING_TIME;
        search(&mut |source| {
            if Instant::now() < deadline
                && let Ok(Some(smaller)) = self.compare(source, mismatch.forced_deopts)
            {
                mismatch = smaller;
                return true;
            }
            false
        });
        if self.rust.interrupt.is_raised() { Err(Failure::interrupted()) } else { Ok(mismatch) }
    }

    fn run(
        &mut self,
        source: &str,
        has_pass: bool,
        forced_deopts: Option<u32>,
        counts: bool,
        time_limit: Duration,
    ) -> Result<TrialResult, Failure> {
        let steps = self.steps.iter().filter(|(name, _)| has_pass || name != self.name).cloned().collect();
        let request = Request::Trial(Trial { source: source.into(), steps, forced_deopts, counts });
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::spawn(&self.rust.worker).map_err(super::cannot_start)?,
        };
        let limit = Interrupt::following(&self.rust.interrupt);
        limit.raise_after(time_limit);
        // What the pass prints would be repeated hundreds of times.
        let (mut sink, mut passes) = (drop, self.rust.clone());
        let mut console = Console::new(&mut sink);
        let answer = worker
            .call(&request, &mut Context { passes: Some(&mut passes), ..Context::new(&mut console, &limit) });
        if self.rust.interrupt.is_raised() {
            return Err(Failure::interrupted());
        }
        match answer {
            Ok(Ok(Answer::Trial(result))) => {
                // Wrong code may have written anywhere, so a worker is reused only after a run that ended well.
                self.worker = result.fault.is_none().then_some(worker);
                Ok(result)
            }
            Ok(Ok(other)) => Err(Failure::unexpected(&other)),
            Ok(Err(problem)) => Err(problem.into()),
            Err(lost) => {
                let fault = match lost.death {
                    Death::Unresponsive => "With the pass, it never finishes.".into(),
                    _ => format!("The engine {}.", lost.cause),
                };
                Ok(TrialResult { fault: Some(fault), ..TrialResult::default() })
            }
        }
    }

    fn refute(self, source: String, mismatch: &Mismatch) -> PassTest {
        let Mismatch { forced_deopts, without, with } = mismatch;
        let listing: String = source.lines().map(|line| format!("    {line}\n")).collect();
        let what = with.fault.clone().unwrap_or_else(|| {
            let lines = |output: &str| {
                output.lines().map(String::from).chain(["(nothing more)".into()]).collect::<Vec<_>>()
            };
            let mut pairs = lines(&without.output).into_iter().zip(lines(&with.output));
            let (expected, actual) = pairs.find(|(one, other)| one != other).unwrap_or_default();
            format!("Without the pass it prints   {expected}\nWith the pass it prints      {actual}")
        });
        let hint = match forced_deopts {
            Some(nth) => format!(
                "This shows only when one guard in {nth} is made to fail, so look at what the frame states hold."
            ),
            None => "To watch it happen, run the program after `%set tiering stress`.".into(),
        };
        let text = format!("✗ {}: wrong on this program.\n\n{listing}\n{what}\n{hint}", self.name);
        PassTest { counterexample: Some(source), text, ..self.found }
    }

    fn approve(self, mut differences: Vec<(&str, Counts)>) -> PassTest {
        const LISTED: usize = 8;
        let PassTest { graphs, changed, instructions_without, instructions_with, .. } = self.found;
        let mut lines = vec![
            format!(
                "✓ {}: no counterexample in {} small and {GENERATED_PROGRAMS} generated programs, with and without forced deopts.",
                self.name,
                corpus().count()
            ),
            format!("It changed {changed} of the {graphs} graphs that it was given."),
            "Instructions executed, without it and with it:".into(),
        ];
        differences.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.without.abs_diff(counts.with)));
        differences.truncate(LISTED);
        differences.push((
            "All the small programs",
            Counts { without: instructions_without, with: instructions_with },
        ));
        lines.extend(differences.iter().map(|(title, counts)| format!("{counts:<32}{title}")));
        PassTest { passed: true, text: lines.join("\n"), ..self.found }
    }
}
