//! `%replace PART NAME --test`: runs programs with a student's part, and compares what they print with baseline code.
//!
//! The programs are those of `%pipeline test`, smallest first, with a few more for a peephole optimizer.
//! A part of the back end also gets them with only four registers. A peephole optimizer, whose work nothing proves
//! right, gets those that it changed again with guards failing on purpose. If none can tell, some longer programs are
//! counted, with the built-in part and with this one.

mod verdict;

use messages::{OwnPart, Pace, PartTrial, Request, Setup, TrialResult};
use parts::Part;

use self::verdict::Cost;
pub use self::verdict::PartTest;
use super::runner::{PATIENCE, Run, Runner, SLOWDOWN, TIME_LIMIT};
use super::{FORCED_DEOPTS, Program, SHRINKING_TIME, generated_programs, programs_in, written_programs};
use crate::{Console, Failure, Surroundings};

/// Programs that run for long enough to tier up by themselves.
pub(super) const WORKLOADS: &str = include_str!("workloads.js");

/// Small programs that only a peephole optimizer is tried on.
pub(super) const TRAPS: &str = include_str!("traps.js");

/// A run with the part that baseline code disagrees with.
struct Mismatch {
    source: String,
    setup: Setup,
    expected: String,
    run: Run,
}

/// Ends the search: with a counterexample, or because the user has had enough.
enum Halt {
    Refuted(Box<Mismatch>),
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Halt {
        Halt::Failed(failure)
    }
}

struct Tester<'a> {
    runner: Runner<'a>,
    own: &'a OwnPart,
    found: PartTest,
    /// The latest program that ran in baseline code, and what it printed.
    reference: (String, String),
}

/// Tests a student's part among the built-in others, and with the standard passes.
pub fn test(surroundings: &Surroundings, own: &OwnPart, console: &mut Console) -> Result<PartTest, Failure> {
    surroundings.require_part(own, console)?;
    let runner = Runner::new(surroundings, format!("`{}`", own.name));
    let mut tester = Tester { runner, own, found: PartTest::default(), reference: Default::default() };
    match tester.search().and_then(|tried| Ok((tried, tester.count()?))) {
        Ok(_) if own.part == Part::Peephole && tester.found.acted == 0 => Ok(tester.found.untested(own)),
        Ok((tried, costs)) => Ok(tester.found.approve(own, tried + costs.len(), &costs)),
        Err(Halt::Refuted(mismatch)) => Ok(tester.found.refute(own, *mismatch)),
        Err(Halt::Failed(failure)) => Err(failure),
    }
}

