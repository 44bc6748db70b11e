//! The help pages that the table of commands can write. The engine explains its own terms.

use report::{Help, HelpSection};

use crate::{COMMANDS, find};

/// The topic that lists all that the engine can explain.
pub const TERMS: &str = "terms";
const RUST: &str = "Makes the rest of the cell Rust, with the compiler's `hir` and `reloc` crates in scope.";

/// The page of `%help` alone: every command, under the heading of its group.
pub fn overview() -> Help {
    let mut sections: Vec<HelpSection> = COMMANDS
        .chunk_by(|one, next| one.group == next.group)
        .map(|group| HelpSection {
            title: group[0].group.title().into(),
            entries: group
                .iter()
                .map(|command| (format!("%{} {}", command.name, command.operands), command.summary.into()))
                .collect(),
        })
        .collect();
    sections.push(HelpSection { title: "Rust".into(), entries: vec![("%%rust".into(), RUST.into())] });
    let introduction = "A cell is JavaScript, and a line that starts with `%` is a command. Define a function, \
                        call it, and take it through the five stages. `%help graph` explains one command, and \
                        `%help glossary` has the words of the course, and `%help terms` also the passes, opcodes and deopt reasons. \
                        `%help api` has the methods for a pass of your own, and \
                        `%help natives` lists V8's `%OptimizeFunctionOnNextCall(f)` and its kin.";
    Help { title: "Cutaway".into(), paragraphs: vec![introduction.into()], sections, ..Help::default() }
}

/// The page of a command, named with or without its `%`.
pub fn help_for(topic: &str) -> Option<Help> {
    let name = topic.trim_start_matches('%');
    if name == "rust" {
        let passes = "Define `fn my_pass(graph: &mut Graph)` there, and `%pipeline add my_pass` makes it part of \
                      the compiler. `%help api` lists what it can call.";
        return Some(Help {
            title: "%%rust".into(),
            paragraphs: vec![RUST.into(), passes.into()],
            ..Help::default()
        });
    }
    let command = find(name)?;
    let entries: Vec<_> = command.flags.iter().map(|flag| (flag.usage(), flag.help.to_owned())).collect();
    Some(Help {
        title: format!("%{name}"),
        usage: command.usage(),
        paragraphs: [command.summary].iter().chain(command.details).map(|&text| text.to_owned()).collect(),
        sections: Vec::from_iter(
            (!entries.is_empty()).then(|| HelpSection { title: "Options".into(), entries }),
        ),
        rust_source: None,
    })
}
