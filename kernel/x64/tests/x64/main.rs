//! The assembler against iced-x86's decoder, and the simulator against the processor.

mod control;
mod editing;
mod encoding;
mod forms;
mod listing;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod native;
mod simulator;
