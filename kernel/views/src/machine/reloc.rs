//! Stage 4: each relocation record beside its bytes, and each byte split into its bit fields.

use report::{BitsKind, Decision, Glossary, Moved, Reloc, RelocByte, RelocRecord, Writing};

use super::{other_tier, writing};
use crate::draw::assets::Style;
use crate::draw::frame::{Body, Heading, Room, View, above, legend, omission, viewport};
use crate::draw::line::Line;
use crate::draw::markup::{Element, Markup, el, meter, table};
use crate::draw::picture::Picture;
use crate::draw::plain::{clip, count, hex_pairs};
use crate::draw::sheet::Sheet;
use crate::draw::source::Links;
use crate::draw::stepper::HOW_TO_STEP;

const MAX_RECORDS: usize = 700;
const MAX_BYTES: usize = 8_000;
const BYTES_PER_LINE: usize = 16;
/// How many of a record's bytes a line of text spells out in bits.
const BYTES_IN_BITS: usize = 2;
/// A record in the simplest table: four bytes of pc, one of mode and four of data.
const NAIVE_RECORD: u64 = 9;
/// The kinds of bit field, and what the legend calls them.
const FIELDS: [(BitsKind, &str); 4] = [
    (BitsKind::Pc, "distance from the last pc"),
    (BitsKind::Tag, "tag"),
    (BitsKind::Mode, "mode"),
    (BitsKind::Data, "data"),
];

impl View for Reloc {
    fn heading(&self) -> Heading {
        let mut heading = Heading::of_code("Stage 4 · Relocations", &self.code);
        if !self.bytes_only {
            heading = heading.count(self.total_records as usize, "record");
        }
        if !self.mask.is_empty() && !self.bytes_only {
            let verb = if self.records.len() == 1 { "matches" } else { "match" };
            heading = heading.fact(format!("{} {verb} {}", self.records.len(), self.mask.join(", ")));
        }
        let footer = if self.steps.is_empty() { other_tier("reloc", &self.code) } else { HOW_TO_STEP.into() };
        heading.count(self.bytes_hex.len() / 2, "byte").footer(footer)
    }

    fn text(&self) -> String {
        if self.bytes_only {
            return hex_pairs(&self.bytes_hex)
                .chunks(BYTES_PER_LINE)
                .map(|line| line.join(" ") + "\n")
                .collect();
        }
        let mut text = format!("{}\n{}\n", records_sheet(self).text(), saving(self));
        if let Some(moved) = &self.moved {
            text += &format!("\n{}\n{}", moved_sentence(moved), patches_sheet(moved).text());
        }
        text
    }

    fn body(&self, room: Room) -> Body {
        if self.bytes_only {
            return Body::new(bare_bytes(&self.bytes_hex, room));
        }
        if !self.steps.is_empty() {
            return Body::new(writing::body(self, room)).picture(picture(self, room));
        }
        let mut links = Links::new(&self.code.sources);
        let mut main = el("div.reloc").needs(Style::Reloc);
        if let Some(moved) = &self.moved {
            main =
                main.with(el("p").with(moved_sentence(moved))).with(patches(self, moved, &mut links, room));
        } else {
            let shown = self.records.len().min(room.for_items(MAX_RECORDS));
            let rows = self.records[..shown].iter().map(|record| record_row(record, None, &mut links));
            let records = table(&["pc", "record", "bytes and their bits", "instruction"], rows);
            let size = meter(self.bytes_hex.len() as u64 / 2, u64::from(self.total_records) * NAIVE_RECORD);
            let key = fields_key().with(el("span").with(size).with(" ").with(saving(self)));
            main = main.with(viewport(records)).with(key);
            main = main.with(omission(shown, self.records.len(), "record"));
        }
        Body::new(above(links.pane(), main)).picture(picture(self, room))
    }

    fn steps(&self) -> &[Decision] {
        &self.steps
    }

    fn glossary(&self) -> Option<&Glossary> {
        (!self.bytes_only).then_some(&self.glossary)
    }
}

/// The records, or what a move changed, above a line that explains them.
fn picture(reloc: &Reloc, room: Room) -> Picture {
    let (mut sheet, caption) = match &reloc.moved {
        Some(moved) => (patches_sheet(moved), Line::of("soft", moved_sentence(moved))),
        None => {
            let entry = |line: Line, (kind, meaning)| {
                line.run(colour(kind), "000 ").run("soft", meaning).run("", "  ")
            };
            (records_sheet(reloc), FIELDS.into_iter().fold(Line::default(), entry).run("soft", saving(reloc)))
        }
    };
    sheet.add_on("title", [caption]);
    sheet.picture(room).described("The relocation records and their bits")
}

