//! All the stages of one function together, for files.

use crate::{Deopts, Emit, Feedback, Inlining, Parse, Passes, Regalloc, Reloc, records};

records! {
    /// Every stage of one function, from which `hydrogen.cfg`, `code.asm` and `report.html` are written.
    struct Export {
        /// The function's AST.
        parse: Parse,
        /// Its current feedback.
        feedback: Feedback,
        /// Its optimizations, oldest first; or one trial compile if there has been none.
        compilations: Vec<ExportedCompilation>,
        /// The deopts of those optimizations.
        deopts: Deopts,
    }

    /// Stages 3 to 5 of one optimization.
    struct ExportedCompilation {
        /// The graph after each pass.
        passes: Passes,
        /// The inlining tree.
        inlining: Inlining,
        /// The low-level instructions and their intervals.
        regalloc: Regalloc,
        /// The relocation stream.
        reloc: Reloc,
        /// The machine code.
        emit: Emit,
    }
}
