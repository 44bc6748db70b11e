//! How a cell talks to the kernel: by marked lines on standard output, and through evcxr's way of asking for input.

use serde::{Deserialize, Serialize};

/// Starts a line that is no output of the cell's own. A program would hardly print this control character.
const MARK: &str = "\u{1e}cutaway ";

/// What a cell can tell the kernel.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// Text with no newline after it.
    Print(String),
    /// The code has panicked.
    Panicked(String),
    /// Draw this graph.
    Show(String),
    /// Answered by the graph, or by a JSON string that says why there is none.
    Fetch {
        /// The function's name.
        function: String,
        /// The last pass to run.
        after: String,
    },
    /// It waits for a question, and has no answer to give.
    Serving,
    /// It waits for a question, and this is what the pass or the part made of the last one.
    Passed(String),
}

impl Message {
    /// Splits a line of output into the cell's own text and the message that follows it, if any does.
    pub fn split(line: &str) -> (&str, Option<Message>) {
        match line.split_once(MARK) {
            Some((text, graph)) if graph.starts_with('=') => (text, Some(Message::Passed(graph[1..].into()))),
            Some((text, message)) => (text, serde_json::from_str(message).ok()),
            None => (line, None),
        }
    }
}

pub fn tell(message: &Message) {
    match message {
        // This is sent for every compilation, so it is not escaped a second time.
        Message::Passed(graph) => println!("{MARK}={graph}"),
        _ => println!("{MARK}{}", serde_json::to_string(message).expect("a message is plain data")),
    }
}

pub fn ask(question: &Message) -> String {
    tell(question);
    println!("EVCXR_INPUT_REQUEST:");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).ok();
    answer
}
