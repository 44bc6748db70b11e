//! Keeps a worker alive: when one dies, starts another and replays the journal into it.

use std::borrow::Cow;
use std::rc::Rc;

use messages::{Answer, Reply, Request, Stream};
use report::Problem;

use crate::failure::Failure;
use crate::journal::{Journal, Next, Replay, Run};
use crate::notes::{Note, Notes};
use crate::worker::{Context, Lost, Worker, Workers};

/// How many requests are noted one by one, before the whole journal takes their place.
const REQUESTS_PER_SUMMARY: usize = 100;

pub struct Supervisor {
    workers: Rc<dyn Workers>,
    /// `None` between a death and the end of the replay.
    worker: Option<Worker>,
    journal: Journal,
    pub notes: Notes,
    requests: usize,
}

impl Supervisor {
    pub fn new(workers: Rc<dyn Workers>) -> Supervisor {
        // Started now, to be ready by the first cell. If that fails, the first cell tries again and says why.
        Supervisor {
            worker: Worker::start(&*workers).ok(),
            workers,
            journal: Journal::default(),
            notes: Notes::default(),
            requests: 0,
        }
    }

    /// What the session has done so far.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Carries out a request for the cell or command `label`, and remembers it if it changed the session.
    pub fn call(
        &mut self,
        label: &str,
        mut request: Request,
        context: &mut Context,
    ) -> Result<Answer, Failure> {
        let (mut outcome, mut run) = self.run(label, &request, context)?;
        if let Err(Lost { started: false, cause, .. }) = &outcome {
            let restored = self.restart(context)?;
            context
                .console
                .say(Stream::Stderr, &format!("Since the last cell, the engine {cause}. {restored}"));
            (outcome, run) = self.run(label, &request, context)?;
        }
        let has_imported = !context.imported.is_empty();
        if let Request::Evaluate { files, .. } = &mut request {
            *files = std::mem::take(&mut context.imported);
        }
        self.journal.record(label, request, run);
        self.requests += 1;
        // The note that the request began with has none of its files.
        self.notes.take(&match has_imported || self.requests.is_multiple_of(REQUESTS_PER_SUMMARY) {
            true => Note::Journal(Cow::Borrowed(&self.journal)),
            false => Note::Ended(run),
        });
        match outcome {
            // What filled the heap may still be reachable, and then no later cell could allocate.
            Ok(Err(Problem::Script { error })) if error.out_of_memory => {
                let restored = self.restart(context)?;
                Err(Failure::from(error).followed_by(&restored))
            }
            Ok(answer) => Ok(answer?),
            Err(lost) => {
                // The interrupt has had its effect, and is not meant for the replay.
                context.interrupt.clear();
                let restored = self.restart(context)?;
                Err(Failure::from(lost).followed_by(&restored))
            }
        }
    }

    fn run(
        &mut self,
        label: &str,
        request: &Request,
        context: &mut Context,
    ) -> Result<(Result<Reply, Lost>, Run), Failure> {
        let notes = self.notes.clone();
        let worker = self.worker(context)?;
        notes.take(&Note::Began { label: label.into(), request: Cow::Borrowed(request) });
        context.imported.clear();
        Ok(worker.run_noted(request, &notes, context))
    }

    /// Goes on from another session's journal, and returns sentences that say how that went.
    pub fn take_over(
        &mut self,
        journal: Journal,
        is_hurried: bool,
        context: &mut Context,
    ) -> Result<String, Failure> {
        self.journal = journal;
        let unused = self.worker.take();
        self.worker = Some(context.quietly(|context| self.replay(unused, is_hurried, context))?);
        Ok(self.what_is_back())
    }

    /// Asks a question that changes nothing. If the worker is dead, the next cell will say so.
    pub fn ask(&mut self, request: &Request, context: &mut Context) -> Option<Reply> {
        self.worker.as_mut()?.call(request, context).ok()
    }

    /// A worker of its own with nothing defined, for work that must leave the session alone.
    pub fn spawn(&self) -> Result<Worker, Failure> {
        Worker::start(&*self.workers)
    }

    /// A worker of its own that has the session's definitions, but none of its settings.
    pub fn spawn_with_definitions(&mut self, context: &mut Context) -> Result<Worker, Failure> {
        let mut worker = self.spawn()?;
        worker.call(&Request::PrepareCheck, context)??;
        let mut runs = Vec::new();
        for entry in self.journal.cells() {
            // A cell that threw the first time throws again.
            let (outcome, run) = context.quietly(|context| worker.run(&entry.request, context));
            outcome?.ok();
            runs.push(run);
            if context.interrupt.is_raised() {
                return Err(Failure::interrupted());
            }
        }
        self.journal.cells_ran_alone(&runs);
        Ok(worker)
    }

    fn worker(&mut self, context: &mut Context) -> Result<&mut Worker, Failure> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => context.quietly(|context| self.replay(None, false, context))?,
        };
        Ok(self.worker.insert(worker))
    }

    /// Replaces the worker, and returns sentences that say how that went.
    fn restart(&mut self, context: &mut Context) -> Result<String, Failure> {
        self.worker = None;
        self.worker(context)?;
        Ok(self.what_is_back())
    }

    fn what_is_back(&self) -> String {
        let restored =
            "A new engine has run the earlier cells again, so their definitions and settings are back.";
        self.journal.omissions().map_or(restored.into(), |omissions| format!("{restored} {omissions}"))
    }

    /// Brings a worker that is `unused`, or else a new one, to the state of the journal.
    fn replay(
        &mut self,
        unused: Option<Worker>,
        is_hurried: bool,
        context: &mut Context,
    ) -> Result<Worker, Failure> {
        self.notes.take(&Note::Journal(Cow::Borrowed(&self.journal)));
        self.notes.take(&Note::Replaying);
        let mut worker = unused.map_or_else(|| Worker::start(&*self.workers), Ok)?;
        let mut replay = Replay::new(&mut self.journal);
        if is_hurried {
            replay.hurry();
        }
        while let Some((request, limit)) = replay.request() {
            context.time_limit = Some(limit);
            let (outcome, run) = worker.run(request, context);
            context.time_limit = None;
            if context.interrupt.is_raised_for_good() {
                return Err(Failure::interrupted());
            }
            let user_interrupted = context.interrupt.is_raised();
            if user_interrupted {
                context.interrupt.clear();
            }
            match replay.ran(run, user_interrupted) {
                Next::GoOn => {}
                Next::StartOver => worker = Worker::start(&*self.workers)?,
                // The next cell tries again.
                Next::GiveUp => return Err(outcome.err().map_or_else(Failure::interrupted, Failure::from)),
            }
        }
        self.notes.take(&Note::Journal(Cow::Borrowed(&self.journal)));
        Ok(worker)
    }
}
