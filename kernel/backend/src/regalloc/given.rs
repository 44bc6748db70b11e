//! Places that someone else has chosen. This step stands in for the sweep when a student's allocator has decided.
//!
//! It holds the pieces to the rules that the sweep keeps by itself:
//!
//! 1. A value has a place from its definition on, and its pieces are in order.
//! 2. A value enters a register where it is defined, or between two instructions.
//! 3. No register survives a call, nor an instruction that insists on it.
//! 4. Values that are live at once do not share a register.
//!
//! A value need *not* be in a register where an instruction wants it in one: `reloads.rs` sees to that. Slots and
//! moves then come about as they do after the sweep.

use oxc_index::IndexVec;

use super::intervals::{self, Lifetimes, first_overlap};
use super::{
    Access, Allocation, BlockIndex, Constraint, InstructionIndex, Interval, Machine, Operand, Piece, Point,
    Program, Range, Register, Virtual, reloads, resolve, slots,
};

/// A rule that the given places break, and where that first shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The value that is wrongly placed.
    pub value: Virtual,
    /// Where.
    pub at: Point,
    /// How.
    pub rule: Rule,
}

/// A way in which given places can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The value is defined here, and no piece has begun.
    Unplaced,
    /// A piece starts here, after one that starts later.
    OutOfOrder,
    /// The value would have to move into this register in the middle of an instruction.
    EntersWithin(Register),
    /// A call destroys the register here.
    AcrossCall(Register),
    /// An instruction takes the register for itself here.
    Reserved(Register),
    /// The register holds another value here.
    Shared(Register, Virtual),
    /// The instruction here needs more registers at once than the machine has.
    TooFewRegisters,
}

/// For each register, which value it holds where. They are in order, and none overlaps another.
pub(super) type Holdings = [Vec<(Range, Virtual)>; Register::COUNT];

/// A function whose intervals are known, and wait for their places.
pub struct Unplaced<'a> {
    program: &'a Program,
    machine: &'a Machine,
    lifetimes: Lifetimes,
}

