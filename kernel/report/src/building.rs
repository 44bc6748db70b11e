//! What `%graph --steps` knows besides its sentences: where the builder was at each step, and its environment.

use crate::{AstNode, records};

records! {
    /// The builder's walk.
    struct Building {
        /// The AST of each distinct function that it entered.
        trees: Vec<Vec<AstNode>>,
        /// For each inlining id, the index of its tree.
        tree_of: Vec<u32>,
        /// One for each step.
        progress: Vec<Progress>,
        /// Each value that a variable or an operand had, in the order in which they got them.
        environment: Vec<Binding>,
    }

    /// How far the builder had got after a step.
    struct Progress {
        /// The function that it was in.
        inlining_id: u32,
        /// The node that it was at, as an index into that function's tree.
        node: u32,
        /// The block that it was filling; none at the end.
        block: Option<u32>,
        /// The older value that the step came upon, if any.
        value: Option<u32>,
        /// The graph had the values whose ids are below this.
        values: u32,
        /// Likewise for blocks.
        blocks: u32,
    }

    /// The value that one place of the environment had for a while.
    struct Binding {
        /// Whose environment it is.
        inlining_id: u32,
        /// Its place there: parameters come first, then locals, then operands.
        index: u32,
        /// The variable's name; none for an operand.
        name: Option<String>,
        /// The id of the value.
        value: u32,
        /// The step that put it there.
        from: u32,
        /// The step that took it away.
        to: Option<u32>,
    }
}
