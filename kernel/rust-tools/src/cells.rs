//! Running one Rust cell, and the rest of what a session asks of Rust.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use messages::text::{MAX_VALUE_BYTES, shorten};
use parts::Part;
use rust_cell::Message;
use rust_protocol::{Order, Outcome};
use session::{Completions, Console, Failure, RustCell, RustCells, Stream, Wait};

use crate::host::{Event, Host, Stop};
use crate::{HostState, Role};

const CELL_LOST: &str =
    "Rust functions and types are as they were before this cell, and Rust variables are gone.";
const COMPLETION_TIME_LIMIT: Duration = Duration::from_secs(60);
/// A browser copes with no more than this from one cell.
const MAX_GRAPHS_DRAWN: usize = 100;

/// One session's Rust cells, run by evcxr in a process that the first of them starts.
#[derive(Default)]
pub struct Evcxr(RefCell<HostState>);

/// Something that a cell has defined.
pub(crate) struct Item {
    pub name: String,
    is_function: bool,
}

impl Evcxr {
    fn run(&self, role: &Role, given: &str, wait: &mut Wait) -> Result<String, String> {
        self.0.try_borrow_mut().map_err(|_| "it cannot run during a Rust cell")?.run(role, given, wait)
    }
}

impl RustCells for Evcxr {
    fn start(&self, wait: &mut Wait) -> Result<(), Failure> {
        self.0.borrow_mut().start(wait)
    }

    fn evaluate(&self, code: &str, cell: &mut RustCell) -> Result<Option<String>, Failure> {
        let has_command = |command| code.lines().any(|line| line.trim() == command);
        if has_command(":quit") {
            return Err(Failure::usage("`:quit` is not needed here. `:clear` forgets all Rust definitions."));
        }
        let mut state = self.0.borrow_mut();
        state.start(&mut cell.wait())?;
        state.serving.clear();
        state.broken.clear();
        let value = match converse(&mut state, code, cell) {
            // One that panicked has still made its definitions.
            Ok((outcome @ Outcome::Ran { .. }, panic)) => value_of(outcome, panic, cell.wait().console),
            Ok((outcome, panic)) => return value_of(outcome, panic, cell.wait().console),
            Err(Stop::Gone) => return Err(Failure::new("RustCrash", state.explain(Stop::Gone))),
            Err(_) => {
                state.host.iter_mut().for_each(Host::kill);
                return Err(Failure::interrupted().followed_by(CELL_LOST));
            }
        };
        if has_command(":clear") {
            state.defined.clear();
            state.cells.clear();
            state.host.iter_mut().for_each(Host::forget_prelude);
        }
        let prepares =
            |line: &str| line.starts_with(":dep") || line.starts_with("use ") || line.starts_with("impl");
        if items(code).next().is_some() || code.lines().any(prepares) {
            // Without the blank lines that stand for the cell's earlier parts.
            state.remember(code.trim_start_matches('\n'));
        }
        let known = state.defined.len();
        state.defined.retain(|old| items(code).all(|item| item.name != old.name));
        let has_redefined = state.defined.len() < known;
        state.defined.extend(items(code));
        drop(state);
        // A pass may call anything that was defined before it.
        if has_redefined {
            cell.refresh_passes()?;
        }
        value
    }

    fn serve(&self, name: &str, wait: &mut Wait) -> Result<(), String> {
        self.0.borrow_mut().serve(&Role::of(None, name), wait).map(drop)
    }

    fn serve_part(&self, part: Part, name: &str, wait: &mut Wait) -> Result<(), String> {
        self.0.borrow_mut().serve(&Role::of(Some(part), name), wait).map(drop)
    }

    fn run_part(&self, part: Part, name: &str, given: &str, wait: &mut Wait) -> Result<String, String> {
        self.run(&Role::of(Some(part), name), given, wait)
    }

    fn run_pass(&self, name: &str, graph: &str, wait: &mut Wait) -> Result<String, String> {
        self.run(&Role::of(None, name), graph, wait)
    }

