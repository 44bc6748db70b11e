//! Lowering: selects instructions for the SSA graph, and says where each may have its operands.
//!
//! This file has the walk and the vocabulary. The choices are in `arithmetic.rs`, `memory.rs`,
//! `condition.rs` and `call.rs`.

mod arithmetic;
mod call;
mod condition;
mod memory;
mod order;
mod plan;

use hir::{BlockId, BlockMap, Constant, Graph, Representation, ValueId, ValueMap};
use runtime::layout::frame;
use runtime::{CompilationTable, Root, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::lir::{Input, Instruction, Lir, Op, OperandIndex, Word};
use crate::regalloc::{Access, Block, Class, Constraint, Location, Operand, Phi, Virtual};
use plan::Plan;

struct Lowering<'a> {
    graph: &'a Graph,
    table: &'a CompilationTable,
    plan: Plan,
    lir: Lir,
    virtuals: ValueMap<Option<Virtual>>,
    /// The constants that have a virtual register, by the block from whose start they are live.
    constants: FxHashMap<(Word, bool, usize), Virtual>,
    /// That block for the current one: itself, or the one before the outermost loop around it.
    constant_scope: usize,
    /// The latest state that was used, and the values that it keeps alive.
    state: (Option<ValueId>, Vec<ValueId>),
    /// The instruction that is being put together.
    draft: Instruction,
}

pub fn lower(graph: &Graph, table: &CompilationTable) -> Lir {
    let (order, flow) = (order::order(graph), graph.control_flow());
    let mut lowering = Lowering {
        graph,
        table,
        plan: Plan::new(graph),
        lir: Lir { folded: vec![false; graph.value_limit()], ..Lir::default() },
        virtuals: ValueMap::new(graph, None),
        constants: FxHashMap::default(),
        constant_scope: 0,
        state: (None, Vec::new()),
        draft: Instruction::new(None),
    };
    let mut indices = BlockMap::new(graph, 0);
    order.blocks.iter().enumerate().for_each(|(index, &block)| indices[block] = index);
    let indices_of = |blocks: &[BlockId]| blocks.iter().map(|&block| indices[block]).collect();
    lowering.lir.program.blocks.extend(order.blocks.iter().map(|&block| Block {
        predecessors: indices_of(graph.predecessors(block)),
        successors: indices_of(graph.successors(block)),
        frequency: order.frequency[block],
        ..Block::default()
    }));
    for &block in &order.blocks {
        let before_loops = flow.loops_around(block).last().and_then(|header| flow.dominator(header));
        lowering.constant_scope = indices[before_loops.unwrap_or(block)];
        let first = lowering.lir.instructions.len();
        lowering.block(block, &indices);
        lowering.lir.program.blocks[indices[block]].instructions = first..lowering.lir.instructions.len();
        lowering.lir.blocks.push((block, order.is_cold[block]));
    }
    lowering.lir
}

/// Where a value can be found without any instruction having put it there.
pub fn frame_home(graph: &Graph, value: ValueId) -> Option<i32> {
    match graph.op(value) {
        hir::Op::Parameter(index) => Some(frame::argument(index)),
        hir::Op::Receiver => Some(frame::RECEIVER),
        hir::Op::ThisFunction => Some(frame::FUNCTION),
        hir::Op::OsrValue(local) => Some(frame::slot(local)),
        _ => None,
    }
}

/// The bits of a value that is a constant, in its representation.
pub fn constant_word(graph: &Graph, table: &CompilationTable, value: ValueId) -> Option<Word> {
    Some(match graph.as_constant(value)? {
        Constant::Number(bits) => match (graph.representation(value), graph.as_int32(value)) {
            (Representation::Double, _) => Word::Bits(bits),
            (Representation::Tagged, Some(small)) => Word::smi(small),
            (Representation::Tagged, None) => Word::Number(bits),
            _ => Word::Bits(u64::from(f64::from_bits(bits) as i64 as u32)),
        },
        Constant::Boolean(true) => Word::Root(Root::True),
        Constant::Boolean(false) => Word::Root(Root::False),
        Constant::Undefined => Word::Root(Root::Undefined),
        Constant::Null => Word::Root(Root::Null),
        Constant::Hole => Word::Root(Root::Hole),
        Constant::Object(object) => Word::Object(table.objects[object.index()]),
    })
}

impl Word {
    pub fn smi(number: i32) -> Word {
        Word::Bits(Value::smi(number).bits())
    }
}

impl Instruction {
    fn new(value: Option<ValueId>) -> Instruction {
        let inputs = SmallVec::new();
        Instruction {
            op: Op::Label,
            value,
            inputs,
            temporary: None,
            output: None,
            state: None,
            inner_guard: None,
        }
    }
}

