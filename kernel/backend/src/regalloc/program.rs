//! A function as the allocator sees it: blocks of instructions that read and write virtual registers.

use std::fmt;
use std::ops::Range;

use x64::{R10, Reg, XMM15, Xmm};

/// A value that needs a place. Each is written once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Virtual(pub u32);

impl Virtual {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The two register files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    General,
    Double,
}

/// A machine register of either class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u8);

impl Register {
    pub const COUNT: usize = 32;
    /// Never allocated. A move from memory to memory passes through it.
    pub const SCRATCH: Register = Register::general(R10);
    /// Never allocated either.
    pub const DOUBLE_SCRATCH: Register = Register::double(XMM15);

    pub const fn general(register: Reg) -> Register {
        Register(register.code())
    }

    pub const fn double(register: Xmm) -> Register {
        Register(16 + register.code())
    }

    pub fn class(self) -> Class {
        if self.0 < 16 { Class::General } else { Class::Double }
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn operand(self) -> x64::Operand {
        match self.class() {
            Class::General => Reg::from_code(self.0).into(),
            Class::Double => Xmm::from_code(self.0 - 16).into(),
        }
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Register(Register),
    /// A spill slot.
    Slot(u32),
    /// A word that the frame arrived with, this far from rbp. It is only read.
    Frame(i32),
    /// Nowhere: it is this constant, made afresh whenever it is wanted.
    Constant(u32),
}

impl Location {
    pub fn register(self) -> Option<Register> {
        if let Location::Register(register) = self { Some(register) } else { None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Location::Register(Register(code @ ..16)) => Reg::from_code(code).fmt(out),
            Location::Register(Register(code)) => Xmm::from_code(code - 16).fmt(out),
            Location::Slot(slot) => write!(out, "stack:{slot}"),
            Location::Frame(offset) => write!(out, "frame:{offset}"),
            Location::Constant(id) => write!(out, "constant:{id}"),
        }
    }
}

/// A place on the allocator's number line. Each instruction has four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub u32);

impl Point {
    pub const NEVER: Point = Point(u32::MAX);

    /// Before the instruction, where values may change registers.
    pub fn gap(instruction: usize) -> Point {
        Point(4 * instruction as u32)
    }

    /// Where it reads its inputs.
    pub fn early(instruction: usize) -> Point {
        Point::gap(instruction).next()
    }

    /// Where it writes its output, and where a call destroys every register.
    pub fn late(instruction: usize) -> Point {
        Point::early(instruction).next()
    }

    /// After it, where an output leaves the register that the instruction insisted on.
    pub fn after(instruction: usize) -> Point {
        Point::late(instruction).next()
    }

    pub fn next(self) -> Point {
        Point(self.0 + 1)
    }

    pub fn instruction(self) -> usize {
        self.0 as usize / 4
    }

    /// The gap of the instruction that this point belongs to.
    pub fn own_gap(self) -> Point {
        Point::gap(self.instruction())
    }

    /// The gap of the following instruction.
    pub fn next_gap(self) -> Point {
        Point::gap(self.instruction() + 1)
    }
}

/// What an instruction does with an operand, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read before the output is written, so the two may share a register.
    Read,
    /// Still needed after the output is written, or after the call.
    ReadLate,
    Write,
    /// Scribbled on from start to end.
    Temporary,
}

/// Where an operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Register,
    Fixed(Register),
    /// Better in a register, though the instruction can read memory.
    RegisterOrMemory,
    /// The instruction only copies it.
    Anywhere,
    /// Only the deoptimizer would read it, and that can read from anywhere.
    Deopt,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Virtual,
    pub access: Access,
    pub constraint: Constraint,
}

impl Operand {
    /// The point at which the value's own location matters. A fixed operand is a copy, made beside the instruction.
    pub fn point(self, instruction: usize) -> Point {
        match (self.access, self.constraint) {
            (Access::Write, Constraint::Fixed(_)) => Point::after(instruction),
            (_, Constraint::Fixed(_)) => Point::gap(instruction),
            (Access::Read, _) => Point::early(instruction),
            _ => Point::late(instruction),
        }
    }
}

#[derive(Clone, Debug)]
pub struct VirtualInfo {
    pub class: Class,
    /// For a constant or a parameter, which no instruction writes: where it can always be fetched from, and
    /// the block from whose start it may be held in a register.
    pub home: Option<(Location, usize)>,
    /// Inputs of its instruction whose register it would like to take over.
    pub hints: [Option<Virtual>; 2],
}

#[derive(Clone, Debug)]
pub struct Instruction {
    /// Its part of [`Program::operands`]. At most one is written.
    pub operands: Range<usize>,
    /// Whether it destroys every register.
    pub is_call: bool,
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub output: Virtual,
    /// One for each predecessor.
    pub inputs: Vec<Virtual>,
}

/// A block's first instruction has no operands. Nor has its last, unless it branches; and then its successors
/// have no other predecessor. So each edge has a place of its own for moves.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub instructions: Range<usize>,
    pub predecessors: Vec<usize>,
    pub successors: Vec<usize>,
    pub phis: Vec<Phi>,
    /// A guess at how often it runs, for each call of the function.
    pub frequency: f32,
}

impl Block {
    pub fn start(&self) -> Point {
        Point::gap(self.instructions.start)
    }

    pub fn end(&self) -> Point {
        Point::gap(self.instructions.end)
    }

    /// Where values are looked up for the edges that leave it.
    pub fn exit(&self) -> Point {
        Point::after(self.instructions.end - 1)
    }
}

/// Each block comes after its dominators.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub virtuals: Vec<VirtualInfo>,
}

impl Program {
    pub fn add_virtual(&mut self, class: Class, home: Option<(Location, usize)>) -> Virtual {
        self.virtuals.push(VirtualInfo { class, home, hints: [None; 2] });
        Virtual(self.virtuals.len() as u32 - 1)
    }

    /// Makes an instruction of the operands that were pushed since the last one.
    pub fn end_instruction(&mut self, is_call: bool) {
        let first = self.instructions.last().map_or(0, |last| last.operands.end);
        self.instructions.push(Instruction { operands: first..self.operands.len(), is_call });
    }

    pub fn operands_of(&self, instruction: usize) -> &[Operand] {
        &self.operands[self.instructions[instruction].operands.clone()]
    }

    pub fn home(&self, value: Virtual) -> Option<Location> {
        self.virtuals[value.index()].home.map(|(location, _)| location)
    }
}
