//! Stubs for calling, constructing and making functions.
//!
//! A function reads its parameters at fixed offsets from rbp, so they must all be there. For `f(1)`, where `f` has
//! three, the stub pushes a padded copy of the call, and the callee never knows:
//!
//! ```text
//! as the caller left it           as the callee finds it
//!       1                               1
//!       receiver                        receiver
//! rsp → return address                  return address
//!                                       undefined
//!                                       undefined
//!                                       1
//!                                       receiver
//!                                 rsp → return address
//! ```
//!
//! Nobody pops any of it: after every call the caller sets rsp from rbp. A call with enough arguments costs four
//! instructions:
//!
//! ```text
//! stub CallFunction
//!     mov r10, [rdi+0x17]                ; what all the callee's closures share
//!     cmp eax, [r10+0x1b]                ; its count of parameters
//!     jb too_few
//!     jmp qword ptr [r10+0xf]            ; its entry: optimized code, baseline code or a stub
//! too_few:
//!     mov r8, rsp
//!     …
//! ```

use x64::{Cond, Label, Mem, R8, RCX, RSP, Reg};

use super::caches::{EXTRA, FEEDBACK};
use super::descriptors::{CallWithSite, FinishConstruct, InstanceOf, JsCall, NewClosure, NewContext, RESULT};
use super::trampolines::{self, AfterExit};
use super::{Masm, RuntimeFunction, SCRATCH, Stub, field};
use crate::heap::{InstanceType, Root, SizeClass};
use crate::objects::layout::{self, SMI_PAYLOAD};
use crate::objects::{Shape, SharedFunction};

const CALLEE: Reg = JsCall::CALLEE;
const COUNT: Reg = JsCall::ARGUMENT_COUNT.dword();
/// A call's site counts its calls in its extra word, which is a Smi.
const CALLS_MADE: Mem = EXTRA.offset(SMI_PAYLOAD).dword();

fn jump_unless_function(masm: &mut Masm, value: Reg, target: Label) {
    masm.jump_if_smi(value, target);
    masm.compare_instance_type(value, InstanceType::Function);
    masm.jcc(Cond::NotEqual, target);
}

pub(super) fn call(masm: &mut Masm) {
    let not_callable = masm.label();
    jump_unless_function(masm, CALLEE, not_callable);
    call_function(masm);
    masm.bind(not_callable);
    masm.jump_to_runtime(RuntimeFunction::NotCallable);
}

pub(super) fn call_function(masm: &mut Masm) {
    let (shared, too_few) = (SCRATCH, masm.label());
    masm.mov(shared, field(CALLEE, layout::FUNCTION_SHARED));
    masm.cmp(COUNT, field(shared, layout::SHARED_PARAMETER_COUNT));
    masm.jcc_short(Cond::Below, too_few);
    masm.jmp_indirect(field(shared, layout::SHARED_ENTRY));

    masm.bind(too_few);
    let (old_top, left) = (R8, RCX);
    masm.mov(old_top, RSP);
    masm.mov(left.dword(), field(shared, layout::SHARED_PARAMETER_COUNT));
    let pad = masm.here();
    masm.push(Root::Undefined.operand());
    masm.dec(left.dword());
    masm.cmp(left.dword(), COUNT);
    masm.jcc(Cond::Above, pad);
    // The receiver and the return address are copied along with the arguments.
    masm.add(left.dword(), 2);
    let copy = masm.here();
    masm.push(Mem::indexed(old_top, left, 8, -8));
    masm.dec(left.dword());
    masm.jcc(Cond::NOT_ZERO, copy);
    masm.jmp_indirect(field(shared, layout::SHARED_ENTRY));
}

/// Falls through if `callee` is a function that the site has no more to learn about: it is the one closure that the
/// site has seen, or another closure of the one literal, or the site has given up.
fn check_callee(masm: &mut Masm, callee: Reg, miss: Label) {
    let (seen, known) = (RCX, masm.label());
    masm.mov(seen, FEEDBACK);
    masm.cmp(seen, callee);
    masm.jcc_short(Cond::Equal, known);
    jump_unless_function(masm, callee, miss);
    masm.cmp(seen, field(callee, layout::FUNCTION_SHARED));
    masm.jcc_short(Cond::Equal, known);
    masm.cmp(seen, Root::Megamorphic.operand());
    masm.jcc(Cond::NotEqual, miss);
    masm.bind(known);
}

