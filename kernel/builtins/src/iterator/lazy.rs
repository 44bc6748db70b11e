//! The iterator helpers that give another iterator: `map`, `filter`, `take`, `drop` and `flatMap`. Also `Iterator.from`.
//!
//! A helper does nothing until it is asked for an item, and then asks its source for no more than it needs:
//!
//! ```text
//! naturals().filter(isEven).take(2).toArray()      take ← filter ← naturals gives 0, 1, 2, and is then closed
//! ```

use std::cell::Cell;

use runtime::Runtime;
use runtime::heap::{Gc, HeapStruct, InstanceType, Trace, Value};
use runtime::objects::{Call, JsObject, JsResult, Prototype, describe_value};

use super::{Iteration, closing_on_error, this_and_callback};
use crate::define::Holder;
use crate::support::{incompatible_receiver, this_object};

#[derive(Clone, Copy, Trace)]
enum Operation {
    Map(Value),
    Filter(Value),
    FlatMap(Value),
    /// A count may be infinite.
    Take(f64),
    Drop(f64),
}

#[derive(Clone, Copy, PartialEq, Trace)]
enum Phase {
    Waiting,
    Running,
    Done,
}

/// What is in the internal slot of a helper.
#[derive(Trace)]
struct Helper {
    source: Iteration,
    operation: Operation,
    /// How many items the source has been asked for.
    asked: Cell<f64>,
    /// What `flatMap` is in the middle of.
    inner: Cell<Option<Iteration>>,
    phase: Cell<Phase>,
}

impl HeapStruct for Helper {}

impl HeapStruct for Iteration {}

pub fn install(statics: Holder) {
    let rt = statics.methods(&[("from", 1, from)]).rt;
    Holder::new(rt, rt.prototype(Prototype::Iterator), "Iterator.prototype").methods(&[
        ("map", 1, |rt, call| with_callback(rt, call, Operation::Map)),
        ("filter", 1, |rt, call| with_callback(rt, call, Operation::Filter)),
        ("take", 1, |rt, call| with_count(rt, call, Operation::Take)),
        ("drop", 1, |rt, call| with_count(rt, call, Operation::Drop)),
        ("flatMap", 1, |rt, call| with_callback(rt, call, Operation::FlatMap)),
    ]);
    Holder::iterator(rt, Prototype::IteratorHelper, "Iterator Helper").methods(&[
        ("next", 0, |rt, call| resume(rt, call, Helper::next)),
        ("return", 0, |rt, call| resume(rt, call, Helper::close)),
    ]);
    Holder::new(rt, rt.prototype(Prototype::WrappedIterator), "WrappedIterator.prototype").methods(&[
        ("next", 0, |rt, call| {
            let wrapped = this_state::<Iteration>(rt, call)?;
            rt.call(wrapped.next, wrapped.iterator.value(), &[])
        }),
        ("return", 0, |rt, call| {
            let iterator = this_state::<Iteration>(rt, call)?.iterator.value();
            match rt.get_method(iterator, rt.names.return_)? {
                Some(method) => rt.call(method, iterator, &[]),
                None => Ok(rt.new_iterator_result(Value::undefined(), true).into()),
            }
        }),
    ]);
}

fn new_iterator(rt: &mut Runtime, prototype: Prototype, state: Value) -> Value {
    let iterator = rt.new_instance(InstanceType::IteratorHelper, rt.prototype(prototype));
    iterator.set_internal(0, state);
    iterator.into()
}

fn this_state<T: HeapStruct>(rt: &mut Runtime, call: &Call) -> JsResult<Gc<T>> {
    let state =
        call.this.as_instance_of(InstanceType::IteratorHelper).and_then(|it| it.internal(0).as_native());
    state.ok_or_else(|| incompatible_receiver(rt, call))
}

fn new_helper(rt: &mut Runtime, source: JsObject, operation: Operation) -> JsResult<Value> {
    let source = Iteration::of(rt, source)?;
    let helper = Helper {
        source,
        operation,
        asked: Cell::new(0.0),
        inner: Cell::new(None),
        phase: Cell::new(Phase::Waiting),
    };
    let helper = rt.heap.new_native(helper);
    Ok(new_iterator(rt, Prototype::IteratorHelper, helper.value()))
}

fn with_callback(rt: &mut Runtime, call: &Call, operation: fn(Value) -> Operation) -> JsResult<Value> {
    let (source, callback) = this_and_callback(rt, call)?;
    new_helper(rt, source, operation(callback))
}

