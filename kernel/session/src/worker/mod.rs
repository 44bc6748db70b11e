//! The worker: a process that holds the engine, so that miscompiled code can crash without ending the kernel.
//!
//! [`serve`] is the worker's side of the [`protocol`], and [`Worker`] the kernel's.

mod process;
pub mod protocol;

pub use self::process::{Context, Lost, Passes, Worker, WorkerOptions};