impl<'a> Unplaced<'a> {
    /// Finds the intervals of `program`.
    pub fn new(program: &'a Program, machine: &'a Machine) -> Unplaced<'a> {
        let mut lifetimes = intervals::build(program);
        // `new.target` is made of nothing: the first instruction takes it from the register that the caller left it in.
        // So nothing can be put there sooner.
        let first = InstructionIndex::new(1);
        if let [Operand { access: Access::Write, constraint: Constraint::Fixed(register), .. }] =
            program.operands_of(first)
            && !program.instructions[first].is_call
        {
            lifetimes.reserved[register.index()][0].start = Point(0);
        }
        Unplaced { program, machine, lifetimes }
    }

    /// Each value's interval. One with no ranges needs no place.
    pub fn intervals(&self) -> &IndexVec<Virtual, Interval> {
        &self.lifetimes.intervals
    }

    /// Where a value is used, but for deopts, and whether it must be in a register there.
    pub fn uses(&self, value: Virtual) -> impl Iterator<Item = (Point, bool)> {
        self.intervals()[value].uses.iter().map(|used| (used.at, used.constraint == Constraint::Register))
    }

    /// The block that a point is in.
    pub fn block_at(&self, point: Point) -> BlockIndex {
        self.lifetimes.block_of[point.instruction()]
    }

    /// Where calls destroy every register.
    pub fn calls(&self) -> &[Range] {
        &self.lifetimes.calls
    }

    /// Where instructions insist on a register.
    pub fn reserved(&self, register: Register) -> &[Range] {
        &self.lifetimes.reserved[register.index()]
    }

    /// Whether a value is live anywhere in `ranges`.
    pub fn is_live_in(&self, value: Virtual, ranges: &[Range]) -> bool {
        let everywhere = Range { start: self.intervals()[value].start(), end: Point::NEVER };
        first_overlap(ranges, &self.intervals()[value].ranges, everywhere) != Point::NEVER
    }

    /// Puts each value where `given` says. Each register must be one of the machine's, and of its value's class.
    pub fn place(mut self, given: &IndexVec<Virtual, Vec<Piece>>) -> Result<Allocation, Breach> {
        for (value, pieces) in given.iter_enumerated() {
            if !self.intervals()[value].ranges.is_empty() {
                self.adopt(value, pieces)?;
            }
        }
        let holdings = self.holdings()?;
        let Unplaced { program, machine, mut lifetimes } = self;
        reloads::add(program, machine, &holdings, &mut lifetimes)?;
        let slot_count = slots::assign(program, &mut lifetimes.intervals);
        let (locations, moves) = resolve::run(program, machine, &lifetimes);
        Ok(Allocation { locations, moves, intervals: lifetimes.intervals, slot_count })
    }

    /// Rules 1 and 2.
    fn adopt(&mut self, value: Virtual, given: &[Piece]) -> Result<(), Breach> {
        let breach = |at, rule| Err(Breach { value, at, rule });
        let interval = &mut self.lifetimes.intervals[value];
        if let Some(pair) = given.windows(2).find(|pair| pair[1].start < pair[0].start) {
            return breach(pair[1].start, Rule::OutOfOrder);
        } else if given.first().is_none_or(|first| first.start > interval.start()) {
            return breach(interval.start(), Rule::Unplaced);
        }
        interval.pieces = given.into();
        interval.tidy();
        for piece in &mut interval.pieces[1..] {
            let instruction = piece.start.instruction();
            // A store stands before its instruction anyway. Only a value that leaves later than the instruction's
            // reads frees its register any later, and beside a label or a jump the store would meet an edge's moves.
            let is_as_good_sooner =
                piece.start == Point::early(instruction) || self.program.operands_of(instruction).is_empty();
            match piece.register {
                Some(register) if piece.start != piece.start.own_gap() => {
                    return breach(piece.start, Rule::EntersWithin(register));
                }
                None if is_as_good_sooner => piece.start = piece.start.own_gap(),
                _ => {}
            }
        }
        interval.tidy();
        Ok(())
    }

    /// Rules 3 and 4.
    fn holdings(&self) -> Result<Holdings, Breach> {
        let mut holdings = Holdings::default();
        let mut breaches = Vec::new();
        for (value, interval) in self.intervals().iter_enumerated() {
            for (index, piece) in interval.pieces.iter().enumerate() {
                let Some(register) = piece.register else { continue };
                let span = Range { start: piece.start, end: interval.piece_end(index) };
                let takers = [
                    (self.calls(), Rule::AcrossCall(register)),
                    (self.reserved(register), Rule::Reserved(register)),
                ];
                for (taken, rule) in takers {
                    let at = first_overlap(taken, &interval.ranges, span);
                    breaches.extend((at != Point::NEVER).then_some(Breach { value, at, rule }));
                }
                let live = interval.ranges_from(span.start).iter().take_while(|range| range.start < span.end);
                holdings[register.index()].extend(live.map(|range| {
                    (Range { start: range.start.max(span.start), end: range.end.min(span.end) }, value)
                }));
            }
        }
        for &register in &self.machine.allocatable {
            let held = &mut holdings[register.index()];
            held.sort_unstable();
            breaches.extend(held.windows(2).find(|pair| pair[1].0.start < pair[0].0.end).map(|pair| {
                Breach { value: pair[1].1, at: pair[1].0.start, rule: Rule::Shared(register, pair[0].1) }
            }));
        }
        breaches.into_iter().min_by_key(|breach| breach.at).map_or(Ok(holdings), Err)
    }
}

impl Interval {
    /// Makes its pieces as `resolve.rs` expects them: each starts where the value is live, in a new place.
    pub(super) fn tidy(&mut self) {
        for piece in std::mem::take(&mut self.pieces) {
            let start = self.next_live(piece.start);
            if self.pieces.last().is_some_and(|last| last.start == start) {
                self.pieces.pop();
            }
            if start != Point::NEVER && self.pieces.last().is_none_or(|last| last.register != piece.register)
            {
                self.pieces.push(Piece { start, ..piece });
            }
        }
    }
}
