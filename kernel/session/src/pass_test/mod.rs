//! `%pipeline test`: runs programs with a pass and without it, and compares what they print.
//!
//! The small programs come first, because each aims at one classic mistake. Then come those that try each operator,
//! and last some generated ones. All run twice: in the session's pipeline, and with the optional passes before this one
//! switched off, since those often leave it nothing to get wrong. Most also run with guards failing on purpose, which is
//! the only way to find a wrong frame state.

mod arithmetic;
pub mod part;
mod runner;
mod trial;
mod verdict;

use std::time::Duration;

use messages::{Answer, Steps, Stream, steps_with};
use report::Report;

use self::trial::{Conditions, Mismatch, Trials};
use self::verdict::Counts;
pub use self::verdict::PassTest;
use crate::worker::Context;
use crate::{Console, Failure, Session, Surroundings};

/// Programs with a blank line between them. The first line of each is its title.
const CORPUS: &str = include_str!("corpus.js");
const TRAPS: &str = include_str!("traps.js");
const GENERATED_PROGRAMS: u64 = 12;
/// Every so many guards fail, in turn. With 1, no later guard would ever be reached.
const FORCED_DEOPTS: [u32; 2] = [3, 7];
const SHRINKING_TIME: Duration = Duration::from_secs(4);

/// A program, in a form that can be made smaller.
enum Program {
    Small(&'static str),
    Arithmetic(arithmetic::Cases),
    Generated(generator::Program),
}

/// A program on which the pass is wrong.
struct Counterexample {
    source: String,
    mismatch: Mismatch,
}

/// Ends the search: with a counterexample, or because the user has had enough.
enum Halt {
    Refuted(Box<Counterexample>),
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Halt {
        Halt::Failed(failure)
    }
}

/// The programs of one file, without the comment that opens it.
fn programs_in(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.split("\n\n").skip(1).map(str::trim_end)
}

fn written_programs() -> impl Iterator<Item = Program> {
    let small = programs_in(CORPUS).chain(programs_in(TRAPS)).map(Program::Small);
    small.chain(arithmetic::programs().map(Program::Arithmetic))
}

fn generated_programs() -> impl Iterator<Item = Program> {
    (0..GENERATED_PROGRAMS).map(|seed| Program::Generated(generator::Program::generate(seed)))
}

impl Program {
    fn source(&self) -> String {
        match self {
            Program::Small(source) => (*source).to_owned(),
            Program::Arithmetic(cases) => cases.to_string(),
            Program::Generated(program) => program.to_string(),
        }
    }

    /// The smallest variant found for which `fails` holds.
    fn shrink(&self, fails: &mut dyn FnMut(&str) -> bool) -> String {
        match self {
            Program::Small(source) => drop_surprises(source, fails),
            Program::Arithmetic(cases) => cases.clone().shrink(fails).to_string(),
            Program::Generated(program) => program.clone().shrink(fails).to_string(),
        }
    }
}

/// Leaves only the `console.log` lines that it takes to fail.
fn drop_surprises(source: &str, fails: &mut dyn FnMut(&str) -> bool) -> String {
    let mut lines: Vec<&str> = source.lines().collect();
    for index in (0..lines.len()).rev() {
        if lines[index].starts_with("console.log") {
            let line = lines.remove(index);
            if !fails(&lines.join("\n")) {
                lines.insert(index, line);
            }
        }
    }
    lines.join("\n")
}

impl Session {
    /// Returns whether no counterexample was found. One is no error, which would stop "Run All".
    pub(crate) fn test_pass(
        &mut self,
        line: &str,
        name: &str,
        after: Option<&str>,
        context: &mut Context,
    ) -> Result<bool, Failure> {
        let Report::Pipeline(pipeline) = self.view(line, report::Request::Pipeline, context)? else {
            return Err(Failure::unexpected(&Answer::Nothing));
        };
        let steps = steps_with(&pipeline, name, after).map_err(Failure::usage)?;
        let code = self.student_code(line, name, context)?;
        let test = test(&self.surroundings, name, &steps, code.parcel.as_deref(), context.console)?;
        context.console.say(if test.passed { Stream::Stdout } else { Stream::Stderr }, &test.text);
        Ok(test.passed)
    }
}

/// Tests the pass `name` of `steps`, which may be a built-in one. A JavaScript one comes as a `parcel`.
pub fn test(
    surroundings: &Surroundings,
    name: &str,
    steps: &Steps,
    parcel: Option<&str>,
    console: &mut Console,
) -> Result<PassTest, Failure> {
    let trials = Trials::new(surroundings, name, steps, parcel).map_err(Failure::usage)?;
    if !trials.is_built_in() && parcel.is_none() {
        surroundings.require_pass(name, console)?;
    }
    let mut tester = Tester { trials, found: PassTest::default(), changed_as_arranged: 0 };
    match tester.search().and_then(|tried| Ok((tried, tester.count()?))) {
        Ok(_) if tester.found.changed == 0 => Ok(tester.found.untested(name)),
        Ok((tried, counts)) => Ok(tester.found.approve(name, tried, tester.changed_as_arranged, counts)),
        Err(Halt::Refuted(found)) => Ok(tester.found.refute(name, found.source, &found.mismatch)),
        Err(Halt::Failed(failure)) => Err(failure),
    }
}

struct Tester<'a> {
    trials: Trials<'a>,
    found: PassTest,
    /// How many of the graphs that it changed came from the session's own pipeline.
    changed_as_arranged: u64,
}

