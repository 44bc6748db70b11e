//! Registers for the operands that need one, where a student's allocator has left their values on the stack.
//!
//! Such a value gets a piece of its own that lasts for just that instruction. If no register is free then, one is
//! borrowed: its holder goes to the stack for that instruction, and comes back afterwards. Here there are only two, and
//! `a` was given rax, `b` the stack and `c` rbx:
//!
//! ```text
//! a = load       | rax = load; stack:0 <- rax
//! b = load       | rbx = load; stack:1 <- rbx
//! c = load       | rbx = load
//! print b c      | rax <- stack:1; print rax rbx
//! print a        | rax <- stack:0; print rax
//! ```
//!
//! So any placement that keeps the rules of `given.rs` can be carried out, be it "everything on the stack".

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::given::{Breach, Holdings, Rule};
use super::intervals::{Lifetimes, first_overlap};
use super::{
    Access, Constraint, InstructionIndex, Interval, Machine, Piece, Point, Program, Range, Register, Virtual,
};

/// A value that one instruction wants in a register, and for how long.
#[derive(Clone, Copy)]
struct Need {
    value: Virtual,
    window: Range,
}

/// What is done for one instruction.
#[derive(Default)]
struct Plan {
    evicted: SmallVec<[Virtual; 4]>,
    loaded: SmallVec<[(Need, Register); 4]>,
}

struct Planner<'a> {
    program: &'a Program,
    machine: &'a Machine,
    holdings: &'a Holdings,
    lifetimes: &'a Lifetimes,
    needs: &'a [Need],
}

pub(super) fn add(
    program: &Program,
    machine: &Machine,
    holdings: &Holdings,
    lifetimes: &mut Lifetimes,
) -> Result<(), Breach> {
    for instruction in program.instructions.indices() {
        let (needs, at) = (needs_of(program, instruction), Point::gap(instruction));
        let planner = Planner { program, machine, holdings, lifetimes, needs: &needs };
        // The operands that do have registers may hold them in just the wrong way. Then all are placed afresh.
        let afresh = || Plan { evicted: needs.iter().map(|need| need.value).collect(), ..Plan::default() };
        let Some(plan) = planner.complete(Plan::default()).or_else(|| planner.complete(afresh())) else {
            return Err(Breach { value: needs[0].value, at, rule: Rule::TooFewRegisters });
        };
        for value in plan.evicted {
            lifetimes.intervals[value].put(Range { start: at, end: at.next_gap() }, None);
        }
        for (need, register) in plan.loaded {
            lifetimes.intervals[need.value].put(need.window, Some(register));
        }
    }
    lifetimes.intervals.iter_mut().for_each(Interval::tidy);
    Ok(())
}

/// The longest first, since they are the hardest to fit.
fn needs_of(program: &Program, instruction: InstructionIndex) -> SmallVec<[Need; 4]> {
    let mut needs = SmallVec::<[Need; 4]>::new();
    for operand in program.operands_of(instruction).iter().filter(|it| it.constraint == Constraint::Register)
    {
        let start = match operand.access {
            Access::Read | Access::ReadLate => Point::gap(instruction),
            Access::Temporary => Point::early(instruction),
            Access::Write => Point::late(instruction),
        };
        let end = operand.point(instruction).next();
        match needs.iter_mut().find(|need| need.value == operand.value) {
            Some(need) => need.window.end = need.window.end.max(end),
            None => needs.push(Need { value: operand.value, window: Range { start, end } }),
        }
    }
    needs.sort_by_key(|need| Reverse(need.window.end.0 - need.window.start.0));
    needs
}

fn overlap(one: Range, other: Range) -> bool {
    one.start < other.end && other.start < one.end
}

impl Planner<'_> {
    /// Finds a register for each need that has none: a free one, or else one whose holders can do without it.
    fn complete(&self, mut plan: Plan) -> Option<Plan> {
        for &need in self.needs {
            // A value enters a register only between instructions, so one that is there at the end was all along.
            let is_met =
                self.lifetimes.intervals[need.value].register_at(Point(need.window.end.0 - 1)).is_some();
            if is_met && !plan.evicted.contains(&need.value) {
                continue;
            }
            let usable =
                self.machine.allocatable.iter().filter(|&&register| self.is_usable(register, need, &plan));
            let offers = usable.map(|&register| (register, self.holders(register, need, &plan)));
            let is_needed = |holder: &Virtual| self.needs.iter().any(|need| need.value == *holder);
            let (register, holders) = offers
                .filter(|(_, holders)| !holders.iter().any(is_needed))
                .min_by_key(|(_, holders)| holders.len())?;
            plan.evicted.extend(holders);
            plan.loaded.push((need, register));
        }
        Some(plan)
    }

    /// Whether a register is of the right class, and neither the instruction nor another need has taken it.
    fn is_usable(&self, register: Register, need: Need, plan: &Plan) -> bool {
        let reserved = &self.lifetimes.reserved[register.index()];
        register.class() == self.program.virtuals[need.value].class
            && first_overlap(reserved, &[need.window], need.window) == Point::NEVER
            && !plan
                .loaded
                .iter()
                .any(|&(other, taken)| taken == register && overlap(other.window, need.window))
    }

    /// The other values that are in `register` while `need` would be.
    fn holders(&self, register: Register, need: Need, plan: &Plan) -> SmallVec<[Virtual; 2]> {
        let held = &self.holdings[register.index()];
        let later = &held[held.partition_point(|(range, _)| range.end <= need.window.start)..];
        let holders =
            later.iter().take_while(|(range, _)| range.start < need.window.end).map(|&(_, value)| value);
        holders.filter(|value| *value != need.value && !plan.evicted.contains(value)).collect()
    }
}

impl Interval {
    /// Has it live in `register`, or on the stack, for the time of `window`.
    fn put(&mut self, window: Range, register: Option<Register>) {
        let afterwards = Piece { start: window.end, register: self.register_at(window.end) };
        let first = self.pieces.partition_point(|piece| piece.start < window.start);
        let last = self.pieces.partition_point(|piece| piece.start <= window.end);
        self.pieces.drain(first..last);
        self.pieces.insert_many(first, [Piece { start: window.start, register }, afterwards]);
    }
}
