//! Arithmetic, comparisons and truth tests (M1).
//!
//! Each is a call to a stub that has seen nothing yet. The runtime re-points the call as types arrive, and the call's
//! relocation record carries the node's AST id, by which the oracle later finds it.
//!
//! Inside a loop there is also an inline path for Smis. It stays shut until the stub has seen Smis itself, or they
//! would be missing from the feedback; see [`SmiCheck`].

use runtime::layout::SMI_SHIFT;
use runtime::{ArithmeticState, CompareState, SmiCheck, Stub, TypeSet, Value};
use syntax::ast::{ArithmeticOp, CompareOp, Expr};
use x64::*;

use crate::Compiler;
use crate::condition::Branch;

impl Compiler<'_> {
    /// Calls the node's stub. Before that, in a loop, comes the `on_smis` code, which is given the stub call's label.
    /// Returns the label to bind where the two paths meet.
    fn patched_call(
        &mut self,
        expr: &Expr,
        stub: Stub,
        has_two_operands: bool,
        on_smis: Option<impl FnOnce(&mut Self, Label)>,
    ) -> Label {
        let (call_stub, end) = (self.masm.label(), self.masm.label());
        self.position(expr);
        let jump = on_smis.filter(|_| self.loop_depth > 0).map(|on_smis| {
            if has_two_operands {
                self.masm.mov(RCX.dword(), RDX.dword());
                self.masm.or(RCX.dword(), RAX.dword());
            }
            self.masm.test_smi(if has_two_operands { RCX } else { RAX });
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

    /// The operands are in rdx and rax, or in rax alone.
    pub fn arithmetic(&mut self, expr: &Expr, op: ArithmeticOp) {
        use ArithmeticOp::*;
        let is_inlined = !matches!(op, Div | Mod | Pow | Negate);
        let on_smis = is_inlined.then_some(|this: &mut Self, give_up| this.arithmetic_on_smis(op, give_up));
        let stub = Stub::Arithmetic(ArithmeticState::uninitialized(op));
        let end = self.patched_call(expr, stub, op.as_binary().is_none(), on_smis);
        self.masm.bind(end);
    }

    /// A Smi's 32 bits fill the top of the word, so 64-bit instructions overflow just when the Smi would.
    /// The operands stay as they are until the result is known to be a Smi.
    fn arithmetic_on_smis(&mut self, op: ArithmeticOp, give_up: Label) {
        use ArithmeticOp::*;
        let masm = &mut self.masm;
        match op {
            ToNumber => {}
            BitAnd => masm.and(RAX, RDX),
            BitOr => masm.or(RAX, RDX),
            BitXor => masm.xor(RAX, RDX),
            BitNot => {
                masm.load_value(RCX, Value::smi(-1));
                masm.xor(RAX, RCX);
            }
            Shl | Sar | Shr => {
                masm.untag_smi(RCX, RAX);
                masm.untag_smi(RBX, RDX);
                let shift = if op == Shl {
                    Shift::Shl
                } else if op == Sar {
                    Shift::Sar
                } else {
                    Shift::Shr
                };
                masm.shift(shift, RBX.dword(), RCX);
                masm.shl(RBX, SMI_SHIFT);
                if op == Shr {
                    masm.jcc_short(Cond::Sign, give_up);
                }
                masm.mov(RAX, RBX);
            }
            Mul => {
                masm.untag_smi(RCX, RDX);
                masm.imul(RCX, RAX);
                masm.jcc_short(Cond::Overflow, give_up);
                // Zero might have to be -0.
                masm.test(RCX, RCX);
                masm.jcc_short(Cond::ZERO, give_up);
                masm.mov(RAX, RCX);
            }
            _ => {
                match op {
                    Increment | Decrement => {
                        masm.load_value(RCX, Value::smi(if op == Increment { 1 } else { -1 }))
                    }
                    _ => masm.mov(RCX, RDX),
                }
                masm.alu(if op == Sub { Alu::Sub } else { Alu::Add }, RCX, RAX);
                masm.jcc_short(Cond::Overflow, give_up);
                masm.mov(RAX, RCX);
            }
        }
    }

    /// Branches, or with no `branch` gives `true` or `false`.
    pub fn comparison(
        &mut self,
        expr: &Expr,
        op: CompareOp,
        (left, right): (&Expr, &Expr),
        branch: Option<Branch>,
    ) {
        self.two_operands(left, right);
        let holds = match op {
            CompareOp::Equal | CompareOp::StrictEqual => Cond::Equal,
            CompareOp::Less => Cond::Less,
            CompareOp::LessOrEqual => Cond::LessEqual,
            CompareOp::Greater => Cond::Greater,
            CompareOp::GreaterOrEqual => Cond::GreaterEqual,
        };
        let on_smis = branch.map(|branch| {
            move |this: &mut Self, _| {
                this.masm.cmp(RDX, RAX);
                this.branch_on(holds, branch);
            }
        });
        let end = self.patched_call(expr, Stub::Compare(CompareState::uninitialized(op)), true, on_smis);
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
                this.masm.test(RAX, RAX);
                this.branch_on(Cond::NOT_ZERO, branch);
            }
        });
        let end = self.patched_call(expr, Stub::ToBoolean(TypeSet::EMPTY), false, on_smis);
        if let Some(branch) = branch {
            self.branch_on_rax(branch);
        }
        self.masm.bind(end);
    }
}
