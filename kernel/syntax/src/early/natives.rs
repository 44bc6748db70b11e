//! As in V8, a `%Name(...)` that is unknown, or has the wrong number of arguments, is an error before the script runs.

use oxc_ast::ast::{Program, V8IntrinsicExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::Span;

use crate::SyntaxError;
use crate::ast::V8Native;

/// Whether the text may have a call of one. Any other is parsed as plain JavaScript, whose errors suit it better.
pub fn may_be_in(text: &str) -> bool {
    text.match_indices('%').any(|(at, _)| V8Native::starts(&text[at..]))
}

pub fn check(program: &Program) -> Option<SyntaxError> {
    let mut checker = Checker(None);
    if may_be_in(program.source_text) {
        checker.visit_program(program);
    }
    checker.0
}

struct Checker(Option<SyntaxError>);

impl<'a> Visit<'a> for Checker {
    fn visit_v8_intrinsic_expression(&mut self, call: &V8IntrinsicExpression<'a>) {
        let (name, count) = (call.name.name.as_str(), call.arguments.len());
        let message = match name.parse::<V8Native>().map(V8Native::arity) {
            Ok(arity) if arity.contains(&count) => return walk::walk_v8_intrinsic_expression(self, call),
            Ok(arity) => {
                let wanted: Vec<String> = arity.map(|count| count.to_string()).collect();
                let noun = if wanted == ["1"] { "argument" } else { "arguments" };
                format!("`%{name}` takes {} {noun}, and is given {count}", wanted.join(" or "))
            }
            Err(_) => {
                format!("Cutaway does not support `%{name}`. `%help natives` lists those of V8's that it has")
            }
        };
        self.0.get_or_insert(SyntaxError::at(message, Span::new(call.span.start, call.name.span.end)));
    }
}
