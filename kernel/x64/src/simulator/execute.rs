//! What each instruction does.
//!
//! One piece of arithmetic serves all four operand sizes: operands are shifted to the top of a 64-bit word,
//! where the carry, the overflow and the sign of any size are simply those of 64-bit arithmetic.
//! Flags that the manuals leave undefined keep their old values.

use super::decode::{Kind, Op, Place};
use super::memory::Memory;
use super::{Cause, Cpu, Flags, float};
use crate::{RAX, RBP, RDX, RSP, Size};

/// The cause is boxed so that an outcome fits two registers.
type Outcome<T = ()> = Result<T, Box<Cause>>;

/// Executes the op at `pc`, and returns the next pc.
#[inline(always)]
pub(super) fn execute(cpu: &mut Cpu, memory: &mut Memory, op: &Op, pc: u64) -> Outcome<u64> {
    Step { cpu, memory, op }.execute(pc + u64::from(op.length))
}

struct Step<'a> {
    cpu: &'a mut Cpu,
    memory: &'a mut Memory,
    op: &'a Op,
}

/// How many bits of a word lie above an operand.
#[inline(always)]
fn spare_bits(size: Size) -> u32 {
    64 - size.bits()
}

#[inline(always)]
fn zero_extend(value: u64, size: Size) -> u64 {
    value << spare_bits(size) >> spare_bits(size)
}

#[inline(always)]
fn sign_extend(value: u64, size: Size) -> i64 {
    (value << spare_bits(size)) as i64 >> spare_bits(size)
}

#[inline(always)]
fn add(a: u64, b: u64) -> (u64, bool, bool) {
    let (sum, carry) = a.overflowing_add(b);
    (sum, carry, (a as i64).overflowing_add(b as i64).1)
}

#[inline(always)]
fn subtract(a: u64, b: u64) -> (u64, bool, bool) {
    let (difference, borrow) = a.overflowing_sub(b);
    (difference, borrow, (a as i64).overflowing_sub(b as i64).1)
}

