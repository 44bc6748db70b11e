//! What an operator's stub has seen. Each state has a stub of its own, and states only ever widen.

use std::fmt;

use strum::FromRepr;
use syntax::ast::{ArithmeticOp, CompareOp};

use crate::heap::{InstanceType, Value};

/// All that one operator has seen. It is kept nowhere but in which stub the operator's call points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperatorState {
    /// Of `+`, `>>`, `++` and their kin.
    Arithmetic(ArithmeticState),
    /// Of `<`, `===` and their kin.
    Compare(CompareState),
    /// Of a truth test, as in `if (x)`.
    ToBoolean(TypeSet),
}

impl OperatorState {
    /// The state of the same operator before it has run.
    pub fn uninitialized(self) -> OperatorState {
        match self {
            OperatorState::Arithmetic(state) => {
                OperatorState::Arithmetic(ArithmeticState::uninitialized(state.op))
            }
            OperatorState::Compare(state) => OperatorState::Compare(CompareState::uninitialized(state.op)),
            OperatorState::ToBoolean(_) => OperatorState::ToBoolean(TypeSet::EMPTY),
        }
    }

    /// Whether skipping the stub for Smi operands, with a Smi result, would hide nothing from the oracle.
    pub(crate) fn has_seen_smis(self) -> bool {
        match self {
            OperatorState::Arithmetic(state) => {
                [state.left, state.right, state.result].iter().all(|seen| seen.includes(OperandType::Smi))
            }
            OperatorState::Compare(state) => {
                state.left.contains(TypeSet::SMI) && state.right.contains(TypeSet::SMI)
            }
            OperatorState::ToBoolean(seen) => seen.contains(TypeSet::SMI),
        }
    }
}

/// The name of its stub: `Add(Smi,Smi)`, `Less(Number,Smi)`, `ToBoolean(Object|Null)`.
impl fmt::Display for OperatorState {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            OperatorState::Arithmetic(state) => state.fmt(out),
            OperatorState::Compare(state) => state.fmt(out),
            OperatorState::ToBoolean(seen) => write!(out, "ToBoolean({seen})"),
        }
    }
}

/// What one operand, or the result, of an arithmetic operator has been. Each includes those below it:
/// `None < Smi < Number < NumberOrOddball < Generic`, `None < String < Generic` and `None < BigInt < Generic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, FromRepr)]
#[repr(u8)]
pub enum OperandType {
    /// Nothing yet.
    None,
    /// Only small integers.
    Smi,
    /// Heap numbers too.
    Number,
    /// Also `undefined`, `null`, `true` and `false`, which convert to numbers without running any code.
    NumberOrOddball,
    /// Only strings, at a `+`.
    String,
    /// Only BigInts. The stub has no code for them, but the optimizer learns that no script will run.
    BigInt,
    /// Anything.
    Generic,
}

impl OperandType {
    fn of(value: Value) -> OperandType {
        match value.instance_type() {
            _ if value.is_smi() => OperandType::Smi,
            InstanceType::HeapNumber => OperandType::Number,
            InstanceType::Boolean | InstanceType::Undefined | InstanceType::Null => {
                OperandType::NumberOrOddball
            }
            other if other.is_string() => OperandType::String,
            InstanceType::BigInt => OperandType::BigInt,
            _ => OperandType::Generic,
        }
    }

    fn join(self, other: OperandType) -> OperandType {
        match (self.min(other), self.max(other)) {
            (narrow, OperandType::String) if narrow.is_numeric() => OperandType::Generic,
            (narrow, OperandType::BigInt) if narrow.is_numeric() || narrow == OperandType::String => {
                OperandType::Generic
            }
            (_, wide) => wide,
        }
    }

    /// Whether it has seen something, and only what converts to a number without running code.
    pub fn is_numeric(self) -> bool {
        matches!(self, OperandType::Smi | OperandType::Number | OperandType::NumberOrOddball)
    }

    /// Whether a value of type `other` would teach this state nothing.
    pub fn includes(self, other: OperandType) -> bool {
        self.join(other) == self
    }
}

