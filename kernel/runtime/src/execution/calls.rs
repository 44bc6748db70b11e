//! The calls under way, as a script may know them: through an error's `stack`, and a sloppy function's `caller`.
//!
//! Neither may depend on the tier. An inlined call has no frame, so its function and receiver are read as the
//! deoptimizer would read them, from the translation of the call that its code is waiting for.

use std::rc::Rc;

use syntax::ast::{Function, FunctionKind};

use super::frames::{Activation, WaitingCalls, with_stack};
use super::{StackFrame, deoptimizer};
use crate::Runtime;
use crate::heap::{CollectorOff, Value};
use crate::objects::{Builtin, JsFunction, JsResult, StackEntry};

/// One call.
pub(super) struct ActiveCall<'stack> {
    /// `None` for a function written in Rust.
    pub entry: Option<StackEntry>,
    pub is_construct: bool,
    home: Home<'stack>,
    /// Its values are not rooted.
    off: CollectorOff<'stack>,
}

enum Home<'stack> {
    Native {
        callee: JsFunction,
        receiver: Value,
    },
    /// The level of inlining counts from the outermost.
    Frame {
        frame: StackFrame<'stack>,
        level: usize,
        levels: usize,
    },
}

/// What made a call.
enum Origin {
    Script(StackEntry),
    Runtime { constructs: bool },
}

impl ActiveCall<'_> {
    pub fn is_builtin(&self) -> bool {
        self.entry.as_ref().is_none_or(|entry| entry.function.source.is_builtin)
    }

    fn is_of(&self, function: JsFunction) -> bool {
        match (&self.home, &self.entry) {
            (Home::Native { callee, .. }, _) => *callee == function,
            (_, entry) => entry
                .as_ref()
                .zip(function.shared().ast())
                .is_some_and(|(it, ast)| Rc::ptr_eq(&it.function, ast)),
        }
    }

    fn was_made_by(&mut self, origin: &Origin) {
        if self.entry.as_ref().is_some_and(|entry| entry.function.kind == FunctionKind::Ordinary) {
            self.is_construct = match origin {
                Origin::Script(caller) => {
                    caller.position.is_some_and(|at| caller.function.constructions.binary_search(&at).is_ok())
                }
                Origin::Runtime { constructs } => *constructs,
            };
        }
    }
}

fn is_sloppy(function: &Function) -> bool {
    function.kind == FunctionKind::Ordinary && !function.is_strict
}

impl Runtime {
    /// The one accessor behind `caller`, `arguments`, and `callee` in strict code.
    pub(super) fn restricted_property(&mut self, holder: Value) -> JsResult<Value> {
        let Some(function) =
            holder.as_function().filter(|it| it.shared().ast().is_some_and(|ast| is_sloppy(ast)))
        else {
            return Err(self.type_error(
                "'caller', 'callee', and 'arguments' properties may not be accessed in strict mode",
            ));
        };
        self.without_collection(|rt, off| with_stack(rt, |rt, stack| caller_of(rt, off, stack, function)))
    }
}

/// Every call, innermost first, but those of `call`, `apply`, bound functions and proxies, which only pass a call on.
fn active_calls<'stack>(
    rt: &Runtime,
    off: CollectorOff<'stack>,
    stack: WaitingCalls<'stack>,
) -> impl Iterator<Item = ActiveCall<'stack>> {
    let steps = stack.activations(rt).flat_map(move |activation| match activation {
        Activation::Runtime { constructs } => vec![(Origin::Runtime { constructs }, None)],
        Activation::Native { callee, receiver, is_construct } => {
            let is_bound = callee.bound_target().is_some() || callee.object().is_proxy();
            let call = ActiveCall { entry: None, is_construct, off, home: Home::Native { callee, receiver } };
            let is_shown = !is_bound
                && !matches!(callee.builtin(), Some(Builtin::FunctionCall | Builtin::FunctionApply));
            vec![(Origin::Runtime { constructs: is_bound && is_construct }, is_shown.then_some(call))]
        }
        Activation::JavaScript(frame) => {
            let entries = frame.stack();
            let levels = entries.len();
            let step = |(entry, level): (StackEntry, usize)| {
                use FunctionKind::{BaseConstructor, DerivedConstructor};
                let is_construct = matches!(entry.function.kind, BaseConstructor | DerivedConstructor);
                let home = Home::Frame { frame, level, levels };
                (
                    Origin::Script(entry.clone()),
                    Some(ActiveCall { entry: Some(entry), is_construct, off, home }),
                )
            };
            entries.into_iter().zip((0..levels).rev()).map(step).collect()
        }
    });
    let mut steps = steps.peekable();
    std::iter::from_fn(move || {
        let mut call = steps.find_map(|(_, call)| call)?;
        steps.peek().into_iter().for_each(|(origin, _)| call.was_made_by(origin));
        Some(call)
    })
}

