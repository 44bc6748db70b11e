//! Which registers an instruction reads and writes, for those that the assembler can write.
//!
//! iced-x86 knows this of every instruction that there is, in tables that would burden the browser's module. Of an
//! xmm register only the low 64 bits count, since no code here keeps anything above them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use iced_x86::{ConditionCode, Instruction, Mnemonic, OpKind, Register};

use crate::{Operand, RAX, RBP, RDX, RSP, Reg, Xmm};

/// A set of general and xmm registers, and perhaps the flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(u64);

impl Registers {
    /// The empty set.
    pub const NONE: Registers = Registers(0);
    /// All the flags, as one register.
    pub const FLAGS: Registers = Registers(1 << 32);
    /// Every register, and the flags.
    pub const ALL: Registers = Registers((1 << 33) - 1);

    /// The set of one register, whatever its width. An address or a number gives the empty set.
    pub fn of(operand: impl Into<Operand>) -> Registers {
        match operand.into() {
            Operand::Reg(register) => Registers(1 << register.code()),
            Operand::Xmm(register) => Registers(1 << (16 + register.code())),
            Operand::Mem(_) | Operand::Imm(_) => Registers::NONE,
        }
    }

    /// Whether the two have a member in common.
    pub fn meets(self, other: Registers) -> bool {
        self & other != Registers::NONE
    }

    /// Each member as a set of its own, with its name.
    pub fn members(self) -> impl Iterator<Item = (Registers, &'static str)> {
        (0..=32_u8).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| {
            let name = match bit {
                0..16 => Reg::from_code(bit).name(),
                16..32 => Xmm::from_code(bit - 16).name(),
                _ => "flags",
            };
            (Registers(1 << bit), name)
        })
    }

    fn named(register: Register) -> Registers {
        match register {
            _ if register.is_gpr() => Registers::of(Reg::from_code(register.full_register().number() as u8)),
            _ if register.is_xmm() => Registers::of(Xmm::from_code(register.number() as u8)),
            _ => Registers::NONE,
        }
    }
}

impl BitOr for Registers {
    type Output = Registers;

    fn bitor(self, other: Registers) -> Registers {
        Registers(self.0 | other.0)
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Registers) {
        self.0 |= other.0;
    }
}

impl BitAnd for Registers {
    type Output = Registers;

    fn bitand(self, other: Registers) -> Registers {
        Registers(self.0 & other.0)
    }
}

impl Sub for Registers {
    type Output = Registers;

    fn sub(self, other: Registers) -> Registers {
        Registers(self.0 & !other.0)
    }
}

/// What one instruction does to the registers. What a call's target does is not included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Those on which its result depends.
    pub reads: Registers,
    /// Those that it may change.
    pub writes: Registers,
    /// Those of them of which nothing is left.
    pub overwrites: Registers,
}

impl Effects {
    pub(super) fn of(instruction: &Instruction) -> Effects {
        use Mnemonic::*;
        let (mnemonic, count) = (instruction.mnemonic(), instruction.op_count());
        let register = |index| match index < count && instruction.op_kind(index) == OpKind::Register {
            true => Registers::named(instruction.op_register(index)),
            false => Registers::NONE,
        };
        let (first, second) = (register(0), register(1));
        let address =
            Registers::named(instruction.memory_base()) | Registers::named(instruction.memory_index());
        let (accumulator, high) = (Registers::of(RAX), Registers::of(RDX));
        // Writing 32 bits of a register clears the rest. Writing fewer leaves it.
        let is_whole = first != Registers::NONE && instruction.op0_register().size() >= 4;

        let mut effects = Effects { reads: address | second, ..Effects::default() };
        match mnemonic {
            Nop => return Effects::default(),
            Cmp | Test | Ucomisd | Bt | Push | Jmp | Call => effects.reads |= first,
            Mul | Imul | Div | Idiv if count == 1 => {
                effects.reads |= first;
                effects.modify(accumulator | high);
            }
            Cdq | Cqo => {
                effects.reads |= accumulator;
                effects.overwrite(high);
            }
            Xor | Sub | Xorpd | Pcmpeqd if is_whole && first == second => {
                effects.reads = Registers::NONE;
                effects.overwrite(first);
            }
            Xchg => effects.modify(first | second),
            Imul if is_whole && count == 3 => effects.overwrite(first),
            Movss if is_whole && second == Registers::NONE => effects.overwrite(first),
            Mov | Movzx | Movsx | Movsxd | Lea | Pop | Movq | Movd | Movsd | Movaps | Movups | Movmskpd
            | Cvttsd2si | Cvtsd2si | Cvtsi2sd | Cvtss2sd | Sqrtsd | Roundsd
                if is_whole =>
            {
                effects.overwrite(first)
            }
            _ => effects.modify(first),
        }
        match mnemonic {
            Push | Pop | Call | Ret => effects.modify(Registers::of(RSP)),
            Leave => effects.modify(Registers::of(RSP) | Registers::of(RBP)),
            Add | Sub | And | Or | Xor | Cmp | Test | Neg | Mul | Imul | Div | Idiv | Ucomisd | Bsr => {
                effects.overwrite(Registers::FLAGS)
            }
            // These leave some flags as they were, and a shift by 0 all of them.
            Inc | Dec | Bt | Rol | Ror | Shl | Shr | Sar => effects.writes |= Registers::FLAGS,
            _ if instruction.condition_code() != ConditionCode::None => effects.reads |= Registers::FLAGS,
            _ => {}
        }
        effects
    }

    fn modify(&mut self, registers: Registers) {
        self.reads |= registers;
        self.writes |= registers;
    }

    fn overwrite(&mut self, registers: Registers) {
        self.writes |= registers;
        self.overwrites |= registers;
    }
}
