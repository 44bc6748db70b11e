//! The sweep: one pass along the line that gives each piece of each interval a register, or leaves it on the stack.
//!
//! # Preconditions
//!
//! - Each value is written once, before any read on the line. So the sweep meets a value first at its definition.
//! - A loop's blocks stand together, so a loop is one stretch of the line.
//! - No instruction needs more registers at once than the [`Machine`] has.
//! - Each interval has its ranges and its uses, and is one piece with no register.
//!
//! # The rules
//!
//! Pieces are taken in the order of their starts.
//!
//! 1. If a register is free for the whole piece, the piece gets it.
//! 2. If one is free for a while, the piece gets it and is split where that ends.
//! 3. Otherwise, whichever value is needed furthest ahead goes to the stack: this one, or the holder of a
//!    register. It is split again before its next use, and that new piece waits its turn.
//!
//! A piece that holds a register is *active* where it is live and *inactive* in its holes, which other pieces
//! may fill. Both kinds are in `holders`. The sweep adds no moves: `resolve.rs` finds them between the pieces.
//!
//! # Examples
//!
//! The machine has just rax and rbx. On the left is what the allocator is given, and on the right what comes out;
//! `examples.rs` runs each.
//!
//! **Rule 1.** An instruction reads before it writes, so `c` can have the register in which `a` dies.
//!
//! ```text
//! a = load       | rax = load
//! b = load       | rbx = load
//! c = add a b    | rax = add rax rbx
//! print b c      | print rbx rax
//! ```
//!
//! **Rule 2.** A call destroys every register, so rax is free for `a` only until then, and `a` is split there. Its
//! last piece is placed afresh, and finds rax taken.
//!
//! ```text
//! a = load       | rax = load; stack:0 <- rax
//! print a        | print rax
//! call           | call
//! b = load       | rax = load
//! print a b      | rbx <- stack:0; print rbx rax
//! ```
//!
//! **Rule 3.** `c` finds both registers taken. `a` is wanted later than `b`, so `a` gives way. A value never
//! changes, so it can be stored as soon as it is made.
//!
//! ```text
//! a = load       | rax = load; stack:0 <- rax
//! b = load       | rbx = load
//! c = load       | rax = load
//! d = add b c    | rax = add rbx rax
//! print a d      | rbx <- stack:0; print rbx rax
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::intervals::{Lifetimes, first_overlap};
use super::log::{Cause, Decision, Entry, Log, Obstacle, Reload};
use super::policy::Loops;
use super::{Constraint, Interval, Machine, Piece, Point, Program, Range, Register, Virtual};

/// A piece, while the sweep works on it.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub value: Virtual,
    pub start: Point,
    pub end: Point,
}

/// How well a register suits a piece with nobody evicted. Greater is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Fit {
    free_until: Point,
    /// Between two that last equally long: whether no loop's phi hopes to have it back.
    is_spare: bool,
}

/// How readily a register's holders give it up. Greater is more readily.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readiness {
    /// This very instruction needs a holder in it.
    Never,
    /// The holder that is wanted soonest is wanted this far ahead.
    WantedIn(u64),
    /// No holder is in the way.
    Vacant,
}

/// A register that could be taken from its holders.
#[derive(Clone, Copy)]
struct Eviction {
    register: Register,
    /// Where a call or an instruction would take it away again.
    limit: Point,
    readiness: Readiness,
}

pub(super) struct Scan<'a> {
    pub program: &'a Program,
    pub lifetimes: &'a mut Lifetimes,
    pub loops: Loops,
    machine: &'a Machine,
    /// The pieces that wait for a register, by their starts.
    unhandled: BinaryHeap<Reverse<(Point, Virtual)>>,
    holders: [SmallVec<[Span; 2]>; Register::COUNT],
    /// Until where each register is spoken for by a loop's phi, whose next value would like to have it.
    promised: [Point; Register::COUNT],
    log: Option<&'a mut Log>,
}

