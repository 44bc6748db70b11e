//! Runs generated code in the simulator instead of on the processor.
//!
//! The bytes, the heap and the frames are the same; only the stack is a separate piece of memory. When the
//! simulated pc arrives at one of the two Rust functions that generated code calls, the call is made for
//! real, and simulation goes on at its return address.
#![expect(unsafe_code, reason = "it stands in for the processor")]

use std::io;
use std::ops::Range;

use x64::disassembly::disassemble;
use x64::simulator::{Access, AddressSpace, Cpu, Fault, Simulator, Stop};
use x64::{RAX, RDI, RSI, RSP, XMM0, XMM1};

use vocabulary::VariantArray;

use super::entry::{math_entry, may_collect, runtime_entry};
use super::profiler::{Callee, Profiler, Progress, Recording};
use crate::Runtime;
use crate::code::CodeWatcher;
use crate::heap::{Gc, Oddball, Termination, Value};
use crate::objects::{JsFunction, JsResult, MathFunction, SharedFunction, StackTrace};
use crate::platform::{self, Mapping};
use crate::stubs::descriptors::{FunctionEntry, Operands};
use crate::stubs::{AfterExit, EntryCall, ExitFrame, Masm, RuntimeFunction, Stub};

/// The return address of the entry stub: an address at which nothing can be.
const BACK_TO_RUST: u64 = 0x7e57;
/// Beyond the stack limit there must be room for one more frame and its arguments.
const STACK_SIZE: usize = 2 * Runtime::STACK_SIZE as usize;

/// How many instructions are simulated before the host is offered a turn.
const SLICE: u64 = if platform::IS_BROWSER { 1 << 16 } else { u64::MAX };

/// The cost of all that has run in the simulator. It is the same from run to run, and from host to host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Machine instructions executed, in compiled functions and in stubs.
    pub instructions: u64,
    /// Calls from generated code to Rust, whose own work is not counted.
    pub runtime_calls: u64,
    /// These are counted natively too.
    pub allocations: u64,
}

impl std::ops::Sub for Counters {
    type Output = Counters;

    fn sub(self, earlier: Counters) -> Counters {
        Counters {
            instructions: self.instructions - earlier.instructions,
            runtime_calls: self.runtime_calls - earlier.runtime_calls,
            allocations: self.allocations - earlier.allocations,
        }
    }
}

/// What the simulated machine has just done.
#[derive(Clone, Copy, Debug)]
pub enum Observed {
    /// Executed the instruction at this address.
    Instruction(u64),
    /// Is about to call the runtime for what this stub stands for.
    RuntimeCall(Stub),
    /// Came back from that call.
    RuntimeReturn,
}

/// Sees the registers and the stack (top first) after every step, until it answers `false`.
pub type Observer = Box<dyn FnMut(&Runtime, Observed, &Cpu, &[u64]) -> bool>;

pub(crate) struct Simulation {
    pub simulator: Simulator,
    stack: Mapping,
    is_on: bool,
    /// Whether the call that is about to be made needs no fence.
    is_outermost: bool,
    runtime_calls: u64,
    /// When an allocation run is empty depends on what a conservative scan happened to keep alive. So the
    /// instructions that one refill costs, `refill_cost`, are taken off the count again.
    refills: u64,
    refill_cost: u64,
    observer: Option<Observer>,
    profiler: Option<Box<Profiler>>,
    /// The stack addresses of the dead slots in the frames that the current runtime call has planned.
    dead_slots: Vec<u64>,
    fault: Option<String>,
}

impl CodeWatcher for Simulation {
    fn code_placed(&mut self, addresses: Range<u64>) {
        self.simulator.clear_heat(addresses);
    }

    fn code_changed(&mut self, addresses: Range<u64>) {
        self.simulator.code_changed(addresses);
    }
}

