//! The baseline compiler: one walk over the core AST, straight to x86-64.
//!
//! The code is a stack machine. An expression leaves its value in rax, and operands that have to wait are pushed.
//! It never guesses a type: it calls stubs and inline caches, which remember what they see. At the start and end of
//! each node it notes the pc and the height of the stack, so that optimized code can hand a frame back there.
//!
//! This crate must not know the optimizer, or read any feedback.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod call;
mod condition;
mod coroutine;
mod expression;
mod frame;
mod operator;
mod property;
mod statement;

use reloc::Mode;
use runtime::Runtime;
use runtime::code::{BaselineInfo, Code, CodeKind, HandlerEntry, ResumePoint, SmiCheck};
use runtime::feedback::FeedbackVector;
use runtime::heap::{CollectorOff, Gc};
use runtime::objects::{JsResult, SharedFunction};
use runtime::stubs::descriptors::{SITE_SLOT, SITE_VECTOR};
use runtime::stubs::{Masm, RuntimeFunction, Stub};
use syntax::ast::{AstId, BailoutId, Expr, Function, Moment, Slot, Text};
use x64::Reg;

use coroutine::SuspensionLabels;
use statement::JumpTarget;

/// The walk over one function. An expression's value is left in `RESULT`, which is rax, where stubs leave theirs.
struct Compiler<'a> {
    masm: Masm<'a>,
    shared: Gc<SharedFunction>,
    function: &'a Function,
    vector: FeedbackVector,
    /// How many operands are on the stack.
    height: u32,
    loop_depth: u32,
    /// The statements around this point that can be jumped out of.
    targets: Vec<JumpTarget>,
    suspensions: Option<SuspensionLabels>,
    resume_points: Vec<ResumePoint>,
    handlers: Vec<HandlerEntry>,
    smi_checks: Vec<SmiCheck>,
}

/// Compiles a function that has its feedback vector.
pub fn compile(rt: &mut Runtime, off: CollectorOff, shared: Gc<SharedFunction>) -> JsResult<Gc<Code>> {
    let function = shared.ast().expect("only JavaScript is compiled");
    let mut compiler = Compiler {
        masm: Masm::new(rt, off),
        shared,
        function,
        vector: shared.vector().expect("the vector is made first"),
        height: 0,
        loop_depth: 0,
        targets: Vec::new(),
        suspensions: None,
        resume_points: Vec::with_capacity(2 * function.id_count as usize),
        handlers: Vec::new(),
        smi_checks: Vec::new(),
    };
    compiler.prologue();
    compiler.statements(&function.body);
    compiler.suspension_routines();
    let info = BaselineInfo::new(compiler.resume_points, compiler.handlers, compiler.smi_checks);
    let assembled = compiler.masm.finish();
    rt.new_code(shared, assembled, CodeKind::Baseline(info))
}

impl Compiler<'_> {
    fn pc(&self) -> u32 {
        self.masm.pc() as u32
    }

    /// Optimized code may resume here, with the operands that are on the stack now.
    fn resume_point(&mut self, node: AstId, moment: Moment, has_value_in_rax: bool) {
        let id = BailoutId { node, moment };
        self.resume_points.push(ResumePoint { id, pc: self.pc(), height: self.height, has_value_in_rax });
    }

    /// The node's value is in rax, and its operands are gone.
    fn done(&mut self, expr: &Expr) {
        self.resume_point(expr.id, Moment::After, true);
    }

    /// The code from here on is the node's own operation. Errors and listings get their source positions from this.
    fn position(&mut self, expr: &Expr) {
        self.masm.record(Mode::Position, expr.position.into());
    }

    /// Tells the next stub where its feedback is.
    fn load_site(&mut self, slot: Slot) {
        self.masm.mov_embedded(SITE_VECTOR, self.vector.value().bits(), Mode::EmbeddedObject);
        self.masm.mov(SITE_SLOT.dword(), slot.0);
    }

    fn load_name(&mut self, register: Reg, name: &Text) {
        let name = self.masm.rt.intern_text(name);
        self.masm.load_value(register, name);
    }

    fn call_runtime(&mut self, function: RuntimeFunction) {
        self.masm.call_stub(Stub::Runtime(function));
    }
}

/// Baseline code leaves the last operand of these where it was computed, so their descriptors must have it there.
const _: () = {
    use runtime::stubs::descriptors as it;
    let last_operands = [
        it::Arithmetic::RIGHT,
        it::TruthTest::VALUE,
        it::Load::RECEIVER,
        it::Store::VALUE,
        it::InstanceOf::CONSTRUCTOR,
        it::NewClosure::CONTEXT,
        it::NewContext::PARENT,
        it::Throw::EXCEPTION,
    ];
    let mut index = 0;
    while index < last_operands.len() {
        assert!(last_operands[index].code() == it::RESULT.code());
        index += 1;
    }
};
