//! Views of the optimizer's graph, and how they all write a value.

pub mod blocks;
mod changes;
mod diff;
mod graph;
mod inlining;
mod passes;
mod regalloc;

use std::collections::HashMap;

use report::{Block, FrameState, Representation, Role, Source, Value};

use crate::draw::frame::legend;
use crate::draw::line::Line;
use crate::draw::markup::Element;
use crate::draw::plain::{clip, name_of};

/// The short name of a representation, and its colour.
pub fn look(representation: Representation) -> (&'static str, &'static str) {
    match representation {
        Representation::None => ("", "soft"),
        Representation::Tagged => ("tag", "purple"),
        Representation::Smi => ("smi", "teal"),
        Representation::Int32 => ("i32", "blue"),
        Representation::Double => ("f64", "green"),
        Representation::External => ("raw", "orange"),
    }
}

/// The key to a graph with these values.
fn graph_legend<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Element {
    let used = Representation::ALL[1..]
        .iter()
        .filter(|&&kind| values.clone().any(|value| value.representation == kind));
    let representations = used.map(|&kind| (look(kind).1, look(kind).0, kind.word()));
    let marks = [("red", "◆", "guard: may deoptimize"), ("bold", "!", "has side effects")];
    let present = [values.clone().any(|value| value.guard), values.clone().any(|value| value.effects)];
    legend(
        representations.chain(marks.into_iter().zip(present).filter_map(|(mark, used)| used.then_some(mark))),
    )
}

fn values(blocks: &[Block]) -> impl Iterator<Item = &Value> + Clone {
    blocks.iter().flat_map(|block| &block.values)
}

/// Writes the values of one graph.
pub struct Writer<'a> {
    values: HashMap<u32, &'a Value>,
    /// The width of the longest name, so that opcodes line up.
    name_width: usize,
}

impl<'a> Writer<'a> {
    pub fn new(blocks: &'a [Block]) -> Writer<'a> {
        let name_width = values(blocks).map(|value| value.id).max().unwrap_or(0).to_string().len() + 1;
        Writer { values: values(blocks).map(|value| (value.id, value)).collect(), name_width }
    }

    /// Adds a use of a value to `line`, in the colour of its representation.
    fn operand(&self, line: Line, id: u32) -> Line {
        let colour = self.values.get(&id).map_or("soft", |value| look(value.representation).1);
        line.word(colour, format!("v{id}")).keys(format!("v{id}"))
    }

    /// `Add v3 v4`.
    fn operation(&self, value: &Value) -> Line {
        const MAX_OPERANDS: usize = 8;
        let opcode = Line::of(if value.role == Role::State { "soft" } else { "bold" }, &value.opcode)
            .term(&value.opcode)
            .run("bold", if value.effects { "!" } else { "" });
        let line = value.operands.iter().take(MAX_OPERANDS).fold(opcode, |line, &id| self.operand(line, id));
        let more = if value.operands.len() > MAX_OPERANDS { "…" } else { "" };
        line.word("soft", more).word("", clip(&value.detail, 36))
    }

    /// `◆ v7 i32 Add v3 v4`.
    pub fn definition(&self, value: &Value) -> Line {
        let (short, colour) = look(value.representation);
        Line::of("red", if value.guard { "◆" } else { " " })
            .word(colour, format!("{:<width$} {short:<3}", format!("v{}", value.id), width = self.name_width))
            .run("", " ")
            .then(self.operation(value))
    }

    /// One frame of a frame state, to go under its value.
    fn frame(&self, frame: &FrameState, sources: &[Source]) -> Line {
        const MAX_SLOTS: usize = 10;
        let function =
            sources.get(frame.inlining_id as usize).map_or(String::new(), |source| name_of(&source.name));
        let start =
            Line::of("soft", format!("{:1$}↳ {function} #{2}:", "", self.name_width + 3, frame.resume));
        let line = frame.slots.iter().take(MAX_SLOTS).fold(start, |line, (name, id)| {
            line.word("soft", format!("{}=", clip(name, 14))).then(self.operand(Line::default(), *id))
        });
        line.word("soft", if frame.slots.len() > MAX_SLOTS { "…" } else { "" })
    }
}
