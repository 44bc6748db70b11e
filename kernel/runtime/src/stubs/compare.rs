//! The stubs for a comparison and for a truth test, each in one state.
//!
//! As in `arithmetic`, a stub has code only for the types that its state has seen, and misses on any other. Tagging
//! keeps the order of Smis, so `i < n` compares the words as they are:
//!
//! ```text
//! stub Less(Smi,Smi)
//!     mov ecx, edx
//!     or ecx, eax
//!     test cl, 1                         ; is either a pointer?
//!     jne miss
//!     cmp rdx, rax
//!     mov rax, [r13+<false>]             ; `mov` leaves the flags alone
//!     cmovl rax, [r13+<true>]
//!     ret
//! miss:
//!     mov ebx, 0x800802                  ; the state, packed
//!     jmp runtime CompareMiss
//! ```
//!
//! A stub that has seen more first *classifies* each operand: it loads the instance type, and tests that bit of a
//! constant mask, which has one for each type seen.

use syntax::ast::CompareOp;
use x64::{Cond, Label, Mem, R8, R9, RBX, RCX, Reg, XMM0, XMM1, Xmm};

use super::descriptors::{Comparison, RESULT, TruthTest};
use super::{Masm, RuntimeFunction, SCRATCH, field, strings};
use crate::feedback::{CompareState, TypeSet};
use crate::heap::{InstanceType, Root};
use crate::objects::layout;

const LEFT: Reg = Comparison::LEFT;
const RIGHT: Reg = Comparison::RIGHT;
/// The operands' instance types, once they have been classified.
const LEFT_TYPE: Reg = R8;
const RIGHT_TYPE: Reg = R9;
const LEFT_DOUBLE: Xmm = XMM0;
const RIGHT_DOUBLE: Xmm = XMM1;

/// Sets the carry flag if the instance type in `instance_type` is in the set. The set's mask is left in the scratch
/// register.
fn test_membership(masm: &mut Masm, instance_type: Reg, set: TypeSet) {
    let primitives = InstanceType::PRIMITIVES
        .iter()
        .copied()
        .filter(|&primitive| set.contains(TypeSet::of_type(primitive)));
    let objects =
        if set.contains(TypeSet::OBJECT) { u64::MAX << InstanceType::FIRST_OBJECT as u8 } else { 0 };
    masm.mov(SCRATCH, primitives.fold(objects, |mask, primitive| mask | 1 << primitive as u8));
    masm.bt(SCRATCH, instance_type);
}

/// Loads the instance type of a value, that of a heap number for a Smi, and misses if it has not been seen.
fn classify(masm: &mut Masm, instance_type: Reg, value: Reg, seen: TypeSet, miss: Label) {
    let done = masm.label();
    masm.mov(instance_type.dword(), InstanceType::HeapNumber as u8);
    masm.jump_if_smi(value, if seen.contains(TypeSet::SMI) { done } else { miss });
    masm.mov(instance_type, field(value, layout::SHAPE));
    masm.movzx(instance_type.dword(), field(instance_type, layout::SHAPE_INSTANCE_TYPE).byte());
    if seen != TypeSet::ANY {
        test_membership(masm, instance_type, seen);
        masm.jcc(Cond::NO_CARRY, miss);
    }
    masm.bind(done);
}

fn return_whether(masm: &mut Masm, condition: Cond) {
    masm.mov(RESULT, Root::False.operand());
    masm.cmov(condition, RESULT, Root::True.operand());
    masm.ret();
}

fn signed_condition(op: CompareOp) -> Cond {
    match op {
        CompareOp::Equal | CompareOp::StrictEqual => Cond::Equal,
        CompareOp::Less => Cond::Less,
        CompareOp::LessOrEqual => Cond::LessEqual,
        CompareOp::Greater => Cond::Greater,
        CompareOp::GreaterOrEqual => Cond::GreaterEqual,
    }
}