impl Simulation {
    fn new(rt: &mut Runtime) -> io::Result<Simulation> {
        let stack = Mapping::reserve(STACK_SIZE)?;
        stack.commit(0, STACK_SIZE)?;
        let (code, heap) = (rt.code.region(), rt.heap.addresses());
        // Besides its heap, generated code reaches the roots, the stub cache and the oddballs, which are Rust's.
        let allows = move |page, access| {
            heap.contains(&page)
                || (!(access == Access::Write && code.contains(&page)) && platform::is_readable(page))
        };
        // SAFETY: the collector, which frees whatever generated code can reach, calls `memory_released`. A wild
        // write to Rust's own memory is not caught; it does what it would do natively.
        let mut simulator = Simulator::new(rt.code.region(), unsafe { AddressSpace::new(allows) });
        simulator.cpu[RSP] = stack.addresses().end;
        let refill_path =
            [Stub::Refill, Stub::Runtime(RuntimeFunction::Refill), Stub::Exit(AfterExit::Return)];
        let lengths = refill_path.map(|stub| {
            let start = rt.stub_address(stub);
            rt.stub_at(start).map_or(0, |code| disassemble(rt.stub_bytes(code), start, &()).len() as u64)
        });
        let refill_cost = Masm::REFILL_DETOUR + lengths.iter().sum::<u64>();
        Ok(Simulation {
            simulator,
            stack,
            is_on: true,
            is_outermost: false,
            runtime_calls: 0,
            refills: 0,
            refill_cost,
            observer: None,
            profiler: None,
            dead_slots: Vec::new(),
            fault: None,
        })
    }

    fn top(&self) -> u64 {
        self.stack.addresses().end
    }

    /// The words in use, top first. None are if rsp has gone astray.
    fn stack_words(&self) -> &[u64] {
        let rsp = self.simulator.cpu[RSP];
        if !(self.stack.start..self.top()).contains(&rsp) || !rsp.is_multiple_of(8) {
            return &[];
        }
        // SAFETY: the range was just checked to be an aligned part of the stack's mapping.
        unsafe { std::slice::from_raw_parts(rsp as *const u64, (self.top() - rsp) as usize / 8) }
    }

    /// The stack and the registers, for the collector.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        self.stack_words().iter().chain(&self.simulator.cpu.registers).copied()
    }

    /// Does what Rust's `call` of the entry stub would.
    fn call(&mut self, entry: u64, roots: u64, call: &EntryCall) {
        let cpu = &mut self.simulator.cpu;
        cpu[RSP] -= 8;
        assert!(cpu[RSP] >= self.stack.start, "generated code checks the stack limit");
        // SAFETY: rsp is within the stack's mapping: an exit stub has just used it, or it is the top.
        unsafe { (cpu[RSP] as *mut u64).write(BACK_TO_RUST) };
        (cpu[RDI], cpu[RSI], cpu.pc) = (roots, std::ptr::from_ref(call) as u64, entry);
    }

    /// Does what a Rust function's `ret` would.
    fn return_to_caller(&mut self) {
        self.simulator.cpu.pc = self.stack_words().first().copied().unwrap_or(0);
        self.simulator.cpu[RSP] += 8;
    }
}

/// Simulates one call of the entry stub.
///
/// # Safety
/// `rt` must be the runtime that its roots point to, with no reference to it in use.
pub(super) unsafe fn simulate(rt: *mut Runtime, call: &EntryCall) -> Value {
    // SAFETY: the caller's promise. No reference made here is kept across a call of `runtime_entry`.
    let rt = || unsafe { &mut *rt };
    let (roots, entry) = (rt().roots.clone(), rt().stubs.entry);
    let outer = rt().simulation().simulator.cpu.clone();
    rt().simulation().call(entry, std::sync::Arc::as_ptr(&roots) as u64, call);
    rt().profile(Profiler::begin_callback);
    platform::take_more_stack();
    let is_outermost = std::mem::take(&mut rt().simulation().is_outermost);
    let mut fence = if is_outermost { rt().heap.open_fence() } else { rt().heap.fence() };
    let result = loop {
        if let Err(Fault { pc, cause }) = rt().run_until_rust() {
            break rt().stop_at_fault(pc, &cause.to_string());
        }
        let cpu = &rt().simulation().simulator.cpu;
        let (pc, rdi, rsi) = (cpu.pc, cpu[RDI], cpu[RSI]);
        if pc == BACK_TO_RUST {
            // SAFETY: the entry stub returns a value.
            break unsafe { Value::from_bits(cpu[RAX]) };
        } else if pc == roots.runtime_entry.get() {
            // SAFETY: only the exit stub calls this address, and it passes the frame that it has pushed.
            let exit = unsafe { &*(rsi as *const ExitFrame) };
            let request = exit.request().stub();
            // SAFETY: this is the descriptor of that request.
            let native = (request == Stub::Runtime(RuntimeFunction::CallNative))
                .then(|| unsafe { FunctionEntry::read(exit) }.callee.shared());
            rt().note_runtime_call(request, native);
            // No Rust function in front of the fence has begun.
            if may_collect(rt(), exit) {
                rt().offer_collection(&mut fence);
            }
            platform::give_host_a_turn(1024);
            let result = runtime_entry(&roots, rsi as *mut ExitFrame);
            rt().note_runtime_return(result == Oddball::Transfer.value());
            rt().simulation().simulator.cpu[RAX] = result.bits();
        } else if pc == roots.math_entry.get() {
            let result = math_entry(rdi as usize, f64::from_bits(cpu[XMM0]), f64::from_bits(cpu[XMM1]));
            rt().note_runtime_call(Stub::Math(MathFunction::VARIANTS[rdi as usize]), None);
            rt().note_runtime_return(false);
            rt().simulation().simulator.cpu[XMM0] = result.to_bits();
        } else {
            break rt().stop_at_fault(pc, &format!("jump to wild address {pc:#x}"));
        }
        rt().simulation().return_to_caller();
        rt().observe(Observed::RuntimeReturn);
        rt().simulation().dead_slots.clear();
    };
    // This also leaves the registers empty between scripts, so that they keep nothing alive.
    rt().simulation().simulator.cpu = outer;
    result
}

