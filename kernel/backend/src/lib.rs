//! The optimizer's back end: from a finished SSA graph to x86-64 code and the data that deoptimizes it.
//!
//! 1. `lower` selects instructions, giving the low-level IR of `lir`.
//! 2. [`regalloc`] gives each value a register or a stack slot.
//! 3. `codegen` writes the machine code, its deopt exits and their translations.
//!
//! `replaced` has a student's allocator take the second step, and a student's peephole optimizer a fourth.
//!
//! This crate must not know feedback or the AST, and it decides nothing about speculation: it emits exactly the
//! checks that the graph has. What it tells of its work is data, in a [`Listing`]; the engine finds the words.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod codegen;
mod lir;
mod listing;
mod lower;
pub mod regalloc;
mod registers;
mod replaced;
mod subjects;
mod sweep;

pub use listing::{
    Content, FrameWord, ListedInstruction, ListedInterval, ListedPiece, ListedUse, Listing, Rewrite, Section,
    Stretch,
};
pub use registers::RegisterCount;
pub use subjects::{expected_shapes, subjects};
pub use sweep::{ScanInput, Sweep};

use std::rc::Rc;

use hir::{AstId, Graph};
use parts::Replacement;
use runtime::Runtime;
use runtime::code::{Code, CodeKind, InlinedFunction, OptimizedInfo};
use runtime::heap::Gc;
use runtime::stubs::CompilationTable;

/// How to compile one graph.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The loop at whose header the code is to take over a baseline frame.
    pub osr_loop: Option<AstId>,
    /// How many general registers to allocate.
    pub registers: RegisterCount,
    /// Whether to keep a [`Listing`] for views.
    pub wants_listing: bool,
    /// Whether to prove the register allocation right, which takes longer than making it.
    pub checks_allocation: bool,
    /// Places the values, in place of linear scan. Its work is always proved right.
    pub allocator: Option<Replacement>,
    /// Rewrites the finished code.
    pub peephole: Option<Replacement>,
}

/// Why there is no code.
#[derive(Debug)]
pub enum Error {
    /// Code memory is full. The runtime has been told to stop.
    NoRoom,
    /// A student's part has failed.
    Part(parts::Failure),
}

/// The checker remembers the place of every value at every block, so it is spared a function with more pairs than this.
const MAX_CHECKED_SIZE: usize = 1 << 24;

/// What the back end makes of a graph.
pub struct Compiled {
    /// Placed in code memory, but not yet installed.
    pub code: Gc<Code>,
    /// There if [`Options::wants_listing`] asked for it.
    pub listing: Option<Listing>,
}

/// Compiles a graph that has been through the passes.
pub fn compile(
    rt: &mut Runtime,
    graph: &Graph,
    table: &CompilationTable,
    options: &Options,
) -> Result<Compiled, Error> {
    let function_of = |inlining: &hir::Inlining| table.functions[inlining.function.index()];
    let function = function_of(&graph.inlinings[0]);
    let osr_slots = options.osr_loop.and(graph.function_of(0)).map(|outer| outer.locals.len() as u32);

    let lir = lower::lower(graph, table);
    let machine = options.registers.machine();
    let (allocation, reasons) = match &options.allocator {
        None => (regalloc::allocate(&lir.program, &machine), Default::default()),
        Some(own) => replaced::allocator::allocate(own, graph, &lir, &machine).map_err(Error::Part)?,
    };
    if (options.checks_allocation || options.allocator.is_some())
        && lir.program.blocks.len() * lir.program.virtuals.len() <= MAX_CHECKED_SIZE
        && let Err(fault) = regalloc::check(&lir.program, &machine, &allocation)
    {
        let Some(own) = &options.allocator else {
            panic!("the registers of `{}` were allocated wrongly: {fault}", graph.name());
        };
        return Err(Error::Part(own.failure(format!("the engine could not carry out its places: {fault}"))));
    }

    rt.without_collection(|rt, off| {
        let mut generated = codegen::generate(rt, off, (graph, table), (&lir, &allocation), osr_slots);
        let rewrites = match &options.peephole {
            None => Vec::new(),
            Some(own) => {
                replaced::peephole::rewrite(own, rt, graph.name(), (&lir, &allocation), &mut generated)
                    .map_err(Error::Part)?
            }
        };
        let mut listing = options.wants_listing.then(|| {
            let lister = listing::Lister {
                graph,
                lir: &lir,
                allocation: &allocation,
                reasons: &reasons,
                inherited_slots: osr_slots.unwrap_or(0),
            };
            Listing { rewrites, ..lister.list(&generated.marks, generated.assembled.bytes.len()) }
        });
        let inlined = graph.inlinings.iter().map(|inlining| InlinedFunction {
            function: function_of(inlining),
            call_site: inlining
                .parent
                .map(|parent| (parent, inlining.call.unpack().map(|(_, offset)| offset))),
        });
        let info = OptimizedInfo {
            osr_loop: options.osr_loop,
            inlined: inlined.collect(),
            stretches: if options.wants_listing {
                listing::positions(graph, &lir, &generated.marks)
            } else {
                Vec::new()
            },
            exits: generated.exits,
            literals: table.literals(),
            ..OptimizedInfo::default()
        };
        if let (Some(listing), None) = (&mut listing, &options.allocator) {
            listing.scan_input = Some(Rc::new(ScanInput { lir, machine }));
        }
        let code = rt.new_code(function, generated.assembled, CodeKind::Optimized(info));
        Ok(Compiled { code: code.map_err(|_| Error::NoRoom)?, listing })
    })
}
