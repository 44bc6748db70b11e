//! `Math`. No function comes from the system's library, so every platform prints the same digits.

use std::cell::Cell;
use std::cmp::Ordering;
use std::f64::consts;

use runtime::heap::Value;
use runtime::objects::{Builtin, Call, ElementsKind, JsResult, MathFunction, evaluate_math};
use runtime::{Runtime, math};
use smallvec::SmallVec;

use crate::define::Holder;
use crate::library::Library;

pub fn install(rt: &mut Runtime) {
    Holder::namespace(rt, "Math")
        .methods(&[
            ("abs", 1, |rt, call| unary(rt, call, f64::abs)),
            ("ceil", 1, |rt, call| unary(rt, call, f64::ceil)),
            ("floor", 1, |rt, call| unary(rt, call, f64::floor)),
            ("round", 1, |rt, call| unary(rt, call, round)),
            ("trunc", 1, |rt, call| unary(rt, call, f64::trunc)),
            ("fround", 1, |rt, call| unary(rt, call, |number| f64::from(number as f32))),
            ("f16round", 1, |rt, call| {
                unary(rt, call, |number| {
                    ElementsKind::Float16.number_of(ElementsKind::Float16.bits_of(number))
                })
            }),
            ("sign", 1, |rt, call| {
                unary(rt, call, |number| if number == 0.0 { number } else { number.signum() })
            }),
            ("sqrt", 1, |rt, call| unary(rt, call, f64::sqrt)),
            ("cbrt", 1, |rt, call| unary(rt, call, math::cbrt)),
            ("pow", 2, |rt, call| shared(rt, call, MathFunction::Pow)),
            ("atan2", 2, |rt, call| shared(rt, call, MathFunction::Atan2)),
            ("sin", 1, |rt, call| shared(rt, call, MathFunction::Sin)),
            ("cos", 1, |rt, call| shared(rt, call, MathFunction::Cos)),
            ("tan", 1, |rt, call| shared(rt, call, MathFunction::Tan)),
            ("asin", 1, |rt, call| shared(rt, call, MathFunction::Asin)),
            ("acos", 1, |rt, call| shared(rt, call, MathFunction::Acos)),
            ("atan", 1, |rt, call| shared(rt, call, MathFunction::Atan)),
            ("exp", 1, |rt, call| shared(rt, call, MathFunction::Exp)),
            ("log", 1, |rt, call| shared(rt, call, MathFunction::Log)),
            ("sinh", 1, |rt, call| unary(rt, call, math::sinh)),
            ("cosh", 1, |rt, call| unary(rt, call, math::cosh)),
            ("tanh", 1, |rt, call| unary(rt, call, math::tanh)),
            ("asinh", 1, |rt, call| unary(rt, call, math::asinh)),
            ("acosh", 1, |rt, call| unary(rt, call, math::acosh)),
            ("atanh", 1, |rt, call| unary(rt, call, math::atanh)),
            ("expm1", 1, |rt, call| unary(rt, call, math::expm1)),
            ("log1p", 1, |rt, call| unary(rt, call, math::log1p)),
            ("log2", 1, |rt, call| unary(rt, call, math::log2)),
            ("log10", 1, |rt, call| unary(rt, call, math::log10)),
            ("max", 2, |rt, call| extreme(rt, call, Ordering::Greater)),
            ("min", 2, |rt, call| extreme(rt, call, Ordering::Less)),
            ("hypot", 2, hypot),
            ("clz32", 1, |rt, call| Ok(Value::smi(rt.to_int32(call.argument(0))?.leading_zeros() as i32))),
            ("imul", 2, |rt, call| {
                Ok(Value::smi(rt.to_int32(call.argument(0))?.wrapping_mul(rt.to_int32(call.argument(1))?)))
            }),
            ("random", 0, |rt, _| Ok(rt.heap.number(Library::of(rt).random.next()))),
        ])
        .known(&[
            ("abs", Builtin::MathAbs),
            ("ceil", Builtin::MathCeil),
            ("floor", Builtin::MathFloor),
            ("round", Builtin::MathRound),
            ("trunc", Builtin::MathTrunc),
            ("fround", Builtin::MathFround),
            ("sign", Builtin::MathSign),
            ("sqrt", Builtin::MathSqrt),
            ("min", Builtin::MathMin),
            ("max", Builtin::MathMax),
            ("clz32", Builtin::MathClz32),
            ("imul", Builtin::MathImul),
            ("pow", Builtin::Math(MathFunction::Pow)),
            ("atan2", Builtin::Math(MathFunction::Atan2)),
            ("sin", Builtin::Math(MathFunction::Sin)),
            ("cos", Builtin::Math(MathFunction::Cos)),
            ("tan", Builtin::Math(MathFunction::Tan)),
            ("asin", Builtin::Math(MathFunction::Asin)),
            ("acos", Builtin::Math(MathFunction::Acos)),
            ("atan", Builtin::Math(MathFunction::Atan)),
            ("exp", Builtin::Math(MathFunction::Exp)),
            ("log", Builtin::Math(MathFunction::Log)),
        ])
        .constants(&[
            ("E", consts::E),
            ("LN10", consts::LN_10),
            ("LN2", consts::LN_2),
            ("LOG10E", consts::LOG10_E),
            ("LOG2E", consts::LOG2_E),
            ("PI", consts::PI),
            ("SQRT1_2", consts::FRAC_1_SQRT_2),
            ("SQRT2", consts::SQRT_2),
        ]);
}