impl Step<'_> {
    #[inline(always)]
    fn execute(mut self, next: u64) -> Outcome<u64> {
        let op = self.op;
        match op.kind {
            Kind::Jcc => return Ok(if self.cpu.flags.satisfy(op.condition) { op.immediate } else { next }),
            Kind::Jmp => return self.first(),
            Kind::Call => {
                let target = self.first()?;
                self.push(next)?;
                return Ok(target);
            }
            Kind::Ret => {
                let target = self.pop()?;
                self.cpu[RSP] = self.cpu[RSP].wrapping_add(op.immediate);
                return Ok(target);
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
                self.set(if (op.kind == Kind::Minsd && a < b) || (op.kind == Kind::Maxsd && a > b) {
                    first
                } else {
                    second
                })?;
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
        Ok(next)
    }

    #[inline(always)]
    fn address(&self) -> u64 {
        let op = self.op;
        let base = self.cpu[op.base].wrapping_mul(op.base_scale.into());
        let index = self.cpu[op.index].wrapping_mul(op.index_scale.into());
        base.wrapping_add(index).wrapping_add(op.displacement)
    }

    /// An operand's value. Bits above its size may be anything.
    #[inline(always)]
    fn read(&mut self, place: Place, size: Size) -> Outcome<u64> {
        match place {
            Place::Register(code) => Ok(self.cpu.registers[usize::from(code & 15)]),
            Place::Immediate => Ok(self.op.immediate),
            Place::Memory => self.memory.load(self.address(), size),
            Place::Xmm(code) => Ok(self.cpu.xmm[usize::from(code & 15)][0]),
        }
    }

    #[inline(always)]
    fn write(&mut self, place: Place, size: Size, value: u64) -> Outcome {
        let merge = |old: &mut u64| *old ^= zero_extend(*old ^ value, size);
        match place {
            // A 32-bit write clears the upper half of a general register; narrower ones leave the rest alone.
            Place::Register(code) if size >= Size::Dword => {
                self.cpu.registers[usize::from(code & 15)] = zero_extend(value, size);
            }
            Place::Register(code) => merge(&mut self.cpu.registers[usize::from(code & 15)]),
            Place::Xmm(code) => merge(&mut self.cpu.xmm[usize::from(code & 15)][0]),
            Place::Memory | Place::Immediate => self.memory.store(self.address(), size, value)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn first(&mut self) -> Outcome<u64> {
        self.read(self.op.destination, self.op.size)
    }

    #[inline(always)]
    fn second(&mut self) -> Outcome<u64> {
        self.read(self.op.source, self.op.source_size)
    }

    #[inline(always)]
    fn set(&mut self, value: u64) -> Outcome {
        self.write(self.op.destination, self.op.size, value)
    }

    /// `first = conversion(second)`
    #[inline(always)]
    fn convert(&mut self, conversion: impl Fn(u64) -> u64) -> Outcome {
        let value = self.second()?;
        self.set(conversion(value))
    }

    #[inline(always)]
    fn push(&mut self, value: u64) -> Outcome {
        let top = self.cpu[RSP].wrapping_sub(8);
        self.memory.store(top, Size::Qword, value)?;
        self.cpu[RSP] = top;
        Ok(())
    }

    #[inline(always)]
    fn pop(&mut self) -> Outcome<u64> {
        let value = self.memory.load(self.cpu[RSP], Size::Qword)?;
        self.cpu[RSP] += 8;
        Ok(value)
    }

    /// Applies an operation, which gives (result, carry, overflow), to the raised operands, and sets the flags.
    #[inline(always)]
    fn compute(&mut self, operation: impl Fn(u64, u64) -> (u64, bool, bool)) -> Outcome<u64> {
        let spare = spare_bits(self.op.size);
        let (raised, carry, overflow) = operation(self.first()? << spare, self.second()? << spare);
        Ok(self.set_flags(raised >> spare, carry, overflow))
    }

    #[inline(always)]
    fn update(&mut self, operation: impl Fn(u64, u64) -> (u64, bool, bool)) -> Outcome {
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
    fn shift(&mut self) -> Outcome {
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
    fn multiply_wide(&mut self) -> Outcome {
        let factor = self.first()?;
        let product = self.widen(self.cpu[RAX]).wrapping_mul(self.widen(factor));
        let overflow = self.widen(product as u64) != product;
        (self.cpu.flags.carry, self.cpu.flags.overflow) = (overflow, overflow);
        self.set_pair(product as u64, (product >> self.op.size.bits()) as u64)
    }

    #[inline(always)]
    fn divide(&mut self) -> Outcome {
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

    #[inline(always)]
    fn read_whole(&mut self, place: Place) -> Outcome<[u64; 2]> {
        match place {
            Place::Xmm(code) => Ok(self.cpu.xmm[usize::from(code & 15)]),
            Place::Memory => {
                let [low, high] = self.halves()?;
                Ok([self.memory.load(low, Size::Qword)?, self.memory.load(high, Size::Qword)?])
            }
            Place::Register(_) | Place::Immediate => Ok([self.op.immediate; 2]),
        }
    }

    #[inline(always)]
    fn write_whole(&mut self, value: [u64; 2]) -> Outcome {
        if let Place::Xmm(code) = self.op.destination {
            self.cpu.xmm[usize::from(code & 15)] = value;
            return Ok(());
        }
        let [low, high] = self.halves()?;
        self.memory.store(low, Size::Qword, value[0])?;
        self.memory.store(high, Size::Qword, value[1])
    }

    /// The addresses of both halves of a 16-byte operand. Only `movups` takes an unaligned one.
    #[inline(always)]
    fn halves(&self) -> Outcome<[u64; 2]> {
        let address = self.address();
        if self.op.kind != Kind::Movups && !address.is_multiple_of(16) {
            return Err(Box::new(Cause::Misaligned(address)));
        }
        Ok([address, address.wrapping_add(8)])
    }
}
