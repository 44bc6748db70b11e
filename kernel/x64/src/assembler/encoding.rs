//! The layout that nearly every instruction shares:
//!
//! ```text
//! prefix   REX        opcode   ModRM        SIB                displacement   immediate
//! 66/F2/F3 0100 WRXB  1-3      mod reg r/m  scale index base   0, 1 or 4      0, 1, 2, 4 or 8
//! ```
//!
//! ModRM names two operands: `reg` is a register (or three more bits of opcode), and `r/m` is a register or
//! an address. Those fields have three bits, enough for the eight registers of 1985. REX adds a fourth bit
//! to each (R to `reg`, X to `index`, B to `r/m` or `base`), and W, which asks for 64-bit operands.

use super::Assembler;
use crate::{Mem, Operand, RSP, Reg, Size, Xmm};

const OPERAND_SIZE_PREFIX: u8 = 0x66;
const REX: u8 = 0x40;

/// Values of `mod`.
const NO_DISPLACEMENT: u8 = 0b00;
const DISPLACEMENT_8: u8 = 0b01;
const DISPLACEMENT_32: u8 = 0b10;
const REGISTER: u8 = 0b11;

/// In `r/m`, rsp's number means "a SIB byte follows"; in `index`, "no index".
const SIB_FOLLOWS: u8 = 0b100;
const NO_INDEX: u8 = 0b100;
/// With `mod` 00, rbp's number means "no base": in `r/m` the address is rip-relative, in SIB absolute.
const NO_BASE: u8 = 0b101;

/// What goes in a register field.
#[derive(Clone, Copy)]
pub(super) struct Field {
    code: u8,
    /// Without any REX prefix, byte registers 4 to 7 are ah, ch, dh and bh instead of spl, bpl, sil and dil.
    needs_rex: bool,
}

impl From<Reg> for Field {
    fn from(register: Reg) -> Field {
        Field { code: register.code(), needs_rex: register.size() == Size::Byte && register.code() >= 4 }
    }
}

impl From<Xmm> for Field {
    fn from(register: Xmm) -> Field {
        Field::from(register.code())
    }
}

/// An opcode extension: the `/5` of the manuals.
impl From<u8> for Field {
    fn from(code: u8) -> Field {
        Field { code, needs_rex: false }
    }
}

/// ModRM and SIB have the same shape: 2, 3 and 3 bits.
fn pack(top: u8, middle: u8, low: u8) -> u8 {
    top << 6 | (middle & 7) << 3 | (low & 7)
}

/// Many opcodes come in pairs: an even one for bytes, and the next for every other size.
pub(super) fn for_size(byte_opcode: u8, size: Size) -> u8 {
    byte_opcode | u8::from(size != Size::Byte)
}

pub(super) fn fits_byte(value: i64) -> bool {
    i8::try_from(value).is_ok()
}

impl Assembler {
    /// Emits an integer instruction up to its immediate. `rm` is a general register or an address.
    pub(super) fn encode(&mut self, size: Size, opcode: &[u8], reg: impl Into<Field>, rm: Operand) {
        if let Operand::Xmm(register) = rm {
            return self.reject(format_args!("{register} is not a general register"));
        }
        self.encode_any(size, opcode, reg.into(), rm);
    }

    /// Emits an instruction up to its immediate, whatever kind of register `rm` is.
    pub(super) fn encode_any(&mut self, size: Size, opcode: &[u8], reg: Field, rm: Operand) {
        let direct = match rm {
            Operand::Reg(register) => Field::from(register),
            Operand::Xmm(register) => Field::from(register),
            Operand::Mem(memory) => {
                let index = memory.index.map_or(0, |(index, _)| index.code());
                self.prefixes(size, reg, index, memory.base.map_or(0, Reg::code).into());
                self.emit(opcode);
                return self.address(reg.code, memory);
            }
            Operand::Imm(value) => {
                return self.reject(format_args!("{value} stands where a register or an address is needed"));
            }
        };
        self.prefixes(size, reg, 0, direct);
        self.emit(opcode);
        self.bytes.push(pack(REGISTER, reg.code, direct.code));
    }

    /// Emits an instruction that has no ModRM byte because its register is in the opcode's low three bits.
    pub(super) fn encode_in_opcode(&mut self, size: Size, opcode: u8, register: Reg) {
        self.prefixes(size, 0.into(), 0, register.into());
        self.bytes.push(opcode | (register.code() & 7));
    }