fn with_count(rt: &mut Runtime, call: &Call, operation: fn(f64) -> Operation) -> JsResult<Value> {
    let source = this_object(rt, call)?;
    let count = rt.to_number(call.argument(0)).and_then(|count| match count.trunc() {
        whole if whole >= 0.0 => Ok(whole),
        _ => Err(rt.range_error(format!("{} must be positive", describe_value(call.argument(0))))),
    });
    let count = closing_on_error(rt, source, count)?;
    new_helper(rt, source, operation(count))
}

/// An iterable's iterator. An object that is not iterable is taken to be an iterator itself.
fn open_either(rt: &mut Runtime, value: Value, takes_strings: bool) -> JsResult<Iteration> {
    match value.as_object() {
        None if !(takes_strings && value.is_string()) => {
            Err(rt.type_error(format!("{} is not an iterator or an iterable object", describe_value(value))))
        }
        object => match (rt.get_method(value, rt.symbols.iterator)?, object) {
            (None, Some(iterator)) => Iteration::of(rt, iterator),
            (method, _) => Iteration::open(rt, value, method.unwrap_or(Value::undefined())),
        },
    }
}

/// Wraps an iterator that does not inherit the helpers.
fn from(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let iteration = open_either(rt, call.argument(0), true)?;
    if rt.inherits_from(iteration.iterator, rt.prototype(Prototype::Iterator))? {
        return Ok(iteration.iterator.into());
    }
    let wrapped = rt.heap.new_native(iteration);
    Ok(new_iterator(rt, Prototype::WrappedIterator, wrapped.value()))
}

/// As a generator is, a helper is done once it has thrown, and cannot be resumed while it runs.
fn resume(
    rt: &mut Runtime,
    call: &Call,
    step: fn(&Helper, &mut Runtime) -> JsResult<Option<Value>>,
) -> JsResult<Value> {
    let helper = this_state::<Helper>(rt, call)?;
    let item = match helper.phase.get() {
        Phase::Running => return Err(rt.type_error("Generator is already running")),
        Phase::Done => None,
        Phase::Waiting => {
            helper.phase.set(Phase::Running);
            let item = step(&helper, rt);
            helper.phase.set(if matches!(item, Ok(Some(_))) { Phase::Waiting } else { Phase::Done });
            item?
        }
    };
    Ok(rt.new_iterator_result(item.unwrap_or(Value::undefined()), item.is_none()).into())
}

impl Helper {
    fn next(&self, rt: &mut Runtime) -> JsResult<Option<Value>> {
        let mut fence = rt.heap.fence();
        loop {
            rt.offer_collection(&mut fence);
            if let Some(inner) = self.inner.get() {
                let item = inner.step(rt);
                match closing_on_error(rt, self.source.iterator, item)? {
                    None => self.inner.set(None),
                    item => return Ok(item),
                }
            }
            let index = self.asked.replace(self.asked.get() + 1.0);
            let callback = match self.operation {
                Operation::Take(count) if index >= count => return self.close(rt),
                Operation::Drop(count) if index < count => match self.source.advance(rt)? {
                    Some(_) => continue,
                    None => return Ok(None),
                },
                Operation::Take(_) | Operation::Drop(_) => return self.source.step(rt),
                Operation::Map(callback) | Operation::Filter(callback) | Operation::FlatMap(callback) => {
                    callback
                }
            };
            let Some(item) = self.source.step(rt)? else { return Ok(None) };
            let answer = self.source.call_back(rt, callback, &[item], index)?;
            match self.operation {
                Operation::Filter(_) if answer.to_boolean() => return Ok(Some(item)),
                Operation::Filter(_) => {}
                Operation::FlatMap(_) => {
                    let inner = open_either(rt, answer, false);
                    self.inner.set(Some(closing_on_error(rt, self.source.iterator, inner)?));
                }
                _ => return Ok(Some(answer)),
            }
        }
    }

    fn close(&self, rt: &mut Runtime) -> JsResult<Option<Value>> {
        if self.asked.get() == 0.0 {
            // One that has never run is done at once, even to its source's `return`.
            self.phase.set(Phase::Done);
        } else if let Some(inner) = self.inner.take() {
            let closed = rt.close_iterator(inner.iterator, false);
            closing_on_error(rt, self.source.iterator, closed)?;
        }
        rt.close_iterator(self.source.iterator, false).map(|()| None)
    }
}
