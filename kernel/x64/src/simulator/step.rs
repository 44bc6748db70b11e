//! One instruction in progress, and how it reaches its operands: in registers, in memory, or in the op itself.

use super::decode::{Kind, Op, Place};
use super::memory::Memory;
use super::{Cause, Cpu};
use crate::{RSP, Size};

/// The cause is boxed so that an outcome fits two registers.
pub type Outcome<T = ()> = Result<T, Box<Cause>>;

pub(super) struct Step<'a> {
    pub cpu: &'a mut Cpu,
    pub memory: &'a mut Memory,
    pub op: &'a Op,
}

/// How many bits of a word lie above an operand.
#[inline(always)]
pub fn spare_bits(size: Size) -> u32 {
    64 - size.bits()
}

#[inline(always)]
pub fn zero_extend(value: u64, size: Size) -> u64 {
    value << spare_bits(size) >> spare_bits(size)
}

#[inline(always)]
pub fn sign_extend(value: u64, size: Size) -> i64 {
    (value << spare_bits(size)) as i64 >> spare_bits(size)
}

impl Step<'_> {
    #[inline(always)]
    pub fn address(&self) -> u64 {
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
    pub fn write(&mut self, place: Place, size: Size, value: u64) -> Outcome {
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
    pub fn first(&mut self) -> Outcome<u64> {
        self.read(self.op.destination, self.op.size)
    }

    #[inline(always)]
    pub fn second(&mut self) -> Outcome<u64> {
        self.read(self.op.source, self.op.source_size)
    }

    #[inline(always)]
    pub fn set(&mut self, value: u64) -> Outcome {
        self.write(self.op.destination, self.op.size, value)
    }

    /// `first = conversion(second)`
    #[inline(always)]
    pub fn convert(&mut self, conversion: impl Fn(u64) -> u64) -> Outcome {
        let value = self.second()?;
        self.set(conversion(value))
    }

    #[inline(always)]
    pub fn push(&mut self, value: u64) -> Outcome {
        let top = self.cpu[RSP].wrapping_sub(8);
        self.memory.store(top, Size::Qword, value)?;
        self.cpu[RSP] = top;
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Outcome<u64> {
        let value = self.memory.load(self.cpu[RSP], Size::Qword)?;
        self.cpu[RSP] += 8;
        Ok(value)
    }

    #[inline(always)]
    pub fn read_whole(&mut self, place: Place) -> Outcome<[u64; 2]> {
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
    pub fn write_whole(&mut self, value: [u64; 2]) -> Outcome {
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
