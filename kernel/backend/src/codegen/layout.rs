//! The order of the blocks in the code, which need not be the allocator's.
//!
//! - A block that would hold nothing but a jump is left out, and jumps to it go straight on.
//! - Blocks that can only deoptimize or throw go to the end, so that the rest is dense.
//! - A loop that tests at its top has that test moved to its bottom. One jump enters it, and each trip then
//!   takes one jump in place of two.

use crate::lir::{Lir, Op};
use crate::regalloc::{Allocation, Point};

pub(super) struct Layout {
    pub order: Vec<usize>,
    /// Where a jump to each block really goes.
    pub destination: Vec<usize>,
    /// Whether a loop jumps back to each block.
    pub is_loop_top: Vec<bool>,
}

pub(super) fn arrange(lir: &Lir, allocation: &Allocation) -> Layout {
    let blocks = &lir.program.blocks;
    let mut has_moves = vec![false; lir.instructions.len()];
    allocation.moves.iter().for_each(|(at, _)| has_moves[Point::instruction(*at)] = true);
    let is_empty = |index: usize| {
        let instructions = blocks[index].instructions.clone();
        index > 0
            && instructions.len() == 2
            && lir.instructions[instructions.end - 1].op == Op::Goto
            && !has_moves[instructions].contains(&true)
    };
    // Going backwards, a forward jump's target has been settled. A loop's header always stays.
    let mut destination: Vec<usize> = (0..blocks.len()).collect();
    let last_latch =
        |index: usize| blocks[index].predecessors.iter().copied().max().filter(|&last| last >= index);
    for index in (0..blocks.len()).rev().filter(|&index| is_empty(index) && last_latch(index).is_none()) {
        destination[index] = destination[blocks[index].successors[0]];
    }

    let mut places: Vec<(bool, usize, usize)> =
        (0..blocks.len()).map(|index| (lir.blocks[index].1, index, 0)).collect();
    for (header, block) in blocks.iter().enumerate() {
        let Some(latch) = last_latch(header).filter(|&latch| latch > header && destination[latch] == latch)
        else {
            continue;
        };
        if block.successors.len() == 2 && block.successors.iter().any(|&successor| successor > latch) {
            places[header] = (false, latch, 1);
        }
    }
    let mut order: Vec<usize> = (0..blocks.len()).filter(|&index| destination[index] == index).collect();
    order.sort_by_key(|&index| places[index]);

    let mut is_loop_top = vec![false; blocks.len()];
    for (header, block) in blocks.iter().enumerate().filter(|&(header, _)| last_latch(header).is_some()) {
        let inside = block
            .successors
            .iter()
            .map(|&successor| destination[successor])
            .filter(|&top| !lir.blocks[top].1);
        is_loop_top
            [inside.chain([header]).min_by_key(|&top| (top < header, places[top])).unwrap_or(header)] = true;
    }
    Layout { order, destination, is_loop_top }
}
