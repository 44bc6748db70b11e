//! `eval`: a text becomes a function, whose closure sees the context of the call.
//!
//! The last few texts are remembered, as in V8's compilation cache. So an `eval` in a loop parses and compiles once,
//! and its code has feedback and gets hot like any other.

use syntax::ast::{DeclarationKind, Source};

use super::frames::with_caller;
use crate::Runtime;
use crate::heap::{Gc, Trace, Value};
use crate::objects::{JsFunction, JsResult, JsString, Name, Registered, SharedFunction};

const TEXTS_REMEMBERED: usize = 8;
/// Each `eval` inside another's text saves all the scopes around it again.
const MAX_DEPTH: u32 = 200;

/// A direct `eval`, by the function that it stands in and its number there.
#[derive(Clone, Copy, PartialEq, Trace)]
struct Site {
    function: Gc<SharedFunction>,
    index: u32,
}

/// A text that has been compiled.
#[derive(Clone, Trace)]
pub(crate) struct CompiledEval {
    text: JsString,
    site: Option<Site>,
    function: Gc<SharedFunction>,
    /// The globals that it declares: as functions in blocks, as functions, and with `var`.
    block_functions: Vec<Name>,
    functions: Vec<Name>,
    vars: Vec<Name>,
}

/// What a call that is written as a direct `eval` should call.
pub(super) fn resolve(
    rt: &mut Runtime,
    callee: Value,
    text: Value,
    index: u32,
    context: Value,
) -> JsResult<Value> {
    match text.as_string().filter(|_| callee == rt.registered(Registered::Eval)) {
        Some(text) => {
            // A function with an `eval` is never inlined, so the frame is its own.
            let function = with_caller(rt, |_, frame| frame.function().shared());
            rt.instantiate_eval(text, Some(Site { function, index }), context).map(Value::from)
        }
        None => Ok(callee),
    }
}

impl Runtime {
    /// An indirect `eval`: runs a text that sees only the globals.
    pub fn eval(&mut self, text: JsString) -> JsResult<Value> {
        let function = self.instantiate_eval(text, None, Value::undefined())?;
        self.call(function, self.global_object().value(), &[])
    }

    fn instantiate_eval(
        &mut self,
        text: JsString,
        site: Option<Site>,
        context: Value,
    ) -> JsResult<JsFunction> {
        let is_it = |known: &&CompiledEval| known.site == site && self.heap.strings_equal(known.text, text);
        let known = self.evals.iter().find(is_it).cloned();
        let compiled = known.map_or_else(|| self.compile_eval(text, site), Ok)?;
        self.declare_for_eval(&compiled.block_functions, &compiled.functions, &compiled.vars)?;
        Ok(self.new_closure(compiled.function, context))
    }

    fn compile_eval(&mut self, text: JsString, site: Option<Site>) -> JsResult<CompiledEval> {
        let caller = site.and_then(|site| Some((site.function.ast()?.clone(), site.index as usize)));
        let scopes = caller.as_ref().map(|(function, index)| &function.eval_sites[*index]);
        if scopes.is_some_and(|scopes| scopes.depth >= MAX_DEPTH) {
            return Err(self.stack_overflow());
        }
        self.reserve(2 * text.length())?;
        let source = Source::of_units("<eval>", &text.to_vec());
        let code = syntax::parse_eval(source, scopes).map_err(|error| self.syntax_error(error.message))?;
        Ok(self.without_collection(|rt, _| {
            let mut declared = |kind: DeclarationKind| {
                let declarations = code.script.declarations.iter().filter(|it| it.kind == kind);
                declarations.map(|it| rt.name_of_text(&it.name)).collect()
            };
            let (functions, vars) = (declared(DeclarationKind::Function), declared(DeclarationKind::Var));
            let block_functions = code.block_functions.iter().map(|name| rt.name_of_text(name)).collect();
            let function = rt.new_shared_function(code.script.function.clone());
            let compiled = CompiledEval { text, site, function, block_functions, functions, vars };
            rt.evals.truncate(TEXTS_REMEMBERED - 1);
            rt.evals.insert(0, compiled.clone());
            compiled
        }))
    }
}