impl Tester<'_> {
    /// Tells how many programs it tried.
    fn search(&mut self) -> Result<usize, Halt> {
        let early = Setup::default();
        let (setups, is_about_instructions) = match self.own.part {
            // No short program has a tick.
            Part::Tiering => return Ok(0),
            Part::Inliner => (vec![early], false),
            Part::Allocator => (vec![early, Setup { has_few_registers: true, ..early }], false),
            Part::Peephole => (vec![early, Setup { has_few_registers: true, ..early }], true),
        };
        let written =
            written_programs().filter(|it| is_about_instructions || !matches!(it, Program::Arithmetic(_)));
        let traps = programs_in(TRAPS).filter(|_| is_about_instructions).map(Program::Small);
        let mut tried = 0;
        for (index, program) in traps.chain(written).chain(generated_programs()).enumerate() {
            tried += 1;
            // A program that is not small gets one setup, and an operator's has next to nothing in its frames.
            let is_small = matches!(program, Program::Small(_));
            let chosen = if is_small { &setups[..] } else { &setups[index % setups.len()..][..1] };
            let mut acted_in = None;
            for &setup in chosen {
                acted_in = (self.examine(&program, setup)?.changed > 0).then_some(setup).or(acted_in);
            }
            let has_frames = !matches!(program, Program::Arithmetic(_));
            if let Some(setup) = acted_in.filter(|_| is_about_instructions && has_frames) {
                let forced_deopts = Some(FORCED_DEOPTS[index / setups.len() % FORCED_DEOPTS.len()]);
                self.examine(&program, Setup { forced_deopts, ..setup })?;
            }
        }
        Ok(tried)
    }

    /// Each workload's title, and what it costs with the built-in part and with this one.
    fn count(&mut self) -> Result<Vec<(&'static str, [Cost; 2])>, Halt> {
        let setup = Setup { pace: Pace::Usual, counts: true, ..Setup::default() };
        let count = |source: &'static str| {
            let own = self.examine(&Program::Small(source), setup)?;
            let built_in = self.run(source, None, setup, TIME_LIMIT)?.result;
            let title = source.lines().next().unwrap_or_default().trim_start_matches("// ");
            Ok((title, [Cost::of(&built_in), Cost::of(&own)]))
        };
        programs_in(WORKLOADS).map(count).collect()
    }

    fn examine(&mut self, program: &Program, setup: Setup) -> Result<TrialResult, Halt> {
        match self.compare(&program.source(), setup)? {
            Ok(result) => {
                self.found.asked += result.graphs;
                self.found.acted += result.changed;
                Ok(result)
            }
            Err(mismatch) => Err(Halt::Refuted(Box::new(self.simplify(program, *mismatch)?))),
        }
    }

    /// Makes the program smaller, for as long as it still fails.
    fn simplify(&mut self, program: &Program, mut mismatch: Mismatch) -> Result<Mismatch, Failure> {
        let interrupt = &self.runner.surroundings.interrupt;
        let (start, setup) = (interrupt.clock().now(), mismatch.setup);
        program.shrink(&mut |source| {
            // A hang takes seconds each time, be it the program's or the part's.
            let has_time = !mismatch.run.has_hung && interrupt.clock().now() - start < SHRINKING_TIME;
            let simpler = has_time.then(|| self.compare(source, setup).ok()?.err()).flatten();
            simpler.map(|simpler| mismatch = *simpler).is_some()
        });
        if interrupt.is_raised() { Err(Failure::interrupted()) } else { Ok(mismatch) }
    }

    fn compare(&mut self, source: &str, setup: Setup) -> Result<Result<TrialResult, Box<Mismatch>>, Failure> {
        let mut run = self.run(source, Some(self.own), setup, PATIENCE)?;
        if run.result.fault.is_none()
            && (run.result.changed == 0 || run.result.output == self.in_baseline_code(source)?)
        {
            return Ok(Ok(run.result));
        }
        // It is the part's fault only if the built-in one does better.
        let clock = self.runner.surroundings.interrupt.clock();
        let start = clock.now();
        let built_in = self.run(source, None, setup, TIME_LIMIT)?.result;
        let patience = SLOWDOWN * (clock.now() - start);
        if run.has_hung && patience > PATIENCE {
            run = self.run(source, Some(self.own), setup, patience)?;
        }
        let expected = self.in_baseline_code(source)?;
        let is_right = |result: &TrialResult| result.fault.is_none() && result.output == expected;
        Ok(match is_right(&built_in) && !is_right(&run.result) {
            true => Err(Box::new(Mismatch { source: source.into(), setup, expected, run })),
            false => Ok(run.result),
        })
    }

    fn in_baseline_code(&mut self, source: &str) -> Result<String, Failure> {
        if self.reference.0 != source {
            let run = self.run(source, None, Setup { pace: Pace::Never, ..Setup::default() }, TIME_LIMIT)?;
            self.reference = (source.into(), run.result.output);
        }
        Ok(self.reference.1.clone())
    }

    fn run(
        &mut self,
        source: &str,
        own: Option<&OwnPart>,
        setup: Setup,
        patience: std::time::Duration,
    ) -> Result<Run, Failure> {
        self.runner
            .run(&Request::PartTrial(PartTrial { source: source.into(), own: own.cloned(), setup }), patience)
    }
}
