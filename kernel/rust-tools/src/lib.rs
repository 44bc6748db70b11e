//! The tooling of Rust cells: it builds their host, keeps it running, and has it run cells, passes and parts.
//!
//! The cells' code runs under the host, which is started by the first Rust cell. The compiler runs in the
//! worker. When it reaches a student's pass it sends the graph to the session, which hands it to the host and
//! returns the result. Any of the three may die without taking the others along.
//!
//! This crate must not know the engine, which it reaches only through a [`session::RustCell`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod cache;
mod cells;
mod host;
mod tether;
mod toolchain;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parts::Part;
use rust_cell::Message;
use rust_protocol::Outcome;
use session::{Console, Failure, Stream, Wait};

use crate::cache::Cache;
pub use crate::cells::Evcxr;
use crate::cells::Item;
use crate::host::{Event, Host, Stop};

/// Thousands of times what a pass should need.
const PASS_TIME_LIMIT: Duration = Duration::from_secs(5);
const VARIABLES_LOST: &str = "Rust functions and types are still defined, but Rust variables are gone.";
const HOST_GONE: &str =
    "the host of Rust cells has ended. Try again: the next host gets the same functions and types";
const MAX_REMEMBERED_CELLS: usize = 200;

/// Whoever waits for a build. It is called often, with news or without, and stops the build by returning an error.
type Watcher<'a> = &'a mut dyn FnMut(Option<&str>) -> Result<(), Failure>;

fn cannot_start(what: impl std::fmt::Display) -> Failure {
    Failure::setup(format!("Rust cells cannot start: {what}"))
}

/// Builds what Rust cells need, unless it is there already. Each call of `progress` is a line for the user.
pub fn prepare(progress: &mut dyn FnMut(&str)) -> Result<(), Failure> {
    if !Cache::open()?.is_ready() {
        Host::start(&mut |news| {
            news.into_iter().for_each(&mut *progress);
            Ok(())
        })?;
    }
    Ok(())
}

/// How far this machine is from running a Rust cell.
pub struct Status {
    /// The version of the compiler that cells would use.
    pub compiler: String,
    /// Whether the host and the libraries have been built.
    pub is_prepared: bool,
}

/// Fails if Rust cells are not prepared, and this user could not prepare them.
pub fn status() -> Result<Status, Failure> {
    let cache = Cache::open()?;
    let is_prepared = cache.is_ready();
    if !is_prepared {
        cache.lock_file()?;
    }
    Ok(Status { compiler: cache.compiler, is_prepared })
}

/// A function of the cells', and what the compiler is to call it as.
#[derive(Clone, PartialEq)]
struct Role {
    /// `None` for a pass.
    part: Option<Part>,
    name: String,
}

impl Role {
    fn of(part: Option<Part>, name: &str) -> Role {
        Role { part, name: name.into() }
    }

    fn signature(&self) -> String {
        self.part.map_or(format!("fn {}(graph: &mut Graph)", self.name), |part| part.signature(&self.name))
    }

    /// The Rust that makes it a function from JSON to JSON.
    fn adapter(&self) -> String {
        format!("cutaway::serving::{}({})", self.part.map_or("pass", Part::name), self.name)
    }
}

#[derive(Default)]
struct HostState {
    host: Option<Host>,
    /// The functions, types and constants that cells have defined.
    defined: Vec<Item>,
    /// The cells that made those definitions, oldest first, for a new host to run again.
    cells: Vec<String>,
    /// The passes and parts that the host is waiting to run.
    serving: Vec<Role>,
    /// Those that hung or crashed, and how. They are not tried again until a Rust cell has run.
    broken: HashMap<String, String>,
    /// The name by which each graph was fetched, by the name that it has itself.
    fetched: HashMap<String, String>,
}

impl HostState {
    /// Starts a host unless one is running, and gives it the definitions that an earlier one had.
    fn start(&mut self, wait: &mut Wait) -> Result<(), Failure> {
        self.bury_a_dead_host(wait.console);
        if self.host.is_some() {
            return Ok(());
        }
        let mut host = Host::start(&mut |news| {
            news.into_iter().for_each(|news| wait.console.say(Stream::Stdout, news));
            if wait.interrupt.is_raised() { Err(Failure::interrupted()) } else { Ok(()) }
        })?;
        let mut unseen = drop;
        let quietly = &mut Wait {
            console: &mut Console::new(&mut unseen, wait.interrupt.clock()),
            interrupt: wait.interrupt,
        };
        let replayed = self.cells.iter().try_for_each(|code| {
            host.settle(quietly.interrupt)?;
            host.evaluate("an earlier cell", code);
            while let Event::Said(message) = host.next(quietly, None)? {
                if matches!(message, Message::Fetch { .. }) {
                    host.input("\"a replayed cell cannot fetch a graph\"".into());
                }
            }
            Ok(())
        });
        match replayed {
            Ok(()) => self.host = Some(host),
            Err(Stop::Gone) => return Err(Failure::new("RustCrash", HOST_GONE)),
            Err(_) => {
                // A cell that is slow enough to interrupt would hold up every later start too.
                (self.cells, self.defined) = Default::default();
                return Err(Failure::interrupted().followed_by("Run the earlier Rust cells again."));
            }
        }
        Ok(())
    }

