//! The optimizer's graph as records: its blocks, what each pass did to it, and what was inlined.

use std::collections::HashMap;
use std::sync::Arc;

use hir::{Effects, Graph, PassRun, Slot, ValueId};
use report::{Block, Code, Glossary, GraphValue, Inlined, Inlining, Passes, Reason, Refusal, Role};

use super::help;
use super::source::position;

pub fn blocks(graph: &Graph) -> Vec<Block> {
    blocks_sharing(graph, &mut HashMap::new())
}

/// The blocks of `graph`. A value that is as `latest` has it, by id, is shared; any other takes its place there.
fn blocks_sharing(graph: &Graph, latest: &mut HashMap<u32, Arc<GraphValue>>) -> Vec<Block> {
    let mut share = |value: GraphValue| match latest.get(&value.id) {
        Some(known) if **known == value => known.clone(),
        _ => latest.entry(value.id).insert_entry(Arc::new(value)).get().clone(),
    };
    let states = graph.frame_states();
    let block = |block: hir::BlockId| {
        let with_state = |id| GraphValue { resumes: states[id].map(|state| state.0), ..value(graph, id) };
        let mut values: Vec<GraphValue> = graph.walk(block).map(with_state).collect();
        name_phis(graph, block, &mut values);
        Block {
            id: block.0,
            predecessors: graph.predecessors(block).iter().map(|block| block.0).collect(),
            successors: graph.successors(block).iter().map(|block| block.0).collect(),
            values: values.into_iter().map(&mut share).collect(),
        }
    };
    graph.blocks().into_iter().map(block).collect()
}

/// The graph has no variables, but a block's frame states still say which of them each phi stands for.
fn name_phis(graph: &Graph, block: hir::BlockId, values: &mut [GraphValue]) {
    let mut names = HashMap::new();
    for frame in graph.walk(block).filter_map(|value| graph.frame(value)) {
        for (slot, value) in frame.listed().filter(|(slot, _)| !matches!(slot, Slot::Operand(_))) {
            names.entry(value.0).or_insert((frame.inlining_id, slot));
        }
    }
    for phi in values.iter_mut().take_while(|value| value.role == Role::Phi) {
        phi.variable
            .extend(names.get(&phi.id).map(|&(inlining_id, slot)| graph.slot_name(inlining_id, slot)));
    }
}

/// The names are those of V8's traces, but for `Fields`, which it divides by place, and `Other`.
fn heap_parts(effects: Effects) -> Vec<String> {
    const PARTS: [(Effects, &str); 10] = [
        (Effects::MAPS, "Maps"),
        (Effects::ARRAY_LENGTHS, "ArrayLengths"),
        (Effects::ELEMENTS_POINTERS, "ElementsPointer"),
        (Effects::ELEMENTS, "ArrayElements"),
        (Effects::DOUBLE_ELEMENTS, "DoubleArrayElements"),
        (Effects::TYPED_ELEMENTS, "TypedArrayElements"),
        (Effects::CELLS, "GlobalVars"),
        (Effects::CONTEXT_SLOTS, "ContextSlots"),
        (Effects::FIELDS, "Fields"),
        (Effects::OTHER, "Other"),
    ];
    if effects == Effects::ALL {
        return vec!["*".into()];
    }
    PARTS.iter().filter(|(part, _)| effects.intersects(*part)).map(|&(_, name)| name.into()).collect()
}

fn value(graph: &Graph, id: ValueId) -> GraphValue {
    let slots = graph.frame(id).map(|frame| graph.named_slots(&frame));
    GraphValue {
        id: id.0,
        opcode: graph.op(id).name().into(),
        operands: graph.operands(id).iter().filter(|_| slots.is_none()).map(|operand| operand.0).collect(),
        detail: graph.detail(id),
        checks: graph.checks(id).to_string(),
        representation: graph.representation(id),
        role: match graph.role(id) {
            hir::Role::Input => Role::Constant,
            hir::Role::Phi => Role::Phi,
            hir::Role::State => Role::State,
            hir::Role::Control => Role::Control,
            _ => Role::Plain,
        },
        literal: matches!(graph.op(id), hir::Op::Constant(_)),
        guard: graph.can_deoptimize(id),
        effects: graph.has_side_effects(id),
        writes: heap_parts(graph.writes(id)),
        position: position(graph.position(id)),
        variable: String::new(),
        resumes: None,
        slots: slots.into_iter().flatten().map(|(name, value)| (name, value.0)).collect(),
    }
}

/// The help for the opcodes and checks in these blocks.
pub fn glossary<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Glossary {
    let values = blocks.into_iter().flat_map(|block| &block.values);
    help::glossary(values.flat_map(|value| value.checks.split(' ').chain([value.opcode.as_str()])))
}

/// `runs` starts with the graph as built.
pub fn passes(code: Code, runs: &[PassRun]) -> Passes {
    let mut latest = HashMap::new();
    let run = |run: &PassRun| report::PassRun {
        name: run.name.clone(),
        blocks: run.graph.as_ref().map(|graph| blocks_sharing(graph, &mut latest)),
        reasons: (run.notes.iter())
            .map(|note| Reason {
                value: note.value.0,
                replacement: note.replacement.map(|value| value.0),
                why: note.why.to_string(),
            })
            .collect(),
    };
    let mut all = runs.iter().map(run);
    let built = all.next().and_then(|first| first.blocks).unwrap_or_default();
    let passes: Vec<report::PassRun> = all.collect();
    let mut glossary =
        glossary(built.iter().chain(passes.iter().flat_map(|pass| pass.blocks.iter().flatten())));
    glossary.extend(help::glossary(passes.iter().map(|pass| pass.name.as_str())));
    Passes { code, built, passes, glossary }
}

pub fn inlining(code: Code, graph: &Graph, reasons: &[String]) -> Inlining {
    let inlined = |(inlining_id, inlining): (u32, &hir::Inlining)| Inlined {
        inlining_id,
        parent: inlining.parent,
        name: graph.table[inlining.function].name.clone(),
        nodes: inlining.nodes,
        reason: reasons.get(inlining_id as usize).cloned().unwrap_or_default(),
    };
    let refusal = |refusal: &hir::Refusal| Refusal {
        name: refusal.name.clone(),
        call: position(refusal.call),
        reason: refusal.reason.clone(),
    };
    Inlining {
        code,
        functions: (0..).zip(&graph.inlinings).map(inlined).collect(),
        refused: graph.refusals.iter().map(refusal).collect(),
        budget_used: graph.inlinings.iter().skip(1).map(|inlining| inlining.nodes).sum(),
        budget: builder::budget::MAX_CUMULATIVE_NODES,
        inliner: None,
        glossary: help::glossary(graph.refusals.iter().map(|refusal| refusal.reason.as_str())),
    }
}
