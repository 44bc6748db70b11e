//! The x86-64 assembler, disassembler and simulator.
