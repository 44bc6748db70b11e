//! Async generators. `next`, `return` and `throw` may be called while the generator is still busy, so each call
//! becomes a request with a promise, and the requests are answered in order: one by each `yield`, and all that are
//! left by the end.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use syntax::ast::ResumeMode;

use super::{Outcome, Promise, Reaction, SavedFrame};
use crate::Runtime;
use crate::heap::{Gc, HeapStruct, InstanceType, Trace, Value};
use crate::objects::{JsObject, JsResult, describe_value};

#[derive(Clone, Copy, PartialEq, Trace)]
enum Stage {
    NotBegun,
    AtYield,
    /// It is running, or waiting at an `await`; or it has ended, and is answering what was asked meanwhile.
    Busy,
    Done,
}

#[derive(Clone, Copy, Trace)]
struct Request {
    #[trace(plain)]
    mode: ResumeMode,
    value: Value,
    answer: Promise,
}

/// What is in an async generator's internal slot.
#[derive(Trace)]
pub(crate) struct AsyncGenerator {
    frame: SavedFrame,
    stage: Cell<Stage>,
    /// The first is the one that is being served.
    requests: RefCell<VecDeque<Request>>,
}

impl HeapStruct for AsyncGenerator {
    fn describe(&self) -> String {
        "async generator's requests".into()
    }
}

impl AsyncGenerator {
    pub fn of(value: Value) -> Option<Gc<AsyncGenerator>> {
        value.as_instance_of(InstanceType::AsyncGenerator)?.internal(0).as_native()
    }

    fn oldest_request(&self) -> Option<Request> {
        self.requests.borrow().front().copied()
    }
}

fn answer_oldest(
    rt: &mut Runtime,
    generator: Gc<AsyncGenerator>,
    outcome: Outcome,
    is_done: bool,
) -> JsResult<()> {
    let request = generator.requests.borrow_mut().pop_front().expect("it runs only when it is asked to");
    match outcome {
        Ok(value) => {
            let result = rt.new_iterator_result(value, is_done);
            rt.resolve(request.answer, result.value())
        }
        Err(_) => rt.conclude(request.answer, outcome),
    }
}

/// Answers the requests of a generator whose body is over. That of a `return` has to wait for its argument.
fn drain(rt: &mut Runtime, generator: Gc<AsyncGenerator>) -> JsResult<()> {
    generator.stage.set(Stage::Busy);
    while let Some(Request { mode, value, .. }) = generator.oldest_request() {
        let outcome = match mode {
            ResumeMode::Next => Ok(Value::undefined()),
            ResumeMode::Throw => Err(value),
            ResumeMode::Return => {
                let go_on = |rt: &mut Runtime, [generator, ..]: [Value; 3], outcome| {
                    rt.finish_async_generator(generator.as_native().expect("it was given below"), outcome)
                };
                let waiting = rt.when_resolved(value, Reaction::Continue(go_on, [generator.value(); 3]));
                let Err(reason) = rt.outcome_of(waiting)? else { return Ok(()) };
                Err(reason)
            }
        };
        answer_oldest(rt, generator, outcome, true)?;
    }
    generator.stage.set(Stage::Done);
    Ok(())
}

impl Runtime {
    pub(crate) fn new_async_generator(&mut self, frame: SavedFrame, prototype: JsObject) -> JsObject {
        let object = self.new_instance(InstanceType::AsyncGenerator, prototype);
        let state = AsyncGenerator { frame, stage: Stage::NotBegun.into(), requests: RefCell::default() };
        object.set_internal(0, self.heap.new_native(state).value());
        object
    }

    /// An async generator's `next`, `return` or `throw`. Even a wrong receiver gets a promise.
    pub fn ask_async_generator(
        &mut self,
        receiver: Value,
        mode: ResumeMode,
        value: Value,
    ) -> JsResult<Value> {
        let answer = self.new_promise();
        let Some(generator) = AsyncGenerator::of(receiver) else {
            let thrown = self.type_error(format!("{} is not an async generator", describe_value(receiver)));
            let error = self.catch(thrown)?;
            return self.conclude(answer, Err(error)).map(|()| answer.value());
        };
        generator.requests.borrow_mut().push_back(Request { mode, value, answer });
        match (generator.stage.get(), mode) {
            (Stage::Busy, _) => {}
            (Stage::NotBegun, ResumeMode::Next) | (Stage::AtYield, _) => {
                generator.stage.set(Stage::Busy);
                self.resume(generator.frame, mode, value)?;
            }
            (Stage::NotBegun | Stage::Done, _) => {
                generator.frame.finish();
                drain(self, generator)?;
            }
        }
        Ok(answer.value())
    }

    /// Answers the request that is being served. If another is waiting, that is sent, and the body goes straight on.
    pub(crate) fn async_yield(&mut self, generator: Gc<AsyncGenerator>, value: Value) -> JsResult<bool> {
        answer_oldest(self, generator, Ok(value), false)?;
        let next = generator.oldest_request();
        match next {
            Some(request) => generator.frame.send(request.mode, request.value),
            None => generator.stage.set(Stage::AtYield),
        }
        Ok(next.is_some())
    }

    pub(crate) fn finish_async_generator(
        &mut self,
        generator: Gc<AsyncGenerator>,
        outcome: Outcome,
    ) -> JsResult<()> {
        generator.frame.finish();
        answer_oldest(self, generator, outcome, true).and_then(|()| drain(self, generator))
    }
}
