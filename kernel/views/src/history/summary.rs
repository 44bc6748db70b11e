//! The few lines under a cell that say what the optimizer did while it ran.

use report::Event;

use crate::draw::frame::root;
use crate::draw::markup::{el, prose};
use crate::draw::plain::{clip, count, name_of};
use crate::draw::style::asset;

const MAX_LINES: usize = 6;
const MAX_INLINED: usize = 3;

/// The summary of a cell's optimizations and deopts, as HTML; none if nothing is worth saying.
pub fn summary_html(events: &[Event]) -> Option<String> {
    let lines: Vec<_> = events.iter().filter_map(line).collect();
    if lines.is_empty() {
        return None;
    }
    let hidden = lines.len().saturating_sub(MAX_LINES);
    let earlier = (hidden > 0).then(|| {
        el("div.soft")
            .with(prose(&format!("{} before these; `%timeline` shows them.", count(hidden, "event"))))
    });
    let rows = lines[hidden..].iter().map(|(colour, verb, sentence)| {
        el("div").with(el("b").class(colour).with(*verb)).with(" ").with(prose(sentence))
    });
    let summary = el("div.summary").with(earlier).each(rows).finish();
    Some(root(&summary, &summary, &[asset!("deopts.css")], &[]).into_string())
}

/// An event's colour, verb and the rest of its sentence.
fn line(event: &Event) -> Option<(&'static str, &'static str, String)> {
    Some(match event {
        Event::Optimize { function, opt_id, osr, inlined } => {
            let mut names: Vec<String> = Vec::new();
            for name in inlined.iter().map(|name| format!("`{}`", name_of(name))) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
            let more = if names.len() > MAX_INLINED { " and more" } else { "" };
            names.truncate(MAX_INLINED);
            let inlining = if names.is_empty() {
                String::new()
            } else {
                format!(", inlining {}{more}", names.join(", "))
            };
            let entry = if *osr { ", entered in mid-loop" } else { "" };
            (
                "green",
                "▲ optimized",
                format!("`{}` (optimization {opt_id}{entry}){inlining}", name_of(function)),
            )
        }
        Event::Deopt { function, kind, reason, frames, detail, .. } => {
            let inside = match frames.as_slice() {
                [_, .., innermost] => format!(", inside `{}`", name_of(innermost)),
                _ => String::new(),
            };
            let detail = if detail.is_empty() { String::new() } else { format!(": {}", clip(detail, 160)) };
            ("red", "▼ deoptimized", format!("`{}` ({kind}, {reason}{inside}){detail}", name_of(function)))
        }
        Event::Discard { function, opt_id, reason } => (
            "orange",
            "▽ discarded",
            format!("optimization {opt_id} of `{}`: {}", name_of(function), clip(reason, 160)),
        ),
        Event::Bailout { function, reason } => {
            ("orange", "■ bailed out", format!("of `{}`: {reason}", name_of(function)))
        }
        _ => return None,
    })
}
