//! The iterator protocol, for all that is not a plain array.

use super::super::functions;
use crate::Runtime;
use crate::heap::{FixedArray, Gc, InstanceType, Value};
use crate::objects::{JsObject, JsResult, PropertyCell, Registered, Shape};

/// An iteration in progress: the iterator, and its `next` method until it is done or has thrown.
#[derive(Clone, Copy)]
pub(super) struct Cursor(FixedArray);

const ITERATOR: usize = 0;
const NEXT: usize = 1;

impl From<Value> for Cursor {
    fn from(value: Value) -> Cursor {
        Cursor(value.as_fixed_array().expect("this operand is always a cursor"))
    }
}

impl From<Cursor> for Value {
    fn from(cursor: Cursor) -> Value {
        cursor.0.value()
    }
}

impl Runtime {
    /// Whether iterating over the value is the same as reading its elements by index.
    pub fn is_plain_array(&self, value: Value) -> bool {
        value.shape().has(Shape::PLAIN_ARRAY)
            && self.plain_array_protectors().iter().all(|cell| cell.is_intact())
    }

    /// What that takes besides the shape: the usual iterator, and no element on a prototype to show through a hole.
    pub fn plain_array_protectors(&self) -> [Gc<PropertyCell>; 2] {
        [self.array_iteration_protector(), self.no_elements_protector()]
    }

    /// Appends all that an iterator has left to an array that no script has seen yet.
    pub fn append_remaining(&mut self, array: JsObject, iterator: JsObject, next: Value) -> JsResult<()> {
        let cursor = Cursor(self.heap.fixed_array_of(&[iterator.value(), next]));
        drain_cursor(self, cursor, array)
    }
}

pub(super) fn get_iterator(rt: &mut Runtime, iterable: Value) -> JsResult<JsObject> {
    let method = if iterable.is_nullish() { iterable } else { rt.get(iterable, rt.symbols.iterator)? };
    if !method.is_callable() {
        return Err(functions::wrong_operand(rt, iterable, "iterable"));
    }
    let iterator = rt.call(method, iterable, &[])?;
    iterator.as_object().ok_or_else(|| rt.type_error("Result of the Symbol.iterator method is not an object"))
}

pub(super) fn get_async_iterator(rt: &mut Runtime, iterable: Value) -> JsResult<JsObject> {
    let method_of =
        |rt: &mut Runtime, name| if iterable.is_nullish() { Ok(iterable) } else { rt.get(iterable, name) };
    let own = method_of(rt, rt.symbols.async_iterator)?;
    let method = if own.is_nullish() { method_of(rt, rt.symbols.iterator)? } else { own };
    if !method.is_callable() {
        return Err(functions::wrong_operand(rt, iterable, "async iterable"));
    }
    match rt.call(method, iterable, &[])?.as_object() {
        Some(iterator) if own.is_nullish() => rt.as_async_iterator(iterator),
        Some(iterator) => Ok(iterator),
        None => Err(rt.type_error("Result of the Symbol.asyncIterator method is not an object")),
    }
}

pub(super) fn open_cursor(rt: &mut Runtime, iterable: Value) -> JsResult<Cursor> {
    let iterator = get_iterator(rt, iterable)?;
    let next = rt.get(iterator, rt.names.next)?;
    Ok(Cursor(rt.heap.fixed_array_of(&[iterator.value(), next])))
}

/// `None` once the iterator is done.
pub(super) fn step_cursor(
    rt: &mut Runtime,
    Cursor(cursor): Cursor,
    reads_value: bool,
) -> JsResult<Option<Value>> {
    let next = cursor.get(NEXT);
    if next.is_hole() {
        return Ok(None);
    }
    // An iterator that throws is done too, and must not be closed.
    cursor.set(NEXT, Value::hole());
    let result = rt.call(next, cursor.get(ITERATOR), &[])?;
    if !result.is_object() {
        return Err(rt.not_an_iterator_result(result));
    }
    if rt.get(result, rt.names.done)?.to_boolean() {
        return Ok(None);
    }
    let value = if reads_value { rt.get(result, rt.names.value)? } else { Value::undefined() };
    cursor.set(NEXT, next);
    Ok(Some(value))
}

pub(super) fn drain_cursor(rt: &mut Runtime, cursor: Cursor, array: JsObject) -> JsResult<()> {
    let (iterator, next) = (cursor.0.get(ITERATOR), cursor.0.get(NEXT));
    // The library can empty these with no call for each item.
    if matches!(iterator.instance_type(), InstanceType::MapIterator | InstanceType::SetIterator)
        && next.is_callable()
    {
        rt.call(
            rt.registered(Registered::DrainCollection),
            Value::undefined(),
            &[iterator, next, array.value()],
        )?;
    }
    let mut fence = rt.heap.fence();
    while let Some(value) = step_cursor(rt, cursor, true)? {
        rt.poll()?;
        rt.push(array, value);
        rt.offer_collection(&mut fence);
    }
    Ok(())
}

pub(super) fn close_cursor(rt: &mut Runtime, Cursor(cursor): Cursor, is_throwing: bool) -> JsResult<()> {
    if cursor.get(NEXT).is_hole() {
        return Ok(());
    }
    rt.close_iterator(super::object(cursor.get(ITERATOR)), is_throwing)
}
