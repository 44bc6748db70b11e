//! Whole routines under the simulator: control flow, counts, patching and faults. These run on any host.

use strum::VariantArray;
use x64::simulator::{Access, AddressSpace, Cause, Fault, PAGE_SIZE, Simulator, Stop};
use x64::{Assembler, Cond, Mem, RAX, RBP, RBX, RCX, RSP, XMM0};

/// Where the outermost `ret` goes.
const EXIT: u64 = 0x10;

/// A page of read-only code, then a page of stack.
#[repr(align(4096))]
struct Pages([u8; 2 * PAGE_SIZE as usize]);

struct Rig {
    pages: Box<Pages>,
    start: u64,
    simulator: Simulator,
}

impl Rig {
    fn new(emit: impl FnOnce(&mut Assembler)) -> Rig {
        let mut pages = Box::new(Pages([0; _]));
        let start = pages.0.as_mut_ptr() as u64;
        let mut asm = Assembler::new(start);
        emit(&mut asm);
        let code = asm.finish().bytes;
        pages.0[..code.len()].copy_from_slice(&code);
        *pages.0.last_chunk_mut().unwrap() = EXIT.to_le_bytes();
        let allows =
            move |page, access| page == start + PAGE_SIZE || (page == start && access == Access::Read);
        // SAFETY: both pages live as long as the simulator.
        let space = unsafe { AddressSpace::new(allows) };
        let mut rig = Rig { pages, start, simulator: Simulator::new(start..start + PAGE_SIZE, space) };
        rig.rewind();
        rig
    }

    fn rewind(&mut self) {
        self.simulator.cpu.pc = self.start;
        self.simulator.cpu[RSP] = self.start + 2 * PAGE_SIZE - 8;
    }

    fn result(&mut self) -> u64 {
        assert_eq!(self.simulator.run(10_000), Ok(Stop::LeftCode));
        assert_eq!(self.simulator.cpu.pc, EXIT);
        self.simulator.cpu[RAX]
    }
}

fn sum_to_ten(asm: &mut Assembler) {
    asm.mov(RAX, 0);
    asm.mov(RCX, 10);
    let again = asm.here();
    asm.add(RAX, RCX);
    asm.dec(RCX);
    asm.jcc(Cond::NOT_ZERO, again);
    asm.ret();
}

#[test]
fn a_loop_is_counted_exactly() {
    let mut rig = Rig::new(sum_to_ten);
    assert_eq!(rig.result(), 55);
    assert_eq!(rig.simulator.executed, 33);
    let code = rig.start..rig.start + PAGE_SIZE;
    assert_eq!(rig.simulator.heat(code.clone()), [(0, 1), (5, 1), (10, 10), (13, 10), (16, 10), (18, 1)]);
    rig.simulator.clear_heat(rig.start + 5..code.end);
    assert_eq!(rig.simulator.heat(code), [(0, 1)]);
}

#[test]
fn a_run_can_pause_and_go_on() {
    let mut rig = Rig::new(sum_to_ten);
    assert_eq!(rig.simulator.run(3), Ok(Stop::Paused));
    assert_eq!((rig.simulator.cpu[RAX], rig.simulator.cpu.pc - rig.start), (10, 13));
    assert_eq!((rig.result(), rig.simulator.executed), (55, 33));
}

#[test]
fn calls_build_and_leave_frames() {
    let mut rig = Rig::new(|asm| {
        let (double, end) = (asm.label(), asm.label());
        asm.push(21);
        asm.call(double);
        asm.push(RAX);
        asm.lea_label(RBX, double);
        asm.call_indirect(RBX);
        asm.jmp(end);
        asm.bind(double);
        asm.push(RBP);
        asm.mov(RBP, RSP);
        asm.push(Mem::at(RBP, 16));
        asm.imul3(RAX, Mem::at(RBP, -8), 2);
        asm.leave();
        asm.ret_and_pop(8);
        asm.bind(end);
        asm.ret();
    });
    assert_eq!(rig.result(), 84);
}

#[test]
fn a_patch_takes_effect_once_it_is_announced_and_keeps_the_heat() {
    let mut rig = Rig::new(sum_to_ten);
    assert_eq!(rig.result(), 55);
    rig.pages.0[6] = 4;
    rig.rewind();
    assert_eq!(rig.result(), 55);
    rig.simulator.code_changed(rig.start + 6..rig.start + 7);
    rig.rewind();
    assert_eq!(rig.result(), 10);
    assert_eq!(rig.simulator.heat(rig.start + 5..rig.start + 6), [(0, 3)]);
}

fn fault_of(emit: impl FnOnce(&mut Assembler)) -> (u64, Cause) {
    let mut rig = Rig::new(emit);
    let Fault { pc, cause } = rig.simulator.run(100).unwrap_err();
    (pc - rig.start, cause)
}

