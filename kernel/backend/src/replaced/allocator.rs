//! Has a student's allocator place the values of one function.

use hir::Graph;
use oxc_index::{IndexVec, index_vec};
use parts::{Failure, Lifetime, Lifetimes, Placement, Replacement};

use crate::lir::Lir;
use crate::listing::mnemonic;
use crate::regalloc::{
    Access, Allocation, Breach, Class, Constraint, Interval, Machine, Piece, Point, Register, Rule, Unplaced,
    Virtual,
};

/// For each value, the reason for each of its pieces.
pub type Reasons = IndexVec<Virtual, Vec<String>>;

const LOADED: &str = "the engine's, for one instruction";
const LENT: &str = "the engine has borrowed its register";

/// One function, as the engine and the student each number its values.
struct Function<'a> {
    graph: &'a Graph,
    lir: &'a Lir,
    machine: &'a Machine,
    /// The values that need a place, by their ids.
    values: Vec<Virtual>,
    ids: IndexVec<Virtual, Option<usize>>,
}

/// Asks `allocator` for the places, checks them, and adds the reloads, slots and moves.
pub fn allocate(
    allocator: &Replacement,
    graph: &Graph,
    lir: &Lir,
    machine: &Machine,
) -> Result<(Allocation, Reasons), Failure> {
    let unplaced = Unplaced::new(&lir.program, machine);
    let intervals = unplaced.intervals();
    let mut values: Vec<Virtual> =
        intervals.indices().filter(|&it| !intervals[it].ranges.is_empty()).collect();
    values.sort_by_key(|&value| intervals[value].start());
    let mut ids = index_vec![None; intervals.len()];
    values.iter().enumerate().for_each(|(id, &value)| ids[value] = Some(id));
    let function = Function { graph, lir, machine, values, ids };

    let placements = allocator.allocate(&function.lifetimes(&unplaced))?;
    let mut given = index_vec![Vec::new(); intervals.len()];
    for (&value, placement) in function.values.iter().zip(&placements) {
        let pieces = placement.pieces.iter().map(|piece| function.piece(value, piece));
        given[value] = pieces.collect::<Result<_, _>>().map_err(|what| allocator.failure(what))?;
    }
    let allocation = unplaced.place(&given).map_err(|breach| allocator.failure(function.explain(breach)))?;

    let mut reasons = index_vec![Vec::new(); given.len()];
    for (&value, placement) in function.values.iter().zip(&placements) {
        let pieces = allocation.intervals[value].pieces.iter();
        reasons[value] = pieces.map(|piece| reason(piece, &given[value], placement)).collect();
    }
    Ok((allocation, reasons))
}

/// The student's reason for a piece, unless the engine has added it.
fn reason(piece: &Piece, given: &[Piece], placement: &Placement) -> String {
    let in_force = |at: Point| given.partition_point(|given| given.start <= at).saturating_sub(1);
    // A piece on the stack may have been made to start a little sooner.
    let candidates = [piece.start, Point::after(piece.start.instruction())].map(in_force);
    match candidates.into_iter().find(|&index| given[index].register == piece.register) {
        Some(index) => placement.pieces[index].why.clone(),
        None => if piece.register.is_some() { LOADED } else { LENT }.into(),
    }
}

fn names(registers: impl Iterator<Item = Register>) -> Vec<String> {
    registers.map(|register| register.to_string()).collect()
}

