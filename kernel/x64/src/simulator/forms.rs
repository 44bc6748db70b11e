//! The *forms* of instruction that generated code is mostly made of. Each gets machine code of its own.
//!
//! `execute.rs` says once what `add` does, for any size and wherever its operands are. Asking those questions at each
//! step would cost more than the addition. A form answers them ahead of time, and the Rust compiler makes a copy of
//! `execute` with the answers filled in:
//!
//! ```text
//! add eax, 1          Add R32 I       registers[a] = registers[a] + immediate, and the flags
//! mov rax, [rbp-24]   Mov R64 F64     registers[a] = load(registers[base] + displacement)
//! ```
//!
//! An instruction of no form runs on the general copy, so this table decides only speed.
//!
//! One instruction in four is a conditional jump, and nearly always it follows the one that set its flags. A form that
//! is marked `then_jump` carries out such a jump too, which saves a trip through the `match`.

use super::decode::{Kind, Op, Place};
use super::execute::execute;
use super::memory::Memory;
use super::runs::Entry;
use super::step::Outcome;
use super::{Cause, Cpu, Flags};
use crate::{Cond, Size};

/// An operand, but for its registers and numbers.
#[derive(Clone, Copy)]
enum Pattern {
    Register(Size),
    /// In memory, at a register plus a displacement.
    Field(Size),
    /// In memory, at any address.
    Memory(Size),
    Xmm,
    /// Or none at all.
    Immediate,
}

const R8: Pattern = Pattern::Register(Size::Byte);
const R32: Pattern = Pattern::Register(Size::Dword);
const R64: Pattern = Pattern::Register(Size::Qword);
const F8: Pattern = Pattern::Field(Size::Byte);
const F32: Pattern = Pattern::Field(Size::Dword);
const F64: Pattern = Pattern::Field(Size::Qword);
const M8: Pattern = Pattern::Memory(Size::Byte);
const M32: Pattern = Pattern::Memory(Size::Dword);
const M64: Pattern = Pattern::Memory(Size::Qword);
const X: Pattern = Pattern::Xmm;
const I: Pattern = Pattern::Immediate;

impl Pattern {
    fn fits(self, op: &Op, place: Place, size: Size) -> bool {
        let is_addressable = !matches!(self, Pattern::Field(_)) || (op.base_scale, op.index_scale) == (1, 0);
        is_addressable && self.operand(place.register()) == (place, size)
    }

    #[inline(always)]
    fn operand(self, register: u8) -> (Place, Size) {
        match self {
            Pattern::Register(size) => (Place::Register(register), size),
            Pattern::Field(size) | Pattern::Memory(size) => (Place::Memory, size),
            Pattern::Xmm => (Place::Xmm(register), Size::Qword),
            Pattern::Immediate => (Place::Immediate, Size::Qword),
        }
    }
}

/// An instruction that is ready to run.
#[derive(Clone, Copy)]
pub(super) struct Prepared {
    pub op: Op,
    form: Form,
    /// The codes of the two operands, if they are registers.
    registers: [u8; 2],
    /// For a conditional jump: a bit for each [`combination`] of flags that takes it. Otherwise 0, as also for a jump
    /// on a flag that is in no combination.
    taken_on: u16,
}

/// Numbers the ways in which four flags can be set.
#[inline(always)]
fn combination(&Flags { carry, zero, sign, overflow, .. }: &Flags) -> u32 {
    u32::from(carry) | u32::from(zero) << 1 | u32::from(sign) << 2 | u32::from(overflow) << 3
}

fn taken_on(op: &Op) -> u16 {
    if op.kind != Kind::Jcc || matches!(op.condition, Cond::Parity | Cond::NoParity) {
        return 0;
    }
    let all = (0..16).map(|bits| {
        let [carry, zero, sign, overflow] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Flags { carry, zero, sign, overflow, parity: false }
    });
    all.filter(|flags| flags.satisfy(op.condition)).map(|flags| 1 << combination(&flags)).sum()
}

