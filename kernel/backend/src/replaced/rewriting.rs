//! From the lines that a peephole optimizer gives for one block, to the changes that they make.
//!
//! ```text
//! given                       answered
//! mov [rbp-0x18], rax         kept
//! mov rax, [rbp-0x18]     ┐   shl eax, 3      one change: two instructions go, and one comes
//! imul eax, eax, 8        ┘
//! jo 96                       kept, as it must be
//! ```
//!
//! Whether the new code computes the same is for `--test` to find out. What can be told by looking is checked here.

use std::ops::Range;

use parts::{CodeBlock, Line};
use x64::editing::{Flow, Registers, decode};
use x64::{Assembled, assemble_text};

use super::liveness::{Facts, permanent};

/// An instruction that a change brings.
pub struct Written {
    pub text: String,
    pub bytes: Vec<u8>,
    writes: Registers,
}

/// What stands between two instructions that are kept.
#[derive(Default)]
pub struct Change {
    /// The instructions that go, by their indices in the block. If none does, it says where the new ones come.
    pub removed: Range<usize>,
    pub written: Vec<Written>,
    pub reasons: Vec<String>,
}

/// A block, and what the engine knows of each of its instructions.
pub struct Given<'a> {
    pub block: CodeBlock,
    pub facts: Vec<Facts>,
    pub bytes: Vec<&'a [u8]>,
}

impl Given<'_> {
    /// The changes, in order. The error names the instruction and the rule.
    pub fn changes(&self, lines: Vec<Line>) -> Result<Vec<Change>, String> {
        let instructions = &self.block.instructions;
        let pinned_in = |range: Range<usize>| instructions[range].iter().find(|it| it.is_pinned);
        let (mut changes, mut change) = (Vec::new(), Change::default());
        for line in lines {
            let next = change.removed.start;
            match line {
                Line::Kept { index } if index >= next && pinned_in(next..index).is_none() => {
                    changes.push(Change { removed: next..index, ..change });
                    change = Change { removed: index + 1..index + 1, ..Change::default() };
                }
                Line::Kept { index } if instructions[index].is_pinned => {
                    return Err(misplaced(
                        &pinned_in(next.min(index)..index).unwrap_or(&instructions[index]).text,
                    ));
                }
                // It has been moved, which is as if it had been written anew.
                Line::Kept { index } => change.written.push(Written {
                    text: instructions[index].text.clone(),
                    bytes: self.bytes[index].into(),
                    writes: self.facts[index].effects.writes,
                }),
                Line::New { text, why } => {
                    if !text.trim().is_empty() {
                        change.written.push(assemble(text)?);
                    }
                    if !why.is_empty() && !change.reasons.contains(&why) {
                        change.reasons.push(why);
                    }
                }
            }
        }
        change.removed.end = instructions.len();
        if let Some(pinned) = pinned_in(change.removed.clone()) {
            return Err(misplaced(&pinned.text));
        }
        changes.push(change);
        changes.retain(|change| !change.removed.is_empty() || !change.written.is_empty());
        self.check_what_is_overwritten(&changes)?;
        Ok(changes)
    }

    /// A register that an instruction which has gone wrote is the part's to write, even elsewhere in the block.
    fn check_what_is_overwritten(&self, changes: &[Change]) -> Result<(), String> {
        let removed = changes.iter().flat_map(|change| &self.facts[change.removed.clone()]);
        let its_own = removed.fold(Registers::NONE, |all, facts| all | facts.effects.writes);
        for change in changes {
            let next = change.removed.end;
            let live =
                self.facts.get(next).map_or_else(|| self.facts[next - 1].live_after, |it| it.live_before);
            for written in &change.written {
                let Some((register, name)) = ((written.writes & live) - its_own).members().next() else {
                    continue;
                };
                let mut later = self.facts.iter().zip(&self.block.instructions).skip(next);
                let reader =
                    later.find(|(facts, _)| (facts.effects.reads | facts.effects.overwrites).meets(register));
                let reader = reader.filter(|(facts, _)| facts.effects.reads.meets(register));
                return Err(format!(
                    "`{}` overwrites `{name}`, which {} still reads. A new instruction cannot overwrite what is live, \
                     unless one that it replaces did",
                    written.text,
                    reader.map_or("a later block or a deopt".into(), |(_, it)| format!("`{}`", it.text))
                ));
            }
        }
        Ok(())
    }
}

fn misplaced(text: &str) -> String {
    format!(
        "it left out, changed or moved `{text}`. Each pinned instruction must stay, once, and in its order"
    )
}

fn assemble(text: String) -> Result<Written, String> {
    let code = Assembled { bytes: assemble_text(&text)?, reloc: Vec::new(), origin: 0 };
    let decoded = decode(&code);
    let writes = decoded.iter().fold(Registers::NONE, |all, instruction| all | instruction.effects.writes);
    if decoded.iter().any(|instruction| instruction.flow != Flow::Next) || writes.meets(permanent()) {
        return Err(format!(
            "it wrote `{text}`. A new instruction cannot jump, call or return, nor change rsp, rbp or r13"
        ));
    }
    Ok(Written { text, bytes: code.bytes, writes })
}
