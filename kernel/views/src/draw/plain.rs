//! Plain text: widths, counts and aligned columns.

pub use report::{counted as count, thousands};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// How many cells of a monospaced font `text` fills.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// `text` on one line, cut to at most `limit` cells.
pub fn clip(text: &str, limit: usize) -> String {
    let mut clipped = String::new();
    let mut used = 0;
    for character in text.trim().chars() {
        let character = if character.is_whitespace() { ' ' } else { character };
        if character == ' ' && clipped.ends_with(' ') {
            continue;
        }
        used += character.width().unwrap_or(1).max(1);
        if used > limit {
            clipped.pop();
            clipped.push('…');
            break;
        }
        clipped.push(character);
    }
    clipped
}

/// The same for the name of a value or a shape. Its end is kept, which is where two that look alike differ.
pub fn clip_middle(text: &str, limit: usize) -> String {
    if width(text) <= limit {
        return clip(text, limit);
    }
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let end = reversed(&clip(&reversed(text), limit / 2 + 1));
    clip(text, limit - limit / 2).trim_end_matches('…').to_owned() + &end
}

/// The most of a shape's name that is shown where there is room. The engine keeps them shorter than this, and to cut
/// one could hide what sets it apart.
pub const MAX_NAME: usize = 240;

/// A function's name, or a word for its lack of one.
pub fn name_of(function: &str) -> String {
    if function.is_empty() { "(anonymous)".to_owned() } else { clip(function, 60) }
}

/// The blanks between two columns.
pub const COLUMN_GAP: usize = 2;

/// The width of each column's widest cell. A row of one cell does not count.
pub fn column_widths<'a, Cell: 'a>(
    rows: impl Iterator<Item = &'a [Cell]>,
    width: impl Fn(&Cell) -> usize,
) -> Vec<usize> {
    let mut widths = vec![0];
    for row in rows.filter(|row| row.len() > 1) {
        widths.resize(row.len().max(widths.len()), 0);
        for (cell, widest) in row.iter().zip(&mut widths) {
            *widest = width(cell).max(*widest);
        }
    }
    widths
}

/// Rows of cells as aligned columns. Empty columns vanish; a row of one cell spans them all.
pub fn columns(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let widths = column_widths(rows.iter().map(Vec::as_slice), |cell| width(cell));
    let mut text = String::new();
    for row in &rows {
        let mut line = String::new();
        for (cell, &widest) in row.iter().zip(&widths).filter(|(_, widest)| **widest > 0 || row.len() == 1) {
            line.push_str(cell);
            line.push_str(&" ".repeat(widest.saturating_sub(width(cell)) + COLUMN_GAP));
        }
        text.push_str(line.trim_end());
        text.push('\n');
    }
    text
}

/// Columns under a row of headings.
pub fn headed(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings = headings.iter().map(|&heading| heading.to_owned()).collect();
    columns(std::iter::once(headings).chain(rows))
}

/// The start of `text`, if the whole is too long for a notebook, with a line that says so.
pub fn bounded(text: &str, max_lines: usize, max_bytes: usize) -> String {
    let by_lines: usize = text.split_inclusive('\n').take(max_lines).map(str::len).sum();
    let (kept, rest) = text.split_at(text.floor_char_boundary(by_lines.min(max_bytes)));
    if rest.is_empty() {
        return text.to_owned();
    }
    format!("{}\n… {}. {SEE_MORE}", kept.trim_end(), count(rest.lines().count(), "more line"))
}

/// Where the rest of a bounded view can be found.
pub const SEE_MORE: &str =
    "To get all of it, save the program as a file and run `cutaway show VIEW FILE ...` in a terminal.";

/// The pairs of digits in a string of hexadecimal.
pub fn hex_pairs(hex: &str) -> Vec<&str> {
    (0..hex.len() / 2).filter_map(|index| hex.get(2 * index..2 * index + 2)).collect()
}
