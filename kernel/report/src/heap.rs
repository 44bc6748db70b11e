//! The heap: what is alive, what is dead, why, and how the collector finds out.
//!
//! It counts *values*: objects, their elements, strings, boxed numbers and contexts. It leaves out the engine's own
//! records, such as shapes, code and feedback, whose sizes depend on the processor.

use crate::{Decision, choices, records};

choices! {
    /// Why there was a collection.
    enum Trigger {
        /// Enough had been allocated since the last.
        Allocation = "allocation",
        /// `--stress-gc`.
        Stress = "stress",
        /// `%heap --collect`.
        Request = "request",
    }

    /// What a part of a block holds.
    enum Occupancy {
        /// Nothing.
        Free = "free",
        /// Only values of the library's or the engine's.
        Library = "library",
        /// Dead values of the program's, and no live one.
        Dead = "dead",
        /// Some live ones.
        PartlyLive = "partly live",
        /// Live ones in every cell.
        Live = "live",
    }

    /// What a node of the marking's picture stands for.
    enum NodeKind {
        /// A value of the program's.
        Value = "value",
        /// A set of roots.
        Roots = "roots",
        /// Machine code.
        Code = "code",
        /// Some other record of the engine's, or a value of the library's.
        Record = "record",
    }
}

records! {
    /// `%heap`.
    #[serde(default)]
    struct Heap {
        /// How many collections there have been.
        collections: u64,
        /// The bytes of the values that the roots reach, the library's included.
        live_bytes: u64,
        /// The bytes of the program's values that the next collection will free.
        dead_bytes: u64,
        /// Whether it collected first.
        collected: bool,
        /// Sentences on what the figures leave out.
        notes: Vec<String>,
        /// The program's values, those of the most bytes first. The last row may stand for many shapes.
        shapes: Vec<ShapeCount>,
        /// The live values that were there before the program began.
        library: Amount,
        /// The size of a block, in bytes.
        block_bytes: u64,
        /// The blocks that hold values of the program's, by the size of their cells.
        sizes: Vec<CellSize>,
        /// Whether a collection has scanned a stack. From then on, stale words have had a say in where values lie.
        layout_varies: bool,
        /// The latest collections, oldest first.
        history: Vec<Collection>,
        /// With an expression: what keeps its value alive.
        retention: Option<Retention>,
        /// With `--steps`: the marking.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        steps: Vec<Decision>,
        /// For each step, how far the marking has come after it.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        progress: Vec<MarkingProgress>,
        /// The cells that the steps speak of, each after its parent.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        nodes: Vec<MarkingNode>,
        /// The node of the expression's value, if marking finds it.
        #[serde(skip_serializing_if = "Option::is_none")]
        target_node: Option<u32>,
    }

    /// Some cells.
    #[derive(Copy, Eq)]
    struct Amount {
        /// How many.
        count: u64,
        /// Their size in all.
        bytes: u64,
    }

    /// The values of one shape.
    struct ShapeCount {
        /// The shape's name.
        name: String,
        /// Those that the roots reach.
        live: Amount,
        /// Those that wait for the next collection.
        dead: Amount,
        /// Those that `--collect` has just freed.
        freed: Amount,
    }

    /// The blocks whose cells have one size.
    struct CellSize {
        /// That size; none for large objects, which have whole blocks to themselves.
        bytes: Option<u64>,
        /// How many blocks.
        blocks: u64,
        /// How many of their cells hold live values of the program's.
        live: u64,
        /// How many hold dead ones.
        dead: u64,
        /// The first few blocks, each cut into equal parts, as runs of parts that are alike.
        maps: Vec<Vec<(Occupancy, u8)>>,
    }

    /// One collection. One that scanned a stack may have kept a few dead cells, so its figures are rounded.
    struct Collection {
        /// Its place among them all, from 1.
        number: u64,
        /// Why it happened.
        trigger: Trigger,
        /// The bytes of all values before it, to the nearest 100,000.
        before_bytes: u64,
        /// The same after it.
        after_bytes: u64,
    }

    /// What keeps one value alive.
    struct Retention {
        /// The expression that gave it.
        expression: String,
        /// The value, in a few words.
        value: String,
        /// Whether it is a cell of the heap. A Smi is not, nor is `undefined`.
        on_heap: bool,
        /// How many cells and sets of roots point at it, other than through itself. With none it is dead.
        holders: u64,
        /// A shortest way from a root through each of the first few holders.
        chains: Vec<Chain>,
        /// The values that would die with it, itself included.
        retained: Amount,
    }

    /// A way from a root to a value.
    struct Chain {
        /// The roots that it starts from.
        roots: String,
        /// Each pointer on the way. Of a long chain only the two ends are listed.
        links: Vec<Link>,
    }

    /// One pointer of a chain.
    struct Link {
        /// How many links before this one are left out.
        skipped: u64,
        /// Where its holder has it: `.next`, `[3]`, `variable cache`.
        pointer: String,
        /// What it points at.
        cell: String,
    }

    /// The state of marking after one step.
    struct MarkingProgress {
        /// How many cells are grey, the library's and the engine's included.
        grey: u64,
        /// How many are black.
        black: u64,
        /// How many values of the program's have been marked.
        values: u64,
        /// The nodes that the step is about.
        nodes: Vec<u32>,
    }

    /// A cell that the steps speak of, or a set of roots.
    struct MarkingNode {
        /// What the steps call it: `#3 Point{x,y}`.
        label: String,
        /// What it is.
        kind: NodeKind,
        /// The node through which it was first reached.
        parent: Option<u32>,
        /// Where that one has it.
        pointer: String,
        /// Its pointers to nodes that are not its children: where it has each, and what the steps call that.
        others: Vec<(String, String)>,
        /// The step that marks it; none if it is dead.
        grey_at: Option<u32>,
        /// The step that scans it.
        black_at: Option<u32>,
    }
}

impl Amount {
    /// Counts one more cell.
    pub fn add_cell(&mut self, bytes: usize) {
        self.add(Amount { count: 1, bytes: bytes as u64 });
    }

    /// Counts all that `other` has.
    pub fn add(&mut self, other: Amount) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}

impl CellSize {
    /// How many parts a block's map has.
    pub const PARTS: usize = 64;
}
