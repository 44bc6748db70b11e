//! BigInts: integers of any size. One is a cell that never changes, and two cells may hold the same integer.
//!
//! ```text
//! -(2n ** 32n + 5n)   | shape | 2 digits, negative | 5, 1 |
//! ```
//!
//! The digits have 32 bits and come lowest first. The highest is never 0, so zero has none. The arithmetic is
//! num-bigint's, on a copy, but for integers that fit in 128 bits: see `arithmetic`.
#![expect(unsafe_code, reason = "the digits follow the header, as many as it says")]

mod arithmetic;
mod convert;

use num_bigint::{BigInt, Sign};

use super::{JsBigInt, JsResult, Thrown, layout};
use crate::Runtime;
use crate::heap::{Heap, InstanceType};

impl JsBigInt {
    /// None has more bits, which is 1,262,612 decimal digits. No operation can be interrupted, so each must be short.
    pub const MAX_BITS: u64 = 1 << 22;

    /// Its magnitude, lowest digit first.
    #[inline]
    pub fn digits(&self) -> &[u32] {
        // SAFETY: `new_bigint_of` wrote that many, and nothing changes them.
        unsafe { self.value().items(layout::BIGINT_DIGITS, layout::BIGINT_LENGTH.get(*self) as usize) }
    }

    /// Whether it is below zero.
    #[inline]
    pub fn is_negative(self) -> bool {
        layout::BIGINT_IS_NEGATIVE.get(self) != 0
    }

    /// Whether another cell holds the same integer.
    pub fn equals(self, other: JsBigInt) -> bool {
        self.is_negative() == other.is_negative() && self.digits() == other.digits()
    }

    /// A copy to compute with.
    pub fn integer(self) -> BigInt {
        BigInt::from_slice(if self.is_negative() { Sign::Minus } else { Sign::Plus }, self.digits())
    }

    /// The lowest 128 bits of its magnitude.
    fn low_magnitude(self) -> u128 {
        self.digits().iter().take(4).rev().fold(0, |bits, &digit| bits << 32 | u128::from(digit))
    }

    /// The integer, if the machine can compute with it.
    #[inline]
    fn small(self) -> Option<i128> {
        let magnitude = i128::try_from(self.low_magnitude()).ok().filter(|_| self.digits().len() <= 4)?;
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// Its lowest 64 bits in two's complement, which is what a typed array keeps.
    pub fn low_bits(self) -> u64 {
        let magnitude = self.low_magnitude() as u64;
        if self.is_negative() { magnitude.wrapping_neg() } else { magnitude }
    }
}

impl Heap {
    fn new_bigint_of(&mut self, is_negative: bool, digits: &[u32]) -> JsBigInt {
        let size =
            (layout::BIGINT_DIGITS as usize + size_of_val(digits)).next_multiple_of(layout::WORD as usize);
        // SAFETY: the cell has room for the header and the digits, which are all written here.
        unsafe {
            let bigint: JsBigInt = self.allocate_fixed(size, InstanceType::BigInt);
            layout::BIGINT_LENGTH.write(bigint, digits.len() as u32);
            layout::BIGINT_IS_NEGATIVE.write(bigint, is_negative.into());
            let places: &[std::cell::Cell<u32>] = bigint.value().items(layout::BIGINT_DIGITS, digits.len());
            places.iter().zip(digits).for_each(|(place, &digit)| place.set(digit));
            bigint
        }
    }

    /// The BigInt for one of the machine's integers.
    pub fn small_bigint(&mut self, integer: i128) -> JsBigInt {
        let magnitude = integer.unsigned_abs();
        let digits = [0, 32, 64, 96].map(|shift| (magnitude >> shift) as u32);
        self.new_bigint_of(integer < 0, &digits[..(128 - magnitude.leading_zeros()).div_ceil(32) as usize])
    }

    fn large_bigint(&mut self, integer: &BigInt) -> JsBigInt {
        self.new_bigint_of(integer.sign() == Sign::Minus, &integer.magnitude().to_u32_digits())
    }

    /// The value of a literal, whose decimal digits the parser has checked.
    pub fn bigint_literal(&mut self, digits: &str) -> JsBigInt {
        self.large_bigint(&digits.parse().expect("a literal is all digits"))
    }
}

impl Runtime {
    /// The BigInt for an integer, unless that is too large.
    pub fn new_bigint(&mut self, integer: &BigInt) -> JsResult<JsBigInt> {
        if integer.bits() > JsBigInt::MAX_BITS {
            Err(self.too_big())
        } else {
            Ok(self.heap.large_bigint(integer))
        }
    }

    fn too_big(&mut self) -> Thrown {
        self.range_error("Maximum BigInt size exceeded")
    }
}