impl Tester<'_> {
    /// Tells how many programs it tried. A written one is far easier to read, so those get every chance first.
    fn search(&mut self) -> Result<usize, Halt> {
        Ok(self.search_among(written_programs())? + self.search_among(generated_programs())?)
    }

    fn search_among(&mut self, programs: impl Iterator<Item = Program>) -> Result<usize, Halt> {
        let (mut tried, mut touched) = (0, Vec::new());
        let earlier = self.trials.optional_passes_before();
        let pipelines = if earlier.is_empty() { vec![Vec::new()] } else { vec![Vec::new(), earlier] };
        for program in programs {
            tried += 1;
            let mut changed_by = Vec::new();
            for disabled in &pipelines {
                let conditions = Conditions { disabled: disabled.clone(), ..Conditions::default() };
                let (graphs, changed) = self.examine(&program, &conditions)?;
                self.found.graphs += graphs;
                self.found.changed += changed;
                self.changed_as_arranged += if disabled.is_empty() { changed } else { 0 };
                changed_by.extend((changed > 0).then_some(conditions));
            }
            // If the code is the same as without the pass, more runs would only test the rest of the compiler. And the
            // operators' programs have next to nothing in their frames.
            if !matches!(program, Program::Arithmetic(_)) {
                touched.extend(changed_by.into_iter().next().map(|conditions| (program, conditions)));
            }
        }
        for (index, (program, conditions)) in touched.into_iter().enumerate() {
            let periods = match program {
                Program::Generated(_) => &FORCED_DEOPTS[index % 2..][..1],
                _ => &FORCED_DEOPTS,
            };
            for &nth in periods {
                self.examine(&program, &Conditions { forced_deopts: Some(nth), ..conditions.clone() })?;
            }
        }
        Ok(tried)
    }

    /// Tells how many graphs the pass was given, and how many it changed.
    fn examine(&mut self, program: &Program, conditions: &Conditions) -> Result<(u64, u64), Halt> {
        match self.trials.compare(&program.source(), conditions)? {
            Ok(agreed) => Ok((agreed.with.graphs, agreed.with.changed)),
            Err(mismatch) => Err(Halt::Refuted(Box::new(self.simplify(program, *mismatch)?))),
        }
    }

    /// Makes the program smaller, and then switches on again each pass that the fault can do with.
    fn simplify(&mut self, program: &Program, mut mismatch: Mismatch) -> Result<Counterexample, Failure> {
        let clock = self.trials.clock();
        let deadline = clock.now() + if mismatch.has_hung { Duration::ZERO } else { SHRINKING_TIME };
        let mut still_fails = |source: &str, conditions: &Conditions, mismatch: &mut Mismatch| {
            let found = (clock.now() < deadline).then(|| self.trials.compare(source, conditions).ok()?.err());
            found.flatten().map(|simpler| *mismatch = *simpler).is_some()
        };
        let conditions = mismatch.conditions.clone();
        let source = program.shrink(&mut |source| still_fails(source, &conditions, &mut mismatch));
        for pass in conditions.disabled {
            let mut fewer = mismatch.conditions.clone();
            fewer.disabled.retain(|other| *other != pass);
            still_fails(&source, &fewer, &mut mismatch);
        }
        if self.trials.is_interrupted() {
            Err(Failure::interrupted())
        } else {
            Ok(Counterexample { source, mismatch })
        }
    }

    /// The instructions that each program of the corpus executes, in the session's pipeline.
    fn count(&mut self) -> Result<Vec<(&'static str, Counts)>, Halt> {
        let conditions = Conditions { counts: true, ..Conditions::default() };
        let mut all = Vec::new();
        for source in programs_in(CORPUS).filter(|_| self.found.changed > 0) {
            let agreed = self.trials.compare(source, &conditions)?;
            let agreed = agreed.map_err(|mismatch| {
                Halt::Refuted(Box::new(Counterexample { source: source.into(), mismatch: *mismatch }))
            })?;
            let title = source.lines().next().unwrap_or_default().trim_start_matches("// ");
            all.push((
                title,
                Counts { without: agreed.instructions_without, with: agreed.with.instructions },
            ));
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use engine::{Engine, Options, Tiering};
    use report::Event;

    use super::{Program, part, programs_in, written_programs};

    /// One that threw, or stayed in baseline code, would agree with itself whatever a pass did.
    #[test]
    fn each_written_program_ends_well_and_is_optimized() {
        let for_parts = programs_in(part::TRAPS).chain(programs_in(part::WORKLOADS)).map(Program::Small);
        for program in written_programs().chain(for_parts) {
            let source = program.source();
            let run = move || {
                let mut engine =
                    Engine::new(Options { tiering: Tiering::Stress, ..Options::default() }).unwrap();
                engine.set_output(Box::new(|_, _| {}));
                engine.run_script("program", &source).unwrap_or_else(|error| panic!("{error}\n{source}"));
                let events = engine.take_events();
                assert!(
                    events.iter().any(|event| matches!(event, Event::Optimize { osr: false, .. })),
                    "{source}"
                );
                assert!(!events.iter().any(|event| matches!(event, Event::Bailout { .. })), "{source}");
            };
            engine::on_engine_thread(run).unwrap();
        }
    }
}
