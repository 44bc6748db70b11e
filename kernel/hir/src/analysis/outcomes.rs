//! Tests, checks and branches whose outcome follows from what their operands are.

use crate::passes::redundant_phis;
use crate::{Allocation, Constant, FunctionId, Graph, Guard, Op, Types, ValueId};

/// Visits each value that can still be reached, in order. When `visit` folds a branch, the phis below lose the
/// dead side at once, so that one answer can lead to the next in the same walk.
pub fn visit_reachable(graph: &mut Graph, mut visit: impl FnMut(&mut Graph, ValueId)) {
    let flow = graph.control_flow();
    let edges: Vec<usize> = flow.order().iter().map(|&block| graph.predecessors(block).len()).collect();
    for (&block, edges) in flow.order().iter().zip(edges) {
        // Only back edges lead here now. Cutting it off at once lets the phis below it be simplified in this walk.
        if block != Graph::ENTRY && graph.predecessors(block).iter().all(|&from| flow.dominates(block, from))
        {
            while !graph.successors(block).is_empty() {
                graph.remove_edge(block, 0);
            }
            continue;
        }
        let has_lost_an_edge = graph.predecessors(block).len() < edges;
        for value in graph.values_in(block) {
            if has_lost_an_edge && graph.op(value) == Op::Phi {
                redundant_phis::simplify(graph, value);
            } else {
                visit(graph, value);
            }
        }
    }
}

/// If the pass has folded a branch, removes the code beyond it, and the phis that have no choice left.
pub fn clear_up(graph: &mut Graph) {
    if graph.notes().iter().any(|note| graph.op(note.value) == Op::Goto) {
        graph.tidy();
        redundant_phis::run(graph);
    }
}

/// Folds a test, a check or a branch if the instructions that make its operands settle it, and tells whether it did.
pub fn fold(graph: &mut Graph, value: ValueId) -> bool {
    fold_knowing(graph, value, Graph::types, None)
}

/// The same, where `types` says what a value may be at this point, which is known of the first operand since `basis`.
pub fn fold_knowing(
    graph: &mut Graph,
    value: ValueId,
    types: impl Fn(&Graph, ValueId) -> Types,
    basis: Option<Guard>,
) -> bool {
    let op = graph.op(value);
    if let Op::ToBoolean(_) = op
        && types(graph, graph.operand(value, 0)) == Types::BOOLEAN
    {
        graph.replace(value, graph.operand(value, 0), "its operand is a boolean already");
        return true;
    }
    let Some(outcome) = outcome(graph, value, types) else { return false };
    // An int32 is an integer only thanks to its checks. An answer that uses this must keep them alive.
    let tells_integers_apart = match op {
        Op::Is(wanted) | Op::CheckType(wanted) => {
            wanted.contains(Types::SMI) != wanted.contains(Types::HEAP_NUMBER)
        }
        Op::Compare(..) => true,
        _ => false,
    };
    if tells_integers_apart && graph.types(graph.operand(value, 0)) == Types::SMI {
        graph.rely_on(graph.operand(value, 0));
    }
    settle(graph, value, outcome, basis, "what its operand is settles it")
}

/// Acts on the outcome of a test, a check or a branch, which is known since `basis`. A check that must fail stays, to
/// deoptimize.
pub fn settle(
    graph: &mut Graph,
    value: ValueId,
    outcome: bool,
    basis: Option<Guard>,
    why: &'static str,
) -> bool {
    if graph.op(value) == Op::Branch {
        graph.fold_branch(
            value,
            outcome,
            if outcome { "its test is always true" } else { "its test is always false" },
        );
    } else if graph.role(value) != crate::Role::Check {
        let constant = graph.boolean(outcome);
        graph.replace(value, constant, why);
    } else if outcome {
        graph.hand_over(value, basis);
        graph.remove(value, why);
    } else {
        return false;
    }
    true
}

fn outcome(graph: &Graph, value: ValueId, types: impl Fn(&Graph, ValueId) -> Types) -> Option<bool> {
    let &first = graph.operands(value).first()?;
    let is = |wanted: Types| {
        let actual = types(graph, first);
        if wanted.contains(actual) { Some(true) } else { (!wanted.intersects(actual)).then_some(false) }
    };
    match graph.op(value) {
        Op::Branch => truth(graph, first),
        Op::Not => truth(graph, first).map(|truth| !truth),
        Op::ToBoolean(_) => truth(graph, first)
            .or_else(|| is(Types::OBJECT | Types::SYMBOL).filter(|&is| is))
            .or_else(|| is(Types::NULLISH).filter(|&is| is).map(|_| false)),
        Op::Is(wanted) | Op::CheckType(wanted) => is(wanted),
        Op::CompareMap(shape) => is(graph.table[shape].types).filter(|&is| !is),
        Op::IsPlainArray => is(Types::ARRAY).filter(|&is| !is),
        Op::HasInPrototypeChain | Op::MeetsProxy => is(Types::OBJECT).filter(|&is| !is),
        Op::CheckClosureOf(function) => literal_of(graph, first).map(|actual| actual == function),
        Op::CheckValue(object) => graph.as_constant(first).map(|actual| actual == Constant::Object(object)),
        // An integer cannot be NaN, which is unlike even itself.
        Op::Compare(comparison, _)
            if first == graph.operand(value, 1) && types(graph, first) == Types::SMI =>
        {
            Some(comparison.holds(0.0, 0.0))
        }
        Op::Compare(comparison, _) => {
            Some(comparison.holds(graph.as_number(first)?, graph.as_number(graph.operand(value, 1))?))
        }
        Op::BoundsCheck => {
            Some((0..graph.as_int32(graph.operand(value, 1))?).contains(&graph.as_int32(first)?))
        }
        Op::CompareObjectEq => {
            let second = graph.operand(value, 1);
            // Whether two equal numbers are one word depends on how each is boxed.
            if graph.as_number(first).is_some() && graph.as_number(second).is_some() {
                None
            } else if first == second {
                Some(true)
            } else {
                let may_match =
                    graph.may_alias(first, second) && types(graph, first).intersects(types(graph, second));
                (!may_match).then_some(false)
            }
        }
        _ => None,
    }
}

fn truth(graph: &Graph, value: ValueId) -> Option<bool> {
    match graph.as_constant(value)? {
        Constant::Boolean(truth) => Some(truth),
        Constant::Number(bits) => Some(f64::from_bits(bits).abs() > 0.0),
        Constant::Object(object) => graph.table[object].string_length.map(|length| length > 0),
        Constant::Undefined | Constant::Null | Constant::Hole => None,
    }
}

fn literal_of(graph: &Graph, closure: ValueId) -> Option<FunctionId> {
    match graph.op(closure) {
        Op::Allocate(Allocation::Closure(function)) => Some(function),
        Op::Constant(Constant::Object(object)) => graph.table[object].function,
        _ => None,
    }
}
