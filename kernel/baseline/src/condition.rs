//! Conditions for their truth: they become jumps, and no `true` or `false` need be made.

use runtime::heap::{InstanceType, Root};
use runtime::stubs::Masm;
use runtime::stubs::descriptors::RESULT;
use syntax::ast::{Condition, ExprKind, Literal, Moment, TypeTest};
use x64::{Cond, Label};

use crate::Compiler;

/// Where to go if a condition comes out as `when`. Otherwise the code falls through.
#[derive(Clone, Copy)]
pub struct Branch {
    pub when: bool,
    pub target: Label,
}

impl Compiler<'_> {
    pub fn jump_if(&mut self, condition: &Condition, when: bool, target: Label) {
        self.resume_point(condition.id, Moment::Before, false);
        self.branch(condition, when, target);
    }

    /// All of `jump_if` but its resume point.
    pub fn branch(&mut self, condition: &Condition, when: bool, target: Label) {
        let branch = Branch { when, target };
        match &condition.kind {
            ExprKind::Literal(Literal::Boolean(truth)) if *truth == when => self.masm.jmp(target),
            ExprKind::Literal(Literal::Boolean(_)) => {}
            ExprKind::Not(inner) => self.jump_if(inner, !when, target),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let decisive = matches!(condition.kind, ExprKind::Or(..));
                let end = self.masm.label();
                self.jump_if(left, decisive, if when == decisive { target } else { end });
                self.jump_if(right, when, target);
                self.masm.bind(end);
            }
            ExprKind::Compare { op, left, right } => {
                self.comparison(condition, *op, left, right, Some(branch))
            }
            ExprKind::ToBoolean(value) => self.truth_test(condition, value, Some(branch)),
            ExprKind::Is { test, value } => {
                self.value(value);
                self.position(condition);
                self.type_test(*test, branch);
            }
            _ => {
                self.evaluate(condition);
                self.branch_on_rax(branch);
            }
        }
    }

    /// Branches on flags for which `holds` means true.
    pub fn branch_on(&mut self, holds: Cond, branch: Branch) {
        self.masm.jcc(if branch.when { holds } else { holds.negate() }, branch.target);
    }

    pub fn branch_on_rax(&mut self, branch: Branch) {
        self.masm.cmp(RESULT, Root::True.operand());
        self.branch_on(Cond::Equal, branch);
    }

    /// Tests rax.
    fn type_test(&mut self, test: TypeTest, branch: Branch) {
        let end = self.masm.label();
        let (yes, no) = if branch.when { (branch.target, end) } else { (end, branch.target) };
        let masm = &mut self.masm;
        let is_root = |masm: &mut Masm, root: Root| {
            masm.cmp(RESULT, root.operand());
            Cond::Equal
        };
        let has_type = |masm: &mut Masm, if_smi: Label, relation: Cond, instance_type: InstanceType| {
            masm.jump_if_smi(RESULT, if_smi);
            masm.compare_instance_type(RESULT, instance_type);
            relation
        };
        let holds = match test {
            TypeTest::Undefined => is_root(masm, Root::Undefined),
            TypeTest::Null => is_root(masm, Root::Null),
            TypeTest::Hole => is_root(masm, Root::Hole),
            TypeTest::Nullish => {
                is_root(masm, Root::Undefined);
                masm.jcc(Cond::Equal, yes);
                is_root(masm, Root::Null)
            }
            TypeTest::Number => has_type(masm, yes, Cond::Equal, InstanceType::HeapNumber),
            TypeTest::Boolean => has_type(masm, no, Cond::Equal, InstanceType::Boolean),
            TypeTest::String => has_type(masm, no, Cond::BelowEqual, InstanceType::LAST_STRING),
            TypeTest::BigInt => has_type(masm, no, Cond::Equal, InstanceType::BigInt),
            TypeTest::Symbol => has_type(masm, no, Cond::Equal, InstanceType::Symbol),
            TypeTest::Function => has_type(masm, no, Cond::Equal, InstanceType::Function),
            TypeTest::Object => has_type(masm, no, Cond::AboveEqual, InstanceType::FIRST_OBJECT),
            TypeTest::TypeofObject => {
                is_root(masm, Root::Null);
                masm.jcc(Cond::Equal, yes);
                has_type(masm, no, Cond::Equal, InstanceType::Function);
                masm.jcc(Cond::Equal, no);
                masm.compare_instance_type(RESULT, InstanceType::FIRST_OBJECT);
                Cond::AboveEqual
            }
        };
        self.branch_on(holds, branch);
        self.masm.bind(end);
    }
}
