//! Stage 1: the core AST.

use crate::{Decision, Glossary, Parsing, Source, records};

records! {
    /// `%parse`.
    struct Parse {
        /// The function.
        source: Source,
        /// The tree in preorder; the first node is the function itself.
        nodes: Vec<AstNode>,
        /// Help for node kinds.
        glossary: Glossary,
        /// With `--steps`, how the text became this tree.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<Decision>,
        /// What goes with those.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        parsing: Option<Parsing>,
    }

    /// One node of the core AST.
    struct AstNode {
        /// Its AST id, if its kind has one.
        id: Option<u32>,
        /// The index of its parent in the list.
        parent: Option<u32>,
        /// What it is to its parent, where order alone does not say: `test`, `then`, `callee`; or empty.
        role: String,
        /// Its kind, such as `Binary`.
        kind: String,
        /// Its operator, name or literal value; or empty.
        detail: String,
        /// Where its text starts.
        start: u32,
        /// Just past the end of its text.
        end: u32,
        /// Its feedback vector slot (M2).
        slot: Option<u32>,
        /// Whether baseline code calls a patched stub for it (M1).
        stub: bool,
        /// In a typed AST, what the typing pass attached (M3), such as `Smi × Smi → Smi`.
        feedback: Option<String>,
    }
}
