//! The sweep's judgement calls: which register to prefer, whom to evict, and where to spill and reload.
//!
//! Nothing here can make the code wrong, only slow. The common aim is to keep moves out of loops and off the
//! paths that make no call.

use oxc_index::IndexVec;
use smallvec::SmallVec;

use super::intervals::{Lifetimes, Use, ranges_from};
use super::log::{Hint, Reload};
use super::scan::{Scan, Span};
use super::{Block, BlockIndex, Constraint, Point, Program, Register, Virtual};

/// How many blocks, uses or phis a search looks at. It keeps the sweep linear.
const HORIZON: usize = 8;

/// Registers, each with the reason that it would save a move.
type Hints = SmallVec<[(Register, Hint); 8]>;

#[derive(Clone, Copy)]
struct Loop {
    header: BlockIndex,
    start: Point,
    end: Point,
    parent: Option<usize>,
    /// How often its calls run, all together.
    call_frequency: f32,
}

/// The loops, as stretches of the number line.
pub(super) struct Loops {
    loops: Vec<Loop>,
    innermost: IndexVec<BlockIndex, Option<usize>>,
}

impl Loops {
    pub fn find(program: &Program, lifetimes: &Lifetimes) -> Loops {
        let mut found = Loops { loops: Vec::new(), innermost: IndexVec::with_capacity(program.blocks.len()) };
        let mut open: Option<usize> = None;
        for (header, block) in program.blocks.iter_enumerated() {
            while let Some(ended) = open.filter(|&index| found.loops[index].end <= block.start()) {
                open = found.loops[ended].parent;
            }
            if let Some(&last) = block.predecessors.iter().max().filter(|&&last| last >= header) {
                let (start, end) = (block.start(), program.blocks[last].end());
                found.loops.push(Loop { header, start, end, parent: open, call_frequency: 0.0 });
                open = Some(found.loops.len() - 1);
            }
            found.innermost.push(open);
        }
        for call in &lifetimes.calls {
            let block = lifetimes.block_of[call.start.instruction()];
            let mut around = found.innermost[block];
            while let Some(index) = around {
                found.loops[index].call_frequency += program.blocks[block].frequency;
                around = found.loops[index].parent;
            }
        }
        found
    }

    pub fn end_if_header(&self, block: BlockIndex) -> Option<Point> {
        self.around(block).next().filter(|found| found.header == block).map(|found| found.end)
    }

    /// Innermost first.
    fn around(&self, block: BlockIndex) -> impl Iterator<Item = Loop> {
        let indices = std::iter::successors(self.innermost[block], |&index| self.loops[index].parent);
        indices.map(|index| self.loops[index])
    }
}

fn wants_register(used: &&Use) -> bool {
    matches!(used.constraint, Constraint::Register | Constraint::RegisterOrMemory)
}

