//! A processor in software, for the instructions that the assembler emits. It runs the very bytes that native
//! execution would, on the same heap, so it can count and watch them, and stand in where the host is not x86-64.
//!
//! Each instruction is decoded once, by iced-x86, into an `Op` (`decode.rs`), and kept beside those that follow it
//! (`runs.rs`). After that a step is one `match` (`execute.rs`), of which the common `forms.rs` have their own copies.
//!
//! The simulator never calls out. When the pc leaves the code region, [`Simulator::run`] returns; its owner
//! performs the runtime call, and runs it again. So a runtime call may itself enter generated code.

mod address_bits;
mod cpu;
mod decode;
mod execute;
mod float;
mod forms;
mod integer;
#[allow(unsafe_code)]
mod memory;
mod runs;
mod step;

use std::fmt;
use std::ops::Range;

pub use address_bits::AddressBits;
pub use cpu::{Cpu, Flags};
use forms::{Leaving, run_straight};
use memory::Memory;
pub use memory::{Access, AddressSpace, PAGE_SIZE};
use runs::Runs;

/// Why [`Simulator::run`] returned without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The pc is outside the code region: a call into the runtime, or the return from the outermost frame.
    LeftCode,
    /// The given number of instructions has run, or a watcher has held the next one back.
    Paused,
}

/// What a real processor would have trapped on. The instruction at `pc` has not been counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The address of the instruction.
    pub pc: u64,
    /// What it did wrong.
    pub cause: Cause,
}

/// The ways in which an instruction can fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An instruction that the assembler never emits: its bytes and its text.
    UnknownInstruction(String),
    /// A load or store outside the [`AddressSpace`].
    WildAddress(u64, Access),
    /// A 16-byte operand that is not aligned to 16 bytes.
    Misaligned(u64),
    /// A division by zero, or a quotient that does not fit.
    Division,
    /// `int3` or `ud2`.
    Trap,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::UnknownInstruction(text) => write!(formatter, "unknown instruction {text}"),
            Cause::WildAddress(address, Access::Read) => {
                write!(formatter, "read of wild address {address:#x}")
            }
            Cause::WildAddress(address, Access::Write) => {
                write!(formatter, "write to wild address {address:#x}")
            }
            Cause::Misaligned(address) => {
                write!(formatter, "16-byte operand at unaligned address {address:#x}")
            }
            Cause::Division => formatter.write_str("integer division by zero, or its quotient overflowed"),
            Cause::Trap => formatter.write_str("reached code that should be unreachable"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at pc {:#x}", self.cause, self.pc)
    }
}

impl std::error::Error for Fault {}

/// A processor in software. It executes the bytes that a real one would, on the same memory, and counts them.
pub struct Simulator {
    /// The registers and flags, which the caller may change between runs.
    pub cpu: Cpu,
    /// How many instructions have run.
    pub executed: u64,
    code: Range<u64>,
    runs: Runs,
    memory: Memory,
}

impl Simulator {
    /// A simulator for code within the addresses `code`.
    pub fn new(code: Range<u64>, space: AddressSpace) -> Simulator {
        Simulator {
            cpu: Cpu::default(),
            executed: 0,
            code,
            runs: Runs::default(),
            memory: Memory::new(space),
        }
    }

    /// Executes from `cpu.pc` until it leaves the code region, for at most `limit` instructions.
    pub fn run(&mut self, limit: u64) -> Result<Stop, Fault> {
        self.run_watched(limit, |_, _| true)
    }

    /// The same, but `may_run` is asked before each instruction, with its offset in the code region. Each watcher
    /// gets a copy of the loop to itself, so [`Simulator::run`] pays nothing for the others.
    pub fn run_watched(
        &mut self,
        limit: u64,
        mut may_run: impl FnMut(usize, &Cpu) -> bool,
    ) -> Result<Stop, Fault> {
        let mut remaining = limit;
        let outcome = loop {
            let Simulator { cpu, code, runs, memory, .. } = self;
            let leaving = follow_jumps(runs, code.start, cpu, memory, &mut remaining, &mut may_run);
            let pc = cpu.pc;
            match leaving {
                Leaving::Fault(cause) => break Err(Fault { pc, cause: *cause }),
                Leaving::Held => break Ok(Stop::Paused),
                _ if !code.contains(&pc) => break Ok(Stop::LeftCode),
                _ if remaining == 0 => break Ok(Stop::Paused),
                _ => {}
            }
            if let Err(cause) = runs.translate(memory, code, (pc - code.start) as usize) {
                break Err(Fault { pc, cause });
            }
        };
        self.executed += limit - remaining;
        outcome
    }

    /// Must be told of every change to code bytes, or the old instructions go on running.
    pub fn code_changed(&mut self, addresses: Range<u64>) {
        self.runs.invalidate(self.offsets(addresses));
    }

    /// Must be told when memory may have been given back to the system: pages are checked only once.
    pub fn memory_released(&mut self) {
        self.memory.forget_pages();
    }

    /// How often each instruction in `addresses` has run, as (offset from their start, count), in order.
    /// Those that never ran are left out. Counts survive patching.
    pub fn heat(&self, addresses: Range<u64>) -> Vec<(usize, u64)> {
        self.runs.heat(self.offsets(addresses))
    }

    /// Sets the counts of the instructions at these addresses back to zero.
    pub fn clear_heat(&mut self, addresses: Range<u64>) {
        self.runs.clear_heat(self.offsets(addresses));
    }

    fn offsets(&self, addresses: Range<u64>) -> Range<usize> {
        let offset =
            |address: u64| (address.clamp(self.code.start, self.code.end) - self.code.start) as usize;
        offset(addresses.start)..offset(addresses.end)
    }
}

/// Goes from run to run, until an instruction is not there, or cannot or must not be executed. `cpu.pc` is then its address.
#[inline(never)]
fn follow_jumps(
    runs: &Runs,
    code_start: u64,
    cpu: &mut Cpu,
    memory: &mut Memory,
    limit: &mut u64,
    may_run: &mut impl FnMut(usize, &Cpu) -> bool,
) -> Leaving {
    let (mut pc, mut remaining) = (cpu.pc, *limit);
    let leaving = loop {
        let Some(ahead) = runs.starting_at(pc.wrapping_sub(code_start)) else { break Leaving::End };
        let allowed = &ahead[..remaining.min(ahead.len() as u64) as usize];
        let (left, leaving) = run_straight(allowed, cpu, memory, may_run);
        let count = allowed.len() - left;
        ahead[0].add_flow(1);
        ahead[count].add_flow(-1);
        remaining -= count as u64;
        if let Leaving::Jump(target) = leaving {
            pc = target;
            continue;
        }
        pc = code_start + u64::from(ahead[count].offset);
        if count == 0 || !matches!(leaving, Leaving::End) {
            break leaving;
        }
    };
    (cpu.pc, *limit) = (pc, remaining);
    leaving
}
