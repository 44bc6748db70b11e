//! Users' files. This is the one place that reads them, in whichever encoding their editor chose.

use std::io::Read;
use std::path::{Path, PathBuf};

use report::Report;

/// Far above any script or notebook, but it keeps a mistyped path to a disk image from filling memory.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// The file's text, or a message that names the file and the cause.
pub fn read_text(path: &Path) -> Result<String, String> {
    let cannot = |cause: &dyn std::fmt::Display| format!("cannot read {}: {cause}", path.display());
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| cannot(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(cannot(&format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    decode(&bytes).map_err(|cause| cannot(&cause))
}

/// The files under `folder` with this extension, in a fixed order. Hidden files and folders are left out,
/// and with them Jupyter's checkpoints and the `._` files of macOS. Links are followed.
pub fn find(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, String> {
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let is_wanted = |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension));
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                found.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => match error.path().filter(|path| error.depth() > 0 && path.is_symlink()) {
                // A link to nowhere, or in a circle, spoils nothing else. Whoever reads it is told the cause.
                Some(link) if is_wanted(link) && !is_hidden(link) => found.push(link.to_owned()),
                Some(_) => {}
                None => return Err(format!("cannot read {}: {error}", folder.display())),
            },
        }
    }
    Ok(found)
}

/// Writes the files of an export, and returns a sentence that names them.
pub fn write_export(report: &Report, folder: &Path) -> Result<String, String> {
    let files = if let Report::Export(export) = report { views::export_files(export) } else { Vec::new() };
    std::fs::create_dir_all(folder)
        .and_then(|()| {
            files.iter().try_for_each(|(name, content)| std::fs::write(folder.join(name), content))
        })
        .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    Ok(format!("Wrote {} in {}.", names.join(", "), folder.display()))
}

/// Where Cutaway keeps what it can build again: its own JupyterLab, and the host of Rust cells.
pub fn cache_folder() -> PathBuf {
    path_from_environment("CUTAWAY_CACHE")
        .unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("cutaway"))
}

/// A variable that is set to nothing counts as not set.
pub fn path_from_environment(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("it is UTF-32. Save it as UTF-8".into());
        }
        // Without a byte order mark, UTF-16 shows in the zero half of an ASCII first character.
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8(bytes)?.to_owned(),
    };
    // A lone carriage return ends a line in JavaScript, but excerpts and terminals know only line feeds.
    let lines: Vec<String> =
        text.trim_start_matches('\u{feff}').split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    Ok(lines.join("\r\n"))
}

fn utf8(bytes: &[u8]) -> Result<&str, String> {
    str::from_utf8(bytes).map_err(|error| {
        if bytes.contains(&0) {
            return "it is not a text file".into();
        }
        let (before, after) = bytes.split_at(error.valid_up_to());
        format!(
            "the byte 0x{:02X} at {} is not UTF-8. The file was probably saved as Windows-1252 (\"ANSI\") \
             or another older encoding: save it as UTF-8",
            after[0],
            end_position(&String::from_utf8_lossy(before))
        )
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let broken = |text: &str| format!("its UTF-16 is broken at {}. Save it as UTF-8", end_position(text));
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| broken(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(broken(&text)) }
}

fn end_position(text: &str) -> String {
    let last_line = text.rsplit('\n').next().unwrap_or("").trim_start_matches('\u{feff}');
    format!("line {}, column {}", text.matches('\n').count() + 1, last_line.chars().count() + 1)
}

#[cfg(test)]
mod tests {
    use super::decode;

    const TEXT: &str = "let größe = '😀';\r\n";

    #[test]
    fn every_unicode_form_gives_the_same_text() {
        for text in [TEXT.to_owned(), format!("\u{feff}{TEXT}")] {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).as_deref(), Ok(TEXT));
            }
        }
    }

    #[test]
    fn other_bytes_are_refused_with_cause_and_position() {
        let message = decode(b"1;\nf('caf\xe9')").unwrap_err();
        assert!(
            message.contains("0xE9 at line 2, column 7") && message.contains("Windows-1252"),
            "{message}"
        );
        assert!(decode(b"\xff\xfea\0b").unwrap_err().contains("UTF-16 is broken at line 1, column 2"));
        assert!(decode(b"\x89PNG\0\0").unwrap_err().contains("not a text file"));
    }
}
