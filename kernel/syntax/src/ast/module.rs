//! Modules: what one asks of others, and what it offers them.
//!
//! An exported variable is a slot of its module's context. An imported name is a variable that holds *that context*,
//! so each use reads the exporter's own slot, and sees its latest value.

use std::rc::Rc;

use super::{Function, Span, Text};

/// A file that an `import` or an `export … from` names.
#[derive(Clone, Debug)]
pub struct ModuleRequest {
    /// As it was written, such as `./list.mjs`.
    pub specifier: String,
    /// The keys and values of its `with { … }`.
    pub attributes: Vec<(String, String)>,
    /// The specifier's text.
    pub span: Span,
}

/// One thing that is taken from another module.
#[derive(Clone, Debug)]
pub struct Import {
    /// The index of that module's request.
    pub request: usize,
    /// The name under which that module exports it; none for the whole namespace.
    pub name: Option<Text>,
    /// Where an error about it points.
    pub span: Span,
}

/// All that a module or a cell imports.
#[derive(Debug, Default)]
pub struct Imports {
    /// In the order in which they are evaluated.
    pub requests: Vec<ModuleRequest>,
    /// Each local name, and what it stands for.
    pub names: Vec<(Text, Import)>,
}

/// Where an exported variable is in its module's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportedSlot {
    /// Its place among the slots.
    pub index: u32,
    /// See [`Variable::is_written_once`](super::Variable::is_written_once).
    pub is_written_once: bool,
}

/// What an exported name stands for.
#[derive(Clone, Debug)]
pub enum Export {
    /// A variable of the module itself.
    Own(ExportedSlot),
    /// Something of another's, which it passes on.
    Borrowed(Import),
}

/// A parsed module.
#[derive(Debug)]
pub struct Module {
    /// A call of it makes the context and the hoisted functions, and gives a saved frame whose `Sent` is that context.
    /// Resuming the frame runs the rest.
    pub function: Rc<Function>,
    /// The first slots of its context are for these names, in order.
    pub imports: Imports,
    /// Its exports by name.
    pub exports: Vec<(Text, Export)>,
    /// The requests of its `export *` declarations.
    pub stars: Vec<usize>,
}

impl Module {
    /// The slot of its context that holds `import.meta`.
    pub fn meta_slot(&self) -> u32 {
        self.imports.names.len() as u32
    }
}
