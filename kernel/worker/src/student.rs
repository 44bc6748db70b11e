//! The worker's side of a student's JavaScript functions: sending one to another worker, and telling of changes.

use engine::Engine;
use messages::{Notice, Stream};
use report::Problem;

use crate::Link;

/// The JSON of the function's parcel, if JavaScript has a function of this name.
pub fn pack(engine: &mut Engine, name: &str) -> Result<Option<String>, Problem> {
    let parcel = engine.has_student_function(name).then(|| engine.pack_function(name)).transpose()?;
    Ok(parcel.map(|parcel| serde_json::to_string(&parcel).expect("a parcel is plain data")))
}

/// Says so, if a cell has changed a function that is part of the compiler.
pub fn announce_changes(engine: &mut Engine, link: &dyn Link) {
    let names = engine.take_changed_functions();
    if !names.is_empty() {
        let news = format!("The compiler now uses the new definition of `{}`.\n", names.join("` and `"));
        link.notify(Notice::Output(Stream::Stdout, news));
    }
}
