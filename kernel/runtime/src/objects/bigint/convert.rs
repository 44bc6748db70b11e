//! BigInts to and from text and doubles, and how they compare with those.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use crate::Runtime;
use crate::heap::Value;
use crate::objects::{Hint, JsBigInt, JsResult, JsString, Unpacked, describe_in_error, is_white_space};

/// The integer that a string spells. Any that is too large to be a BigInt is given as the least such power of two.
fn parse(string: JsString) -> Option<BigInt> {
    let text = string.to_string();
    let text = text.trim_matches(|character| u16::try_from(u32::from(character)).is_ok_and(is_white_space));
    let (radix, digits) = match text.as_bytes() {
        [] => return Some(BigInt::ZERO),
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'+' | b'-', digits @ ..] | digits => (10, digits),
    };
    if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
        return None;
    }
    let significant = digits.iter().skip_while(|&&digit| digit == b'0').count() as u64;
    let magnitude = match significant.saturating_sub(1) * u64::from(radix.ilog2()) > JsBigInt::MAX_BITS {
        true => BigInt::ONE << JsBigInt::MAX_BITS,
        false => BigInt::parse_bytes(digits, radix)?,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

impl JsBigInt {
    /// Its digits in a base from 2 to 36, after a minus sign if it needs one.
    pub fn to_text(self, radix: u32) -> String {
        self.integer().to_str_radix(radix)
    }

    /// The nearest double.
    pub fn to_number(self) -> f64 {
        self.integer().to_f64().expect("what is too large becomes an infinity")
    }

    /// How it compares with another BigInt, a string or a number, with no rounding. `None` if that is no number.
    pub(crate) fn compare_with(self, other: Unpacked) -> Option<Ordering> {
        match other {
            Unpacked::BigInt(other) => Some(match self.small().zip(other.small()) {
                Some((left, right)) => left.cmp(&right),
                None => self.integer().cmp(&other.integer()),
            }),
            Unpacked::String(string) => Some(self.integer().cmp(&parse(string)?)),
            Unpacked::Number(number) if number.is_finite() => {
                Some(self.integer().cmp(&BigInt::from_f64(number)?).then(0.0.partial_cmp(&number.fract())?))
            }
            Unpacked::Number(infinite) => 0.0.partial_cmp(&infinite),
            _ => None,
        }
    }

    /// `12n`. One that would fill many lines is given by its size.
    pub(crate) fn describe(self) -> String {
        const MAX_BITS_SHOWN: u64 = 256;
        let integer = self.integer();
        match integer.bits() {
            0..=MAX_BITS_SHOWN => format!("{integer}n"),
            bits => format!("{}BigInt of {bits} bits", if integer.is_negative() { "negative " } else { "" }),
        }
    }
}

impl Runtime {
    /// What a store to a `BigInt64Array` makes of a value. A number is refused, since it may have been rounded.
    pub fn to_bigint(&mut self, value: Value) -> JsResult<JsBigInt> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        let message = || format!("Cannot convert {} to a BigInt", describe_in_error(primitive));
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(truth) => Ok(self.heap.small_bigint(truth.into())),
            Unpacked::String(string) => match parse(string) {
                Some(integer) => self.new_bigint(&integer),
                None => Err(self.syntax_error(message())),
            },
            _ => Err(self.type_error(message())),
        }
    }

    /// `BigInt(number)`, which must be whole.
    pub fn number_to_bigint(&mut self, number: f64) -> JsResult<JsBigInt> {
        match BigInt::from_f64(number).filter(|_| number.fract() == 0.0) {
            Some(integer) => self.new_bigint(&integer),
            None => Err(self.range_error(format!(
                "The number {} cannot be converted to a BigInt because it is not an integer",
                crate::objects::format_number(number)
            ))),
        }
    }
}
