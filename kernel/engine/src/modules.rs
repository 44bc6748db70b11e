//! Running a module that is named on the command line or by `%run`, and the modules that a cell imports.

use report::ScriptError;
use runtime::heap::{Gc, Rooted};
use runtime::modules::{FileReader, Module, path_of_import};
use syntax::ast::Script;

use crate::Engine;
use crate::event_loop::Occasion;

/// Whether the file of this name is run as a module. One that is imported always is.
pub(crate) fn is_module(name: &str) -> bool {
    name.ends_with(".mjs")
}

/// The files that the text of `importer` may import, found without parsing it: its strings that look like their paths.
/// This is for a front end that has to fetch files before any code runs.
pub fn possible_imports(importer: &str, text: &str) -> Vec<String> {
    let is_script = |piece: &&str| [".mjs", ".js", ".json"].iter().any(|ending| piece.ends_with(ending));
    let pieces = text.split(['"', '\'', '`']).filter(is_script);
    pieces.filter(|piece| !piece.contains('\n')).filter_map(|piece| path_of_import(importer, piece)).collect()
}

impl Engine<'_> {
    /// Where imported files come from. Without this, there are none.
    pub fn set_file_reader(&mut self, reader: FileReader) {
        self.rt.file_reader = Some(reader);
    }

    fn evaluate_module(&mut self, module: Gc<Module>, occasion: Occasion) -> Result<(), ScriptError> {
        let promise = self.rt.evaluate_module(module).map_err(|thrown| self.uncaught(thrown))?;
        self.wait_for(promise, module.code(), occasion).map(drop)
    }

    /// In a notebook it runs each time that it is asked to, and its named exports become globals.
    pub(crate) fn run_module(
        &mut self,
        name: &str,
        text: &str,
        occasion: Occasion,
    ) -> Result<(), ScriptError> {
        let is_in_notebook = occasion == Occasion::Cell;
        let module = self.rt.load_main_module(name, text, is_in_notebook);
        let module = Rooted::new(module.map_err(|thrown| self.uncaught(thrown))?);
        self.evaluate_module(*module, occasion)?;
        if is_in_notebook {
            self.rt.import_all_into_cell(*module).map_err(|thrown| self.uncaught(thrown))?;
        }
        Ok(())
    }

    /// Runs the modules that a cell imports, one after the other, and gives it the names that it has asked for.
    pub(crate) fn run_imports(&mut self, cell: &Script) -> Result<(), ScriptError> {
        let (source, imports) = (&cell.function.source, &cell.imports);
        let modules =
            self.rt.load_modules(source, &imports.requests).map_err(|thrown| self.uncaught(thrown))?;
        self.rt.import_into_cell(source, imports, &modules, false).map_err(|thrown| self.uncaught(thrown))?;
        modules.iter().try_for_each(|&module| self.evaluate_module(module, Occasion::Cell))?;
        self.rt.import_into_cell(source, imports, &modules, true).map_err(|thrown| self.uncaught(thrown))
    }
}
