//! What the kernel and the Rust host say to each other, one line a message. Both sides compile this file.
//!
//! The kernel waits for each [`Order`]'s `Done` before it sends the next. Only `Kill`, and raw lines of
//! input, may come in between.

use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// `name` is what error messages call the code.
    Evaluate {
        name: String,
        code: String,
    },
    Complete {
        code: String,
        cursor: usize,
    },
    /// Ends the process that runs the cells' code. Functions survive that; variables do not.
    Kill,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    Stderr(String),
    Done(Outcome),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Outcome {
    /// The code ran, or the host has started.
    Ran {
        text: Option<String>,
        html: Option<String>,
    },
    /// `summary` is the first error's one line, and `text` shows them all in the source.
    Rejected {
        summary: String,
        text: String,
    },
    /// The process that runs the cells' code has ended.
    Ended(String),
    Completions {
        matches: Vec<String>,
        start: usize,
        end: usize,
    },
}

/// A line in either direction.
#[derive(Debug)]
pub enum Line<T> {
    /// A line of the cells' standard input or output. Whole graphs go this way, so it is not escaped again.
    Raw(String),
    Message(T),
}

impl<T: Serialize + DeserializeOwned> Line<T> {
    pub fn send(&self, pipe: &mut impl Write) -> io::Result<()> {
        let line = match self {
            Line::Raw(text) => format!(">{text}\n"),
            Line::Message(message) => serde_json::to_string(message)? + "\n",
        };
        pipe.write_all(line.as_bytes())?;
        pipe.flush()
    }

    /// `None` for a stray line, such as evcxr itself may print.
    pub fn parse(line: &str) -> Option<Line<T>> {
        match line.strip_prefix('>') {
            Some(text) => Some(Line::Raw(text.into())),
            None => serde_json::from_str(line).ok().map(Line::Message),
        }
    }
}
