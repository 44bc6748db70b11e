//! The session's side of Rust cells: what it asks of whoever runs them, and what they may ask of the engine.

use std::collections::HashMap;

use messages::{Answer, Language, OwnPart, Request, Steps, Stream};
use parts::Part;

use crate::pass_test::part::PartTest;
use crate::pass_test::{self, PassTest};
use crate::session::{Session, show};
use crate::worker::{Context, Passes};
use crate::{Completions, Console, Failure, Interrupt, Surroundings};

/// Runs a session's Rust. A request to the worker may need a pass at any time, so no method takes it exclusively.
pub trait RustCells {
    /// Gets ready for the first cell, which may take minutes.
    fn start(&self, wait: &mut Wait) -> Result<(), Failure>;

    /// Runs the Rust of a cell, and gives its last value, printed.
    fn evaluate(&self, code: &str, cell: &mut RustCell) -> Result<Option<String>, Failure>;

    /// Makes sure that `name` is a pass, and ready to run. The error says why it is not.
    fn serve(&self, name: &str, wait: &mut Wait) -> Result<(), String>;

    /// What a pass makes of a graph. Both graphs are JSON.
    fn run_pass(&self, name: &str, graph: &str, wait: &mut Wait) -> Result<String, String>;

    /// Makes sure that `name` can be this part, and is ready to run. The error says why it cannot.
    fn serve_part(&self, part: Part, name: &str, wait: &mut Wait) -> Result<(), String>;

    /// What a part answers. That and `given` are JSON.
    fn run_part(&self, part: Part, name: &str, given: &str, wait: &mut Wait) -> Result<String, String>;

    /// What could be typed at byte `cursor` of some Rust, if that is known.
    fn complete(&self, code: &str, cursor: usize, wait: &mut Wait) -> Option<Completions>;

    /// The functions that cells have defined, any of which could be a pass.
    fn function_names(&self) -> Vec<String>;
}

/// What a wait for Rust needs.
pub struct Wait<'a, 'console> {
    /// Where output goes meanwhile.
    pub console: &'a mut Console<'console>,
    /// What may end it.
    pub interrupt: &'a Interrupt,
}

impl<'a, 'console> Wait<'a, 'console> {
    /// Runs `work` with a wait whose output nobody sees.
    pub fn unseen<T>(interrupt: &Interrupt, work: impl FnOnce(&mut Wait) -> T) -> T {
        work(&mut Wait { console: &mut Console::new(&mut drop, interrupt.clock()), interrupt })
    }

    fn within(context: &'a mut Context<'_, 'console>) -> Self {
        Wait { console: context.console, interrupt: context.interrupt }
    }
}

/// A Rust cell that is running, and its way to the engine.
pub struct RustCell<'a, 'context, 'console> {
    /// The cell, as the user knows it.
    pub name: &'a str,
    session: &'a mut Session,
    context: &'a mut Context<'context, 'console>,
}

impl<'console> RustCell<'_, '_, 'console> {
    /// The cell's console and interrupt.
    pub fn wait(&mut self) -> Wait<'_, 'console> {
        Wait::within(self.context)
    }

    /// The graph of `function` after the built-in passes up to `after`: the name that it has itself, and its JSON.
    pub fn fetch_graph(&mut self, function: String, after: String) -> Result<(String, String), Failure> {
        match self.session.supervisor.call(
            self.name,
            Request::FetchGraph { function, after },
            self.context,
        )? {
            Answer::Graph { name, json } => Ok((name, json)),
            other => Err(Failure::unexpected(&other)),
        }
    }

    /// Shows a graph as `%graph` does. `functions` says how the user names the function of each graph.
    pub fn draw_graph(&mut self, json: String, functions: HashMap<String, String>) {
        match self.session.report(self.name, Request::DrawGraph { json, functions }, self.context) {
            Ok(report) => show(&report, self.context),
            Err(failure) => self.context.console.say(Stream::Stderr, &failure.message),
        }
    }

