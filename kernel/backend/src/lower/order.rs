//! The order of the blocks on the allocator's line, and a guess at how often each runs.
//!
//! There is no profile of branches, so the guess comes from the shape of the graph: a loop repeats, a branch goes
//! either way, and a path that can only deoptimize or throw is hardly ever taken.

use hir::{BlockId, BlockMap, Graph, Op};

const TRIPS: f32 = 8.0;
const RARELY: f32 = 1.0 / 1024.0;

pub struct Order {
    pub blocks: Vec<BlockId>,
    pub frequency: BlockMap<f32>,
    /// Whether every path from the block deoptimizes or throws, while some other path does not.
    pub is_cold: BlockMap<bool>,
}

pub fn order(graph: &Graph) -> Order {
    let flow = graph.control_flow();
    let mut is_cold = BlockMap::new(graph, false);
    for &block in flow.order().iter().rev() {
        is_cold[block] = match graph.terminator(block).map(|last| graph.op(last)) {
            Some(Op::Return) => false,
            _ => graph.successors(block).iter().all(|&successor| is_cold[successor]),
        };
    }
    if is_cold[Graph::ENTRY] {
        is_cold = BlockMap::new(graph, false);
    }

    let mut frequency = BlockMap::new(graph, 0.0);
    frequency[Graph::ENTRY] = 1.0;
    for &block in flow.order() {
        if flow.is_loop_header(block) {
            frequency[block] = (frequency[block] * TRIPS).min(1e12);
        }
        let stays = |to| flow.loop_depth(to) >= flow.loop_depth(block);
        let share = |to, other| match (is_cold[to], is_cold[other], stays(to), stays(other)) {
            (true, false, _, true) => RARELY,
            (false, true, true, _) | (_, _, true, false) => 1.0,
            (_, _, false, true) => 1.0 / TRIPS,
            _ => 0.5,
        };
        match *graph.successors(block) {
            [to] if !flow.dominates(to, block) => frequency[to] += frequency[block],
            [one, other] => {
                frequency[one] += frequency[block] * share(one, other);
                frequency[other] += frequency[block] * share(other, one);
            }
            _ => {}
        }
    }

    // A cold dead end goes right after its branch. Further on, it would keep its values alive for longer.
    let is_dead_end =
        |block| is_cold[block] && graph.successors(block).is_empty() && graph.predecessors(block).len() == 1;
    let mut blocks = Vec::with_capacity(flow.order().len());
    for &block in flow.order().iter().filter(|&&block| !is_dead_end(block)) {
        blocks.push(block);
        blocks.extend(graph.successors(block).iter().filter(|&&successor| is_dead_end(successor)));
    }
    Order { blocks, frequency, is_cold }
}
