//! The SSA graph to x86-64.
