//! The latest successful match of any regular expression, which `RegExp.$1` and its kin describe.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use regress::Match;
use runtime::{JsResult, JsString, Runtime, Value};

use crate::define::Holder;
use crate::library::Library;

#[derive(Default)]
pub struct LatestMatch {
    subject: Cell<Option<JsString>>,
    /// The whole match, then each capture.
    groups: RefCell<Vec<Option<Range<usize>>>>,
}

runtime::trace_fields!(LatestMatch: subject);

impl LatestMatch {
    pub fn record(&self, subject: JsString, found: &Match) {
        self.subject.set(Some(subject));
        let mut groups = self.groups.borrow_mut();
        groups.clear();
        groups.extend(found.groups());
    }
}

#[derive(Clone, Copy)]
enum Part {
    Subject,
    Before,
    After,
    Group(usize),
    LastCapture,
}

pub fn install(mut statics: Holder) {
    let named = [
        (["input", "$_"], Part::Subject),
        (["lastMatch", "$&"], Part::Group(0)),
        (["lastParen", "$+"], Part::LastCapture),
        (["leftContext", "$`"], Part::Before),
        (["rightContext", "$'"], Part::After),
    ];
    for (names, part) in named {
        for name in names {
            statics = statics.accessor(name, move |rt, _| text_of(rt, part), None);
        }
    }
    for number in 1..=9 {
        statics =
            statics.accessor(&format!("${number}"), move |rt, _| text_of(rt, Part::Group(number)), None);
    }
}

/// A part that there is not is the empty string.
fn text_of(rt: &mut Runtime, part: Part) -> JsResult<Value> {
    let latest = &Library::of(rt).regexp.latest;
    let subject = latest.subject.get().unwrap_or(rt.empty_string());
    let groups = latest.groups.borrow();
    let group = |number: usize| groups.get(number).cloned().flatten().unwrap_or_default();
    let range = match part {
        Part::Subject => 0..subject.length(),
        Part::Before => 0..group(0).start,
        Part::After => group(0).end..subject.length(),
        Part::Group(number) => group(number),
        Part::LastCapture => group(groups.len().max(2) - 1),
    };
    Ok(rt.substring(subject, range).into())
}
