//! Stages 4 and 5, read back from finished code: its bytes and its relocation stream.

use reloc::{ExplainedRecord, FieldKind, Mask, Mode};
use report::{
    Bits, BitsKind, BytesKind, Instruction, Moved, Patch, Position, Problem, Reloc, RelocByte, RelocRecord,
    TokenKind,
};
use x64::disassembly::{self, Names, Part, Token};

use super::{deopts, help, source};

/// Finished code of either tier.
pub struct MachineCode<'a> {
    /// Its instructions, without any tables after them.
    pub bytes: Vec<u8>,
    /// The address at which they execute.
    pub start: u64,
    pub stream: &'a [u8],
    /// Where the function starts in its script, if its positions count from the script's start, as baseline
    /// code's do. Optimized code packs an inlining id into each.
    pub script_offset: Option<u32>,
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The instruction that holds `pc`.
fn holding(instructions: &[Instruction], pc: usize) -> Option<&Instruction> {
    instructions[..instructions.partition_point(|instruction| instruction.pc as usize <= pc)].last()
}

impl MachineCode<'_> {
    fn position(&self, data: i64) -> Option<Position> {
        match self.script_offset {
            Some(start) => Some(Position { inlining_id: 0, offset: (data as u32).checked_sub(start)? }),
            None => source::position(hir::Position(data as u32)),
        }
    }

    fn records(&self) -> Vec<ExplainedRecord> {
        reloc::explain(self.stream).expect("the assembler writes whole records")
    }

    /// The instructions, each with the records that point into it and the latest position before it.
    pub fn instructions(&self, names: &dyn Names) -> Vec<Instruction> {
        let mut records = self.records().into_iter().map(|explained| explained.record).peekable();
        let mut position = None;
        let convert = |decoded: disassembly::Instruction| {
            let (mut relocations, mut byte_relocations) = (Vec::new(), Vec::new());
            while let Some(record) = records.next_if(|record| record.pc < decoded.pc + decoded.length) {
                if Mask::POSITIONS.contains(record.mode) {
                    position = self.position(record.data);
                } else if !matches!(record.mode, Mode::DeoptReason | Mode::DeoptId) {
                    byte_relocations.push(record.mode.name().to_owned());
                }
                relocations.push(record.mode.name().to_owned());
            }
            Instruction {
                pc: decoded.pc as u32,
                text: decoded.text,
                tokens: decoded.tokens.into_iter().map(|(kind, length)| (token(kind), length)).collect(),
                parts: decoded.parts.into_iter().map(|(kind, length)| (part(kind), length)).collect(),
                address_bytes: decoded.address_bytes,
                target: decoded.target.map(|pc| pc as u32),
                comment: decoded.remark.unwrap_or_default(),
                position,
                relocations,
                byte_relocations,
                ..Instruction::default()
            }
        };
        disassembly::disassemble(&self.bytes, self.start, names).into_iter().map(convert).collect()
    }

    /// The stream's records in the `mask`'s modes, beside `instructions`.
    pub fn reloc(
        &self,
        code: report::Code,
        instructions: &[Instruction],
        mask: &[String],
        move_by: Option<i64>,
    ) -> Result<Reloc, Problem> {
        let known = || Mode::ALL.iter().map(|mode| mode.name());
        let mode = |name: &String| {
            Mode::from_name(name).ok_or_else(|| report::unknown("mode", &name.to_uppercase(), known()))
        };
        let modes = mask.iter().map(mode).collect::<Result<Vec<Mode>, Problem>>()?;
        let all = self.records();
        let selected =
            all.iter().filter(|explained| modes.is_empty() || modes.contains(&explained.record.mode));
        let records: Vec<RelocRecord> =
            selected.map(|explained| self.record(explained, &code, instructions)).collect();
        Ok(Reloc {
            code_size: self.bytes.len() as u32,
            bytes_hex: hex(self.stream),
            total_records: all.len() as u32,
            mask: modes.iter().map(|mode| mode.name().to_owned()).collect(),
            bytes_only: false,
            moved: move_by.map(|delta| self.moved(delta, instructions)).transpose()?,
            glossary: help::glossary(
                records.iter().flat_map(|record| [record.mode.as_str(), &record.meaning]),
            ),
            records,
            code,
            ..Reloc::default()
        })
    }

    fn record(
        &self,
        explained: &ExplainedRecord,
        code: &report::Code,
        instructions: &[Instruction],
    ) -> RelocRecord {
        let reloc::Record { pc, mode, data } = explained.record;
        let instruction = holding(instructions, pc);
        let is_position = Mask::POSITIONS.contains(mode);
        let meaning = match mode {
            Mode::DeoptReason => Some(deopts::reason(data as u8).text().to_owned()),
            Mode::DeoptId => code.sources.get(data as usize).map(|source| format!("in {}", source.name)),
            _ if is_position && self.script_offset.is_none() => Some(hir::Position(data as u32).to_string()),
            Mode::CodeTargetWithId => Some(format!("AST id {data}")),
            _ => None,
        };
        let byte = |byte: &reloc::ExplainedByte| RelocByte {
            value: byte.value,
            fields: byte.fields.iter().map(bits).collect(),
        };
        RelocRecord {
            pc: pc as u32,
            mode: mode.name().into(),
            data: mode.has_data().then_some(data),
            meaning: meaning.unwrap_or_default(),
            is_position,
            stream_offset: explained.offset as u32,
            bytes: explained.bytes.iter().map(byte).collect(),
            instruction: instruction.map_or(String::new(), |instruction| instruction.text.clone()),
            position: if is_position {
                self.position(data)
            } else {
                instruction.and_then(|found| found.position)
            },
        }
    }

    /// Relocates a copy with the routine that installs real code, and compares the two.
    fn moved(&self, delta: i64, instructions: &[Instruction]) -> Result<Moved, Problem> {
        let mut copy = self.bytes.clone();
        x64::relocate(&mut copy, self.stream, delta)
            .map_err(|error| Problem::other(format!("The code cannot move by {delta} bytes: {error}.")))?;
        let patch = |explained: ExplainedRecord| {
            let reloc::Record { pc, mode, .. } = explained.record;
            let width = if mode == Mode::InternalReference { size_of::<u64>() } else { size_of::<i32>() };
            let field = pc..pc + width;
            let (before, after) = (self.bytes.get(field.clone())?, copy.get(field)?);
            (Mask::APPLY.contains(mode) && before != after).then(|| Patch {
                pc: pc as u32,
                mode: mode.name().into(),
                instruction: holding(instructions, pc)
                    .map_or(String::new(), |instruction| instruction.text.clone()),
                before_hex: hex(before),
                after_hex: hex(after),
            })
        };
        Ok(Moved { delta, patches: self.records().into_iter().filter_map(patch).collect() })
    }
}

fn bits(field: &reloc::Field) -> Bits {
    let kind = match field.kind {
        FieldKind::Mode | FieldKind::CompactMode => BitsKind::Mode,
        FieldKind::PcDelta | FieldKind::PcJump => BitsKind::Pc,
        FieldKind::Data | FieldKind::DataDelta => BitsKind::Data,
        FieldKind::Tag | FieldKind::Last => BitsKind::Tag,
    };
    Bits { width: field.width as u8, kind, meaning: field.meaning.clone() }
}

fn token(token: Token) -> TokenKind {
    match token {
        Token::Text => TokenKind::Text,
        Token::Mnemonic => TokenKind::Mnemonic,
        Token::Register => TokenKind::Register,
        Token::Number => TokenKind::Number,
        Token::Name => TokenKind::Name,
    }
}

fn part(part: Part) -> BytesKind {
    match part {
        Part::Prefix => BytesKind::Prefix,
        Part::Rex => BytesKind::Rex,
        Part::Opcode => BytesKind::Opcode,
        Part::ModRm => BytesKind::ModRm,
        Part::Sib => BytesKind::Sib,
        Part::Displacement => BytesKind::Displacement,
        Part::Immediate => BytesKind::Immediate,
    }
}
