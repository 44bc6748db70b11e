//! All the stages of one function together, for files.

use crate::{Deopts, Emit, Feedback, Inlining, Parse, Passes, Regalloc, Reloc, records};

records! {
    /// Every stage of one function, from which `hydrogen.cfg`, `code.asm` and `report.html` are written.
    struct Export {
        /// The function's AST.
        parse: Parse,
        /// Its current feedback.
        feedback: Feedback,
        /// Its optimizations and those that inlined it, oldest first; then a trial compile if it has none of its own.
        /// A function that the optimizer refuses by its syntax has none at all.
        compilations: Vec<ExportedCompilation>,
        /// The deopts of those optimizations.
        deopts: Deopts,
    }

    /// The stages of one optimization.
    struct ExportedCompilation {
        /// The optimized function's AST.
        #[serde(default)]
        parse: Parse,
        /// Its feedback when it was compiled.
        #[serde(default)]
        feedback: Feedback,
        /// The graph after each pass.
        #[serde(with = "crate::packed")]
        passes: Passes,
        /// The inlining tree.
        inlining: Inlining,
        /// The low-level instructions and their intervals.
        regalloc: Regalloc,
        /// The relocation stream.
        reloc: Reloc,
        /// The machine code.
        emit: Emit,
        /// The kind of dependency that broke, if one has.
        invalidation: Option<String>,
    }
}
