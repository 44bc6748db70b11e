//! The worker: a process that holds the engine, so that miscompiled code can crash without ending the kernel.
//!
//! [`serve`] is the worker's side of the protocol, and `Worker` the kernel's.

mod check;
mod machine_code;
pub(crate) mod passes;
mod process;
pub(crate) mod protocol;
mod serve;

pub use self::process::WorkerOptions;
pub(crate) use self::process::{Context, Death, Lost, Passes, Worker};
pub use self::serve::{engine_options, serve};
