//! Linear scan again, on the very input that it had, and this time with a log.

use std::fmt;

use hir::Graph;
use oxc_index::IndexVec;

use crate::lir::Lir;
use crate::listing::Lister;
use crate::regalloc::{self, Allocation, Machine, Virtual, log::Log};

/// What linear scan was given.
pub struct ScanInput {
    pub(crate) lir: Lir,
    pub(crate) machine: Machine,
}

impl fmt::Debug for ScanInput {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("ScanInput").finish_non_exhaustive()
    }
}

/// One allocation, with the decisions that led to it.
pub struct Sweep {
    /// The decisions.
    pub log: Log,
    /// What came of them.
    pub allocation: Allocation,
    /// The registers that there were to give.
    pub machine: Machine,
    /// What each value is called.
    pub names: IndexVec<Virtual, String>,
    /// The instructions, with those names for operands.
    pub instructions: Vec<String>,
}

impl ScanInput {
    /// Allocates again. `graph` must be the one that was compiled, and its table must still be alive.
    pub fn sweep(&self, graph: &Graph) -> Sweep {
        let (lir, mut log) = (&self.lir, Log::default());
        let allocation = regalloc::allocate_with(&lir.program, &self.machine, Some(&mut log));
        let lister =
            Lister { graph, lir, allocation: &allocation, reasons: &Default::default(), inherited_slots: 0 };
        let names: IndexVec<Virtual, String> =
            lir.program.virtuals.indices().map(|value| lister.name(value)).collect();
        let mut instructions = Vec::new();
        for block in &lir.program.blocks {
            let first = instructions.len();
            let name = |at: usize| names[lir.program.operands[at].value].clone();
            instructions.extend(block.instructions().map(|index| lister.operation(index, &name)));
            for phi in &block.phis {
                let inputs: Vec<&str> = phi.inputs.iter().map(|&input| names[input].as_str()).collect();
                instructions[first] += &format!("; {} = phi {}", names[phi.output], inputs.join(", "));
            }
        }
        Sweep { log, allocation, machine: self.machine.clone(), names, instructions }
    }
}
