//! Representation changes.
//!
//! Wherever an operand is not in the representation that its user needs, a `Change` goes in between. This is
//! where most speculation becomes visible: an integer `Add` of two parameters gets two guards that each is a Smi.
//!
//! A `Change` stands just before its user, or for a phi at the end of the predecessor, so a double is boxed only on
//! the paths that need a box. Value numbering merges the copies. A constant is converted here and now.
//!
//! `return a + 1`, where `a` has always been a Smi:
//!
//! ```diff
//!   B0
//!     t0 Parameter a
//!     Simulate
//! -   i1 Add t0 1 overflow?
//! -   Return i1
//! +   i5 Change t0 tag?
//! +   i1 Add i5 1 overflow?
//! +   t6 Change i1
//! +   Return t6
//! ```

use crate::analysis::to_int32;
use crate::{Constant, Conversion, Graph, Op, Representation, Role, ValueId, ValueMap};

pub fn run(graph: &mut Graph) {
    let latest = graph.latest_simulates();
    let values = graph.values();
    // A pass may have added a phi since the representations were chosen.
    for &phi in &values {
        if graph.op(phi) == Op::Phi && graph.representation(phi) == Representation::None {
            graph.set_representation(phi, Representation::Tagged);
        }
    }
    for &user in &values {
        let facts = graph.facts(user);
        // The deoptimizer boxes what a state lists, so that costs nothing until it is needed. Phis come below.
        if matches!(facts.role, Role::State | Role::Phi) {
            continue;
        }
        for index in 0..graph.operands(user).len() {
            let (needed, conversion) = graph.required_given(&facts, user, index);
            let converted = convert(graph, graph.operand(user, index), (needed, conversion), user, &latest);
            graph.set_operand(user, index, converted);
        }
        if graph.op(user) == Op::ForceRepresentation {
            graph.replace(user, graph.operand(user, 0), "its operand has that representation now");
        }
    }
    for phi in values {
        if graph.op(phi) != Op::Phi {
            continue;
        }
        for (index, from) in graph.predecessors(graph.block_of(phi)).to_vec().into_iter().enumerate() {
            let Some(jump) = graph.terminator(from) else { continue };
            let input = graph.operand(phi, index);
            let converted =
                convert(graph, input, (graph.representation(phi), Conversion::Exact), jump, &latest);
            // No site asked for this check, so baseline code would learn nothing from its failing.
            if converted != input && graph.can_deoptimize(converted) {
                graph.mark_speculative(converted);
            }
            graph.set_operand(phi, index, converted);
        }
    }
    (graph.has_changes, graph.is_edited) = (true, true);
}

fn convert(
    graph: &mut Graph,
    value: ValueId,
    (to, conversion): (Representation, Conversion),
    user: ValueId,
    latest: &ValueMap<Option<ValueId>>,
) -> ValueId {
    let from = graph.representation(value);
    if to == from || to == Representation::None {
        return value;
    }
    if let Some(constant) = convert_constant(graph, value, to, conversion) {
        graph.note(constant, "a constant is converted now, and needs no Change");
        return constant;
    }
    // Only a tagged value can be `undefined`. Saying so makes equal `Change`s look equal to value numbering.
    let is_moot = conversion == Conversion::UndefinedAsNaN && from != Representation::Tagged;
    let change =
        graph.insert_before(user, Op::Change(if is_moot { Conversion::Exact } else { conversion }), &[value]);
    graph.set_representation(change, to);
    graph.note(change, need_for(to));
    if graph.can_deoptimize(change) && latest[user].is_none() {
        // One operation may be several stores, as `push` is. Its guards belong before the first.
        let earlier = std::iter::successors(graph.previous(change), |&earlier| graph.previous(earlier));
        let has_state = |&earlier: &ValueId| latest.get(earlier).is_some_and(Option::is_some);
        if let Some(anchor) = earlier.take_while(|&earlier| earlier != value).find(has_state) {
            graph.move_before(change, anchor, "a guard must come before the first store of its operation");
        }
    }
    change
}

fn need_for(representation: Representation) -> &'static str {
    match representation {
        Representation::Int32 => "an int32 is needed there",
        Representation::Uint32 => "a uint32 is needed there",
        Representation::Double => "a double is needed there",
        _ => "a tagged value is needed there",
    }
}

/// The constant that a `Change` of `value` would give, if it is a constant and would not deoptimize.
pub fn convert_constant(
    graph: &mut Graph,
    value: ValueId,
    to: Representation,
    conversion: Conversion,
) -> Option<ValueId> {
    let number = match (graph.as_constant(value)?, conversion) {
        (Constant::Number(bits), Conversion::Truncating) => to_int32(f64::from_bits(bits)).into(),
        (Constant::Number(bits), _) => f64::from_bits(bits),
        (Constant::Undefined, Conversion::UndefinedAsNaN) => f64::NAN,
        (Constant::Undefined | Constant::Null, Conversion::Truncating) => 0.0,
        (Constant::Boolean(truth), Conversion::Truncating) => truth.into(),
        _ => return None,
    };
    to.holds(number).then(|| graph.constant_as(Constant::number(number), to))
}
