//! Which SSA values get an instruction of their own, and which become part of their user's.
//!
//! - A test is *fused* with the branch that reads it, so no boolean is ever made: `cmp`, then `jl`.
//! - A load is *folded* into its only user as a memory operand, if nothing is written in between.
//! - A value that is listed only by states at which nothing resumes is left out.

use hir::{Checks, Graph, Holes, Op, Representation, Role, Storage, ValueId, ValueMap};

pub struct Plan {
    /// The `Simulate` of each guard and call.
    pub states: ValueMap<Option<ValueId>>,
    /// How many operands of emitted code, or of its states, name each value.
    uses: ValueMap<u32>,
    /// How many of those compute it for themselves.
    absorbed: ValueMap<u32>,
    is_needed: ValueMap<bool>,
}

impl Plan {
    pub fn new(graph: &Graph) -> Plan {
        let counts = ValueMap::new(graph, 0);
        let is_needed = ValueMap::new(graph, false);
        let mut plan =
            Plan { states: graph.frame_states(), uses: counts.clone(), absorbed: counts, is_needed };
        let values = graph.values();
        plan.count_uses(graph, &values);

        // Two values of one epoch are in the same block, and no write or call stands between them.
        let (mut epochs, mut epoch) = (ValueMap::new(graph, 0), 0);
        for &value in &values {
            epochs[value] = epoch;
            let facts = graph.facts(value);
            epoch += u32::from(
                !facts.writes.is_empty() || !matches!(facts.role, Role::Pure | Role::Check | Role::State),
            );
            if !plan.is_needed[value] {
                continue;
            }
            if let (Op::Branch | Op::Not, &[test]) = (graph.op(value), graph.operands(value)) {
                plan.absorbed[test] += u32::from(plan.fuses(graph, test, value));
            } else if let Some(bits) = plan.tested_bits(graph, value) {
                plan.absorbed[bits] = 1;
            }
            let is_near = |&&load: &&ValueId| epochs[load] == epochs[value] && plan.uses[load] == 1;
            let candidates = plan.memory_operands(graph, value).iter().rev();
            if let Some(&load) = candidates.filter(is_near).find(|&&load| is_plain_load(graph, load)) {
                plan.absorbed[load] = 1;
            }
        }
        plan
    }

    fn count_uses(&mut self, graph: &Graph, values: &[ValueId]) {
        let mut is_mentioned = ValueMap::new(graph, false);
        values
            .iter()
            .flat_map(|&value| graph.operands(value))
            .for_each(|&operand| is_mentioned[operand] = true);
        // What nothing mentions at all is emitted: removing that is the business of a pass.
        let is_root = |&value: &ValueId| match graph.role(value) {
            Role::State | Role::Input => false,
            Role::Pure | Role::Phi => !is_mentioned[value] || self.states[value].is_some(),
            _ => true,
        };
        let mut pending: Vec<ValueId> = values.iter().copied().filter(is_root).collect();
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut self.is_needed[value], true) {
                pending.extend(self.states[value]);
                for &operand in graph.operands(value) {
                    self.uses[operand] += 1;
                    pending.push(operand);
                }
            }
        }
    }

    pub fn is_emitted(&self, value: ValueId) -> bool {
        self.is_needed[value] && !self.is_absorbed(value)
    }

    pub fn is_used(&self, value: ValueId) -> bool {
        self.uses[value] > 0
    }

    /// Whether all its users compute it for themselves.
    pub fn is_absorbed(&self, value: ValueId) -> bool {
        self.absorbed[value] > 0 && self.absorbed[value] == self.uses[value]
    }

    /// Whether `user` makes the test itself, instead of reading a boolean.
    pub fn fuses(&self, graph: &Graph, test: ValueId, user: ValueId) -> bool {
        let is_adjacent = graph.next(test) == Some(user) && self.uses[test] == 1;
        match graph.op(test) {
            Op::CompareMap(_) | Op::IsPlainArray | Op::HasInPrototypeChain | Op::MeetsProxy => is_adjacent,
            Op::ToBoolean(_) if self.states[test].is_some() => is_adjacent,
            Op::Not => is_adjacent || self.is_timeless(graph, test),
            _ => self.is_timeless(graph, test),
        }
    }

    /// Whether it is a test that gives the same answer, and nothing else, wherever it is made.
    fn is_timeless(&self, graph: &Graph, test: ValueId) -> bool {
        match graph.op(test) {
            Op::Compare(..) | Op::CompareObjectEq | Op::Is(_) => true,
            Op::ToBoolean(_) => self.states[test].is_none(),
            Op::Not => {
                let inner = graph.operand(test, 0);
                self.is_timeless(graph, inner) || !self.fuses(graph, inner, test)
            }
            _ => false,
        }
    }

    /// The `BitAnd` in `a & b` as a condition, or in `(a & b) == 0`, which one `test` instruction does.
    pub fn tested_bits(&self, graph: &Graph, test: ValueId) -> Option<ValueId> {
        let bits = match (graph.op(test), graph.operands(test)) {
            (Op::ToBoolean(_), &[bits]) => bits,
            (Op::Compare(hir::Comparison::Equal, _), &[bits, zero]) if graph.as_int32(zero) == Some(0) => {
                bits
            }
            _ => return None,
        };
        let reads_memory = graph.operands(bits).iter().any(|&operand| self.is_absorbed(operand));
        let is_in_place =
            !reads_memory || (graph.next(bits) == Some(test) && self.is_made_in_place(graph, test));
        (graph.op(bits) == Op::BitAnd && self.uses[bits] == 1 && is_in_place).then_some(bits)
    }

    fn is_made_in_place(&self, graph: &Graph, test: ValueId) -> bool {
        self.uses[test] == 1 && graph.feeds_next(test)
    }

    /// The operands of which one may be in memory.
    fn memory_operands<'a>(&self, graph: &'a Graph, user: ValueId) -> &'a [ValueId] {
        let operands = graph.operands(user);
        let has_constant = || operands.iter().any(|&operand| graph.as_constant(operand).is_some());
        match graph.op(user) {
            Op::Compare(..) | Op::CompareObjectEq if self.is_made_in_place(graph, user) => operands,
            Op::BoundsCheck => &operands[1..],
            Op::Mul if graph.checks(user).contains(Checks::MINUS_ZERO) => &[],
            Op::Add | Op::Mul | Op::BitAnd | Op::BitOr | Op::BitXor if !has_constant() => operands,
            Op::Sub => &operands[1..],
            Op::Div if graph.representation(user) == Representation::Double => &operands[1..],
            _ => &[],
        }
    }
}

/// Whether a value is just what some address holds, at the width at which it is used.
fn is_plain_load(graph: &Graph, value: ValueId) -> bool {
    use Storage::*;
    match graph.op(value) {
        // A field outside the object takes a second load, which cannot be part of another instruction.
        Op::LoadField(field) => field.in_object && field.representation != Representation::Double,
        Op::LoadKeyed(Smi | Double | Tagged | Int32 | Float64, Holes::Never) => true,
        Op::ArrayLength | Op::ElementsCapacity | Op::TypedArrayLength | Op::StringLength => true,
        Op::LoadContextSlot(_) => true,
        _ => false,
    }
}