impl Lowering<'_> {
    fn block(&mut self, block: BlockId, indices: &BlockMap<usize>) {
        let graph = self.graph;
        self.draft.value = None;
        self.emit(Op::Label, []);
        if block == Graph::ENTRY {
            // The caller left it in a register, so it is taken before anything else can use that.
            for value in graph.walk(block).filter(|&value| graph.op(value) == hir::Op::NewTarget) {
                self.draft.value = Some(value);
                self.new_target(value);
            }
        }
        for value in graph.walk(block) {
            if self.plan.is_emitted(value) {
                self.draft.value = Some(value);
                self.select(value);
            }
        }
        // A phi's inputs are found at the end of each predecessor, since constants have their scopes.
        for &successor in graph.successors(block) {
            let edge =
                graph.predecessors(successor).iter().position(|&from| from == block).unwrap_or_default();
            let phis = graph.walk(successor).take_while(|&value| graph.op(value) == hir::Op::Phi);
            let phis: Vec<ValueId> = phis.filter(|&phi| self.plan.is_emitted(phi)).collect();
            for (number, phi) in phis.into_iter().enumerate() {
                let (output, input) = (self.virtual_of(phi), self.virtual_of(graph.operand(phi, edge)));
                let target = &mut self.lir.program.blocks[indices[successor]];
                if target.phis.len() == number {
                    target.phis.push(Phi { output, inputs: vec![output; target.predecessors.len()] });
                }
                target.phis[number].inputs[edge] = input;
            }
        }
    }

    fn class_of(&self, value: ValueId) -> Class {
        if self.graph.representation(value) == Representation::Double {
            Class::Double
        } else {
            Class::General
        }
    }

    fn new_virtual(
        &mut self,
        class: Class,
        home: Option<(Location, usize)>,
        value: Option<ValueId>,
    ) -> Virtual {
        self.lir.values.push(value);
        self.lir.program.add_virtual(class, home)
    }

    /// A virtual register for something that no SSA value stands for.
    fn scratch_virtual(&mut self) -> Virtual {
        self.new_virtual(Class::General, None, None)
    }

    fn constant(&self, value: ValueId) -> Option<Word> {
        constant_word(self.graph, self.table, value)
    }

    /// A constant has one virtual register for each nest of loops, so that it can be loaded before them, and
    /// elsewhere one for each block. It is never spilled: it is made again.
    fn constant_virtual(&mut self, word: Word, class: Class, value: Option<ValueId>) -> Virtual {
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

    fn virtual_of(&mut self, value: ValueId) -> Virtual {
        if let Some(known) = self.virtuals[value] {
            return known;
        }
        if let Some(word) = self.constant(value) {
            return self.constant_virtual(word, self.class_of(value), Some(value));
        }
        let home = frame_home(self.graph, value).map(|offset| (Location::Frame(offset), 0));
        let new = self.new_virtual(self.class_of(value), home, Some(value));
        *self.virtuals[value].insert(new)
    }

    fn operand(&mut self, value: Virtual, access: Access, constraint: Constraint) -> OperandIndex {
        let program = &mut self.lir.program;
        let first = program.instructions.last().map_or(0, |last| last.operands.end);
        program.operands.push(Operand { value, access, constraint });
        (program.operands.len() - 1 - first) as OperandIndex
    }

    fn read_as(&mut self, value: ValueId, access: Access, constraint: Constraint) -> Input {
        let value = self.virtual_of(value);
        Input::Operand(self.operand(value, access, constraint))
    }

    /// In a register, which the output may reuse.
    fn register(&mut self, value: ValueId) -> Input {
        self.read_as(value, Access::Read, Constraint::Register)
    }

    /// In a register other than the output's.
    fn late_register(&mut self, value: ValueId) -> Input {
        self.read_as(value, Access::ReadLate, Constraint::Register)
    }

    fn fixed(&mut self, value: ValueId, register: x64::Reg) -> Input {
        self.read_as(value, Access::Read, Constraint::Fixed(crate::regalloc::Register::general(register)))
    }

    /// An immediate if it can be one; else as `constraint` says.
    fn constant_or(&mut self, value: ValueId, access: Access, constraint: Constraint) -> Input {
        match self.constant(value) {
            Some(word) if self.class_of(value) == Class::General => Input::Constant(word),
            _ => self.read_as(value, access, constraint),
        }
    }

    /// An immediate, a folded load, a stack slot or a register.
    fn any(&mut self, value: ValueId, access: Access) -> Input {
        if self.plan.is_absorbed(value) {
            self.lir.folded[value.index()] = true;
            return self.address_of(value, access);
        }
        self.constant_or(value, access, Constraint::RegisterOrMemory)
    }

    fn temporary(&mut self, class: Class, constraint: Constraint) {
        let value = self.new_virtual(class, None, None);
        self.draft.temporary = Some(self.operand(value, Access::Temporary, constraint));
    }

    fn output(&mut self, value: Virtual, constraint: Constraint) {
        self.draft.output = Some(self.operand(value, Access::Write, constraint));
    }

    /// Makes `value` the output, with a wish for the register of one of the `like` inputs.
    fn result(&mut self, value: ValueId, like: &[ValueId]) {
        let output = self.virtual_of(value);
        for (index, &input) in like.iter().enumerate() {
            let hint = self.virtuals[input].filter(|_| self.class_of(input) == self.class_of(value));
            self.lir.program.virtuals[output.index()].hints[index] = hint;
        }
        self.output(output, Constraint::Register);
    }

    /// If `guard` can deoptimize, keeps the values of its state alive. `access` says of each whether the
    /// instruction may still fail after it has written its output.
    fn keep_state(&mut self, guard: ValueId, access: impl Fn(ValueId) -> Access) {
        let Some(simulate) = self.plan.states[guard] else { return };
        let (latest, mut inputs) = std::mem::take(&mut self.state);
        if latest != Some(simulate) {
            inputs = self.graph.state_inputs(simulate);
            inputs.retain(|&input| {
                self.graph.role(input) != hir::Role::Input || self.graph.op(input) == hir::Op::NewTarget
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
    fn emit(&mut self, op: Op, inputs: impl IntoIterator<Item = Input>) {
        let next = Instruction::new(self.draft.value);
        let draft = std::mem::replace(&mut self.draft, next);
        self.lir.instructions.push(Instruction { op, inputs: inputs.into_iter().collect(), ..draft });
        self.lir.program.end_instruction(matches!(op, Op::Call(_)));
    }

    /// The usual case: an instruction that gives `value`, and checks whatever it checks before writing that.
    fn emit_for(&mut self, value: ValueId, op: Op, inputs: impl IntoIterator<Item = Input>, state: Access) {
        self.keep_state(value, |_| state);
        let operands = self.graph.operands(value);
        self.result(value, &operands[..operands.len().min(1)]);
        self.emit(op, inputs);
    }

    fn select(&mut self, value: ValueId) {
        use hir::Op::*;
        match self.graph.op(value) {
            Constant(_) | Parameter(_) | Receiver | ThisFunction | NewTarget | OsrValue(_) | Phi => {}
            Simulate(_) | EnterInlined(_) | ArgumentsObject(_) | RestArray(_) | VirtualObject
            | CapturedObject(_) => {}

            Add | Sub | Mul | Div | Mod | BitAnd | BitOr | BitXor | Shl | Sar | Shr | MathImul
            | MathClz32 | MathAbs | MathMin | MathMax | MathFloor | MathCeil | MathRound | MathTrunc
            | MathSqrt | MathFround | MathCall(_) => self.arithmetic(value),
            Change(_) | ForceRepresentation => self.change(value),

            Compare(..) | CompareObjectEq | CompareMap(_) | Is(_) | IsPlainArray | IsClosureOf(_)
            | HasInPrototypeChain | ToBoolean(_) | Not => self.materialize(value),
            CheckMaps(_) | CheckType(_) | CheckValue(_) | CheckClosureOf(_) | CheckInternalized
            | BoundsCheck | Check(_) => self.guard(value),

            LoadField(_) | LoadMap | LoadCell(_) | FunctionContext | OuterContext | LoadContextSlot(_)
            | ArrayLength | Elements | ElementsCapacity | TypedArrayLength | TypedArrayData
            | LoadKeyed(..) | StringLength => self.load(value),
            StoreField(_) | StoreCell(_) | StoreContextSlot(_) | StoreArrayLength | StoreKeyed(_)
            | StoreHole(_) => {
                self.store(value);
            }
            AddField(field, shape) => self.add_field(value, field, shape),
            Allocate(what) => self.allocate(value, what),
            MaybeGrowElements(_)
            | TransitionElementsKind(..)
            | StringCharCodeAt
            | StringFromCharCode
            | ArgumentsLength
            | AccessArgumentsAt => self.special_access(value),

            CallFunction | InvokeFunction(_) | CallNew | CallStub(_) | ApplyArguments => self.call(value),
            StackCheck => self.emit(Op::Poll, []),
            Goto => self.emit(Op::Goto, []),
            Branch => self.branch(value),
            Return => {
                let result = self.fixed(self.graph.operand(value, 0), x64::RAX);
                self.emit(Op::Return, [result]);
            }
            Deoptimize(reason) => {
                self.keep_state(value, |_| Access::Read);
                for &subject in crate::subjects(self.graph, value) {
                    self.constant_or(subject, Access::Read, Constraint::Deopt);
                }
                self.emit(Op::Deoptimize(reason), []);
            }
            AbnormalExit => self.emit(Op::Unreachable, []),
        }
    }
}