fn unary(rt: &mut Runtime, call: &Call, function: impl Fn(f64) -> f64) -> JsResult<Value> {
    let result = function(rt.to_number(call.argument(0))?);
    Ok(rt.heap.number(result))
}

/// A function that optimized code calls directly, so that both tiers get the same answer.
fn shared(rt: &mut Runtime, call: &Call, function: MathFunction) -> JsResult<Value> {
    let first = rt.to_number(call.argument(0))?;
    let is_binary = matches!(function, MathFunction::Pow | MathFunction::Atan2);
    let second = if is_binary { rt.to_number(call.argument(1))? } else { 0.0 };
    Ok(rt.heap.number(evaluate_math(function, first, second)))
}

/// The argument that lies furthest in one direction. NaN wins, and +0 is above -0.
fn extreme(rt: &mut Runtime, call: &Call, direction: Ordering) -> JsResult<Value> {
    let mut best = if direction.is_gt() { f64::NEG_INFINITY } else { f64::INFINITY };
    for &argument in call.arguments {
        let number = rt.to_number(argument)?;
        if number.is_nan() || (!best.is_nan() && number.total_cmp(&best) == direction) {
            best = number;
        }
    }
    Ok(rt.heap.number(best))
}

/// Scaling by the largest term avoids overflow, and a compensated sum keeps the last digit right.
fn hypot(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let mut terms = SmallVec::<[f64; 4]>::new();
    for &argument in call.arguments {
        terms.push(rt.to_number(argument)?.abs());
    }
    let largest = terms.iter().copied().fold(0.0, f64::max);
    if largest.is_infinite() {
        return Ok(rt.heap.number(largest));
    }
    let scale = if largest == 0.0 { 1.0 } else { largest };
    let (sum, _) = terms.iter().fold((0.0, 0.0), |(sum, lost): (f64, f64), term| {
        let square = (term / scale) * (term / scale) - lost;
        (sum + square, (sum + square - sum) - square)
    });
    Ok(rt.heap.number(sum.sqrt() * scale))
}

/// A tie goes up. Adding a half and rounding down would be wrong just below a half.
fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

/// SplitMix64, always from the same seed: a notebook that is run twice shows the same numbers.
#[derive(Default)]
pub struct Random(Cell<u64>);

impl Random {
    fn next(&self) -> f64 {
        self.0.set(self.0.get().wrapping_add(0x9E37_79B9_7F4A_7C15));
        let mut bits = self.0.get();
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^= bits >> 31;
        // The top 53 bits fill a double's fraction.
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}