/// Why the simulator has left a run.
pub(super) enum Leaving {
    Jump(u64),
    /// The next entry is withdrawn, or the limit has been reached.
    End,
    /// A watcher has held the next instruction back.
    Held,
    Fault(Box<Cause>),
}

impl Prepared {
    pub fn new(op: Op) -> Prepared {
        let registers = [op.destination, op.source].map(Place::register);
        Prepared { op, form: Form::of(&op), registers, taken_on: taken_on(&op) }
    }

    /// Keeps it from running.
    pub fn withdraw(&mut self) {
        (self.form, self.taken_on) = (Form::Withdrawn, 0);
    }

    pub fn is_withdrawn(&self) -> bool {
        self.form == Form::Withdrawn
    }

    /// Its op, in which the compiler can see all that these patterns say.
    #[inline(always)]
    fn known_as(&self, kind: Kind, first: Pattern, second: Pattern) -> Op {
        let mut op = Op { kind, ..self.op };
        (op.destination, op.size) = first.operand(self.registers[0]);
        (op.source, op.source_size) = second.operand(self.registers[1]);
        if matches!((first, second), (Pattern::Field(_), _) | (_, Pattern::Field(_))) {
            (op.base_scale, op.index_scale) = (1, 0);
        }
        op
    }
}

#[inline(never)]
fn execute_any(op: &Op, cpu: &mut Cpu, memory: &mut Memory) -> Outcome<Option<u64>> {
    execute(op.kind, op, cpu, memory)
}

macro_rules! forms {
    (
        jumps { $($condition:ident)* }
        plain { $($kind:ident $($first:ident $second:ident),*;)* }
        then_jump { $($test:ident $($left:ident $right:ident),*;)* }
    ) => { pastey::paste! {
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Form {
            $([<JumpIf $condition>],)*
            $($([<$kind $first $second>],)*)*
            $($([<$test $left $right>],)*)*
            Any,
            Withdrawn,
        }

        impl Form {
            /// The first in the table that fits.
            fn of(op: &Op) -> Form {
                let has = |first: Pattern, second: Pattern| {
                    first.fits(op, op.destination, op.size) && second.fits(op, op.source, op.source_size)
                };
                match op.kind {
                    $(Kind::Jcc if op.condition == Cond::$condition => Form::[<JumpIf $condition>],)*
                    $($(Kind::$kind if has($first, $second) => Form::[<$kind $first $second>],)*)*
                    $($(Kind::$test if has($left, $right) => Form::[<$test $left $right>],)*)*
                    _ => Form::Any,
                }
            }
        }

        /// Executes entries in order. Gives the number of those that it has not executed, and why.
        #[inline(always)]
        pub(super) fn run_straight(
            entries: &[Entry],
            cpu: &mut Cpu,
            memory: &mut Memory,
            may_run: &mut impl FnMut(usize, &Cpu) -> bool,
        ) -> (usize, Leaving) {
            let mut rest = entries.iter();
            while let Some(Entry { instruction, offset, .. }) = rest.next() {
                if !instruction.is_withdrawn() && !may_run(*offset as usize, cpu) {
                    return (rest.len() + 1, Leaving::Held);
                }
                // Each arm has its own, so that one which can neither jump nor fault tests for neither.
                macro_rules! go_on_after {
                    ($outcome:expr) => {
                        match $outcome {
                            Ok(None) => {}
                            Ok(Some(target)) => return (rest.len(), Leaving::Jump(target)),
                            Err(cause) => return (rest.len() + 1, Leaving::Fault(cause)),
                        }
                    };
                }
                match instruction.form {
                    $(Form::[<JumpIf $condition>] => {
                        let op = Op { condition: Cond::$condition, ..instruction.op };
                        go_on_after!(execute(Kind::Jcc, &op, cpu, memory));
                    })*
                    $($(Form::[<$kind $first $second>] => {
                        let op = instruction.known_as(Kind::$kind, $first, $second);
                        go_on_after!(execute(Kind::$kind, &op, cpu, memory));
                    })*)*
                    $($(Form::[<$test $left $right>] => {
                        let op = instruction.known_as(Kind::$test, $left, $right);
                        go_on_after!(execute(Kind::$test, &op, cpu, memory));
                        if let Some(leaving) = then_jump(&mut rest, cpu, may_run) {
                            return (rest.len(), leaving);
                        }
                    })*)*
                    Form::Any => go_on_after!(execute_any(&instruction.op, cpu, memory)),
                    Form::Withdrawn => return (rest.len() + 1, Leaving::End),
                }
            }
            (0, Leaving::End)
        }
    }};
}

