//! The early errors that oxc gets wrong. Its other ones are taken as they come.

mod declarations;
pub(crate) mod eval;
mod grammar;
pub(crate) mod natives;
mod patterns;

use oxc_ast::ast::{Program, Statement};
use oxc_semantic::SemanticBuilder;

use crate::{Goal, SyntaxError};

/// The first error in a program that the parser has accepted.
pub(crate) fn first_error<'a>(program: &'a Program<'a>, goal: Goal) -> Option<SyntaxError> {
    let declarations = declarations::check(program);
    let diagnostics = SemanticBuilder::new_compiler().build(program).diagnostics;
    // A clash has two labels, and the later is on the declaration at fault. We have judged those ourselves.
    let theirs = diagnostics.errors().filter(|error| {
        let last = error.labels.iter().map(|label| label.offset()).max();
        error.labels.len() < 2 || !last.is_some_and(|last| declarations.judged.contains(&last))
    });
    // In a program that parses, these keywords are at fault only for starting a declaration.
    let advised =
        |error: SyntaxError| match &program.source_text[error.span.start as usize..error.span.end as usize] {
            "import" | "export" if goal != Goal::Module => error.with_advice_on_modules(),
            _ => error,
        };
    let is_cells_import = |error: &SyntaxError| {
        let starts_there = |it: &Statement| matches!(it, Statement::ImportDeclaration(it) if it.span.start == error.span.start);
        goal == Goal::Cell && program.body.iter().any(starts_there)
    };
    theirs
        .map(|error| advised(SyntaxError::of_diagnostic(error, program.source_text)))
        .filter(|error| !is_cells_import(error))
        .chain(declarations.error)
        .chain(grammar::check(program))
        .chain(natives::check(program))
        .chain(patterns::check(program))
        .min_by_key(|error| error.span.start)
}
