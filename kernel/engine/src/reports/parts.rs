//! What views and help say of the parts that a student can replace.

use backend::Rewrite;
use parts::{Fields, Part};
use report::{Help, HelpSection, Instruction};

use crate::camel_case;
use crate::compilation::Compilation;

/// `%emit` spells out this many rewrites above its listing. Each is also marked where it is.
const MAX_LISTED_REWRITES: usize = 6;

/// The page of one part: what it is given, and what it answers.
pub fn help(part: Part) -> Help {
    let section = |Fields { name, about, fields }: &Fields| HelpSection {
        title: format!("{name}:{about}"),
        entries: fields.iter().map(|(field, help)| (camel_case(field), help.trim().into())).collect(),
    };
    let introduction = format!(
        "{} `{}` shows its work. NAME is a JavaScript function of one argument, or in a Rust cell `{}`. The fields \
         below have their JavaScript names; Rust has `is_library` for `isLibrary`, and so on.",
        part.summary(),
        part.view(),
        part.signature("NAME")
    );
    Help {
        title: part.name().into(),
        usage: format!("%replace {part} NAME [--test]"),
        paragraphs: [introduction].into_iter().chain(part.rules().iter().map(|&rule| rule.into())).collect(),
        sections: part.given().iter().map(section).collect(),
        rust_source: None,
    }
}

fn quoted<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    format!("`{}`", texts.map(String::as_str).collect::<Vec<_>>().join("; "))
}

impl Compilation {
    /// The name of the student's function that was this part when the code was made.
    pub(super) fn made_by(&self, part: Part) -> Option<String> {
        self.replacements.get(part).map(|replacement| replacement.name.to_string())
    }

    /// A sentence, if the code is not what the built-in parts would have made.
    pub(super) fn own_parts(&self) -> Option<String> {
        let shaping = self.replacements.all().filter(|replacement| replacement.part != Part::Tiering);
        let all: Vec<String> = shaping.map(|it| format!("your {} `{}`", it.part.noun(), it.name)).collect();
        (!all.is_empty()).then(|| format!("It was compiled with {}.", all.join(" and ")))
    }

    /// Remarks on each instruction that the peephole optimizer wrote, and on the one after any that it only removed.
    pub(super) fn mark_rewrites(&self, instructions: &mut [Instruction]) {
        let Some(name) = self.made_by(Part::Peephole) else { return };
        for Rewrite { pcs, was, why } in &self.listing.rewrites {
            let why = if why.is_empty() { String::new() } else { format!(": {why}") };
            let remark = match pcs.is_empty() {
                true => format!("{name} removed {} above{why}", was.join("; ")),
                false => format!("by {name}{why}"),
            };
            let first = instructions.partition_point(|instruction| instruction.pc < pcs.start);
            for instruction in
                instructions[first..].iter_mut().take_while(|it| it.pc < pcs.end.max(pcs.start + 1))
            {
                let earlier = std::mem::replace(&mut instruction.comment, remark.clone());
                if !earlier.is_empty() {
                    instruction.comment += &format!("; {earlier}");
                }
            }
        }
    }

    /// A sentence for each of the first rewrites.
    pub(super) fn rewrites(&self, instructions: &[Instruction]) -> Vec<String> {
        let Some(name) = self.made_by(Part::Peephole) else { return Vec::new() };
        let sentence = |Rewrite { pcs, was, why }: &Rewrite| {
            let written = quoted(instructions.iter().filter(|it| pcs.contains(&it.pc)).map(|it| &it.text));
            let deed = match (pcs.is_empty(), was.is_empty()) {
                (true, _) => format!("removed {}", quoted(was.iter())),
                (_, true) => format!("added {written}"),
                _ => format!("wrote {written} for {}", quoted(was.iter())),
            };
            let why = if why.is_empty() { String::new() } else { format!(": {}", why.trim_end_matches('.')) };
            format!("At {}, `{name}` {deed}{why}.", pcs.start)
        };
        let rewrites = &self.listing.rewrites;
        let mut sentences: Vec<String> = rewrites.iter().take(MAX_LISTED_REWRITES).map(sentence).collect();
        match rewrites.len() - sentences.len() {
            _ if rewrites.is_empty() => sentences.push(format!("`{name}` changed nothing in it.")),
            0 => {}
            more => sentences.push(format!("Its other changes ({more}) are marked in the listing.")),
        }
        sentences
    }
}
