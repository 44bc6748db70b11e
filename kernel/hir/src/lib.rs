//! The optimizer's intermediate representation: an SSA graph, its verifier and its passes.
//!
//! This crate must not know the AST, the heap or the machine. A [`Graph`] is plain data, so it can be
//! sent to a Rust cell and back; whatever it says about the heap is an index into its [`Table`].
//!
//! # Writing a pass
//!
//! A pass is a function of `&mut Graph`. Values and blocks are small `Copy` ids that never change, and
//! [`Graph::values`] returns a list of its own, so a pass may edit the graph while it walks it.
//!
//! ```
//! use hir::{Graph, Op};
//!
//! fn fold_additions(graph: &mut Graph) {
//!     for value in graph.values() {
//!         let (Op::Add, &[left, right]) = (graph.op(value), graph.operands(value)) else { continue };
//!         let (Some(left), Some(right)) = (graph.as_int32(left), graph.as_int32(right)) else { continue };
//!         if let Some(sum) = left.checked_add(right) {
//!             let constant = graph.constant_like(value, sum.into());
//!             graph.replace(value, constant, "both operands are constants");
//!         }
//!     }
//! }
//! ```
//!
//! # The shape of a graph
//!
//! A block holds phis, then instructions, then one control instruction. Constants are shared, and stand
//! at the top of the entry block. Control flow is reducible, and a loop's header has one predecessor
//! outside the loop. Each successor of a `Branch` has no other predecessor; [`Graph::tidy`] sees to that.
//!
//! A test such as `Compare` is an ordinary value, `true` or `false`. When its only user is the `Branch` right
//! after it, the back end fuses the two, and the passes do not pull such a pair apart.
//!
//! A pass may change control flow too: see [`Graph::clone_blocks`], [`Graph::redirect_edge`] and [`Graph::repair_ssa`].
//!
//! # Frame states
//!
//! A `Simulate` lists what the baseline frame would hold at one bailout point.
//!
//! - A **guard** (see [`Graph::can_deoptimize`]) has no state of its own. It resumes at the *latest*
//!   `Simulate`, and baseline code redoes the work since then. So a pass may put a guard wherever that
//!   `Simulate` is fresh, and values that only live between two of them can be truncated.
//! - An observable effect (a store or a call) makes the latest `Simulate` **stale**, since redoing it would
//!   show. It is also stale at a loop's header, and where paths with different states meet. No guard may
//!   stand between such a place and the next `Simulate`.
//! - A **call** (see [`Graph::is_call`]) is directly followed by its *lazy* state, the `Simulate` for the
//!   moment of its return, whose top operand is normally the call itself. A throw uses that state too.
//! - In inlined code, a `Simulate` points at an `EnterInlined`, which lists the caller's frame.
//!
//! [`Graph::frame_states`] applies these rules, and [`Graph::state`] spells one state out.
//!
//! # What the graph builder makes
//!
//! - A `Simulate` at the function's entry, after each observable effect, at each loop header, on entering
//!   and on leaving an inlined function, and after a merge of paths with different states. More are
//!   harmless, but a value that a state lists cannot be truncated.
//! - Arithmetic in the representation that feedback saw for its *result*, on operands in any
//!   representation. If the result was a double but an operand was always a Smi, it says so with a
//!   `ForceRepresentation`. Phis get no representation, and may be redundant or dead.
//! - Every check that an access needs, and for each access the guards that it [rests on](Graph::supports).
//!
//! The passes choose the phis' representations, insert every `Change`, and turn allocations into
//! `VirtualObject`s. The back end sees no `ForceRepresentation`, finds each operand in the representation
//! that [`Op::facts`] asks for, and emits exactly the [`Checks`] that are left on each value.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod arrange;
mod control_flow;
mod edit;
mod effects;
mod facts;
mod graph;
mod guards;
mod ids;
mod op;
mod operand;
mod parse;
mod passes;
mod pipeline;
mod position;
mod print;
mod query;
mod reason;
mod repair;
mod reshape;
mod state;
mod table;
mod types;
mod verify;

pub use control_flow::{ControlFlow, Loop};
pub use effects::{Effects, Location};
pub use facts::{Checks, Facts, Role};
pub use graph::{Graph, Note};
pub use guards::{Guard, Premise, Support};
pub use ids::{
    BlockId, BlockMap, CellId, FrameId, FunctionId, NameId, ObjectId, ShapeId, StubId, ValueId, ValueMap,
};
pub use op::Op;
pub use operand::{Allocation, Comparison, Constant, ContextSlot, Conversion, Field, Holes, Shapes, Storage};
pub use petgraph;
pub use pipeline::{CustomPass, ORDER, PASSES, Pass, PassError, PassRun, Pipeline, RunOptions, Step, Tally};
pub use position::{Inlining, Position, Refusal};
pub use reason::DeoptReason;
pub use state::{BaselineFrame, Captured, FrameState, Slot};
pub use table::{Cell, Function, Local, Object, Shape, Stub, StubEffects, Table};
pub use types::Types;
pub use verify::{FrameCheck, FrameSummary, Rule, Violation, verify};
pub use vocabulary::{AstId, BailoutId, MathFunction, Moment, Representation};
