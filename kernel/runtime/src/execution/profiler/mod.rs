//! The profiler: it counts every simulated instruction once by *spot*, and once by chain of calls.
//!
//! A spot is one source position in one copy of a function. An instruction of a stub has no spot, and is counted for
//! the one that came before it, which is the site that called the stub:
//!
//! ```text
//! mov rdx, [rbp-24]     spot of `o.x`      ┐
//! call LoadIC           spot of `o.x`      │ 9 instructions for `o.x`
//!   … 6 more, ret       none               ┘
//! add rax, rbx          spot of `+`
//! ```
//!
//! To know the chain of calls, the profiler keeps a list of the frames. A function's first instruction adds one, and
//! its `ret` removes one. A throw, a deopt and on-stack replacement rewrite the stack without either, so after those
//! the list is mended from the real frames.
//!
//! Most instructions have the same mark as the one before, and cost one comparison and one increment.

mod marks;
mod recording;
mod tree;

use std::rc::Rc;

use x64::simulator::{Cpu, Fault, Simulator, Stop};
use x64::{RBP, RSP};

use crate::Runtime;
use crate::heap::{Effort, Gc, Rooted, layout};
use crate::objects::SharedFunction;
use marks::{Mark, Marks, Role};
pub use recording::{BodyCopy, Callee, Recording, Spot, Tally};
pub use tree::{CallNode, CallTree};

/// Is told now and then how many instructions have been profiled.
pub type Progress = Rc<dyn Fn(u64)>;

/// How many instructions pass between two reports of progress.
const PROGRESS_INTERVAL: u64 = 1 << 23;

/// Where an instruction is counted.
#[derive(Clone, Copy, Default)]
struct Account {
    spot: usize,
    /// The copy that `node` was found for, unless it has to be found anew.
    copy: Option<usize>,
    node: usize,
}

struct ActiveFrame {
    rbp: u64,
    caller: Account,
}

/// A call into Rust that has not returned.
struct ActiveService {
    caller: Account,
    /// How many frames there were.
    depth: usize,
    /// Its index among the spot's services, and its node. A refill has neither.
    entry: Option<(usize, usize)>,
}

/// What is kept beside each of the recording's copies, to count for it quickly.
#[derive(Clone, Copy)]
struct Shortcut {
    /// The node of the caller that it last ran under, and its own node there.
    nodes: Option<(usize, usize)>,
    is_optimized: bool,
    is_inlined: bool,
    is_library: bool,
}

pub(crate) struct Profiler {
    recording: Recording,
    marks: Marks,
    shortcuts: Vec<Shortcut>,
    /// The mark that the next instruction may have without anything changing.
    mark: Mark,
    account: Account,
    /// Instructions that have yet to be added to `account`. A refill takes it below zero for a moment, so it wraps.
    pending: u64,
    frames: Vec<ActiveFrame>,
    services: Vec<ActiveService>,
    /// The spot for the ways into jobs and timers, once there has been one.
    event_loop: Option<usize>,
    /// Whether the stack has been rewritten since `frames` was last right.
    is_adrift: bool,
    /// What Rust had done when its work was last counted.
    effort: Effort,
    /// The simulator's total at the start, and when progress is next due.
    executed: (u64, u64),
    progress: Option<Progress>,
}

impl Profiler {
    /// A profiler for one call of `function`, on a simulator that has run `executed` instructions so far.
    pub fn new(
        function: Gc<SharedFunction>,
        executed: u64,
        effort: Effort,
        progress: Option<Progress>,
    ) -> Profiler {
        let mut profiler = Profiler {
            recording: Recording {
                copies: vec![BodyCopy { code: None, inlining_id: 0, function }],
                spots: vec![Spot::new(0, function.ast().map(|ast| ast.span.start))],
                tree: CallTree::new(Callee::Function(function)),
                kept: Rooted::new(vec![function.value()]),
            },
            marks: Marks::default(),
            shortcuts: Vec::new(),
            mark: Mark::NONE,
            account: Account::default(),
            pending: 0,
            frames: Vec::new(),
            services: Vec::new(),
            event_loop: None,
            is_adrift: false,
            effort,
            executed: (executed, executed + PROGRESS_INTERVAL),
            progress,
        };
        profiler.add_shortcuts();
        profiler
    }

