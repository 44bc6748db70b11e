//! Stage 2: each site's feedback, read from the calls in baseline code (M1) and from the vector (M2).

use std::collections::HashMap;

use reloc::Mode;
use report::{Feedback, Problem, RawFeedback, Site, Transition, Via, Word};
use runtime::{
    Change, FeedbackMetadata, FeedbackVector, Gc, IcState, OperandType, Runtime, SharedFunction, Stub,
    TypeSet, Value, describe_shape, describe_value,
};
use syntax::ast::{AstId, ExprKind, Function, Node, Slot, SlotKind};

use super::help;
use super::source::{self, extent, source};
use crate::Engine;

/// The longest text of a site that a report repeats; `start` and `end` give the rest.
const MAX_QUOTE: usize = 200;

impl Engine {
    pub(crate) fn feedback(
        &mut self,
        name: &str,
        with_raw: bool,
        with_types: bool,
    ) -> Result<Feedback, Problem> {
        let (shared, ast) = (self.find_called_function(name)?, self.find_function(name)?.ast);
        let mut feedback = read(&self.rt, shared, &ast, with_raw);
        let mut types = typer::type_function(&self.rt, shared).expect("a function that has run has feedback");
        let what_ifs: Vec<_> =
            self.state().assumptions.borrow().iter().map(|assumed| assumed.what_if).collect();
        for what_if in what_ifs.iter().filter(|what_if| what_if.function == shared) {
            types.assume(what_if.site, what_if.assumption).map_err(Problem::other)?;
            let sites = feedback.sites.iter_mut().filter(|site| site.id == what_if.site.0);
            sites.for_each(|site| site.assumed = Some(what_if.assumption.to_string()));
        }
        if with_types {
            let typed = source::parse(&ast, |node| {
                let site = types.site(node.id())?;
                Some(format!("{}{}", site.feedback, if site.is_assumed { " (assumed)" } else { "" }))
            });
            feedback.glossary.extend(typed.glossary);
            feedback.typed = Some(typed.nodes);
        }
        Ok(feedback)
    }
}

/// The pc and the current target of each call that has an AST id in the relocation stream (M1).
fn patched_calls(rt: &Runtime, shared: Gc<SharedFunction>) -> HashMap<AstId, (usize, Stub)> {
    let Some(code) = shared.baseline.get() else { return HashMap::new() };
    let call = |record: reloc::Record| {
        let stub = rt.stub_at(code.call_target(record.pc))?.stub;
        Some((AstId(record.data as u32), (record.pc, stub)))
    };
    code.records(Mode::CodeTargetWithId).filter_map(call).collect()
}

/// The changes of each site, by its AST id (M1) or its slot (M2).
fn histories(shared: Gc<SharedFunction>) -> HashMap<(Via, u32), Vec<Transition>> {
    let mut histories: HashMap<_, Vec<_>> = HashMap::new();
    for step in shared.history.borrow().iter() {
        let (place, state, cause) = match step.change {
            Change::Patched { site, stub } => {
                ((Via::Reloc, site.0), stub_state(stub), seen_by_stub(stub).join(", "))
            }
            Change::Cached { slot, state, cause } => {
                ((Via::Vector, slot.0), state.name(), describe_value(cause))
            }
        };
        histories.entry(place).or_default().push(Transition { state: state.into(), cause });
    }
    histories
}

