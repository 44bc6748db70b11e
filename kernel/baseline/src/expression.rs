//! Expressions for their value, which each leaves in rax.

use runtime::heap::{Root, Value};
use runtime::objects::layout::frame;
use runtime::stubs::descriptors::{Arithmetic, ArrayLiteral, NewClosure, ObjectLiteral, RESULT};
use runtime::stubs::{RuntimeFunction, Stub};
use syntax::ast::{Condition, Expr, ExprKind, Literal, Moment, Slot, Text};
use x64::{Mem, RBP, RSP, Reg};

use crate::Compiler;

impl Compiler<'_> {
    pub fn value(&mut self, expr: &Expr) {
        self.resume_point(expr.id, Moment::Before, false);
        self.evaluate(expr);
    }

    /// Writes the code that leaves the value of `expr` in rax. `value` does the same after noting a resume point.
    pub fn evaluate(&mut self, expr: &Expr) {
        match &expr.kind {
            // Where a callee's frame may return, the node ends at the return address: before the stack is reset.
            ExprKind::ReadGlobal { inside_typeof, slot, .. } => {
                return self.read_global(expr, *inside_typeof, *slot);
            }
            ExprKind::Get { object, this_value, name, slot } => {
                return self.get(expr, object, this_value.as_deref(), name, *slot);
            }
            ExprKind::GetKeyed { object, key, slot } => return self.get_keyed(expr, object, key, *slot),
            ExprKind::InstanceOf { value, constructor, slot } => {
                return self.instance_of(expr, value, constructor, *slot);
            }
            ExprKind::Call { receiver, callee, arguments, slot } => {
                return self.call(expr, receiver, callee, arguments, *slot);
            }
            ExprKind::Intrinsic { intrinsic, arguments } => {
                return self.intrinsic(expr, *intrinsic, arguments);
            }

            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::This => self.masm.mov(RESULT, Mem::at(RBP, frame::RECEIVER)),
            ExprKind::ThisFunction => self.masm.mov(RESULT, Mem::at(RBP, frame::FUNCTION)),
            ExprKind::OuterContext => self.load_outer_context(RESULT),
            ExprKind::Receiver => self.masm.mov(RESULT, Mem::at(RSP, 0)),
            ExprKind::Read(variable) => self.read(expr, variable),
            ExprKind::Write { variable, value } => {
                self.value(value);
                self.write(expr, variable);
            }
            ExprKind::WriteGlobal { name, value, mode, slot } => {
                self.write_global(expr, name, value, *mode, *slot)
            }
            ExprKind::Set { object, name, value, mode, slot } => {
                self.set(expr, object, name, value, *mode, *slot)
            }
            ExprKind::SetKeyed { object, key, value, mode, slot } => {
                self.set_keyed(expr, object, key, value, *mode, *slot)
            }
            ExprKind::Unary { op, value } => {
                self.value(value);
                self.arithmetic(expr, *op);
            }
            ExprKind::Binary { op, left, right } => {
                self.two_operands(Arithmetic::LEFT, left, right);
                self.arithmetic(expr, *op);
            }
            ExprKind::Compare { op, left, right } => self.comparison(expr, *op, left, right, None),
            ExprKind::ToBoolean(value) => self.truth_test(expr, value, None),
            ExprKind::Is { .. } | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => {
                self.boolean(expr)
            }
            ExprKind::Conditional { test, then, otherwise } => self.conditional(test, then, otherwise),
            ExprKind::Construct { .. } => self.construct(expr),
            ExprKind::Object { properties, slot } => self.object_literal(expr, properties, *slot),
            ExprKind::Array { elements, slot } => self.array_literal(expr, elements, *slot),
            ExprKind::Closure { context, function, slot } => {
                self.value(context);
                let shared = self.masm.rt.closure_function(self.vector, *slot, function);
                self.masm.load_value(NewClosure::SHARED, shared);
                self.masm.call_stub(Stub::NewClosure);
            }
            ExprKind::NewContext { parent, slots } => {
                self.value(parent);
                self.masm.call_stub(Stub::NewContext(*slots));
            }
            ExprKind::Do { body, result } => {
                self.statements(body);
                self.value(result);
            }
        }
        self.done(expr);
    }

    /// Evaluates two operands. The first waits on the stack and then goes to `register`; the second stays in `RESULT`.
    pub fn two_operands(&mut self, register: Reg, first: &Expr, second: &Expr) {
        self.push(first);
        self.value(second);
        self.pop(register);
    }

    fn literal(&mut self, literal: &Literal) {
        let value = match literal {
            Literal::Undefined => Value::undefined(),
            Literal::Null => Value::null(),
            Literal::Hole => Value::hole(),
            Literal::Boolean(truth) => Value::boolean(*truth),
            Literal::Number(number) => self.masm.rt.heap.number(*number),
            Literal::BigInt(digits) => self.masm.rt.heap.bigint_literal(&digits.to_string()).value(),
            Literal::String(text) => self.masm.rt.intern_text(text).value(),
        };
        self.masm.load_value(RESULT, value);
    }

    /// Makes `true` or `false` of a condition that is compiled as jumps.
    fn boolean(&mut self, condition: &Condition) {
        let (is_false, end) = (self.masm.label(), self.masm.label());
        self.branch(condition, false, is_false);
        self.masm.mov(RESULT, Root::True.operand());
        self.masm.jmp_short(end);
        self.masm.bind(is_false);
        self.masm.mov(RESULT, Root::False.operand());
        self.masm.bind(end);
    }

    fn conditional(&mut self, test: &Condition, then: &Expr, otherwise: &Expr) {
        let (skip_then, end) = (self.masm.label(), self.masm.label());
        self.jump_if(test, false, skip_then);
        self.value(then);
        self.masm.jmp(end);
        self.masm.bind(skip_then);
        self.value(otherwise);
        self.masm.bind(end);
    }

    fn object_literal(&mut self, expr: &Expr, properties: &[(Text, Expr)], slot: Slot) {
        let height = self.height;
        properties.iter().for_each(|(_, value)| self.push(value));
        let names: Vec<Value> =
            properties.iter().map(|(name, _)| self.masm.rt.intern_text(name).value()).collect();
        let names = self.masm.rt.heap.fixed_array_of(&names);
        self.position(expr);
        self.masm.load_value(ObjectLiteral::NAMES, names);
        self.load_site(slot);
        self.masm.call_stub(Stub::NewObjectLiteral);
        self.drop_operands(height);
    }

    fn array_literal(&mut self, expr: &Expr, elements: &[Expr], slot: Slot) {
        let height = self.height;
        elements.iter().for_each(|element| self.push(element));
        self.position(expr);
        self.masm.mov(ArrayLiteral::COUNT.dword(), elements.len());
        self.load_site(slot);
        if elements.iter().any(|element| matches!(element.kind, ExprKind::Literal(Literal::Hole))) {
            self.call_runtime(RuntimeFunction::NewArrayLiteral);
        } else {
            self.masm.call_stub(Stub::NewArrayLiteral);
        }
        self.drop_operands(height);
    }

    fn drop_operands(&mut self, height: u32) {
        if std::mem::replace(&mut self.height, height) != height {
            self.reset_stack();
        }
    }
}
