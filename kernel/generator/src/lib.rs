//! Seeded random JavaScript programs, made to catch an optimizer out.
//!
//! A program defines a few classes and functions, calls them with well-behaved values until they are hot, and
//! then surprises them: an overflow, a -0, a new shape, a replaced method, a hole. It prints all that it
//! computes, always ends, and prints the same in any correct engine. So two runs that differ prove a bug, and
//! [`Program::shrink`] cuts the program down to the few lines that show it.
//!
//! A [`Pattern`] does the same for the matcher of regular expressions.
//!
//! This crate knows no engine: it makes text, and is told whether a text fails.
//!
//! ```
//! let program = generator::Program::generate(7);
//! let smallest = program.shrink(|source| source.contains("function twice"));
//! assert_eq!(smallest.to_string(), "function twice(n) {\n  return n * 2;\n}\n");
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod composition;
mod coroutine;
mod dynamic;
mod expression;
mod grammar;
mod library;
mod pattern;
mod random;
mod scope;
mod shrink;
mod statement;
mod tree;
mod value;
mod ways;
mod world;

use std::fmt;

pub use pattern::{Edition, Pattern};

/// A JavaScript program; `to_string()` gives its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program(tree::Node);

impl Program {
    /// The same seed gives the same program on every machine.
    pub fn generate(seed: u64) -> Program {
        Program(scope::ProgramWriter::new(seed).program())
    }

    /// A program that still `fails`, and of which no one statement can be removed nor expression simplified.
    /// `fails` may be given source that throws or does not parse. To stop early, let it answer `false`.
    pub fn shrink(&self, mut fails: impl FnMut(&str) -> bool) -> Program {
        Program(shrink::shrink(self.0.clone(), &mut fails))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.source())
    }
}
