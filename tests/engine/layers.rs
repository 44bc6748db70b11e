//! The source keeps to what docs/architecture.md says of it: the runtime's layers, and the code map.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The runtime's modules, lowest first. Each may import from those before it.
const LAYERS: [&str; 11] = [
    "platform",
    "math",
    "heap",
    "objects",
    "jobs",
    "modules",
    "feedback",
    "code",
    "stubs",
    "execution",
    "isolation",
];

/// What each `crate::` path in the code of a layer begins with, and the file that it is in.
fn imports(layer: &str) -> BTreeSet<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("kernel/runtime/src").join(layer);
    let mut found = BTreeSet::new();
    for entry in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        let Ok(text) = fs::read_to_string(entry.path()) else { continue };
        let file = entry.path().strip_prefix(&folder).unwrap().display().to_string();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for path in line.split("crate::").skip(1) {
                let head: String = path.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
                found.insert((head, file.clone()));
            }
        }
    }
    found
}

#[test]
fn no_layer_of_the_runtime_imports_from_a_higher_one() {
    let mut upward = Vec::new();
    for (height, layer) in LAYERS.iter().enumerate() {
        for (used, file) in imports(layer) {
            if LAYERS[height + 1..].contains(&used.as_str()) {
                upward.push(format!("{layer}/{file} imports {used}"));
            }
        }
    }
    assert_eq!(upward, Vec::<String>::new());
}
