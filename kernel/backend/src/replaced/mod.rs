//! The back end's side of a student's allocator and peephole optimizer: its own structures as the plain data of
//! [`parts`], the answers as its own structures again, and the words for the rules that an answer can break.

pub mod allocator;
mod liveness;
pub mod peephole;
mod rewriting;