/// A unary operator's operand is `left`; its `right` is the Smi that [`ArithmeticOp::as_binary`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArithmeticState {
    /// Which operator it is.
    pub op: ArithmeticOp,
    /// What the first operand has been.
    pub left: OperandType,
    /// What the second has been.
    pub right: OperandType,
    /// What has come out. Two Smis may give a `Number`, by overflow or division.
    pub result: OperandType,
}

impl ArithmeticState {
    /// The state in which baseline code starts.
    pub fn uninitialized(op: ArithmeticOp) -> ArithmeticState {
        ArithmeticState { op, left: OperandType::None, right: OperandType::None, result: OperandType::None }
    }

    /// The state that never changes, which optimized code may call.
    pub fn generic(op: ArithmeticOp) -> ArithmeticState {
        ArithmeticState {
            op,
            left: OperandType::Generic,
            right: OperandType::Generic,
            result: OperandType::Generic,
        }
    }

    /// `result` is `None` if the operation threw.
    pub(crate) fn after(self, left: Value, right: Value, result: Option<Value>) -> ArithmeticState {
        let classify = |value| match OperandType::of(value) {
            OperandType::String if self.op != ArithmeticOp::Add => OperandType::Generic,
            other => other,
        };
        let (left, right) = (self.left.join(classify(left)), self.right.join(classify(right)));
        let mut result = self.result.join(result.map_or(OperandType::Generic, OperandType::of));
        // Arithmetic on doubles is done in doubles, even if a result happens to be whole.
        if !self.op.is_bitwise() && result == OperandType::Smi && left.max(right) > OperandType::Smi {
            result = OperandType::Number;
        }
        ArithmeticState { op: self.op, left, right, result }
    }

    /// The state as a stub passes it to the runtime.
    pub(crate) fn pack(self) -> u32 {
        u32::from_le_bytes([self.op as u8, self.left as u8, self.right as u8, self.result as u8])
    }

    pub(crate) fn unpack(packed: u32) -> ArithmeticState {
        let [op, types @ ..] = packed.to_le_bytes();
        let [left, right, result] =
            types.map(|number| OperandType::from_repr(number).expect("a stub packed it"));
        ArithmeticState { op: ArithmeticOp::from_repr(op).expect("a stub packed it"), left, right, result }
    }
}

/// `Add(Smi,Smi)`, and `Add(Smi,Smi)→Number` when the result is not what the operands suggest.
impl fmt::Display for ArithmeticState {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ArithmeticState { op, left, right, result } = *self;
        match op.as_binary() {
            _ if left == OperandType::None => write!(out, "{op:?}(uninitialized)")?,
            Some(_) => write!(out, "{op:?}({left:?})")?,
            None => write!(out, "{op:?}({left:?},{right:?})")?,
        }
        if result == left.max(right) { Ok(()) } else { write!(out, "→{result:?}") }
    }
}

/// The kinds of value that a truth test, or one side of a comparison, has seen. The first eight bits are V8's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeSet(u16);

impl TypeSet {
    /// Nothing yet.
    pub const EMPTY: TypeSet = TypeSet(0);
    /// The value `undefined`.
    pub const UNDEFINED: TypeSet = TypeSet(1);
    /// `true` or `false`.
    pub const BOOLEAN: TypeSet = TypeSet(1 << 1);
    /// The value `null`.
    pub const NULL: TypeSet = TypeSet(1 << 2);
    /// A small integer.
    pub const SMI: TypeSet = TypeSet(1 << 3);
    /// Any object, array or function.
    pub const OBJECT: TypeSet = TypeSet(1 << 4);
    /// A string that is the only one with its text, so that addresses decide equality.
    pub const INTERNALIZED_STRING: TypeSet = TypeSet(1 << 5);
    /// Any symbol.
    pub const SYMBOL: TypeSet = TypeSet(1 << 6);
    /// A boxed double.
    pub const HEAP_NUMBER: TypeSet = TypeSet(1 << 7);
    /// Any string: it includes the internalized ones.
    pub const STRING: TypeSet = TypeSet(1 << 8 | 1 << 5);
    /// Any BigInt.
    pub const BIGINT: TypeSet = TypeSet(1 << 9);
    /// A Smi or a heap number.
    pub const NUMBER: TypeSet = TypeSet::SMI.union(TypeSet::HEAP_NUMBER);
    /// Every kind of value.
    pub const ANY: TypeSet = TypeSet(0x3FF);

