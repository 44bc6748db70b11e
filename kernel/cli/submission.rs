//! Reads a submitted notebook, which may be anything at all: only its code and its lesson's name are taken.

use serde_json::Value;

pub struct Submission {
    pub lesson: Option<String>,
    /// The code cells, each with its number among all the cells, from 1.
    pub cells: Vec<(usize, String)>,
}

pub fn parse(text: &str) -> Result<Submission, String> {
    let notebook: Value =
        serde_json::from_str(text).map_err(|error| match text.trim_start().chars().next() {
            None => "the file is empty".to_owned(),
            Some('<') => "the file is a web page, not a notebook".to_owned(),
            Some(_) => format!("the file is not a notebook, as its JSON is broken: {error}"),
        })?;
    let all_cells =
        notebook["cells"].as_array().ok_or("the file is JSON, but has no notebook's list of cells")?;
    let mut cells = Vec::new();
    for (number, cell) in (1..).zip(all_cells) {
        let unreadable = || format!("cell {number} of the notebook is malformed");
        match cell["cell_type"].as_str().ok_or_else(unreadable)? {
            "code" => cells.push((number, source(cell).ok_or_else(unreadable)?)),
            "markdown" | "raw" => {}
            // It may hold an answer, and to skip it would blame the student for a missing definition.
            other => return Err(format!("cell {number} has the type {other:?}, not code, markdown or raw")),
        }
    }
    Ok(Submission { lesson: notebook["metadata"]["cutaway"]["lesson"].as_str().map(str::to_owned), cells })
}

/// A cell's text is one string, or a list of lines.
fn source(cell: &Value) -> Option<String> {
    match &cell["source"] {
        Value::Array(lines) => lines.iter().map(Value::as_str).collect(),
        source => source.as_str().map(str::to_owned),
    }
}
