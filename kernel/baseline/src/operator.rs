//! Arithmetic, comparisons and truth tests (M1).
//!
//! Each is a call to a stub that has seen nothing yet. The runtime re-points the call as types arrive, and the call's
//! relocation record carries the node's AST id, by which the oracle later finds it.
//!
//! Inside a loop there is also an inline path for Smis. It stays shut until the stub has seen Smis itself, or they
//! would be missing from the feedback; see [`SmiCheck`].

use runtime::code::SmiCheck;
use runtime::feedback::{ArithmeticState, CompareState, OperatorState, TypeSet};
use runtime::heap::Value;
use runtime::objects::layout::SMI_SHIFT;
use runtime::stubs::Stub;
use runtime::stubs::descriptors::{Arithmetic, Comparison, RESULT, TruthTest};
use syntax::ast::{ArithmeticOp, CompareOp, Expr};
use x64::{Alu, Cond, Label, RBX, RCX, Reg, Shift};

use crate::Compiler;
use crate::condition::Branch;

const LEFT: Reg = Arithmetic::LEFT;
/// Also the one operand of a unary operator or a truth test.
const RIGHT: Reg = Arithmetic::RIGHT;
/// Where an inline path works, so that the operands are still there if it has to call the stub after all.
const WORK: Reg = RCX;

impl Compiler<'_> {
    /// Calls the node's stub. Before that, in a loop, comes the `on_smis` code, which is given the stub call's label.
    /// Returns the label to bind where the two paths meet.
    fn patched_call(
        &mut self,
        expr: &Expr,
        state: OperatorState,
        on_smis: Option<impl FnOnce(&mut Self, Label)>,
    ) -> Label {
        let stub = Stub::Operator(state);
        let has_two_operands = stub.operands().len() == 2;
        let (call_stub, end) = (self.masm.label(), self.masm.label());
        self.position(expr);
        let jump = on_smis.filter(|_| self.loop_depth > 0).map(|on_smis| {
            if has_two_operands {
                self.masm.mov(WORK.dword(), LEFT.dword());
                self.masm.or(WORK.dword(), RIGHT.dword());
            }
            self.masm.test_smi(if has_two_operands { WORK } else { RIGHT });
            // `test` clears the carry, so this always jumps until the runtime patches its condition.
            let jump = self.pc();
            self.masm.jcc_short(Cond::NO_CARRY, call_stub);
            on_smis(self, call_stub);
            self.masm.jmp_short(end);
            jump
        });
        self.masm.bind(call_stub);
        self.masm.call_stub_with_id(stub, expr.id);
        let call_return = self.pc();
        self.smi_checks.extend(jump.map(|jump| SmiCheck { call_return, jump }));
        end
    }

    /// The operands have been evaluated.
    pub fn arithmetic(&mut self, expr: &Expr, op: ArithmeticOp) {
        use ArithmeticOp::*;
        let is_inlined = !matches!(op, Div | Mod | Pow | Negate);
        let on_smis = is_inlined.then_some(|this: &mut Self, give_up| this.arithmetic_on_smis(op, give_up));
        let state = OperatorState::Arithmetic(ArithmeticState::uninitialized(op));
        let end = self.patched_call(expr, state, on_smis);
        self.masm.bind(end);
    }

    /// A Smi's 32 bits fill the top of the word, so 64-bit instructions overflow just when the Smi would.
    /// The operands stay as they are until the result is known to be a Smi.
    fn arithmetic_on_smis(&mut self, op: ArithmeticOp, give_up: Label) {
        use ArithmeticOp::*;
        let masm = &mut self.masm;
        match op {
            ToNumber | ToNumeric => {}
            BitAnd => masm.and(RIGHT, LEFT),
            BitOr => masm.or(RIGHT, LEFT),
            BitXor => masm.xor(RIGHT, LEFT),
            BitNot => {
                masm.load_value(WORK, Value::smi(-1));
                masm.xor(RIGHT, WORK);
            }
            Shl => self.shift_smis(Shift::Shl, give_up),
            Sar => self.shift_smis(Shift::Sar, give_up),
            Shr => self.shift_smis(Shift::Shr, give_up),
            Mul => {
                masm.untag_smi(WORK, LEFT);
                masm.imul(WORK, RIGHT);
                masm.jcc_short(Cond::Overflow, give_up);
                // Zero might have to be -0.
                masm.test(WORK, WORK);
                masm.jcc_short(Cond::ZERO, give_up);
                masm.mov(RESULT, WORK);
            }
            Add | Sub => {
                masm.mov(WORK, LEFT);
                self.add_smis(if op == Add { Alu::Add } else { Alu::Sub }, give_up);
            }
            Increment | Decrement => {
                masm.load_value(WORK, Value::smi(if op == Increment { 1 } else { -1 }));
                self.add_smis(Alu::Add, give_up);
            }
            Div | Mod | Pow | Negate => unreachable!("{op:?} has no inline path"),
        }
    }

    /// `RESULT = WORK ± RIGHT`
    fn add_smis(&mut self, operation: Alu, give_up: Label) {
        self.masm.alu(operation, WORK, RIGHT);
        self.masm.jcc_short(Cond::Overflow, give_up);
        self.masm.mov(RESULT, WORK);
    }

    fn shift_smis(&mut self, shift: Shift, give_up: Label) {
        // A shift takes its count from cl and nowhere else.
        let (bits, count) = (RBX, RCX);
        self.masm.untag_smi(count, RIGHT);
        self.masm.untag_smi(bits, LEFT);
        self.masm.shift(shift, bits.dword(), count);
        self.masm.shl(bits, SMI_SHIFT);
        if shift == Shift::Shr {
            // The result of `>>>` is unsigned, so with its top bit set it is too large for a Smi.
            self.masm.jcc_short(Cond::Sign, give_up);
        }
        self.masm.mov(RESULT, bits);
    }

    /// Branches, or with no `branch` gives `true` or `false`.
    pub fn comparison(
        &mut self,
        expr: &Expr,
        op: CompareOp,
        left: &Expr,
        right: &Expr,
        branch: Option<Branch>,
    ) {
        self.two_operands(Comparison::LEFT, left, right);
        let holds = match op {
            CompareOp::Equal | CompareOp::StrictEqual => Cond::Equal,
            CompareOp::Less => Cond::Less,
            CompareOp::LessOrEqual => Cond::LessEqual,
            CompareOp::Greater => Cond::Greater,
            CompareOp::GreaterOrEqual => Cond::GreaterEqual,
        };
        let on_smis = branch.map(|branch| {
            move |this: &mut Self, _| {
                this.masm.cmp(Comparison::LEFT, Comparison::RIGHT);
                this.branch_on(holds, branch);
            }
        });
        let end = self.patched_call(expr, OperatorState::Compare(CompareState::uninitialized(op)), on_smis);
        if let Some(branch) = branch {
            self.done(expr);
            self.branch_on_rax(branch);
        }
        self.masm.bind(end);
    }

    /// Branches, or with no `branch` gives `true` or `false`.
    pub fn truth_test(&mut self, expr: &Expr, value: &Expr, branch: Option<Branch>) {
        self.value(value);
        let on_smis = branch.map(|branch| {
            move |this: &mut Self, _| {
                this.masm.test(TruthTest::VALUE, TruthTest::VALUE);
                this.branch_on(Cond::NOT_ZERO, branch);
            }
        });
        let end = self.patched_call(expr, OperatorState::ToBoolean(TypeSet::EMPTY), on_smis);
        if let Some(branch) = branch {
            self.branch_on_rax(branch);
        }
        self.masm.bind(end);
    }
}
