//! Deoptimizations: what failed, where, and the frames before and after.

pub use vocabulary::DeoptKind;

use crate::{Glossary, Position, Source, records};

records! {
    /// `%deopts`.
    struct Deopts {
        /// The function asked about; none for all.
        function: Option<String>,
        /// The reason asked about; none for all.
        reason: Option<String>,
        /// The deopts, oldest first.
        deopts: Vec<Deopt>,
        /// How many earlier ones are no longer kept.
        dropped: u64,
        /// Help for reasons.
        glossary: Glossary,
    }

    /// One deoptimization.
    struct Deopt {
        /// The optimized function's name.
        function: String,
        /// The optimization's id.
        opt_id: u32,
        /// What set it off.
        kind: DeoptKind,
        /// The reason, in V8's spelling if V8 has one for it.
        reason: String,
        /// Whether the guard was made to fail. Then `reason` is only that of the exit which it took.
        #[serde(default)]
        forced: bool,
        /// What the code counted on, such as `Square{side}` or `a Smi`.
        expected: Option<String>,
        /// Whether that is said in words, and is not a name or a value.
        #[serde(default)]
        expected_is_phrase: bool,
        /// What it met, such as `Rect{w,h}` or `1.5`; for a lazy deopt, what changed.
        actual: Option<String>,
        /// Likewise.
        #[serde(default)]
        actual_is_phrase: bool,
        /// What those two leave unsaid: how two shapes with the same keys differ, or which path a soft deopt stood for.
        #[serde(default)]
        explanation: Option<String>,
        /// The exit's index in the code's deopt data.
        exit: u32,
        /// The exit's offset in the code.
        pc: u32,
        /// The SSA value of the guard.
        value: Option<u32>,
        /// That value's name, such as `i7`; empty if its graph is no longer kept.
        guard: String,
        /// The guard's position.
        position: Option<Position>,
        /// The optimization's sources, indexed by inlining id.
        sources: Vec<Source>,
        /// The registers and stack slots of the optimized frame that the deopt read.
        machine: Vec<MachineSlot>,
        /// The baseline frames that it built, outermost first.
        frames: Vec<DeoptFrame>,
    }

    /// A register or stack slot of an optimized frame.
    struct MachineSlot {
        /// `rax`, `xmm1`, `[rbp-0x18]`.
        location: String,
        /// Its content, decoded: `int32 7`, `Point{x,y}`.
        value: String,
    }

    /// A rebuilt baseline frame.
    struct DeoptFrame {
        /// The function's name.
        function: String,
        /// Its inlining id.
        inlining_id: u32,
        /// The AST id at which it resumes.
        resume: u32,
        /// Its receiver, parameters, locals and operands.
        slots: Vec<FrameSlot>,
    }

    /// One slot of a rebuilt frame.
    struct FrameSlot {
        /// The variable's name, `this`, or `operand N`.
        name: String,
        /// Its value, as the console would print it briefly.
        value: String,
        /// Where that came from: a [`MachineSlot::location`], `constant`, `materialized` or `dead`.
        from: String,
    }
}
