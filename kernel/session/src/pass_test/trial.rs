//! Running one program with a pass and without it, in a worker that may crash or hang.

use std::time::Duration;

use messages::{Answer, Request, Steps, Trial, TrialResult, pipeline_of};

use super::PassTest;
use crate::worker::{Context, Death, Passes, Worker};
use crate::{Clock, Console, Failure, Interrupt, Surroundings};

/// Hundreds of times what a program needs.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A program has hung if it runs for this long, and for [`SLOWDOWN`] times as long as it does without the pass. The
/// time that the pass itself takes does not count.
const PATIENCE: Duration = Duration::from_secs(2);
const SLOWDOWN: u32 = 20;

/// What both runs of a program share.
#[derive(Clone, Default)]
pub struct Conditions {
    /// The passes that are switched off, besides those that the session has.
    pub disabled: Vec<String>,
    /// Every so many guards fail.
    pub forced_deopts: Option<u32>,
    /// Whether to count instructions.
    pub counts: bool,
}

/// A run with the pass that gave no cause for complaint.
pub struct Agreement {
    pub with: TrialResult,
    pub instructions_without: u64,
}

/// A run with the pass, and one without, that disagree.
pub struct Mismatch {
    pub conditions: Conditions,
    pub without: TrialResult,
    pub with: TrialResult,
    pub has_hung: bool,
}

/// How one run ended.
struct Run {
    result: TrialResult,
    has_hung: bool,
}

/// Runs programs for the test of one pass.
pub struct Trials<'a> {
    surroundings: &'a Surroundings,
    name: &'a str,
    steps: &'a Steps,
    pipeline: hir::Pipeline,
    worker: Option<Worker>,
}

impl<'a> Trials<'a> {
    pub fn new(
        surroundings: &'a Surroundings,
        name: &'a str,
        steps: &'a Steps,
    ) -> Result<Trials<'a>, String> {
        Ok(Trials { surroundings, name, steps, pipeline: pipeline_of(steps.iter().cloned())?, worker: None })
    }

    fn subject(&self) -> Option<&hir::Step> {
        self.pipeline.steps().iter().find(|step| step.name == self.name)
    }

    pub fn is_built_in(&self) -> bool {
        self.subject().is_some_and(|step| step.built_in().is_some())
    }

    pub fn clock(&self) -> &'static dyn Clock {
        self.surroundings.interrupt.clock()
    }

    pub fn is_interrupted(&self) -> bool {
        self.surroundings.interrupt.is_raised()
    }

    /// The passes that run before this one, and need not.
    pub fn optional_passes_before(&self) -> Vec<String> {
        let earlier = self.pipeline.steps().iter().take_while(|step| step.name != self.name);
        earlier.filter(|step| step.is_enabled && !step.is_required()).map(|step| step.name.clone()).collect()
    }

    /// Runs a program both ways under the same conditions, so that only the pass can be to blame.
    pub fn compare(
        &mut self,
        source: &str,
        conditions: &Conditions,
    ) -> Result<Result<Agreement, Box<Mismatch>>, Failure> {
        let mut with = self.run(source, conditions, true, PATIENCE)?;
        if with.result.changed == 0 && with.result.fault.is_none() {
            return Ok(Ok(Agreement { instructions_without: with.result.instructions, with: with.result }));
        }
        let start = self.clock().now();
        let without = self.run(source, conditions, false, TIME_LIMIT)?.result;
        let patience = SLOWDOWN * (self.clock().now() - start);
        if with.has_hung && patience > PATIENCE {
            with = self.run(source, conditions, true, patience)?;
        }
        let Run { result: with, has_hung } = with;
        Ok(if without.fault.is_none() && (with.fault.is_some() || with.output != without.output) {
            Err(Box::new(Mismatch { conditions: conditions.clone(), without, with, has_hung }))
        } else {
            Ok(Agreement { with, instructions_without: without.instructions })
        })
    }

    fn run(
        &mut self,
        source: &str,
        conditions: &Conditions,
        has_pass: bool,
        patience: Duration,
    ) -> Result<Run, Failure> {
        let step = |(name, is_enabled): &(String, bool)| match name == self.name {
            true => (name.clone(), has_pass),
            false => (name.clone(), *is_enabled && !conditions.disabled.contains(name)),
        };
        let request = Request::Trial(Trial {
            source: source.into(),
            steps: self.steps.iter().map(step).collect(),
            subject: self.name.into(),
            // The optimizer cannot do without some passes, and then baseline code is what they are compared with.
            optimizes: has_pass || !self.subject().is_some_and(hir::Step::is_required),
            forced_deopts: conditions.forced_deopts,
            counts: conditions.counts,
        });
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&*self.surroundings.workers)?,
        };
        let limit = Interrupt::following(&self.surroundings.interrupt);
        limit.raise_after(patience);
        let mut passes = Untimed { passes: self.surroundings.clone(), limit: limit.clone(), patience };
        // What the pass prints would be repeated hundreds of times.
        let mut sink = drop;
        let mut console = Console::new(&mut sink, self.clock());
        let answer = worker.call(&request, &mut Context::new(&mut console, &limit, &mut passes));
        if self.is_interrupted() {
            return Err(Failure::interrupted());
        }
        match answer {
            Ok(Ok(Answer::Trial(result))) => {
                // Wrong code may have written anywhere, so a worker is reused only after a run that ended well.
                self.worker = result.fault.is_none().then_some(worker);
                Ok(Run { result, has_hung: false })
            }
            Ok(Ok(other)) => Err(Failure::unexpected(&other)),
            Ok(Err(problem)) => Err(problem.into()),
            Err(lost) => {
                let has_hung = matches!(lost.death, Death::Unresponsive);
                let fault = if has_hung {
                    "With the pass, it never finishes.".into()
                } else {
                    format!("The engine {}.", lost.cause)
                };
                Ok(Run { result: TrialResult { fault: Some(fault), ..TrialResult::default() }, has_hung })
            }
        }
    }
}

/// Runs passes with a trial's clock stopped. They have a time limit of their own.
struct Untimed {
    passes: Surroundings,
    limit: Interrupt,
    patience: Duration,
}

impl Passes for Untimed {
    fn run_pass(&mut self, name: &str, graph: &str, console: &mut Console) -> Result<String, String> {
        let result = self.passes.run_pass(name, graph, console);
        self.limit.raise_after(self.patience);
        result
    }

    fn test_pass(&mut self, name: &str, steps: &Steps) -> Result<PassTest, String> {
        self.passes.test_pass(name, steps)
    }

    fn student_returned(&mut self) {
        self.limit.raise_after(self.patience);
    }
}
