//! An independent proof that an allocation is right. It looks at no interval, only at the program, the
//! operands' locations and the moves.
//!
//! It runs the code on names in place of values, tracking which virtual registers each location is sure to hold:
//!
//! - An instruction's output is then in its location, and nowhere else.
//! - A move copies the names; a call forgets those in registers.
//! - On an edge, a phi is wherever its input is.
//! - Where paths meet, only what holds on all of them is kept. Loops are run until nothing changes.
//!
//! Every operand that is read must be among the names of its location.

use std::collections::{BTreeSet, VecDeque};

use super::{Access, Allocation, Constraint, Location, Move, Point, Program, Register, Virtual};

/// Pairs of a location and a value that it is sure to hold.
#[derive(Clone, PartialEq)]
struct Contents(BTreeSet<(Location, Virtual)>);

impl Contents {
    fn at(&self, location: Location) -> Vec<Virtual> {
        self.0.range((location, Virtual(0))..=(location, Virtual(u32::MAX))).map(|pair| pair.1).collect()
    }

    fn set(&mut self, location: Location, values: &[Virtual]) {
        for old in self.at(location) {
            self.0.remove(&(location, old));
        }
        self.0.extend(values.iter().map(|&value| (location, value)));
    }

    fn run(&mut self, moves: &[(Point, Move)]) {
        for (_, copy) in moves {
            let values = self.at(copy.from);
            if copy.from.register().is_none() {
                self.set(Location::Register(Register::SCRATCH), &[]);
            }
            self.set(copy.to, &values);
        }
    }
}

/// Says what is wrong with `allocation`, if anything is.
pub fn check(program: &Program, allocation: &Allocation) -> Result<(), String> {
    let is_read_only = |location| matches!(location, Location::Frame(_) | Location::Constant(_));
    if let Some((at, copy)) = allocation.moves.iter().find(|(_, copy)| is_read_only(copy.to)) {
        return Err(format!("a move at instruction {} overwrites {}", at.instruction(), copy.to));
    }
    let values = (0..program.virtuals.len() as u32).map(Virtual);
    let mut on_entry = vec![None; program.blocks.len()];
    on_entry[0] = Some(Contents(values.filter_map(|value| Some((program.home(value)?, value))).collect()));
    let mut pending = VecDeque::from([0]);
    // What is known only ever shrinks, so a fault that shows early would still be there at the end.
    while let Some(index) = pending.pop_front() {
        let block = &program.blocks[index];
        let Some(mut contents) = on_entry[index].clone() else { continue };
        for instruction in block.instructions.clone() {
            let [before, after] = allocation.moves_around(instruction);
            contents.run(before);
            execute(program, allocation, instruction, &mut contents)
                .map_err(|fault| format!("instruction {instruction}: {fault}"))?;
            contents.run(after);
        }
        for &successor in &block.successors {
            let mut arriving = cross_edge(program, index, successor, &contents);
            if let Some(known) = &on_entry[successor] {
                arriving.0.retain(|pair| known.0.contains(pair));
            }
            if on_entry[successor].as_ref() != Some(&arriving) {
                on_entry[successor] = Some(arriving);
                if !pending.contains(&successor) {
                    pending.push_back(successor);
                }
            }
        }
    }
    Ok(())
}

fn cross_edge(program: &Program, from: usize, to: usize, contents: &Contents) -> Contents {
    let block = &program.blocks[to];
    let mut arriving = contents.clone();
    arriving.0.retain(|(_, value)| block.phis.iter().all(|phi| phi.output != *value));
    for (edge, _) in block.predecessors.iter().enumerate().filter(|(_, predecessor)| **predecessor == from) {
        for phi in &block.phis {
            let holders = contents.0.iter().filter(|(_, value)| *value == phi.inputs[edge]);
            arriving.0.extend(holders.map(|(location, _)| (*location, phi.output)));
        }
    }
    arriving
}

fn execute(
    program: &Program,
    allocation: &Allocation,
    index: usize,
    contents: &mut Contents,
) -> Result<(), String> {
    let instruction = &program.instructions[index];
    let operands =
        || program.operands_of(index).iter().zip(&allocation.locations[instruction.operands.clone()]);
    let with = |access| operands().filter(move |(operand, _)| operand.access == access);

    for (operand, &location) in operands() {
        let class = program.virtuals[operand.value.index()].class;
        let is_allowed = match (operand.constraint, location.register()) {
            (Constraint::Fixed(wanted), register) => register == Some(wanted),
            (_, Some(register)) => register.class() == class,
            (constraint, None) => constraint != Constraint::Register,
        };
        if !is_allowed {
            return Err(format!(
                "{:?} is in {location}, but must be {:?}",
                operand.value, operand.constraint
            ));
        }
    }
    let read = |access, contents: &Contents| match with(access)
        .find(|(operand, location)| !contents.0.contains(&(**location, operand.value)))
    {
        Some((operand, location)) => Err(format!("{:?} is not in {location}", operand.value)),
        None => Ok(()),
    };

    for (_, &location) in with(Access::Temporary) {
        if with(Access::Temporary).filter(|(_, other)| **other == location).count() > 1 {
            return Err(format!("two temporaries are in {location}"));
        }
        contents.set(location, &[]);
    }
    read(Access::Read, contents)?;
    read(Access::ReadLate, contents)?;
    if instruction.is_call {
        contents.0.retain(|(location, _)| location.register().is_none());
    }
    for (operand, &location) in with(Access::Write) {
        let is_taken = with(Access::Temporary).any(|(_, other)| *other == location);
        if is_taken && operand.constraint == Constraint::Register {
            return Err(format!("the output and a temporary are both in {location}"));
        }
        contents.0.retain(|(_, value)| *value != operand.value);
        contents.set(location, &[operand.value]);
    }
    read(Access::ReadLate, contents)
}
