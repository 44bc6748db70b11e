//! Help while typing: completion, Shift-Tab, and whether a console's input is finished.
//!
//! None of it runs the user's code.

use std::ops::Range;

use report::{Problem, Report};

use crate::cell::{self, Part};
use crate::command::{self, Definition, Kind};
use crate::scanner::{Scanner, is_word_character};
use crate::session::Session;
use crate::worker::protocol::{Answer, Request, Setting};

const KEYWORDS: &str = "break case catch class const continue default delete else extends false finally function \
                        instanceof null return static super switch this throw true typeof while yield";

pub struct Completions {
    pub matches: Vec<String>,
    /// The bytes of the cell that a match replaces.
    pub replaces: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Completeness {
    Complete,
    /// `depth` brackets are still open.
    Incomplete {
        depth: usize,
    },
    Invalid,
}

impl Session {
    pub fn complete(&mut self, cell: &str, cursor: usize) -> Completions {
        let before = &cell[..cursor];
        let line = current_line(before);
        let (typed, mut matches) = match cell::split(before).pop() {
            Some(Part::Rust { code, .. }) if line != "%%rust" => {
                match self.complete_rust(cell, cursor - code.len(), cursor) {
                    Some(completions) => return completions,
                    None => ("", Vec::new()),
                }
            }
            Some(Part::JavaScript { code, .. }) if !Scanner::over(code).in_code() => ("", Vec::new()),
            _ if line == "%" || line == "%%" => (line, command::names().collect()),
            Some(Part::Command(_) | Part::Rust { .. }) if line.starts_with('%') => {
                self.complete_command(line)
            }
            _ => self.complete_name(line, KEYWORDS),
        };
        matches.retain(|name| name.starts_with(typed));
        matches.sort();
        matches.dedup();
        Completions { matches, replaces: cursor - typed.len()..cursor }
    }

    /// Help for the command or the name at the cursor.
    pub fn inspect(&mut self, cell: &str, cursor: usize) -> Option<String> {
        let word_end = cell.len() - cell[cursor..].trim_start_matches(is_word_character).len();
        let line = current_line(&cell[..word_end]);
        let command =
            line.strip_prefix('%').and_then(|rest| command::help_for(rest.split_whitespace().next()?));
        if let Some(help) = command {
            return Some(views::text(&Report::Help(help)));
        }
        // Between the parentheses of a call, it is the callee that the user wants to know about.
        let callee = line.rfind('(').map_or("", |open| dotted_path(&line[..open]));
        [dotted_path(line).trim_end_matches('.'), callee]
            .into_iter()
            .filter(|path| !path.is_empty())
            .find_map(|path| self.ask(&Request::Inspect(path.into()))?.ok()?.into_text())
    }

    pub fn completeness(&mut self, cell: &str) -> Completeness {
        let ends_with_blank_line = cell.trim_end_matches([' ', '\t']).ends_with('\n');
        let code = match cell::split(cell).pop() {
            Some(Part::JavaScript { code, .. }) => code,
            Some(Part::Rust { .. }) if !ends_with_blank_line => return Completeness::Incomplete { depth: 0 },
            _ => return Completeness::Complete,
        };
        let scanner = Scanner::over(code);
        let Some(Err(Problem::Script { error })) = self.ask(&Request::Parse(code.into())) else {
            return Completeness::Complete;
        };
        // If more text could mend it, then text that cannot follow anything moves the error.
        let error_moves = matches!(
            self.ask(&Request::Parse(format!("{code}\n\\"))),
            Some(Err(Problem::Script { error: other })) if other != error
        );
        let unfinished =
            scanner.depth() > 0 || scanner.spans_lines() || (error_moves && !scanner.after_operand());
        if unfinished { Completeness::Incomplete { depth: scanner.depth() } } else { Completeness::Invalid }
    }

    /// The current value of an option of `%set`.
    pub fn setting(&mut self, name: &str) -> Option<String> {
        self.all_settings().into_iter().find(|setting| setting.name == name).map(|setting| setting.value)
    }

    fn ask(&mut self, request: &Request) -> Option<Result<Answer, Problem>> {
        self.with_context(&mut drop, |session, context| session.supervisor.ask(request, context))
    }

