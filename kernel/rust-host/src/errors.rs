//! rustc's errors, drawn on the cell's own text rather than on the file that evcxr wraps it in.

use std::ops::Range;

use ariadne::{Color, Label, Report, ReportKind, Source};
use evcxr::CompilationError;

use crate::protocol::Outcome;

/// Later errors are mostly echoes of the first.
const ERROR_LIMIT: usize = 5;

pub fn rejection(errors: &[CompilationError], name: &str, code: &str) -> Outcome {
    let drawn: Vec<String> = errors.iter().take(ERROR_LIMIT).map(|error| draw(error, name, code)).collect();
    Outcome::Rejected {
        summary: errors.first().map_or("the code does not compile".into(), CompilationError::message),
        text: drawn.concat().trim_end().into(),
    }
}

fn draw(error: &CompilationError, name: &str, code: &str) -> String {
    let messages = error.spanned_messages().iter().chain(error.help_spanned());
    let mut labels: Vec<(Range<usize>, &str, bool)> = messages
        .filter_map(|message| {
            let span = message.span?;
            let range = offset(code, span.start_line, span.start_column)
                ..offset(code, span.end_line, span.end_column);
            let label = if message.label.is_empty() { "here" } else { &message.label };
            (range.start <= range.end).then_some((range, label, message.is_primary))
        })
        .collect();
    labels.sort_by_key(|(_, _, is_primary)| !is_primary);
    // The fault is in an earlier cell, such as a caller of a function whose signature has just changed.
    let Some((primary, ..)) = labels.first() else { return error.rendered() };

    let mut report = Report::build(ReportKind::Error, (name, primary.clone())).with_message(error.message());
    if let Some(code) = error.code() {
        report = report.with_code(code);
    }
    for (index, (range, label, _)) in labels.iter().enumerate() {
        let colour = if index == 0 { Color::Red } else { Color::Blue };
        report.add_label(Label::new((name, range.clone())).with_message(label).with_color(colour));
    }
    report.with_helps(error.help().into_iter().chain(error.evcxr_extra_hint().map(String::from)));
    let mut text = Vec::new();
    match report.finish().write((name, Source::from(code)), &mut text) {
        // ariadne greys the source out, which a light theme makes hard to read.
        Ok(()) => String::from_utf8_lossy(&text).replace("\x1b[38;5;249m", "\x1b[39m"),
        Err(_) => error.rendered(),
    }
}

/// The number of characters before a line and column, which both count from 1.
fn offset(code: &str, line: usize, column: usize) -> usize {
    let above: usize =
        code.split_inclusive('\n').take(line.saturating_sub(1)).map(|line| line.chars().count()).sum();
    (above + column.saturating_sub(1)).min(code.chars().count())
}
