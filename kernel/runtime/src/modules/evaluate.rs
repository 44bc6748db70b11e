//! Running modules: depth first, each after those that it imports, and each once.
//!
//! Two things complicate that. The modules of a *cycle* succeed or fail together, so the walk finds them by Tarjan's
//! algorithm, and the one that it entered first stands for them all. And a module with a top-level `await` does not
//! hold up the walk: those that need it are *deferred*, and count down as their dependencies finish.
//!
//! ```text
//! main imports slow, then quick        slow runs up to its `await`; quick runs; main is deferred, waiting for 1
//!                                      a job resumes slow, which ends; main's count is 0, so it runs
//! ```

use std::cell::{Cell, RefCell};

use syntax::ast::ResumeMode;

use super::Module;
use crate::Runtime;
use crate::heap::{Gc, RootedVec, Trace, Value};
use crate::jobs::{Outcome, Promise, Reaction};
use crate::objects::JsResult;

#[derive(Clone, Copy, Default, PartialEq, Trace)]
enum Stage {
    #[default]
    NotBegun,
    /// It is on the walk's stack: its cycle is not complete yet.
    Walking,
    /// The walk has left it. It has finished, unless it is deferred.
    Walked,
}

/// How far one module has got.
#[derive(Default, Trace)]
pub(super) struct Evaluation {
    stage: Cell<Stage>,
    error: Cell<Option<Value>>,
    /// The lowest place on the walk's stack that it leads back to.
    lowest: Cell<usize>,
    cycle_root: Cell<Option<Gc<Module>>>,
    /// While it awaits or is deferred, its place among all that have.
    turn: Cell<Option<u32>>,
    /// How many of its dependencies it is waiting for.
    awaited: Cell<u32>,
    /// Those that are waiting for it.
    dependents: RefCell<Vec<Gc<Module>>>,
    /// There if its evaluation was asked for directly.
    promise: Cell<Option<Promise>>,
}

impl Evaluation {
    pub fn has_succeeded(&self) -> bool {
        self.stage.get() == Stage::Walked && self.error.get().is_none() && self.turn.get().is_none()
    }
}

fn root_of(module: Gc<Module>) -> Gc<Module> {
    module.evaluation.cycle_root.get().unwrap_or(module)
}

fn awaits(module: Gc<Module>) -> bool {
    module.ast.function.coroutine.is_some()
}

fn walk(rt: &mut Runtime, module: Gc<Module>, stack: &mut RootedVec<Gc<Module>>) -> JsResult<()> {
    let state = &module.evaluation;
    if state.stage.get() != Stage::NotBegun {
        return state.error.get().map_or(Ok(()), |error| Err(rt.rethrow(error)));
    }
    rt.check_stack()?;
    let place = stack.len();
    stack.push(module);
    state.stage.set(Stage::Walking);
    state.lowest.set(place);
    for request in 0..module.ast.imports.requests.len() {
        let mut needed = module.dependency(request);
        walk(rt, needed, stack)?;
        if needed.evaluation.stage.get() == Stage::Walking {
            state.lowest.update(|lowest| lowest.min(needed.evaluation.lowest.get()));
        } else {
            needed = root_of(needed);
            needed.evaluation.error.get().map_or(Ok(()), |error| Err(rt.rethrow(error)))?;
        }
        if needed.evaluation.turn.get().is_some() {
            state.awaited.update(|count| count + 1);
            needed.evaluation.dependents.borrow_mut().push(module);
        }
    }
    if state.awaited.get() > 0 || awaits(module) {
        rt.modules.deferred += 1;
        state.turn.set(Some(rt.modules.deferred));
    }
    if state.awaited.get() == 0 {
        run(rt, module)?;
    }
    if state.lowest.get() == place {
        for member in stack.change(|stack| stack.split_off(place)) {
            member.evaluation.stage.set(Stage::Walked);
            member.evaluation.cycle_root.set(Some(module));
        }
    }
    Ok(())
}

/// Runs a module's own code. One that awaits never throws here: a job hears how it has ended.
fn run(rt: &mut Runtime, module: Gc<Module>) -> JsResult<()> {
    let result = rt.resume(module.code(), ResumeMode::Next, Value::undefined())?;
    let Some(promise) = Promise::of(result) else { return Ok(()) };
    let ended = |rt: &mut Runtime, [module, ..]: [Value; 3], outcome: Outcome| {
        let module = module.as_native().expect("it was given below");
        match outcome {
            Ok(_) => go_on_after(rt, module),
            Err(error) => fail(rt, module, error),
        }
    };
    rt.when_settled(promise, Reaction::Continue(ended, [module.value(); 3]))
}

fn succeed(rt: &mut Runtime, module: Gc<Module>) -> JsResult<()> {
    module.evaluation.turn.set(None);
    module.evaluation.promise.get().map_or(Ok(()), |promise| rt.conclude(promise, Ok(Value::undefined())))
}

fn fail(rt: &mut Runtime, module: Gc<Module>, error: Value) -> JsResult<()> {
    let mut failing = vec![module];
    while let Some(module) = failing.pop() {
        let state = &module.evaluation;
        if state.error.get().is_none() {
            state.error.set(Some(error));
            state.turn.set(None);
            state.promise.get().map_or(Ok(()), |promise| rt.conclude(promise, Err(error)))?;
            failing.extend(state.dependents.borrow().iter().rev());
        }
    }
    Ok(())
}

/// A module that awaited has finished. Runs those that this sets free, in the order in which they were deferred.
fn go_on_after(rt: &mut Runtime, module: Gc<Module>) -> JsResult<()> {
    if module.evaluation.error.get().is_some() {
        return Ok(());
    }
    succeed(rt, module)?;
    let (mut free, mut finished) = (RootedVec::default(), vec![module]);
    while let Some(module) = finished.pop() {
        for &dependent in module.evaluation.dependents.borrow().iter() {
            dependent.evaluation.awaited.update(|count| count - 1);
            if dependent.evaluation.awaited.get() == 0 && root_of(dependent).evaluation.error.get().is_none()
            {
                free.push(dependent);
                // One that does not await will have finished too, by the end of this job.
                finished.extend((!awaits(dependent)).then_some(dependent));
            }
        }
    }
    free.change(|free| free.sort_by_key(|module| module.evaluation.turn.get()));
    for module in free.into_iter().filter(|module| module.evaluation.error.get().is_none()) {
        let ran = run(rt, module);
        match rt.outcome_of(ran)? {
            Ok(()) if awaits(module) => {}
            Ok(()) => succeed(rt, module)?,
            Err(error) => fail(rt, module, error)?,
        }
    }
    Ok(())
}

impl Runtime {
    /// Runs a linked module and all that it needs, but for those that have run. The promise says how that ends.
    pub fn evaluate_module(&mut self, module: Gc<Module>) -> JsResult<Promise> {
        let module = root_of(module);
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise);
        }
        let (promise, mut stack) = (self.new_promise(), RootedVec::default());
        module.evaluation.promise.set(Some(promise));
        let walked = walk(self, module, &mut stack);
        match self.outcome_of(walked)? {
            Ok(()) if module.evaluation.turn.get().is_some() => {}
            Ok(()) => succeed(self, module)?,
            Err(error) => {
                for member in stack.iter() {
                    member.evaluation.stage.set(Stage::Walked);
                    member.evaluation.error.set(Some(error));
                }
                self.conclude(promise, Err(error))?;
            }
        }
        Ok(promise)
    }
}
