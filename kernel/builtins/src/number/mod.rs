//! `Number`, `parseInt` and `parseFloat`.

mod format;

use std::ops::RangeInclusive;

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Builtin, Call, JsResult, Prototype, format_number, is_white_space};

use crate::define::{Class, Holder};
use crate::support::{MAX_SAFE_INTEGER, optional, text, this_primitive, wrap_if_constructing};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "Number", 1, construct, Prototype::Number).known_as(rt, Builtin::Number);
    class
        .statics(rt)
        .methods(&[
            ("isFinite", 1, |_, call| test(call, f64::is_finite)),
            ("isInteger", 1, |_, call| test(call, |number| number.fract() == 0.0)),
            ("isNaN", 1, |_, call| test(call, f64::is_nan)),
            ("isSafeInteger", 1, |_, call| {
                test(call, |number| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64)
            }),
            ("parseFloat", 1, |rt, call| {
                parse_float(rt, call.argument(0)).map(|number| rt.heap.number(number))
            }),
            ("parseInt", 2, |rt, call| {
                parse_int(rt, call.argument(0), call.argument(1)).map(|number| rt.heap.number(number))
            }),
        ])
        .known(&[
            ("isFinite", Builtin::NumberIsFinite),
            ("isInteger", Builtin::NumberIsInteger),
            ("isNaN", Builtin::NumberIsNaN),
        ])
        .constants(&[
            ("MAX_VALUE", f64::MAX),
            ("MIN_VALUE", 5e-324),
            ("NaN", f64::NAN),
            ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
            ("POSITIVE_INFINITY", f64::INFINITY),
            ("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
            ("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
            ("EPSILON", f64::EPSILON),
        ]);
    class.members(rt).methods(&[
        ("toExponential", 1, to_exponential),
        ("toFixed", 1, to_fixed),
        ("toPrecision", 1, to_precision),
        ("toString", 1, to_string),
        ("valueOf", 0, |rt, call| this_number(rt, call).map(|number| rt.heap.number(number))),
        ("toLocaleString", 0, |rt, call| {
            let number = this_number(rt, call)?;
            crate::locale::format_number(rt, number, call.argument(0), call.argument(1))
                .and_then(|it| text(rt, &it))
        }),
    ]);
    for name in ["parseFloat", "parseInt"] {
        let function = class.statics(rt).get(name);
        Holder::global(rt).value(name, function);
    }
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let numeric = call.arguments.first().map_or(Ok(Value::smi(0)), |&value| rt.to_numeric(value))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| rt.heap.number(bigint.to_number()));
    wrap_if_constructing(rt, call, number, Prototype::Number)
}

fn test(call: &Call, holds: impl Fn(f64) -> bool) -> JsResult<Value> {
    Ok(call.argument(0).as_number().is_some_and(holds).into())
}

fn this_number(rt: &mut Runtime, call: &Call) -> JsResult<f64> {
    this_primitive(rt, call, InstanceType::NumberWrapper, Value::as_number)
}

fn within(rt: &mut Runtime, count: f64, allowed: RangeInclusive<u8>, role: &str) -> JsResult<u8> {
    if count < f64::from(*allowed.start()) || count > f64::from(*allowed.end()) {
        return Err(rt.range_error(format!(
            "{role} must be between {} and {}",
            allowed.start(),
            allowed.end()
        )));
    }
    Ok(count as u8)
}

fn to_fixed(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let number = this_number(rt, call)?;
    let count = rt.to_integer(call.argument(0))?;
    let count = within(rt, count, 0..=100, "toFixed() digits argument")?;
    text(rt, &format::fixed(number, count))
}

fn to_exponential(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let number = this_number(rt, call)?;
    let count = rt.to_integer(call.argument(0))?;
    if !number.is_finite() {
        return text(rt, &format_number(number));
    }
    let count = within(rt, count, 0..=100, "toExponential() argument")?;
    text(rt, &format::exponential(number, optional(call.argument(0)).map(|_| count.into())))
}

