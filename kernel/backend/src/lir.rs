//! The low-level IR: the instructions that were selected for x86-64, on virtual registers.
//!
//! One of them is a few machine instructions with no register moves inside. The allocator sees only their
//! operands, in the [`Program`] that has the same indices; what they do is here.

use hir::{
    BlockId, Comparison, DeoptReason, FunctionId, MathFunction, Representation, Shapes, StubId, Types,
    ValueId,
};
use oxc_index::IndexVec;
use runtime::heap::{Root, Value};
use smallvec::SmallVec;
use strum::IntoStaticStr;
use x64::{Alu, Rounding, Shift};

use crate::regalloc::{BlockIndex, InstructionIndex, Program, Virtual};

/// 64 bits that are known at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// An untagged number, or a Smi.
    Bits(u64),
    /// One of the objects that r13 points at.
    Root(Root),
    /// Any other object. It is embedded in the code.
    Object(Value),
    /// A heap number with these bits, which is made when the code is.
    Number(u64),
    /// A property cell. It is embedded too.
    Cell(Value),
}

/// An index into the operands of the same instruction.
pub type OperandIndex = u32;

/// Something that an instruction reads or, for a store, writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Operand(OperandIndex),
    Constant(Word),
    /// `[base + index*scale + displacement]`
    Memory {
        base: OperandIndex,
        index: Option<(OperandIndex, u8)>,
        displacement: i32,
    },
}

/// How a value lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// A tagged value or a raw address.
    Word,
    /// A whole Smi, made of an int32. Only for stores.
    Smi,
    /// A raw integer, or the upper half of a Smi.
    Int32,
    Int16,
    Uint16,
    Int8,
    Uint8,
    /// A byte, made of a double. Only for stores.
    Clamped,
    Float32,
    Float64,
    /// A double among holes, which are NaNs: a store must not write one by accident.
    DoubleElement,
    /// A Smi, or a heap number that a store may overwrite.
    DoubleField,
}

/// A question about the inputs, which is answered by jumping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Test {
    Int32(Comparison),
    /// Whether the first has any of the second's bits.
    Bits,
    Double(Comparison),
    /// Whether an index is below a length, both taken as unsigned.
    InBounds,
    Same,
    Shape {
        shapes: Shapes,
        may_be_smi: bool,
    },
    Is(Types),
    Internalized,
    PlainArray,
    ClosureOf(FunctionId),
    InPrototypeChain,
    MeetsProxy,
    /// Whether a value is truthy. It deoptimizes on a tagged value that is not of these kinds.
    Truthy(Representation, Types),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DoubleOperation {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Extreme {
    Min,
    Max,
}

/// What a call calls. Its register operands are fixed, and the rest have been pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// Any value, with this many arguments.
    Function(u32),
    /// A closure of a known literal.
    Known(FunctionId, u32),
    /// A function that has been checked to be a constructor.
    Constructor(u32),
    /// A stub, with this many of its operands on the stack.
    Stub(StubId, u32),
    /// Any value, with the arguments of this frame. The receiver is in rbx.
    WithOwnArguments,
    Math(MathFunction),
}

impl Callee {
    /// Where the receiver of a `WithOwnArguments` call waits while the arguments are pushed.
    pub const OWN_RECEIVER: x64::Reg = x64::RBX;
}

/// What an instruction does. Its side checks are those of the SSA value that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Op {
    /// Starts a block.
    Label,
    /// Takes `new.target` from where the caller left it.
    NewTarget,

    Alu(Alu),
    Shift(Shift),
    Multiply,
    /// The quotient or the remainder, by `idiv`.
    Divide,
    /// The same, without `idiv`.
    DivideBy(i32),
    Abs,
    Extreme(Extreme),
    LeadingZeros,

    Double(DoubleOperation),
    DoubleAbs,
    DoubleExtreme(Extreme),
    Sqrt,
    Fround,
    /// `Rounding::Nearest` stands for `Math.round`. The result is an int32 or a double.
    Round(Rounding),

    /// Converts from this representation to that of its SSA value.
    Change(Representation),
    /// Makes a heap number, even of an integer.
    BoxDouble,

    Load(Format),
    /// Loads an element that may be missing.
    LoadElement(hir::Storage, hir::Holes),
    Store(Format),
    /// Takes this many bytes from the heap. Stores that fill them follow.
    Allocate(usize),
    GrowElements,
    TransitionElements,
    CharCodeAt,
    FromCharCode,
    /// Reads an argument by its index, or with no input, their number.
    Argument,

    /// Gives `true` or `false`.
    Materialize {
        test: Test,
        is_negated: bool,
    },
    Guard {
        test: Test,
        reason: DeoptReason,
    },
    Poll,

    /// Pushes a tagged value.
    Push,
    Call(Callee),

    Goto,
    Branch {
        test: Test,
        is_negated: bool,
    },
    Return,
    Deoptimize(DeoptReason),
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    /// The SSA value that it was selected for.
    pub value: Option<ValueId>,
    pub inputs: SmallVec<[Input; 2]>,
    pub temporary: Option<OperandIndex>,
    pub output: Option<OperandIndex>,
    /// If it can deoptimize: the `Simulate` to resume at. The values that it lists are operands too.
    pub state: Option<ValueId>,
    /// A `ToBoolean` that was fused into it and can deoptimize by itself.
    pub inner_guard: Option<ValueId>,
}

/// What a block of the program was in the graph.
#[derive(Clone, Copy)]
pub struct Origin {
    pub id: BlockId,
    /// Whether it can only deoptimize or throw, and so is hardly ever run.
    pub is_cold: bool,
}

/// A whole function.
#[derive(Default)]
pub struct Lir {
    pub program: Program,
    pub instructions: IndexVec<InstructionIndex, Instruction>,
    pub blocks: IndexVec<BlockIndex, Origin>,
    /// The SSA value in each virtual register, unless it is a temporary.
    pub values: IndexVec<Virtual, Option<ValueId>>,
    /// By SSA value: whether it is a load that its user makes, as a memory operand.
    pub folded: Vec<bool>,
    /// What `Location::Constant` refers to.
    pub constants: Vec<Word>,
}
