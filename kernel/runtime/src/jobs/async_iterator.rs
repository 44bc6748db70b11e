//! A plain iterator made to look async, for `for await (const x of [p, q])` and for `yield*`. Each of its results
//! becomes a promise, which waits for the value inside.

use syntax::ast::ResumeMode;

use super::{NativeClosure, Outcome, Promise, Reaction, captured};
use crate::Runtime;
use crate::heap::{InstanceType, Value};
use crate::objects::{Attributes, Call, JsObject, JsResult};

static METHODS: [NativeClosure; 3] = [
    NativeClosure { name: "next", length: 1, body: |rt, call| method(rt, call, ResumeMode::Next) },
    NativeClosure { name: "return", length: 1, body: |rt, call| method(rt, call, ResumeMode::Return) },
    NativeClosure { name: "throw", length: 1, body: |rt, call| method(rt, call, ResumeMode::Throw) },
];

fn method(rt: &mut Runtime, call: &Call, mode: ResumeMode) -> JsResult<Value> {
    let answer = rt.new_promise();
    let begun = pass_on(rt, call, mode, answer);
    if let Err(reason) = rt.outcome_of(begun)? {
        rt.conclude(answer, Err(reason))?;
    }
    Ok(answer.value())
}

fn pass_on(rt: &mut Runtime, call: &Call, mode: ResumeMode, answer: Promise) -> JsResult<()> {
    let (iterator, next) = (captured(call).get(0), captured(call).get(1));
    let method = match mode {
        ResumeMode::Next => Some(next),
        ResumeMode::Return => rt.get_method(iterator, rt.names.return_)?,
        ResumeMode::Throw => rt.get_method(iterator, rt.names.throw)?,
    };
    let result = match method {
        Some(method) => rt.call(method, iterator, call.arguments)?,
        None if mode == ResumeMode::Return => {
            let result = rt.new_iterator_result(call.argument(0), true);
            return rt.resolve(answer, result.value());
        }
        None => {
            close(rt, iterator, false)?;
            return Err(rt.type_error("The iterator does not provide a 'throw' method"));
        }
    };
    if !result.is_object() {
        return Err(rt.not_an_iterator_result(result));
    }
    let is_done = rt.get(result, rt.names.done)?.to_boolean();
    let value = rt.get(result, rt.names.value)?;
    // A loop takes a rejection for the iterator's own failure, and would not close it.
    let to_close = if is_done || mode == ResumeMode::Return { Value::undefined() } else { iterator };
    let values = [answer.value(), is_done.into(), to_close];
    let waiting = rt.when_resolved(value, Reaction::Continue(deliver, values));
    rt.outcome_of(waiting)?.or_else(|reason| deliver(rt, values, Err(reason)))
}

fn deliver(rt: &mut Runtime, [answer, is_done, to_close]: [Value; 3], outcome: Outcome) -> JsResult<()> {
    let answer = Promise::of(answer).expect("it was made for this");
    let Ok(value) = outcome else {
        return close(rt, to_close, true).and_then(|()| rt.conclude(answer, outcome));
    };
    let result = rt.new_iterator_result(value, is_done.to_boolean());
    rt.resolve(answer, result.value())
}

fn close(rt: &mut Runtime, iterator: Value, is_throwing: bool) -> JsResult<()> {
    iterator.as_object().map_or(Ok(()), |iterator| rt.close_iterator(iterator, is_throwing))
}

impl Runtime {
    /// No script ever sees this object, so its methods need no prototype.
    pub(crate) fn as_async_iterator(&mut self, iterator: JsObject) -> JsResult<JsObject> {
        let next = self.get(iterator, self.names.next)?;
        let inner = self.heap.fixed_array_of(&[iterator.value(), next]);
        let wrapper = self.new_instance(InstanceType::Object, Value::null());
        for (name, method) in
            [self.names.next, self.names.return_, self.names.throw].into_iter().zip(&METHODS)
        {
            let method = self.close_over(method, inner);
            self.define_value(wrapper, name, method, Attributes::DEFAULT);
        }
        Ok(wrapper)
    }
}
