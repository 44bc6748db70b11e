//! Integer arithmetic, and the flags that it sets.
//!
//! One piece of arithmetic serves all four operand sizes: operands are shifted to the top of a 64-bit word,
//! where the carry, the overflow and the sign of any size are simply those of 64-bit arithmetic.
//! Flags that the manuals leave undefined keep their old values.

use super::decode::{Kind, Op, Place};
use super::step::{Outcome, Step, sign_extend, spare_bits, zero_extend};
use super::{Cause, Flags};
use crate::{RAX, RDX, Size};

/// What an operation gives: its result, the carry and the overflow.
type Flagged = (u64, bool, bool);

#[inline(always)]
pub fn add(a: u64, b: u64) -> Flagged {
    let (sum, carry) = a.overflowing_add(b);
    (sum, carry, (a as i64).overflowing_add(b as i64).1)
}

#[inline(always)]
pub fn subtract(a: u64, b: u64) -> Flagged {
    let (difference, borrow) = a.overflowing_sub(b);
    (difference, borrow, (a as i64).overflowing_sub(b as i64).1)
}

impl Step<'_> {
    /// Applies an operation to the raised operands, and sets the flags.
    #[inline(always)]
    pub fn compute(&mut self, operation: impl Fn(u64, u64) -> Flagged) -> Outcome<u64> {
        let spare = spare_bits(self.op.size);
        let (raised, carry, overflow) = operation(self.first()? << spare, self.second()? << spare);
        Ok(self.set_flags(raised >> spare, carry, overflow))
    }

    #[inline(always)]
    pub fn update(&mut self, operation: impl Fn(u64, u64) -> Flagged) -> Outcome {
        let result = self.compute(operation)?;
        self.set(result)
    }

    #[inline(always)]
    fn set_flags(&mut self, result: u64, carry: bool, overflow: bool) -> u64 {
        let signed = sign_extend(result, self.op.size);
        let parity = (result as u8).count_ones().is_multiple_of(2);
        self.cpu.flags = Flags { carry, parity, zero: signed == 0, sign: signed < 0, overflow };
        result
    }

    #[inline(always)]
    pub fn shift(&mut self) -> Outcome {
        let Op { kind, size, .. } = *self.op;
        let value = zero_extend(self.first()?, size);
        let count = self.second()? as u32 & if size == Size::Qword { 63 } else { 31 };
        if count == 0 {
            return self.set(value);
        }
        let is_negative = |value: u64| sign_extend(value, size) < 0;
        let rotate_left = |count: u32| value << count | value.unbounded_shr(size.bits() - count);
        // The carry is the last bit shifted out. The overflow, defined for a count of 1, is a change of sign.
        let (result, carry) = match kind {
            Kind::Shl => (value << count, is_negative(value << (count - 1))),
            Kind::Shr => (value >> count, value >> (count - 1) & 1 != 0),
            Kind::Sar => {
                let signed = sign_extend(value, size);
                ((signed >> count) as u64, signed >> (count - 1) & 1 != 0)
            }
            Kind::Rol => {
                let result = rotate_left(count % size.bits());
                (result, result & 1 != 0)
            }
            _ => {
                let result = rotate_left(count.wrapping_neg() % size.bits());
                (result, is_negative(result))
            }
        };
        let overflow = is_negative(result) != is_negative(value);
        if matches!(kind, Kind::Rol | Kind::Ror) {
            (self.cpu.flags.carry, self.cpu.flags.overflow) = (carry, overflow);
        } else {
            self.set_flags(result, carry, overflow);
        }
        self.set(result)
    }

    /// Stores the two halves of a product, or a quotient and its remainder: in rax and rdx, or al and ah.
    fn set_pair(&mut self, low: u64, high: u64) -> Outcome {
        let (rax, rdx) = (Place::Register(RAX.code()), Place::Register(RDX.code()));
        match self.op.size {
            Size::Byte => self.write(rax, Size::Word, high << 8 | low & 0xFF),
            size => self.write(rax, size, low).and_then(|()| self.write(rdx, size, high)),
        }
    }

    /// An operand as a number, signed or not as the instruction takes it.
    fn widen(&self, value: u64) -> i128 {
        match self.op.kind {
            Kind::ImulWide | Kind::Idiv => sign_extend(value, self.op.size).into(),
            _ => zero_extend(value, self.op.size).into(),
        }
    }

    #[inline(always)]
    pub fn multiply_wide(&mut self) -> Outcome {
        let factor = self.first()?;
        let product = self.widen(self.cpu[RAX]).wrapping_mul(self.widen(factor));
        let overflow = self.widen(product as u64) != product;
        (self.cpu.flags.carry, self.cpu.flags.overflow) = (overflow, overflow);
        self.set_pair(product as u64, (product >> self.op.size.bits()) as u64)
    }

    #[inline(always)]
    pub fn divide(&mut self) -> Outcome {
        let size = self.op.size;
        let divisor = self.first()?;
        let divisor = self.widen(divisor);
        let high = if size == Size::Byte { self.cpu[RAX] >> 8 } else { self.cpu[RDX] };
        let dividend = self.widen(high) << size.bits() | i128::from(zero_extend(self.cpu[RAX], size));
        let quotient = match self.op.kind {
            Kind::Idiv => dividend.checked_div(divisor),
            _ => (dividend as u128).checked_div(divisor as u128).map(|quotient| quotient as i128),
        };
        let quotient = quotient.filter(|&quotient| self.widen(quotient as u64) == quotient);
        let quotient = quotient.ok_or(Cause::Division)?;
        self.set_pair(quotient as u64, dividend.wrapping_sub(quotient.wrapping_mul(divisor)) as u64)
    }
}
