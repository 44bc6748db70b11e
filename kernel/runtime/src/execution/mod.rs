//! Running generated code: crossing between it and Rust, doing what it leaves to Rust, and rewriting its stack.
//!
//! | File | Job |
//! |-|-|
//! | `entry`, `simulation` | Call generated code, on the processor or the simulator, and take its calls back |
//! | `executor` | Answers what the objects layer asks of this one |
//! | `dispatch` | Finds the function for each request |
//! | `patching`, `ic` | Handle misses, and so make the two kinds of feedback |
//! | `functions`, `intrinsics` | Do the rest of what generated code asks for |
//! | `eval` | Compiles a text while a script runs |
//! | `frames`, `calls`, `stack_text` | Read the stack |
//! | `tiers`, `deoptimizer`, `unwinder`, `transfer` | Change which code runs, and the frames that are running it |

mod calls;
mod deoptimizer;
mod dispatch;
mod entry;
mod eval;
mod executor;
mod frames;
mod functions;
mod ic;
mod interrupt;
mod intrinsics;
mod patching;
mod profiler;
mod simulation;
mod stack_text;
mod tiers;
mod transfer;
mod unwinder;

pub use deoptimizer::{Deopt, DeoptRecords, RebuiltFrame, RebuiltSlot};
pub(crate) use eval::CompiledEval;
pub(crate) use frames::StackFrame;
pub use interrupt::Interrupter;
pub use profiler::{BodyCopy, CallNode, CallTree, Callee, Progress, Recording, Spot, Tally};
pub(crate) use simulation::Simulation;
pub use simulation::{Counters, Observed, Observer};