    /// The word being typed, and all that it could become.
    fn complete_name<'a>(&mut self, line: &'a str, keywords: &str) -> (&'a str, Vec<String>) {
        let path = dotted_path(line);
        let (object, typed) = path.rsplit_once('.').unwrap_or(("", path));
        let mut names = match self.ask(&Request::Properties(object.into())) {
            // A dot after a call or a literal has nothing before it that could be looked up.
            Some(Ok(Answer::Names(names))) if !path.starts_with('.') => names,
            _ => Vec::new(),
        };
        names.retain(|name| name.chars().all(is_word_character) && !name.starts_with(char::is_numeric));
        if path == typed {
            names.extend(keywords.split_whitespace().map(str::to_owned));
        }
        (typed, names)
    }

    fn complete_command<'a>(&mut self, line: &'a str) -> (&'a str, Vec<String>) {
        let Some((earlier, typed)) = line.rsplit_once(char::is_whitespace) else {
            return (line, command::names().collect());
        };
        let words: Vec<&str> = earlier.split_whitespace().collect();
        let Some(definition) = command::find(&words[0][1..]) else { return (typed, Vec::new()) };
        if typed.starts_with('-') {
            return (typed, definition.flags.iter().map(|flag| format!("--{}", flag.name)).collect());
        }
        let names = match kind_of_next(definition, &words[1..]) {
            Kind::Function | Kind::Expression => return self.complete_name(line, ""),
            Kind::Pass => self.pass_names(),
            Kind::Exercise => self.exercises.names().map(str::to_owned).collect(),
            Kind::Path => self.paths_beside(typed),
            Kind::Topic => {
                let commands = command::COMMANDS.iter().map(|command| command.name).chain([command::TERMS]);
                commands.map(str::to_owned).chain(self.pass_names()).collect()
            }
            Kind::Setting => self.all_settings().into_iter().map(|setting| setting.name).collect(),
            Kind::SettingValue => {
                let chosen =
                    self.all_settings().into_iter().find(|setting| words.get(1) == Some(&&*setting.name));
                chosen.map(|setting| setting.choices).unwrap_or_default()
            }
            Kind::OneOf(choices) => choices.iter().map(|&choice| choice.to_owned()).collect(),
            Kind::Other => Vec::new(),
        };
        (typed, names)
    }

    fn pass_names(&mut self) -> Vec<String> {
        if let Some(Ok(Answer::Report(report))) = self.ask(&Request::View(report::Request::Pipeline))
            && let Report::Pipeline(pipeline) = *report
        {
            return pipeline.passes.into_iter().map(|pass| pass.name).collect();
        }
        Vec::new()
    }

    fn all_settings(&mut self) -> Vec<Setting> {
        if let Some(Ok(Answer::Settings(settings))) = self.ask(&Request::Settings) {
            settings
        } else {
            Vec::new()
        }
    }

    fn paths_beside(&self, typed: &str) -> Vec<String> {
        let folder = typed.rfind('/').map_or("", |slash| &typed[..=slash]);
        let entries = std::fs::read_dir(self.folder.join(".").join(folder)).into_iter().flatten().flatten();
        let path = |entry: std::fs::DirEntry| {
            format!("{folder}{}{}", entry.file_name().display(), if entry.path().is_dir() { "/" } else { "" })
        };
        entries.map(path).collect()
    }
}

fn current_line(before: &str) -> &str {
    before.rsplit('\n').next().unwrap_or("").trim_start()
}

/// The names and dots at the end of `text`.
fn dotted_path(text: &str) -> &str {
    let start = text.trim_end_matches(|character| is_word_character(character) || character == '.').len();
    text[start..].trim_start_matches("...")
}

/// What the word after `words` stands for.
fn kind_of_next(definition: &Definition, words: &[&str]) -> Kind {
    let (mut operands, mut awaited) = (0, None);
    for word in words {
        if awaited.take().is_some() {
            continue;
        }
        match definition.flags.iter().find(|flag| word.strip_prefix("--") == Some(flag.name)) {
            Some(flag) => awaited = flag.value.map(|(_, kind)| kind),
            None => operands += 1,
        }
    }
    let repeated = definition.kinds.last().filter(|kind| matches!(kind, Kind::Expression | Kind::Pass));
    awaited.or(definition.kinds.get(operands).or(repeated).copied()).unwrap_or(Kind::Other)
}
