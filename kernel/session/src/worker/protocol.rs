//! What the kernel and its worker say to each other: one line of JSON a message.
//!
//! The kernel sends one [`Request`] at a time. The worker answers with [`Notice`]s, the last of which is `Done`.

use std::io::{self, Write};

use report::{Event, Problem, Report};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::Change;
use crate::console::Stream;
use crate::exercise::{Description, Exercise, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Answered by the last value, as `Text`, or by `Nothing`.
    Evaluate {
        name: String,
        code: String,
    },
    View(report::Request),
    /// Answered by `Text` that says what happened.
    Change(Change),
    Settings,
    /// The `Names` that can follow this dotted path; the globals, if it is empty.
    Properties(String),
    /// `Text` about the value at this dotted path, or `Nothing`.
    Inspect(String),
    /// Parses without running: `Nothing`, or the syntax error.
    Parse(String),
    Describe(Exercise),
    Check(Exercise),
    /// Sent during another request, and not answered itself.
    Interrupt,
    /// The answer to [`Notice::RunPass`].
    PassResult(Result<Value, String>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    /// The request has arrived, so a death from now on may be its doing.
    Started,
    Output(Stream, String),
    Events(Vec<Event>),
    /// The compiler has reached a student's pass, which lives in the Rust host.
    RunPass {
        name: String,
        graph: Value,
    },
    Done(Result<Answer, Problem>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Nothing,
    Text(String),
    Names(Vec<String>),
    Report(Box<Report>),
    Settings(Vec<Setting>),
    Description(Description),
    Verdict(Verdict),
}

/// An option of `%set`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    /// The words that it can be set to; none for a number.
    pub choices: Vec<String>,
    pub help: String,
}

impl Answer {
    pub fn into_text(self) -> Option<String> {
        if let Answer::Text(text) = self { Some(text) } else { None }
    }
}

impl From<Option<String>> for Answer {
    fn from(text: Option<String>) -> Answer {
        text.map_or(Answer::Nothing, Answer::Text)
    }
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}
