//! The sweep. It takes the pieces in the order of their starts, and for each one:
//!
//! 1. If a register is free for the whole piece, the piece gets it.
//! 2. If one is free for a while, the piece gets it and is split where that ends.
//! 3. Otherwise, whichever value is needed furthest ahead goes to the stack: this one, or the holder of a
//!    register. It is split again before its next use, and that new piece waits its turn.
//!
//! A piece that holds a register is *active* where it is live and *inactive* in its holes, which other pieces
//! may fill. Both kinds are in `holders`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::intervals::{Lifetimes, first_overlap};
use super::policy::Loops;
use super::{Constraint, Interval, Piece, Point, Program, Range, Register, Virtual};

/// A piece, while the sweep works on it.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub value: Virtual,
    pub start: Point,
    pub end: Point,
}

pub(super) struct Scan<'a> {
    pub program: &'a Program,
    pub lifetimes: &'a mut Lifetimes,
    pub loops: Loops,
    available: &'a [Register],
    /// The pieces that wait for a register, by their starts.
    unhandled: BinaryHeap<Reverse<(Point, Virtual)>>,
    holders: [SmallVec<[Span; 2]>; Register::COUNT],
    /// Until where each register is spoken for by a loop's phi, whose next value would like to have it.
    promised: [Point; Register::COUNT],
}

pub(super) fn run(program: &Program, lifetimes: &mut Lifetimes, available: &[Register]) {
    let mut scan = Scan {
        program,
        loops: Loops::find(program, lifetimes),
        lifetimes,
        available,
        unhandled: BinaryHeap::with_capacity(program.virtuals.len()),
        holders: Default::default(),
        promised: [Point(0); Register::COUNT],
    };
    for value in (0..program.virtuals.len() as u32).map(Virtual) {
        let Some(&Piece { start, .. }) = scan.interval(value).pieces.first() else { continue };
        match program.home(value) {
            Some(_) => scan.reload_later(scan.span(value, start), start, false),
            None => scan.unhandled.push(Reverse((start, value))),
        }
    }
    while let Some(Reverse((start, value))) = scan.unhandled.pop() {
        scan.place(scan.span(value, start));
    }
}

