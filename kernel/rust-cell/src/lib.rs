//! The library that every Rust cell starts with, under the name `cutaway`.
//!
//! It brings `hir`, `parts`, `reloc` and `petgraph` into scope, fetches and draws graphs, and serves the student's
//! passes and parts to the compiler. It runs in evcxr's process, and knows the kernel only as [`Message`]s.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod message;
#[doc(hidden)]
pub mod serving;

use std::panic;

pub use hir::{self, petgraph};
use hir::{Graph, PassRun, Pipeline};
pub use {parts, reloc};

#[doc(hidden)]
pub use crate::message::Message;
use crate::message::{ask, tell};

/// What a cell has in scope, besides `print!`.
pub mod prelude {
    pub use hir::{self, *};
    pub use parts::{
        self, Call, CodeBlock, Decision, Instruction, Lifetime, Lifetimes, Line, Placement, Tick,
    };
    pub use reloc;

    pub use crate::{Show, built_graph_of, graph_after, graph_of};
}

/// The graph of a JavaScript function, as a pass in the usual place receives it: compiled now from the
/// function's feedback, by the built-in passes up to `gvn`.
///
/// # Panics
/// If there is no such function, or it cannot be optimized.
pub fn graph_of(function: &str) -> Graph {
    graph_after(function, Pipeline::DEFAULT_PLACE)
}

/// The same graph before any pass.
pub fn built_graph_of(function: &str) -> Graph {
    graph_after(function, PassRun::BUILT)
}

/// The same graph after the built-in passes up to `pass`, or after `"all"` of them.
pub fn graph_after(function: &str, pass: &str) -> Graph {
    let answer = ask(&Message::Fetch { function: function.into(), after: pass.into() });
    serde_json::from_str(&answer).unwrap_or_else(|_| {
        let problem: String = serde_json::from_str(&answer).unwrap_or_default();
        panic!("{problem}")
    })
}

/// Drawing a graph in the notebook.
pub trait Show {
    /// Draws it as `%graph` does.
    fn show(&self);

    /// evcxr calls this on a cell's last value.
    #[doc(hidden)]
    fn evcxr_display(&self) {
        self.show();
    }
}

impl Show for Graph {
    fn show(&self) {
        tell(&Message::Show(as_json(self)));
    }
}

/// Stands in for the standard `print!`, whose unfinished line would hide the end of the cell from evcxr.
#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => { $crate::print_text(format!($($argument)*)) };
}

#[doc(hidden)]
pub fn print_text(text: String) {
    tell(&Message::Print(text));
}

/// Sends panics to the kernel: evcxr itself reports a cell that panicked as a success.
#[doc(hidden)]
pub fn report_panics() {
    panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic with no message");
        let line = panic.location().and_then(line_of_cell).map(|line| format!("\n    in: {line}"));
        tell(&Message::Panicked(format!("{message}{}", line.unwrap_or_default())));
    }));
}

/// The cells are compiled as one generated file, whose line numbers mean nothing to their author. Its text does.
fn line_of_cell(location: &panic::Location) -> Option<String> {
    let file = std::path::Path::new(&std::env::var_os("EVCXR_TMPDIR")?).join("src/lib.rs");
    let text = std::fs::read_to_string(file).ok().filter(|_| location.file() == "src/lib.rs")?;
    Some(text.lines().nth(location.line() as usize - 1)?.trim().into())
}

fn as_json(graph: &Graph) -> String {
    serde_json::to_string(graph).expect("a graph is plain data")
}
