//! V8's *natives syntax*: `%Name(...)`, with which its tests, and articles about it, steer and question the engine.
//!
//! This table is the one place that lists them. A call becomes `Intrinsic::CallNative`, and the engine carries it out.

use std::ops::RangeInclusive;

use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// What `%Name(...)` may name. Each one's documentation is its help. Where there are two names, the second is the
/// one that older articles use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
pub enum V8Native {
    /// Gives a function its feedback vector and baseline code now.
    #[strum(to_string = "PrepareFunctionForOptimization", serialize = "EnsureFeedbackVectorForFunction")]
    PrepareFunctionForOptimization,
    /// Has a function optimized when it is next called, whatever its counters say.
    OptimizeFunctionOnNextCall,
    /// Has the running loop replaced on the stack, at the end of this iteration.
    OptimizeOsr,
    /// Keeps a function from being optimized or inlined.
    NeverOptimizeFunction,
    /// Throws away a function's optimized code. Frames that are running it deoptimize lazily.
    DeoptimizeFunction,
    /// The same, for the code that is running.
    DeoptimizeNow,
    /// Makes a function forget its feedback, its counters and its optimized code.
    #[strum(to_string = "ClearFunctionFeedback", serialize = "ClearFunctionTypeFeedback")]
    ClearFunctionFeedback,
    /// A function's state, in the bits of Node 20: 81 if it is optimized, and 129 if it has only baseline code.
    GetOptimizationStatus,
    /// Whether a function has optimized code.
    ActiveTierIsTurbofan,
    /// Whether the running frame is one of baseline code.
    IsBeingInterpreted,
    /// Whether two objects have the same shape.
    HaveSameMap,
    /// Whether an object's named properties are fields, and not in a dictionary.
    HasFastProperties,
    /// Whether the elements are small integers.
    #[strum(to_string = "HasSmiElements", serialize = "HasFastSmiElements")]
    HasSmiElements,
    /// Whether the elements are unboxed doubles.
    #[strum(to_string = "HasDoubleElements", serialize = "HasFastDoubleElements")]
    HasDoubleElements,
    /// Whether the elements are in a flat store that holds any value.
    #[strum(to_string = "HasObjectElements", serialize = "HasFastObjectElements")]
    HasObjectElements,
    /// Whether the elements are in a flat store of tagged values.
    #[strum(to_string = "HasSmiOrObjectElements", serialize = "HasFastSmiOrObjectElements")]
    HasSmiOrObjectElements,
    /// Whether the elements are in a flat store that may have holes.
    #[strum(to_string = "HasHoleyElements", serialize = "HasFastHoleyElements")]
    HasHoleyElements,
    /// Whether the elements are in a flat store of any values, with no holes.
    HasPackedElements,
    /// Whether the elements are in a flat store of any kind, with no holes.
    HasFastPackedElements,
    /// Whether the elements are in a flat store.
    HasFastElements,
    /// Whether the elements are in a sparse table.
    HasDictionaryElements,
    /// Whether it is an `Int8Array`.
    HasFixedInt8Elements,
    /// Whether it is a `Uint8Array`.
    HasFixedUint8Elements,
    /// Whether it is a `Uint8ClampedArray`.
    HasFixedUint8ClampedElements,
    /// Whether it is an `Int16Array`.
    HasFixedInt16Elements,
    /// Whether it is a `Uint16Array`.
    HasFixedUint16Elements,
    /// Whether it is an `Int32Array`.
    HasFixedInt32Elements,
    /// Whether it is a `Uint32Array`.
    HasFixedUint32Elements,
    /// Whether it is a `Float32Array`.
    HasFixedFloat32Elements,
    /// Whether it is a `Float64Array`.
    HasFixedFloat64Elements,
    /// Whether it is a `BigInt64Array`.
    HasFixedBigInt64Elements,
    /// Whether it is a `BigUint64Array`.
    HasFixedBigUint64Elements,
    /// Whether a value is a small integer, which needs no box.
    IsSmi,
    /// Copies a rope's pieces into one string, and gives it.
    FlattenString,
    /// Prints a value's words in memory, as `%shapes` shows them, and gives the value.
    DebugPrint,
    /// Collects garbage now.
    CollectGarbage,
}

impl V8Native {
    /// Every one, in the order of the table.
    pub const ALL: &[V8Native] = V8Native::VARIANTS;

    /// Its name, without the `%`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Plain sentences.
    pub fn help(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// How many arguments it takes: at most two. V8's optional ones are accepted, and choose what we have one of.
    pub fn arity(self) -> RangeInclusive<usize> {
        use V8Native::*;
        match self {
            DeoptimizeNow | IsBeingInterpreted => 0..=0,
            OptimizeOsr | CollectGarbage => 0..=1,
            PrepareFunctionForOptimization
            | OptimizeFunctionOnNextCall
            | GetOptimizationStatus
            | DebugPrint => 1..=2,
            HaveSameMap => 2..=2,
            _ => 1..=1,
        }
    }

    /// Whether `text` starts as a call of one does: a `%`, a name with a capital, and a parenthesis.
    pub fn starts(text: &str) -> bool {
        text.strip_prefix('%').is_some_and(|name| {
            let rest =
                name.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
            name.trim_start_matches('_').starts_with(|first: char| first.is_ascii_uppercase())
                && rest.trim_start().starts_with('(')
        })
    }
}
