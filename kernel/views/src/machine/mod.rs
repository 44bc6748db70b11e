//! Views of machine code: its relocation stream, its listing, and a stepper through it.

mod arrows;
mod emit;
mod encoding;
mod reloc;
mod step;
mod writing;

use report::{Code, Instruction, Tier, TokenKind};

use crate::draw::line::Line;
use crate::draw::plain::name_of;

/// The sentence that ends a view of one tier's code.
fn other_tier(command: &str, code: &Code) -> String {
    let other = if code.tier == Tier::Baseline { Tier::Optimized } else { Tier::Baseline };
    format!("`%{command} {} --tier {other}` shows the {other} code.", name_of(&code.function))
}

/// An instruction's text, coloured by the disassembler's own tokens.
fn assembly(instruction: &Instruction) -> Line {
    let mut line = Line::default();
    let mut rest = instruction.text.as_str();
    for &(kind, length) in &instruction.tokens {
        let Some((token, after)) = rest.split_at_checked(length as usize) else { break };
        line = match kind {
            TokenKind::Mnemonic => line.run("bold", token).term(token),
            TokenKind::Register => line.run("blue", token),
            TokenKind::Number => line.run("orange", token),
            TokenKind::Name => line.run("teal", token),
            TokenKind::Text => line.run("", token),
        };
        rest = after;
    }
    line.run("", rest)
}
