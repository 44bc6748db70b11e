//! The small numbers by which the stages refer to parts of a function.

/// Names a node within its function. Nodes start at 5, as in V8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AstId(pub u32);

impl AstId {
    /// The frame is built and no statement has run.
    pub const FUNCTION_ENTRY: AstId = AstId(3);
    pub const FIRST_NODE: AstId = AstId(5);
}

/// A moment in the evaluation of a node at which baseline code can take over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Moment {
    /// Nothing of the node has run. For a loop, this is its header.
    Before,
    /// A constructor or setter has returned, and its result is yet to be fixed up.
    Return,
    /// A loop's body is over and its `next` statements are about to run.
    Continue,
    /// The node is done. An expression's value is on top of the operand stack.
    After,
}

/// A place where optimized code may hand a frame back to baseline code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BailoutId {
    pub node: AstId,
    pub moment: Moment,
}

impl BailoutId {
    pub const FUNCTION_ENTRY: BailoutId = BailoutId { node: AstId::FUNCTION_ENTRY, moment: Moment::Before };
}

/// The index of a site's first element in the feedback vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u32);

/// What a feedback slot is for, with V8's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum SlotKind {
    /// The second element of an inline cache.
    Invalid = 0,
    Call = 1,
    Load = 2,
    LoadGlobal = 3,
    KeyedLoad = 4,
    Store = 5,
    KeyedStore = 6,
    /// One element: a literal's shape or allocation site, or a closure's shared function.
    General = 7,
}

/// The index of a local in the frame. Temporaries and contexts are locals too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

/// The target of a `Break` or `Continue`, unique within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// A range of UTF-8 bytes in the script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}
