//! Questions to the engine: one variant for each view, with that view's options.
//!
//! A `function` is any name or dotted path, or the name of an inner function.

use serde::{Deserialize, Serialize};

use crate::{Tier, choices};

/// Which optimized code stages 3 to 5 show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    /// The installed code, or a trial compile if there is none.
    #[default]
    Current,
    /// `--opt last`: the latest optimization, even if it was discarded.
    Last,
    /// `--opt ID`.
    Id(u32),
}

choices! {
    /// How `%graph` draws a graph.
    enum GraphForm {
        /// Blocks, and the jumps between them.
        ControlFlow = "cfg",
        /// The dominator tree.
        Dominators = "dominators",
        /// Values, and the uses between them.
        DataFlow = "dataflow",
    }
}

/// A view, and its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum Request {
    /// `%parse f [--steps]`.
    Parse {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Whether to show the parser at work.
        #[serde(default)]
        steps: bool,
    },
    /// `%feedback f [--raw] [--typed]`.
    Feedback {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Whether to add the words of the vector and its metadata.
        raw: bool,
        /// Whether to add the typed AST.
        typed: bool,
    },
    /// `%graph f [--opt ID] [--after PASS|all] [--form FORM] [--states] [--steps]`.
    Graph {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
        /// The last pass to have run, or `all`; none for the graph as built.
        after: Option<String>,
        /// Which edges to draw.
        form: GraphForm,
        /// Whether to show frame states.
        states: bool,
        /// Whether to show the builder at work.
        #[serde(default)]
        steps: bool,
    },
    /// `%passes f [--opt ID]`.
    Passes {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
    },
    /// `%inlining f [--opt ID]`.
    Inlining {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
    },
    /// `%regalloc f [--opt ID] [--steps]`.
    Regalloc {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
        /// Whether to record the scan.
        steps: bool,
    },
    /// `%reloc f [--opt ID] [--tier TIER] [--bytes] [--mask MODES] [--move DELTA] [--steps]`.
    Reloc {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
        /// Whose code to show; none for the optimizer's.
        tier: Option<Tier>,
        /// Whether to show the bytes alone, to be decoded by hand.
        bytes: bool,
        /// The names of the modes to show; empty for all.
        mask: Vec<String>,
        /// Relocates a copy of the code by so many bytes, and shows what changed.
        move_by: Option<i64>,
        /// Whether to record the writer.
        steps: bool,
    },
    /// `%emit f [--opt ID] [--tier TIER]`.
    Emit {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// Which of its optimizations to show.
        opt: Which,
        /// Whose code to show; none for the optimizer's.
        tier: Option<Tier>,
    },
    /// `%deopts [f]`.
    Deopts {
        /// Only those of this function, and of code that it was inlined into; none for all.
        function: Option<String>,
        /// Only those whose reason is this, or has these words.
        #[serde(default)]
        reason: Option<String>,
    },
    /// `%shapes [EXPR]`; runs the expression.
    Shapes {
        /// JavaScript that gives the values to show; none for all the shapes in use.
        expression: Option<String>,
    },
    /// `%heap [EXPR] [--collect] [--steps]`; runs the expression.
    Heap {
        /// JavaScript that gives the value whose holders to show.
        expression: Option<String>,
        /// Whether to collect first.
        collect: bool,
        /// Whether to record the marking.
        steps: bool,
    },
    /// `%timeline [f]`.
    Timeline {
        /// Only this function and its callbacks; none for all.
        function: Option<String>,
    },
    /// `%diff f [A B]`.
    Diff {
        /// The function's name or dotted path, as it was typed.
        function: String,
        /// The two optimizations to compare; none to leave the choice to the engine.
        opt_ids: Option<(u32, u32)>,
    },
    /// `%bench EXPR`; runs the expression.
    Bench {
        /// JavaScript, which is evaluated many times in each tier.
        expression: String,
    },
    /// `%profile EXPR`; runs the expression.
    Profile {
        /// JavaScript, which is evaluated once.
        expression: String,
    },
    /// `%step EXPR [--limit N]`; runs the expression.
    Step {
        /// JavaScript, which is evaluated once.
        expression: String,
        /// The most instructions to record; none for the default.
        limit: Option<u32>,
    },
    /// `%pipeline`.
    Pipeline,
    /// `%export f DIR`: the records, from which the caller writes the files.
    Export {
        /// The function's name or dotted path, as it was typed.
        function: String,
    },
    /// `%help [TOPIC]`, for what the engine knows: opcodes, passes, relocation modes and reasons.
    Help {
        /// The term to explain; none for the list of them.
        topic: Option<String>,
    },
}

impl Request {
    /// Whether the view changes anything, by running an expression or by collecting.
    pub fn has_effects(&self) -> bool {
        self.expression().is_some() || matches!(self, Request::Heap { collect: true, .. })
    }

    /// The expression that the view runs.
    pub fn expression(&self) -> Option<&str> {
        use Request::*;
        match self {
            Shapes { expression } | Heap { expression, .. } => expression.as_deref(),
            Bench { expression } | Profile { expression } | Step { expression, .. } => Some(expression),
            Parse { .. }
            | Feedback { .. }
            | Graph { .. }
            | Passes { .. }
            | Inlining { .. }
            | Regalloc { .. }
            | Reloc { .. }
            | Emit { .. }
            | Deopts { .. }
            | Timeline { .. }
            | Diff { .. }
            | Pipeline
            | Export { .. }
            | Help { .. } => None,
        }
    }
}
