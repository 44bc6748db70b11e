//! The operators on BigInts. Each is tried on the machine's 128-bit integers first, which allocates only the result.
//!
//! Where a result can be far larger than its operands, its size is worked out first: `2n ** 2n ** 40n` fails at once.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use syntax::ast::ArithmeticOp::{self, *};

use crate::Runtime;
use crate::objects::{JsBigInt, JsResult};

/// `None` if the result does not fit, or is an error.
fn on_small(op: ArithmeticOp, left: i128, right: i128) -> Option<i128> {
    let count = || u32::try_from(right).ok();
    match op {
        Add => left.checked_add(right),
        Sub => left.checked_sub(right),
        Mul => left.checked_mul(right),
        Div => left.checked_div(right),
        Mod => left.checked_rem(right),
        Pow => left.checked_pow(count()?),
        BitAnd => Some(left & right),
        BitOr => Some(left | right),
        BitXor => Some(left ^ right),
        Shl => left.checked_shl(count()?).filter(|shifted| shifted >> right == left),
        Sar => left.checked_shr(count()?),
        _ => None,
    }
}

impl Runtime {
    /// A binary operator.
    pub(crate) fn bigint_arithmetic(
        &mut self,
        op: ArithmeticOp,
        left: JsBigInt,
        right: JsBigInt,
    ) -> JsResult<JsBigInt> {
        if let Some(result) =
            left.small().zip(right.small()).and_then(|(left, right)| on_small(op, left, right))
        {
            return Ok(self.heap.small_bigint(result));
        }
        self.heap.note_items((left.digits().len() + right.digits().len()) / 2);
        let (left, right) = (left.integer(), right.integer());
        let result = match op {
            Add => left + right,
            Sub => left - right,
            Mul if left.bits() + right.bits() > JsBigInt::MAX_BITS + 1 => return Err(self.too_big()),
            Mul => left * right,
            Div | Mod if right.is_zero() => return Err(self.range_error("Division by zero")),
            Div => left / right,
            Mod => left % right,
            Pow => self.power(left, &right)?,
            BitAnd => left & right,
            BitOr => left | right,
            BitXor => left ^ right,
            Shl => self.shift_left(left, &right)?,
            Sar => self.shift_left(left, &-right)?,
            _ => return Err(self.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        self.new_bigint(&result)
    }

    fn power(&mut self, base: BigInt, exponent: &BigInt) -> JsResult<BigInt> {
        if exponent.is_negative() {
            return Err(self.range_error("Exponent must be non-negative"));
        } else if base.bits() <= 1 && !exponent.is_zero() {
            // The powers of 0, 1 and -1 repeat.
            return Ok(base.pow(if exponent.bit(0) { 1 } else { 2 }));
        }
        let fits = |&exponent: &u32| base.bits().saturating_sub(1) * u64::from(exponent) < JsBigInt::MAX_BITS;
        exponent.to_u32().filter(fits).map(|exponent| base.pow(exponent)).ok_or_else(|| self.too_big())
    }

    /// A negative count shifts to the right, and rounds down.
    fn shift_left(&mut self, integer: BigInt, count: &BigInt) -> JsResult<BigInt> {
        let distance = count.magnitude().to_u64().unwrap_or(u64::MAX);
        if count.is_negative() || integer.is_zero() {
            let all = integer.bits() + 1;
            Ok(integer >> distance.min(all))
        } else if distance > JsBigInt::MAX_BITS {
            Err(self.too_big())
        } else {
            Ok(integer << distance)
        }
    }

    /// `BigInt.asIntN` or `BigInt.asUintN`: the lowest `bits` bits of an integer in two's complement.
    pub fn wrap_bigint(&mut self, bigint: JsBigInt, bits: u64, is_signed: bool) -> JsResult<JsBigInt> {
        if let (Some(small), 1..128) = (bigint.small(), bits) {
            let (unused, top) = (128 - bits, small << (128 - bits));
            return Ok(self.heap.small_bigint(if is_signed {
                top >> unused
            } else {
                (top as u128 >> unused) as i128
            }));
        }
        let integer = bigint.integer();
        if integer.bits() < bits && (is_signed || !bigint.is_negative()) {
            return Ok(bigint);
        }
        let modulus = self.shift_left(BigInt::ONE, &bits.into())?;
        let low = integer & (&modulus - BigInt::ONE);
        self.new_bigint(&if is_signed && bits > 0 && low.bit(bits - 1) { low - modulus } else { low })
    }
}
