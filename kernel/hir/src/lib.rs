//! The SSA graph, its verifier and its passes.
