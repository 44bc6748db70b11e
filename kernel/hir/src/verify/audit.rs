//! What a custom pass did to the guards.
//!
//! A built-in pass says which facts it used, and where a guard's fact comes from once the guard is gone. A custom pass
//! need not, so the audit compares the graphs before and after it and does that bookkeeping:
//!
//! - A rewrite is taken to rely on the integers that it could have looked at.
//! - A new access rests on the guards of the one that it replaces.
//! - A guard that is gone is put back into a copy of the graph. If the built-in passes remove it from the copy, it was
//!   needless, and they have found what its accesses can rest on. If they do not, the pass is refused.

use super::{Rule, Violation};
use crate::ids::QuickMap;
use crate::passes::{bounds_checks, canonicalize, check_elimination, gvn, load_elimination, range_analysis};
use crate::{
    BlockId, Checks, Constant, Conversion, Graph, Guard, Op, Premise, Representation, Role, Shapes, Support,
    ValueId, ValueMap,
};

/// Something that kept a case out before the pass, and no longer does.
#[derive(Clone, Copy)]
struct Loss {
    /// The guard or branch, as it was before the pass.
    value: ValueId,
    /// What does its work in the copy.
    stand_in: ValueId,
    /// The checks that it has lost, if it is arithmetic that is still there.
    checks: Checks,
}

struct Audit<'a> {
    before: &'a Graph,
    /// What each replaced value was replaced by.
    replacements: QuickMap<ValueId, ValueId>,
    /// Each value's index in the order of all values, before the pass.
    places: ValueMap<u32>,
    /// What each of the pass's copies is a copy of.
    originals: QuickMap<ValueId, ValueId>,
}

/// `graph` has a sound form. Afterwards its supports are up to date, and ready to be verified.
pub(crate) fn audit(before: &Graph, graph: &mut Graph) -> Result<(), Violation> {
    let replacements =
        graph.notes().iter().filter_map(|note| Some((note.value, note.replacement?))).collect();
    let mut places = ValueMap::new(before, 0);
    before.values().into_iter().zip(0..).for_each(|(value, place)| places[value] = place);
    let originals = graph.lineage.copies.iter().copied().collect();
    let audit = Audit { before, replacements, places, originals };
    audit.support_new_accesses(graph);
    audit.account_for_guards(graph)?;
    audit.assume_reliance(graph);
    Ok(())
}

