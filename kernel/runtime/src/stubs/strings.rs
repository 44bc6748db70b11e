//! The parts of stubs that work on strings.

use x64::*;

use crate::{InstanceType, JsString, Masm, Root, SCRATCH, field, layout};

/// Replaces a rope that has been flattened by its text. The zero flag is then set for a one-byte string.
pub fn load_flat(masm: &mut Masm, string: Reg, not_flat: Label) {
    let is_flat = masm.label();
    masm.compare_instance_type(string, InstanceType::LAST_FLAT_STRING);
    masm.jcc_short(Cond::BelowEqual, is_flat);
    masm.compare_value(field(string, layout::ROPE_RIGHT), masm.rt.empty_string());
    masm.jcc(Cond::NotEqual, not_flat);
    masm.mov(string, field(string, layout::ROPE_LEFT));
    masm.mov(SCRATCH, field(string, layout::SHAPE));
    masm.bind(is_flat);
    masm.test(field(SCRATCH, layout::SHAPE_INSTANCE_TYPE).byte(), InstanceType::TWO_BYTE_BIT);
}

/// Returns a rope of rdx and rax, if they are strings that are long enough for one.
pub fn concatenate(masm: &mut Masm, otherwise: Label) {
    // r8 gathers the two-byte bit, and r9 the length.
    masm.xor(R8.dword(), R8.dword());
    masm.xor(R9.dword(), R9.dword());
    for operand in [RDX, RAX] {
        masm.jump_if_smi(operand, otherwise);
        masm.compare_instance_type(operand, InstanceType::LAST_STRING);
        masm.jcc(Cond::Above, otherwise);
        masm.or(R8.byte(), field(SCRATCH, layout::SHAPE_INSTANCE_TYPE));
        masm.cmp(field(operand, layout::STRING_LENGTH).dword(), 0);
        masm.jcc(Cond::Equal, otherwise);
        masm.add(R9.dword(), field(operand, layout::STRING_LENGTH));
    }
    masm.lea(RCX.dword(), Mem::at(R9, -(JsString::MIN_ROPE_LENGTH as i32)));
    masm.cmp(RCX.dword(), JsString::MAX_LENGTH - JsString::MIN_ROPE_LENGTH);
    masm.jcc(Cond::Above, otherwise);
    masm.allocate(RCX, layout::ROPE_SIZE);
    masm.mov(SCRATCH, Root::OneByteRopeShape.operand());
    masm.test(R8.byte(), InstanceType::TWO_BYTE_BIT);
    masm.cmov(Cond::NOT_ZERO, SCRATCH, Root::TwoByteRopeShape.operand());
    masm.store_tagged(field(RCX, layout::SHAPE), SCRATCH);
    // The upper half of this word is the hash, which starts as zero.
    masm.mov(field(RCX, layout::STRING_LENGTH), R9);
    masm.store_tagged(field(RCX, layout::ROPE_LEFT), RDX);
    masm.store_tagged(field(RCX, layout::ROPE_RIGHT), RAX);
    masm.mov(RAX, RCX);
    masm.ret();
}

/// The strings in rdx and rax are equal just if their addresses are, when these are the same or their lengths differ.
pub fn jump_if_address_decides(masm: &mut Masm, target: Label) {
    masm.cmp(RDX, RAX);
    masm.jcc(Cond::Equal, target);
    masm.mov(SCRATCH.dword(), field(RDX, layout::STRING_LENGTH));
    masm.cmp(SCRATCH.dword(), field(RAX, layout::STRING_LENGTH));
    masm.jcc(Cond::NotEqual, target);
}
