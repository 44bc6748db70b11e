//! Stage 4: the relocation stream, byte by byte and bit by bit.

use crate::{Code, Decision, Glossary, Position, choices, records};

choices! {
    /// What some bits of the stream encode.
    enum BitsKind {
        /// The form of the record, or of its data.
        Tag = "tag",
        /// The mode's number, in a long record.
        Mode = "mode",
        /// Part of the distance from the previous record.
        Pc = "pc",
        /// Part of the data, or of its delta.
        Data = "data",
    }
}

records! {
    /// `%reloc`.
    struct Reloc {
        /// The code that the stream describes.
        code: Code,
        /// The size of that code in bytes.
        code_size: u32,
        /// The whole stream, in the order written.
        bytes_hex: String,
        /// The records that the mask selects.
        records: Vec<RelocRecord>,
        /// How many records the whole stream has.
        total_records: u32,
        /// The modes asked for; empty for all.
        mask: Vec<String>,
        /// Whether the bytes alone were asked for, to be decoded by hand.
        bytes_only: bool,
        /// With `--move`: what relocating a copy changed.
        moved: Option<Moved>,
        /// Help for modes and deopt reasons.
        glossary: Glossary,
        /// With `--steps`: the writer at work.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<Decision>,
        /// With `--steps`: what it did with each of `records`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        writing: Vec<Writing>,
    }

    /// The writing of one record.
    struct Writing {
        /// The step that takes its deltas.
        measured_at: u32,
        /// The step that writes its pc jump, if it needs one.
        jump_at: Option<u32>,
        /// The step that picks its form and writes it.
        written_at: u32,
        /// How far its pc is from the previous record's.
        pc_delta: u32,
        /// How far its id or position is from the previous one, if it has either.
        data_delta: Option<i64>,
        /// `one byte`, `compact` or `long`.
        form: String,
        /// The bytes of its pc jump.
        jump_hex: String,
        /// Its other bytes.
        bytes_hex: String,
        /// The writer's last pc afterwards.
        last_pc: u32,
        /// Its last id.
        last_id: i64,
        /// Its last position.
        last_position: i64,
    }

    /// One record.
    struct RelocRecord {
        /// Its offset in the code.
        pc: u32,
        /// Its mode, by V8's name.
        mode: String,
        /// Its data; none if its mode has none.
        data: Option<i64>,
        /// What the data or the target means: `wrong map`, `stub Add(Smi,Smi)`; or empty.
        meaning: String,
        /// Whether its data is a position in the source.
        #[serde(default)]
        is_position: bool,
        /// Where in the stream its bytes start, a pc jump before it included.
        stream_offset: u32,
        /// Those bytes.
        bytes: Vec<RelocByte>,
        /// The text of the instruction that it points at.
        instruction: String,
        /// The source that it belongs to.
        position: Option<Position>,
    }

    /// One byte of a record.
    struct RelocByte {
        /// The byte.
        value: u8,
        /// Its fields, from the highest bit down; their widths add up to 8.
        fields: Vec<Bits>,
    }

    /// A bit field.
    struct Bits {
        /// How many bits.
        width: u8,
        /// What they encode.
        kind: BitsKind,
        /// What they say, in a word or two: `pc +5`, `position`, `-3`.
        meaning: String,
    }

    /// The effect of moving code.
    struct Moved {
        /// How far it moved, in bytes.
        delta: i64,
        /// The fields that had to change.
        patches: Vec<Patch>,
    }

    /// One field that relocation rewrote.
    struct Patch {
        /// The field's offset in the code, which is its record's pc.
        pc: u32,
        /// Its record's mode.
        mode: String,
        /// The text of the instruction that holds it.
        instruction: String,
        /// Its bytes before the move.
        before_hex: String,
        /// Its bytes after.
        after_hex: String,
    }
}