/// The feedback makes this call no faster. It is kept for the optimizer, which may then inline the callee.
pub(super) fn call_with_feedback(masm: &mut Masm) {
    let miss = masm.label();
    masm.mov(CallWithSite::NEW_TARGET, Root::Undefined.operand());
    masm.inc(CALLS_MADE);
    check_callee(masm, CALLEE, miss);
    call_function(masm);
    masm.bind(miss);
    trampolines::exit_to(masm, RuntimeFunction::CallMiss, AfterExit::Call);
}

/// `Function.prototype.call`: the receiver becomes the callee, and the first argument the receiver.
pub(super) fn function_call(masm: &mut Masm) {
    let (return_address, has_argument) = (RCX, masm.label());
    masm.pop(return_address);
    masm.pop(CALLEE);
    masm.sub(COUNT, 1);
    masm.jcc_short(Cond::NO_CARRY, has_argument);
    masm.push(Root::Undefined.operand());
    masm.xor(COUNT, COUNT);
    masm.bind(has_argument);
    masm.push(return_address);
    masm.jump_to_stub(Stub::Call);
}

/// Loads the shape that a function's instances start with. Until its first `new`, that word holds its prototype.
fn load_initial_shape(masm: &mut Masm, shape: Reg, function: Reg, otherwise: Label) {
    masm.mov(shape, field(function, layout::FUNCTION_PROTOTYPE_OR_SHAPE));
    masm.jump_if_smi(shape, otherwise);
    masm.compare_shape_with_root(shape, Root::NativeShape);
    masm.jcc(Cond::NotEqual, otherwise);
}

/// Loads a function's `prototype`, if that is an object and has been made.
pub(super) fn load_prototype_property(masm: &mut Masm, result: Reg, function: Reg, otherwise: Label) {
    let (is_direct, done) = (masm.label(), masm.label());
    load_initial_shape(masm, result, function, is_direct);
    masm.mov(result, field(result, layout::SHAPE_PROTOTYPE));
    masm.jmp_short(done);
    masm.bind(is_direct);
    masm.jump_unless_object(result, otherwise);
    masm.bind(done);
}

pub(super) fn allocate_receiver(masm: &mut Masm) {
    let (miss, makes_its_own) = (masm.label(), masm.label());
    let (shared, shape) = (RCX, R8);
    masm.inc(CALLS_MADE);
    check_callee(masm, CALLEE, miss);
    masm.mov(shared, field(CALLEE, layout::FUNCTION_SHARED));
    masm.cmp(field(shared, layout::SHARED_NEEDS_RECEIVER).byte(), 0);
    masm.jcc(Cond::Equal, makes_its_own);
    load_initial_shape(masm, shape, CallWithSite::NEW_TARGET, miss);
    // The runtime makes a constructor's first few objects, to learn how many fields they need.
    masm.cmp(field(shape, layout::SHAPE_SLACK_COUNTDOWN).byte(), 0);
    masm.jcc(Cond::NotEqual, miss);

    masm.allocate_object(RESULT, shape);
    masm.ret();

    masm.bind(makes_its_own);
    masm.cmp(field(shared, layout::SHARED_IS_CONSTRUCTOR).byte(), 0);
    masm.jcc(Cond::Equal, miss);
    masm.return_with(Root::Undefined.operand());
    masm.bind(miss);
    masm.jump_to_runtime(RuntimeFunction::AllocateReceiverMiss);
}

pub(super) fn finish_construct(masm: &mut Masm) {
    let (use_receiver, done) = (masm.label(), masm.label());
    masm.jump_unless_object(FinishConstruct::RESULT, use_receiver);
    // That test has left the result's shape in the scratch register.
    masm.test(field(SCRATCH, layout::SHAPE_FLAGS).byte(), Shape::PLAIN_ARRAY);
    masm.jcc_short(Cond::ZERO, done);
    // `Array` makes its own result, so it was given no receiver.
    masm.cmp(FinishConstruct::RECEIVER, Root::Undefined.operand());
    masm.jump_to_stub_if(Cond::Equal, Stub::Runtime(RuntimeFunction::TrackArray));
    masm.bind(done);
    masm.ret();
    masm.bind(use_receiver);
    masm.return_with(FinishConstruct::RECEIVER);
}