impl Runtime {
    /// Whether generated code runs in the simulator, and not on the processor.
    pub fn is_simulating(&self) -> bool {
        self.code.simulation.as_ref().is_some_and(|simulation| simulation.is_on)
    }

    /// Chooses between the simulator and the processor. Nothing is lost: both run the same code on the same heap.
    pub fn set_simulating(&mut self, is_on: bool) -> io::Result<()> {
        if is_on == self.is_simulating() {
            return Ok(());
        }
        if !self.exit_frames.is_empty() {
            return Err(io::Error::other("the backend cannot change while JavaScript is running"));
        }
        if !is_on && !self.code.is_executable() {
            return Err(io::Error::other(platform::native_obstacle().unwrap_or_default()));
        }
        if self.code.simulation.is_none() {
            self.code.simulation = Some(Box::new(Simulation::new(self)?));
        }
        self.simulation().is_on = is_on;
        Ok(())
    }

    /// Runs a script's function. Unless JavaScript is waiting for it, the caller and its callers must hold no value but in
    /// a `Rooted`. Then it needs no [fence](crate::heap::Fence), and can free what earlier scripts left.
    pub fn run_outermost(&mut self, script: JsFunction) -> JsResult<Value> {
        let needs_no_fence = self.heap.needs_fences() && self.exit_frames.is_empty();
        let mark = |rt: &mut Runtime, is_outermost| {
            rt.code.simulation.iter_mut().for_each(|simulation| simulation.is_outermost = is_outermost);
        };
        mark(self, needs_no_fence);
        let result = self.enter(script, self.global_object().value(), Value::undefined(), &[]);
        mark(self, false);
        result
    }

    /// The totals so far; subtract two readings to measure something.
    pub fn counters(&self) -> Counters {
        let (instructions, runtime_calls) = self.code.simulation.as_ref().map_or((0, 0), |simulation| {
            let refilling = simulation.refills * simulation.refill_cost;
            (simulation.simulator.executed.saturating_sub(refilling), simulation.runtime_calls)
        });
        Counters { instructions, runtime_calls, allocations: self.heap.allocations() }
    }

    /// How often the simulator has run each instruction of a piece of code, as (pc, count) in order of pc.
    pub fn heat(&self, start: u64, size: usize) -> Vec<(usize, u64)> {
        self.code.simulation.as_ref().map_or(Vec::new(), |it| it.simulator.heat(start..start + size as u64))
    }

    /// Forgets the heat of the code at these addresses.
    pub fn clear_heat(&mut self, addresses: Range<u64>) {
        if let Some(simulation) = &mut self.code.simulation {
            simulation.simulator.clear_heat(addresses);
        }
    }

    /// Has the simulator go step by step, or no longer. It must be on.
    pub fn set_observer(&mut self, observer: Option<Observer>) {
        self.simulation().observer = observer;
    }

    /// Counts all that runs from now on, as one call of `function`. The simulator must be on.
    pub fn start_profile(&mut self, function: Gc<SharedFunction>, progress: Option<Progress>) {
        let profiler =
            Profiler::new(function, self.simulation().simulator.executed, self.heap.effort, progress);
        self.simulation().profiler = Some(Box::new(profiler));
    }

    /// Stops profiling, and gives the counts.
    pub fn finish_profile(&mut self) -> Option<Recording> {
        Some(self.simulation().profiler.take()?.finish())
    }

    /// At [`Observed::RuntimeReturn`]: where the frames that are about to be rebuilt will hold `undefined` in place
    /// of a value that was not kept.
    pub fn dead_slots(&self) -> &[u64] {
        self.code.simulation.as_ref().map_or(&[], |simulation| &simulation.dead_slots)
    }

