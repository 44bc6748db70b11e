//! Why a script cannot run.

use std::fmt;

use crate::ast::Span;

/// The script breaks the grammar, an early rule of the language, or a limit of the engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "SyntaxError: {}", self.message)
    }
}

impl std::error::Error for SyntaxError {}
