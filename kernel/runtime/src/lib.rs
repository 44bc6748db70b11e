//! Everything that running JavaScript needs: values, the heap, shapes, inline caches, stubs, frames, the
//! unwinder and the deoptimizer.
//!
//! This crate must not know the compilers: it reaches them through [`Compilers`]. Nor does it know the
//! standard library, beyond making the empty prototypes that `builtins` fills in.
//!
//! Each folder is a layer that imports only from those before it: `platform`, `math`, `heap`, `objects`, `jobs`,
//! `modules`, `feedback`, `code`, `stubs`, `execution`, `isolation`. Whatever uses `unsafe` says why, in an `expect(unsafe_code)`.
//! docs/runtime.md is the introduction, and lists what is trusted.
#![deny(unsafe_code)]
#![warn(missing_docs)]

// `#[derive(Trace)]` names this crate as others do, so no module can have that name.
extern crate self as runtime;

pub mod code;
mod collection;
pub mod execution;
pub mod feedback;
pub mod heap;
mod isolation;
pub mod jobs;
pub mod math;
pub mod modules;
pub mod objects;
pub mod platform;

pub mod stubs;
#[path = "runtime.rs"]
mod world;

pub use world::{Compilers, Output, Runtime, RuntimeOptions, Stream};
