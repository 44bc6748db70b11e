//! What if: replacing a site's feedback with what a user says.
//!
//! Nothing here has to be true. The graph builder guards whatever it takes from feedback, so a false assumption
//! costs a deoptimization and never an answer.

use runtime::feedback::Reach;
use runtime::feedback::{ArithmeticState, CompareState, IcState, OperandType, TypeSet};
use runtime::heap::{Gc, InstanceType, Trace};
use runtime::objects::{Shape, describe_shape};
use syntax::ast::{ArithmeticOp, AstId};

use crate::{AccessFeedback, CallFeedback, Callee, Feedback, Receiver, Site, TypedFunction};

/// What a user may say that a site has seen.
#[derive(Clone, Copy, Debug, PartialEq, Trace)]
pub enum Assumption {
    /// Only small integers.
    Smi,
    /// Numbers of any size.
    Number,
    /// Only BigInts.
    BigInt,
    /// Only strings.
    String,
    /// So many things that the operation must be generic.
    Any,
    /// As inline caches know it: see [`runtime::heap::Value::cache_shape`].
    Shape(Gc<Shape>),
}

impl std::fmt::Display for Assumption {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Assumption::Shape(shape) => out.write_str(&describe_shape(*shape)),
            other => out.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl TypedFunction<'_> {
    /// Overrules one site. The error is a sentence for the user.
    pub fn assume(&mut self, id: AstId, assumption: Assumption) -> Result<(), String> {
        let Some(Some(site)) = std::rc::Rc::make_mut(&mut self.sites).get_mut(id.0 as usize) else {
            return Err(format!("Node {} of {} collects no feedback.", id.0, self.ast.display_name));
        };
        let feedback =
            assumption.replace(&site.feedback).map_err(|rule| format!("Site {} is {rule}.", id.0))?;
        *site = Site { feedback, is_assumed: true };
        Ok(())
    }
}

impl Assumption {
    fn replace(self, seen: &Feedback) -> Result<Feedback, &'static str> {
        Ok(match *seen {
            Feedback::Arithmetic(state) => Feedback::Arithmetic(self.for_arithmetic(state.op)?),
            Feedback::Comparison(CompareState { op, .. }) => {
                Feedback::Comparison(CompareState { op, left: self.kinds(), right: self.kinds() })
            }
            Feedback::Truth(_) => Feedback::Truth(self.kinds()),
            Feedback::Access(ref access) => Feedback::Access(self.for_access(access)),
            Feedback::Call(call) if self == Assumption::Any => {
                Feedback::Call(CallFeedback { callee: Callee::Many, ..call })
            }
            Feedback::Call(_) => return Err("a call, for which only `any` can be assumed"),
            Feedback::Global { .. } if self == Assumption::Any => {
                Feedback::Global { has_run: true, cell: None }
            }
            Feedback::Global { .. } => return Err("a global, for which only `any` can be assumed"),
            _ => return Err("a literal, which has no operand to assume anything of"),
        })
    }

    fn for_arithmetic(self, op: ArithmeticOp) -> Result<ArithmeticState, &'static str> {
        let operand = match self {
            Assumption::Smi => OperandType::Smi,
            Assumption::Number => OperandType::Number,
            Assumption::String if op == ArithmeticOp::Add => OperandType::String,
            Assumption::BigInt => OperandType::BigInt,
            Assumption::Any => OperandType::Generic,
            _ => {
                return Err("arithmetic, which takes `smi`, `number`, `bigint`, `any` or, for `+`, `string`");
            }
        };
        let right = if op.as_binary().is_some() { OperandType::Smi } else { operand };
        Ok(ArithmeticState { op, left: operand, right, result: operand })
    }

    fn kinds(self) -> TypeSet {
        match self {
            Assumption::Smi => TypeSet::SMI,
            Assumption::Number => TypeSet::NUMBER,
            Assumption::String => TypeSet::STRING,
            Assumption::BigInt => TypeSet::BIGINT,
            Assumption::Shape(shape) if shape.instance_type.is_object() => TypeSet::OBJECT,
            Assumption::Shape(_) | Assumption::Any => TypeSet::ANY,
        }
    }

    fn for_access(self, seen: &AccessFeedback) -> AccessFeedback {
        let shape = match self {
            Assumption::Smi | Assumption::Number => Shape::fixed(InstanceType::HeapNumber),
            Assumption::String => Shape::fixed(InstanceType::OneByteString),
            Assumption::BigInt => Shape::fixed(InstanceType::BigInt),
            Assumption::Shape(shape) => shape,
            Assumption::Any => {
                return AccessFeedback { state: IcState::Megamorphic, name: None, receivers: Vec::new() };
            }
        };
        let receivers = vec![Receiver { shape, reach: Some(Reach::Present), widens_to: None }];
        AccessFeedback { state: IcState::Monomorphic, name: seen.name, receivers }
    }
}
