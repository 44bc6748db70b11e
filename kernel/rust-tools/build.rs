//! Lists the sources that Rust cells are built from on the user's machine, where there is no checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;

/// Each table's name, and its crates.
const TABLES: &[(&str, &[&str])] = &[
    ("HOST", &["rust-host", "rust-protocol"]),
    ("LIBRARIES", &["hir", "parts", "reloc", "rust-cell", "vocabulary"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut source = String::new();
    for (name, crates) in TABLES {
        writeln!(source, "pub const {name}: &[(&str, &str)] = &[")?;
        let parts = crates
            .iter()
            .flat_map(|name| ["Cargo.toml", "Cargo.lock", "src"].map(|part| format!("../{name}/{part}")));
        for part in parts.filter(|part| Path::new(part).exists()) {
            println!("cargo::rerun-if-changed={part}");
            for entry in walkdir::WalkDir::new(&part).sort_by_file_name() {
                let path = entry?.into_path();
                if path
                    .extension()
                    .is_some_and(|extension| ["rs", "toml", "lock"].iter().any(|wanted| extension == *wanted))
                {
                    let relative = path.strip_prefix("..")?.to_string_lossy().replace('\\', "/");
                    let from_here = format!("/../{relative}");
                    writeln!(
                        source,
                        "({relative:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {from_here:?}))),"
                    )?;
                }
            }
        }
        writeln!(source, "];")?;
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("rust_sources.rs"), source)?)
}
