//! A deopt in words, written down as it happens, while the frames are still there.

use hir::{DeoptReason, Graph, Op, ValueId};
use report::{DeoptKind, Deopts, Event, Frame, FrameSlot, MachineSlot, MomentKind, Position, Problem};
use runtime::{
    Deopt, OptimizedInfo, Place, RebuiltFrame, RebuiltSlot, Source, Value, describe_shape, describe_value,
};

use super::source;
use crate::Engine;
use crate::compilation::Compilation;

/// The text of a function and of all that was inlined into it, by inlining id.
pub(crate) fn sources(info: &OptimizedInfo) -> Vec<report::Source> {
    let sources = info.inlined.iter().filter_map(|inlined| {
        let call = inlined.call_site.map(|(inlining_id, offset)| Position { inlining_id, offset });
        Some(source::source(inlined.function.ast()?, call))
    });
    sources.collect()
}

pub(crate) fn kind(kind: runtime::DeoptKind) -> DeoptKind {
    match kind {
        runtime::DeoptKind::Eager => DeoptKind::Eager,
        runtime::DeoptKind::Soft => DeoptKind::Soft,
        runtime::DeoptKind::Lazy => DeoptKind::Lazy,
    }
}

fn location(source: Source) -> String {
    match source {
        Source::Tagged(place) | Source::Int32(place) | Source::Uint32(place) | Source::Double(place) => {
            match place {
                Place::Register(register) => register.to_string(),
                Place::Xmm(register) => register.to_string(),
                Place::Frame(offset) => {
                    format!("[rbp{}{:#x}]", if offset < 0 { '-' } else { '+' }, offset.abs())
                }
            }
        }
        Source::Constant(_) | Source::Number(_) => "constant".into(),
        Source::Object(_) => "materialized".into(),
        Source::Absent => "dead".into(),
    }
}

fn machine_slot(slot: RebuiltSlot) -> Option<MachineSlot> {
    let representation = match slot.source {
        Source::Tagged(_) if slot.value.is_smi() => "Smi ",
        Source::Tagged(_) if slot.value.is_number() => "heap number ",
        Source::Tagged(_) => "",
        Source::Int32(_) => "int32 ",
        Source::Uint32(_) => "uint32 ",
        Source::Double(_) => "double ",
        _ => return None,
    };
    Some(MachineSlot {
        location: location(slot.source),
        value: format!("{representation}{}", describe_value(slot.value)),
    })
}

fn named_slots(frame: &RebuiltFrame) -> Vec<(String, RebuiltSlot)> {
    let ast = frame.function.ast().expect("only JavaScript is compiled");
    let parameter = |index: usize| {
        ast.parameters.get(index).map_or_else(|| format!("argument {index}"), ToString::to_string)
    };
    let mut slots = vec![("this".to_owned(), frame.receiver)];
    slots.extend(frame.arguments.iter().enumerate().map(|(index, &slot)| (parameter(index), slot)));
    // A temporary that is out of use would only be noise.
    let locals = ast.locals.iter().map(ToString::to_string).zip(frame.locals.iter().copied());
    slots.extend(locals.filter(|(name, slot)| !name.starts_with('.') || slot.source != Source::Absent));
    slots.extend(frame.operands.iter().enumerate().map(|(index, &slot)| (format!("operand {index}"), slot)));
    slots
}

/// What a guard counted on, and what it met instead.
fn expected_and_actual(
    graph: &Graph,
    guard: ValueId,
    reason: DeoptReason,
    subjects: &[Value],
) -> (Option<String>, Option<String>) {
    let (op, values) =
        (graph.op(guard), subjects.iter().map(|&value| describe_value(value)).collect::<Vec<_>>());
    let operator = match op {
        Op::Add => Some("+"),
        Op::Sub => Some("-"),
        Op::Mul => Some("*"),
        Op::Div => Some("/"),
        Op::Mod => Some("%"),
        Op::Shr => Some(">>>"),
        _ => None,
    };
    let actual = match subjects.first() {
        _ if reason == DeoptReason::Hole => Some("the hole".into()),
        Some(object) if object.is_object() && reason.text().contains("map") => {
            Some(describe_shape(object.shape()))
        }
        _ => operator
            .filter(|_| values.len() == 2)
            .map(|symbol| values.join(&format!(" {symbol} ")))
            .or(values.first().cloned()),
    };
    (backend::expectation(graph, guard, reason), actual.filter(|_| !matches!(op, Op::Check(_))))
}

