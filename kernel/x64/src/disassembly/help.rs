//! What each mnemonic means, for the tooltips of listings.

use crate::Cond;

/// One sentence on what an instruction does, for every mnemonic that the assembler emits.
pub fn mnemonic_help(mnemonic: &str) -> Option<String> {
    let conditional =
        [("j", "Jumps"), ("set", "Sets a byte to 1, else to 0,"), ("cmov", "Copies the source")];
    for (stem, action) in conditional {
        if let Some(condition) = mnemonic.strip_prefix(stem).and_then(Cond::from_suffix) {
            return Some(format!("{action} if the flags say: {}.", condition.meaning()));
        }
    }
    MNEMONICS.iter().find(|(name, _)| *name == mnemonic).map(|(_, help)| help.to_string())
}

const MNEMONICS: &[(&str, &str)] = &[
    ("mov", "Copies the source to the destination. Writing 32 bits of a register clears its upper half."),
    ("movzx", "Copies a byte or a word, and fills the rest with zeros."),
    ("movsx", "Copies a byte or a word, and fills the rest with its sign."),
    ("movsxd", "Copies 32 bits, and fills the upper half with their sign."),
    ("lea", "Computes an address without reading it: arithmetic that leaves the flags alone."),
    ("xchg", "Swaps its operands."),
    ("add", "Adds the source to the destination, and sets the flags."),
    ("sub", "Subtracts the source from the destination, and sets the flags."),
    ("and", "Bitwise and."),
    ("or", "Bitwise or."),
    ("xor", "Bitwise exclusive or. With one register twice it gives zero."),
    ("cmp", "Sets the flags as a subtraction would, and changes nothing else."),
    ("test", "Sets the flags as a bitwise and would. With 1 it tells a Smi from a pointer."),
    ("inc", "Adds 1."),
    ("dec", "Subtracts 1."),
    ("not", "Inverts every bit."),
    ("neg", "Subtracts from zero."),
    ("mul", "Multiplies rax, unsigned, into rdx:rax."),
    ("imul", "Multiplies signed integers, and sets the overflow flag if the product does not fit."),
    ("div", "Divides rdx:rax, unsigned: quotient in rax, remainder in rdx."),
    ("idiv", "Divides rdx:rax, signed: quotient in rax, remainder in rdx."),
    ("cdq", "Fills edx with the sign of eax, ready for a division."),
    ("cqo", "Fills rdx with the sign of rax, ready for a division."),
    ("shl", "Shifts left. By 32 it tags an integer as a Smi."),
    ("shr", "Shifts right, filling with zeros."),
    ("sar", "Shifts right, filling with the sign. By 32 it untags a Smi."),
    ("rol", "Rotates left."),
    ("ror", "Rotates right."),
    ("bsr", "Finds the index of the highest set bit."),
    ("bt", "Copies one bit to the carry flag."),
    ("push", "Lowers rsp by 8 and stores a word there."),
    ("pop", "Loads the word at rsp and raises rsp by 8."),
    ("jmp", "Continues at the target."),
    ("call", "Pushes the address of the next instruction, and jumps."),
    ("ret", "Pops an address and jumps to it."),
    ("leave", "Takes down the frame: rsp = rbp, then pops rbp."),
    ("nop", "Does nothing: padding, or room for a patch."),
    ("int3", "A breakpoint, placed where execution must not arrive."),
    ("ud2", "An invalid instruction, placed where execution must not arrive."),
    ("movsd", "Loads, stores or copies a double."),
    ("movss", "Loads, stores or copies a 32-bit float."),
    ("movups", "Loads, stores or copies 16 bytes."),
    ("movaps", "Copies a whole xmm register."),
    ("movq", "Copies 64 bits, unconverted, to or from an xmm register."),
    ("movd", "Copies 32 bits, unconverted, to or from an xmm register."),
    ("addsd", "Adds doubles."),
    ("subsd", "Subtracts doubles."),
    ("mulsd", "Multiplies doubles."),
    ("divsd", "Divides doubles."),
    ("sqrtsd", "The square root of a double."),
    ("minsd", "The smaller double; the source if they are equal or either is NaN."),
    ("maxsd", "The larger double; the source if they are equal or either is NaN."),
    ("roundsd", "Rounds a double to an integer: 8 nearest, 9 down, 0xa up, 0xb towards zero."),
    ("ucomisd", "Compares doubles. NaN sets the parity flag."),
    ("cvtsi2sd", "Converts a signed integer to a double."),
    ("cvttsd2si", "Truncates a double to an integer; NaN or too large a number gives the smallest integer."),
    ("cvtsd2si", "Rounds a double to the nearest integer, and halves to the even one."),
    ("cvtss2sd", "Widens a float to a double."),
    ("cvtsd2ss", "Rounds a double to a float."),
    ("andpd", "Bitwise and of xmm registers; with a mask it clears the sign."),
    ("orpd", "Bitwise or of xmm registers."),
    ("xorpd", "Bitwise exclusive or of xmm registers. With one register twice it gives 0.0."),
    ("movmskpd", "Copies the sign bit of a double, which tells -0 from 0."),
    ("pcmpeqd", "Compares 32-bit lanes. With one register twice it sets every bit."),
    ("psllq", "Shifts the bits of an xmm register left."),
    ("psrlq", "Shifts the bits of an xmm register right."),
];
