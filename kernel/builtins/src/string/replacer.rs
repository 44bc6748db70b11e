//! Replacing ranges of a string, by what a function returns or by a template in which `$` is special.

use std::ops::Range;

use runtime::Runtime;
use runtime::heap::{RootedVec, Value};
use runtime::objects::{JsResult, JsString, StringBuilder, Units};

use crate::support::{check_progress, optional};

/// What a replacement may refer to.
pub struct Occurrence {
    /// The whole match, then each capture: a string or `undefined`.
    pub groups: RootedVec,
    /// An object of the named captures, or `undefined`.
    pub named: Value,
}

/// Builds a copy of a string in which some ranges are replaced, from left to right.
pub struct Replacer {
    subject: JsString,
    /// A function, or a template in which `$` is special.
    replacement: Value,
    /// Absent if the replacement is the same wherever it goes.
    occurrence: Option<Occurrence>,
    text: StringBuilder,
    /// How much of the subject has been dealt with, once any has been replaced.
    done: Option<usize>,
}

impl Replacer {
    pub fn new(rt: &mut Runtime, subject: JsString, replacement: Value) -> JsResult<Replacer> {
        let replacement =
            if replacement.is_callable() { replacement } else { rt.to_string(replacement)?.into() };
        let varies = replacement
            .as_string()
            .is_none_or(|template| rt.heap.units(&template).iter().any(|unit| unit == DOLLAR));
        let occurrence =
            varies.then(|| Occurrence { groups: RootedVec::default(), named: Value::undefined() });
        Ok(Replacer { subject, replacement, occurrence, text: StringBuilder::default(), done: None })
    }

    /// `describe` fills in the occurrence, and is called only if that is needed.
    pub fn replace(
        &mut self,
        rt: &mut Runtime,
        range: Range<usize>,
        describe: impl FnOnce(&mut Runtime, &mut Occurrence) -> JsResult<()>,
    ) -> JsResult<()> {
        let subject = rt.heap.units(&self.subject);
        let done = self.done.unwrap_or(0);
        // Only a script's own `exec` can go backwards. Such a replacement is worked out, and then dropped.
        let mut dropped = StringBuilder::default();
        let text = if range.start < done {
            &mut dropped
        } else {
            self.text.push_units(subject.slice(done..range.start));
            self.done = Some(range.end);
            &mut self.text
        };
        if let Some(occurrence) = &mut self.occurrence {
            occurrence.groups.change(Vec::clear);
            describe(rt, occurrence)?;
        }
        match (self.replacement.as_string(), &mut self.occurrence) {
            (Some(template), Some(occurrence)) => {
                let context = [subject.slice(0..range.start), subject.slice(range.end..subject.len())];
                let template = rt.heap.units(&template);
                substitute(rt, text, template, occurrence, context)?;
            }
            (None, Some(occurrence)) => {
                let rest = [Value::smi(range.start as i32), self.subject.into()]
                    .into_iter()
                    .chain(optional(occurrence.named));
                rest.for_each(|argument| occurrence.groups.push(argument));
                let result = rt.call(self.replacement, Value::undefined(), &occurrence.groups)?;
                text.push_string(rt.to_string(result)?);
            }
            (_, None) => text.push_string(rt.to_string(self.replacement)?),
        }
        check_progress(rt, &self.text)
    }

    pub fn finish(mut self, rt: &mut Runtime) -> JsResult<Value> {
        let Some(done) = self.done else { return Ok(self.subject.into()) };
        self.text.push_units(rt.heap.units(&self.subject).slice(done..self.subject.length()));
        self.text.finish(rt).map(Value::from)
    }
}

const DOLLAR: u16 = b'$' as u16;

/// Expands `$$`, `$&`, `` $` ``, `$'`, `$1` and `$<name>`. `context` is the text before and after the match.
fn substitute(
    rt: &mut Runtime,
    text: &mut StringBuilder,
    mut rest: Units,
    occurrence: &Occurrence,
    context: [Units; 2],
) -> JsResult<()> {
    while let Some(at) = rest.iter().position(|unit| unit == DOLLAR) {
        text.push_units(rest.slice(0..at));
        rest = rest.slice(at + 1..rest.len());
        let character =
            |index: usize| (index < rest.len()).then(|| char::from(rest.at(index).min(255) as u8));
        let group_of = |digits: usize| {
            let number = (0..digits)
                .try_fold(0, |number, index| Some(number * 10 + character(index)?.to_digit(10)?))?;
            occurrence.groups.get(number as usize).filter(|_| number > 0).map(|&group| (group, digits))
        };
        let dollar = rt.heap.character(DOLLAR).value();
        let (value, used) = match character(0) {
            Some('$') => (dollar, 1),
            Some('&') => (occurrence.groups[0], 1),
            Some(mark @ ('`' | '\'')) => {
                (rt.heap.new_string_of(context[usize::from(mark == '\'')]).into(), 1)
            }
            Some('<') if !occurrence.named.is_undefined() => {
                match rest.iter().position(|unit| unit == u16::from(b'>')) {
                    Some(end) => {
                        let name = rt.intern_units(rest.slice(1..end));
                        let key = rt.key_of_string(name);
                        (rt.get(occurrence.named, key)?, end + 1)
                    }
                    None => (dollar, 0),
                }
            }
            _ => group_of(2).or_else(|| group_of(1)).unwrap_or((dollar, 0)),
        };
        if !value.is_undefined() {
            text.push_string(rt.to_string(value)?);
        }
        check_progress(rt, text)?;
        rest = rest.slice(used..rest.len());
    }
    text.push_units(rest);
    Ok(())
}
