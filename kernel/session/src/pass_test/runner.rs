//! Runs trials in a worker that may crash or hang.

use std::time::Duration;

use messages::{Answer, OwnPart, Request, Steps, TrialResult};
use parts::Part;

use super::PassTest;
use super::part::PartTest;
use crate::worker::{Context, Death, Passes, Worker};
use crate::{Console, Failure, Interrupt, Surroundings};

/// Hundreds of times what a program needs.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A program has hung if it runs for this long, and for [`SLOWDOWN`] times as long as it does without the student's
/// function. The time that this function itself takes does not count.
pub const PATIENCE: Duration = Duration::from_secs(2);
pub const SLOWDOWN: u32 = 20;
/// More than the second engine lets one call of a JavaScript function take.
const STUDENT_TIME: Duration = Duration::from_secs(6);

/// How one run ended.
pub struct Run {
    pub result: TrialResult,
    pub has_hung: bool,
}

/// Keeps a worker for as long as its trials end well.
pub struct Runner<'a> {
    pub surroundings: &'a Surroundings,
    /// What a fault calls the thing that is tested, such as "the pass".
    subject: String,
    worker: Option<Worker>,
}

impl<'a> Runner<'a> {
    pub fn new(surroundings: &'a Surroundings, subject: String) -> Runner<'a> {
        Runner { surroundings, subject, worker: None }
    }

    /// Carries out a request that is answered by a [`TrialResult`].
    pub fn run(&mut self, request: &Request, patience: Duration) -> Result<Run, Failure> {
        let Surroundings { workers, interrupt, .. } = self.surroundings;
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&**workers)?,
        };
        let limit = Interrupt::following(interrupt);
        limit.raise_after(patience);
        let mut passes = Untimed { passes: self.surroundings.clone(), limit: limit.clone(), patience };
        // What the student's function prints would be repeated hundreds of times.
        let mut sink = drop;
        let mut console = Console::new(&mut sink, interrupt.clock());
        let answer = worker.call(request, &mut Context::new(&mut console, &limit, &mut passes));
        if interrupt.is_raised() {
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
                    format!("With {}, it never finishes.", self.subject)
                } else {
                    format!("The engine {}.", lost.cause)
                };
                Ok(Run { result: TrialResult { fault: Some(fault), ..TrialResult::default() }, has_hung })
            }
        }
    }
}

/// Runs passes and parts with a trial's clock stopped. They have a time limit of their own.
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

    fn test_pass(&mut self, name: &str, steps: &Steps, parcel: Option<&str>) -> Result<PassTest, String> {
        self.passes.test_pass(name, steps, parcel)
    }

    fn run_part(
        &mut self,
        part: Part,
        name: &str,
        given: &str,
        console: &mut Console,
    ) -> Result<String, String> {
        let result = self.passes.run_part(part, name, given, console);
        self.limit.raise_after(self.patience);
        result
    }

    fn test_part(&mut self, own: &OwnPart) -> Result<PartTest, String> {
        self.passes.test_part(own)
    }

    fn student_called(&mut self) {
        self.limit.raise_after(STUDENT_TIME + self.patience);
    }

    fn student_returned(&mut self) {
        self.limit.raise_after(self.patience);
    }
}
