//! What the sweep decided and why, for `%regalloc --steps`. It keeps a log only if it is given one.

use std::collections::BTreeSet;

use super::{Interval, Point, Register, Virtual};

/// Why a register would save a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The value is in it at the end of a block that jumps here.
    Predecessor,
    /// The value flows into this phi, which has it.
    Phi(Virtual),
    /// The value is a phi or flows into one, and this input of that phi has it.
    PhiInput(Virtual),
    /// This input of the instruction that defines the value has it.
    Input(Virtual),
    /// The value is in it at the top of the loop.
    LoopHeader,
    /// An instruction at this point insists on it.
    Fixed(Point),
}

/// Why a piece is on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A call would destroy its register. Paths that go round the call may still have it in one.
    Call,
    /// No register is to spare for it, or it has not wanted one yet.
    Shortage,
}

/// Where a piece on the stack asks for a register again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reload {
    /// Just before the instruction that wants it.
    BeforeUse,
    /// Before the loop that wants it.
    BeforeLoop,
    /// At a block that is also reached by a path on which it kept its register.
    AtJoin,
}

/// What it would take to get one register, under rule 3.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A call, or an instruction that insists on it, would take it back before the piece is used.
    Reserved,
    /// This very instruction needs its holder in it.
    Needed(Virtual),
    /// Its holder would have to go, whose next use counts as this far ahead.
    WantedIn(Virtual, u64),
    /// Nothing.
    None,
}

/// One decision about one piece.
#[derive(Clone, Debug)]
pub enum Decision {
    /// Rule 1: it takes a register that saves a move.
    Hinted {
        /// That register.
        register: Register,
        /// How it saves one.
        hint: Hint,
    },
    /// Rules 1 and 2: it takes the register that is free for longest.
    Free {
        /// That register.
        register: Register,
        /// The call that ends the need for it, if the piece meets one.
        call: Option<Point>,
        /// Where it is wanted by another, if that is before the piece ends or meets a call.
        until: Option<Point>,
        /// The piece that has it from there. With none, an instruction insists on it.
        next_holder: Option<Virtual>,
        /// A register that would have saved a move, but is not free for long enough.
        refused_hint: Option<Register>,
        /// An earlier one that is as free, but that a loop's phi hopes to have back.
        promised: Option<Register>,
    },
    /// It takes no register, since a call comes before any use.
    Idle {
        /// That call.
        call: Point,
    },
    /// Rule 3: no register is free, so the next uses are compared.
    Contest {
        /// Each register of its class.
        obstacles: Vec<(Register, Obstacle)>,
        /// How far ahead its own next use counts as. With none, this instruction needs it in a register.
        own: Option<u64>,
        /// The register that it gets. With none, it is the one to give way.
        won: Option<Register>,
    },
    /// It takes the register that it has won.
    Takes(Register),
    /// It is cut here, and the rest waits for some other register.
    Split {
        /// The register that it loses.
        register: Register,
        /// Where the rest starts.
        at: Point,
    },
    /// It leaves its register for the stack.
    Spill {
        /// The register that it loses.
        register: Register,
        /// Where it does.
        at: Point,
        /// Where it would have had to. If that is later, it has been moved to before a loop.
        latest: Point,
        /// Why.
        cause: Cause,
    },
}

/// Where a piece is, as far as the sweep has decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The sweep has yet to come to it.
    Waiting,
    /// It has this register.
    Register(Register),
    /// It is on the stack, or in its home.
    Memory,
}

/// The pieces of one interval at one moment: the start of each, and its standing.
pub type Pieces = Vec<(Point, Standing)>;

/// A decision, and what it left.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where the sweep is.
    pub now: Point,
    /// Whose piece it is about.
    pub value: Virtual,
    /// What was decided.
    pub decision: Decision,
    /// If that left a piece on the stack: where it asks for a register again, unless it never does.
    pub reload: Option<(Point, Reload)>,
    /// The value's pieces afterwards.
    pub pieces: Pieces,
}

/// The record of one sweep.
#[derive(Default)]
pub struct Log {
    /// The pieces of each value that is live anywhere, before the sweep starts.
    pub start: Vec<(Virtual, Pieces)>,
    /// In order.
    pub entries: Vec<Entry>,
    /// The sweep's queue, in a form that can be searched.
    pub(super) waiting: BTreeSet<(Point, Virtual)>,
    pub(super) now: Option<Point>,
}

impl Log {
    pub(super) fn pieces(&self, value: Virtual, interval: &Interval) -> Pieces {
        let standing = |start: Point| match self.waiting.contains(&(start, value)) {
            true => Standing::Waiting,
            false => Standing::Memory,
        };
        let pieces = interval.pieces.iter();
        pieces
            .map(|piece| (piece.start, piece.register.map_or(standing(piece.start), Standing::Register)))
            .collect()
    }
}
