//! Arithmetic, in the narrowest representation that feedback allows.
//!
//! The builder only picks each result's representation. The conversions of the operands, which are where the
//! type checks end up, are inserted by a pass.

use hir::{DeoptReason, MathFunction, Op, Representation, StubEffects, Types, ValueId};
use runtime::feedback::{ArithmeticState, OperandType, OperatorState};
use runtime::stubs::Stub;
use syntax::ast::{ArithmeticOp, Expr};
use typer::Feedback;

use crate::Builder;
use crate::path::Flow;
use crate::state::after;
use crate::table::plain;

fn types_of(operand: OperandType) -> Option<Types> {
    match operand {
        OperandType::Smi | OperandType::Number => Some(Types::NUMBER),
        OperandType::NumberOrOddball => Some(Types::NUMBER | Types::NULLISH | Types::BOOLEAN),
        OperandType::String => Some(Types::STRING),
        OperandType::BigInt => Some(Types::BIGINT),
        OperandType::None | OperandType::Generic => None,
    }
}

impl Builder<'_> {
    pub(crate) fn emit_as(
        &mut self,
        op: Op,
        representation: Representation,
        operands: &[ValueId],
    ) -> ValueId {
        let value = self.emit(op, operands);
        self.graph.set_representation(value, representation);
        value
    }

    pub(crate) fn add_to(&mut self, integer: ValueId, amount: i32) -> ValueId {
        let amount = self.graph.int32(amount);
        self.emit_as(Op::Add, Representation::Int32, &[integer, amount])
    }

    pub(crate) fn arithmetic(
        &mut self,
        site: &Expr,
        op: ArithmeticOp,
        operands: &[ValueId],
    ) -> Flow<ValueId> {
        self.require_feedback(site, DeoptReason::InsufficientTypeFeedbackForLeftOperand)?;
        let seen = self.arithmetic_feedback(site, op, operands);
        // Only `undefined` converts to a double on the fly, and feedback does not tell the oddballs apart.
        let converts = |seen: OperandType| match seen {
            OperandType::NumberOrOddball => op.is_bitwise() || self.may_guess(site),
            other => other.is_numeric(),
        };
        let mut sides = operands.iter().zip([seen.left, seen.right]);
        if sides.all(|(&operand, seen)| converts(seen) || self.types(operand) == Types::BOOLEAN) {
            let numbers: Flow<Vec<ValueId>> =
                operands.iter().map(|&operand| self.count_boolean(operand)).collect();
            return Ok(self.on_numbers(seen, &numbers?));
        }
        let generic = plain(Stub::Operator(OperatorState::Arithmetic(ArithmeticState::generic(op))));
        let result = self.generic_result(seen, operands);
        let mut are_primitive = true;
        for (&operand, seen) in operands.iter().zip([seen.left, seen.right]) {
            match types_of(seen) {
                Some(types) => _ = self.check_type(types, operand),
                None => are_primitive = false,
            }
        }
        // With no object there is no `valueOf` to run, so loads stay valid. A string can still be too long.
        let effects = if are_primitive { StubEffects::Throws } else { StubEffects::Anything };
        let value = self.emit_stub(generic, operands, effects, result);
        self.settle_with(after(site.id), value);
        Ok(value)
    }

    /// What the generic stub can give, once the operands have been checked to be as they were seen.
    fn generic_result(&self, seen: ArithmeticState, operands: &[ValueId]) -> Types {
        let sides = || {
            let checked = |(&operand, seen)| types_of(seen).unwrap_or_else(|| self.types(operand));
            operands.iter().zip([seen.left, seen.right]).map(checked)
        };
        // BigInts mix with nothing else, so `x | 0` is a number whatever `x` is.
        let numeric = match seen.op {
            ArithmeticOp::Shr | ArithmeticOp::ToNumber => Types::NUMBER,
            _ if !sides().all(|types| types.intersects(Types::BIGINT | Types::OBJECT)) => Types::NUMBER,
            _ if sides().all(|types| types == Types::BIGINT) => return Types::BIGINT,
            _ => Types::NUMBER | Types::BIGINT,
        };
        match seen.op {
            ArithmeticOp::Add if sides().any(|types| types == Types::STRING) => Types::STRING,
            ArithmeticOp::Add => numeric | Types::STRING,
            _ => numeric,
        }
    }

    /// What the site has seen, narrowed by what is known of the operands in this copy of the function.
    fn arithmetic_feedback(&self, site: &Expr, op: ArithmeticOp, operands: &[ValueId]) -> ArithmeticState {
        let mut seen = match self.feedback(site) {
            Some(Feedback::Arithmetic(state)) if self.is_assumed(site) => return state,
            Some(Feedback::Arithmetic(state)) => state,
            _ => ArithmeticState::generic(op),
        };
        for (index, side) in [&mut seen.left, &mut seen.right].into_iter().enumerate() {
            match operands.get(index).map_or(Types::SMI, |&operand| self.types(operand)) {
                Types::SMI => *side = OperandType::Smi,
                Types::BIGINT => *side = OperandType::BigInt,
                Types::STRING if op == ArithmeticOp::Add => *side = OperandType::String,
                types if Types::NUMBER.contains(types) && *side > OperandType::Number => {
                    *side = OperandType::Number
                }
                _ => {}
            }
        }
        seen
    }

    /// In `count += a < b` the comparison is 1 or 0. Any other operand stays as it is.
    fn count_boolean(&mut self, operand: ValueId) -> Flow<ValueId> {
        if self.types(operand) != Types::BOOLEAN {
            return Ok(operand);
        }
        let [one, zero] = [1, 0].map(|number| self.graph.int32(number));
        self.choose(operand, |_| Ok(one), |_| Ok(zero))
    }

    fn on_numbers(&mut self, seen: ArithmeticState, operands: &[ValueId]) -> ValueId {
        use ArithmeticOp::*;
        let (op, constant) = match seen.op {
            Increment => (Add, Some(1)),
            op => op.as_binary().map_or((op, None), |(binary, constant)| (binary, Some(constant))),
        };
        let right = constant.map_or_else(|| operands[1], |constant| self.graph.int32(constant));
        let mut operands = [operands[0], right];
        let is_int32 = seen.result == OperandType::Smi && !matches!(op, Pow);
        if !is_int32 || op.is_bitwise() {
            // An operand that was always a Smi is asked for as one, which is a cheaper check than any number's.
            for (operand, seen) in operands.iter_mut().zip([seen.left, seen.right]) {
                if seen == OperandType::Smi && !self.graph.representation(*operand).is_number() {
                    *operand = self.emit_as(Op::ForceRepresentation, Representation::Int32, &[*operand]);
                }
            }
        }
        let representation = match op {
            Shr if !is_int32 => Representation::Uint32,
            _ if is_int32 || op.is_bitwise() => Representation::Int32,
            _ => Representation::Double,
        };
        let instruction = match op {
            Add => Op::Add,
            Sub => Op::Sub,
            Mul => Op::Mul,
            Div => Op::Div,
            Mod => Op::Mod,
            BitAnd => Op::BitAnd,
            BitOr => Op::BitOr,
            BitXor => Op::BitXor,
            Shl => Op::Shl,
            Sar => Op::Sar,
            Shr => Op::Shr,
            _ => return self.power(operands[0], operands[1]),
        };
        self.emit_as(instruction, representation, &operands)
    }

    pub(crate) fn power(&mut self, base: ValueId, exponent: ValueId) -> ValueId {
        match self.graph.as_int32(exponent) {
            Some(2) => self.emit_as(Op::Mul, Representation::Double, &[base, base]),
            _ => self.emit(Op::MathCall(MathFunction::Pow), &[base, exponent]),
        }
    }
}
