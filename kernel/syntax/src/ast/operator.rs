//! The operators that survive into the core AST.

/// An operator whose stub records operand types. The last five take one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ArithmeticOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Sar,
    Shr,
    Negate,
    ToNumber,
    BitNot,
    Increment,
    Decrement,
}

impl ArithmeticOp {
    /// How the language writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            ArithmeticOp::Add | ArithmeticOp::ToNumber => "+",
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
            ArithmeticOp::ToNumber => Some((ArithmeticOp::Mul, 1)),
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum CompareOp {
    Equal,
    StrictEqual,
    Less,
    LessOrEqual,
    Greater,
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

    pub fn is_equality(self) -> bool {
        matches!(self, CompareOp::Equal | CompareOp::StrictEqual)
    }
}

/// A question about one value that needs no feedback and runs no user code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeTest {
    Undefined,
    Null,
    Nullish,
    Boolean,
    Number,
    String,
    Symbol,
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
            "symbol" => TypeTest::Symbol,
            "function" => TypeTest::Function,
            "object" => TypeTest::TypeofObject,
            _ => return None,
        })
    }
}
