//! Parsing a notebook cell. It is a script, and so may be sloppy, but like a module it may `await` and `import` at its top
//! level.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;

use crate::ast::Source;
use crate::{Goal, SyntaxError, valid_program_for};

/// `await (x)` is also a call of a function of that name, so the grammar that has the keyword is tried first.
pub(crate) fn valid_cell<'a>(
    goal: Goal,
    source: &'a Source,
    allocator: &'a Allocator,
) -> Result<&'a Program<'a>, SyntaxError> {
    let as_script = || valid_program_for(Goal::Script, source, allocator);
    if !["await", "import", "export"].iter().any(|keyword| source.text.contains(keyword)) {
        return as_script();
    }
    // If both fail, the one that got further has understood more.
    valid_program_for(goal, source, allocator).or_else(|first| {
        as_script().map_err(|second| if second.span.start > first.span.start { second } else { first })
    })
}