    pub fn finish(mut self) -> Recording {
        self.flush();
        self.recording
    }

    /// Runs the simulator until it leaves the code, or pauses for [`Profiler::prepare`].
    pub fn run(&mut self, simulator: &mut Simulator) -> Result<Stop, Fault> {
        let (start, due) = self.executed;
        if simulator.executed >= due {
            self.progress.iter().for_each(|progress| progress(due - start));
            self.executed.1 += PROGRESS_INTERVAL;
        }
        simulator.run_watched(
            self.executed.1 - simulator.executed,
            #[inline(always)]
            |offset, cpu| {
                let mark = self.marks.at(offset);
                if mark != self.mark {
                    return self.cross(mark, cpu);
                }
                self.pending = self.pending.wrapping_add(1);
                true
            },
        )
    }

    /// Does what needs a look at the runtime, before the next instruction. `stack` has the words from rsp up.
    pub fn prepare(&mut self, rt: &Runtime, cpu: &Cpu, stack: &[u64]) {
        let mark = self.marks.learn(rt, cpu.pc, &mut self.recording);
        self.add_shortcuts();
        if self.is_adrift && mark.spot().is_some() {
            self.is_adrift = false;
            if mark.role() != Role::Entry {
                self.find_rebuilt_frames(rt, cpu, stack);
            }
        }
    }

    /// Counts an instruction whose mark is not that of the one before. Refuses if it must be prepared for.
    #[inline(never)]
    fn cross(&mut self, mark: Mark, cpu: &Cpu) -> bool {
        if mark == Mark::UNKNOWN || (self.is_adrift && mark.spot().is_some()) {
            return false;
        }
        self.mark = mark;
        if mark.role() != Role::Plain {
            self.count_special(mark, cpu);
            return true;
        }
        if let Some(spot) = mark.spot() {
            self.move_to(spot);
        }
        self.pending = self.pending.wrapping_add(1);
        true
    }