    /// Tells the engine that the passes in its pipeline may have changed.
    pub fn refresh_passes(&mut self) -> Result<(), Failure> {
        let answer = self.session.supervisor.call(self.name, Request::RefreshPasses, self.context)?;
        answer.into_text().iter().for_each(|text| self.context.console.say(Stream::Stdout, text));
        Ok(())
    }
}

impl Surroundings {
    /// Fails unless `name` is a student's pass that is ready to run.
    pub(crate) fn require_pass(&self, name: &str, console: &mut Console) -> Result<(), Failure> {
        self.require(self.rust.serve(name, &mut Wait { console, interrupt: &self.interrupt }))
    }

    /// The same for a part. One in JavaScript is always ready.
    pub(crate) fn require_part(&self, own: &OwnPart, console: &mut Console) -> Result<(), Failure> {
        let wait = &mut Wait { console, interrupt: &self.interrupt };
        self.require(if own.parcel.is_some() {
            Ok(())
        } else {
            self.rust.serve_part(own.part, &own.name, wait)
        })
    }

    fn require(&self, served: Result<(), String>) -> Result<(), Failure> {
        served.map_err(|problem| {
            if self.interrupt.is_raised() { Failure::interrupted() } else { Failure::usage(problem) }
        })
    }
}

impl Passes for Surroundings {
    fn files(&self) -> Option<&dyn crate::Files> {
        Some(&*self.files)
    }

    fn run_pass(&mut self, name: &str, graph: &str, console: &mut Console) -> Result<String, String> {
        self.rust.run_pass(name, graph, &mut Wait { console, interrupt: &self.interrupt })
    }

    fn test_pass(&mut self, name: &str, steps: &Steps, parcel: Option<&str>) -> Result<PassTest, String> {
        let tested =
            Wait::unseen(&self.interrupt, |wait| pass_test::test(self, name, steps, parcel, wait.console));
        tested.map_err(|failure| failure.message)
    }

    fn run_part(
        &mut self,
        part: Part,
        name: &str,
        given: &str,
        console: &mut Console,
    ) -> Result<String, String> {
        self.rust.run_part(part, name, given, &mut Wait { console, interrupt: &self.interrupt })
    }

    fn test_part(&mut self, own: &OwnPart) -> Result<PartTest, String> {
        let tested = Wait::unseen(&self.interrupt, |wait| pass_test::part::test(self, own, wait.console));
        tested.map_err(|failure| failure.message)
    }
}

impl Session {
    /// Starts the Rust host now, so that no cell's time limit has to cover that.
    pub fn start_rust(&mut self) -> Result<(), Failure> {
        Wait::unseen(&self.surroundings.interrupt, |wait| self.surroundings.rust.start(wait))
    }

    /// Runs the Rust that starts `line` lines into the cell `name`.
    pub(crate) fn evaluate_rust(
        &mut self,
        name: &str,
        code: &str,
        line: usize,
        context: &mut Context,
    ) -> Result<Option<String>, Failure> {
        let rust = self.surroundings.rust.clone();
        let outcome = rust
            .evaluate(&command::cell::in_place(code, line), &mut RustCell { name, session: self, context });
        self.rust_names.note_rust(code, rust.function_names());
        outcome
    }

    pub(crate) fn add_pass(
        &mut self,
        line: &str,
        name: String,
        after: Option<String>,
        context: &mut Context,
    ) -> Result<(), Failure> {
        let language = self.student_code(line, &name, context)?.language();
        if language == Language::Rust {
            self.surroundings.require_pass(&name, context.console)?;
        }
        let answer = self.supervisor.call(line, Request::AddPass { name, language, after }, context)?;
        context.console.say(Stream::Stdout, &answer.into_text().unwrap_or_default());
        Ok(())
    }

    /// Completes Rust that starts at byte `start` of its cell.
    pub(crate) fn complete_rust(&mut self, cell: &str, start: usize, cursor: usize) -> Option<Completions> {
        let Surroundings { rust, interrupt, .. } = &self.surroundings;
        let found = Wait::unseen(interrupt, |wait| rust.complete(&cell[start..], cursor - start, wait))?;
        let replaces = start + found.replaces.start..start + found.replaces.end;
        cell.get(replaces.clone()).map(|_| Completions { replaces, ..found })
    }
}
