//! Names for generated code in `perf` profiles.
//!
//! With `CUTAWAY_PERF_MAP` set to a path, each piece of code adds a line to that file: its address, its size and
//! its name, as `perf` expects them in `/tmp/perf-PID.map`. `{pid}` in the path stands for the process's id.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

static MAP: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = std::env::var("CUTAWAY_PERF_MAP").ok()?.replace("{pid}", &std::process::id().to_string());
    File::create(&path).inspect_err(|error| eprintln!("cannot write the perf map {path}: {error}")).ok()
});

pub(crate) fn announce(start: u64, size: usize, name: fmt::Arguments) {
    if let Some(mut file) = MAP.as_ref() {
        // A profile with a name missing is no reason to stop the program.
        let _ = file.write_all(format!("{start:x} {size:x} {name}\n").as_bytes());
    }
}