    /// Before the first Rust cell has run, nothing is completed.
    fn complete(&self, code: &str, cursor: usize, wait: &mut Wait) -> Option<Completions> {
        let mut state = self.0.borrow_mut();
        state.serving.clear();
        let host = state.host.as_mut()?;
        host.settle(wait.interrupt).ok()?;
        host.order(Order::Complete { code: code.into(), cursor });
        match host.next(wait, Some(Instant::now() + COMPLETION_TIME_LIMIT)) {
            Ok(Event::Done(Outcome::Completions { matches, start, end })) if !matches.is_empty() => {
                Some(Completions { matches, replaces: start..end })
            }
            _ => None,
        }
    }

    fn function_names(&self) -> Vec<String> {
        self.0.borrow().defined.iter().filter(|item| item.is_function).map(|item| item.name.clone()).collect()
    }
}

/// Runs a cell, and does what it asks on the way. Gives its outcome, and its message if it panicked.
fn converse(
    state: &mut HostState,
    code: &str,
    cell: &mut RustCell,
) -> Result<(Outcome, Option<String>), Stop> {
    let host = state.host.as_mut().ok_or(Stop::Gone)?;
    host.settle(cell.wait().interrupt)?;
    host.evaluate(cell.name, code);
    let (mut panic, mut graphs) = (None, 0);
    loop {
        match host.next(&mut cell.wait(), None)? {
            Event::Done(outcome) => return Ok((outcome, panic)),
            Event::Said(Message::Panicked(message)) => panic = Some(message),
            Event::Said(Message::Fetch { function, after }) => {
                match cell.fetch_graph(function.clone(), after) {
                    Ok((name, json)) => {
                        state.fetched.insert(name, function);
                        host.input(json);
                    }
                    Err(failure) => host.input(serde_json::json!(failure.message).to_string()),
                }
            }
            Event::Said(Message::Show(json)) => {
                graphs += 1;
                if graphs <= MAX_GRAPHS_DRAWN {
                    cell.draw_graph(json, state.fetched.clone());
                } else if graphs == MAX_GRAPHS_DRAWN + 1 {
                    let notice =
                        format!("[Over {MAX_GRAPHS_DRAWN} graphs. The cell goes on, with no more drawn.]");
                    cell.wait().console.say(Stream::Stderr, &notice);
                }
            }
            Event::Said(_) => {}
        }
    }
}

/// What a cell comes to. evcxr calls one that panicked a success, so `panic` is what the cell itself said.
fn value_of(
    outcome: Outcome,
    panic: Option<String>,
    console: &mut Console,
) -> Result<Option<String>, Failure> {
    match (outcome, panic) {
        (Outcome::Ended(how), _) => Err(Failure::new("RustCrash", how).followed_by(CELL_LOST)),
        (Outcome::Rejected { summary, text }, _) => {
            let failure = Failure::new("CompileError", summary);
            Err(if text.is_empty() { failure } else { Failure { text, ..failure } })
        }
        (_, Some(message)) => Err(Failure::new("Panic", message)),
        (Outcome::Ran { text, html: html @ Some(_) }, None) => {
            console.display(text, html);
            Ok(None)
        }
        (Outcome::Ran { text: Some(mut text), .. }, None) if text != "()" => {
            shorten(&mut text, MAX_VALUE_BYTES);
            Ok(Some(text))
        }
        (Outcome::Ran { .. } | Outcome::Completions { .. }, None) => Ok(None),
    }
}

/// Shows a graph from inside a pass. The worker, which draws graphs, is waiting for that pass.
pub fn show_as_text(json: &str, console: &mut Console) {
    if let Ok(graph) = serde_json::from_str::<hir::Graph>(json) {
        let text =
            hir::verify(&graph).map_or_else(|violation| format!("{violation}\n"), |()| graph.to_string());
        console.write(Stream::Stdout, &text);
    }
}

/// What some Rust defines. One too many does no harm: rustc has the last word.
fn items(code: &str) -> impl Iterator<Item = Item> {
    const KEYWORDS: [&str; 7] = ["fn", "const", "static", "struct", "enum", "type", "macro_rules"];
    let words = code
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty());
    words
        .clone()
        .zip(words.skip(1))
        .filter(|(keyword, _)| KEYWORDS.contains(keyword))
        .map(|(keyword, name)| Item { name: name.into(), is_function: keyword == "fn" })
}
