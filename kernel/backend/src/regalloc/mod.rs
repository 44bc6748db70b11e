//! Linear-scan register allocation, on SSA form and with interval splitting.
//!
//! The blocks are laid out on one line, and each virtual register gets an *interval*: the ranges of that line
//! in which its value is still needed. One sweep from left to right then gives each interval a machine
//! register. When there is none to give, an interval is *split* into pieces, and some piece lives on the stack.
//!
//! | Step | File |
//! |-|-|
//! | What the allocator is given | `program.rs`, `machine.rs` |
//! | Find where each value is live | `intervals.rs` |
//! | The sweep: hand out registers | `scan.rs` |
//! | Where to split, and whom to evict | `policy.rs` |
//! | In place of those two: check a student's places, and add reloads | `given.rs`, `reloads.rs` |
//! | What was decided and why, if anyone asks | `log.rs` |
//! | Give spilled values stack slots | `slots.rs` |
//! | Join the pieces with moves | `resolve.rs`, `parallel.rs` |
//! | Prove the result right | `checker.rs` |
//!
//! This module knows neither what the instructions do nor what the values mean.

mod checker;
#[cfg(test)]
mod examples;
mod given;
#[cfg(test)]
mod given_tests;
mod intervals;
pub mod log;
mod machine;
mod parallel;
mod policy;
mod program;
mod reloads;
mod resolve;
mod scan;
mod slots;
#[cfg(test)]
mod tests;

use oxc_index::IndexVec;

pub use checker::{Fault, FaultKind, check};
pub use given::{Breach, Rule, Unplaced};
pub use intervals::{Interval, Piece, Range};
pub use machine::{Class, Machine, Register};
pub use parallel::Move;
pub use program::{
    Access, Block, BlockIndex, Constraint, Instruction, InstructionIndex, Location, Operand, Phi, Point,
    Program, Virtual, VirtualInfo,
};

/// Where everything went.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// The location of each of [`Program::operands`].
    pub locations: Vec<Location>,
    /// The moves to insert, in the order in which they run.
    pub moves: Vec<(Point, Move)>,
    /// The interval of each virtual register.
    pub intervals: IndexVec<Virtual, Interval>,
    /// How many spill slots the frame needs.
    pub slot_count: u32,
}

impl Allocation {
    /// The moves that run just before an instruction, and those just after it.
    pub fn moves_around(&self, instruction: InstructionIndex) -> [&[(Point, Move)]; 2] {
        let bounds = [Point::gap(instruction), Point::late(instruction), Point::gap(instruction + 1)];
        let [first, middle, end] = bounds.map(|bound| self.moves.partition_point(|(at, _)| *at < bound));
        [&self.moves[first..middle], &self.moves[middle..end]]
    }
}

/// Places every operand of `program`, using only the registers of `machine`.
///
/// # Panics
/// If one instruction needs more of them than there are.
pub fn allocate(program: &Program, machine: &Machine) -> Allocation {
    allocate_with(program, machine, None)
}

/// The same, noting each decision in `log`.
pub fn allocate_with(program: &Program, machine: &Machine, log: Option<&mut log::Log>) -> Allocation {
    let mut lifetimes = intervals::build(program);
    scan::run(program, machine, &mut lifetimes, log);
    let slot_count = slots::assign(program, &mut lifetimes.intervals);
    let (locations, moves) = resolve::run(program, machine, &lifetimes);
    Allocation { locations, moves, intervals: lifetimes.intervals, slot_count }
}