impl Audit<'_> {
    fn is_new(&self, value: ValueId) -> bool {
        value.index() >= self.before.value_limit()
    }

    /// What stands for a value now.
    fn successor(&self, graph: &Graph, value: ValueId) -> Option<ValueId> {
        let chain = std::iter::successors(Some(value), |value| self.replacements.get(value).copied());
        chain.take(self.replacements.len() + 1).find(|&value| graph.contains(value))
    }

    /// Whether `new` is a copy of `old`, or a phi of its copies.
    fn is_copy_of(&self, new: ValueId, old: ValueId) -> bool {
        let chain = std::iter::successors(Some(new), |copy| self.originals.get(copy).copied());
        chain.take(self.originals.len() + 1).any(|original| original == old)
    }

    fn support_new_accesses(&self, graph: &mut Graph) {
        let mut inherited: QuickMap<ValueId, ValueId> = QuickMap::default();
        for old in self.before.values().into_iter().rev().filter(|&old| self.before.is_access(old)) {
            inherited
                .extend(self.successor(graph, old).filter(|&new| self.is_new(new)).map(|new| (new, old)));
        }
        for new in graph.values() {
            if self.is_new(new) && graph.is_access(new) && graph.supports(new).is_empty() {
                // Of an access that replaces none we know nothing, so it stays where the pass has put it.
                let here = Support { premise: Premise::Kind, guard: Guard::Inside(graph.block_of(new)) };
                let supports = inherited.get(&new).map_or(vec![here], |&old| graph.supports(old).to_vec());
                supports.into_iter().for_each(|support| graph.rest_on(new, support));
            }
        }
    }

    fn account_for_guards(&self, graph: &mut Graph) -> Result<(), Violation> {
        let mut copy = graph.clone();
        let losses: Vec<Loss> = self
            .before
            .values()
            .into_iter()
            .filter_map(|value| self.put_back(graph, &mut copy, value))
            .collect();
        if losses.is_empty() {
            return Ok(());
        }
        remove_needless_guards(&mut copy);
        for Loss { value, stand_in, checks } in losses {
            // If the built-in passes could not do away with it, nothing that we know of makes it needless.
            let is_needed =
                copy.contains(stand_in) && (checks.is_empty() || copy.checks(stand_in).intersects(checks));
            if is_needed {
                let what = match self.before.op(value) {
                    _ if !checks.is_empty() => format!("has lost `{checks}`, on which other code relies"),
                    Op::Branch => "no longer tests its object's shape".into(),
                    _ if graph.contains(value) => "has been altered, or moved down".into(),
                    _ => "has been removed".into(),
                };
                let what = format!("{what}, and nothing before it shows that it cannot fail");
                return Err(Violation::at(self.before, value, Rule::Guards, what));
            }
            if let Some(relied_on) = &mut graph.values[value.index()].relied_on {
                *relied_on -= checks;
            }
        }
        for value in graph.values() {
            let is_gone =
                |support: &Support| matches!(support.guard, Guard::After(guard) if !graph.contains(guard));
            if graph.supports(value).iter().any(is_gone) {
                let here = Support { premise: Premise::Kind, guard: Guard::Inside(graph.block_of(value)) };
                graph.edit(value).supports.clear();
                for &support in copy.supports(value) {
                    let is_stand_in =
                        matches!(support.guard, Guard::After(guard) if guard.index() >= graph.value_limit());
                    graph.rest_on(value, if is_stand_in { here } else { support });
                }
            }
        }
        Ok(())
    }

    /// If the pass has done away with a guard, makes the copy have it again.
    fn put_back(&self, graph: &Graph, copy: &mut Graph, value: ValueId) -> Option<Loss> {
        let before = self.before;
        let (op, block) = (before.op(value), before.block_of(value));
        let flow = graph.control_flow();
        if graph.values[value.index()].is_vouched_for || flow.rank(block).is_none() {
            return None;
        }
        let is_still_there = graph.contains(value) && graph.op(value) == op;
        let pieces = pieces_of(graph, block);
        let end = *pieces.last()?;
        let subject = match op {
            Op::Branch => before.operand(value, 0),
            _ => value,
        };
        let latest = if graph.op(subject) == before.op(subject) { graph } else { before };
        let operands = || {
            latest.operands(subject).iter().map(|&old| self.successor(graph, old)).collect::<Option<Vec<_>>>()
        };
        // Where it stood: before the first of the instructions that followed it, and are still in its block.
        let place = || {
            let followed = |&other: &ValueId| {
                !self.is_new(other)
                    && before.contains(other)
                    && before.block_of(other) == block
                    && self.places[other] > self.places[value]
            };
            pieces.iter().flat_map(|&piece| graph.walk(piece)).find(followed).or(graph.terminator(end))
        };
        match (before.role(value), before.op(subject)) {
            (Role::Control, Op::CompareMap(shape)) if op == Op::Branch => {
                let [if_true, _] = before.successors(block) else { return None };
                let is_always_true = graph.successors(end) == [*if_true]
                    || is_still_there
                        && graph.as_constant(graph.operand(value, 0)) == Some(Constant::Boolean(true));
                let operands = operands().filter(|_| is_always_true)?;
                let stand_in =
                    copy.insert_before(graph.terminator(end)?, Op::CheckMaps(Shapes::one(shape)), &operands);
                Some(Loss { value, stand_in, checks: Checks::NONE })
            }
            (Role::Check, _) => {
                let is_in_time = |home| pieces.contains(&home) || flow.dominates(home, block);
                if is_still_there && is_in_time(graph.block_of(value)) {
                    return self.lost_checks(graph, copy, value, before.checks(value));
                }
                // If its operand is gone too, as an allocation may be, then there is nothing left to be wrong about.
                let stand_in = copy.insert_before(place()?, op, &operands()?);
                if !graph.contains(value) {
                    copy.hand_over(value, Some(Guard::After(stand_in)));
                }
                Some(Loss { value, stand_in, checks: Checks::NONE })
            }
            _ if is_still_there => {
                let relied_on = before.values[value.index()].relied_on.unwrap_or(Checks::NONE);
                self.lost_checks(graph, copy, value, relied_on | (before.checks(value) & Checks::TAG))
            }
            _ => None,
        }
    }

    fn lost_checks(&self, graph: &Graph, copy: &mut Graph, value: ValueId, needed: Checks) -> Option<Loss> {
        let checks = (needed & graph.full_checks(value)) - graph.checks(value);
        if checks.is_empty() {
            return None;
        }
        copy.edit(value).checks |= checks;
        Some(Loss { value, stand_in: value, checks })
    }

    /// Relies on the arithmetic that leads to something that the pass has rewritten.
    fn assume_reliance(&self, graph: &mut Graph) {
        let before = self.before;
        let mut is_seen = [ValueMap::new(before, false), ValueMap::new(before, false)];
        for rewritten in self.rewritten(graph) {
            // A bitwise result is an integer whatever became of its operands. But a test or a check may have been
            // settled by that result's range, which depends on theirs.
            let lost_checks = graph.op(rewritten) == before.op(rewritten)
                && graph.checks(rewritten) != before.checks(rewritten);
            let used_ranges = lost_checks || !before.representation(rewritten).is_number();
            let mut pending = before.operands(rewritten).to_vec();
            while let Some(value) = pending.pop() {
                let is_computed = matches!(before.role(value), Role::Pure | Role::Phi);
                if !is_computed || std::mem::replace(&mut is_seen[usize::from(used_ranges)][value], true) {
                    continue;
                }
                let is_load = before.is_access(value);
                let is_checked = match before.op(value) {
                    // What was stored there may have been.
                    Op::LoadField(_) | Op::LoadKeyed(..) => {
                        before.representation(value) == Representation::Int32
                    }
                    _ => before.can_deoptimize(value) && before.representation(value).is_number(),
                };
                if graph.contains(value) && is_checked {
                    graph.rely_on(value);
                }
                if is_load {
                    continue;
                }
                if used_ranges || before.facts(value).conversion != Conversion::Truncating {
                    pending.extend(before.operands(value));
                }
            }
        }
    }

    /// The instructions that the pass has altered or bypassed, and the checks that it has removed.
    fn rewritten(&self, graph: &Graph) -> Vec<ValueId> {
        let before = self.before;
        let is_equal =
            |one, other| (graph.op(one), graph.operands(one)) == (graph.op(other), graph.operands(other));
        // A phi takes what its edges bring, which is no rewrite.
        let has_other_edges = |phi| {
            let block = before.block_of(phi);
            before.op(phi) == Op::Phi
                && graph.predecessors(block) != before.predecessors(block)
                && !self.originals.is_empty()
        };
        let mut rewritten = Vec::new();
        for value in before.values() {
            let (old, new) = (before.operands(value), graph.operands(value));
            if !graph.contains(value) {
                let is_repeated = self.successor(graph, value).is_some_and(|first| is_equal(first, value));
                rewritten.extend((before.role(value) == Role::Check && !is_repeated).then_some(value));
            } else if graph.op(value) != before.op(value)
                || !graph.checks(value).contains(before.checks(value))
            {
                rewritten.push(value);
            } else if old.len() == new.len() && !has_other_edges(value) {
                // Reusing an equal instruction is right for any numbers, and so is swapping operands.
                let bypassed = old.iter().zip(new).filter(|&(&old, &other)| {
                    !new.contains(&old) && !is_equal(old, other) && !self.is_copy_of(other, old)
                });
                rewritten.extend(bypassed.map(|(&old, _)| old).filter(|&old| !before.is_access(old)));
            }
        }
        rewritten
    }
}

/// The blocks that the pass has split one into, in order.
fn pieces_of(graph: &Graph, block: BlockId) -> Vec<BlockId> {
    let mut pieces = vec![block];
    for &(second, first) in &graph.lineage.splits {
        if let Some(index) = pieces.iter().position(|&piece| piece == first) {
            pieces.insert(index + 1, second);
        }
    }
    pieces
}

fn remove_needless_guards(graph: &mut Graph) {
    let mut passes: Vec<fn(&mut Graph)> = vec![load_elimination::run, gvn::run, check_elimination::run];
    if graph.has_changes() {
        passes.extend([canonicalize::run, gvn::run, bounds_checks::run, range_analysis::run]);
    }
    for pass in passes {
        pass(graph);
        graph.tidy();
    }
}