pub(super) fn compare(masm: &mut Masm, state: CompareState) {
    let CompareState { op, left, right } = state;
    let (miss, not_smis, not_numbers) = (masm.label(), masm.label(), masm.label());
    if left.contains(TypeSet::SMI) && right.contains(TypeSet::SMI) {
        let either = RCX;
        masm.mov(either.dword(), LEFT.dword());
        masm.or(either.dword(), RIGHT.dword());
        masm.jump_unless_smi(either, not_smis);
        masm.cmp(LEFT, RIGHT);
        return_whether(masm, signed_condition(op));
    }
    masm.bind(not_smis);
    if left != TypeSet::EMPTY && left.union(right) != TypeSet::SMI {
        classify(masm, LEFT_TYPE, LEFT, left, miss);
        classify(masm, RIGHT_TYPE, RIGHT, right, miss);
        if left.intersects(TypeSet::NUMBER) && right.intersects(TypeSet::NUMBER) {
            masm.load_number(LEFT_DOUBLE, LEFT, not_numbers);
            masm.load_number(RIGHT_DOUBLE, RIGHT, not_numbers);
            compare_doubles(masm, op);
        }
        masm.bind(not_numbers);
        if op.is_equality() {
            if left.contains(TypeSet::BIGINT) && right.contains(TypeSet::BIGINT) {
                // The same integer may be at two addresses.
                masm.cmp(LEFT_TYPE.dword(), InstanceType::BigInt as u8);
                masm.jcc(Cond::Equal, miss);
            }
            let undecided = masm.label();
            compare_identities(masm, op, undecided);
            masm.bind(undecided);
        }
        if left.intersects(TypeSet::STRING) && right.intersects(TypeSet::STRING) {
            compare_short_strings(masm, op, miss);
        }
    }
    masm.bind(miss);
    masm.mov(Comparison::STATE.dword(), state.pack());
    masm.jump_to_runtime(RuntimeFunction::CompareMiss);
}

/// With a NaN, `ucomisd` says both "below" and "equal", so only "above" can be trusted as it is.
fn compare_doubles(masm: &mut Masm, op: CompareOp) {
    match op {
        CompareOp::Less | CompareOp::LessOrEqual => masm.ucomisd(RIGHT_DOUBLE, LEFT_DOUBLE),
        _ => masm.ucomisd(LEFT_DOUBLE, RIGHT_DOUBLE),
    }
    match op {
        CompareOp::Less | CompareOp::Greater => return_whether(masm, Cond::Above),
        CompareOp::LessOrEqual | CompareOp::GreaterOrEqual => return_whether(masm, Cond::AboveEqual),
        CompareOp::Equal | CompareOp::StrictEqual => {
            masm.mov(RESULT, Root::True.operand());
            masm.cmov(Cond::NotEqual, RESULT, Root::False.operand());
            masm.cmov(Cond::Parity, RESULT, Root::False.operand());
            masm.ret();
        }
    }
}

/// Decides the equalities that need no more than the addresses and the instance types.
/// The operands are not both numbers, nor both BigInts.
fn compare_identities(masm: &mut Masm, op: CompareOp, otherwise: Label) {
    let by_address = masm.label();
    let jump_if_both = |masm: &mut Masm, set: TypeSet, target: Label| {
        let no = masm.label();
        test_membership(masm, LEFT_TYPE, set);
        masm.jcc_short(Cond::NO_CARRY, no);
        masm.bt(SCRATCH, RIGHT_TYPE);
        masm.jcc(Cond::CARRY, target);
        masm.bind(no);
    };
    if op == CompareOp::StrictEqual {
        // Only two strings can be equal without being the same object.
        let both_strings = masm.label();
        jump_if_both(masm, TypeSet::STRING, both_strings);
        masm.jmp(by_address);
        masm.bind(both_strings);
        strings::jump_if_address_decides(masm, by_address);
    } else {
        let (nullish, both_nullish) = (TypeSet::NULL.union(TypeSet::UNDEFINED), masm.label());
        let not_nullish = masm.label();
        jump_if_both(masm, nullish, both_nullish);
        jump_if_both(masm, nullish.union(TypeSet::OBJECT), by_address);
        jump_if_both(masm, TypeSet::BOOLEAN, by_address);
        masm.jmp(not_nullish);
        masm.bind(both_nullish);
        masm.return_with(Root::True.operand());
        masm.bind(not_nullish);
    }
    // There is one internalized string for each text.
    jump_if_both(masm, TypeSet::INTERNALIZED_STRING, by_address);
    masm.jmp(otherwise);
    masm.bind(by_address);
    masm.cmp(LEFT, RIGHT);
    return_whether(masm, Cond::Equal);
}