/// The innermost `limit` calls outside the innermost call of `above`. Of built-ins that call one another, only
/// the one that the script called is listed.
pub(super) fn visible_calls<'stack>(
    rt: &Runtime,
    off: CollectorOff<'stack>,
    stack: WaitingCalls<'stack>,
    limit: usize,
    above: Option<JsFunction>,
) -> Vec<ActiveCall<'stack>> {
    let marker =
        above.map_or(Some(0), |above| Some(active_calls(rt, off, stack).position(|it| it.is_of(above))? + 1));
    let mut calls = active_calls(rt, off, stack).skip(marker.unwrap_or(usize::MAX)).peekable();
    let visible = std::iter::from_fn(|| {
        loop {
            let call = calls.next()?;
            if !(call.is_builtin() && calls.peek().is_some_and(ActiveCall::is_builtin)) {
                return Some(call);
            }
        }
    });
    visible.take(limit).collect()
}

/// What was called, and on what. An object that optimized code never allocated is given as a copy.
pub(super) fn callee_and_receiver(rt: &mut Runtime, call: &ActiveCall) -> Option<(JsFunction, Value)> {
    match call.home {
        Home::Native { callee, receiver } => Some((callee, receiver)),
        Home::Frame { frame, level: 0, .. } => Some((frame.function(), frame.receiver())),
        Home::Frame { frame, level, levels } => {
            deoptimizer::inlined_callee_and_receiver(rt, call.off, frame, level, levels)
        }
    }
}

/// What `function.caller` is: the function that made its innermost call, unless that is strict or a script.
fn caller_of(
    rt: &mut Runtime,
    off: CollectorOff,
    stack: WaitingCalls,
    function: JsFunction,
) -> JsResult<Value> {
    let calls: Vec<_> = active_calls(rt, off, stack).collect();
    let is_running = |call: &ActiveCall| {
        call.is_of(function) && callee_and_receiver(rt, call).is_some_and(|(callee, _)| callee == function)
    };
    let Some(index) = calls.iter().position(is_running) else { return Ok(Value::null()) };
    // The language wants one getter for both names, so only the source tells which was asked for.
    let site = calls.iter().find_map(|call| call.entry.as_ref());
    if !site.is_some_and(|site| site.position.is_some_and(|at| site.function.loads_at(at, "caller"))) {
        return Err(rt.type_error(
            "Cutaway does not support a running function's `arguments` property. Use `arguments` inside it",
        ));
    }
    let is_eval =
        |it: &StackEntry| it.function.kind == FunctionKind::Script && it.function.source.is_generated;
    let is_caller = |call: &&ActiveCall| !call.is_builtin() && !call.entry.as_ref().is_some_and(is_eval);
    let caller = calls[index + 1..].iter().find(is_caller).filter(|call| {
        call.entry
            .as_ref()
            .is_some_and(|it| !it.function.is_strict && it.function.kind != FunctionKind::Script)
    });
    Ok(caller.and_then(|call| callee_and_receiver(rt, call)).map_or(Value::null(), |it| it.0.value()))
}