    pub(crate) fn of_type(instance_type: InstanceType) -> TypeSet {
        match instance_type {
            internalized if internalized <= InstanceType::LAST_INTERNALIZED => TypeSet::INTERNALIZED_STRING,
            string if string.is_string() => TypeSet::STRING,
            InstanceType::Symbol => TypeSet::SYMBOL,
            InstanceType::BigInt => TypeSet::BIGINT,
            // A site that has seen one double will see Smis too, since whole results are stored as Smis.
            InstanceType::HeapNumber => TypeSet::NUMBER,
            InstanceType::Boolean => TypeSet::BOOLEAN,
            InstanceType::Undefined => TypeSet::UNDEFINED,
            InstanceType::Null => TypeSet::NULL,
            _ => TypeSet::OBJECT,
        }
    }

    /// What seeing this value adds to a set.
    pub fn of(value: Value) -> TypeSet {
        if value.is_smi() { TypeSet::SMI } else { TypeSet::of_type(value.instance_type()) }
    }

    /// The set as a stub passes it to the runtime.
    pub(crate) fn pack(self) -> u32 {
        self.0.into()
    }

    pub(crate) fn unpack(packed: u32) -> TypeSet {
        TypeSet(packed as u16 & TypeSet::ANY.0)
    }

    /// The kinds that either has.
    pub const fn union(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 | other.0)
    }

    /// Whether it has every kind that `other` has.
    pub fn contains(self, other: TypeSet) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether they have a kind in common.
    pub fn intersects(self, other: TypeSet) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for TypeSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NAMES: [(TypeSet, &str); 11] = [
            (TypeSet::ANY, "Generic"),
            (TypeSet::NUMBER, "Number"),
            (TypeSet::SMI, "Smi"),
            (TypeSet::BIGINT, "BigInt"),
            (TypeSet::STRING, "String"),
            (TypeSet::INTERNALIZED_STRING, "InternalizedString"),
            (TypeSet::OBJECT, "Object"),
            (TypeSet::SYMBOL, "Symbol"),
            (TypeSet::BOOLEAN, "Boolean"),
            (TypeSet::NULL, "Null"),
            (TypeSet::UNDEFINED, "Undefined"),
        ];
        let (mut named, mut names) = (TypeSet::EMPTY, Vec::new());
        for (set, name) in NAMES {
            if self.contains(set) && !named.contains(set) {
                named = named.union(set);
                names.push(name);
            }
        }
        if names.is_empty() { out.write_str("uninitialized") } else { out.write_str(&names.join("|")) }
    }
}

/// What a comparison has seen. Each side has a set of its own, so `x === null` stays cheap whatever `x` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CompareState {
    /// Which comparison it is.
    pub op: CompareOp,
    /// What the first operand has been.
    pub left: TypeSet,
    /// What the second has been.
    pub right: TypeSet,
}

impl CompareState {
    /// The state in which baseline code starts.
    pub fn uninitialized(op: CompareOp) -> CompareState {
        CompareState { op, left: TypeSet::EMPTY, right: TypeSet::EMPTY }
    }

    /// The state that never changes, which optimized code may call.
    pub fn generic(op: CompareOp) -> CompareState {
        CompareState { op, left: TypeSet::ANY, right: TypeSet::ANY }
    }

    pub(crate) fn after(self, left: Value, right: Value) -> CompareState {
        CompareState {
            left: self.left.union(TypeSet::of(left)),
            right: self.right.union(TypeSet::of(right)),
            ..self
        }
    }

    /// The state as a stub passes it to the runtime.
    pub(crate) fn pack(self) -> u32 {
        self.op as u32 | self.left.pack() << 8 | self.right.pack() << 20
    }

    pub(crate) fn unpack(packed: u32) -> CompareState {
        let op = CompareOp::from_repr(packed as u8).expect("a stub packed it");
        CompareState { op, left: TypeSet::unpack(packed >> 8), right: TypeSet::unpack(packed >> 20) }
    }
}

impl fmt::Display for CompareState {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.left {
            TypeSet::EMPTY => write!(out, "{:?}(uninitialized)", self.op),
            _ => write!(out, "{:?}({},{})", self.op, self.left, self.right),
        }
    }
}
