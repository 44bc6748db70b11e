//! Stage 5: machine code, with its bytes taken apart and the source in between.

use std::collections::HashMap;

use report::{BytesKind, Emit, Exit, Glossary, Instruction, Position};

use super::arrows::{Arrows, Jump};
use super::{assembly, other_tier};
use crate::draw::frame::{Body, Heading, Room, View, above, legend, omission};
use crate::draw::line::Line;
use crate::draw::markup::{Element, Markup, el, meter};
use crate::draw::plain::{clip, columns, hex_pairs, thousands};
use crate::draw::source::Links;
use crate::draw::style::{asset, tint};

const MAX_INSTRUCTIONS: usize = 1_500;

/// A row of the listing.
enum Row<'a> {
    Label(&'a str),
    Source(Position),
    Instruction(&'a Instruction, &'a [&'a str]),
}

/// The class of a part of an instruction, its name, and what it is.
fn part(kind: BytesKind) -> (&'static str, &'static str, &'static str) {
    match kind {
        BytesKind::Prefix => {
            ("prefix", "prefix", "Changes the operand size, or picks one of a family of SSE opcodes.")
        }
        BytesKind::Rex => ("rex", "REX", "0100WRXB: W asks for 64 bits; R, X and B reach registers 8 to 15."),
        BytesKind::Opcode => ("opcode", "opcode", "Says which operation this is."),
        BytesKind::ModRm => {
            ("modrm", "ModRM", "mod·reg·rm: one register, and a second register or a memory operand.")
        }
        BytesKind::Sib => ("sib", "SIB", "scale·index·base: the address is base + index × scale."),
        BytesKind::Displacement => ("disp", "displacement", "An offset to add, lowest byte first."),
        BytesKind::Immediate => ("imm", "immediate", "A constant operand, lowest byte first."),
    }
}

struct Listing<'a> {
    rows: Vec<Row<'a>>,
    arrows: Arrows,
    exits: HashMap<u32, &'a Exit>,
    failed: Option<u32>,
    hottest: u64,
}

impl<'a> Listing<'a> {
    fn new(emit: &'a Emit, bytes: &'a [&'a str], shown: usize) -> Listing<'a> {
        let exits: HashMap<u32, &Exit> = emit.exits.iter().map(|exit| (exit.pc, exit)).collect();
        let first_exit = emit.exits.iter().map(|exit| exit.pc).min().unwrap_or(u32::MAX);
        let ends = emit.instructions.iter().skip(1).map(|next| next.pc as usize).chain([bytes.len()]);
        let mut rows = Vec::new();
        let mut row_of_pc = HashMap::new();
        let mut line = None;
        for (instruction, end) in emit.instructions[..shown].iter().zip(ends) {
            rows.extend(instruction.label.as_deref().map(Row::Label));
            if let Some(position) = instruction.position.filter(|_| instruction.pc < first_exit) {
                let source = emit.code.sources.get(position.inlining_id as usize);
                let here = source.map(|source| (position.inlining_id, source.line_at(position.offset)));
                if std::mem::replace(&mut line, here) != here {
                    rows.push(Row::Source(position));
                }
            }
            row_of_pc.insert(instruction.pc, rows.len());
            rows.push(Row::Instruction(
                instruction,
                bytes.get(instruction.pc as usize..end).unwrap_or_default(),
            ));
        }
        let jumps = emit.instructions[..shown].iter().filter_map(|instruction| {
            let target = instruction.target.filter(|target| !exits.contains_key(target))?;
            let keys = format!("p{} p{target}", instruction.pc);
            Some(Jump { from: row_of_pc[&instruction.pc], to: *row_of_pc.get(&target)?, keys })
        });
        let arrows = Arrows::new(jumps.collect());
        let hottest =
            emit.instructions.iter().filter_map(|instruction| instruction.executed).max().unwrap_or(0);
        Listing { rows, arrows, exits, failed: emit.code.failed_exit, hottest }
    }

    /// The deopt exit that `instruction` is, or jumps to.
    fn exit(&self, instruction: &Instruction) -> Option<&'a Exit> {
        self.exits.get(&instruction.pc).or_else(|| self.exits.get(&instruction.target?)).copied()
    }

    fn remark(&self, instruction: &Instruction) -> Line {
        let mut line = Line::default();
        if let Some(exit) = self.exit(instruction) {
            line = line.run("red", format!("◆ {}", clip(&exit.reason, 44))).term(&exit.reason);
            line = line.word("soft", &exit.guard);
            line = line.word("red bold", if Some(exit.id) == self.failed { "✗ failed" } else { "" });
        }
        line = line.word("soft", clip(&instruction.comment, 44));
        let is_news = |mode: &&String| !mode.ends_with("POSITION") && !mode.starts_with("DEOPT_");
        instruction
            .relocations
            .iter()
            .filter(is_news)
            .fold(line, |line, mode| line.word("mode", mode).term(mode))
    }

    fn row(&self, row: &Row, links: &mut Links) -> Element {
        let (instruction, bytes) = match *row {
            Row::Label(label) => return el("div.label").with(label),
            Row::Source(position) => {
                let place = el("span.soft").with(links.place(position)).with("  ");
                return el("div.quote")
                    .class(tint(position.inlining_id))
                    .with(place)
                    .with(links.line(position).1);
            }
            Row::Instruction(instruction, bytes) => (instruction, bytes),
        };
        let exit = self.exit(instruction);
        let keys = [
            format!("p{}", instruction.pc),
            links.key(instruction.position),
            instruction.value.map_or(String::new(), |id| format!("v{id}")),
            exit.map_or(String::new(), |exit| format!("x{}", exit.id)),
        ];
        let heat = (self.hottest > 0).then(|| {
            let executed = instruction.executed.unwrap_or(0);
            el("span.heat")
                .with(meter(executed, self.hottest))
                .with((executed > 0).then(|| thousands(executed)))
        });
        el("div")
            .keys(&keys.join(" "))
            .class_if(exit.is_some_and(|exit| Some(exit.id) == self.failed), "removed-row")
            .with(el("span.pc").with(instruction.pc.to_string()))
            .with(heat)
            .with(el("span.bytes").with(encoding(instruction, bytes)))
            .with(el("span.assembly").with(assembly(instruction).html()))
            .with(self.remark(instruction).html())
    }
}

/// An instruction's bytes, part by part.
fn encoding(instruction: &Instruction, bytes: &[&str]) -> Markup {
    let mut markup = Markup::default();
    let mut at = 0;
    for &(kind, length) in &instruction.parts {
        let digits = bytes.get(at..at + usize::from(length)).unwrap_or_default().concat();
        let (class, name, _) = part(kind);
        let is_address = instruction.address_bytes.is_some_and(|(start, _)| usize::from(start) == at);
        markup.push(el("i").class(class).class_if(is_address, "address").term(name).with(digits));
        at += usize::from(length);
    }
    markup.with(bytes.get(at..).unwrap_or_default().concat())
}

/// An instruction's bytes as text. An address differs from run to run, so it is left out.
fn encoding_text(instruction: &Instruction, bytes: &[&str]) -> String {
    let (start, length) = instruction.address_bytes.unwrap_or_default();
    let mut starts =
        instruction.parts.iter().scan(0, |at, (_, length)| Some(std::mem::replace(at, *at + length)));
    let mut next = starts.next();
    let mut text = String::new();
    for (at, byte) in (0..).zip(bytes) {
        if next == Some(at) {
            text.push(' ');
            next = starts.next();
        }
        text += if (start..start + length).contains(&at) { "··" } else { byte };
    }
    text.trim_start().to_owned()
}

impl View for Emit {
    fn heading(&self) -> Heading {
        Heading::of_code("Stage 5 · x86-64", &self.code)
            .count(self.instructions.len(), "instruction")
            .count(self.code_hex.len() / 2, "byte")
            .count(self.exits.len(), "deopt exit")
            .footer(other_tier("emit", &self.code))
    }

    fn text(&self) -> String {
        let bytes = hex_pairs(&self.code_hex);
        let listing = Listing::new(self, &bytes, self.instructions.len());
        let links = Links::new(&self.code.sources);
        let margins = listing.arrows.text(listing.rows.len());
        columns(listing.rows.iter().zip(margins).map(|(row, margin)| match *row {
            Row::Label(label) => vec![format!("{margin}{label}:")],
            Row::Source(position) => {
                vec![format!("{margin}; {}  {}", links.place(position), links.line(position).0)]
            }
            Row::Instruction(instruction, bytes) => vec![
                format!("{margin}{:>5}", instruction.pc),
                instruction.executed.map_or(String::new(), |executed| format!("×{executed}")),
                encoding_text(instruction, bytes),
                instruction.text.clone(),
                listing.remark(instruction).text(),
            ],
        }))
    }

    fn body(&self, room: Room) -> Body {
        let bytes = hex_pairs(&self.code_hex);
        let shown = self.instructions.len().min(room.for_items(MAX_INSTRUCTIONS));
        let listing = Listing::new(self, &bytes, shown);
        let mut links = Links::new(&self.code.sources);
        links.mark(
            self.exits.iter().find(|exit| Some(exit.id) == listing.failed).and_then(|exit| exit.position),
            "failed",
        );
        let rows = el("div.listing")
            .attr("style", format_args!("--margin:{}px", listing.arrows.width()))
            .each(listing.rows.iter().map(|row| listing.row(row, &mut links)))
            .with(listing.arrows.svg(listing.rows.len()));
        let parts = [BytesKind::Prefix, BytesKind::Rex, BytesKind::Opcode, BytesKind::ModRm, BytesKind::Sib]
            .into_iter()
            .chain([BytesKind::Displacement, BytesKind::Immediate])
            .map(part);
        let key = legend([("address", "00", "part of an address"), ("red", "◆", "deopt exit")]).with(
            el("span.bytes")
                .each(parts.map(|(class, name, help)| el("i").class(class).term(name).tip(help).with(name))),
        );
        let main = el("div.code-view").with(el("div.viewport").with(rows)).with(key);
        let main = main.with(omission(shown, self.instructions.len(), "instruction"));
        Body::new(above(links.pane(), main)).style(asset!("listing.css"))
    }

    fn glossary(&self) -> Option<&Glossary> {
        Some(&self.glossary)
    }
}
