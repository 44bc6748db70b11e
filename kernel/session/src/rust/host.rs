//! The kernel's handle on one Rust host: starting it, giving it orders, and hearing what its cells say.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rust_cell::Message;

use super::cache::{self, Cache, Watcher, cannot_start};
use super::protocol::{Line, News, Order, Outcome};
use crate::console::{Console, Stream};
use crate::failure::Failure;
use crate::interrupt::Interrupt;

const TICK: Duration = Duration::from_millis(20);

/// What every cell has in scope.
const PRELUDE: &str = "use cutaway::prelude::*;\nuse cutaway::print;\ncutaway::report_panics();";

pub struct Host {
    process: Child,
    orders: Option<ChildStdin>,
    lines: Receiver<Line<News>>,
    /// An order was stopped, or is only waiting for input, and its `Done` is still to come.
    is_busy: bool,
    /// The prelude has yet to run in the process that runs the cells.
    needs_prelude: bool,
    library: String,
    folder: tempfile::TempDir,
}

/// What a wait ends with.
pub enum Event {
    Said(Message),
    Done(Outcome),
}

/// Why a wait ended with nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    TooSlow,
    /// The host itself has ended, and is of no more use.
    Gone,
}

/// Where output goes during a wait, and what may end it.
pub struct Wait<'a, 'console> {
    pub console: &'a mut Console<'console>,
    pub interrupt: &'a Interrupt,
}

impl Host {
    /// Builds whatever the cache lacks, then starts a host and waits until it is ready for a cell.
    pub fn start(watcher: Watcher) -> Result<Host, Failure> {
        let cache = Cache::open()?;
        let lock = if cache.is_ready() { None } else { Some(cache.lock(watcher)?) };
        if !cache.is_ready() {
            cache.build_host(watcher)?;
            cache.write_sources().map_err(cannot_start)?;
            watcher(Some(
                "Compiling the libraries of Rust cells. This happens once, and takes about a minute.",
            ))?;
        }
        let mut host = Host::spawn(&cache)
            .map_err(|error| cannot_start(format!("{}: {error}", cache.host().display())))?;
        host.finish_starting(watcher)?.map_err(cannot_start)?;
        // Only now, because evcxr's own first build has no dependencies, and would prune it.
        std::fs::write(host.folder.path().join("cell/Cargo.lock"), cache::LOCK_FILE).map_err(cannot_start)?;
        host.evaluate("the prelude", &format!("{}\n{PRELUDE}", host.library));
        host.finish_starting(watcher)?.map_err(cannot_start)?;
        if lock.is_some() {
            // evcxr cannot name this variable's type, and asks `cargo check` why, which has its own libraries to compile.
            host.evaluate("the prelude", "let _unnamed = || ();");
            host.finish_starting(watcher)?.ok();
            cache.keep_compiled(host.folder.path()).map_err(cannot_start)?;
        }
        Ok(host)
    }

    fn spawn(cache: &Cache) -> std::io::Result<Host> {
        let folder = cache.private_folder()?;
        let private = folder.path();
        let mut command = cache::command(cache.host());
        // evcxr reads `./evcxr.toml` and the user's own configuration, and rust-analyzer would download the
        // standard library's source and take half a minute over it.
        command.arg(private).current_dir(private).env("EVCXR_CONFIG_DIR", private);
        command.env("EVCXR_TMPDIR", private.join("cell")).env("RUST_SRC_PATH", private.join("no-sources"));
        // A cell links to the standard library by a relative path, which evcxr breaks by moving the cell's file.
        let variable =
            if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
        let (standard, others) = (cache::ask("rustc", "--print=target-libdir"), std::env::var_os(variable));
        let folders = others.iter().flat_map(std::env::split_paths).chain(standard.map(Into::into));
        command.env(variable, std::env::join_paths(folders).map_err(std::io::Error::other)?);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // The queue is short, so that a flood of output slows the cell down rather than filling memory.
        let (sender, lines) = mpsc::sync_channel(64);
        let output = process.stdout.take().map(BufReader::new);
        std::thread::Builder::new().spawn(move || {
            let mut lines = output?.lines().map_while(Result::ok).filter_map(|line| Line::parse(&line));
            lines.try_for_each(|line| sender.send(line).ok())
        })?;
        let path = serde_json::json!(cache.cell_library());
        Ok(Host {
            orders: process.stdin.take(),
            process,
            lines,
            is_busy: true,
            needs_prelude: false,
            library: format!(":dep cutaway = {{ package = \"cutaway-rust-cell\", path = {path} }}"),
            folder,
        })
    }

