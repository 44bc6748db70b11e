//! `%check`, `%hint` and `%exercises`, and the same check for the grader.

use std::path::Path;

use super::{Description, Exercise, Exercises, Verdict};
use crate::console::Stream;
use crate::failure::Failure;
use crate::session::Session;
use crate::worker::protocol::{Answer, Request};
use crate::worker::{Context, Worker};

/// Breaks long lines between words. JupyterLab would break them at any letter.
fn wrapped(text: &str) -> String {
    /// What a notebook shows on a 1280-pixel screen, with the file browser open.
    const COLUMNS: usize = 100;
    let options = textwrap::Options::new(COLUMNS)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text.trim_end(), options)
}

impl Session {
    /// Checks the current definitions. A `Failure` is an interrupt, or is not the student's fault.
    pub fn check(&mut self, name: &str) -> Result<Verdict, Failure> {
        self.with_context(&mut drop, |session, context| session.run_check(name, context))
    }

    /// Reads an exercise's file, without checking anything.
    pub fn describe(&mut self, name: &str) -> Result<Description, Failure> {
        self.with_context(&mut drop, |session, context| {
            describe(&mut session.supervisor.spawn()?, session.exercises.get(name)?, context)
        })
    }

    fn run_check(&mut self, name: &str, context: &mut Context) -> Result<Verdict, Failure> {
        let request = Request::Check(self.exercises.get(name)?.clone());
        let answer = self
            .supervisor
            .spawn_with_definitions(context)
            .and_then(|mut worker| Ok(context.quietly(|context| worker.call(&request, context))?));
        let mut verdict = match answer {
            Ok(Ok(Answer::Verdict(verdict))) => verdict,
            Ok(Ok(other)) => return Err(Failure::unexpected(&other)),
            Ok(Err(problem)) => return Err(problem.into()),
            Err(failure) if failure.is_interrupt() || failure.name == Failure::CANNOT_START => {
                return Err(failure);
            }
            Err(crash) => Verdict { passed: false, message: format!("While checking, {}.", crash.message) },
        };
        let lacks_a_name = !verdict.passed && verdict.message.contains("is not defined");
        if lacks_a_name && let Some(omissions) = self.supervisor.omissions() {
            verdict.message += &format!("\nA check sees only the cells that ran to their end. {omissions}");
        }
        Ok(verdict)
    }

    /// A failed check is no error, which would stop "Run All". It goes to stderr, which nbgrader scores as zero.
    pub(crate) fn report_check(&mut self, name: &str, context: &mut Context) -> Result<bool, Failure> {
        let Verdict { passed, message } = self.run_check(name, context)?;
        let (stream, text) = match passed {
            true => (Stream::Stdout, format!("✓ {name}: passed. {message}")),
            false => (Stream::Stderr, format!("✗ {name}: not yet.\n{message}\nFor a hint: %hint {name}")),
        };
        context.console.say(stream, &wrapped(&text));
        Ok(passed)
    }

    pub(crate) fn hint(&mut self, name: &str, context: &mut Context) -> Result<(), Failure> {
        let hints = describe(&mut self.supervisor.spawn()?, self.exercises.get(name)?, context)?.hints;
        let given = self.exercises.hints_given.entry(name.into()).or_default();
        *given = hints.len().min(*given + 1);
        // Running the cell again replaces its output, so the earlier hints are repeated.
        let numbered = hints
            .iter()
            .enumerate()
            .map(|(index, hint)| format!("Hint {} of {}: {hint}", index + 1, hints.len()));
        let mut lines: Vec<String> = numbered.take(*given).collect();
        match hints.len() - *given {
            _ if hints.is_empty() => lines.push("This exercise has no hints.".into()),
            0 => {}
            _ => lines.push("Run this again for the next hint.".into()),
        }
        context.console.say(Stream::Stdout, &wrapped(&lines.join("\n")));
        Ok(())
    }

    pub(crate) fn load_exercises(&mut self, folder: &Path, context: &mut Context) -> Result<(), Failure> {
        let loaded = Exercises::from_folder(folder).map_err(Failure::usage)?;
        let mut worker = self.supervisor.spawn()?;
        for exercise in loaded.iter() {
            describe(&mut worker, exercise, context)?;
        }
        let names: Vec<&str> = loaded.names().collect();
        context.console.say(Stream::Stdout, &format!("Loaded the exercises: {}.", names.join(", ")));
        self.exercises.extend(loaded);
        Ok(())
    }
}

fn describe(worker: &mut Worker, exercise: &Exercise, context: &mut Context) -> Result<Description, Failure> {
    match context.quietly(|context| worker.call(&Request::Describe(exercise.clone()), context))?? {
        Answer::Description(description) => Ok(description),
        other => Err(Failure::unexpected(&other)),
    }
}
