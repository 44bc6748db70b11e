//! Which parts there are, and what `%help` says of each.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Call, CodeBlock, Instruction, LaidBlock, LaidInstruction, Lifetime, Lifetimes, Mention, Reservation,
    Span, Tick, Use,
};

/// Something that `%replace` can replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    /// Says which calls are replaced with the bodies of their targets.
    Inliner,
    /// Says when a function is optimized.
    Tiering,
    /// Says where each value lives.
    Allocator,
    /// Rewrites the finished machine code.
    Peephole,
}

/// One of the types that a part is given, in words.
pub struct Fields {
    /// What Rust calls it.
    pub name: &'static str,
    /// What one stands for.
    pub about: &'static str,
    /// Each field, by its name in Rust, and what it holds.
    pub fields: &'static [(&'static str, &'static str)],
}

impl Part {
    /// In the order in which `%replace` lists them.
    pub const ALL: [Part; 4] = [Part::Inliner, Part::Tiering, Part::Allocator, Part::Peephole];
    /// What a user calls each of [`Part::ALL`].
    pub const NAMES: [&str; 4] = ["inliner", "tiering", "allocator", "peephole"];

    /// The part that a user calls `name`.
    pub fn named(name: &str) -> Option<Part> {
        Part::ALL.into_iter().find(|part| part.name() == name)
    }

    /// What a user calls it.
    pub fn name(self) -> &'static str {
        Part::NAMES[self as usize]
    }

    /// What a sentence calls it, after "the".
    pub fn noun(self) -> &'static str {
        match self {
            Part::Inliner => "inliner",
            Part::Tiering => "tiering policy",
            Part::Allocator => "allocator",
            Part::Peephole => "peephole optimizer",
        }
    }

    /// The view that shows its work.
    pub fn view(self) -> &'static str {
        match self {
            Part::Inliner => "%inlining",
            Part::Tiering => "%timeline",
            Part::Allocator => "%regalloc",
            Part::Peephole => "%emit",
        }
    }

    /// How a Rust function of this name must be declared to be this part.
    pub fn signature(self, name: &str) -> String {
        match self {
            Part::Inliner => format!("fn {name}(call: &Call) -> Decision"),
            Part::Tiering => format!("fn {name}(f: &Tick) -> Decision"),
            Part::Allocator => format!("fn {name}(f: &Lifetimes) -> Vec<Placement>"),
            Part::Peephole => format!("fn {name}(block: &CodeBlock) -> Vec<Line>"),
        }
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        match self {
            Part::Inliner => "Says of each call that could be inlined whether it is.",
            Part::Tiering => "Says at each tick of a function whether to optimize it now.",
            Part::Allocator => {
                "Gives each value a register or the stack, for all of its life or piece by piece."
            }
            Part::Peephole => {
                "Rewrites each block of the finished machine code. The built-in one changes nothing."
            }
        }
    }

    /// What it answers, and the rules for that, a paragraph each.
    pub fn rules(self) -> &'static [&'static str] {
        const DECISION: &str = "It answers `true` or `false`, or with its reason `{ yes: false, why: \"…\" }`. In Rust \
                                that is a `bool`, or `Decision::yes(why)` or `Decision::no(why)`.";
        match self {
            Part::Inliner => &[
                DECISION,
                "It is not asked about a call that cannot be inlined: one with no known target, or whose target is \
                 written in Rust, is a generator or has never run, or one for which the graph has no room.",
            ],
            Part::Tiering => &[
                DECISION,
                "A tick is about 130 calls of a function, or some thousands of trips round its loops. The policy is \
                 asked only while `%set tiering` is `auto`. After a yes in a loop the function is optimized for its \
                 next call, and after a second the loop itself is entered.",
            ],
            Part::Allocator => &[
                "It answers with a list that has one item for each of `values`: a place such as `\"rax\"` or \
                 `\"stack\"`, or `{ place, why }`, or a list of pieces `{ from, place, why }`. In Rust an item is \
                 `Placement::at(place, why)`, and `.then(from, place, why)` adds a piece.",
                "Values that are live at once cannot share a register. No register survives a call, nor an \
                 instruction that has reserved it. A value can enter a register only where an instruction starts, at \
                 a multiple of 4, and can leave it anywhere.",
                "The engine gives out stack slots and adds every move. If an instruction needs a value that is on the \
                 stack, the engine loads it into a free register, or borrows one for that instruction.",
            ],
            Part::Peephole => &[
                "It answers with a list of lines: instructions that it was given, which stay, and new ones as \
                 `\"inc eax\"` or `{ text, why }`. An empty `text` gives the reason for leaving something out. In Rust \
                 a line is `instruction.keep()` or `Line::new(text, why)`.",
                "Pinned instructions must all stay, in their order. A new instruction cannot jump, call or move the \
                 stack, nor overwrite what is live and was not overwritten before. The engine mends the jumps, the \
                 deopt exits and the relocation records.",
            ],
        }
    }

    /// The type that it is given, and then those inside that.
    pub fn given(self) -> &'static [Fields] {
        match self {
            Part::Inliner => &[Call::FIELDS],
            Part::Tiering => &[Tick::FIELDS],
            Part::Allocator => &[
                Lifetimes::FIELDS,
                Lifetime::FIELDS,
                Span::FIELDS,
                Use::FIELDS,
                Reservation::FIELDS,
                LaidBlock::FIELDS,
                LaidInstruction::FIELDS,
                Mention::FIELDS,
            ],
            Part::Peephole => &[CodeBlock::FIELDS, Instruction::FIELDS],
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
