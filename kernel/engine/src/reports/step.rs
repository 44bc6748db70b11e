//! `%step`: runs an expression on the simulator, and records what each instruction changes.
//!
//! Values are described as they are met, since the heap will have moved on by the time that anyone looks.

use std::cell::RefCell;
use std::rc::Rc;

use report::{Event, Executed, Listing, Problem, StackWord, Step};
use runtime::layout::frame;
use runtime::{Code, Gc, Observed, Rooted, RuntimeFunction, SharedFunction, Stub};
use x64::{RBP, RSP};

use super::words::{Machine, Owner};
use super::{code, help};
use crate::{Engine, State};

const DEFAULT_LIMIT: u32 = 1000;
const MAX_LIMIT: u32 = 20_000;
/// Deeper words are not looked at again: an instruction changes only its own frame.
const WATCHED_WORDS: usize = 128;

struct Recorder {
    state: Rc<State>,
    expression: Gc<SharedFunction>,
    limit: usize,
    /// Where the expression's own frame begins, once it has been entered.
    base: Option<u64>,
    /// The trace starts afresh at the first function that the expression calls: that is what was asked about.
    has_called: bool,
    /// What built the frame that rbp points at, and that rbp.
    top_frame: (Option<Owner>, u64),
    owners: Vec<Owner>,
    kept_alive: Rooted<Vec<Gc<Code>>>,
    first_registers: Vec<(String, String)>,
    registers: Vec<(String, String)>,
    stack: Vec<[String; 3]>,
    trace: Vec<Executed>,
    /// For each entry of the trace, the first bytes of its instruction as they were then.
    bytes: Vec<Vec<u8>>,
    /// The executed instructions that came before the trace.
    skipped: u64,
    events_seen: usize,
}

/// A patch changes the opcode or the rel32 of a call or a jump.
fn patchable_bytes(owner: Owner, pc: u32) -> Vec<u8> {
    let Owner::Function(code) = owner else { return Vec::new() };
    let bytes = &code.bytes()[pc as usize..];
    bytes.iter().take(if bytes[0] == 0xE8 { 5 } else { 1 }).copied().collect()
}

fn tell(event: &Event) -> Option<String> {
    match event {
        Event::Deopt { kind, reason, frames, detail, .. } => {
            let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
            Some(format!("Deopt, {kind}: {reason}{detail}. Rebuilding the frames of {}.", frames.join(", ")))
        }
        Event::Optimize { function, .. } => Some(format!("`{function}` is optimized.")),
        Event::Discard { function, reason, .. } => {
            Some(format!("The code of `{function}` is discarded: {reason}."))
        }
        _ => None,
    }
}

impl Recorder {
    /// Says whether to go on.
    fn observe(&mut self, observed: Observed, machine: Machine) -> bool {
        let Some(base) = self.base else {
            if machine.rt.code_at(machine.cpu.pc).is_some_and(|code| code.function == self.expression) {
                // The return address and the receiver have been pushed.
                self.base = Some(machine.cpu[RSP] + frame::RECEIVER as u64);
                self.restart(&Machine { base: machine.cpu[RSP] + frame::RECEIVER as u64, ..machine });
            }
            return true;
        };
        let machine = Machine { base, ..machine };
        match observed {
            Observed::Instruction(_) if self.trace.len() == self.limit && self.has_called => return false,
            Observed::Instruction(address) => self.record(address, &machine),
            Observed::RuntimeCall(Stub::Runtime(RuntimeFunction::Refill)) => {
                self.note(
                    "The runtime finds more free cells. These instructions are left out of counts.".into(),
                );
            }
            Observed::RuntimeCall(request) => self.note(format!("Calls into Rust: {request}.")),
            Observed::RuntimeReturn => {
                let state = self.state.clone();
                let events = &state.journal.borrow().events;
                events.iter().skip(self.events_seen).filter_map(tell).for_each(|note| self.note(note));
                self.events_seen = events.len();
                self.record_changes(&machine);
            }
        }
        let next = machine.rt.code_at(machine.cpu.pc);
        if !self.has_called && next.is_some_and(|code| code.function != self.expression) {
            self.has_called = true;
            self.restart(&machine);
        }
        let is_in_entry = machine.rt.stub_at(machine.cpu.pc).is_some_and(|code| code.stub == Stub::Entry);
        let has_left = is_in_entry && machine.depth() <= 1;
        if has_left || self.trace.len() > MAX_LIMIT as usize {
            self.trace.truncate(self.limit);
            return false;
        }
        true
    }

    fn restart(&mut self, machine: &Machine) {
        self.registers = machine.registers();
        self.first_registers = self.registers.clone();
        self.skipped = machine.rt.counters().instructions;
        (self.owners, self.stack, self.trace, self.bytes) = Default::default();
    }

    fn note(&mut self, text: String) {
        if let Some(last) = self.trace.last_mut() {
            last.note = Some(last.note.take().map_or(text.clone(), |earlier| format!("{earlier} {text}")));
        }
    }

    fn record(&mut self, address: u64, machine: &Machine) {
        let Some(owner) = Owner::at(machine.rt, address) else { return };
        let listing =
            self.owners.iter().position(|known| known.start() == owner.start()).unwrap_or_else(|| {
                if let Owner::Function(code) = owner {
                    self.kept_alive.push(code);
                }
                self.owners.push(owner);
                self.owners.len() - 1
            });
        let pc = (address - owner.start()) as u32;
        self.follow_frames(owner, machine);
        self.trace.push(Executed { listing: listing as u32, pc, ..Executed::default() });
        self.bytes.push(patchable_bytes(owner, pc));
        self.record_changes(machine);
    }