fn records_sheet(reloc: &Reloc) -> Sheet {
    let mut links = Links::new(&reloc.code.sources);
    let mut sheet = Sheet::headed(&["  pc", "mode", "data", "meaning", "bytes", "bits", "instruction"]);
    for record in &reloc.records {
        sheet.add([
            Line::of("blue", format!("{:>4}", record.pc)),
            Line::of("bold", &record.mode),
            Line::of("green", data(record)),
            Line::of("soft", clip(&meaning(record, &mut links), 36)),
            Line::of("", spaced_hex(&record.bytes)),
            first_bits(record),
            Line::of("", clip(&record.instruction, 44)),
        ]);
    }
    sheet
}

/// `000001·10 000110·00`.
fn first_bits(record: &RelocRecord) -> Line {
    let mut line = Line::default();
    for byte in record.bytes.iter().take(BYTES_IN_BITS) {
        for (index, (digits, kind, _)) in fields(byte).enumerate() {
            line = if index == 0 {
                line.word(colour(kind), digits)
            } else {
                line.run("", "·").run(colour(kind), digits)
            };
        }
    }
    line.word("", if record.bytes.len() > BYTES_IN_BITS { "…" } else { "" })
}

/// A field's colour, as in `reloc.css`.
fn colour(kind: BitsKind) -> &'static str {
    match kind {
        BitsKind::Pc => "blue",
        BitsKind::Tag => "orange",
        BitsKind::Mode => "purple",
        BitsKind::Data => "green",
    }
}

fn patches_sheet(moved: &Moved) -> Sheet {
    let mut sheet = Sheet::headed(&["  pc", "mode", "change", "instruction"]);
    for patch in &moved.patches {
        sheet.add([
            Line::of("blue", format!("{:>4}", patch.pc)),
            Line::of("bold", &patch.mode),
            Line::of("green", change(&patch.before_hex, &patch.after_hex)),
            Line::of("", &patch.instruction),
        ]);
    }
    sheet
}

fn saving(reloc: &Reloc) -> String {
    let naive = u64::from(reloc.total_records) * NAIVE_RECORD;
    let size = count(reloc.bytes_hex.len() / 2, "byte");
    format!("{size}, where a table of {NAIVE_RECORD}-byte rows would take {naive}.")
}

fn spaced_hex(bytes: &[RelocByte]) -> String {
    bytes.iter().map(|byte| format!("{:02x}", byte.value)).collect::<Vec<_>>().join(" ")
}

/// What a record's data stands for; for a position, its source too.
fn meaning(record: &RelocRecord, links: &mut Links) -> String {
    let quote = if record.is_position { links.quote(record.position) } else { String::new() };
    format!("{} {quote}", record.meaning).trim().to_owned()
}

fn data(record: &RelocRecord) -> String {
    record.data.map_or(String::new(), |data| data.to_string())
}

/// Each field of a byte: its binary digits, its kind and its meaning.
fn fields(byte: &RelocByte) -> impl Iterator<Item = (String, BitsKind, &str)> {
    let mut digits = format!("{:08b}", byte.value);
    byte.fields.iter().map(move |field| {
        let own: String = digits.drain(..digits.len().min(field.width.into())).collect();
        (own, field.kind, field.meaning.as_str())
    })
}

fn record_keys(record: &RelocRecord, links: &mut Links) -> String {
    format!("r{} {}", record.stream_offset, links.key(record.position))
}

pub(super) fn fields_key() -> Element {
    let classes = FIELDS.map(|(kind, _)| format!("bits {kind}"));
    legend(classes.iter().zip(FIELDS).map(|(class, (_, meaning))| (class.as_str(), "000", meaning)))
}