impl Scan<'_> {
    fn block_index(&self, point: Point) -> BlockIndex {
        self.lifetimes.block_of[point.instruction()]
    }

    fn block(&self, point: Point) -> &Block {
        &self.program.blocks[self.block_index(point)]
    }

    fn next_call(&self, point: Point) -> Point {
        ranges_from(&self.lifetimes.calls, point).first().map_or(Point::NEVER, |call| call.start)
    }

    pub fn next_use(&self, value: Virtual, point: Point) -> Point {
        self.interval(value).uses_from(point).first().map_or(Point::NEVER, |used| used.at)
    }

    /// The next use, where the next trip round the innermost loop counts as a use at its end.
    fn next_use_or_trip(&self, value: Virtual, point: Point) -> Point {
        let next = self.next_use(value, point);
        match self.loops.around(self.block_index(point)).next() {
            Some(inner) if self.interval(value).start() < inner.start => {
                if self.next_use(value, inner.start) < inner.end {
                    next.min(Point(inner.end.0 - 1))
                } else {
                    next
                }
            }
            _ => next,
        }
    }

    /// How far off a value's next use is. The furthest is evicted.
    pub fn distance(&self, value: Virtual, now: Point) -> u64 {
        let distance = u64::from(self.next_use_or_trip(value, now).0 - now.0);
        // A constant or a parameter leaves its register without a store.
        if self.program.home(value).is_some() { 2 * distance } else { distance }
    }

    /// Whether a register would be wasted on the piece, since a call is sure to come before any use.
    pub fn is_idle_until_call(&self, piece: Span, call: Point) -> bool {
        // The first use of a call's result is the move that defines it.
        call < self.next_use(piece.value, piece.start.next())
            && self.block(call).frequency >= self.block(piece.start).frequency
    }

    /// Where a piece should leave its register, if it must by `latest`. Spilling before a loop saves the reload
    /// that its back edge would otherwise need.
    pub fn spill_point(&self, piece: Span, latest: Point) -> Point {
        let mut best = latest;
        for around in self.loops.around(self.block_index(latest)) {
            let first_use = self.next_use(piece.value, around.start);
            let is_rare = self.block(latest).frequency < self.program.blocks[around.header].frequency;
            if around.start < piece.start || first_use < latest || (is_rare && first_use < around.end) {
                break;
            }
            best = around.start;
        }
        best
    }

    /// Where a spilled piece should get a register again: just before it is wanted, or before the loops
    /// around that place.
    pub fn reload_point(&self, piece: Span, earliest: Point) -> Option<(Point, Reload)> {
        let uses = self.interval(piece.value).uses_from(earliest);
        let mut wanted = uses.iter().take_while(|used| used.at < piece.end).filter(wants_register).peekable();
        while let Some(used) = wanted.next() {
            let frequency = self.block(used.at).frequency;
            let loops = self.loops.around(self.block_index(used.at));
            let outside = loops.take_while(|around| {
                around.start >= earliest
                    && around.call_frequency < frequency
                    && self.next_call(around.start) > used.at
            });
            if let Some(outermost) = outside.last() {
                return Some((outermost.start, Reload::BeforeLoop));
            }
            let is_used_again = wanted.peek().is_some_and(|again| again.at < self.next_call(used.at));
            if used.constraint == Constraint::Register || is_used_again {
                return Some((used.at.own_gap(), Reload::BeforeUse));
            }
        }
        None
    }

    /// After a call on one side of a branch: the block where the other side, on which the value stayed in its
    /// register, joins or begins. A piece that starts there leaves the reload to the side that called.
    pub fn rejoin_point(&self, piece: Span, earliest: Point) -> Option<Point> {
        let interval = self.interval(piece.value);
        let first = self.block_index(Point(earliest.0 - 1)) + 1;
        let next_use = self.next_use(piece.value, earliest);
        let ahead = self.program.blocks[first..].iter().take(HORIZON);
        let mut live = ahead
            .take_while(|block| block.start() < piece.end.min(next_use))
            .filter(|block| interval.next_live(block.start()) == block.start());
        let rejoin = live.find(|block| {
            let (wanted, call) =
                (self.next_use_or_trip(piece.value, block.start()), self.next_call(block.start()));
            let mut from = block.predecessors.iter().map(|&from| &self.program.blocks[from]);
            wanted != Point::NEVER
                && (wanted < call || self.block(call).frequency < block.frequency)
                && from.any(|from| {
                    from.end() <= piece.start
                        && 2.0 * from.frequency >= block.frequency
                        && interval.register_at(from.exit()).is_some()
                })
        });
        rejoin.map(Block::start)
    }

    /// The registers that would save a move, best first.
    pub fn hints(&self, piece: Span) -> Hints {
        let interval = self.interval(piece.value);
        let mut hints = SmallVec::new();
        let block = self.block(piece.start);
        let earlier = |from: &&BlockIndex| self.program.blocks[**from].end() <= piece.start;
        if piece.start > interval.start() && piece.start == block.start() {
            let exits =
                block.predecessors.iter().filter(earlier).map(|&from| self.program.blocks[from].exit());
            hints.extend(
                exits.take(HORIZON).filter_map(|exit| Some((interval.register_at(exit)?, Hint::Predecessor))),
            );
        }

        // A value that flows into a phi wants the phi's register, or else that of the phi's other inputs.
        let phis = std::iter::successors(interval.feeds, |&phi| self.interval(phi).feeds);
        for phi in phis.take(HORIZON / 2) {
            hints.extend(self.interval(phi).pieces[0].register.map(|register| (register, Hint::Phi(phi))));
            self.add_input_registers(phi, piece.start, &mut hints);
        }
        if piece.start == interval.start() {
            self.add_input_registers(piece.value, piece.start, &mut hints);
            let inputs = self.program.virtuals[piece.value].hints.into_iter().flatten();
            let read_at = Point::early(piece.start.instruction());
            hints.extend(
                inputs.filter_map(|input| {
                    Some((self.interval(input).register_at(read_at)?, Hint::Input(input)))
                }),
            );
        } else if let Some(around) = self.loops.around(self.block_index(piece.start)).next()
            && interval.start() < around.start
        {
            hints.extend(interval.register_at(around.start).map(|register| (register, Hint::LoopHeader)));
        }

        let fixed =
            interval.uses_from(piece.start).iter().take(HORIZON).find_map(|used| match used.constraint {
                Constraint::Fixed(register) if used.at < piece.end => Some((register, Hint::Fixed(used.at))),
                _ => None,
            });
        hints.extend(fixed);
        hints
    }

    fn add_input_registers(&self, phi: Virtual, now: Point, hints: &mut Hints) {
        let Some((block, index)) = self.interval(phi).phi else { return };
        let block = &self.program.blocks[block];
        for (&from, &input) in block.predecessors.iter().zip(&block.phis[index].inputs).take(HORIZON) {
            let from = &self.program.blocks[from];
            if from.end() <= now {
                let register = self.interval(input).register_at(from.exit());
                hints.extend(register.map(|register| (register, Hint::PhiInput(input))));
            }
        }
    }
}
