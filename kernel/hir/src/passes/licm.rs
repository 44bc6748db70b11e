//! Loop-invariant code motion.
//!
//! An instruction whose operands come from outside a loop, and which reads nothing that the loop writes, does the
//! same in every iteration. It moves to the block before the loop. Inner loops go first, so it can move again.
//!
//! Two things hold an instruction back:
//!
//! - A load is safe only behind the checks and tests of its operands. Each of those that stays in the loop *pins*
//!   the values that it examines, and what uses a pinned value stays too.
//! - A guard that moves will run even if the loop's body never does. That is a bet, and we make it only for
//!   guards that every iteration passes, and not again once one has failed.

use crate::analysis::loop_writes;
use crate::ids::QuickMap;
use crate::passes::gvn::identity;
use crate::{Effects, Graph, Loop, Op, Representation, Role, ValueId, ValueMap};

pub fn run(graph: &mut Graph) {
    let flow = graph.control_flow();
    if flow.loops().is_empty() {
        return;
    }
    let (writes, latest) = (loop_writes(graph), graph.latest_simulates());
    for current in flow.loops().iter().rev() {
        hoist(graph, current, writes[current.header], &latest);
    }
}

fn hoist(graph: &mut Graph, current: &Loop, writes: Effects, latest: &ValueMap<Option<ValueId>>) {
    let flow = graph.control_flow();
    let (back_edges, entries): (Vec<_>, Vec<_>) =
        graph.predecessors(current.header).iter().partition(|&&from| flow.dominates(current.header, from));
    let Some(entry) = graph.terminator(entries[0]) else { return };
    let mut pinned = Pinned::default();
    let mut hoisted = QuickMap::default();
    for &block in &current.blocks {
        let mut is_bet = block != current.header;
        let runs_every_time = back_edges.iter().all(|&from| flow.dominates(block, from));

        for value in graph.values_in(block) {
            let (facts, is_guard) = (graph.facts(value), graph.can_deoptimize(value));
            is_bet |= facts.role == Role::Call;
            let may_move_guards =
                latest[entry].is_some() && runs_every_time && !(is_bet && graph.is_cautious);
            let is_outside = |&operand: &ValueId| !flow.dominates(current.header, graph.block_of(operand));
            let can_move = matches!(facts.role, Role::Pure | Role::Check)
                && !facts.reads.intersects(writes)
                && graph.operands(value).iter().all(is_outside)
                && !graph.feeds_next(value)
                && (may_move_guards || !is_guard)
                && (runs_every_time || is_cheap(graph, value))
                && !pinned.holds_back(graph, value);
            if !can_move {
                pinned.add(graph, value, facts.role);
                continue;
            }
            let first =
                identity(graph, value).map_or(value, |identity| *hoisted.entry(identity).or_insert(value));
            if first != value {
                graph.replace(value, first, "an equal value has left the loop already");
                continue;
            }
            graph.move_before(value, entry, "it is the same in every iteration");
            if is_guard && is_bet {
                graph.mark_speculative(value);
            }
        }
    }
}

/// Whether it does no harm to compute a value that the loop may never need.
fn is_cheap(graph: &Graph, value: ValueId) -> bool {
    match graph.op(value) {
        Op::CallStub(_)
        | Op::MathCall(_)
        | Op::Mod
        | Op::Div
        | Op::StringCharCodeAt
        | Op::StringFromCharCode => false,
        Op::Change(_) => graph.representation(value) != Representation::Tagged,
        _ => true,
    }
}

/// The values that a check or test in the loop has examined.
#[derive(Default)]
struct Pinned(QuickMap<ValueId, ()>);

impl Pinned {
    /// How far to look through operands: from `Not(Is(x))` to `x`, or from `Elements(array)` to `array`.
    const DEPTH: u32 = 3;

    /// Pins what an instruction that stays in the loop vouches for.
    fn add(&mut self, graph: &Graph, value: ValueId, role: Role) {
        let vouches = role == Role::Check
            || matches!(graph.op(value), Op::Branch | Op::AddField(..) | Op::TransitionElementsKind(..));
        if vouches {
            self.pin(graph, graph.operand(value, 0), Pinned::DEPTH);
        }
    }

    fn pin(&mut self, graph: &Graph, value: ValueId, depth: u32) {
        self.0.insert(value, ());
        let is_test = graph.facts(value).types == crate::Types::BOOLEAN;
        if depth > 0 && (is_test || matches!(graph.op(value), Op::Change(_))) {
            graph.operands(value).iter().for_each(|&operand| self.pin(graph, operand, depth - 1));
        }
    }

    fn holds_back(&self, graph: &Graph, value: ValueId) -> bool {
        let operands = graph.operands(value);
        match graph.op(value) {
            Op::BoundsCheck => self.covers(graph, operands[0], 0),
            Op::LoadKeyed(..) | Op::StringCharCodeAt | Op::AccessArgumentsAt => {
                operands.iter().any(|&operand| self.covers(graph, operand, Pinned::DEPTH))
            }
            // Arithmetic on unboxed numbers is safe anywhere.
            _ => operands.iter().any(|&operand| {
                !graph.representation(operand).is_number() && self.covers(graph, operand, Pinned::DEPTH)
            }),
        }
    }

    /// Whether a value is pinned, or is a part or a neighbour of one that is.
    fn covers(&self, graph: &Graph, value: ValueId, depth: u32) -> bool {
        let is_derived =
            matches!(graph.op(value), Op::Elements | Op::TypedArrayData | Op::Change(_) | Op::Add | Op::Sub);
        let mut sources = graph.operands(value).iter().filter(|&&source| graph.as_number(source).is_none());
        self.0.contains_key(&value)
            || depth > 0 && is_derived && sources.any(|&source| self.covers(graph, source, depth - 1))
    }
}