/// With `writing`, it has the writer's deltas and form in place of the instruction, and each part appears at its step.
pub(super) fn record_row(record: &RelocRecord, writing: Option<&Writing>, links: &mut Links) -> Element {
    let from =
        |step: Option<u32>, element: Element| element.looks([("unseen", 0..step.unwrap_or(0) as usize)]);
    let written = writing.map(|writing| writing.written_at);
    let byte = |(index, byte): (usize, &RelocByte)| {
        let jump =
            writing.filter(|writing| index < writing.jump_hex.len() / 2).and_then(|writing| writing.jump_at);
        let field = |(digits, kind, meaning): (String, BitsKind, &str)| {
            el("span.bits").class(kind.word()).with(digits).with(el("small").with(meaning))
        };
        let hex = el("b").with(format!("{:02x}", byte.value));
        from(jump.or(written), el("span.byte").with(hex).each(fields(byte).map(field)))
    };
    // A long record ends in whole bytes of data, which read best as one number.
    let is_data = |byte: &RelocByte| matches!(&byte.fields[..], [only] if only.kind == BitsKind::Data);
    let (head, payload) =
        record.bytes.split_at(record.bytes.iter().position(is_data).unwrap_or(record.bytes.len()));
    let payload = payload.first().map(|first| {
        from(written, el("span.bits.data"))
            .with(el("b").with(spaced_hex(payload)))
            .with(el("small").with(&first.fields[0].meaning))
    });
    let meaning = meaning(record, links);
    let what = el("td").with(el("b").term(&record.mode).with(&record.mode)).with(
        el("div")
            .with(el("span.green").with(data(record)))
            .with(record.data.map(|_| " "))
            .with(el("span.soft").term(&record.meaning).with(clip(&meaning, 16))),
    );
    let bytes = el("td").with(el("div.record").each(head.iter().enumerate().map(byte)).with(payload));
    let row = el("tr")
        .keys(&record_keys(record, links))
        .with(el("td.number.blue.bold").with(record.pc.to_string()))
        .with(what);
    let Some(writing) = writing else {
        return row.with(bytes).with(el("td.wrap").with(clip(&record.instruction, 44)));
    };
    let deltas = el("div")
        .with(el("div.blue").with(format!("pc +{}", writing.pc_delta)))
        .with(writing.data_delta.map(|delta| el("div.green").with(format!("{delta:+}"))));
    row.with(el("td").with(from(Some(writing.measured_at), deltas)))
        .with(el("td.plain").with(from(written, el("div").with(&writing.form))))
        .with(bytes)
}

/// The stream with no hint of where records start: reading it is the exercise.
fn bare_bytes(hex: &str, room: Room) -> Markup {
    let bytes = hex_pairs(hex);
    let shown = bytes.len().min(room.for_items(MAX_BYTES));
    let byte = |digits: &&str| {
        let bits = format!("{:08b}", u8::from_str_radix(digits, 16).unwrap_or(0));
        el("span").with(el("b").with(*digits)).with(el("small").with(bits))
    };
    let stream = el("div.reloc")
        .needs(Style::Reloc)
        .with(viewport(el("div.stream").each(bytes[..shown].iter().map(byte))));
    stream.finish().with(omission(shown, bytes.len(), "byte"))
}

fn moved_sentence(moved: &Moved) -> String {
    let fields = count(moved.patches.len(), "field");
    format!("Moving the code by {} bytes rewrites {fields}; every other byte stays as it is.", moved.delta)
}

/// By how much a little-endian field changed. Unlike the field itself, that is the same in every run.
fn change(before: &str, after: &str) -> String {
    let number = |hex: &str| {
        let digits: String = hex_pairs(hex).into_iter().rev().collect();
        u64::from_str_radix(&digits, 16).unwrap_or(0)
    };
    let difference = number(after).wrapping_sub(number(before));
    let is_rel32 = hex_pairs(before).len() == size_of::<i32>();
    format!("{:+}", if is_rel32 { i64::from(difference as i32) } else { difference as i64 })
}

fn patches(reloc: &Reloc, moved: &Moved, links: &mut Links, room: Room) -> Markup {
    let shown = moved.patches.len().min(room.for_items(MAX_RECORDS));
    let rows = moved.patches[..shown].iter().map(|patch| {
        let record = reloc.records.iter().find(|record| record.pc == patch.pc && record.mode == patch.mode);
        let (before, after) = (hex_pairs(&patch.before_hex), hex_pairs(&patch.after_hex));
        let compared = |own: &[&str], other: &[&str], class: &str| {
            let byte = |(own, other): (&&str, &&str)| {
                el("span").class_if(own != other, class).with(*own).finish().with(" ")
            };
            el("td").each(own.iter().zip(other).map(byte))
        };
        el("tr")
            .keys(&record.map_or(String::new(), |record| record_keys(record, links)))
            .with(el("td.number.blue.bold").with(patch.pc.to_string()))
            .with(el("td").with(el("b").term(&patch.mode).with(&patch.mode)))
            .with(compared(&before, &after, "removed-row bold"))
            .with(compared(&after, &before, "added-row bold"))
            .with(el("td.number").with(change(&patch.before_hex, &patch.after_hex)))
            .with(el("td").with(clip(&patch.instruction, 44)))
    });
    let patches = table(&["pc", "mode", "before", "after", "change", "instruction"], rows);
    viewport(patches).finish().with(omission(shown, moved.patches.len(), "field"))
}