#[test]
fn what_would_crash_is_a_fault_with_its_pc() {
    let (pc, cause) = fault_of(|asm| asm.emit(&[0x90, 0x0F, 0xA2]));
    assert_eq!((pc, cause.to_string().as_str()), (1, "unknown instruction `cpuid` (0f a2)"));
    assert_eq!(fault_of(|asm| asm.mov(RAX, Mem::at(RBX, 7))), (0, Cause::WildAddress(7, Access::Read)));
    assert_eq!(fault_of(|asm| asm.idiv(RBX)), (0, Cause::Division));
    assert_eq!(fault_of(Assembler::ud2), (0, Cause::Trap));
    assert!(matches!(fault_of(|asm| asm.xorpd(XMM0, Mem::at(RSP, -16))), (0, Cause::Misaligned(_))));

    let straddling = fault_of(|asm| {
        asm.mov(RAX, Mem::at(RSP, 0));
        asm.mov(RAX, Mem::at(RSP, 1));
    });
    assert!(matches!(straddling, (4, Cause::WildAddress(_, Access::Read))));
    let overwriting_code = fault_of(|asm| asm.inc(Mem::at(RSP, -5000)));
    assert!(matches!(overwriting_code, (0, Cause::WildAddress(_, Access::Write))));
}

#[test]
fn a_comparison_and_its_jump_do_together_what_they_do_step_by_step() {
    const OPERANDS: [u64; 7] = [0, 1, 3, u64::MAX, 1 << 31, 1 << 63, i64::MAX as u64];
    let setters: [fn(&mut Assembler); 4] = [
        |asm| asm.cmp(RBX, RCX),
        |asm| asm.add(RBX.dword(), RCX.dword()),
        |asm| asm.sub(RBX, RCX),
        |asm| asm.test(RBX, RCX),
    ];
    for (set_flags, &condition) in
        setters.iter().flat_map(|set| Cond::VARIANTS.iter().map(move |each| (set, each)))
    {
        let mut rig = Rig::new(|asm| {
            let taken = asm.label();
            set_flags(asm);
            asm.jcc(condition, taken);
            asm.mov(RAX, 1);
            asm.bind(taken);
            asm.ret();
        });
        for (left, right) in OPERANDS.into_iter().flat_map(|left| OPERANDS.map(|right| (left, right))) {
            let [at_once, in_steps] = [100, 1].map(|limit| {
                rig.rewind();
                let Simulator { cpu, executed, .. } = &mut rig.simulator;
                (cpu[RAX], cpu[RBX], cpu[RCX], *executed) = (0, left, right, 0);
                while rig.simulator.run(limit) == Ok(Stop::Paused) {}
                (rig.simulator.cpu.clone(), rig.simulator.executed)
            });
            assert_eq!(at_once, in_steps, "{condition:?} of {left:#x} and {right:#x}");
            assert_eq!(at_once.0[RAX] == 0, at_once.0.flags.satisfy(condition));
        }
    }
}

#[test]
fn a_patched_jump_is_not_carried_out_by_the_comparison_before_it() {
    let mut rig = Rig::new(|asm| {
        let end = asm.label();
        asm.mov(RAX, 1);
        asm.cmp(RAX, 1);
        asm.jcc_short(Cond::Equal, end);
        asm.mov(RAX, 2);
        asm.bind(end);
        asm.ret();
    });
    assert_eq!(rig.result(), 1);
    rig.pages.0[9..11].copy_from_slice(&[0x66, 0x90]);
    rig.simulator.code_changed(rig.start + 9..rig.start + 11);
    rig.rewind();
    assert_eq!(rig.result(), 2);
    assert_eq!(rig.simulator.heat(rig.start..rig.start + 17), [(0, 2), (5, 2), (9, 2), (11, 1), (16, 2)]);
}

#[test]
fn counts_outlast_the_entries_of_code_that_is_overwritten_again_and_again() {
    const ROUNDS: u64 = 400;
    let mut rig = Rig::new(|asm| asm.emit(&[&[0x90; 100][..], &[0xC3]].concat()));
    for round in 0..ROUNDS {
        // The first instruction changes its length, so the whole run is made anew.
        rig.pages.0[0] = if round % 2 == 0 { 0x66 } else { 0x90 };
        rig.simulator.code_changed(rig.start..rig.start + 101);
        rig.rewind();
        rig.result();
    }
    assert_eq!(rig.simulator.heat(rig.start..rig.start + 3), [(0, ROUNDS), (1, ROUNDS / 2), (2, ROUNDS)]);
    let heat = rig.simulator.heat(rig.start..rig.start + PAGE_SIZE);
    assert_eq!(heat.iter().map(|&(_, count)| count).sum::<u64>(), rig.simulator.executed);
}
