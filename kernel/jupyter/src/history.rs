//! The latest cells that were run, for a console's up-arrow and search.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use crate::message::Request;

const MAX_ENTRIES: usize = 1000;
const MAX_ENTRY_BYTES: usize = 16 << 10;
/// History does not outlive the kernel, so there is only ever one session to number.
const SESSION: usize = 1;

struct Entry {
    line: usize,
    input: String,
    output: Option<String>,
}

#[derive(Default)]
pub struct History {
    entries: VecDeque<Entry>,
}

impl History {
    pub fn record(&mut self, line: usize, input: &str, output: Option<String>) {
        if input.len() > MAX_ENTRY_BYTES {
            return;
        }
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
        }
        let output = output.filter(|text| text.len() <= MAX_ENTRY_BYTES);
        self.entries.push_back(Entry { line, input: input.to_owned(), output });
    }

    pub fn answer(&self, request: &Request) -> Value {
        let newest_first = self.entries.iter().rev();
        let count = request.number("n").unwrap_or(usize::MAX);
        let mut found: Vec<&Entry> = match request.text("hist_access_type") {
            Some("tail") => newest_first.take(count).collect(),
            Some("search") => {
                let pattern = request.text("pattern").unwrap_or("*");
                let (unique, mut seen) = (request.flag("unique", false), HashSet::new());
                newest_first
                    .filter(|entry| matches_glob(pattern, &entry.input))
                    .filter(|entry| !unique || seen.insert(&entry.input))
                    .take(count)
                    .collect()
            }
            _ => {
                let lines =
                    request.number("start").unwrap_or(0)..request.number("stop").unwrap_or(usize::MAX);
                newest_first.filter(|entry| lines.contains(&entry.line)).collect()
            }
        };
        found.reverse();
        let row = |entry: &Entry| match request.flag("output", false) {
            true => json!([SESSION, entry.line, [entry.input, entry.output]]),
            false => json!([SESSION, entry.line, entry.input]),
        };
        json!({ "status": "ok", "history": found.into_iter().map(row).collect::<Vec<_>>() })
    }
}

/// Jupyter's patterns have only `*` and `?`. `reached[n]` says whether the pattern so far matches the first
/// `n` characters, which keeps a pattern of many stars from taking exponential time.
fn matches_glob(pattern: &str, text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    for wanted in pattern.chars() {
        if wanted == '*' {
            let Some(first) = reached.iter().position(|&matched| matched) else { return false };
            reached[first..].fill(true);
        } else {
            for index in (0..text.len()).rev() {
                reached[index + 1] = reached[index] && (wanted == '?' || wanted == text[index]);
            }
            reached[0] = false;
        }
    }
    reached[text.len()]
}

#[cfg(test)]
mod tests {
    use super::matches_glob;

    #[test]
    fn globs() {
        assert!(matches_glob("1?2*", "1+2+3"));
        assert!(matches_glob("*é", "café"));
        assert!(!matches_glob("1?2", "1+2+3"));
        assert!(!matches_glob("*a*b", "ba"));
    }
}