    /// The inner error is the host's own.
    fn finish_starting(&mut self, watcher: Watcher) -> Result<Result<(), String>, Failure> {
        let outcome = loop {
            watcher(None)?;
            match self.lines.recv_timeout(TICK) {
                Ok(Line::Message(News::Done(outcome))) => break outcome,
                Ok(_) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    break Outcome::Ended("their host ended at once".into());
                }
            }
        };
        self.is_busy = false;
        Ok(match outcome {
            Outcome::Rejected { summary, text } => Err(format!("{summary}\n{text}")),
            Outcome::Ended(how) => Err(how),
            _ => Ok(()),
        })
    }

    /// Ends whatever the host was left doing, so that it can take an order.
    pub fn settle(&mut self, wait: &mut Wait) -> Result<(), Stop> {
        if self.is_busy {
            self.input(String::new());
        }
        loop {
            while self.is_busy {
                self.next(wait, None)?;
            }
            if !std::mem::take(&mut self.needs_prelude) {
                return Ok(());
            }
            self.evaluate("the prelude", &format!("{}\n{PRELUDE}", self.library));
        }
    }

    /// To be called when a cell has told evcxr to forget everything.
    pub fn forget_prelude(&mut self) {
        self.needs_prelude = true;
    }

    pub fn evaluate(&mut self, name: &str, code: &str) {
        self.order(Order::Evaluate { name: name.into(), code: code.into() });
    }

    pub fn order(&mut self, order: Order) {
        self.is_busy = true;
        self.send(Line::Message(order));
    }

    /// Answers a cell that has asked something.
    pub fn input(&mut self, line: String) {
        self.send(Line::Raw(line));
    }

    /// Stops the cells' code, without waiting for a compiler that may be running.
    pub fn kill(&mut self) {
        self.send(Line::Message(Order::Kill));
    }

    /// If a write fails then the host has ended, and the next wait finds that out.
    fn send(&mut self, line: Line<Order>) {
        self.orders.iter_mut().for_each(|orders| drop(line.send(orders)));
    }

    /// Shows the cells' output until something else happens.
    pub fn next(&mut self, wait: &mut Wait, deadline: Option<Instant>) -> Result<Event, Stop> {
        loop {
            match self.lines.recv_timeout(TICK) {
                Ok(Line::Raw(line)) => match Message::split(&line) {
                    (text, None) => wait.console.write(Stream::Stdout, &format!("{text}\n")),
                    (text, Some(Message::Print(more))) => {
                        wait.console.write(Stream::Stdout, &format!("{text}{more}"))
                    }
                    (text, Some(message)) => {
                        wait.console.write(Stream::Stdout, text);
                        return Ok(Event::Said(message));
                    }
                },
                Ok(Line::Message(News::Stderr(line))) => {
                    wait.console.write(Stream::Stderr, &format!("{line}\n"))
                }
                Ok(Line::Message(News::Done(outcome))) => {
                    self.is_busy = false;
                    self.needs_prelude |= matches!(outcome, Outcome::Ended(_));
                    return Ok(Event::Done(outcome));
                }
                Err(RecvTimeoutError::Timeout) => wait.console.tick(),
                Err(RecvTimeoutError::Disconnected) => return Err(Stop::Gone),
            }
            if wait.interrupt.is_raised() {
                return Err(Stop::Interrupted);
            }
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Stop::TooSlow);
            }
        }
    }
}

impl Drop for Host {
    /// The end of its input tells the host to stop the cells' code and to leave.
    fn drop(&mut self) {
        self.orders = None;
        self.process.wait().ok();
    }
}
