//! The files that the binary carries: the course, its exercises and the kernelspec. `build.rs` lists them.

use session::{Exercises, Script};

use crate::Error;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub fn exercises() -> Result<Exercises, Error> {
    let script = |&(path, bytes): &(&str, &[u8])| Script {
        path: path.into(),
        text: String::from_utf8_lossy(bytes).into(),
    };
    Ok(Exercises::from_scripts(EXERCISES.iter().map(script))?)
}
