//! Floating point exactly as x86-64 does it. IEEE 754 fixes every result but the bits of a NaN, and there
//! processors differ. The bits matter, because an array of doubles marks its holes with one particular NaN.

use super::Flags;
use crate::Size;

const QUIET: u64 = 1 << 51;
/// What an invalid operation such as 0/0 gives. ARM's has the other sign.
const DEFAULT_NAN: u64 = 0xFFF8 << 48;
/// How many more bits of fraction a double has than a float.
const EXTRA_FRACTION_BITS: u32 = 29;

/// A NaN operand is passed on, made quiet; of two, the first.
#[inline(always)]
pub(super) fn arithmetic(first: u64, second: u64, operation: impl Fn(f64, f64) -> f64) -> u64 {
    let (a, b) = (f64::from_bits(first), f64::from_bits(second));
    match operation(a, b) {
        result if !result.is_nan() => result.to_bits(),
        _ if a.is_nan() => first | QUIET,
        _ if b.is_nan() => second | QUIET,
        _ => DEFAULT_NAN,
    }
}

pub(super) fn round(bits: u64, mode: u64) -> u64 {
    let direction = [f64::round_ties_even, f64::floor, f64::ceil, f64::trunc][mode as usize & 3];
    arithmetic(bits, bits, |value, _| direction(value))
}

#[inline(always)]
pub(super) fn compare(first: u64, second: u64) -> Flags {
    let (a, b) = (f64::from_bits(first), f64::from_bits(second));
    let unordered = a.is_nan() || b.is_nan();
    Flags { carry: a < b || unordered, parity: unordered, zero: a == b || unordered, ..Flags::default() }
}

/// Converts a whole number. NaN, and whatever does not fit, gives the smallest integer.
pub(super) fn to_integer(value: f64, size: Size) -> u64 {
    let smallest = 1u64 << (size.bits() - 1);
    if value.abs() < smallest as f64 { value as i64 as u64 } else { smallest }
}

pub(super) fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if !value.is_nan() => f64::from(value).to_bits(),
        _ => u64::from(bits >> 31) << 63 | 0x7FF8 << 48 | u64::from(bits) << EXTRA_FRACTION_BITS,
    }
}

pub(super) fn narrow(bits: u64) -> u32 {
    match f64::from_bits(bits) {
        value if !value.is_nan() => (value as f32).to_bits(),
        _ => ((bits >> 63) as u32) << 31 | 0x7FC0_0000 | (bits >> EXTRA_FRACTION_BITS) as u32 & 0x3F_FFFF,
    }
}
