//! Random programs through the allocator and its checker, and the checker against spoiled allocations.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use x64::{R10, R15, RAX, RBX, RCX, RDI, RDX, RSI, XMM0, XMM1, XMM2, XMM3, XMM15};

use super::{
    Access, Block, BlockIndex, Class, Constraint, Fault, FaultKind, Location, Machine, Operand, Phi, Program,
    Register, Virtual, allocate, check,
};

const GENERAL: [Register; 6] = [
    Register::general(RAX),
    Register::general(RCX),
    Register::general(RDX),
    Register::general(RBX),
    Register::general(RSI),
    Register::general(RDI),
];
const DOUBLE: [Register; 4] =
    [Register::double(XMM0), Register::double(XMM1), Register::double(XMM2), Register::double(XMM3)];

/// Writes structured programs: branches, loops with several back edges, early exits, calls and phis.
struct Writer {
    random: TestRng,
    program: Program,
    /// The values whose definitions dominate this place.
    scope: Vec<Virtual>,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn class(&mut self) -> Class {
        if self.below(4) == 0 { Class::Double } else { Class::General }
    }

    fn pick(&mut self, class: Class) -> Virtual {
        let fits = |value: &&Virtual| self.program.virtuals[**value].class == class;
        let candidates: Vec<Virtual> = self.scope.iter().filter(fits).copied().collect();
        candidates[self.below(candidates.len())]
    }

    fn start_block(&mut self, predecessors: &[BlockIndex], frequency: f32) -> BlockIndex {
        let first = self.program.instructions.len_idx();
        let index = self.program.blocks.push(Block { span: first..first, ..Block::new(frequency) });
        predecessors.iter().for_each(|&from| self.link(from, index));
        self.program.end_instruction(false);
        index
    }

    fn link(&mut self, from: BlockIndex, to: BlockIndex) {
        self.program.blocks[from].successors.push(to);
        self.program.blocks[to].predecessors.push(from);
    }

    fn end_block(&mut self, branches: bool) -> BlockIndex {
        if branches {
            let value = self.pick(Class::General);
            self.program.operands.push(Operand {
                value,
                access: Access::Read,
                constraint: Constraint::Register,
            });
        }
        self.program.end_instruction(false);
        let index = self.program.blocks.last_idx();
        self.program.blocks[index].span.end = self.program.instructions.len_idx();
        index
    }

    fn instruction(&mut self) {
        let is_call = self.below(7) == 0;
        let mut fixed = vec![GENERAL[self.below(2)], GENERAL[2]];
        for _ in 0..self.below(3) {
            let class = self.class();
            let value = self.pick(class);
            let constraint = match self.below(6) {
                0 if class == Class::General => fixed.pop().map_or(Constraint::Anywhere, Constraint::Fixed),
                1 => Constraint::RegisterOrMemory,
                2 => Constraint::Anywhere,
                _ => Constraint::Register,
            };
            let is_late = !is_call && !matches!(constraint, Constraint::Fixed(_)) && self.below(3) == 0;
            let access = if is_late { Access::ReadLate } else { Access::Read };
            self.program.operands.push(Operand { value, access, constraint });
        }
        for _ in 0..self.below(3) * self.below(4) {
            let class = self.class();
            let (value, access) = (self.pick(class), [Access::Read, Access::ReadLate][self.below(2)]);
            self.program.operands.push(Operand { value, access, constraint: Constraint::Deopt });
        }
        if !is_call && self.below(5) == 0 {
            let value = self.program.add_virtual(Class::General, None);
            let constraint = [Constraint::Register, Constraint::Fixed(GENERAL[3])][self.below(2)];
            self.program.operands.push(Operand { value, access: Access::Temporary, constraint });
        }
        if self.below(5) != 0 {
            let class = self.class();
            let value = self.program.add_virtual(class, None);
            let result = if class == Class::General { GENERAL[0] } else { DOUBLE[0] };
            let constraint =
                if is_call || self.below(8) == 0 { Constraint::Fixed(result) } else { Constraint::Register };
            self.program.operands.push(Operand { value, access: Access::Write, constraint });
            self.scope.push(value);
        }
        self.program.end_instruction(is_call);
    }

    fn inputs(&mut self, classes: &[Class]) -> Vec<Virtual> {
        classes.iter().map(|&class| self.pick(class)).collect()
    }

    fn add_phis(&mut self, block: BlockIndex, classes: &[Class], edges: &[Vec<Virtual>]) {
        for (index, &class) in classes.iter().enumerate() {
            let output = self.program.add_virtual(class, None);
            let inputs = edges.iter().map(|edge| edge[index]).collect();
            self.program.blocks[block].phis.push(Phi { output, inputs });
            self.scope.push(output);
        }
    }

    /// One side of a branch, whose values go out of scope at its end. Gives its last block and the phis' inputs.
    fn side(
        &mut self,
        fork: BlockIndex,
        depth: usize,
        frequency: f32,
        classes: &[Class],
    ) -> (BlockIndex, Vec<Virtual>) {
        let outer = self.scope.len();
        self.start_block(&[fork], frequency);
        self.statements(depth, frequency);
        let inputs = self.inputs(classes);
        self.scope.truncate(outer);
        (self.end_block(false), inputs)
    }

