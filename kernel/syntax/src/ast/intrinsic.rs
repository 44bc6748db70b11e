//! Operations that the rewriting needs and the language has no syntax for.

/// Each takes at most four operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `(name, value)`: gives a global `let`, `const`, class or function its first value.
    InitializeGlobal,
    /// `(value)`
    Typeof,
}
