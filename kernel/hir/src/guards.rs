//! What rests on which guard.
//!
//! Speculation gives the compiler facts that are true only because a guard would have left otherwise. The graph
//! records both ways of using such a fact, so that no later pass takes the guard from under it.
//!
//! **An access rests on a guard.** No operand ties this load to its check, yet it must not run first:
//!
//! ```text
//! v4 CheckMaps Point{x,y} t1
//! t5 LoadField .x t1            rests on v4, for a shape
//! ```
//!
//! A pass that removes a guard says where the fact comes from instead, and the accesses then rest on that.
//!
//! **A rewrite relies on a value's checks.** This quotient is an integer only because of `fraction?`:
//!
//! ```text
//! i3 Div i1 2 fraction?                      i3 Div i1 2 fraction?     relied on
//! i4 MathFloor i3                 becomes    i5 BitOr i3 0
//! i5 BitOr i4 0
//! ```
//!
//! Now it looks as if nobody could see the fraction, but without the check `Math.floor(-7 / 2) | 0` would be -3.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{BlockId, Checks, Conversion, Graph, Location, Op, Role, ValueId};

/// A place from which on something is certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Guard {
    /// Once this instruction has run: a check, or what gave an object its shape.
    After(ValueId),
    /// Once this block has been entered: the branches that lead here have tested it.
    Inside(BlockId),
}

/// What an instruction takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Premise {
    /// An object has a certain shape. Any call may change that.
    Shape,
    /// A value is of a certain kind, such as a string. That never changes.
    Kind,
    /// An integer is in a certain range, as an index is below a length.
    Range,
}

impl fmt::Display for Premise {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Premise::Shape => "its object's shape",
            Premise::Kind => "the kind of value that it is given",
            Premise::Range => "the range of an integer",
        })
    }
}

/// One thing that an instruction takes for granted, and the guard that makes it so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Support {
    /// What it takes for granted.
    pub premise: Premise,
    /// Where that becomes certain.
    pub guard: Guard,
}

impl Graph {
    /// The guards that must come before this instruction, though it does not use them as operands.
    pub fn supports(&self, value: ValueId) -> &[Support] {
        &self.values[value.index()].supports
    }

    /// Records that an instruction is safe only behind a guard.
    pub fn rest_on(&mut self, value: ValueId, support: Support) {
        if !self.supports(value).contains(&support) {
            self.edit(value).supports.push(support);
            if let Guard::After(guard) = support.guard {
                self.uses.record(guard, value);
            }
        }
    }

    /// The block in which a guard takes effect.
    ///
    /// # Panics
    /// If the guard is an instruction that has been removed.
    pub fn block_of_guard(&self, guard: Guard) -> BlockId {
        match guard {
            Guard::After(value) => self.block_of(value),
            Guard::Inside(block) => block,
        }
    }

    /// Makes what rests on `old` rest on `new` instead, and on whatever `old` itself rested on. `None` says that the
    /// fact needs no guard, as when it is about a constant.
    pub fn hand_over(&mut self, old: ValueId, new: Option<Guard>) {
        let is_on_old = |support: &Support| support.guard == Guard::After(old);
        for dependent in self.dependents(old) {
            let mut supports: Vec<Support> =
                self.edit(dependent).supports.extract_if(.., |it| is_on_old(it)).collect();
            supports.retain_mut(|support| new.map(|new| support.guard = new).is_some());
            supports.extend(self.supports(old));
            supports.into_iter().for_each(|support| self.rest_on(dependent, support));
        }
    }

    /// Records that something was decided from this value's being an integer. From now on it is computed, and makes
    /// its checks, even if it has no user that could tell.
    pub fn rely_on(&mut self, value: ValueId) {
        if !self.is_relied_on(value) && self.is_integer_by_speculation(value) {
            self.edit(value).relied_on = Some(self.checks(value));
        }
    }

    /// Whether something was decided from its being an integer: see [`Graph::rely_on`].
    pub fn is_relied_on(&self, value: ValueId) -> bool {
        self.values[value.index()].relied_on.is_some()
    }

    /// Drops checks that can never fail here, because of the ranges of the operands.
    pub(crate) fn discharge_checks(&mut self, value: ValueId, checks: Checks, why: String) {
        if let Some(relied_on) = &mut self.edit(value).relied_on {
            *relied_on -= checks;
        }
        self.drop_checks(value, checks, why);
        // Any other instruction would only give a result that nobody uses; a division would fault.
        if matches!(self.op(value), Op::Div | Op::Mod) {
            self.rest_on(
                value,
                Support { premise: Premise::Range, guard: Guard::Inside(self.block_of(value)) },
            );
        }
    }

    /// Gives your word that a guard cannot fail, so that you may remove it, or drop its checks, where the verifier
    /// cannot see why. If you are wrong, the code gives wrong answers or crashes.
    pub fn vouch_for(&mut self, guard: ValueId) {
        self.edit(guard).is_vouched_for = true;
    }

    /// Lets go of a guard that is vouched for. What rested on it stays in that guard's block.
    pub(crate) fn release(&mut self, guard: ValueId) {
        let here = Support { premise: Premise::Kind, guard: Guard::Inside(self.block_of(guard)) };
        for dependent in self.dependents(guard) {
            self.rest_on(dependent, here);
        }
        self.hand_over(guard, None);
        self.edit(guard).relied_on = None;
    }

    fn dependents(&self, guard: ValueId) -> Vec<ValueId> {
        let rests_on_it =
            |&user: &ValueId| self.supports(user).iter().any(|it| it.guard == Guard::After(guard));
        self.uses.ever(guard).filter(rests_on_it).collect()
    }

    /// Whether JavaScript could have computed another number here, had some check not sent that case away. That goes
    /// for a load too: it may yet be replaced by the value that was stored, and the store removed with its object.
    fn is_integer_by_speculation(&self, value: ValueId) -> bool {
        let facts = self.facts(value);
        let is_bitwise = facts.conversion == Conversion::Truncating && self.op(value) != Op::Shr;
        matches!(facts.role, Role::Pure | Role::Phi)
            && !is_bitwise
            && facts.location != Some(Location::TypedElement)
    }
}
