//! Raw elements: the bits that a typed array or a `DataView` keeps for a value, and the value that bits stand for.

use crate::Runtime;
use crate::heap::{Heap, Value};
use crate::objects::{ElementsKind, JsResult, to_int32};

/// A half has a sign, 5 bits of exponent and 10 of fraction. Its steps are 2⁻²⁴ apart up to 2⁻¹³, and then double.
const HALF_SIGN: u16 = 0x8000;
const HALF_INFINITY: u16 = 0x7C00;
const HALF_NAN: u16 = 0x7E00;
const HALF_FRACTION_BITS: i32 = 10;
const HALF_LEAST_EXPONENT: i32 = -14;

/// Rounds once, to the nearest and to even. Going by way of a float would round twice.
fn to_half(number: f64) -> u16 {
    if number.is_nan() {
        return HALF_NAN;
    }
    let exponent = libm::ilogb(number).clamp(HALF_LEAST_EXPONENT, 16);
    let steps = libm::scalbn(number.abs(), HALF_FRACTION_BITS - exponent).round_ties_even();
    // The leading 1 of `steps` adds one to the exponent, and so does a fraction that has been rounded up to 2.
    let magnitude = f64::from((exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + steps;
    (magnitude as u16).min(HALF_INFINITY) | if number.is_sign_negative() { HALF_SIGN } else { 0 }
}

fn from_half(bits: u16) -> f64 {
    let magnitude = match bits & !HALF_SIGN {
        HALF_INFINITY => f64::INFINITY,
        nan if nan > HALF_INFINITY => return f64::NAN,
        finite => {
            let doublings = (i32::from(finite) >> HALF_FRACTION_BITS).max(1) - 1;
            let steps = i32::from(finite) - (doublings << HALF_FRACTION_BITS);
            libm::scalbn(steps.into(), doublings + HALF_LEAST_EXPONENT - HALF_FRACTION_BITS)
        }
    };
    if bits & HALF_SIGN == 0 { magnitude } else { -magnitude }
}

impl ElementsKind {
    /// A number as an element of this kind. Only as many bytes count as the kind has.
    #[inline]
    pub fn bits_of(self, number: f64) -> u64 {
        match self {
            ElementsKind::Uint8Clamped => (number.round_ties_even() as u8).into(),
            ElementsKind::Float16 => to_half(number).into(),
            ElementsKind::Float32 => (number as f32).to_bits().into(),
            ElementsKind::Float64 => number.to_bits(),
            _ => to_int32(number) as u64,
        }
    }

    /// The number that an element of this kind is. A BigInt is rounded.
    #[inline]
    pub fn number_of(self, bits: u64) -> f64 {
        match self {
            ElementsKind::Int8 => (bits as i8).into(),
            ElementsKind::Int16 => (bits as i16).into(),
            ElementsKind::Int32 => (bits as i32).into(),
            ElementsKind::Float16 => from_half(bits as u16),
            ElementsKind::Float32 => f32::from_bits(bits as u32).into(),
            ElementsKind::Float64 => f64::from_bits(bits),
            ElementsKind::BigInt64 => bits as i64 as f64,
            _ => bits as f64,
        }
    }

    /// The integer that an element of one of the two kinds of BigInt is.
    pub fn integer_of(self, bits: u64) -> i128 {
        if self == ElementsKind::BigInt64 { (bits as i64).into() } else { bits.into() }
    }
}

impl Heap {
    /// The value that an element of a typed kind stands for.
    #[inline]
    pub fn raw_to_value(&mut self, kind: ElementsKind, bits: u64) -> Value {
        if kind.is_bigint() {
            self.small_bigint(kind.integer_of(bits)).value()
        } else {
            self.number(kind.number_of(bits))
        }
    }
}

impl Runtime {
    /// Converts a value for an element of a typed kind. That may run a script, which may shrink the buffer.
    #[inline]
    pub fn to_raw(&mut self, kind: ElementsKind, value: Value) -> JsResult<u64> {
        Ok(if kind.is_bigint() {
            self.to_bigint(value)?.low_bits()
        } else {
            kind.bits_of(self.to_number(value)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_is_kept_and_a_tie_goes_to_the_even_one() {
        for bits in 0..HALF_INFINITY {
            assert_eq!(to_half(-from_half(bits)), bits | HALF_SIGN);
            let next = if bits + 1 == HALF_INFINITY { 65536.0 } else { from_half(bits + 1) };
            let between = from_half(bits).midpoint(next);
            assert_eq!(
                [between.next_down(), between, between.next_up()].map(to_half),
                [bits, (bits + 1) & !1, bits + 1]
            );
        }
        assert_eq!(
            [1.0, 65504.0, 1e300, f64::INFINITY].map(to_half),
            [0x3C00, 0x7BFF, HALF_INFINITY, HALF_INFINITY]
        );
    }
}