impl Scan<'_> {
    pub fn interval(&self, value: Virtual) -> &Interval {
        &self.lifetimes.intervals[value.index()]
    }

    fn span(&self, value: Virtual, start: Point) -> Span {
        let interval = self.interval(value);
        Span { value, start, end: interval.piece_end(interval.piece_index(start)) }
    }

    fn candidates(&self, value: Virtual) -> impl Iterator<Item = Register> {
        let class = self.program.virtuals[value.index()].class;
        self.available.iter().copied().filter(move |register| register.class() == class)
    }

    fn place(&mut self, current: Span) {
        let call = self.overlap(&self.lifetimes.calls, current, current.end);
        let needed = self.needs_register_until(current.value, current.start);
        if needed.is_none() && self.is_idle_until_call(current, call) {
            return self.reload_later(current, call, true);
        }
        let goal = call.min(current.end);
        let hints = self.hints(current);
        let mut hinted = hints.iter().filter(|hint| self.available.contains(hint));
        if let Some(&register) = hinted.find(|&&register| self.free_until(register, current) >= goal) {
            return self.assign(current, register, call, call);
        }

        let mut best = None;
        for register in self.candidates(current.value) {
            let is_spare = self.promised[register.index()] <= current.start;
            let merit = (self.free_until(register, current).min(goal), is_spare);
            if best.is_none_or(|(_, most)| merit > most) {
                best = Some((register, merit));
            }
            if merit == (goal, true) {
                break;
            }
        }
        let first_use = self.next_use(current.value, current.start);
        match best {
            Some((register, (free, _))) if free == goal => self.assign(current, register, call, call),
            Some((register, (free, _))) if free > needed.unwrap_or(first_use) => {
                self.assign(current, register, free, call);
            }
            _ => self.evict_or_spill(current, needed, call),
        }
    }

    /// If the instruction at `point` must still have the value in a register, the last point at which it must.
    fn needs_register_until(&self, value: Virtual, point: Point) -> Option<Point> {
        let here = self.interval(value).uses_from(point).iter().take_while(|used| used.at < point.next_gap());
        here.filter(|used| used.constraint == Constraint::Register).last().map(|used| used.at)
    }

    /// The first point before `end` at which `current` is live in one of `ranges`.
    fn overlap(&self, ranges: &[Range], current: Span, end: Point) -> Point {
        let window = Range { start: current.start, end: end.min(current.end) };
        first_overlap(ranges, &self.interval(current.value).ranges, window)
    }

    fn conflict(&self, holder: Span, current: Span) -> Point {
        if holder.end <= current.start {
            return Point::NEVER;
        }
        self.overlap(&self.interval(holder.value).ranges, current, holder.end)
    }

    fn reserved_from(&self, register: Register, current: Span) -> Point {
        self.overlap(&self.lifetimes.reserved[register.index()], current, current.end)
    }

    /// How long `current` could stay in `register`, calls aside.
    fn free_until(&self, register: Register, current: Span) -> Point {
        let conflicts = self.holders[register.index()].iter().map(|&holder| self.conflict(holder, current));
        match conflicts.min() {
            Some(first) if first == current.start => first,
            first => first.unwrap_or(Point::NEVER).min(self.reserved_from(register, current)),
        }
    }

    /// Gives `current` the register, up to `limit`.
    fn assign(&mut self, mut current: Span, register: Register, limit: Point, call: Point) {
        let interval = &mut self.lifetimes.intervals[current.value.index()];
        let index = interval.piece_index(current.start);
        interval.pieces[index].register = Some(register);
        if let (Some((block, _)), 0) = (interval.phi, index)
            && let Some(end) = self.loops.end_if_header(block)
        {
            self.promised[register.index()] = self.promised[register.index()].max(end);
        }
        if limit < current.end {
            current.end = if limit != call && limit.own_gap() > current.start {
                // Some other register may be free from there on.
                self.split_and_queue(current, limit.own_gap());
                limit.own_gap()
            } else {
                self.spill(current, limit, limit == call)
            };
        }
        let holders = &mut self.holders[register.index()];
        holders.retain(|holder| holder.end > current.start);
        holders.push(current);
    }

    fn evict_or_spill(&mut self, current: Span, needed: Option<Point>, call: Point) {
        let now = current.start;
        let own_distance = self.distance(current.value, now);
        let mut best = None;
        for register in self.candidates(current.value) {
            let limit = self.reserved_from(register, current).min(call);
            if limit
                <= needed.unwrap_or_else(|| self.next_use(current.value, now).min(Point(current.end.0 - 1)))
            {
                continue;
            }
            let rivals = self.holders[register.index()].iter();
            let distances = rivals.filter_map(|&holder| match self.conflict(holder, current) {
                Point::NEVER => None,
                at if at == now && self.needs_register_until(holder.value, now).is_some() => Some(None),
                _ => Some(Some(self.distance(holder.value, now))),
            });
            // `None`, for a holder that this very instruction needs, is the least of all.
            if let Some(distance) = distances.min().unwrap_or(Some(u64::MAX))
                && best.is_none_or(|(_, _, furthest)| distance > furthest)
            {
                best = Some((register, limit, distance));
            }
        }
        match best {
            Some((register, limit, distance)) if needed.is_some() || distance > own_distance => {
                self.evict(register, Span { end: current.end.min(limit), ..current });
                self.assign(current, register, limit, call);
            }
            _ => {
                assert!(
                    needed.is_none(),
                    "instruction {} needs more registers than exist",
                    now.instruction()
                );
                self.reload_later(current, now.next_gap(), false);
            }
        }
    }

    /// Takes `register` from the pieces that are in the way of `current`.
    fn evict(&mut self, register: Register, current: Span) {
        let mut holders = std::mem::take(&mut self.holders[register.index()]);
        for holder in &mut holders {
            match self.conflict(*holder, current) {
                Point::NEVER => {}
                at if at == current.start => holder.end = self.spill(*holder, at, false),
                at => {
                    self.split_and_queue(*holder, at);
                    holder.end = at;
                }
            }
        }
        self.holders[register.index()] = holders;
    }

    /// Sends a piece to the stack, at `latest` or before, and says where.
    fn spill(&mut self, piece: Span, latest: Point, is_for_call: bool) -> Point {
        let at = self.spill_point(piece, latest);
        if let Some(rest) = self.split(piece, at) {
            self.reload_later(rest, latest.next_gap(), is_for_call);
        }
        at
    }

    /// Leaves a piece on the stack, until it is wanted again at `earliest` or later.
    fn reload_later(&mut self, piece: Span, earliest: Point, is_after_call: bool) {
        let earliest = if earliest == earliest.own_gap() { earliest } else { earliest.next_gap() };
        let rejoin = if is_after_call { self.rejoin_point(piece, earliest) } else { None };
        if let Some(at) = rejoin.or_else(|| self.reload_point(piece, earliest)) {
            self.split_and_queue(piece, at);
        }
    }

    fn split_and_queue(&mut self, piece: Span, at: Point) {
        if let Some(rest) = self.split(piece, at) {
            self.unhandled.push(Reverse((rest.start, rest.value)));
        }
    }

    /// Cuts a piece in two. The second part has no register, and is all of it if `at` is its start.
    fn split(&mut self, piece: Span, at: Point) -> Option<Span> {
        let interval = &mut self.lifetimes.intervals[piece.value.index()];
        let start = interval.next_live(at);
        if start >= piece.end {
            return None;
        }
        let index = interval.piece_index(start);
        if interval.pieces[index].start == start {
            interval.pieces[index].register = None;
        } else {
            interval.pieces.insert(index + 1, Piece { start, register: None });
        }
        Some(Span { start, ..piece })
    }
}