fn read(rt: &Runtime, shared: Gc<SharedFunction>, function: &Function, with_raw: bool) -> Feedback {
    let source = source(function, None);
    let (calls, histories) = (patched_calls(rt, shared), histories(shared));
    let mut sites = Vec::new();
    function.walk(|node| {
        let Some(kind) = kind(node) else { return };
        let (start, end) = extent(function, node);
        let text = &source.text[start as usize..end as usize];
        let quote = text[..text.floor_char_boundary(MAX_QUOTE)].to_owned();
        let mut site =
            Site { id: node.id().0, source: quote, start, end, kind: kind.into(), ..Site::default() };
        if let Node::Expr(expr) = node {
            site.offset = expr.position.saturating_sub(function.span.start).clamp(start, end);
        }
        match (node.slot().zip(shared.vector()), calls.get(&node.id())) {
            (Some((slot, vector)), _) => {
                (site.via, site.slot) = (Via::Vector, Some(slot.0));
                (site.state, site.seen) = (vector.state(slot).name().into(), seen_in_slot(vector, slot));
            }
            (None, Some(&(pc, stub))) => {
                (site.via, site.pc, site.stub) = (Via::Reloc, Some(pc as u32), Some(stub_name(stub)));
                (site.state, site.seen) = (stub_state(stub).into(), seen_by_stub(stub));
            }
            (None, None) => return,
        }
        site.history = histories.get(&(site.via, site.slot.unwrap_or(site.id))).cloned().unwrap_or_default();
        sites.push(site);
    });
    // The order in which they run: operands come before their operator.
    sites.sort_by_key(|site| (site.end, std::cmp::Reverse((site.start, site.id))));
    Feedback {
        raw: shared.vector().filter(|_| with_raw).map(|vector| raw(vector, &sites)),
        glossary: help::glossary(
            sites.iter().flat_map(|site| [site.state.as_str(), &site.kind, site.via.mechanism()]),
        ),
        typed: None,
        source,
        sites,
    }
}

/// What a node does, if it collects feedback.
fn kind(node: Node) -> Option<&'static str> {
    let Node::Expr(expr) = node else { return None };
    Some(match expr.kind {
        ExprKind::ReadGlobal { .. } => "global",
        ExprKind::WriteGlobal { .. } => "global store",
        ExprKind::Get { .. } => "load",
        ExprKind::GetKeyed { .. } => "keyed load",
        ExprKind::Set { .. } => "store",
        ExprKind::SetKeyed { .. } => "keyed store",
        ExprKind::InstanceOf { .. } => "instanceof",
        ExprKind::Call { .. } => "call",
        ExprKind::Construct { .. } => "construct",
        ExprKind::Object { .. } | ExprKind::Array { .. } => "literal",
        ExprKind::Unary { .. } => "unary",
        ExprKind::Binary { .. } => "binary",
        ExprKind::Compare { .. } => "compare",
        ExprKind::ToBoolean(_) => "truth",
        _ => return None,
    })
}

fn stub_name(stub: Stub) -> String {
    stub.to_string().trim_start_matches("stub ").to_owned()
}

/// A stub's state, in the words that `%assume` takes.
fn stub_state(stub: Stub) -> &'static str {
    let of_set = |seen: TypeSet| {
        let names = [
            (TypeSet::EMPTY, "uninitialized"),
            (TypeSet::SMI, "smi"),
            (TypeSet::NUMBER, "number"),
            (TypeSet::STRING, "string"),
            (TypeSet::BOOLEAN, "boolean"),
            (TypeSet::OBJECT.union(TypeSet::NULL).union(TypeSet::UNDEFINED), "object"),
        ];
        names.into_iter().find(|(set, _)| set.contains(seen)).map_or("any", |(_, name)| name)
    };
    match stub {
        Stub::Arithmetic(state) => match state.left.max(state.right).max(state.result) {
            OperandType::None => "uninitialized",
            OperandType::Smi => "smi",
            OperandType::Number | OperandType::NumberOrOddball => "number",
            OperandType::String => "string",
            OperandType::Generic => "any",
        },
        Stub::Compare(state) => of_set(state.left.union(state.right)),
        Stub::ToBoolean(seen) => of_set(seen),
        _ => "any",
    }
}

