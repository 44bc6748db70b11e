//! Files to take away: the two that IRHydra reads, and one page with every stage.

mod code_trace;
mod hydrogen;
mod stages;

use report::{Export, ExportedCompilation, Position, Source};

use crate::draw::frame::Room;
use crate::draw::output::page;
use crate::draw::plain::clip;

/// The files of an export.
pub const EXPORTED_FILES: [&str; 3] = ["hydrogen.cfg", "code.asm", "report.html"];

/// Gives `append` each file's name with its text, in pieces, since the graphs can run to tens of megabytes.
/// It stops, with `None`, if `is_interrupted` says so on the way.
pub fn export(
    export: &Export,
    is_interrupted: &dyn Fn() -> bool,
    append: &mut dyn FnMut(&'static str, &str),
) -> Option<()> {
    let [graphs, code, report] = EXPORTED_FILES;
    append(report, &page(export, &stages::all_stages(export, Room::Export, is_interrupted)?.finish()));
    append(code, &code_trace::write(export));
    hydrogen::write(export, is_interrupted, &mut |text| append(graphs, text))
}

/// The id that joins the two files. A trial compile has none, and takes one that is free in this export.
fn opt_id(export: &Export, compilation: &ExportedCompilation) -> u32 {
    let ids = export.compilations.iter().filter_map(|other| other.emit.code.opt_id);
    compilation.emit.code.opt_id.unwrap_or_else(|| ids.max().map_or(0, |highest| highest + 1))
}

/// Text as V8 dumps it: printable ASCII, with everything else and the backslash escaped. IRHydra reads bytes.
fn escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'\n' | b'\t' | b' '..=b'[' | b']'..=b'~')) => char::from(byte).to_string(),
        Ok(byte) => format!("\\x{byte:02x}"),
        Err(_) => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

/// A description as one line of ASCII, cut at about `limit` characters.
fn ascii(text: &str, limit: usize) -> String {
    // Descriptions have their own escapes already, so their backslashes stay.
    let parts = clip(text, limit).replace('…', "...");
    parts.split('\\').map(escaped).collect::<Vec<_>>().join("\\")
}

/// A function's name in the only characters that IRHydra's patterns accept.
fn plain_name(name: &str) -> String {
    let plain =
        |character: char| if character.is_ascii_alphanumeric() || character == '.' { character } else { '_' };
    if name.is_empty() { "anonymous".to_owned() } else { name.chars().map(plain).collect() }
}

/// Where V8 takes a function's source to start: at the parenthesis before its parameters.
fn start_of_parameters(source: &Source) -> usize {
    source.text.find(['(', '{', '=']).filter(|&at| source.text[at..].starts_with('(')).unwrap_or(0)
}

/// Offsets as V8 counts them: in UTF-16 units, from the start of the parameters.
/// For each inlining, it has the count at each byte of the source.
struct V8Offsets(Vec<Vec<u32>>);

impl V8Offsets {
    fn new(sources: &[Source]) -> V8Offsets {
        let table = |source: &Source| {
            let start = start_of_parameters(source);
            let (mut counts, mut units) = (vec![0; start], 0);
            for character in source.text[start..].chars() {
                counts.extend(std::iter::repeat_n(units, character.len_utf8()));
                units += character.len_utf16() as u32;
            }
            counts.push(units);
            counts
        };
        V8Offsets(sources.iter().map(table).collect())
    }

    fn of(&self, position: Position) -> u32 {
        let counts = self.0.get(position.inlining_id as usize);
        counts.and_then(|counts| counts.get(position.offset as usize)).copied().unwrap_or(0)
    }
}
