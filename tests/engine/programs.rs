//! Every `NAME.js` under `tests/programs` must print its `NAME.out`, whatever the engine is told to do.
//!
//! `tests/run.py` runs these twice: on the build with assertions, and on the release build that users get.

use std::path::{Path, PathBuf};
use std::process::Command;

fn programs() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let files =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let is_program = |path: &PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        Some("js") => true,
        // The others are only imported.
        Some("mjs") => path.with_extension("out").exists(),
        _ => false,
    };
    files.filter(is_program).collect()
}

/// Another build to test, in place of the one that Cargo made for these tests.
pub fn release_build() -> Option<PathBuf> {
    std::env::var_os("CUTAWAY_BINARY").map(PathBuf::from)
}

/// `CUTAWAY_PROGRAM=part-of-a-path` picks some of them.
fn all_print_their_output(flags: &[&str]) {
    print_their_output(&std::env::var("CUTAWAY_PROGRAM").unwrap_or_default(), flags);
}

fn print_their_output(wanted: &str, flags: &[&str]) {
    let chosen: Vec<_> =
        programs().into_iter().filter(|path| path.to_string_lossy().contains(wanted)).collect();
    assert!(!chosen.is_empty());
    let mut failures = Vec::new();
    for program in chosen {
        let expected =
            std::fs::read_to_string(program.with_extension("out")).expect("each program has its output");
        let mut command = Command::new(release_build().unwrap_or(env!("CARGO_BIN_EXE_cutaway").into()));
        command
            .current_dir(program.parent().unwrap())
            .arg("run")
            .args(flags)
            .arg(program.file_name().unwrap());
        let done = command.output().unwrap();
        let printed = String::from_utf8_lossy(&done.stdout);
        if printed != expected || !done.status.success() {
            let difference =
                printed.lines().zip(expected.lines()).enumerate().find(|(_, (got, want))| got != want);
            let said = String::from_utf8_lossy(&done.stderr);
            failures.push(format!(
                "{}: {}; (line, (got, wanted)): {difference:?}\n{said}",
                program.display(),
                done.status
            ));
        }
    }
    assert!(failures.is_empty(), "with {flags:?}:\n{}", failures.join("\n"));
}

macro_rules! modes {
    ($($name:ident: $($flag:literal)*;)*) => {$(
        #[test]
        fn $name() {
            all_print_their_output(&[$($flag),*]);
        }
    )*};
}

modes! {
    by_default: ;
    in_baseline_code: "--no-opt";
    optimized_early: "--stress-opt";
    optimized_at_once: "--always-opt";
    with_frequent_collections: "--stress-opt" "--stress-gc" "1000";
    simulated: "--simulate";
}

#[test]
fn with_four_registers() {
    for folder in ["traps", "backend"] {
        print_their_output(
            &format!("{folder}{}", std::path::MAIN_SEPARATOR),
            &["--stress-opt", "--registers", "4"],
        );
    }
}

/// Each failure costs a compilation, and those are slow in a build with assertions.
#[test]
fn with_failing_guards() {
    let period = if release_build().is_some() { "7" } else { "4999" };
    all_print_their_output(&["--stress-opt", "--stress-deopt", period]);
}

#[test]
fn the_traps_with_frequent_collections_as_in_a_browser() {
    print_their_output("traps", &["--browser-gc", "--stress-opt", "--stress-gc", "200"]);
}