impl Function<'_> {
    fn registers(&self, class: Class) -> impl Iterator<Item = Register> {
        self.machine.allocatable.iter().copied().filter(move |register| register.class() == class)
    }

    fn name(&self, value: Virtual) -> String {
        self.lir.values[value].map_or("tmp".into(), |value| self.graph.label(value))
    }

    fn lifetimes(&self, unplaced: &Unplaced) -> Lifetimes {
        let program = &self.lir.program;
        let mut values: Vec<Lifetime> =
            self.values.iter().map(|&value| self.lifetime(unplaced, value)).collect();
        let phis = program.blocks.iter().flat_map(|block| &block.phis);
        let joined = phis.flat_map(|phi| phi.inputs.iter().map(|&input| (phi.output, input)));
        let overwritten = program.virtuals.iter_enumerated();
        let overwritten =
            overwritten.flat_map(|(value, it)| it.hints.into_iter().flatten().map(move |it| (value, it)));
        for (one, other) in joined.chain(overwritten) {
            if let Some((one, other)) = self.ids[one].zip(self.ids[other])
                && one != other
                && !values[one].hints.contains(&other)
            {
                values[one].hints.push(other);
                values[other].hints.push(one);
            }
        }
        let reserved = self.machine.allocatable.iter().flat_map(|&register| {
            unplaced.reserved(register).iter().map(move |range| parts::Reservation {
                register: register.to_string(),
                start: range.start.0,
                end: range.end.0,
            })
        });
        let blocks = program.blocks.iter().zip(&self.lir.blocks).map(|(block, origin)| parts::LaidBlock {
            name: origin.id.to_string(),
            start: block.start().0,
            end: block.end().0,
            predecessors: block.predecessors.iter().map(|block| block.index()).collect(),
            successors: block.successors.iter().map(|block| block.index()).collect(),
            phis: block.phis.iter().filter_map(|phi| self.ids[phi.output]).collect(),
            frequency: block.frequency.into(),
        });
        let instructions = program.instructions.iter_enumerated().map(|(index, it)| parts::LaidInstruction {
            at: Point::gap(index).0,
            mnemonic: mnemonic(self.graph, self.lir, index),
            is_call: it.is_call,
            operands: program.operands_of(index).iter().filter_map(|operand| self.mention(operand)).collect(),
        });
        Lifetimes {
            name: self.graph.name().into(),
            values,
            registers: names(self.registers(Class::General)),
            double_registers: names(self.registers(Class::Double)),
            calls: unplaced.calls().iter().map(|call| call.start.0).collect(),
            reserved: reserved.collect(),
            blocks: blocks.collect(),
            instructions: instructions.collect(),
        }
    }

    fn lifetime(&self, unplaced: &Unplaced, value: Virtual) -> Lifetime {
        let (program, interval): (_, &Interval) = (&self.lir.program, &unplaced.intervals()[value]);
        let (class, crosses_call) =
            (program.virtuals[value].class, unplaced.is_live_in(value, unplaced.calls()));
        let lasts =
            |&register: &Register| !crosses_call && !unplaced.is_live_in(value, unplaced.reserved(register));
        let uses = unplaced.uses(value).map(|(at, needs_register)| parts::Use {
            at: at.0,
            needs_register,
            frequency: program.blocks[unplaced.block_at(at)].frequency.into(),
        });
        Lifetime {
            id: self.ids[value].unwrap_or_default(),
            name: self.name(value),
            is_double: class == Class::Double,
            start: interval.start().0,
            end: interval.end().0,
            ranges: interval
                .ranges
                .iter()
                .map(|it| parts::Span { start: it.start.0, end: it.end.0 })
                .collect(),
            uses: uses.collect(),
            allowed: names(self.registers(class).filter(lasts)),
            crosses_call,
            has_home: program.home(value).is_some(),
            hints: Vec::new(),
        }
    }

    /// `None` for a temporary in a fixed register, which is only a reservation.
    fn mention(&self, operand: &crate::regalloc::Operand) -> Option<parts::Mention> {
        let access = match operand.access {
            Access::Read => "read",
            Access::ReadLate => "read-late",
            Access::Write => "write",
            Access::Temporary => "temporary",
        };
        let constraint = match operand.constraint {
            Constraint::Register => "register".into(),
            Constraint::Fixed(register) => register.to_string(),
            Constraint::RegisterOrMemory => "register-or-memory".into(),
            Constraint::Anywhere => "anywhere".into(),
            Constraint::Deopt => "deopt".into(),
        };
        Some(parts::Mention { value: self.ids[operand.value]?, access: access.into(), constraint })
    }

    fn piece(&self, value: Virtual, piece: &parts::Piece) -> Result<Piece, String> {
        let (start, class) = (Point(piece.from), self.lir.program.virtuals[value].class);
        let register = self.registers(class).find(|register| register.to_string() == piece.place);
        if register.is_some() || piece.place == Placement::STACK {
            return Ok(Piece { start, register });
        }
        Err(format!(
            "it put {} in `{}`. {} can be only on the `stack`, or in {}",
            self.described(value),
            piece.place.chars().take(40).collect::<String>(),
            if class == Class::Double { "A double" } else { "A value that is no double" },
            names(self.registers(class)).join(", ")
        ))
    }

    /// `i7 (Add, values[3])`
    fn described(&self, value: Virtual) -> String {
        let made_by =
            self.lir.values[value].map_or("the back end's own", |value| self.graph.op(value).name());
        format!("`{}` ({made_by}, `values[{}]`)", self.name(value), self.ids[value].unwrap_or_default())
    }

    fn explain(&self, Breach { value, at, rule }: Breach) -> String {
        let (value, index) = (self.described(value), at.instruction());
        let at = match index < self.lir.instructions.len_idx() {
            true => format!("{} (`{}`)", at.0, mnemonic(self.graph, self.lir, index)),
            false => at.0.to_string(),
        };
        match rule {
            Rule::Unplaced => {
                format!(
                    "{value} is defined at {at}, and has no place there. A value needs one from its start"
                )
            }
            Rule::OutOfOrder => {
                format!("{value} has a piece from {at} after one that starts later. Pieces must be in order")
            }
            Rule::EntersWithin(register) => format!(
                "{value} moves to {register} at {at}. A value can enter a register only where an instruction \
                 starts, at a multiple of 4"
            ),
            Rule::AcrossCall(register) => {
                format!(
                    "{value} is in {register} at {at}, and is needed afterwards. No register survives a call"
                )
            }
            Rule::Reserved(register) => format!(
                "{value} is in {register} at {at}, which has reserved it. No value can live in a register while an \
                 instruction insists on it"
            ),
            Rule::Shared(register, other) => format!(
                "{} and {value} are both in {register} at {at}. Values that are live at once cannot share a register",
                self.described(other)
            ),
            Rule::TooFewRegisters => format!("the instruction at {at} needs more registers than there are"),
        }
    }
}