    pub(super) fn note_dead_slots(&mut self, addresses: Vec<u64>) {
        if self.is_simulating() {
            self.simulation().dead_slots = addresses;
        }
    }

    /// What the latest [`Termination::Fault`] was, and at which instruction.
    pub fn fault(&self) -> Option<&str> {
        self.code.simulation.as_ref()?.fault.as_deref()
    }

    pub(super) fn simulated_stack_limit(&self) -> Option<u64> {
        let simulation = self.code.simulation.as_ref().filter(|simulation| simulation.is_on)?;
        Some(simulation.top() - Runtime::STACK_SIZE)
    }

    fn simulation(&mut self) -> &mut Simulation {
        self.code.simulation.as_mut().expect("the simulator is on")
    }

    fn run_until_rust(&mut self) -> Result<(), Fault> {
        while self.simulation().observer.is_some() {
            self.heap.wipe_next_cells();
            let simulator = &mut self.simulation().simulator;
            let pc = simulator.cpu.pc;
            let stop = simulator.run(1)?;
            if self.code.region().contains(&pc) {
                self.observe(Observed::Instruction(pc));
            }
            if stop == Stop::LeftCode {
                return Ok(());
            }
        }
        while let Simulation { profiler: Some(profiler), simulator, .. } = self.simulation() {
            if profiler.run(simulator)? == Stop::LeftCode {
                return Ok(());
            }
            platform::give_host_a_turn(SLICE);
            let mut profiler = self.simulation().profiler.take();
            if let Some((profiler, simulation)) = profiler.as_mut().zip(self.code.simulation.as_ref()) {
                profiler.prepare(self, &simulation.simulator.cpu, simulation.stack_words());
            }
            self.simulation().profiler = profiler;
        }
        while self.simulation().simulator.run(SLICE)? == Stop::Paused {
            platform::give_host_a_turn(SLICE);
        }
        Ok(())
    }

    #[inline]
    fn profile(&mut self, tell: impl FnOnce(&mut Profiler)) {
        if let Some(profiler) = &mut self.simulation().profiler {
            tell(profiler);
        }
    }

    fn note_runtime_return(&mut self, has_planned_transfer: bool) {
        let (effort, cut) = (self.heap.effort, self.roots.transfer.rsp.get());
        self.profile(|profiler| profiler.end_service(effort, has_planned_transfer.then_some(cut)));
    }

    /// `native` is the built-in, if the request is to call one.
    fn note_runtime_call(&mut self, request: Stub, native: Option<Gc<SharedFunction>>) {
        let (effort, refill_cost) = (self.heap.effort, self.simulation().refill_cost);
        self.profile(|profiler| match request {
            Stub::Runtime(RuntimeFunction::Refill) => profiler.begin_refill(refill_cost),
            _ => profiler.begin_service(native.map_or(Callee::Runtime(request), Callee::Function), effort),
        });
        match request {
            Stub::Runtime(RuntimeFunction::Refill) => self.simulation().refills += 1,
            _ => self.simulation().runtime_calls += 1,
        }
        self.observe(Observed::RuntimeCall(request));
    }

    fn observe(&mut self, observed: Observed) {
        let Some(mut observer) = self.simulation().observer.take() else { return };
        let Some(simulation) = &self.code.simulation else { return };
        if observer(self, observed, &simulation.simulator.cpu, simulation.stack_words()) {
            self.simulation().observer = Some(observer);
        }
    }

    /// Ends the script. The frames may be in any state, so they are dropped without being walked.
    #[cold]
    fn stop_at_fault(&mut self, pc: u64, cause: &str) -> Value {
        const WORDS_SEARCHED: usize = 64;
        // A stub has no source of its own, but its caller's return address is near the top of the stack.
        let stack = self.simulation().stack_words().iter().take(WORDS_SEARCHED).copied().collect::<Vec<_>>();
        let function = [pc + 1].into_iter().chain(stack).find_map(|word| Some((self.code_at(word)?, word)));
        let place = match (self.code_at(pc), self.stub_at(pc)) {
            (Some(code), _) => {
                let tier = code.kind.tier_name();
                format!(", at pc {} in the {tier} code of {}", pc - code.start, code.function.display_name())
            }
            (_, Some(code)) => format!(", at pc {} in {}", pc - code.start, code.stub),
            _ => String::new(),
        };
        self.simulation().fault = Some(format!("{cause}{place}"));
        let calls =
            function.map_or(Vec::new(), |(code, address)| code.stack_at((address - code.start) as usize));
        let _thrown = self.terminate_at(Termination::Fault, StackTrace(calls));
        Oddball::Transfer.value()
    }
}