pub(super) fn run(program: &Program, machine: &Machine, lifetimes: &mut Lifetimes, log: Option<&mut Log>) {
    let mut scan = Scan {
        program,
        loops: Loops::find(program, lifetimes),
        lifetimes,
        machine,
        unhandled: BinaryHeap::with_capacity(program.virtuals.len()),
        holders: Default::default(),
        promised: [Point(0); Register::COUNT],
        log,
    };
    for value in program.virtuals.indices() {
        let Some(&Piece { start, .. }) = scan.interval(value).pieces.first() else { continue };
        match program.home(value) {
            // A constant or a parameter is in memory already, and needs no register until it is wanted.
            Some(_) => _ = scan.reload_later(scan.span(value, start), start, Cause::Shortage),
            None => scan.queue(value, start),
        }
        if let Some(log) = &mut scan.log {
            log.start.push((value, log.pieces(value, &scan.lifetimes.intervals[value])));
        }
    }
    while let Some(Reverse((start, value))) = scan.unhandled.pop() {
        if let Some(log) = &mut scan.log {
            log.now = Some(start);
        }
        scan.place(scan.span(value, start));
    }
}

impl Scan<'_> {
    pub fn interval(&self, value: Virtual) -> &Interval {
        &self.lifetimes.intervals[value]
    }

    fn span(&self, value: Virtual, start: Point) -> Span {
        let interval = self.interval(value);
        Span { value, start, end: interval.piece_end(interval.piece_index(start)) }
    }

    fn candidates(&self, value: Virtual) -> impl Iterator<Item = Register> {
        let class = self.program.virtuals[value].class;
        self.machine.allocatable.iter().copied().filter(move |register| register.class() == class)
    }

    fn place(&mut self, current: Span) {
        let call = self.overlap(&self.lifetimes.calls, current, current.end);
        let needed = self.needs_register_until(current.value, current.start);
        if needed.is_none() && self.is_idle_until_call(current, call) {
            let reload = self.reload_later(current, call, Cause::Call);
            return self.note_placed(current, reload, |_| Decision::Idle { call });
        }
        // No register outlasts the next call, so one that is free until then is as good as any.
        let goal = call.min(current.end);
        // A hint saves a move, which is worth nothing if the piece has to be split for it.
        let hints = self.hints(current);
        let mut hinted = hints.iter().filter(|(register, _)| self.machine.allocatable.contains(register));
        if let Some(&(register, hint)) =
            hinted.find(|&&(register, _)| self.free_until(register, current) >= goal)
        {
            return self.assign(current, register, call, call, |_| Decision::Hinted { register, hint });
        }

        let mut best = None;
        for register in self.candidates(current.value) {
            let fit = Fit {
                free_until: self.free_until(register, current).min(goal),
                is_spare: self.promised[register.index()] <= current.start,
            };
            if best.is_none_or(|(_, best)| fit > best) {
                best = Some((register, fit));
            }
            if fit.free_until == goal && fit.is_spare {
                break;
            }
        }
        let first_use = self.next_use(current.value, current.start);
        let (register, limit) = match best {
            Some((register, fit)) if fit.free_until == goal => (register, call),
            // A register that is lost before the value's first use would only cost a move.
            Some((register, fit)) if fit.free_until > needed.unwrap_or(first_use) => {
                (register, fit.free_until)
            }
            _ => return self.evict_or_spill(current, needed, call),
        };
        self.assign(current, register, limit, call, |scan| {
            scan.why_free(current, register, limit.min(goal), goal)
        });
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
    fn assign(
        &mut self,
        mut current: Span,
        register: Register,
        limit: Point,
        call: Point,
        why: impl FnOnce(&Self) -> Decision,
    ) {
        let why = self.log.is_some().then(|| why(self));
        let interval = &mut self.lifetimes.intervals[current.value];
        let index = interval.piece_index(current.start);
        interval.pieces[index].register = Some(register);
        if let (Some((block, _)), 0) = (interval.phi, index)
            && let Some(end) = self.loops.end_if_header(block)
        {
            self.promised[register.index()] = self.promised[register.index()].max(end);
        }
        if let Some(why) = why {
            self.note_placed(current, None, |_| why);
        }
        if limit < current.end {
            current.end = if limit != call && limit.own_gap() > current.start {
                // Some other register may be free from there on.
                self.lose_register(current, register, limit.own_gap());
                limit.own_gap()
            } else {
                self.spill(
                    current,
                    register,
                    limit,
                    if limit == call { Cause::Call } else { Cause::Shortage },
                )
            };
        }
        let holders = &mut self.holders[register.index()];
        holders.retain(|holder| holder.end > current.start);
        holders.push(current);
    }

    /// Rule 3. If `current` is `needed` in a register up to some point, it cannot be the one that gives way.
    fn evict_or_spill(&mut self, current: Span, needed: Option<Point>, call: Point) {
        let now = current.start;
        let first_use =
            needed.unwrap_or_else(|| self.next_use(current.value, now).min(Point(current.end.0 - 1)));
        let mut best: Option<Eviction> = None;
        for register in self.candidates(current.value) {
            let limit = self.reserved_from(register, current).min(call);
            if limit <= first_use {
                continue;
            }
            let readiness = self.readiness(register, current);
            if readiness > best.map_or(Readiness::Never, |best| best.readiness) {
                best = Some(Eviction { register, limit, readiness });
            }
        }
        let own = self.distance(current.value, now);
        let best = best.filter(|best| needed.is_some() || best.readiness > Readiness::WantedIn(own));
        let contest = |scan: &Self| Decision::Contest {
            obstacles: scan.obstacles(current, first_use, call),
            own: needed.is_none().then_some(own),
            won: best.map(|best| best.register),
        };
        if let Some(Eviction { register, limit, .. }) = best {
            self.note(current.value, None, contest);
            self.evict(register, Span { end: current.end.min(limit), ..current });
            self.assign(current, register, limit, call, |_| Decision::Takes(register));
        } else {
            assert!(needed.is_none(), "{} needs more registers than exist", now.instruction());
            let reload = self.reload_later(current, now.next_gap(), Cause::Shortage);
            self.note_placed(current, reload, contest);
        }
    }

    /// All the holders that overlap `current` would have to go, so the least ready of them decides.
    fn readiness(&self, register: Register, current: Span) -> Readiness {
        let holders = self.holders[register.index()].iter();
        holders.map(|&holder| self.readiness_of(holder, current)).min().unwrap_or(Readiness::Vacant)
    }

    fn readiness_of(&self, holder: Span, current: Span) -> Readiness {
        let now = current.start;
        match self.conflict(holder, current) {
            Point::NEVER => Readiness::Vacant,
            at if at == now && self.needs_register_until(holder.value, now).is_some() => Readiness::Never,
            _ => Readiness::WantedIn(self.distance(holder.value, now)),
        }
    }

    /// Takes `register` from the pieces that are in the way of `current`.
    fn evict(&mut self, register: Register, current: Span) {
        let mut holders = std::mem::take(&mut self.holders[register.index()]);
        for holder in &mut holders {
            match self.conflict(*holder, current) {
                Point::NEVER => {}
                at if at == current.start => holder.end = self.spill(*holder, register, at, Cause::Shortage),
                // This holder is in a hole just now. It keeps what it has had, and asks again when it is next live.
                at => {
                    self.lose_register(*holder, register, at);
                    holder.end = at;
                }
            }
        }
        self.holders[register.index()] = holders;
    }

    /// Sends a piece to the stack, at `latest` or before, and says where.
    fn spill(&mut self, piece: Span, register: Register, latest: Point, cause: Cause) -> Point {
        let at = self.spill_point(piece, latest);
        if let Some(rest) = self.split(piece, at) {
            let reload = self.reload_later(rest, latest.next_gap(), cause);
            self.note(piece.value, reload, |_| Decision::Spill { register, at, latest, cause });
        }
        at
    }

    /// Leaves a piece on the stack, until it is wanted again at `earliest` or later. Says where that is.
    fn reload_later(&mut self, piece: Span, earliest: Point, cause: Cause) -> Option<(Point, Reload)> {
        // A reload is a move, and moves stand only in the gaps between instructions.
        let earliest = if earliest == earliest.own_gap() { earliest } else { earliest.next_gap() };
        let rejoin = if cause == Cause::Call { self.rejoin_point(piece, earliest) } else { None };
        let (at, reload) =
            rejoin.map(|at| (at, Reload::AtJoin)).or_else(|| self.reload_point(piece, earliest))?;
        Some((self.split_and_queue(piece, at)?, reload))
    }

    /// Has a piece ask for a register afresh, from `at` on.
    fn lose_register(&mut self, piece: Span, register: Register, at: Point) {
        if let Some(at) = self.split_and_queue(piece, at) {
            self.note(piece.value, None, |_| Decision::Split { register, at });
        }
    }

    /// Says where the new piece starts, if there is one.
    fn split_and_queue(&mut self, piece: Span, at: Point) -> Option<Point> {
        let rest = self.split(piece, at)?;
        self.queue(rest.value, rest.start);
        Some(rest.start)
    }

    fn queue(&mut self, value: Virtual, start: Point) {
        self.unhandled.push(Reverse((start, value)));
        if let Some(log) = &mut self.log {
            log.waiting.insert((start, value));
        }
    }

    /// Cuts a piece in two. The second part has no register, and is all of it if `at` is its start.
    fn split(&mut self, piece: Span, at: Point) -> Option<Span> {
        let interval = &mut self.lifetimes.intervals[piece.value];
        // A piece never starts in a hole, where there would be nothing to move.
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

/// What only a log needs. None of it runs without one.
impl Scan<'_> {
    #[inline(always)]
    fn note(
        &mut self,
        value: Virtual,
        reload: Option<(Point, Reload)>,
        decision: impl FnOnce(&Self) -> Decision,
    ) {
        if self.log.is_some() {
            self.add_entry(value, reload, decision(self));
        }
    }

    /// The same, for the decision after which `current` no longer waits.
    #[inline(always)]
    fn note_placed(
        &mut self,
        current: Span,
        reload: Option<(Point, Reload)>,
        decision: impl FnOnce(&Self) -> Decision,
    ) {
        if let Some(log) = &mut self.log {
            log.waiting.remove(&(current.start, current.value));
        }
        self.note(current.value, reload, decision);
    }

    #[cold]
    fn add_entry(&mut self, value: Virtual, reload: Option<(Point, Reload)>, decision: Decision) {
        let Some(log @ &mut Log { now: Some(now), .. }) = self.log.as_deref_mut() else { return };
        let pieces = log.pieces(value, &self.lifetimes.intervals[value]);
        log.entries.push(Entry { now, value, decision, reload, pieces });
    }

    /// `register` is free for `current` up to `until`, and none is for longer.
    #[cold]
    fn why_free(&self, current: Span, register: Register, until: Point, goal: Point) -> Decision {
        let is_next = |holder: &&Span| self.conflict(**holder, current) == until;
        let mut earlier = self.candidates(current.value).take_while(|&other| other != register);
        let mut hinted = self.hints(current).into_iter().map(|(hinted, _)| hinted);
        Decision::Free {
            register,
            call: (goal < current.end).then_some(goal),
            until: (until < goal).then_some(until),
            next_holder: self.holders[register.index()].iter().find(is_next).map(|holder| holder.value),
            refused_hint: hinted
                .find(|&hinted| hinted != register && self.machine.allocatable.contains(&hinted)),
            promised: earlier.find(|&other| self.free_until(other, current) >= until),
        }
    }

    #[cold]
    fn obstacles(&self, current: Span, first_use: Point, call: Point) -> Vec<(Register, Obstacle)> {
        let obstacle = |register: Register| {
            let holders = self.holders[register.index()].iter();
            match holders.map(|&holder| (self.readiness_of(holder, current), holder.value)).min() {
                _ if self.reserved_from(register, current).min(call) <= first_use => Obstacle::Reserved,
                Some((Readiness::Never, holder)) => Obstacle::Needed(holder),
                Some((Readiness::WantedIn(distance), holder)) => Obstacle::WantedIn(holder, distance),
                Some((Readiness::Vacant, _)) | None => Obstacle::None,
            }
        };
        self.candidates(current.value).map(|register| (register, obstacle(register))).collect()
    }
}
