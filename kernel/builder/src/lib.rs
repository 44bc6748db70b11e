//! The typed AST to an SSA graph, with inlining.