    /// Emits an instruction whose address is rip-relative, up to its 32-bit displacement.
    pub(super) fn encode_rip_relative(&mut self, opcode: u8, register: Reg) {
        self.prefixes(register.size(), register.into(), 0, 0.into());
        self.emit(&[opcode, pack(NO_DISPLACEMENT, register.code(), NO_BASE)]);
    }

    /// Operands are 32 bits wide unless a prefix says otherwise. REX is left out when it would say nothing.
    fn prefixes(&mut self, size: Size, reg: Field, index: u8, base: Field) {
        if size == Size::Word {
            self.bytes.push(OPERAND_SIZE_PREFIX);
        }
        let bits =
            u8::from(size == Size::Qword) << 3 | (reg.code >> 3) << 2 | (index >> 3) << 1 | base.code >> 3;
        if bits != 0 || reg.needs_rex || base.needs_rex {
            self.bytes.push(REX | bits);
        }
    }

    /// Emits ModRM, SIB and displacement for an address.
    fn address(&mut self, reg: u8, Mem { base, index, displacement, .. }: Mem) {
        let (scale, index_code) = match index {
            None => (0, NO_INDEX),
            Some((index, _)) if index.qword() == RSP => {
                return self.reject(format_args!("rsp cannot be an index"));
            }
            Some((index, scale @ (1 | 2 | 4 | 8))) => (scale.ilog2() as u8, index.code()),
            Some((_, scale)) => return self.reject(format_args!("a scale is 1, 2, 4 or 8, not {scale}")),
        };
        let Some(base) = base.map(|base| base.code() & 7) else {
            self.emit(&[pack(NO_DISPLACEMENT, reg, SIB_FOLLOWS), pack(scale, index_code, NO_BASE)]);
            return self.emit(&displacement.to_le_bytes());
        };
        // rbp and r13 share their low bits with "no base", so they need a displacement even when it is 0.
        let (mode, displacement_size) = match displacement {
            0 if base != NO_BASE => (NO_DISPLACEMENT, 0),
            -128..=127 => (DISPLACEMENT_8, 1),
            _ => (DISPLACEMENT_32, 4),
        };
        // Likewise rsp and r12 share theirs with "SIB follows", so they need a SIB even without an index.
        if index.is_some() || base == SIB_FOLLOWS {
            self.emit(&[pack(mode, reg, SIB_FOLLOWS), pack(scale, index_code, base)]);
        } else {
            self.bytes.push(pack(mode, reg, base));
        }
        self.emit(&displacement.to_le_bytes()[..displacement_size]);
    }

    /// The size that two operands agree on.
    pub(super) fn common_size(&mut self, first: Operand, second: Operand) -> Size {
        if let (Some(first), Some(second)) = (first.size(), second.size())
            && first != second
        {
            self.reject(format_args!(
                "one operand has {} bits and the other {}",
                first.bits(),
                second.bits()
            ));
        }
        first.size().or(second.size()).unwrap_or(Size::Qword)
    }

    /// Like `common_size`, for instructions that have no 8-bit form.
    pub(super) fn wide_size(&mut self, first: Operand, second: Operand) -> Size {
        let size = self.common_size(first, second);
        if size == Size::Byte {
            self.reject(format_args!("this instruction has no 8-bit form"));
        }
        size
    }

    /// An immediate as the signed number that the processor will see. `0xff` is -1 to a byte instruction, but
    /// a 64-bit instruction sign-extends 32 bits, so `0xffff_ffff` is out of its reach.
    pub(super) fn signed_immediate(&mut self, size: Size, value: i64) -> i64 {
        let bits = size.bits().min(32);
        let limit = if size == Size::Qword { 1 << 31 } else { 1 << bits };
        if !(-(1 << (bits - 1))..limit).contains(&value) {
            self.reject(format_args!("{value} does not fit this instruction's {bits}-bit immediate"));
        }
        value << (64 - bits) >> (64 - bits)
    }

    /// Emits an immediate, which is at most 32 bits wide even in a 64-bit instruction.
    pub(super) fn immediate(&mut self, size: Size, value: i64) {
        let value = self.signed_immediate(size, value);
        self.emit(&value.to_le_bytes()[..size.bytes().min(4)]);
    }
}