fn to_precision(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let number = this_number(rt, call)?;
    let count = rt.to_integer(call.argument(0))?;
    if !number.is_finite() || call.argument(0).is_undefined() {
        return text(rt, &format_number(number));
    }
    let count = within(rt, count, 1..=100, "toPrecision() argument")?;
    text(rt, &format::precision(number, count.into()))
}

fn to_string(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let number = this_number(rt, call)?;
    let Some(radix) = optional(call.argument(0)) else { return Ok(rt.heap.number_to_string(number).into()) };
    let radix = rt.to_integer(radix)?;
    match within(rt, radix, 2..=36, "toString() radix")? {
        radix if radix != 10 && number.is_finite() => text(rt, &format::in_radix(number, radix.into())),
        _ => Ok(rt.heap.number_to_string(number).into()),
    }
}

/// The commonest input of `parseInt` and `parseFloat`: a Smi, or nothing but a few decimal digits.
fn plain_integer(rt: &mut Runtime, value: Value) -> Option<i32> {
    value.as_smi().or_else(|| rt.heap.units(&value.as_string()?).as_decimal())
}

/// The sign of the number that a value's text starts with, and the letters, digits and marks after it.
fn leading_numeral(rt: &mut Runtime, value: Value) -> JsResult<(f64, String)> {
    let string = rt.to_string(value)?;
    let mut characters = rt
        .heap
        .units(&string)
        .iter()
        .skip_while(|&unit| is_white_space(unit))
        .map(|unit| unit.min(255) as u8)
        .peekable();
    let is_negative = characters.next_if(|sign| b"+-".contains(sign)) == Some(b'-');
    let numeral = characters.take_while(|unit| unit.is_ascii_alphanumeric() || b"+-.".contains(unit));
    Ok((if is_negative { -1.0 } else { 1.0 }, numeral.map(char::from).collect()))
}

pub fn parse_float(rt: &mut Runtime, value: Value) -> JsResult<f64> {
    if let Some(small) = plain_integer(rt, value) {
        return Ok(small.into());
    }
    let (sign, numeral) = leading_numeral(rt, value)?;
    let bytes = numeral.as_bytes();
    let after_digits =
        |start: usize| start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let after_one_of =
        |start: usize, marks: &[u8]| bytes.get(start).filter(|byte| marks.contains(byte)).map(|_| start + 1);
    let mut end = after_digits(0);
    end = after_one_of(end, b".").map_or(end, after_digits);
    if let Some(start) = after_one_of(end, b"eE").map(|start| after_one_of(start, b"+-").unwrap_or(start))
        && after_digits(start) > start
    {
        end = after_digits(start);
    }
    let magnitude = if numeral.starts_with("Infinity") {
        f64::INFINITY
    } else {
        numeral[..end].parse().unwrap_or(f64::NAN)
    };
    Ok(sign * magnitude)
}

pub fn parse_int(rt: &mut Runtime, value: Value, radix: Value) -> JsResult<f64> {
    if (radix.is_undefined() || radix == Value::smi(10))
        && let Some(small) = plain_integer(rt, value)
    {
        return Ok(small.into());
    }
    let (sign, numeral) = leading_numeral(rt, value)?;
    let hexadecimal = numeral.strip_prefix("0x").or(numeral.strip_prefix("0X"));
    let (radix, digits) = match (rt.to_int32(radix)?, hexadecimal) {
        (0 | 16, Some(digits)) => (16, digits),
        (0, None) => (10, numeral.as_str()),
        (radix @ 2..=36, _) => (radix as u32, numeral.as_str()),
        _ => (10, ""),
    };
    let digits = digits.split(|digit: char| !digit.is_digit(radix)).next().unwrap_or_default();
    let magnitude = if radix == 10 || digits.is_empty() {
        digits.parse().unwrap_or(f64::NAN)
    } else {
        syntax::value_of_digits(digits, radix)
    };
    Ok(sign * magnitude)
}
