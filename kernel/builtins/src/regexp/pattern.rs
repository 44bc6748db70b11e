//! A compiled regular expression. regress does the matching; this adds the flags that it leaves to its caller.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use regress::{Match, Regex};
use runtime::{Gc, JsResult, JsString, Runtime, Units};
use rustc_hash::FxHashMap;

use crate::library::Library;
use crate::string::after_code_point;

/// Each flag's letter and its property, in the order in which `flags` lists them.
pub const FLAGS: [(char, &str); 8] = [
    ('d', "hasIndices"),
    ('g', "global"),
    ('i', "ignoreCase"),
    ('m', "multiline"),
    ('s', "dotAll"),
    ('u', "unicode"),
    ('v', "unicodeSets"),
    ('y', "sticky"),
];

/// regress takes quadratic time to compile them, and cannot be interrupted.
const MAX_ALTERNATIVES: usize = 20_000;
const MAX_CACHED_PATTERNS: usize = 512;
const MAX_CACHED_SUBJECTS: usize = 4;
/// A subject this short is widened on the stack.
const SHORT_SUBJECT: usize = 128;

/// One bit for each letter of the alphabet.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    pub fn parse(letters: Units) -> Option<Flags> {
        let flags = letters.iter().try_fold(Flags::default(), |flags, unit| {
            let (letter, _) = *FLAGS.iter().find(|(letter, _)| *letter as u16 == unit)?;
            (!flags.has(letter)).then(|| flags.with(letter))
        });
        flags.filter(|flags| !(flags.has('u') && flags.has('v')))
    }

    pub fn with(self, letter: char) -> Flags {
        Flags(self.0 | 1 << (letter as u32 - 'a' as u32))
    }

    pub fn has(self, letter: char) -> bool {
        self.with(letter) == self
    }

    pub fn is_unicode(self) -> bool {
        self.has('u') || self.has('v')
    }

    pub fn letters(self) -> String {
        FLAGS.iter().map(|&(letter, _)| letter).filter(|&letter| self.has(letter)).collect()
    }
}

runtime::trace_fields!(Flags:);

pub struct Pattern {
    pub source: JsString,
    pub flags: Flags,
    searching: Regex,
    /// Whether it can match only at the start of the text.
    is_anchored: bool,
    /// See [`Pattern::compile_in_place`].
    in_place: OnceCell<Option<Regex>>,
}

runtime::trace_fields!(Pattern: source);

#[derive(Default)]
pub struct Caches {
    /// By internalized source, so that a literal in a loop is compiled once.
    patterns: RefCell<FxHashMap<(JsString, Flags), Gc<Pattern>>>,
    /// regress reads 16-bit units, and a loop over one long text must not widen it again for each match.
    subjects: RefCell<Vec<(JsString, Widened)>>,
}

runtime::trace_fields!(Caches: patterns, subjects);

struct Widened(Rc<[u16]>);

runtime::trace_fields!(Widened:);

fn compile(source: &[u16], flags: Flags) -> Result<Regex, regress::Error> {
    let mut options = regress::Flags::new(flags.letters().chars().map(u32::from));
    options.unicode = flags.is_unicode();
    if !flags.is_unicode() {
        return Regex::from_unicode(source.iter().copied().map(u32::from), options);
    }
    let decoded = char::decode_utf16(source.iter().copied());
    Regex::from_unicode(
        decoded.map(|point| point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from)),
        options,
    )
}

/// Whether the pattern starts with `^` and has no alternative to that.
fn starts_with_anchor(source: &[u16]) -> bool {
    let mut characters = source.iter().map(|&unit| unit.min(255) as u8);
    let (mut depth, mut is_in_class) = (0, false);
    let starts_with_caret = characters.next() == Some(b'^');
    while let Some(character) = characters.next() {
        match character {
            b'\\' => drop(characters.next()),
            b'[' | b']' => is_in_class = character == b'[',
            _ if is_in_class => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'|' if depth == 0 => return false,
            _ => {}
        }
    }
    starts_with_caret
}

