//! Expressions: the dispatch, and the operators.
//!
//! An expression is lowered for its value, for its truth or for its effects alone. The last two often need fewer nodes.

use oxc_ast::ast::{self as js, Expression};
use oxc_span::GetSpan;
use oxc_syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator};

use super::literal::{decode, number_value};
use super::log::Written;
use super::naming::Naming;
use super::{At, Lowerer};
use crate::ast::*;

pub fn arithmetic(operator: BinaryOperator) -> Option<ArithmeticOp> {
    Some(match operator {
        BinaryOperator::Addition => ArithmeticOp::Add,
        BinaryOperator::Subtraction => ArithmeticOp::Sub,
        BinaryOperator::Multiplication => ArithmeticOp::Mul,
        BinaryOperator::Division => ArithmeticOp::Div,
        BinaryOperator::Remainder => ArithmeticOp::Mod,
        BinaryOperator::Exponential => ArithmeticOp::Pow,
        BinaryOperator::BitwiseAnd => ArithmeticOp::BitAnd,
        BinaryOperator::BitwiseOR => ArithmeticOp::BitOr,
        BinaryOperator::BitwiseXOR => ArithmeticOp::BitXor,
        BinaryOperator::ShiftLeft => ArithmeticOp::Shl,
        BinaryOperator::ShiftRight => ArithmeticOp::Sar,
        BinaryOperator::ShiftRightZeroFill => ArithmeticOp::Shr,
        _ => return None,
    })
}

/// The type test that `value == constant` amounts to, as `x === undefined` and `typeof x == "number"` do.
fn type_test(op: CompareOp, value: &Expr, constant: &Expr) -> Option<TypeTest> {
    let ExprKind::Literal(constant) = &constant.kind else { return None };
    Some(match (constant, &value.kind) {
        (Literal::Undefined | Literal::Null, _) if op == CompareOp::Equal => TypeTest::Nullish,
        (Literal::Undefined, _) => TypeTest::Undefined,
        (Literal::Null, _) => TypeTest::Null,
        (Literal::String(name), ExprKind::Intrinsic { intrinsic: Intrinsic::Typeof, .. }) => {
            TypeTest::of_typeof(&name.to_string())?
        }
        _ => return None,
    })
}

fn equality(op: CompareOp, left: Expr, right: Expr, at: At) -> Condition {
    let (test, value, constant) = match (type_test(op, &left, &right), type_test(op, &right, &left)) {
        (Some(test), _) => (test, left, right),
        (_, Some(test)) => (test, right, left),
        _ => return at.compare(op, left, right),
    };
    match (constant.kind, value) {
        (
            ExprKind::Literal(Literal::String(_)),
            Expr { kind: ExprKind::Intrinsic { mut arguments, .. }, .. },
        ) => at.is(test, arguments.remove(0)),
        (_, value) => at.is(test, value),
    }
}

impl<'a> Lowerer<'a> {
    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Expr {
        self.function.node_count += 1;
        // This recurses once for each link of a chain, so its own frame is kept small.
        let mut made = match expression {
            Expression::BinaryExpression(it) => self.binary(it),
            Expression::UnaryExpression(it) => self.unary(it),
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UpdateExpression(it) => self.update(it, true),
            Expression::LogicalExpression(it) => self.logical_expression(it),
            Expression::ConditionalExpression(it) => self.conditional(it),
            Expression::SequenceExpression(it) => self.sequence(it),
            Expression::ChainExpression(it) => self.optional_chain(it),
            Expression::CallExpression(it) => self.call(it, &mut Vec::new()),
            Expression::NewExpression(it) => self.construct(it),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(it),
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::ArrayExpression(it) => self.array_literal(it),
            Expression::ObjectExpression(it) => self.object_literal(it),
            Expression::AwaitExpression(it) => self.await_expression(it),
            Expression::YieldExpression(it) => self.yield_expression(it),
            Expression::PrivateInExpression(it) => self.private_in(it),
            Expression::FunctionExpression(it) => self.function_literal(it, Naming::default()),
            Expression::ArrowFunctionExpression(it) => self.arrow(it, Naming::default()),
            Expression::ClassExpression(it) => self.class(it, Naming::default()),
            // A member expression is `a.b`, `a[b]` or `a.#b`.
            _ => match expression.as_member_expression() {
                Some(member) => self.member_value(member, &mut Vec::new()),
                None => self.leaf(expression),
            },
        };
        self.note_expression(Written::Value(expression), &mut made);
        made
    }

