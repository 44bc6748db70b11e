//! The runs that `%replace PART NAME --test` is made of.

use parts::Part;
use serde::{Deserialize, Serialize};

use crate::Language;

/// A student's function, for a worker that has not run the cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnPart {
    /// The part that it is to be.
    pub part: Part,
    /// The function's name.
    pub name: String,
    /// The JSON of its `engine::Parcel`. With none, it is Rust's.
    pub parcel: Option<String>,
}

impl OwnPart {
    /// What it is written in.
    pub fn language(&self) -> Language {
        if self.parcel.is_some() { Language::JavaScript } else { Language::Rust }
    }
}

/// When a trial's engine optimizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Pace {
    /// Everything runs in baseline code.
    Never,
    /// After two calls, so that a short program has optimized code.
    #[default]
    Early,
    /// When the tiering policy says so.
    Usual,
}

/// How the engine of a [`PartTrial`] is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// When it optimizes.
    pub pace: Pace,
    /// Whether the allocator has as few registers as will do.
    pub has_few_registers: bool,
    /// Every so many guards fail.
    pub forced_deopts: Option<u32>,
    /// Whether to run on the simulator, and count instructions.
    pub counts: bool,
}

/// One run of a program in a new engine, with the standard passes and at most one part that is not built in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartTrial {
    /// The program.
    pub source: String,
    /// That part.
    pub own: Option<OwnPart>,
    /// The rest of the engine.
    pub setup: Setup,
}

/// What the optimizer made during a trial.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Made {
    /// How many optimizations it installed.
    pub optimizations: u64,
    /// The size of their code.
    pub bytes: u64,
    /// How many of their values spent some time in a spill slot.
    pub spilled_values: u64,
    /// What that is taken to have cost, in instructions.
    pub cost: u64,
}