    /// Return addresses say whose every frame is, except the top one. That one must be followed.
    fn follow_frames(&mut self, running: Owner, machine: &Machine) {
        let (rbp, next) = (machine.cpu[RBP], Owner::at(machine.rt, machine.cpu.pc));
        if matches!(running, Owner::Stub(code) if code.stub == Stub::Transfer) {
            // It takes frames down and puts others up, and only its last jump shows what the top one is.
            let has_arrived = next.is_some_and(|next| next.start() != running.start());
            self.top_frame = (next.filter(|_| has_arrived), rbp);
        } else if rbp != self.top_frame.1 {
            // Either `mov rbp, rsp` has begun a frame, or one has ended and its return address is on top.
            let caller = machine.stack.first().and_then(|&address| Owner::at(machine.rt, address));
            self.top_frame = (if rbp == machine.cpu[RSP] { Some(running) } else { caller }, rbp);
        }
    }

    /// Adds to the latest entry whatever differs from the last look.
    fn record_changes(&mut self, machine: &Machine) {
        let Some(entry) = self.trace.last_mut() else { return };
        for (known, now) in
            self.registers.iter_mut().zip(machine.registers()).filter(|(known, now)| *known != now)
        {
            entry.registers.retain(|(name, _)| *name != now.0);
            entry.registers.push(now.clone());
            *known = now;
        }
        let (depth, (owner, rbp)) = (machine.depth(), self.top_frame);
        let known_depth = self.stack.len().min(depth);
        entry.depth = depth as u32;
        self.stack.resize(depth, Default::default());
        let watched = machine.top_words(WATCHED_WORDS + depth - known_depth, owner, rbp);
        for (mut now, index) in watched.into_iter().zip((0..depth).rev()) {
            if owner.is_none() && index < known_depth {
                now[..2].clone_from_slice(&self.stack[index][..2]);
            }
            if self.stack[index] != now {
                let [frame, name, value] = now.clone();
                entry.stack.push(StackWord { index: index as u32, frame, name, value });
                self.stack[index] = now;
            }
        }
        entry.stack.retain(|word| word.index < entry.depth);
    }
}

impl Engine {
    pub(super) fn step(&mut self, expression: &str, limit: Option<u32>) -> Result<Step, Problem> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(Problem::other(format!(
                "`--limit` takes 1 to {MAX_LIMIT} instructions, not {limit}."
            )));
        }
        let function = self.prepare_expression(expression)?;
        let state = self.state();
        let events_seen = state.journal.borrow().events.len();
        let recorder = Rc::new(RefCell::new(Recorder {
            state,
            expression: function.shared(),
            limit: limit as usize,
            base: None,
            has_called: false,
            top_frame: (None, 0),
            owners: Vec::new(),
            kept_alive: Rooted::default(),
            first_registers: Vec::new(),
            registers: Vec::new(),
            stack: Vec::new(),
            trace: Vec::new(),
            bytes: Vec::new(),
            skipped: 0,
            events_seen,
        }));
        let observer = recorder.clone();
        let (outcome, executed) = self.simulated(|engine| {
            engine.rt.set_observer(Some(Box::new(move |rt, observed, cpu, stack| {
                observer.borrow_mut().observe(observed, Machine { rt, cpu, stack, base: 0 })
            })));
            let outcome = engine.call_script(function);
            engine.rt.set_observer(None);
            (outcome, engine.rt.counters().instructions)
        })?;
        let result = match outcome {
            Ok(value) => builtins::inspect(&mut self.rt, value),
            Err(error) if error.interrupted || error.out_of_memory => return Err(error.into()),
            Err(error) => error.to_string(),
        };

        let mut recorder = recorder.borrow_mut();
        let mut trace = std::mem::take(&mut recorder.trace);
        let is_complete = trace.len() < limit as usize;
        trace.truncate(limit as usize);
        for (entry, then) in trace.iter_mut().zip(&recorder.bytes) {
            if patchable_bytes(recorder.owners[entry.listing as usize], entry.pc) != *then {
                entry.note.get_or_insert(
                    "This instruction has been patched since; the listing shows it as it is now.".into(),
                );
            }
        }
        let listings: Vec<Listing> = recorder.owners.iter().map(|&owner| self.listing(owner)).collect();
        let glossary = listings
            .iter()
            .flat_map(|listing| help::listing_glossary(&listing.instructions, [].into_iter()))
            .collect();
        let total =
            if is_complete { 0 } else { executed.saturating_sub(recorder.skipped) }.max(trace.len() as u64);
        let registers = std::mem::take(&mut recorder.first_registers);
        Ok(Step { expression: expression.into(), result, listings, registers, trace, total, glossary })
    }

    fn listing(&self, owner: Owner) -> Listing {
        let code = match owner {
            Owner::Function(code) => code,
            Owner::Stub(stub) => {
                let code = report::Code { function: owner.name(), ..report::Code::default() };
                return Listing { code, instructions: code::stub_instructions(&self.rt, stub) };
            }
        };
        let id = code.optimized().and_then(|info| info.id.get());
        match id.and_then(|id| self.state().journal.borrow().compilation(id)) {
            Some(kept) => Listing { code: kept.describe(), instructions: kept.instructions(&self.rt) },
            None => Listing {
                code: code::describe(&code),
                instructions: code::instructions(&self.rt, &code, None),
            },
        }
    }
}