/// Decides between two flat one-byte strings by their first difference.
fn compare_short_strings(masm: &mut Masm, op: CompareOp, otherwise: Label) {
    /// From here on the runtime is quicker, since it compares many characters at a time.
    const LONG: i32 = 48;
    for instance_type in [LEFT_TYPE, RIGHT_TYPE] {
        masm.cmp(instance_type.dword(), InstanceType::LAST_FLAT_STRING as u8);
        masm.jcc(Cond::Above, otherwise);
        masm.test(instance_type.byte(), InstanceType::TWO_BYTE_BIT);
        masm.jcc(Cond::NOT_ZERO, otherwise);
    }
    let (index, shorter, from_left, from_right) = (RBX, RCX.dword(), R8, R9);
    let [left_length, right_length] =
        [LEFT, RIGHT].map(|string| field(string, layout::STRING_LENGTH).dword());
    masm.mov(shorter, left_length);
    masm.cmp(shorter, right_length);
    masm.cmov(Cond::Above, shorter, right_length);
    masm.cmp(shorter, LONG);
    masm.jcc(Cond::AboveEqual, otherwise);

    let (is_prefix, decided) = (masm.label(), masm.label());
    masm.xor(index.dword(), index.dword());
    let next = masm.here();
    masm.cmp(index.dword(), shorter);
    masm.jcc_short(Cond::Equal, is_prefix);
    for (character, string) in [(from_left, LEFT), (from_right, RIGHT)] {
        let address = Mem { index: Some((index, 1)), ..field(string, layout::STRING_CHARACTERS) };
        masm.movzx(character.dword(), address.byte());
    }
    masm.inc(index.dword());
    masm.cmp(from_left.dword(), from_right.dword());
    masm.jcc(Cond::Equal, next);
    masm.jmp_short(decided);
    masm.bind(is_prefix);
    // One begins with the other, so the lengths decide.
    masm.mov(from_left.dword(), left_length);
    masm.cmp(from_left.dword(), right_length);
    masm.bind(decided);
    return_whether(masm, signed_condition(op));
}

pub(super) fn to_boolean(masm: &mut Masm, seen: TypeSet) {
    let (value, instance_type, zero) = (TruthTest::VALUE, R8, XMM0);
    let miss = masm.label();
    if seen.contains(TypeSet::BOOLEAN) {
        // A boolean is its own answer, and is in the right register already.
        let (is_boolean, other) = (masm.label(), masm.label());
        masm.cmp(value, Root::True.operand());
        masm.jcc_short(Cond::Equal, is_boolean);
        masm.cmp(value, Root::False.operand());
        masm.jcc_short(Cond::NotEqual, other);
        masm.bind(is_boolean);
        masm.ret();
        masm.bind(other);
    }
    if !TypeSet::BOOLEAN.contains(seen) {
        let (not_smi, not_string, has_no_number) = (masm.label(), masm.label(), masm.label());
        classify(masm, instance_type, value, seen, miss);
        masm.jump_unless_smi(value, not_smi);
        masm.test(value, value);
        return_whether(masm, Cond::NOT_ZERO);
        masm.bind(not_smi);
        masm.cmp(instance_type.dword(), InstanceType::LAST_STRING as u8);
        masm.jcc_short(Cond::Above, not_string);
        masm.cmp(field(value, layout::STRING_LENGTH).dword(), 0);
        return_whether(masm, Cond::NotEqual);
        masm.bind(not_string);
        test_membership(masm, instance_type, TypeSet::OBJECT.union(TypeSet::SYMBOL));
        masm.jcc_short(Cond::CARRY, has_no_number);
        // `undefined` and `null` hold NaN and 0 where a heap number has its value, and NaN compares as equal.
        // A BigInt has a zero there if it is zero.
        masm.xorpd(zero, zero);
        masm.ucomisd(zero, field(value, layout::NUMBER_VALUE));
        return_whether(masm, Cond::NotEqual);
        masm.bind(has_no_number);
        masm.return_with(Root::True.operand());
    }
    masm.bind(miss);
    masm.mov(TruthTest::SEEN.dword(), seen.pack());
    masm.jump_to_runtime(RuntimeFunction::ToBooleanMiss);
}
