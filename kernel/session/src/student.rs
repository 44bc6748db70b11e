//! Finds what a student means by the name of a pass or a part. If both languages have it, the later definition counts.

use std::collections::BTreeSet;

use command::scanner::{Scanner, is_word_character};
use messages::{Language, Request};

use crate::worker::Context;
use crate::{Failure, Session};

/// The functions that Rust cells have defined, and that no JavaScript has declared since.
#[derive(Default)]
pub(crate) struct RustNames(BTreeSet<String>);

impl RustNames {
    /// `defined` are all the functions that Rust has, now that it has run `code`.
    pub fn note_rust(&mut self, code: &str, defined: Vec<String>) {
        let words: Vec<_> = code.split(|it| !is_word_character(it)).filter(|word| !word.is_empty()).collect();
        self.0.retain(|name| defined.contains(name));
        self.0.extend(defined.into_iter().filter(|name| words.windows(2).any(|pair| pair == ["fn", name])));
    }

    pub fn note_javascript(&mut self, code: &str) {
        if !self.0.is_empty() {
            let scanner = Scanner::over(code);
            // An exercise takes `foldConstants` for `fold_constants`.
            let letters = |name: &str| name.replace('_', "").to_lowercase();
            self.0
                .retain(|name| scanner.declared().iter().all(|declared| letters(declared) != letters(name)));
        }
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.0.iter().cloned().collect()
    }
}

/// A student's function.
pub(crate) struct StudentCode {
    /// The JSON of its `engine::Parcel`. With none, it is for Rust to have.
    pub parcel: Option<String>,
}

impl StudentCode {
    pub fn language(&self) -> Language {
        if self.parcel.is_some() { Language::JavaScript } else { Language::Rust }
    }
}

impl Session {
    /// What `name` means in the command `line`.
    pub(crate) fn student_code(
        &mut self,
        line: &str,
        name: &str,
        context: &mut Context,
    ) -> Result<StudentCode, Failure> {
        if self.rust_names.0.contains(name) {
            return Ok(StudentCode { parcel: None });
        }
        Ok(StudentCode {
            parcel: self.supervisor.call(line, Request::Pack(name.into()), context)?.into_text(),
        })
    }
}
