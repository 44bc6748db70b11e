//! A cell's output on its way to the user: gathered into few messages, and cut short in a flood.
//!
//! JupyterLab drops messages that come too fast, and a browser chokes on megabytes of text. So text is sent
//! in batches, and past a limit only its end is kept, to be shown when the cell finishes.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// The most text that one cell shows.
pub const MAX_TEXT_BYTES: usize = 1 << 20;
/// The most that a cell's last value shows.
pub const MAX_VALUE_BYTES: usize = MAX_TEXT_BYTES / 2;
/// How much of the end of a flood is shown.
const TAIL_BYTES: usize = 2 << 10;
const BATCH_TIME: Duration = Duration::from_millis(50);
/// Each change of stream needs a message to keep the order. After this many, order gives way to batching.
const MAX_STREAM_CHANGES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// One thing to show, in each form that it has.
#[derive(Clone, Debug, PartialEq)]
pub struct Display {
    pub text: Option<String>,
    pub html: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Text(Stream, String),
    Display(Display),
}

pub struct Console<'a> {
    sink: &'a mut dyn FnMut(Output),
    /// Text not yet sent: at most one batch for each stream, oldest first.
    batches: Vec<(Stream, String)>,
    last_flush: Instant,
    stream_changes: usize,
    shown_bytes: usize,
    hidden_bytes: usize,
    tail: String,
}

impl<'a> Console<'a> {
    pub fn new(sink: &'a mut dyn FnMut(Output)) -> Self {
        Console {
            sink,
            batches: Vec::new(),
            last_flush: Instant::now(),
            stream_changes: 0,
            shown_bytes: 0,
            hidden_bytes: 0,
            tail: String::new(),
        }
    }

    /// Text from the user's program.
    pub fn write(&mut self, stream: Stream, text: &str) {
        let room = if self.hidden_bytes > 0 { 0 } else { MAX_TEXT_BYTES - self.shown_bytes };
        let (shown, hidden) = text.split_at(text.floor_char_boundary(room));
        self.shown_bytes += shown.len();
        self.batch(stream, shown);
        if !hidden.is_empty() {
            if self.hidden_bytes == 0 {
                let limit = MAX_TEXT_BYTES >> 20;
                self.say(
                    Stream::Stderr,
                    &format!("\n[Over {limit} MiB of output. The cell goes on, unseen.]"),
                );
            }
            self.hidden_bytes += hidden.len();
            self.tail.push_str(end_of(hidden, TAIL_BYTES));
            if self.tail.len() > 4 * TAIL_BYTES {
                self.tail = end_of(&self.tail, TAIL_BYTES).to_owned();
            }
        }
        self.tick();
    }

    /// A line of Cutaway's own, which no flood hides.
    pub fn say(&mut self, stream: Stream, line: &str) {
        self.flush();
        (self.sink)(Output::Text(stream, format!("{line}\n")));
    }

    pub fn display(&mut self, text: Option<String>, html: Option<String>) {
        self.flush();
        (self.sink)(Output::Display(Display { text, html }));
    }

    /// Call this while waiting, so that text does not sit in its batch.
    pub fn tick(&mut self) {
        if self.last_flush.elapsed() >= BATCH_TIME {
            self.flush();
        }
    }

    pub fn finish(mut self) {
        self.flush();
        if self.hidden_bytes > 0 {
            let tail = end_of(&self.tail, TAIL_BYTES);
            let whole_lines = tail.split_once('\n').map_or(tail, |(_, rest)| rest).trim_end().to_owned();
            self.say(Stream::Stderr, "[The output ended with:]");
            self.say(Stream::Stdout, &whole_lines);
        }
    }

    fn batch(&mut self, stream: Stream, text: &str) {
        if text.is_empty() {
            return;
        }
        let changes = self.batches.last().is_some_and(|(last, _)| *last != stream);
        if changes && self.stream_changes < MAX_STREAM_CHANGES {
            self.stream_changes += 1;
            self.flush();
        }
        match self.batches.iter_mut().find(|(candidate, _)| *candidate == stream) {
            Some((_, batch)) => batch.push_str(text),
            None => self.batches.push((stream, text.to_owned())),
        }
    }

    fn flush(&mut self) {
        for (stream, text) in self.batches.drain(..) {
            (self.sink)(Output::Text(stream, text));
        }
        self.last_flush = Instant::now();
    }
}

/// Cuts `text` down to about `bytes`, and says how much is missing.
pub(crate) fn shorten(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        let missing = text.split_off(text.floor_char_boundary(bytes)).chars().count();
        text.push_str(&format!("... {missing} more characters"));
    }
}

pub(crate) fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(write: impl FnOnce(&mut Console)) -> Vec<String> {
        let mut texts = Vec::new();
        let mut sink = |output| {
            if let Output::Text(_, text) = output {
                texts.push(text);
            }
        };
        let mut console = Console::new(&mut sink);
        write(&mut console);
        console.finish();
        texts
    }

    #[test]
    fn streams_keep_their_order() {
        let sent = texts(|console| {
            console.write(Stream::Stdout, "a");
            console.write(Stream::Stderr, "b");
            console.write(Stream::Stdout, "c");
        });
        assert_eq!(sent, ["a", "b", "c"]);
    }

    #[test]
    fn a_flood_keeps_its_beginning_and_its_end() {
        let sent =
            texts(|console| (0..300_000).for_each(|n| console.write(Stream::Stdout, &format!("é{n}\n"))));
        let all = sent.concat();
        assert!(all.starts_with("é0\né1\n") && all.ends_with("é299999\n"));
        assert!(all.contains("Over 1 MiB") && all.len() < MAX_TEXT_BYTES + 4 * TAIL_BYTES);
    }
}
