//! What each instruction does: one `match`, with the longer arithmetic in `integer.rs` and `float.rs`.

use super::decode::{Kind, Op, Place};
use super::integer::{add, subtract};
use super::memory::Memory;
use super::step::{Outcome, Step, sign_extend, spare_bits, zero_extend};
use super::{Cause, Cpu, float};
use crate::{RAX, RBP, RDX, RSP, Size};

/// Executes an op, and gives the target if it jumps. Its `kind` comes apart, so that the compiler can drop the other
/// arms as it makes the copy for a form.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn execute(kind: Kind, op: &Op, cpu: &mut Cpu, memory: &mut Memory) -> Outcome<Option<u64>> {
    Step { cpu, memory, op }.execute(kind)
}

impl Step<'_> {
    #[inline(always)]
    fn execute(mut self, kind: Kind) -> Outcome<Option<u64>> {
        let op = self.op;
        match kind {
            Kind::Jcc => return Ok(self.cpu.flags.satisfy(op.condition).then_some(op.immediate)),
            Kind::Jmp => return self.first().map(Some),
            Kind::Call => {
                let target = self.first()?;
                self.push(op.end)?;
                return Ok(Some(target));
            }
            Kind::Ret => {
                let target = self.pop()?;
                self.cpu[RSP] = self.cpu[RSP].wrapping_add(op.immediate);
                return Ok(Some(target));
            }
            Kind::Leave => {
                self.cpu[RSP] = self.cpu[RBP];
                self.cpu[RBP] = self.pop()?;
            }
            Kind::Push => {
                let value = self.first()?;
                self.push(value)?;
            }
            Kind::Pop => {
                let value = self.pop()?;
                self.set(value)?;
            }
            Kind::Nop => {}
            Kind::Trap => return Err(Box::new(Cause::Trap)),

            Kind::Mov => self.convert(|value| value)?,
            Kind::Movzx => self.convert(|value| zero_extend(value, op.source_size))?,
            Kind::Movsx => self.convert(|value| sign_extend(value, op.source_size) as u64)?,
            Kind::Lea => self.set(self.address())?,
            Kind::Setcc => self.set(self.cpu.flags.satisfy(op.condition).into())?,
            Kind::Cmov => {
                let (old, new) = (self.first()?, self.second()?);
                self.set(if self.cpu.flags.satisfy(op.condition) { new } else { old })?;
            }
            Kind::Xchg => {
                let (first, second) = (self.first()?, self.second()?);
                self.set(second)?;
                self.write(op.source, op.size, first)?;
            }

            Kind::Add => self.update(add)?,
            Kind::Sub => self.update(subtract)?,
            Kind::And => self.update(|a, b| (a & b, false, false))?,
            Kind::Or => self.update(|a, b| (a | b, false, false))?,
            Kind::Xor => self.update(|a, b| (a ^ b, false, false))?,
            Kind::Cmp => _ = self.compute(subtract)?,
            Kind::Test => _ = self.compute(|a, b| (a & b, false, false))?,
            Kind::Neg => self.update(|a, _| subtract(0, a))?,
            Kind::Inc | Kind::Dec => {
                let (carry, one) = (self.cpu.flags.carry, 1 << spare_bits(op.size));
                self.update(|a, _| if op.kind == Kind::Inc { add(a, one) } else { subtract(a, one) })?;
                self.cpu.flags.carry = carry;
            }
            Kind::Not => {
                let value = self.first()?;
                self.set(!value)?;
            }
            Kind::Shl | Kind::Shr | Kind::Sar | Kind::Rol | Kind::Ror => self.shift()?,
            Kind::Imul | Kind::Imul3 => {
                let factor = if op.kind == Kind::Imul { self.first()? } else { op.immediate };
                let raised = (self.second()? << spare_bits(op.size)) as i64;
                let (product, overflow) = raised.overflowing_mul(sign_extend(factor, op.size));
                (self.cpu.flags.carry, self.cpu.flags.overflow) = (overflow, overflow);
                self.set(product as u64 >> spare_bits(op.size))?;
            }
            Kind::Mul | Kind::ImulWide => self.multiply_wide()?,
            Kind::Div | Kind::Idiv => self.divide()?,
            Kind::SignToRdx => {
                self.cpu[RDX] = zero_extend((sign_extend(self.cpu[RAX], op.size) >> 63) as u64, op.size);
            }
            Kind::Bsr => {
                let highest = zero_extend(self.second()?, op.size).checked_ilog2();
                self.cpu.flags.zero = highest.is_none();
                if let Some(bit) = highest {
                    self.set(bit.into())?;
                }
            }
            Kind::Bt => {
                self.cpu.flags.carry = self.first()? >> (self.second()? % u64::from(op.size.bits())) & 1 != 0;
            }

            Kind::Movsd => self.move_scalar(Size::Qword)?,
            Kind::Movss => self.move_scalar(Size::Dword)?,
            Kind::Movq => {
                let value = zero_extend(self.second()?, op.source_size);
                self.set_clearing_xmm(value)?;
            }
            Kind::Addsd => self.double(|a, b| a + b)?,
            Kind::Subsd => self.double(|a, b| a - b)?,
            Kind::Mulsd => self.double(|a, b| a * b)?,
            Kind::Divsd => self.double(|a, b| a / b)?,
            Kind::Sqrtsd => self.convert(|bits| float::arithmetic(bits, bits, |a, _| a.sqrt()))?,
            Kind::Roundsd => self.convert(|bits| float::round(bits, op.immediate))?,
            Kind::Minsd | Kind::Maxsd => {
                let (first, second) = (self.first()?, self.second()?);
                let (a, b) = (f64::from_bits(first), f64::from_bits(second));
                let first_wins = if op.kind == Kind::Minsd { a < b } else { a > b };
                self.set(if first_wins { first } else { second })?;
            }
            Kind::Ucomisd => self.cpu.flags = float::compare(self.first()?, self.second()?),
            Kind::Cvtsi2sd => self.convert(|value| (sign_extend(value, op.source_size) as f64).to_bits())?,
            Kind::Cvttsd2si => {
                self.convert(|bits| float::to_integer(f64::from_bits(bits).trunc(), op.size))?
            }
            Kind::Cvtsd2si => {
                self.convert(|bits| float::to_integer(f64::from_bits(bits).round_ties_even(), op.size))?;
            }
            Kind::Cvtss2sd => self.convert(|bits| float::widen(bits as u32))?,
            Kind::Cvtsd2ss => {
                let narrowed = float::narrow(self.second()?);
                self.write(op.destination, Size::Dword, narrowed.into())?;
            }
            Kind::Movmskpd => {
                let [low, high] = self.read_whole(op.source)?;
                self.set(low >> 63 | high >> 63 << 1)?;
            }
            Kind::Movups | Kind::Movaps => {
                let halves = self.read_whole(op.source)?;
                self.write_whole(halves)?;
            }
            Kind::Andpd => self.packed(|a, b| a & b)?,
            Kind::Orpd => self.packed(|a, b| a | b)?,
            Kind::Xorpd => self.packed(|a, b| a ^ b)?,
            Kind::Psllq => self.packed(|a, count| a.unbounded_shl(count as u32))?,
            Kind::Psrlq => self.packed(|a, count| a.unbounded_shr(count as u32))?,
            Kind::Pcmpeqd => self.packed(|a, b| {
                [0xFFFF_FFFF, 0xFFFF_FFFF << 32].into_iter().filter(|lane| (a ^ b) & lane == 0).sum()
            })?,
        }
        Ok(None)
    }

    #[inline(always)]
    fn double(&mut self, operation: impl Fn(f64, f64) -> f64) -> Outcome {
        let result = float::arithmetic(self.first()?, self.second()?, operation);
        self.set(result)
    }

    /// A load clears the rest of the register; a copy between registers keeps it.
    #[inline(always)]
    fn move_scalar(&mut self, size: Size) -> Outcome {
        let value = self.second()?;
        if self.op.source == Place::Memory {
            self.set_clearing_xmm(value)
        } else {
            self.write(self.op.destination, size, value)
        }
    }

    #[inline(always)]
    fn set_clearing_xmm(&mut self, value: u64) -> Outcome {
        match self.op.destination {
            Place::Xmm(_) => self.write_whole([value, 0]),
            _ => self.set(value),
        }
    }

    /// Applies an operation to each 64-bit half.
    #[inline(always)]
    fn packed(&mut self, operation: impl Fn(u64, u64) -> u64) -> Outcome {
        let (a, b) = (self.read_whole(self.op.destination)?, self.read_whole(self.op.source)?);
        self.write_whole([operation(a[0], b[0]), operation(a[1], b[1])])
    }
}