fn seen_by_stub(stub: Stub) -> Vec<String> {
    let seen = match stub {
        _ if stub_state(stub) == "uninitialized" => return Vec::new(),
        // A unary operator is a binary one with a constant on the right.
        Stub::Arithmetic(state) if state.op.as_binary().is_some() => {
            format!("{:?} → {:?}", state.left, state.result)
        }
        Stub::Arithmetic(state) => {
            format!("{:?} {} {:?} → {:?}", state.left, state.op.symbol(), state.right, state.result)
        }
        Stub::Compare(state) => format!("{} {} {}", state.left, state.op.symbol(), state.right),
        Stub::ToBoolean(seen) => seen.to_string(),
        _ => return Vec::new(),
    };
    vec![seen]
}

fn seen_in_slot(vector: FeedbackVector, slot: Slot) -> Vec<String> {
    let is_access =
        !matches!(vector.metadata().kind(slot), SlotKind::Call | SlotKind::LoadGlobal | SlotKind::General);
    match vector.state(slot) {
        IcState::Uninitialized | IcState::Megamorphic => Vec::new(),
        IcState::Premonomorphic => vector.first_shape(slot).map(describe_shape).into_iter().collect(),
        _ if is_access && !vector.cases(slot).is_empty() => {
            vector.cases(slot).into_iter().map(|(shape, _)| describe_shape(shape)).collect()
        }
        _ => vec![describe_value(vector.feedback(slot))],
    }
}

/// A word of the vector; a polymorphic site's array is spelled out.
fn content(value: Value) -> String {
    let Some(array) = value.as_fixed_array() else { return describe_value(value) };
    let pair = |pair: &[Value]| pair.iter().map(|&item| describe_value(item)).collect::<Vec<_>>().join(": ");
    format!("[{}]", array.items().chunks(2).map(pair).collect::<Vec<_>>().join("; "))
}

/// The words of a vector and of its metadata, each linked to the site that it serves.
fn raw(vector: FeedbackVector, sites: &[Site]) -> RawFeedback {
    let site_of: HashMap<u32, u32> =
        sites.iter().rev().filter_map(|site| Some((site.slot?, site.id))).collect();
    let word = |index: usize, value: String, meaning: String, slot: Option<u32>| Word {
        place: format!("[{index}]"),
        value,
        meaning,
        site: slot.and_then(|slot| site_of.get(&slot).copied()),
    };
    let metadata = vector.metadata();
    let mut words = vec![word(0, "metadata".into(), "shared by all closures".into(), None)];
    for (slot, kind) in metadata.slots() {
        let (index, owner) = (slot.0 as usize + 1, Some(slot.0));
        words.push(word(index, content(vector.feedback(slot)), format!("slot {}: {kind:?}", slot.0), owner));
        if kind != SlotKind::General {
            let extra = if kind == SlotKind::Call { "its count of calls" } else { "its extra word" };
            words.push(word(index + 1, content(vector.extra(slot)), extra.into(), owner));
        }
    }
    words.push(word(
        words.len(),
        describe_value(vector.function().value()),
        "whose vector this is".into(),
        None,
    ));

    let mut shared = vec![
        word(0, metadata.element_count().to_string(), "how many words the slots take".into(), None),
        word(1, "names".into(), "the table below".into(), None),
    ];
    let header = shared.len();
    for (index, packed) in metadata.array().items().iter().enumerate().skip(header) {
        let first = FeedbackMetadata::KINDS_PER_WORD * (index - header);
        let last = (first + FeedbackMetadata::KINDS_PER_WORD).min(metadata.element_count() as usize) - 1;
        let meaning = format!("kinds of slots {last} to {first}, a digit each");
        shared.push(word(index, format!("{:#010x}", packed.as_smi().unwrap_or(0)), meaning, None));
    }
    for (index, pair) in metadata.names_table().items().chunks_exact(2).enumerate() {
        let slot = pair[0].as_smi().map(|slot| slot as u32);
        let value = format!("{}, {}", describe_value(pair[0]), describe_value(pair[1]));
        let named = word(index, value, "a slot, and its global's name".into(), slot);
        shared.push(Word { place: format!("names[{index}]"), ..named });
    }
    RawFeedback { vector: words, metadata: shared }
}
