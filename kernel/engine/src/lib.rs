//! Joins the runtime and the compilers.
