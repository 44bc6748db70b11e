//! The relocation stream.
