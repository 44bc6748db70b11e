//! The vocabulary of instruction selection. An instruction is put together by naming its operands one by one,
//! each with where it may be, and then calling `emit`.

use hir::{Representation, ValueId};

use super::{Lowering, constant_word};
use crate::lir::{Input, Instruction, Op, OperandIndex, Word};
use crate::regalloc::{Access, Block, BlockIndex, Class, Constraint, Location, Operand, Register, Virtual};

impl Lowering<'_> {
    pub(super) fn class_of(&self, value: ValueId) -> Class {
        if self.graph.representation(value) == Representation::Double {
            Class::Double
        } else {
            Class::General
        }
    }

    fn new_virtual(
        &mut self,
        class: Class,
        home: Option<(Location, BlockIndex)>,
        value: Option<ValueId>,
    ) -> Virtual {
        self.lir.values.push(value);
        self.lir.program.add_virtual(class, home)
    }

    /// A virtual register for something that no SSA value stands for.
    pub(super) fn scratch_virtual(&mut self) -> Virtual {
        self.new_virtual(Class::General, None, None)
    }

    pub(super) fn constant(&self, value: ValueId) -> Option<Word> {
        constant_word(self.graph, self.table, value)
    }

    /// A constant has one virtual register for each nest of loops, so that it can be loaded before them, and
    /// elsewhere one for each block. It is never spilled: it is made again.
    pub(super) fn constant_virtual(&mut self, word: Word, class: Class, value: Option<ValueId>) -> Virtual {
        let key = (word, class == Class::Double, self.constant_scope);
        if let Some(&known) = self.constants.get(&key) {
            return known;
        }
        let home = (Location::Constant(self.lir.constants.len() as u32), self.constant_scope);
        self.lir.constants.push(word);
        let new = self.new_virtual(class, Some(home), value);
        self.constants.insert(key, new);
        new
    }

    pub(super) fn virtual_of(&mut self, value: ValueId) -> Virtual {
        if let Some(known) = self.virtuals[value] {
            return known;
        }
        if let Some(word) = self.constant(value) {
            return self.constant_virtual(word, self.class_of(value), Some(value));
        }
        let home = super::frame_home(self.graph, value).map(|offset| (Location::Frame(offset), Block::ENTRY));
        let new = self.new_virtual(self.class_of(value), home, Some(value));
        *self.virtuals[value].insert(new)
    }

    pub(super) fn operand(&mut self, value: Virtual, access: Access, constraint: Constraint) -> OperandIndex {
        let program = &mut self.lir.program;
        let first = program.instructions.last().map_or(0, |last| last.operands.end);
        program.operands.push(Operand { value, access, constraint });
        (program.operands.len() - 1 - first) as OperandIndex
    }

    pub(super) fn read_as(&mut self, value: ValueId, access: Access, constraint: Constraint) -> Input {
        let value = self.virtual_of(value);
        Input::Operand(self.operand(value, access, constraint))
    }

    /// In a register, which the output may reuse.
    pub(super) fn register(&mut self, value: ValueId) -> Input {
        self.read_as(value, Access::Read, Constraint::Register)
    }

    /// In a register other than the output's.
    pub(super) fn late_register(&mut self, value: ValueId) -> Input {
        self.read_as(value, Access::ReadLate, Constraint::Register)
    }

    pub(super) fn fixed(&mut self, value: ValueId, register: x64::Reg) -> Input {
        self.read_as(value, Access::Read, Constraint::Fixed(Register::general(register)))
    }

    /// An immediate if it can be one; else as `constraint` says.
    pub(super) fn constant_or(&mut self, value: ValueId, access: Access, constraint: Constraint) -> Input {
        match self.constant(value) {
            Some(word) if self.class_of(value) == Class::General => Input::Constant(word),
            _ => self.read_as(value, access, constraint),
        }
    }

    /// An immediate, a folded load, a stack slot or a register.
    pub(super) fn any(&mut self, value: ValueId, access: Access) -> Input {
        if self.plan.is_absorbed(value) {
            self.lir.folded[value.index()] = true;
            return self.address_of(value, access);
        }
        self.constant_or(value, access, Constraint::RegisterOrMemory)
    }

    pub(super) fn temporary(&mut self, class: Class, constraint: Constraint) {
        let value = self.new_virtual(class, None, None);
        self.draft.temporary = Some(self.operand(value, Access::Temporary, constraint));
    }

    pub(super) fn output(&mut self, value: Virtual, constraint: Constraint) {
        self.draft.output = Some(self.operand(value, Access::Write, constraint));
    }

    /// Makes `value` the output, with a wish for the register of one of the `like` inputs.
    pub(super) fn result(&mut self, value: ValueId, like: &[ValueId]) {
        let output = self.virtual_of(value);
        for (index, &input) in like.iter().enumerate() {
            let hint = self.virtuals[input].filter(|_| self.class_of(input) == self.class_of(value));
            self.lir.program.virtuals[output].hints[index] = hint;
        }
        self.output(output, Constraint::Register);
    }

    /// If `guard` can deoptimize, keeps the values of its state alive. `access` says of each whether the
    /// instruction may still fail after it has written its output.
    pub(super) fn keep_state(&mut self, guard: ValueId, access: impl Fn(ValueId) -> Access) {
        let Some(simulate) = self.plan.states[guard] else { return };
        let (latest, mut inputs) = std::mem::take(&mut self.state);
        if latest != Some(simulate) {
            inputs = self.graph.state_inputs(simulate);
            inputs.retain(|&input| {
                self.graph.role(input) != hir::Role::Input
                    || matches!(self.graph.op(input), hir::Op::NewTarget | hir::Op::SavedFrame)
            });
            inputs.sort_unstable();
            inputs.dedup();
        }
        self.draft.state = Some(simulate);
        // A call's own result is in its state, but does not exist yet.
        for &input in inputs.iter().filter(|&&input| input != guard) {
            self.read_as(input, access(input), Constraint::Deopt);
        }
        self.state = (Some(simulate), inputs);
    }

    /// Finishes the instruction whose operands have just been named.
    pub(super) fn emit(&mut self, op: Op, inputs: impl IntoIterator<Item = Input>) {
        let next = Instruction::new(self.draft.value);
        let draft = std::mem::replace(&mut self.draft, next);
        self.lir.instructions.push(Instruction { op, inputs: inputs.into_iter().collect(), ..draft });
        self.lir.program.end_instruction(matches!(op, Op::Call(_)));
    }

    /// The usual case: an instruction that gives `value`, and checks whatever it checks before writing that.
    pub(super) fn emit_for(
        &mut self,
        value: ValueId,
        op: Op,
        inputs: impl IntoIterator<Item = Input>,
        state: Access,
    ) {
        self.keep_state(value, |_| state);
        let operands = self.graph.operands(value);
        self.result(value, &operands[..operands.len().min(1)]);
        self.emit(op, inputs);
    }
}