    fn leaf(&mut self, expression: &'a Expression<'a>) -> Expr {
        let at = At::of(expression);
        match expression {
            Expression::Identifier(name) => self.read_identifier(name.name.as_str(), false, at),
            Expression::ThisExpression(_) => self.read_name("this", false, at),
            Expression::NewTarget(_) => self.read_name("new.target", false, at),
            Expression::NullLiteral(_) => at.literal(Literal::Null),
            Expression::BooleanLiteral(it) => at.boolean(it.value),
            Expression::NumericLiteral(it) => at.number(number_value(it)),
            Expression::StringLiteral(it) => at.string(decode(it.value.as_str(), it.lone_surrogates)),
            Expression::RegExpLiteral(it) => {
                let (pattern, flags) = (it.regex.pattern.text.as_str(), it.regex.flags.to_string());
                at.intrinsic(Intrinsic::RegExp, [at.string(pattern), at.string(&*flags)])
            }
            Expression::V8IntrinsicExpression(it) => self.native_call(it),
            Expression::BigIntLiteral(it) => at.literal(Literal::BigInt(it.value.as_str().into())),
            Expression::ImportExpression(it) if it.phase.is_some() => {
                at.refuse("`import.source` or `import.defer`")
            }
            Expression::ImportExpression(it) => self.import_call(it),
            Expression::ImportMeta(_) => self.import_meta(at),
            _ => at.refuse("TypeScript or JSX"),
        }
    }

    /// An anonymous function or class takes its name from where it is stored.
    pub fn named_expression(&mut self, expression: &'a Expression<'a>, naming: Naming) -> Expr {
        match expression {
            Expression::FunctionExpression(it) => self.function_literal(it, naming),
            Expression::ArrowFunctionExpression(it) => self.arrow(it, naming),
            Expression::ClassExpression(it) => self.class(it, naming),
            _ => self.expression(expression),
        }
    }