    fn statements(&mut self, depth: usize, frequency: f32) {
        for _ in 0..self.below(7) {
            let classes: Vec<Class> = (0..self.below(6)).map(|_| self.class()).collect();
            match self.below(if depth == 0 { 6 } else { 10 }) {
                0 if self.below(3) == 0 => {
                    let (class, id) = (self.class(), self.program.virtuals.len() as u32);
                    let home = (Location::Constant(id), self.program.blocks.last_idx());
                    self.scope.push(self.program.add_virtual(class, Some(home)));
                }
                6 | 7 => {
                    let fork = self.end_block(true);
                    let [left, right] =
                        [(); 2].map(|()| self.side(fork, depth - 1, frequency / 2.0, &classes));
                    let merge = self.start_block(&[left.0, right.0], frequency);
                    self.add_phis(merge, &classes, &[left.1, right.1]);
                }
                8 => {
                    let fork = self.end_block(true);
                    self.side(fork, 0, frequency / 100.0, &[]);
                    self.start_block(&[fork], frequency);
                }
                9 => self.repeat(depth - 1, frequency, &classes),
                _ => self.instruction(),
            }
        }
    }

    fn repeat(&mut self, depth: usize, frequency: f32, classes: &[Class]) {
        let (initial, before) = (self.inputs(classes), self.end_block(false));
        let header = self.start_block(&[before], frequency * 8.0);
        self.add_phis(header, classes, &[initial]);
        for _ in 0..1 + self.below(2) {
            self.statements(0, frequency * 8.0);
            let fork = self.end_block(true);
            let (latch, inputs) = self.side(fork, depth, frequency * 8.0, classes);
            self.link(latch, header);
            for (phi, input) in self.program.blocks[header].phis.iter_mut().zip(inputs) {
                phi.inputs.push(input);
            }
            self.start_block(&[fork], frequency);
        }
    }
}

pub(super) fn random_program(seed: u64) -> Program {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat());
    let mut writer = Writer { random, program: Program::default(), scope: Vec::new() };
    writer.start_block(&[], 1.0);
    for (class, offset) in [(Class::General, 16), (Class::General, 24), (Class::Double, 32)] {
        writer.scope.push(writer.program.add_virtual(class, Some((Location::Frame(offset), Block::ENTRY))));
    }
    writer.statements(3, 1.0);
    writer.statements(1, 1.0);
    writer.end_block(false);
    writer.program
}

pub(super) fn machine() -> Machine {
    let allocatable = [&GENERAL[..], &DOUBLE[..]].concat();
    Machine { allocatable, scratch: Register::general(R10), double_scratch: Register::double(XMM15) }
}

#[test]
fn random_programs_are_allocated_correctly() {
    let count = std::env::var("CUTAWAY_ALLOCATIONS").map_or(400, |count| count.parse().unwrap());
    let mut spilled = 0;
    for seed in 0..count {
        let program = random_program(seed);
        let allocation = allocate(&program, &machine());
        check(&program, &machine(), &allocation).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        spilled += u64::from(allocation.slot_count > 0);
    }
    assert!(spilled > count / 2, "only {spilled} programs were short of registers");
}

#[test]
fn the_checker_notices_a_register_that_holds_another_value() {
    let mut spoiled = 0;
    for seed in 0..40 {
        let program = random_program(seed);
        let allocation = allocate(&program, &machine());
        // A phi may share a register with its input, and then either name would be right.
        let phis: Vec<Virtual> =
            program.blocks.iter().flat_map(|block| &block.phis).map(|phi| phi.output).collect();
        let is_plain_read = |&index: &usize| {
            let Operand { value, access, constraint } = program.operands[index];
            let is_free = !matches!(constraint, Constraint::Fixed(_))
                && allocation.locations[index].register().is_some();
            access == Access::Read && is_free && !phis.contains(&value)
        };
        for instruction in &program.instructions {
            let reads: Vec<usize> = instruction.operands.clone().filter(is_plain_read).collect();
            let [one, other, ..] = reads[..] else { continue };
            let values = [one, other].map(|index| program.operands[index].value);
            if values[0] != values[1]
                && program.virtuals[values[0]].class == program.virtuals[values[1]].class
            {
                let mut wrong = allocation.clone();
                wrong.locations[one] = allocation.locations[other];
                let fault = check(&program, &machine(), &wrong).unwrap_err();
                assert_eq!((fault.kind, fault.value), (FaultKind::NotThere, values[0]), "seed {seed}");
                spoiled += 1;
            }
        }
    }
    assert!(spoiled > 40, "{spoiled}");
}

#[test]
fn the_checker_notices_a_missing_move() {
    let (mut spoiled, mut noticed) = (0, 0);
    for seed in 0..40 {
        let program = random_program(seed);
        let allocation = allocate(&program, &machine());
        for index in (0..allocation.moves.len()).take(5) {
            let mut wrong = allocation.clone();
            wrong.moves.remove(index);
            spoiled += 1;
            noticed += usize::from(check(&program, &machine(), &wrong).is_err());
        }
    }
    // A few moves are harmless to lose, such as those into a phi that nothing reads.
    assert!(noticed * 3 > spoiled * 2, "{noticed} of {spoiled}");
}

#[test]
fn the_checker_names_the_rule_that_a_place_breaks() {
    let is_plain =
        |operand: &Operand| (operand.access, operand.constraint) == (Access::Read, Constraint::Register);
    let program = (0..).map(random_program).find(|program| program.operands.iter().any(is_plain)).unwrap();
    let index = program.operands.iter().position(is_plain).unwrap();
    let instruction = program.instructions.position(|it| it.operands.contains(&index)).unwrap();
    let value = program.operands[index].value;
    let foreign = match program.virtuals[value].class {
        Class::General => Register::general(R15),
        Class::Double => Register::double(XMM15),
    };
    for (location, kind) in [
        (Location::Slot(0), FaultKind::BreaksConstraint(Constraint::Register)),
        (Location::Register(foreign), FaultKind::NotAllocatable),
    ] {
        let mut wrong = allocate(&program, &machine());
        wrong.locations[index] = location;
        assert_eq!(check(&program, &machine(), &wrong), Err(Fault { instruction, value, location, kind }));
    }
}