pub(super) fn instance_of(masm: &mut Masm) {
    let (miss, no) = (masm.label(), masm.label());
    let (link, shape, prototype) = (R8, SCRATCH, RCX);
    check_callee(masm, InstanceOf::CONSTRUCTOR, miss);
    // While this protector is intact, nothing has a `Symbol.hasInstance` of its own.
    masm.jump_unless_intact(Root::InstanceOfProtector, miss);
    load_prototype_property(masm, prototype, InstanceOf::CONSTRUCTOR, miss);
    masm.jump_if_smi(InstanceOf::VALUE, no);
    masm.mov(link, InstanceOf::VALUE);
    // The shape of a primitive has `null` for a prototype.
    let (next, at_end) = (masm.here(), masm.label());
    masm.mov(shape, field(link, layout::SHAPE));
    masm.mov(link, field(shape, layout::SHAPE_PROTOTYPE));
    masm.cmp(link, Root::Null.operand());
    masm.jcc_short(Cond::Equal, at_end);
    masm.cmp(link, prototype);
    masm.jcc(Cond::NotEqual, next);
    masm.return_with(Root::True.operand());

    masm.bind(at_end);
    // So has that of a proxy, whose handler may know of more.
    masm.test(field(shape, layout::SHAPE_FLAGS).byte(), Shape::PROXY);
    masm.jcc(Cond::NOT_ZERO, miss);
    masm.bind(no);
    masm.return_with(Root::False.operand());
    masm.bind(miss);
    masm.jump_to_runtime(RuntimeFunction::InstanceOfMiss);
}

pub(super) fn new_closure(masm: &mut Masm) {
    let (shared, context) = (NewClosure::SHARED, RCX);
    // The runtime counts the first two, since optimized code may rely on there being only one.
    masm.cmp(field(shared, layout::SHARED_CLOSURES_MADE).byte(), SharedFunction::MANY_CLOSURES);
    masm.jump_to_stub_if(Cond::NotEqual, Stub::Runtime(RuntimeFunction::NewClosure));
    masm.mov(context, NewClosure::CONTEXT);
    masm.allocate(RESULT, layout::FUNCTION_SIZE);
    masm.mov(SCRATCH, field(shared, layout::SHARED_CLOSURE_SHAPE));
    masm.store_tagged(field(RESULT, layout::SHAPE), SCRATCH);
    masm.initialize_object_header(RESULT);
    masm.store_tagged(field(RESULT, layout::FUNCTION_SHARED), shared);
    masm.store_tagged(field(RESULT, layout::FUNCTION_CONTEXT), context);
    masm.store_root(field(RESULT, layout::FUNCTION_PROTOTYPE_OR_SHAPE), Root::Hole);
    masm.ret();
}

pub(super) fn new_context(masm: &mut Masm, slots: u32) {
    let size = layout::fixed_size(slots as usize + 1);
    if size > 8 * usize::from(SizeClass::LAST_EXACT) {
        masm.mov(NewContext::SLOTS.dword(), slots);
        return masm.jump_to_runtime(RuntimeFunction::NewContext);
    }
    let parent = RCX;
    masm.mov(parent, NewContext::PARENT);
    masm.allocate(RESULT, size);
    masm.store_root(field(RESULT, layout::SHAPE), Root::ContextShape);
    masm.load_value(SCRATCH, slots as i32 + 1);
    masm.mov(field(RESULT, layout::FIXED_LENGTH), SCRATCH);
    masm.store_tagged(field(RESULT, layout::CONTEXT_PARENT), parent);
    // The hole marks a variable that is in its dead zone.
    masm.mov(SCRATCH, Root::Hole.operand());
    (0..slots).for_each(|slot| masm.store_tagged(field(RESULT, layout::context_slot(slot)), SCRATCH));
    masm.ret();
}
