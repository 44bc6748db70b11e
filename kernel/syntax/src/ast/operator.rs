//! The operators that survive into the core AST.

/// An operator whose stub records operand types. The last six take one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum ArithmeticOp {
    /// `a + b`, which also joins strings.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `a % b`, with the sign of `a`.
    Mod,
    /// `a ** b`.
    Pow,
    /// `a & b`.
    BitAnd,
    /// `a | b`.
    BitOr,
    /// `a ^ b`.
    BitXor,
    /// `a << b`.
    Shl,
    /// `a >> b`, which keeps the sign.
    Sar,
    /// `a >>> b`, whose result is unsigned.
    Shr,
    /// `-a`.
    Negate,
    /// `+a`.
    ToNumber,
    /// A BigInt as it is, and anything else as a number: the value of `a++`.
    ToNumeric,
    /// `~a`.
    BitNot,
    /// The number after `a`, for `++`.
    Increment,
    /// The number before `a`, for `--`.
    Decrement,
}

impl ArithmeticOp {
    /// How the language writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            ArithmeticOp::Add | ArithmeticOp::ToNumber | ArithmeticOp::ToNumeric => "+",
            ArithmeticOp::Sub | ArithmeticOp::Negate => "-",
            ArithmeticOp::Mul => "*",
            ArithmeticOp::Div => "/",
            ArithmeticOp::Mod => "%",
            ArithmeticOp::Pow => "**",
            ArithmeticOp::BitAnd => "&",
            ArithmeticOp::BitOr => "|",
            ArithmeticOp::BitXor => "^",
            ArithmeticOp::Shl => "<<",
            ArithmeticOp::Sar => ">>",
            ArithmeticOp::Shr => ">>>",
            ArithmeticOp::BitNot => "~",
            ArithmeticOp::Increment => "++",
            ArithmeticOp::Decrement => "--",
        }
    }

    /// The binary operator and constant right operand that do a unary operator's work.
    /// `x++` subtracts -1, because adding 1 would concatenate strings.
    pub fn as_binary(self) -> Option<(ArithmeticOp, i32)> {
        match self {
            ArithmeticOp::Negate => Some((ArithmeticOp::Mul, -1)),
            ArithmeticOp::ToNumber | ArithmeticOp::ToNumeric => Some((ArithmeticOp::Mul, 1)),
            ArithmeticOp::BitNot => Some((ArithmeticOp::BitXor, -1)),
            ArithmeticOp::Increment => Some((ArithmeticOp::Sub, -1)),
            ArithmeticOp::Decrement => Some((ArithmeticOp::Sub, 1)),
            _ => None,
        }
    }

    /// Whether the operands are truncated to 32 bits.
    pub fn is_bitwise(self) -> bool {
        use ArithmeticOp::*;
        matches!(self, BitAnd | BitOr | BitXor | Shl | Sar | Shr | BitNot)
    }
}

/// `!=` and `!==` are `Not` of the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum CompareOp {
    /// `==`, which converts operands of different kinds.
    Equal,
    /// `===`, which never runs user code.
    StrictEqual,
    /// `<`.
    Less,
    /// `<=`, which is not the opposite of `>`: both are false of NaN.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
}

impl CompareOp {
    /// How the language writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            CompareOp::Equal => "==",
            CompareOp::StrictEqual => "===",
            CompareOp::Less => "<",
            CompareOp::LessOrEqual => "<=",
            CompareOp::Greater => ">",
            CompareOp::GreaterOrEqual => ">=",
        }
    }

    /// Whether it is `==` or `===`, and not an ordering.
    pub fn is_equality(self) -> bool {
        matches!(self, CompareOp::Equal | CompareOp::StrictEqual)
    }
}

/// A question about one value that needs no feedback and runs no user code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeTest {
    /// `x === undefined`.
    Undefined,
    /// `x === null`.
    Null,
    /// `x == null`: either of those two.
    Nullish,
    /// `true` or `false`.
    Boolean,
    /// A Smi or a heap number.
    Number,
    /// A primitive string, not its wrapper.
    String,
    /// A primitive BigInt, not its wrapper.
    BigInt,
    /// A primitive symbol, not its wrapper.
    Symbol,
    /// Anything that can be called.
    Function,
    /// Any object, functions included.
    Object,
    /// `typeof x === "object"`: null, or an object that cannot be called.
    TypeofObject,
    /// The marker of a binding in its dead zone.
    Hole,
}

impl TypeTest {
    /// The test that `typeof x === name` is, if `typeof` can give that name.
    pub fn of_typeof(name: &str) -> Option<TypeTest> {
        Some(match name {
            "undefined" => TypeTest::Undefined,
            "boolean" => TypeTest::Boolean,
            "number" => TypeTest::Number,
            "string" => TypeTest::String,
            "bigint" => TypeTest::BigInt,
            "symbol" => TypeTest::Symbol,
            "function" => TypeTest::Function,
            "object" => TypeTest::TypeofObject,
            _ => return None,
        })
    }
}
