//! Register allocation: the low-level instructions, and where each value lives along them.

use crate::{Code, Decision, Position, Representation, choices, records};

choices! {
    /// The kinds of place that a value can be in.
    enum PlaceKind {
        /// A general register.
        General = "general",
        /// A register for doubles.
        Double = "double",
        /// A spill slot.
        Slot = "slot",
        /// A word that the frame arrived with, such as an argument.
        Frame = "frame",
        /// Nowhere: it is a constant, made afresh when it is wanted.
        Constant = "constant",
    }
}

records! {
    /// `%regalloc`.
    struct Regalloc {
        /// The code that was allocated.
        code: Code,
        /// The low-level instructions, in their final order.
        instructions: Vec<LowInstruction>,
        /// The lifetime of each virtual register.
        intervals: Vec<Interval>,
        /// How many stack slots the frame has for spills.
        spill_slots: u32,
        /// With `--steps`: linear scan at work.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<Decision>,
        /// With `--steps`: its state along the way.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scan: Option<Scan>,
    }

    /// The state of linear scan at every step.
    struct Scan {
        /// The text of each instruction before allocation.
        instructions: Vec<String>,
        /// What that text calls each interval.
        names: Vec<String>,
        /// One for each step.
        steps: Vec<ScanStep>,
        /// Every piece that there ever was. Those that last to the end are the intervals' own.
        pieces: Vec<ScanPiece>,
    }

    /// Where one step is. The first and the last have neither part.
    struct ScanStep {
        /// The point that the scan has come to.
        at: Option<u32>,
        /// The index of the interval that it decides on.
        interval: Option<u32>,
    }

    /// A piece of an interval, for as long as it is neither split nor placed anew.
    struct ScanPiece {
        /// The index of its interval.
        interval: u32,
        /// Where it is, with no ranges; none while it waits.
        place: Option<Piece>,
        /// The half-open ranges in which it is live.
        ranges: Vec<(u32, u32)>,
        /// The step that makes it.
        from_step: u32,
        /// The step that replaces it, if one does.
        until_step: Option<u32>,
    }

    /// One instruction as the allocator sees it.
    struct LowInstruction {
        /// Its first point on the allocator's number line, which the intervals share.
        at: u32,
        /// The id of its block.
        block: u32,
        /// What it does, in a word.
        mnemonic: String,
        /// Its mnemonic and operands, with the moves around it.
        text: String,
        /// The SSA value that it was lowered from.
        value: Option<u32>,
        /// The source that it came from.
        position: Option<Position>,
        /// Whether it is a call, which no register survives.
        call: bool,
    }

    /// The lifetime of one virtual register.
    struct Interval {
        /// The SSA value that it holds; none for a temporary.
        value: Option<u32>,
        /// A short description, such as `LoadField .x`.
        label: String,
        /// How the value is held.
        representation: Representation,
        /// The source that it came from.
        position: Option<Position>,
        /// The pieces that it was split into, in order.
        pieces: Vec<Piece>,
        /// Where it is read.
        uses: Vec<Use>,
    }

    /// A part of an interval that stays in one place.
    struct Piece {
        /// A register's name or `stack:N`; `frame` for what the caller pushed, or `constant`.
        location: String,
        /// What kind of place that is.
        #[serde(default)]
        kind: PlaceKind,
        /// A register's number as instructions encode it, or a slot's; otherwise 0.
        #[serde(default)]
        number: u32,
        /// Whether it is a spill slot.
        spilled: bool,
        /// The half-open ranges in which it is live; between them are holes.
        ranges: Vec<(u32, u32)>,
        /// Why it is there, if a student's allocator placed the value; or empty.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        reason: String,
    }

    /// A read of a value.
    struct Use {
        /// Where, on the allocator's number line.
        at: u32,
        /// Whether only a frame state reads it: the value is kept for a deopt.
        deopt_only: bool,
    }
}
