//! Collects the doc comments of the methods that a pass can call, so that `%help` has them without a checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

const SOURCES: &str = "../hir/src";
/// The types whose methods are wanted.
const OWNERS: [&str; 2] = ["Graph", "ControlFlow"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(SOURCES)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|file| file.is_file());
    files.sort();
    let mut table = String::from("&[\n");
    for file in files {
        list_methods(&std::fs::read_to_string(file)?, &mut table)?;
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("documented.rs"), table + "]")?)
}

/// Counts on the layout that rustfmt gives.
fn list_methods(source: &str, table: &mut String) -> std::fmt::Result {
    let (mut owner, mut comment, mut lines) = (None, Vec::new(), source.lines());
    while let Some(line) = lines.next() {
        if line.starts_with("impl") {
            owner = OWNERS.into_iter().find(|owner| line == format!("impl {owner} {{"));
        } else if let Some(text) = line.strip_prefix("    ///") {
            comment.push(text.trim());
        } else if let (Some(owner), Some(start)) = (owner, line.strip_prefix("    pub fn ")) {
            let mut signature = start.to_owned();
            while !signature.ends_with('{') {
                signature += &format!(" {}", lines.next().unwrap_or("{").trim());
            }
            let signature = signature.trim_end_matches([' ', '{']).replace("( ", "(").replace(", )", ")");
            let comment = std::mem::take(&mut comment).join("\n");
            writeln!(
                table,
                "Documented {{ owner: {owner:?}, signature: {signature:?}, comment: {comment:?} }},"
            )?;
        } else if !line.starts_with("    #[") {
            comment.clear();
        }
    }
    Ok(())
}