impl Pattern {
    pub fn new(rt: &mut Runtime, source: JsString, flags: Flags) -> JsResult<Gc<Pattern>> {
        let library = Library::of(rt);
        let source = rt.intern(source);
        if let Some(&pattern) = library.regexp.caches.patterns.borrow().get(&(source, flags)) {
            return Ok(pattern);
        }
        let text = source.to_vec();
        if text.iter().filter(|&&unit| unit == u16::from(b'|')).count() > MAX_ALTERNATIVES {
            return Err(rt.syntax_error(format!(
                "Regular expression too large: over {MAX_ALTERNATIVES} alternatives"
            )));
        }
        let searching = compile(&text, flags).map_err(|problem| {
            rt.syntax_error(format!("Invalid regular expression: /{source}/{}: {problem}", flags.letters()))
        })?;
        let is_anchored = !flags.has('m') && !flags.has('v') && starts_with_anchor(&text);
        // regress does not tell how large the compiled form is, so this is a guess.
        rt.heap.note_external(1024 + 64 * text.len());
        let pattern =
            rt.new_native(Pattern { source, flags, searching, is_anchored, in_place: OnceCell::new() });
        let mut patterns = library.regexp.caches.patterns.borrow_mut();
        if patterns.len() == MAX_CACHED_PATTERNS {
            patterns.clear();
        }
        patterns.insert((source, flags), pattern);
        Ok(pattern)
    }

    /// The first match at `start` or, unless the pattern is sticky, after it.
    pub fn find(&self, rt: &mut Runtime, subject: JsString, start: usize) -> Option<Match> {
        let state = &Library::of(rt).regexp;
        let found = match rt.units(subject) {
            units @ Units::TwoByte(text) => {
                // A start in the middle of a surrogate pair means that of its code point.
                let splits_pair =
                    self.flags.is_unicode() && start > 0 && after_code_point(units, start - 1) > start;
                self.find_in(text, start - usize::from(splits_pair))
            }
            Units::OneByte(bytes) if bytes.len() <= SHORT_SUBJECT => {
                let mut text = [0; SHORT_SUBJECT];
                text.iter_mut().zip(bytes).for_each(|(unit, &byte)| *unit = byte.into());
                self.find_in(&text[..bytes.len()], start)
            }
            Units::OneByte(_) => {
                let (flat, offset) = subject.storage().expect("its units have just been read");
                self.find_in(
                    &widened(&state.caches, flat, rt.units(flat))[offset..offset + subject.length()],
                    start,
                )
            }
        }?;
        state.latest.record(subject, &found);
        Some(found)
    }

    fn find_in(&self, text: &[u16], start: usize) -> Option<Match> {
        if !self.flags.has('y') && !self.is_anchored {
            return self.run(&self.searching, text, start);
        }
        let Some(in_place) = self.in_place.get_or_init(|| self.compile_in_place()) else {
            return self.run(&self.searching, text, start).filter(|found| found.start() == start);
        };
        let mut found = self.run(in_place, text, start)?;
        found.captures.pop()?.is_none().then_some(found)
    }

    fn run(&self, regex: &Regex, text: &[u16], start: usize) -> Option<Match> {
        if self.flags.is_unicode() {
            regex.find_from_utf16(text, start).next()
        } else {
            regex.find_from_ucs2(text, start).next()
        }
    }

    /// regress always searches on to the end of the text, which would make a tokenizer quadratic.
    /// `(?:pattern)|()` stops at the first position: its last group has matched if the pattern did not.
    fn compile_in_place(&self) -> Option<Regex> {
        let source = self.source.to_vec();
        let text: Vec<u16> =
            "(?:".encode_utf16().chain(source.iter().copied()).chain(")|()".encode_utf16()).collect();
        let regex = compile(&text, self.flags).ok()?;
        // An octal escape with the new group's number would turn into a reference to it.
        let reference = format!("\\{}", self.run(&regex, &[], 0)?.captures.len());
        (!String::from_utf16_lossy(&source).contains(&reference)).then_some(regex)
    }
}

/// The most recently used subject comes first.
fn widened(caches: &Caches, subject: JsString, units: Units) -> Rc<[u16]> {
    let mut subjects = caches.subjects.borrow_mut();
    match subjects.iter().position(|&(cached, _)| cached == subject) {
        Some(position) => subjects[..=position].rotate_right(1),
        None => {
            subjects.truncate(MAX_CACHED_SUBJECTS - 1);
            subjects.insert(0, (subject, Widened(units.iter().collect())));
        }
    }
    let (_, Widened(latest)) = &subjects[0];
    latest.clone()
}
