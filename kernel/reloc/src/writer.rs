//! Packs records into bytes, always in the shortest form that holds them.

use std::ops::Range;

use crate::format::*;
use crate::{Mode, Record};

/// Builds a stream from records given in pc order.
#[derive(Clone, Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    last_pc: usize,
    bases: Bases,
    /// Nested expressions often start at one pc, and only the last position matters. So a POSITION waits
    /// here until something else is written.
    held_position: Option<Record>,
}

/// What the writer did with one record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packing {
    /// The record.
    pub record: Record,
    /// How far its pc is from the previous record's.
    pub distance: usize,
    /// If its data is stored as a difference, what that was taken from.
    pub base: Option<i32>,
    /// That difference, or else the data.
    pub stored: i64,
    /// The shortest form that holds it.
    pub form: Form,
    /// Where its pc jump is in the stream. It is empty if the distance needed none.
    pub jump: Range<usize>,
    /// Where the rest of it is.
    pub bytes: Range<usize>,
}

impl Writer {
    /// An empty stream, whose pc, id and position all start at 0.
    pub fn new() -> Writer {
        Writer::default()
    }

    /// Adds a record. `data` is ignored by modes that carry none.
    ///
    /// # Panics
    /// If `pc` is before the previous record's, or `data` does not fit the mode: 0 to 63 for a deopt reason,
    /// 32 signed bits for ids and positions.
    pub fn write(&mut self, pc: usize, mode: Mode, data: i64) {
        let record = Record { pc, mode, data };
        if let Some(held) = self.held_position.take()
            && (mode != Mode::Position || held.pc != pc)
        {
            self.write_record(held);
        }
        if mode == Mode::Position {
            self.held_position = Some(record);
        } else {
            self.write_record(record);
        }
    }

    /// The stream, with any position that was still held back.
    pub fn finish(mut self) -> Vec<u8> {
        if let Some(held) = self.held_position.take() {
            self.write_record(held);
        }
        self.bytes
    }

    fn write_record(&mut self, record: Record) {
        self.pack(record);
    }

    /// It is inlined so that the answer costs nothing where it is dropped.
    #[inline(always)]
    fn pack(&mut self, record @ Record { pc, mode, data }: Record) -> Packing {
        assert!(payload_size(mode) != 4 || i32::try_from(data).is_ok(), "{mode} {data} does not fit 32 bits");
        let (start, last_pc) = (self.bytes.len(), self.last_pc);
        let distance = self.advance_to(pc);
        let body = self.bytes.len();
        let base = self.bases.of(mode).map(|base| std::mem::replace(base, data as i32));
        let stored = base.map_or(data, |base| i64::from((data as i32).wrapping_sub(base)));
        let form = match (mode, COMPACT_MODES.iter().position(|&compact| compact == mode)) {
            (Mode::EmbeddedObject, _) => self.write_one_byte(distance, EMBEDDED_OBJECT_TAG),
            (Mode::CodeTarget, _) => self.write_one_byte(distance, CODE_TARGET_TAG),
            (Mode::DeoptReason, Some(kind)) => {
                assert!((0..64).contains(&stored), "deopt reason {stored} does not fit 6 bits");
                self.write_compact(distance, stored, kind)
            }
            (_, Some(kind)) if (-32..32).contains(&stored) => self.write_compact(distance, stored, kind),
            _ => {
                self.bytes.extend([mode.number() << TAG_BITS | LONG_TAG, distance]);
                self.bytes.extend(&stored.to_le_bytes()[..payload_size(mode)]);
                Form::Long
            }
        };
        Packing {
            record,
            distance: pc - last_pc,
            base,
            stored,
            form,
            jump: start..body,
            bytes: body..self.bytes.len(),
        }
    }

    fn write_one_byte(&mut self, distance: u8, tag: u8) -> Form {
        self.bytes.push(distance << TAG_BITS | tag);
        Form::OneByte
    }

    fn write_compact(&mut self, distance: u8, value: i64, kind: usize) -> Form {
        self.bytes.extend([distance << TAG_BITS | COMPACT_TAG, (value as u8) << TAG_BITS | kind as u8]);
        Form::Compact
    }

    /// Writes a pc jump if the distance to `pc` needs one, and returns the six bits left for the record.
    fn advance_to(&mut self, pc: usize) -> u8 {
        let distance = pc.checked_sub(self.last_pc).expect("records must be written in pc order");
        assert!(u32::try_from(distance).is_ok(), "pc distance {distance} does not fit 32 bits");
        self.last_pc = pc;
        let mut rest = distance >> DISTANCE_BITS;
        if rest > 0 {
            self.bytes.push(PC_JUMP);
        }
        while rest > 0 {
            let chunk = (rest << 1) as u8;
            rest >>= CHUNK_BITS;
            self.bytes.push(if rest == 0 { chunk | LAST_CHUNK } else { chunk });
        }
        (distance % (1 << DISTANCE_BITS)) as u8
    }
}

/// The stream for a whole list of records. Panics where [`Writer::write`] does.
pub fn encode(records: &[Record]) -> Vec<u8> {
    let mut writer = Writer::new();
    for record in records {
        writer.write(record.pc, record.mode, record.data);
    }
    writer.finish()
}

/// The same, with what was done for each record. None is held back, so they should be those of a finished stream.
pub fn encode_telling(records: &[Record]) -> (Vec<u8>, Vec<Packing>) {
    let mut writer = Writer::new();
    let packings = records.iter().map(|&record| writer.pack(record)).collect();
    (writer.finish(), packings)
}
