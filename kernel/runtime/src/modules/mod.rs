//! Modules. Importing one has three stages, each for the whole graph of modules that it needs:
//!
//! | File | Stage |
//! |-|-|
//! | `load` | Finds, reads and parses each file |
//! | `link` | Works out which variable each imported name means, and makes the modules' contexts |
//! | `evaluate` | Runs them, those that are depended on first |
//!
//! `namespace` has the object of `import * as`, and `import` has `import()` and the imports of a cell. Files come from
//! a [`FileReader`], so nothing here knows a disk.

mod evaluate;
mod import;
mod link;
mod load;
mod namespace;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use syntax::ast::{self, Source, Span};

pub use load::path_of_import;

use crate::Runtime;
use crate::heap::{Context, Gc, HeapStruct, Trace, Value};
use crate::jobs::SavedFrame;
use crate::objects::{ErrorKind, Thrown};

/// A file that has been read.
#[derive(Clone)]
pub struct File {
    /// Its absolute path.
    pub location: String,
    /// Its text.
    pub text: String,
}

/// Reads the file at a path. The error is a message that names the path and the cause.
pub type FileReader = Rc<dyn Fn(&str) -> Result<File, String>>;

/// The text that an error about modules is to point at.
#[derive(Clone, Trace)]
pub struct Place {
    /// The file or cell.
    pub source: Rc<Source>,
    /// The part of it.
    #[trace(plain)]
    pub span: Span,
}

/// One module, from when it has been read.
#[derive(Trace)]
pub struct Module {
    /// What the table of modules knows it by.
    path: String,
    location: String,
    /// What it was made from, to tell whether the file has changed. The source of a JSON module is only a stand-in.
    text: String,
    /// Of its first lowering, which knew nothing of its imports.
    ast: Rc<ast::Module>,
    /// The value of a JSON module.
    json: Option<Value>,
    /// One for each of its requests.
    dependencies: RefCell<Vec<Gc<Module>>>,
    /// Its variables, and its code waiting to run. It has them once it is linked.
    instance: Cell<Option<(Context, SavedFrame)>>,
    /// Its namespace object, in a context of one slot, so that it can be imported as any variable is.
    namespace: Cell<Option<Context>>,
    evaluation: evaluate::Evaluation,
    /// The latest round in which its file was compared with `text`.
    checked_in: Cell<u32>,
}

impl HeapStruct for Module {
    fn describe(&self) -> String {
        format!("module {}", self.path)
    }
}

impl Module {
    /// The call that runs its top level.
    pub fn code(&self) -> SavedFrame {
        self.instance().1
    }

    fn source(&self) -> &Rc<Source> {
        &self.ast.function.source
    }

    fn dependency(&self, request: usize) -> Gc<Module> {
        self.dependencies.borrow()[request]
    }

    fn instance(&self) -> (Context, SavedFrame) {
        self.instance.get().expect("it has been linked")
    }
}

/// The modules of one runtime.
#[derive(Default, Trace)]
pub(crate) struct Modules {
    by_path: BTreeMap<String, Gc<Module>>,
    /// A notebook's files may be edited between its cells, so each cell is a new round.
    round: u32,
    /// How many modules have had to wait for a top-level `await`, which decides the order in which they go on.
    deferred: u32,
    /// The latest error that a module's text was to blame for.
    blamed: Option<(Value, Place)>,
}

impl Runtime {
    fn module_error(&mut self, kind: ErrorKind, message: &str, place: Option<&Place>) -> Thrown {
        let thrown = self.throw_error(kind, message);
        self.modules.blamed = self.exception.pending.zip(place.cloned());
        thrown
    }

    /// The text that is at fault, if this is the latest error in loading or linking a module.
    pub fn place_of_module_error(&self, error: Value) -> Option<&Place> {
        self.modules.blamed.as_ref().filter(|(latest, _)| *latest == error).map(|(_, place)| place)
    }
}
