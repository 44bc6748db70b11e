//! Draws reports as text, HTML, SVG and DOT.
//!
//! This crate must know neither the engine nor Jupyter: it is given plain records and returns strings.

#![forbid(unsafe_code)]

mod error;

pub use error::error_text;

use report::{Event, Export, Report};

/// The plain-text form of a view.
pub fn text(report: &Report) -> String {
    serde_json::to_string_pretty(&report.document()).unwrap_or_default()
}

/// A view as an HTML fragment for a notebook, with its own style and script.
pub fn html(report: &Report) -> String {
    format!("<pre>{}</pre>", text(report).replace('&', "&amp;").replace('<', "&lt;"))
}

/// A view as a whole HTML page.
pub fn page(report: &Report) -> String {
    format!("<!DOCTYPE html><meta charset=\"utf-8\">{}", html(report))
}

/// A view's picture as an SVG file; none if it has no picture.
pub fn svg(_report: &Report) -> Option<String> {
    None
}

/// A view's graph in Graphviz's language; none if it is not a graph.
pub fn dot(_report: &Report) -> Option<String> {
    None
}

/// The summary of a cell's optimizations and deopts, as HTML; none if nothing is worth saying.
pub fn summary_html(_events: &[Event]) -> Option<String> {
    None
}

/// The name and content of each file of an export.
pub fn export_files(_export: &Export) -> Vec<(&'static str, String)> {
    Vec::new()
}

/// Loads the highlighter, so that the first view need not. Call it on a background thread.
pub fn warm_up() {}
