//! Running one program with a pass and without it.

use std::time::Duration;

use messages::{Request, Steps, Trial, TrialResult, pipeline_of};

use super::runner::{PATIENCE, Run, Runner, SLOWDOWN, TIME_LIMIT};
use crate::{Clock, Failure, Surroundings};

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

/// Runs programs for the test of one pass.
pub struct Trials<'a> {
    surroundings: &'a Surroundings,
    name: &'a str,
    steps: &'a Steps,
    /// The pass, if it is JavaScript.
    parcel: Option<&'a str>,
    pipeline: hir::Pipeline,
    runner: Runner<'a>,
}

impl<'a> Trials<'a> {
    pub fn new(
        surroundings: &'a Surroundings,
        name: &'a str,
        steps: &'a Steps,
        parcel: Option<&'a str>,
    ) -> Result<Trials<'a>, String> {
        Ok(Trials {
            surroundings,
            name,
            steps,
            parcel,
            pipeline: pipeline_of(steps.iter().cloned())?,
            runner: Runner::new(surroundings, "the pass".into()),
        })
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
            parcel: self.parcel.map(String::from),
            // The optimizer cannot do without some passes, and then baseline code is what they are compared with.
            optimizes: has_pass || !self.subject().is_some_and(hir::Step::is_required),
            forced_deopts: conditions.forced_deopts,
            counts: conditions.counts,
        });
        self.runner.run(&request, patience)
    }
}
