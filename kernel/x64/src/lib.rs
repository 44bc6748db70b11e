//! x86-64: an assembler for the instructions that a JavaScript JIT needs, their [`disassembly`], and a
//! [`simulator`] that executes the same bytes on any processor.
//!
//! This crate knows instructions and relocation records. It must not know JavaScript values, the heap or
//! frames: whoever calls it supplies the names and the meaning.
//!
//! Operands are written as in Intel syntax, destination first. A register carries its size:
//!
//! ```
//! use x64::{Assembler, Cond, Mem, RAX, RBP, Target};
//!
//! let mut asm = Assembler::new(0x1000);
//! let overflow = asm.label();
//! asm.mov(RAX, Mem::at(RBP, 16)); //      mov rax, [rbp+16]
//! asm.add(RAX.dword(), 1); //             add eax, 1
//! asm.jcc_short(Cond::Overflow, overflow);
//! asm.ret();
//! asm.bind(overflow);
//! asm.call_address(0x2000, Target::Runtime);
//! assert_eq!(asm.finish().bytes[..9], [0x48, 0x8b, 0x45, 0x10, 0x83, 0xc0, 0x01, 0x70, 0x01]);
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod assembler;
mod condition;
pub mod disassembly;
pub mod editing;
mod operand;
pub mod patch;
pub mod simulator;

pub use assembler::{Alu, Assembled, Assembler, Label, Rounding, Shift, Target, assemble_text};
pub use condition::Cond;
pub use operand::{
    Mem, Operand, R8, R9, R10, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, Reg, Size,
    XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    Xmm,
};
pub use patch::relocate;
