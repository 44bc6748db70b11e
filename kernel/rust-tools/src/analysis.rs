//! What rust-analyzer gets to read.
//!
//! Before its first cell, evcxr has rust-analyzer expand the macros of every crate that the cell depends on. The
//! standard library would take half a minute, and serde and petgraph ten seconds more. Completion needs only our own
//! libraries, so the others are hidden. rustc still sees them all.

use std::io;
use std::path::Path;
use std::process::Command;

/// Crates that the libraries use, but whose macros make nothing that a cell would complete.
const UNREAD: [&str; 4] = ["petgraph", "serde", "serde_json", "strum"];
/// Set only for the cargo that rust-analyzer runs, since evcxr gives its own a `RUSTFLAGS` of its own.
const ANALYSIS: &str = "cutaway_analysis";

/// Sets the environment of a host that keeps to the folder `private`.
pub fn restrict(host: &mut Command, private: &Path) -> io::Result<()> {
    let no_sources = private.join("no-sources");
    std::fs::create_dir_all(no_sources.join("core"))?;
    host.env("RUST_SRC_PATH", no_sources).env("RUSTFLAGS", format!("--cfg {ANALYSIS}"));
    Ok(())
}

/// A library's manifest, in which the [`UNREAD`] are dependencies only when it is compiled.
pub fn restricted_manifest(manifest: &str) -> String {
    let mut table = "";
    let (unread, kept): (Vec<&str>, Vec<&str>) = manifest.lines().partition(|&line| {
        if line.starts_with('[') {
            table = line;
        }
        table == "[dependencies]" && line.split(['.', ' ']).next().is_some_and(|name| UNREAD.contains(&name))
    });
    format!("{}\n[target.'cfg(not({ANALYSIS}))'.dependencies]\n{}\n", kept.join("\n"), unread.join("\n"))
}