    #[inline(never)]
    fn count_special(&mut self, mark: Mark, cpu: &Cpu) {
        self.mark = Mark::NONE;
        if mark.role() == Role::Entry {
            self.enter_frame(cpu);
        }
        if let Some(spot) = mark.spot() {
            self.move_to(spot);
        }
        self.pending = self.pending.wrapping_add(1);
        match mark.role() {
            Role::Return => self.leave_frames(self.frames.len().saturating_sub(1)),
            Role::Allocation | Role::Box => {
                let made =
                    Tally { allocations: 1, boxes: (mark.role() == Role::Box).into(), ..Tally::default() };
                self.recording.spots[self.account.spot].tally += made;
                self.recording.tree.nodes[self.account.node].tally += made;
                self.tell_library_user(self.account.spot, 1);
            }
            Role::Plain | Role::Entry => {}
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        let count = std::mem::take(&mut self.pending);
        let add = |total: &mut u64, is_due: bool| *total = total.wrapping_add(count * u64::from(is_due));
        let spot = &mut self.recording.spots[self.account.spot];
        let (node, copy) = (&mut self.recording.tree.nodes[self.account.node], self.shortcuts[spot.copy]);
        add(&mut spot.tally.instructions, true);
        add(&mut node.tally.instructions, true);
        add(&mut node.optimized, copy.is_optimized);
        add(&mut node.inlined, copy.is_inlined);
    }

    /// Counts for a spot of the newest frame from now on.
    #[inline(always)]
    fn move_to(&mut self, spot: usize) {
        self.flush();
        self.account.spot = spot;
        let copy = self.recording.spots[spot].copy;
        if self.account.copy != Some(copy) {
            let caller = self.frames.last().map_or(0, |frame| frame.caller.node);
            self.account.copy = Some(copy);
            self.account.node = match self.shortcuts[copy].nodes {
                Some((known_caller, node)) if known_caller == caller => node,
                _ => self.find_node(caller, copy),
            };
        }
    }

    /// The node of a copy whose frame was called from `caller`. An inlined call gets a node as any other does.
    #[inline(never)]
    fn find_node(&mut self, caller: usize, copy: usize) -> usize {
        let BodyCopy { code, inlining_id, function } = self.recording.copies[copy];
        let tree = &mut self.recording.tree;
        let node = match code.as_ref().and_then(|code| code.optimized()) {
            Some(info) => descend(tree, caller, &info.inlined, inlining_id),
            None => tree.child(caller, Callee::Function(function)),
        };
        self.shortcuts[copy].nodes = Some((caller, node));
        node
    }

    fn add_shortcuts(&mut self) {
        self.shortcuts.extend(self.recording.copies[self.shortcuts.len()..].iter().map(|copy| Shortcut {
            nodes: None,
            is_optimized: copy.code.is_some_and(|code| code.optimized().is_some()),
            is_inlined: copy.inlining_id != 0,
            is_library: copy.code.is_some_and(|code| code.function.is_builtin()),
        }));
    }

    fn enter_frame(&mut self, cpu: &Cpu) {
        // A function whose budget has run out leaves before it has built its frame, and is entered again.
        if self.frames.last().is_some_and(|frame| frame.rbp < cpu[RBP]) {
            self.leave_frames(self.frames.len() - 1);
        } else {
            self.recording.spots[self.account.spot].calls += 1;
        }
        self.push_frame(cpu[RSP] - layout::WORD as u64);
    }

    fn push_frame(&mut self, rbp: u64) {
        self.frames.push(ActiveFrame { rbp, caller: self.account });
        self.account.copy = None;
    }

    /// Keeps only the oldest `depth` frames, and counts for the call that began the next.
    fn leave_frames(&mut self, depth: usize) {
        if let Some(frame) = self.frames.get(depth) {
            let caller = frame.caller;
            self.switch_to(caller);
            self.frames.truncate(depth);
        }
    }

    fn switch_to(&mut self, account: Account) {
        self.flush();
        (self.account, self.mark) = (account, Mark::NONE);
    }

    /// Lists the frames that a deopt has built for inlined calls, by following the saved rbps to one that is known.
    fn find_rebuilt_frames(&mut self, rt: &Runtime, cpu: &Cpu, stack: &[u64]) {
        let word = |address: u64| stack.get((address.checked_sub(cpu[RSP])? / 8) as usize).copied();
        let known = self.frames.last().map_or(u64::MAX, |frame| frame.rbp);
        let (mut rebuilt, mut next) = (Vec::new(), Some(cpu[RBP]));
        while let Some(rbp) = next.filter(|&rbp| rbp < known) {
            let return_address = word(rbp + layout::frame::RETURN_ADDRESS as u64).unwrap_or(1);
            let call = self.marks.spot_at(rt, return_address - 1, &mut self.recording);
            next = call.and(word(rbp)).filter(|&outer| outer > rbp);
            rebuilt.push((rbp, call));
        }
        self.add_shortcuts();
        for (rbp, call) in rebuilt.into_iter().rev() {
            if let Some(spot) = call {
                self.move_to(spot);
            }
            self.push_frame(rbp);
        }
    }

    /// Notes allocations at the program's own call, if `spot` is in the library's code.
    fn tell_library_user(&mut self, spot: usize, allocations: u64) {
        /// A built-in that is deeper than this in others is recursing.
        const FRAMES_SEARCHED: usize = 8;
        let is_library = |spot: usize| self.shortcuts[self.recording.spots[spot].copy].is_library;
        let mut calls = self.frames.iter().rev().take(FRAMES_SEARCHED).map(|frame| frame.caller.spot);
        if is_library(spot)
            && let Some(user) = calls.find(|&call| !is_library(call))
        {
            self.recording.spots[user].library_allocations += allocations;
        }
    }

    /// Generated code is about to call Rust for a new run of free cells. That is left out of every count, and so are
    /// the `instructions` that it takes, all of which are counted for the spot that allocates.
    pub fn begin_refill(&mut self, instructions: u64) {
        self.pending = self.pending.wrapping_sub(instructions);
        self.services.push(ActiveService { caller: self.account, depth: self.frames.len(), entry: None });
    }

    /// Generated code is about to call Rust for anything else.
    pub fn begin_service(&mut self, callee: Callee, effort: Effort) {
        self.count_effort(effort);
        let (caller, recording) = (self.account, &mut self.recording);
        let services = &mut recording.spots[caller.spot].services;
        let index = services.iter().position(|&(known, _)| known == callee).unwrap_or_else(|| {
            if let Callee::Function(shared) = callee {
                recording.kept.push(shared.value());
            }
            services.push((callee, Tally::default()));
            services.len() - 1
        });
        let node = recording.tree.child(caller.node, callee);
        services[index].1.runtime_calls += 1;
        recording.tree.nodes[node].tally.runtime_calls += 1;
        self.services.push(ActiveService { caller, depth: self.frames.len(), entry: Some((index, node)) });
    }

    /// Rust is about to call JavaScript. The entry stub is counted for the site that is waiting, and what it calls
    /// stands under the built-in. No site waits for a job or a timer, so those count for the end of the profiled text.
    pub fn begin_callback(&mut self) {
        if let Some(&ActiveService { caller, entry: Some((_, node)), .. }) = self.services.last() {
            self.switch_to(Account { node, ..caller });
        } else if self.services.is_empty() && self.recording.spots[0].calls > 0 {
            let Recording { spots, copies, .. } = &mut self.recording;
            let spot = *self.event_loop.get_or_insert_with(|| {
                spots.push(Spot::new(0, copies[0].function.ast().map(|ast| ast.span.end)));
                spots.len() - 1
            });
            self.frames.clear();
            self.switch_to(Account { spot, ..Account::default() });
        }
    }

    /// Rust has returned. If it has planned a transfer, the stack is about to be cut back to `cut`.
    pub fn end_service(&mut self, effort: Effort, cut: Option<u64>) {
        self.count_effort(effort);
        let Some(ActiveService { caller, depth, .. }) = self.services.pop() else { return };
        self.frames.truncate(depth);
        self.switch_to(caller);
        if let Some(cut) = cut {
            self.leave_frames(self.frames.partition_point(|frame| frame.rbp >= cut));
            self.is_adrift = true;
        }
    }

    /// Counts what Rust has done since it was last asked, for the innermost call of it.
    fn count_effort(&mut self, effort: Effort) {
        let earlier = std::mem::replace(&mut self.effort, effort);
        let Some(&ActiveService { caller, entry: Some((index, node)), .. }) = self.services.last() else {
            return;
        };
        let (allocations, items) = (effort.allocations - earlier.allocations, effort.items - earlier.items);
        let done = Tally { allocations, items, ..Tally::default() };
        self.recording.spots[caller.spot].services[index].1 += done;
        self.recording.tree.nodes[node].tally += done;
        self.tell_library_user(caller.spot, allocations);
    }
}

/// The node of an inlined copy, under one for each call that it is inlined in.
fn descend(tree: &mut CallTree, caller: usize, inlined: &[crate::code::InlinedFunction], id: u32) -> usize {
    let copy = inlined[id as usize];
    let parent = copy.call_site.map_or(caller, |(outer, _)| descend(tree, caller, inlined, outer));
    tree.child(parent, Callee::Function(copy.function))
}
