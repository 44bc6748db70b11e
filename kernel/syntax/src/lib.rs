//! Source text to the core AST: few node kinds, each with an AST id, resolved variables and feedback slots.
//!
//! This crate knows nothing of values, the heap or machine code.
#![forbid(unsafe_code)]

pub mod ast;
mod error;

pub use error::SyntaxError;
