//! Source text to the core AST.