    /// Finding this out now lets the next cell run, on a new host.
    fn bury_a_dead_host(&mut self, console: &mut Console) {
        if self.host.take_if(|host| !host.is_running()).is_some() {
            self.serving.clear();
            let news = format!("Since the last cell, the host of Rust cells has ended. {VARIABLES_LOST}");
            console.say(Stream::Stderr, &news);
        }
    }

    fn remember(&mut self, code: &str) {
        self.cells.retain(|earlier| earlier != code);
        self.cells.drain(..self.cells.len().saturating_sub(MAX_REMEMBERED_CELLS - 1));
        self.cells.push(code.into());
    }

    /// Gives the index by which the host knows the function.
    fn serve(&mut self, role: &Role, wait: &mut Wait) -> Result<usize, String> {
        let name = role.name.as_str();
        if let Some(how) = self.broken.get(name) {
            return Err(how.clone());
        }
        self.bury_a_dead_host(wait.console);
        if let Some(index) = self.serving.iter().position(|served| served == role) {
            return Ok(index);
        }
        if !self.cells.is_empty() {
            self.start(wait).map_err(|failure| failure.message)?;
        }
        let Some(host) = self.host.as_mut().filter(|_| self.defined.iter().any(|item| item.name == name))
        else {
            let signature = role.signature();
            return Err(format!(
                "no Rust cell has defined `{signature}`, and no other cell `function {name}`"
            ));
        };
        let mut roles = std::mem::take(&mut self.serving);
        roles.push(role.clone());
        let adapters: Vec<String> = roles.iter().map(Role::adapter).collect();
        let started = host.settle(wait.interrupt).and_then(|()| {
            host.evaluate("the pipeline", &format!("cutaway::serving::serve(&[{}]);", adapters.join(", ")));
            host.next(wait, None)
        });
        match started.map_err(|stop| self.explain(stop))? {
            Event::Said(_) => self.serving = roles,
            Event::Done(Outcome::Rejected { summary, .. }) => {
                return Err(format!(
                    "`{name}` must be declared as `{}`; rustc says: {summary}",
                    role.signature()
                ));
            }
            Event::Done(_) => return Err(format!("`{name}` could not be started; try again")),
        }
        Ok(self.serving.len() - 1)
    }

    fn run(&mut self, role: &Role, given: &str, wait: &mut Wait) -> Result<String, String> {
        let index = self.serve(role, wait)?;
        let host = self.host.as_mut().ok_or(HOST_GONE)?;
        host.input(format!("{index} {given}"));
        let (deadline, mut panic) = (Instant::now() + PASS_TIME_LIMIT, String::new());
        let how = loop {
            match host.next(wait, Some(deadline)) {
                Ok(Event::Said(Message::Passed(answer))) => return Ok(answer),
                Ok(Event::Said(Message::Panicked(message))) => panic = message,
                Ok(Event::Said(Message::Serving)) => return Err(format!("it panicked: {panic}")),
                Ok(Event::Said(Message::Show(graph))) => cells::show_as_text(&graph, wait.console),
                Ok(Event::Said(_)) => {
                    host.input("\"a pass cannot fetch another graph, nor can a part\"".into())
                }
                Ok(Event::Done(_)) => break "it crashed, as endless recursion does".to_owned(),
                Err(Stop::TooSlow) => {
                    host.kill();
                    break format!(
                        "it was stopped after {} s, as if in an endless loop",
                        PASS_TIME_LIMIT.as_secs()
                    );
                }
                Err(stop) => {
                    host.kill();
                    return Err(self.explain(stop));
                }
            }
        };
        self.serving.clear();
        let how = format!("{how}. {VARIABLES_LOST}");
        self.broken.insert(role.name.clone(), how.clone());
        Err(how)
    }

    /// Takes note of a wait that ended with nothing, and gives a phrase that says why it did.
    fn explain(&mut self, stop: Stop) -> String {
        self.serving.clear();
        if stop != Stop::Gone {
            return "it was interrupted".into();
        }
        self.host = None;
        HOST_GONE.into()
    }
}
