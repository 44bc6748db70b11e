//! What `%parse --steps` knows besides its sentences: each stage's product, and the step that made each part.

use crate::records;

records! {
    /// From text to the finished AST.
    struct Parsing {
        /// The steps at which the tree as written, the rewriting, the scopes and the numbering begin.
        chapters: [u32; 4],
        /// For each step, the text that it is about, from its start to just past its end.
        extents: Vec<(u32, u32)>,
        /// What sort of token each of the first steps has cut.
        tokens: Vec<String>,
        /// The tree as written, in preorder.
        written: Vec<WrittenNode>,
        /// For each step of the rewriting, the index of the written node that it rewrote.
        rewritten: Vec<Option<u32>>,
        /// For each node of the core AST.
        histories: Vec<NodeHistory>,
        /// The scopes, each followed by its variables.
        scopes: Vec<TableRow>,
        /// The feedback vector's slots.
        slots: Vec<TableRow>,
    }

    /// A node of the parser's tree.
    struct WrittenNode {
        /// The index of its parent.
        parent: Option<u32>,
        /// Its kind, such as `ForOfStatement`.
        kind: String,
        /// Its operator, or the text of a leaf; or empty.
        detail: String,
        /// The step that completes it.
        step: u32,
    }

    /// How a node of the core AST came to be what it is.
    struct NodeHistory {
        /// The step that made it.
        made: u32,
        /// Its kind until it was numbered.
        kind: String,
        /// Its detail until then.
        detail: String,
        /// The step that found a home for its variable or global.
        housed: Option<u32>,
        /// The step that gave it its id and slot.
        numbered: u32,
    }

    /// A row of a table that grows.
    struct TableRow {
        /// The step that adds it.
        step: u32,
        /// What it is about.
        name: String,
        /// What was decided about that; none for a heading.
        decided: Option<String>,
    }
}