/// Executes the next entry, if it is a conditional jump.
#[inline(always)]
fn then_jump(
    rest: &mut std::slice::Iter<Entry>,
    cpu: &Cpu,
    may_run: &mut impl FnMut(usize, &Cpu) -> bool,
) -> Option<Leaving> {
    let Entry { instruction: jump, offset, .. } =
        rest.as_slice().first().filter(|next| next.instruction.taken_on != 0)?;
    // Before the watcher is asked, while the flags are still in the host's registers.
    let is_taken = u32::from(jump.taken_on) >> combination(&cpu.flags) & 1 != 0;
    if !may_run(*offset as usize, cpu) {
        return Some(Leaving::Held);
    }
    rest.next();
    is_taken.then_some(Leaving::Jump(jump.op.immediate))
}

forms! {
    jumps {
        Overflow NoOverflow Below AboveEqual Equal NotEqual BelowEqual Above
        Sign NotSign Parity NoParity Less GreaterEqual LessEqual Greater
    }
    plain {
        Jmp I I, R64 I, M64 I;
        Call I I, R64 I, F64 I;
        Ret I I;
        Leave I I;
        Push R64 I, F64 I, M64 I, I I;
        Pop R64 I;
        Nop I I;

        Mov R64 R64, R64 I, R64 F64, R64 M64, F64 R64, M64 R64, F64 I, M64 I,
            R32 R32, R32 I, R32 F32, R32 M32, F32 R32, M32 R32, F32 I;
        Movzx R32 F8, R32 M8;
        Movsx R64 R32, R64 F32;
        Cmov R64 F64, R32 R32;
        Lea R64 F64, R64 M64, R32 M64;

        And R64 R64, R64 I, R32 R32, R32 I;
        Or R64 R64, R64 I, R32 R32, R32 I, R8 F8;
        Xor R32 R32, R32 I;
        Inc R64 I, R32 I, F64 I, M32 I;
        Dec R32 I;
        Shl R64 I, R32 I, R32 R8;
        Shr R64 I, R32 I;
        Sar R64 I, R32 I, R32 R8;
        Imul R64 R64, R32 R32, R32 F32;
        Imul3 R64 R64, R32 R32, R32 F32;
        Bt R64 R64;

        Movsd X F64, X M64, F64 X, M64 X;
        Movaps X X;
        Movq X R64, R64 X;
        Addsd X X, X F64;
        Subsd X X, X F64;
        Mulsd X X, X F64;
        Divsd X X;
        Ucomisd X X, X F64;
        Xorpd X X;
        Cvtsi2sd X R32;
        Cvttsd2si R32 X, R64 X;
    }
    then_jump {
        Add R64 R64, R64 I, R64 M64, R32 R32, R32 I, R32 F32;
        Sub R64 R64, R64 I, R32 R32, R32 I, F32 I, F64 I;
        Cmp R64 R64, R64 I, R64 F64, R64 M64, F64 R64, F64 I, R32 R32, R32 I, R32 F32, F32 R32, F32 I, M32 I, F8 I;
        Test R64 R64, R32 R32, R32 I, R8 I, F8 I, M8 I;
    }
}
