//! `Math`. The functions come from `libm`, so every platform prints the same digits.

use std::cell::Cell;
use std::f64::consts;

use runtime::{Call, JsResult, MathFunction, Runtime, Value};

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
            ("sign", 1, |rt, call| {
                unary(rt, call, |number| if number == 0.0 { number } else { number.signum() })
            }),
            ("sqrt", 1, |rt, call| unary(rt, call, f64::sqrt)),
            ("cbrt", 1, |rt, call| unary(rt, call, libm::cbrt)),
            ("pow", 2, |rt, call| shared(rt, MathFunction::Pow, call.argument(0), call.argument(1))),
            ("atan2", 2, |rt, call| shared(rt, MathFunction::Atan2, call.argument(0), call.argument(1))),
            ("sin", 1, |rt, call| shared(rt, MathFunction::Sin, call.argument(0), Value::smi(0))),
            ("cos", 1, |rt, call| shared(rt, MathFunction::Cos, call.argument(0), Value::smi(0))),
            ("tan", 1, |rt, call| shared(rt, MathFunction::Tan, call.argument(0), Value::smi(0))),
            ("asin", 1, |rt, call| shared(rt, MathFunction::Asin, call.argument(0), Value::smi(0))),
            ("acos", 1, |rt, call| shared(rt, MathFunction::Acos, call.argument(0), Value::smi(0))),
            ("atan", 1, |rt, call| shared(rt, MathFunction::Atan, call.argument(0), Value::smi(0))),
            ("exp", 1, |rt, call| shared(rt, MathFunction::Exp, call.argument(0), Value::smi(0))),
            ("log", 1, |rt, call| shared(rt, MathFunction::Log, call.argument(0), Value::smi(0))),
            ("sinh", 1, |rt, call| unary(rt, call, libm::sinh)),
            ("cosh", 1, |rt, call| unary(rt, call, libm::cosh)),
            ("tanh", 1, |rt, call| unary(rt, call, libm::tanh)),
            ("asinh", 1, |rt, call| unary(rt, call, libm::asinh)),
            ("acosh", 1, |rt, call| {
                unary(rt, call, |number| if number < 1.0 { f64::NAN } else { libm::acosh(number) })
            }),
            ("atanh", 1, |rt, call| unary(rt, call, libm::atanh)),
            ("expm1", 1, |rt, call| unary(rt, call, libm::expm1)),
            ("log1p", 1, |rt, call| unary(rt, call, libm::log1p)),
            ("log2", 1, |rt, call| unary(rt, call, libm::log2)),
            ("log10", 1, |rt, call| unary(rt, call, libm::log10)),
            ("max", 2, |rt, call| fold(rt, call, f64::NEG_INFINITY, maximum)),
            ("min", 2, |rt, call| fold(rt, call, f64::INFINITY, |left, right| -maximum(-left, -right))),
            ("hypot", 2, hypot),
            ("clz32", 1, |rt, call| Ok(Value::smi(rt.to_int32(call.argument(0))?.leading_zeros() as i32))),
            ("imul", 2, |rt, call| {
                Ok(Value::smi(rt.to_int32(call.argument(0))?.wrapping_mul(rt.to_int32(call.argument(1))?)))
            }),
            ("random", 0, |rt, _| Ok(rt.number(Library::of(rt).random.next()))),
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
    Ok(rt.number(result))
}

/// A function that optimized code calls directly, so that both tiers get the same answer.
fn shared(rt: &mut Runtime, function: MathFunction, first: Value, second: Value) -> JsResult<Value> {
    let result = function.evaluate(rt.to_number(first)?, rt.to_number(second)?);
    Ok(rt.number(result))
}

fn fold(rt: &mut Runtime, call: &Call, start: f64, combine: impl Fn(f64, f64) -> f64) -> JsResult<Value> {
    let result = call
        .arguments
        .iter()
        .try_fold(start, |total, &next| rt.to_number(next).map(|next| combine(total, next)))?;
    Ok(rt.number(result))
}

/// Scaling by the largest term avoids overflow, and a compensated sum keeps the last digit right.
fn hypot(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let terms: Vec<f64> =
        call.arguments.iter().map(|&term| rt.to_number(term).map(f64::abs)).collect::<JsResult<_>>()?;
    let largest = terms.iter().copied().fold(0.0, f64::max);
    if largest.is_infinite() {
        return Ok(rt.number(largest));
    }
    let scale = if largest == 0.0 { 1.0 } else { largest };
    let (sum, _) = terms.iter().fold((0.0, 0.0), |(sum, lost): (f64, f64), term| {
        let square = (term / scale) * (term / scale) - lost;
        (sum + square, (sum + square - sum) - square)
    });
    Ok(rt.number(sum.sqrt() * scale))
}

/// NaN wins, and +0 is above -0.
fn maximum(left: f64, right: f64) -> f64 {
    if left.is_nan() || right.is_nan() { f64::NAN } else { std::cmp::max_by(left, right, f64::total_cmp) }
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
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = mix(mix(mix(self.0.get(), 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB), 31, 1);
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}
