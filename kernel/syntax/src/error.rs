//! Why a script cannot run.

use std::fmt;
use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_diagnostics::OxcDiagnostic;
use oxc_syntax::identifier::is_identifier_part;

use crate::ast::{Span, V8Native};

/// The script breaks the grammar, an early rule of the language, or a limit of the engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The cause, without the leading `SyntaxError:`.
    pub message: String,
    /// The offending text.
    pub span: Span,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, range: Range<usize>) -> SyntaxError {
        SyntaxError {
            message: message.into(),
            span: Span { start: range.start as u32, end: range.end as u32 },
        }
    }

    pub(crate) fn at(message: impl Into<String>, span: oxc_span::Span) -> SyntaxError {
        SyntaxError::new(message, span.start as usize..span.end as usize)
    }

    /// A diagnostic's last label is the offender; earlier ones point at what it conflicts with.
    pub(crate) fn of_diagnostic(error: &OxcDiagnostic, text: &str) -> SyntaxError {
        let label = error.labels.iter().max_by_key(|label| label.offset());
        let (start, length) = label.map_or((0, 0), |label| (label.offset() as usize, label.len() as usize));
        SyntaxError::explained(&error.message, start..start + length, text)
    }

    /// The parser's complaint, reworded where we know the likely cause.
    fn explained(message: &str, range: Range<usize>, text: &str) -> SyntaxError {
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        let rest = &text[range.start..];
        // The parser stops at such a character or just before it, unless it was meant to close a string.
        let mut suspects = rest.char_indices().filter(|(_, character)| !character.is_whitespace());
        let suspect = if opens_endless_string(rest) {
            suspects.take_while(|&(at, _)| at < range.len()).filter(|it| is_quote(it.1)).last()
        } else {
            suspects.next()
        };
        if let Some((at, character)) = suspect
            && let Some((name, replacement)) = typographic(character)
        {
            let (start, code) = (range.start + at, character as u32);
            let cause = format!("{name}, as slides and word processors write it. Type {replacement} instead");
            let message = format!("Invalid character {character} (U+{code:04X}): {cause}");
            return SyntaxError::new(message, start..start + character.len_utf8());
        }
        let next_word = rest.split(|character| !is_identifier_part(character)).next();
        let message = if next_word == Some("await") {
            format!("{}. {WHERE_TO_AWAIT}", message.trim_end_matches('.'))
        } else if rest.is_empty() && is_bare_surprise(message) {
            "Unexpected end of input".into()
        } else {
            message.into()
        };
        SyntaxError::new(message, range)
    }

    /// For the error at an `import` or `export` declaration.
    pub(crate) fn with_advice_on_modules(self) -> SyntaxError {
        SyntaxError { message: format!("{}. {ABOUT_MODULES}", self.message), ..self }
    }
}

/// Whether `text` starts with a string that its line does not close.
fn opens_endless_string(text: &str) -> bool {
    let mut characters = text.chars();
    let Some(quote @ ('"' | '\'')) = characters.next() else { return false };
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' | '\r' => break,
            _ if character == quote => return false,
            _ => {}
        }
    }
    true
}

/// Whether the parser says only that it did not expect a token. Its errors have no kinds, so this asks it for one of
/// that sort, to compare with.
fn is_bare_surprise(message: &str) -> bool {
    let allocator = Allocator::default();
    let sample = crate::read(crate::Goal::Script, "1 +", &allocator, false);
    sample.diagnostics.errors().any(|error| error.message == message)
}

const WHERE_TO_AWAIT: &str =
    "Mark the function `async`; outside functions, only a cell or a .mjs file may `await`";

const ABOUT_MODULES: &str =
    "A file that ends in .mjs may `import` and `export` at its top level, and a cell may `import`";

const NO_COMMON_JS: &str = "Cutaway has no CommonJS: use `export` in a .mjs file, or load a plain script with `%run FILE` or `cutaway run LIBRARY FILE`";

/// The name of a character that stands in for an ASCII one in typeset text, and what to type instead.
fn typographic(character: char) -> Option<(&'static str, &'static str)> {
    match character {
        '“' | '”' | '„' | '″' => Some(("a curly quote", "\"")),
        '‘' | '’' | '‚' | '′' => Some(("a curly quote", "'")),
        '«' | '»' => Some(("an angled quote", "\"")),
        '‐' | '‑' | '–' | '—' | '−' => Some(("a dash", "-")),
        '…' => Some(("an ellipsis", "...")),
        '×' => Some(("a multiplication sign", "*")),
        '÷' => Some(("a division sign", "/")),
        '⇒' => Some(("an arrow", "=>")),
        '≠' => Some(("a comparison sign", "!=")),
        '≤' => Some(("a comparison sign", "<=")),
        '≥' => Some(("a comparison sign", ">=")),
        _ => None,
    }
}

fn is_quote(character: char) -> bool {
    typographic(character).is_some_and(|(_, replacement)| matches!(replacement, "'" | "\""))
}

/// What to add to "`name` is not defined" when other engines have that global.
pub fn advice_for_missing_global(name: &str) -> Option<&'static str> {
    match name {
        _ if name.parse::<V8Native>().is_ok() => {
            Some("It needs a `%` before it, and a `;` before that: after a value, `%` is the remainder")
        }
        "module" | "exports" => Some(NO_COMMON_JS),
        "Intl" => Some("Cutaway does not support Intl"),
        "Temporal" => Some("Cutaway does not support Temporal, but `Date` works"),
        "SharedArrayBuffer" | "Atomics" => Some("Cutaway does not support shared memory: it runs one thread"),
        _ => None,
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "SyntaxError: {}", self.message)
    }
}

impl std::error::Error for SyntaxError {}
