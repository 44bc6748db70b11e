//! The kernel's handle on one Rust host: starting it, giving it orders, and hearing what its cells say.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use native::child::{QUEUE_LENGTH, TICK};
use rust_cell::Message;
use rust_protocol::{Line, News, Order, Outcome};
use session::{Failure, Interrupt, Stream, Wait};

use crate::cache::{CELL_CRATE, Cache, LOCK_FILE};
use crate::tether::Tether;
use crate::{Watcher, analysis, cannot_start, toolchain};

/// What every cell has in scope. The types that rustc gives for variables call the library `rust_cell`.
const PRELUDE: &str =
    "use cutaway as rust_cell;\nuse cutaway::prelude::*;\nuse cutaway::print;\ncutaway::report_panics();";

pub struct Host {
    process: Tether,
    orders: Option<ChildStdin>,
    lines: Receiver<Line<News>>,
    /// An order was stopped, or is only waiting for input, and its `Done` is still to come.
    is_busy: bool,
    /// The prelude has yet to run in the process that runs the cells.
    needs_prelude: bool,
    /// [`PRELUDE`], after the line that tells evcxr where its library is.
    prelude: String,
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
            .map_err(|error| cannot_start(format!("{}: {error}", cache.host.display())))?;
        host.finish_starting(watcher)?.map_err(cannot_start)?;
        // Only now, because evcxr's own first build has no dependencies, and would prune it.
        let cell_crate = host.process.folder().join(CELL_CRATE);
        std::fs::write(cell_crate.join("Cargo.lock"), LOCK_FILE).map_err(cannot_start)?;
        host.evaluate_prelude();
        host.finish_starting(watcher)?.map_err(cannot_start)?;
        if lock.is_some() {
            // The host asks `cargo check` for this variable's type, and that has its own libraries to compile.
            host.evaluate("the prelude", "let _unnamed = || ();");
            host.finish_starting(watcher)?.ok();
            cache.keep_compiled(host.process.folder()).map_err(cannot_start)?;
        }
        Ok(host)
    }

    fn spawn(cache: &Cache) -> std::io::Result<Host> {
        let mut process = cache.private_folder()?;
        let mut command = command(&cache.host, process.folder())?;
        let child =
            process.spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
        let (orders, output) = (child.stdin.take(), child.stdout.take().map(BufReader::new));
        let (sender, lines) = mpsc::sync_channel(QUEUE_LENGTH);
        std::thread::Builder::new().spawn(move || {
            let mut lines = output?.lines().map_while(Result::ok).filter_map(|line| Line::parse(&line));
            lines.try_for_each(|line| sender.send(line).ok())
        })?;
        let path = serde_json::to_string(&cache.cell_library())?;
        let prelude =
            format!(":dep cutaway = {{ package = \"cutaway-rust-cell\", path = {path} }}\n{PRELUDE}");
        Ok(Host { process, orders, lines, is_busy: true, needs_prelude: false, prelude })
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

    /// Ends whatever the host was left doing, so that it can take an order. What that printed belongs to an
    /// earlier cell, and is dropped.
    pub fn settle(&mut self, interrupt: &Interrupt) -> Result<(), Stop> {
        if self.is_busy {
            self.input(String::new());
        }
        loop {
            while self.is_busy {
                Wait::unseen(interrupt, |wait| self.next(wait, None))?;
            }
            if !std::mem::take(&mut self.needs_prelude) {
                return Ok(());
            }
            self.evaluate_prelude();
        }
    }

    fn evaluate_prelude(&mut self) {
        self.evaluate("the prelude", &self.prelude.clone());
    }

    pub fn is_running(&mut self) -> bool {
        self.process.is_running()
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
        if let Some(orders) = &mut self.orders {
            line.send(orders).ok();
        }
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

/// Elsewhere the tether stops the cells' code. Here only the host can, which it does when its input ends.
#[cfg(not(unix))]
impl Drop for Host {
    fn drop(&mut self) {
        self.orders = None;
        self.process.wait();
    }
}

/// Runs `host` so that it keeps to the folder `private`.
fn command(host: &Path, private: &Path) -> std::io::Result<Command> {
    let mut command = toolchain::command(host);
    // evcxr reads `./evcxr.toml` and the user's own configuration.
    command.arg(private).current_dir(private).env("EVCXR_CONFIG_DIR", private);
    command.env("EVCXR_TMPDIR", private.join(CELL_CRATE));
    analysis::restrict(&mut command, private)?;

    // A cell links to the standard library by a relative path, which evcxr breaks by moving the cell's file.
    let variable = if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
    let (standard, others) = (toolchain::ask("rustc", "--print=target-libdir"), std::env::var_os(variable));
    let folders = others.iter().flat_map(std::env::split_paths).chain(standard.ok().map(Into::into));
    command.env(variable, std::env::join_paths(folders).map_err(std::io::Error::other)?);
    Ok(command)
}
