//! What work in Rust is taken to cost, in instructions.
//!
//! The simulator counts only generated code, but most cliffs end in the runtime: a lookup in a dictionary is 25
//! instructions of stubs, and then several times as many of Rust. Ranked by instructions alone, such a site would
//! look harmless. So what *can* be counted exactly (calls, allocations, items) is given a price. The prices are round
//! figures: they put things in order, and promise no time.

use report::Counts;
use runtime::code::Code;
use runtime::execution::{Callee, Tally};
use runtime::stubs::{RuntimeFunction, Stub};

const RUNTIME_CALL: u64 = 150;
const MATH_CALL: u64 = 60;
/// Finding the handler, and planning the way there.
const THROW: u64 = 600;
const DEOPT: u64 = 3000;
/// An object's share of refills and collections.
const ALLOCATION: u64 = 3;
const ITEM: u64 = 4;
/// Optimizing, for each byte of code that comes of it.
pub const COMPILED_BYTE: u64 = 1000;
/// `Masm::enter_frame`, then `leave` and `ret`.
const FRAME_INSTRUCTIONS: u64 = 7;
/// `Masm::allocate`, then storing a shape.
const OBJECT_INSTRUCTIONS: u64 = 7;

/// The counts of generated code.
pub fn of_code(tally: Tally) -> Counts {
    with_calls_at(tally, 0)
}

/// The counts of whatever was called, be it generated code or Rust.
pub fn of_callee(callee: Callee, tally: Tally) -> Counts {
    with_calls_at(
        tally,
        match callee {
            Callee::Runtime(Stub::Math(_)) => MATH_CALL,
            Callee::Runtime(Stub::Runtime(RuntimeFunction::Throw | RuntimeFunction::Rethrow)) => THROW,
            Callee::Runtime(Stub::Runtime(RuntimeFunction::Deoptimize)) => DEOPT,
            _ => RUNTIME_CALL,
        },
    )
}

/// What was lost when optimized code was thrown away. The code that lasts is not charged: every program has to warm up.
pub fn of_discarded(code: &Code) -> Counts {
    Counts { cost: COMPILED_BYTE * code.size as u64, ..Counts::default() }
}

/// The least that it takes to build and leave this many frames, which a finding adds to the cost of its calls.
pub fn of_frames(count: u64) -> Counts {
    of_code(Tally { instructions: FRAME_INSTRUCTIONS * count, ..Tally::default() })
}

/// The least that it takes the library's JavaScript to make this many objects.
pub fn of_library_allocations(count: u64) -> Counts {
    of_code(Tally { instructions: OBJECT_INSTRUCTIONS * count, allocations: count, ..Tally::default() })
}

fn with_calls_at(Tally { instructions, runtime_calls, allocations, items, .. }: Tally, call: u64) -> Counts {
    let cost = instructions + call * runtime_calls + ALLOCATION * allocations + ITEM * items;
    Counts { instructions, runtime_calls, allocations, cost }
}

/// The glossary's sentence on the cost.
pub fn help() -> String {
    format!(
        "Instructions, plus an estimate of those that Rust ran: {RUNTIME_CALL} for a runtime call ({MATH_CALL} for \
         mathematics, {THROW} for a throw, {DEOPT} for a deopt), {ALLOCATION} for an allocation, {ITEM} for each \
         element, character or word handled in bulk, and {COMPILED_BYTE} for each byte of optimized code that a \
         function kept losing. Other compiling is left out."
    )
}
