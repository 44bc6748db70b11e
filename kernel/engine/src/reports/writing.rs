//! `%reloc --steps`: gives a stream's records to the writer again, and tells what it does with each.

use reloc::{Form, Mask, Mode, Packing, Record};
use report::{Decision, Reloc, Writing, counted};

use super::machine::hex;

/// How many distances fit a record's own six bits.
const NEAR: usize = 64;

fn spaced(bytes: &[u8]) -> String {
    format!("`{}`", bytes.chunks(1).map(hex).collect::<Vec<_>>().join(" "))
}

/// What the data of a mode that is stored as a difference is called.
fn noun(mode: Mode) -> &'static str {
    if Mask::POSITIONS.contains(mode) { "position" } else { "id" }
}

fn deltas(packing: &Packing) -> String {
    let Packing { record: Record { pc, mode, data }, distance, base, stored, .. } = *packing;
    let of_data = match base {
        Some(base) => {
            format!("Its {0} is {data} and the last was {base}, so the {0} delta is {stored:+}.", noun(mode))
        }
        None if mode.has_data() => format!("Its data, {data}, is stored as it is."),
        None => "It has no data.".into(),
    };
    format!(
        "Next comes `{mode}` at pc {pc}. The last pc was {}, so the pc delta is {distance}. {of_data}",
        pc - distance
    )
}

fn jump(packing: &Packing, bytes: &[u8]) -> String {
    let (distance, rest) = (packing.distance, packing.distance % NEAR);
    format!(
        "A record has six bits for its pc delta, and {distance} is more than {}. So a `PC_JUMP` goes first, {}, which \
         skips {} × {NEAR} bytes of code and leaves {rest}.",
        NEAR - 1,
        spaced(bytes),
        distance / NEAR
    )
}

fn form(packing: &Packing, bytes: &[u8]) -> String {
    let Packing { record: Record { mode, .. }, base, stored, .. } = *packing;
    let why = match (packing.form, base) {
        (Form::OneByte, _) => format!("`{mode}` is so common that it has a tag to itself"),
        (Form::Compact, Some(_)) => {
            format!("The {} delta {stored:+} fits six signed bits, −32 to 31", noun(mode))
        }
        (Form::Compact, None) => format!("`{mode}` has a compact form, and {stored} fits its six bits"),
        (Form::Long, Some(_)) => format!("The {} delta {stored:+} is outside −32 to 31", noun(mode)),
        (Form::Long, None) => format!("`{mode}` has no short form"),
    };
    let parts = match packing.form {
        Form::OneByte => "the pc delta above the tag".into(),
        Form::Compact => "the pc delta and the tag, then the data and the mode".into(),
        Form::Long if bytes.len() > 2 => {
            format!("the mode, the pc delta, and {} of data, low first", counted(bytes.len() - 2, "byte"))
        }
        Form::Long => "the mode, then the pc delta".into(),
    };
    let name = packing.form.name().replace(' ', "-");
    format!("{why}, so the writer picks the {name} form: {parts}. It writes {}.", spaced(bytes))
}

/// Adds the steps of the records that `reloc` lists.
pub fn add_steps(reloc: &mut Reloc, stream: &[u8]) {
    let records = reloc::decode(stream).expect("the assembler writes whole records");
    let (bytes, packings) = reloc::encode_telling(&records);
    let opening = "The writer keeps the last pc, id and position, which all start at 0. It stores only how far each has \
                   moved, since that usually fits a few bits.";
    let mut steps = vec![Decision::new(opening, None)];
    let mut listed = reloc.records.iter().peekable();
    let (mut last_id, mut last_position) = (0, 0);
    for packing in &packings {
        let Record { pc, mode, data } = packing.record;
        match packing.base {
            Some(_) if Mask::POSITIONS.contains(mode) => last_position = data,
            Some(_) => last_id = data,
            None => {}
        }
        let Some(record) = listed.next_if(|record| record.stream_offset as usize == packing.jump.start)
        else {
            continue;
        };
        let mut step = |text: String| {
            steps.push(Decision::new(text, record.position));
            steps.len() as u32 - 1
        };
        let (jump_bytes, own_bytes) = (&bytes[packing.jump.clone()], &bytes[packing.bytes.clone()]);
        reloc.writing.push(Writing {
            measured_at: step(deltas(packing)),
            jump_at: (!jump_bytes.is_empty()).then(|| step(jump(packing, jump_bytes))),
            written_at: step(form(packing, own_bytes)),
            pc_delta: packing.distance as u32,
            data_delta: packing.base.map(|_| packing.stored),
            form: packing.form.name().into(),
            jump_hex: hex(jump_bytes),
            bytes_hex: hex(own_bytes),
            last_pc: pc as u32,
            last_id,
            last_position,
        });
    }
    let others = match packings.len() - reloc.writing.len() {
        0 => String::new(),
        hidden => format!(" The mask hid {hidden} of them, which moved the last pc, id and position too."),
    };
    let (records, size) = (counted(packings.len(), "record"), counted(bytes.len(), "byte"));
    steps.push(Decision::new(
        format!("The code has ended, so the stream is complete: {records} in {size}.{others}"),
        None,
    ));
    reloc.steps = steps;
}