impl Engine {
    pub(crate) fn record_deopt(&mut self, deopt: &Deopt) {
        let (info, state) = (deopt.code.optimized().expect("only optimized code deoptimizes"), self.state());
        let Some(opt_id) = info.id.get().filter(|_| self.options().keep_history) else { return };
        let exit = info.exits.partition_point(|other| other.pc < deopt.exit.pc) as u32;
        let (kind, guard) = (kind(deopt.exit.kind), deopt.exit.value_id);
        let decoded = DeoptReason::from_number(deopt.records.reason).unwrap_or(DeoptReason::NoReason);
        let compilation = state.journal.borrow().compilation(opt_id);
        let invalidation = info.invalidation.borrow().clone().filter(|_| kind == DeoptKind::Lazy);
        let reason = invalidation.as_ref().map_or(decoded.text(), |why| why.reason).to_owned();
        let (expected, actual) = match (&invalidation, &compilation) {
            (Some(why), _) => (None, Some(why.change.clone())),
            _ if deopt.is_stress || info.forced_guards().contains(&guard) => {
                (None, Some("the guard was made to fail".into()))
            }
            (None, Some(compilation)) => {
                expected_and_actual(&compilation.graph, ValueId(guard), decoded, &deopt.subjects)
            }
            (None, None) => (None, None),
        };
        let guard_name = compilation.as_ref().map(|compilation| compilation.graph.label(ValueId(guard)));
        if let Some(compilation) = compilation {
            compilation.failed_exit.update(|earlier| earlier.or(Some(exit)));
        }
        let detail = match (&expected, &actual) {
            (Some(expected), Some(actual)) => format!("expected `{expected}`, got `{actual}`"),
            (None, Some(actual)) if deopt.subjects.is_empty() || actual.contains(' ') => actual.clone(),
            (None, Some(actual)) => format!("got `{actual}`"),
            _ => String::new(),
        };

        let mut machine: Vec<MachineSlot> = Vec::new();
        let mut frames = Vec::new();
        for frame in &deopt.frames {
            let slots = named_slots(frame);
            for slot in slots.iter().filter_map(|&(_, slot)| machine_slot(slot)) {
                machine.extend((!machine.contains(&slot)).then_some(slot));
            }
            let describe = |(name, slot): (String, RebuiltSlot)| FrameSlot {
                name,
                value: describe_value(slot.value),
                from: location(slot.source),
            };
            frames.push(Frame {
                function: frame.function.display_name().into(),
                inlining_id: frame.inlining_id,
                resume: frame.point.id.node.0,
                slots: slots.into_iter().map(describe).collect(),
            });
        }

        let function = deopt.code.function.display_name().to_owned();
        let names = frames.iter().map(|frame| frame.function.clone()).collect();
        self.record(Event::Deopt {
            function: function.clone(),
            opt_id,
            kind,
            reason: reason.clone(),
            frames: names,
            detail,
        });
        self.record_moment(deopt.code.function, MomentKind::Deopt, Some(opt_id), reason.clone());
        let position = source::position(hir::Position(deopt.records.position));
        let at_guard =
            position.map(|position| deopt.code.inline_stack(position.inlining_id)).unwrap_or_default();
        let involved = deopt
            .frames
            .iter()
            .map(|frame| frame.function.id)
            .chain(at_guard.iter().map(|level| level.1.id))
            .collect();
        let (pc, value, sources) = (deopt.exit.pc, Some(guard), sources(info));
        let record = report::Deopt {
            function,
            opt_id,
            kind,
            reason,
            expected,
            actual,
            exit,
            pc,
            value,
            guard: guard_name.unwrap_or_default(),
            position,
            sources,
            machine,
            frames,
        };
        state.journal.borrow_mut().deopts.push(involved, record);
    }

    pub(crate) fn deopts(&mut self, name: Option<&str>) -> Result<Deopts, Problem> {
        let id = name.map(|name| self.find_called_function(name)).transpose()?.map(|shared| shared.id);
        let state = self.state();
        let log = &state.journal.borrow().deopts;
        let deopts: Vec<report::Deopt> = log.about(id).cloned().collect();
        let help = |reason: &str| match DeoptReason::ALL.iter().find(|known| known.text() == reason) {
            Some(known) => known.help(),
            None => {
                "No guard failed: something that the code relied on changed while it was waiting for a call."
            }
        };
        let glossary =
            deopts.iter().map(|deopt| (deopt.reason.clone(), help(&deopt.reason).into())).collect();
        Ok(Deopts { function: name.map(Into::into), deopts, dropped: log.dropped, glossary })
    }
}

impl Compilation {
    /// A warning about the places that had never run, and so were compiled as soft deopts.
    pub(crate) fn missing_feedback(&self) -> Option<String> {
        const MOST: usize = 5;
        let soft = self.info().exits.iter().filter(|exit| exit.kind == runtime::DeoptKind::Soft);
        let positions =
            soft.filter_map(|exit| source::position(hir::Position(self.code().deopt_records(exit).position)));
        let sources = sources(self.info());
        let quote = |position: Position| {
            let source = &sources[position.inlining_id as usize];
            let span = source.span_at(position.offset)?;
            Some(format!("`{}`", source.text.get(span.start as usize..span.end as usize)?.lines().next()?))
        };
        let mut places: Vec<String> = positions.filter_map(quote).collect();
        places.dedup();
        if places.len() > MOST {
            let more = format!("{} more", places.len() - MOST);
            places.splice(MOST.., [more]);
        }
        (!places.is_empty()).then(|| {
            format!("No feedback yet for {}: reaching that code will deoptimize.", places.join(", "))
        })
    }
}