    pub fn condition(&mut self, expression: &'a Expression<'a>) -> Condition {
        let mut made = match expression {
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                self.function.node_count += 1;
                let (left, right) = (self.condition(&it.left), self.condition(&it.right));
                self.logical(it.operator, left, right, self.at_token(it.span, it.left.span().end))
            }
            _ => self.expression(expression).into_condition(),
        };
        self.note_expression(Written::Test(expression), &mut made);
        made
    }

    pub fn effect(&mut self, expression: &'a Expression<'a>) -> Stmt {
        let at = At::of(expression);
        let mut statement = match expression {
            Expression::UpdateExpression(it) => self.update(it, false).into(),
            Expression::SequenceExpression(it) => {
                at.block(it.expressions.iter().map(|part| self.effect(part)).collect())
            }
            Expression::ConditionalExpression(it) => {
                at.either(self.condition(&it.test), self.effect(&it.consequent), self.effect(&it.alternate))
            }
            Expression::LogicalExpression(it) if it.operator == LogicalOperator::And => {
                at.when(self.condition(&it.left), self.effect(&it.right))
            }
            Expression::LogicalExpression(it) if it.operator == LogicalOperator::Or => {
                at.unless(self.condition(&it.left), self.effect(&it.right))
            }
            _ => return self.expression(expression).into(),
        };
        self.function.node_count += 1;
        self.note_statements(Written::Effect(expression), std::slice::from_mut(&mut statement));
        statement
    }

    fn sequence(&mut self, sequence: &'a js::SequenceExpression<'a>) -> Expr {
        let (last, before) = sequence.expressions.split_last().expect("a sequence has parts");
        At::of(sequence).after(before.iter().map(|part| self.effect(part)).collect(), self.expression(last))
    }

    fn conditional(&mut self, it: &'a js::ConditionalExpression<'a>) -> Expr {
        let at = self.at_token(it.span, it.test.span().end);
        at.conditional(
            self.condition(&it.test),
            self.expression(&it.consequent),
            self.expression(&it.alternate),
        )
    }

    fn logical_expression(&mut self, it: &'a js::LogicalExpression<'a>) -> Expr {
        let (left, right) = (self.expression(&it.left), self.expression(&it.right));
        self.logical(it.operator, left, right, self.at_token(it.span, it.left.span().end))
    }

    pub fn logical(&mut self, operator: LogicalOperator, left: Expr, right: Expr, at: At) -> Expr {
        match operator {
            LogicalOperator::Coalesce => left.or_if(TypeTest::Nullish, right, self.scratch(), at),
            _ => left.short_circuit(operator == LogicalOperator::And, right, self.scratch(), at),
        }
    }

    fn binary(&mut self, it: &'a js::BinaryExpression<'a>) -> Expr {
        let (left, right) = (self.expression(&it.left), self.expression(&it.right));
        operation(it.operator, left, right, self.at_token(it.span, it.left.span().end))
    }

    fn unary(&mut self, unary: &'a js::UnaryExpression<'a>) -> Expr {
        let at = At::of(unary);
        let op = match (unary.operator, &unary.argument) {
            (UnaryOperator::UnaryNegation, Expression::NumericLiteral(number)) => {
                return at.number(-number_value(number));
            }
            (UnaryOperator::UnaryNegation, _) => ArithmeticOp::Negate,
            (UnaryOperator::UnaryPlus, _) => ArithmeticOp::ToNumber,
            (UnaryOperator::BitwiseNot, _) => ArithmeticOp::BitNot,
            (UnaryOperator::LogicalNot, operand) => return at.not(self.condition(operand)),
            (UnaryOperator::Delete, operand) => return self.delete(operand, at),
            (UnaryOperator::Void, Expression::NumericLiteral(_)) => return at.undefined(),
            (UnaryOperator::Void, operand) => return at.after(vec![self.effect(operand)], at.undefined()),
            (UnaryOperator::Typeof, operand) => {
                let value = match operand {
                    Expression::Identifier(name) => {
                        self.read_identifier(name.name.as_str(), true, At::of(operand))
                    }
                    _ => self.expression(operand),
                };
                return at.intrinsic(Intrinsic::Typeof, [value]);
            }
        };
        at.unary(op, self.expression(&unary.argument))
    }

    fn private_in(&mut self, it: &'a js::PrivateInExpression<'a>) -> Expr {
        let at = self.at_token(it.span, it.left.span.end);
        let name = self.private_spelling(&it.left);
        let key = self.private_name(name).key;
        at.intrinsic(Intrinsic::HasPrivateName, [self.read(key, at), self.expression(&it.right)])
    }
}

fn operation(operator: BinaryOperator, left: Expr, right: Expr, at: At) -> Expr {
    match operator {
        BinaryOperator::Equality => equality(CompareOp::Equal, left, right, at),
        BinaryOperator::Inequality => at.not(equality(CompareOp::Equal, left, right, at)),
        BinaryOperator::StrictEquality => equality(CompareOp::StrictEqual, left, right, at),
        BinaryOperator::StrictInequality => at.not(equality(CompareOp::StrictEqual, left, right, at)),
        BinaryOperator::LessThan => at.compare(CompareOp::Less, left, right),
        BinaryOperator::LessEqualThan => at.compare(CompareOp::LessOrEqual, left, right),
        BinaryOperator::GreaterThan => at.compare(CompareOp::Greater, left, right),
        BinaryOperator::GreaterEqualThan => at.compare(CompareOp::GreaterOrEqual, left, right),
        BinaryOperator::In => at.intrinsic(Intrinsic::HasProperty, [left, right]),
        BinaryOperator::Instanceof => {
            at.expr(ExprKind::InstanceOf { value: left.into(), constructor: right.into(), slot: Slot(0) })
        }
        _ => at.binary(arithmetic(operator).expect("the other operators are done"), left, right),
    }
}
