//! Turns iced-x86's description of an instruction into the little that executing it needs.

use iced_x86::{ConditionCode, Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use strum::VariantArray;

use super::Cause;
use super::memory::Memory;
use crate::disassembly::disassemble;
use crate::{Cond, RAX, Reg, Size};

/// No x86-64 instruction is longer.
pub(super) const MAX_LENGTH: usize = 15;

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(u8),
    Xmm(u8),
    /// At the op's address.
    Memory,
    /// In the op itself.
    Immediate,
}

impl Place {
    /// The code of its register, or else 0.
    pub fn register(self) -> u8 {
        match self {
            Place::Register(code) | Place::Xmm(code) => code,
            Place::Memory | Place::Immediate => 0,
        }
    }
}

macro_rules! kinds {
    ($($same:ident)*; $($other:ident)*) => {
        /// What an op does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Kind {
            $($same,)*
            $($other,)*
        }

        fn kind_named_like(mnemonic: Mnemonic) -> Option<Kind> {
            match mnemonic {
                $(Mnemonic::$same => Some(Kind::$same),)*
                _ => None,
            }
        }
    };
}

kinds! {
    Mov Movzx Movsx Lea Xchg Add Sub And Or Xor Cmp Test Inc Dec Not Neg Mul Imul Div Idiv Shl Shr Sar Rol Ror
    Bsr Bt Push Pop Jmp Call Ret Leave Nop
    Movsd Movss Movups Movaps Movq Addsd Subsd Mulsd Divsd Sqrtsd Minsd Maxsd Roundsd Ucomisd Cvtsi2sd Cvttsd2si
    Cvtsd2si Cvtss2sd Cvtsd2ss Andpd Orpd Xorpd Movmskpd Pcmpeqd Psllq Psrlq;
    Jcc Setcc Cmov ImulWide Imul3 SignToRdx Trap
}

/// A decoded instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    pub kind: Kind,
    pub length: u8,
    /// The address of the instruction that follows.
    pub end: u64,
    pub condition: Cond,
    /// The first operand and its size, then the second. An xmm register counts as 64 bits.
    pub destination: Place,
    pub size: Size,
    pub source: Place,
    pub source_size: Size,
    /// The address is `base*base_scale + index*index_scale + displacement`; an absent register's scale is 0.
    pub base: Reg,
    pub base_scale: u8,
    pub index: Reg,
    pub index_scale: u8,
    pub displacement: u64,
    /// Sign-extended; for a relative jump, the address of its target.
    pub immediate: u64,
}

#[cold]
pub(super) fn decode(memory: &mut Memory, pc: u64) -> Result<Op, Cause> {
    memory.load(pc, Size::Byte).map_err(|cause| *cause)?;
    let readable = (pc..).map_while(|address| memory.load(address, Size::Byte).ok());
    let bytes: Vec<u8> = readable.take(MAX_LENGTH).map(|byte| byte as u8).collect();
    let instruction = Decoder::with_ip(64, &bytes, pc, DecoderOptions::NONE).decode();
    translate(&instruction).ok_or_else(|| {
        let listed = &disassemble(&bytes, pc, &())[0];
        let hex: Vec<String> = bytes[..listed.length].iter().map(|byte| format!("{byte:02x}")).collect();
        Cause::UnknownInstruction(format!("`{}` ({})", listed.text, hex.join(" ")))
    })
}

fn translate(instruction: &Instruction) -> Option<Op> {
    if instruction.has_segment_prefix()
        || instruction.is_call_far_indirect()
        || instruction.is_jmp_far_indirect()
    {
        return None;
    }
    let mut op = Op {
        kind: kind(instruction)?,
        length: instruction.len() as u8,
        end: instruction.next_ip(),
        condition: condition(instruction.condition_code()),
        destination: Place::Immediate,
        size: if instruction.mnemonic() == Mnemonic::Cdq { Size::Dword } else { Size::Qword },
        source: Place::Immediate,
        source_size: Size::Qword,
        base: RAX,
        base_scale: 0,
        index: RAX,
        index_scale: 0,
        displacement: 0,
        immediate: 0,
    };
    for position in 0..instruction.op_count() {
        let operand = operand(instruction, position, &mut op)?;
        match position {
            0 => (op.destination, op.size) = operand,
            1 => (op.source, op.source_size) = operand,
            _ => {}
        }
    }
    let is_supported = match op.kind {
        Kind::Push | Kind::Pop | Kind::Call | Kind::Leave => instruction.stack_pointer_increment().abs() != 2,
        // With a register for the index, the bit may lie far beyond the operand.
        Kind::Bt => op.destination != Place::Memory || op.source == Place::Immediate,
        Kind::Psllq | Kind::Psrlq => op.source == Place::Immediate,
        _ => true,
    };
    is_supported.then_some(op)
}

fn kind(instruction: &Instruction) -> Option<Kind> {
    use Mnemonic::*;
    Some(match instruction.mnemonic() {
        Imul if instruction.op_count() == 1 => Kind::ImulWide,
        Imul if instruction.op_count() == 3 => Kind::Imul3,
        Movsxd => Kind::Movsx,
        Movd => Kind::Movq,
        Cdq | Cqo => Kind::SignToRdx,
        Int3 | Ud2 => Kind::Trap,
        _ if instruction.is_jcc_short_or_near() => Kind::Jcc,
        Seto | Setno | Setb | Setae | Sete | Setne | Setbe | Seta | Sets | Setns | Setp | Setnp | Setl
        | Setge | Setle | Setg => Kind::Setcc,
        Cmovo | Cmovno | Cmovb | Cmovae | Cmove | Cmovne | Cmovbe | Cmova | Cmovs | Cmovns | Cmovp
        | Cmovnp | Cmovl | Cmovge | Cmovle | Cmovg => Kind::Cmov,
        other => kind_named_like(other)?,
    })
}

/// iced-x86 lists the conditions in the order of their codes, after `None`.
fn condition(code: ConditionCode) -> Cond {
    Cond::VARIANTS[(code as usize).saturating_sub(1)]
}

/// Says where one operand is, and stores its address or its value in `op`.
fn operand(instruction: &Instruction, position: u32, op: &mut Op) -> Option<(Place, Size)> {
    let size_of = |bytes: usize| Size::of_bytes(bytes).unwrap_or(Size::Qword);
    match instruction.op_kind(position) {
        OpKind::Register => match instruction.op_register(position) {
            Register::AH | Register::CH | Register::DH | Register::BH => None,
            register if register.is_gpr() => {
                Some((Place::Register(register.full_register().number() as u8), size_of(register.size())))
            }
            register if register.is_xmm() => Some((Place::Xmm(register.number() as u8), Size::Qword)),
            _ => None,
        },
        OpKind::Memory => {
            // iced-x86 has already added rip to a rip-relative displacement.
            let term = |register: Register, scale: u32| match register {
                Register::None | Register::RIP => Some((RAX, 0)),
                _ => register.is_gpr64().then(|| (Reg::from_code(register.number() as u8), scale as u8)),
            };
            (op.base, op.base_scale) = term(instruction.memory_base(), 1)?;
            (op.index, op.index_scale) = term(instruction.memory_index(), instruction.memory_index_scale())?;
            op.displacement = instruction.memory_displacement64();
            Some((Place::Memory, size_of(instruction.memory_size().size())))
        }
        kind => {
            op.immediate = match kind {
                OpKind::NearBranch64 => instruction.near_branch64(),
                _ => instruction.try_immediate(position).ok()?,
            };
            Some((Place::Immediate, Size::Qword))
        }
    }
}
