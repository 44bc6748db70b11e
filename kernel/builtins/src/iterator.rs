//! The iteration protocol: walking any iterable, and the iterators of arrays, strings and generators.
//!
//! A built-in iterator keeps what it walks in internal slot 0 (`undefined` once it is done), its position in
//! slot 1, and what it [`Yields`] in slot 2.

use runtime::{
    Call, ElementsKind, InstanceType, JsObject, JsResult, Prototype, Runtime, Value, describe_value,
};

use crate::define::Holder;
use crate::library::Library;
use crate::support::{element, incompatible_receiver, integer, require_object, this_of_type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    pub fn of(iterator: JsObject) -> Yields {
        [Yields::Keys, Yields::Values, Yields::Entries][iterator.internal(2).as_smi().unwrap_or(0) as usize]
    }

    pub fn pick(self, rt: &mut Runtime, key: Value, value: Value) -> Value {
        match self {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => pair(rt, key, value),
        }
    }
}

/// Advances a built-in iterator; `None` at the end.
type Step = fn(&mut Runtime, JsObject) -> JsResult<Option<Value>>;

const BUILT_IN: [(InstanceType, Prototype, &str, Step); 4] = [
    (InstanceType::ArrayIterator, Prototype::ArrayIterator, "Array Iterator", step_array),
    (InstanceType::StringIterator, Prototype::StringIterator, "String Iterator", step_string),
    (InstanceType::MapIterator, Prototype::MapIterator, "Map Iterator", crate::collections::step),
    (InstanceType::SetIterator, Prototype::SetIterator, "Set Iterator", crate::collections::step),
];

pub fn install(rt: &mut Runtime) {
    Holder::new(rt, rt.prototype(Prototype::Iterator), "Iterator.prototype").methods(&[(
        "[Symbol.iterator]",
        0,
        |_, call| Ok(call.this),
    )]);
    for ((_, prototype, tag, _), next) in
        BUILT_IN.into_iter().zip([next::<0>, next::<1>, next::<2>, next::<3>])
    {
        let next = Holder::iterator(rt, prototype, tag).methods(&[("next", 0, next)]).get("next");
        Library::of(rt).iterator_methods.borrow_mut().push(next);
    }
    Holder::iterator(rt, Prototype::Generator, "Generator").self_hosted(
        "generator.js",
        include_str!("generator.js"),
        &[],
    );
}

fn next<const KIND: usize>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (instance_type, _, _, step) = BUILT_IN[KIND];
    let iterator = this_of_type(rt, call, instance_type)?;
    step(rt, iterator).map(|value| step_result(rt, value))
}

/// `{value, done}`
pub fn step_result(rt: &mut Runtime, value: Option<Value>) -> Value {
    rt.new_iterator_result(value.unwrap_or(Value::undefined()), value.is_none()).into()
}

/// `[key, value]`. It is always of one kind, so that the code that takes it apart stays monomorphic.
pub fn pair(rt: &mut Runtime, key: Value, value: Value) -> Value {
    rt.new_array_at_least(ElementsKind::Packed, [key, value].into_iter()).into()
}

pub fn new_iterator(
    rt: &mut Runtime,
    instance_type: InstanceType,
    source: Value,
    position: Value,
    yields: Yields,
) -> Value {
    let (_, prototype, _, _) = BUILT_IN[kind_of(instance_type).expect("the type is an iterator's")];
    let iterator = rt.new_instance(instance_type, rt.prototype(prototype));
    for (slot, value) in [source, position, Value::smi(yields as i32)].into_iter().enumerate() {
        iterator.set_internal(slot, value);
    }
    iterator.into()
}

fn kind_of(instance_type: InstanceType) -> Option<usize> {
    BUILT_IN.iter().position(|&(built_in, ..)| built_in == instance_type)
}

pub fn new_array_iterator(rt: &mut Runtime, array: Value, yields: Yields) -> JsResult<Value> {
    let array = rt.to_object(array)?;
    Ok(new_iterator(rt, InstanceType::ArrayIterator, array.into(), Value::smi(0), yields))
}

fn step_array(rt: &mut Runtime, iterator: JsObject) -> JsResult<Option<Value>> {
    let (Some(array), key) = (iterator.internal(0).as_object(), iterator.internal(1)) else {
        return Ok(None);
    };
    let length =
        if array.elements_kind().is_typed() { array.typed_length() as u64 } else { rt.length_of(array)? };
    let index = rt.to_length(key)?;
    let yields = Yields::of(iterator);
    if index >= length {
        iterator.set_internal(0, Value::undefined());
        return Ok(None);
    }
    iterator.set_internal(1, integer(rt, index + 1));
    let value = if yields == Yields::Keys { key } else { element(rt, array, index)? };
    Ok(Some(yields.pick(rt, key, value)))
}

pub fn new_string_iterator(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    if call.this.is_nullish() {
        return Err(incompatible_receiver(rt, call));
    }
    let string = rt.to_string(call.this)?;
    Ok(new_iterator(rt, InstanceType::StringIterator, string.into(), Value::smi(0), Yields::Values))
}

fn step_string(rt: &mut Runtime, iterator: JsObject) -> JsResult<Option<Value>> {
    let start = iterator.internal(1).as_smi().unwrap_or(0) as usize;
    let Some(string) = iterator.internal(0).as_string().filter(|string| start < string.length()) else {
        return Ok(None);
    };
    let end = crate::string::after_code_point(rt.units(string), start);
    iterator.set_internal(1, Value::smi(end as i32));
    Ok(Some(rt.substring(string, start..end).into()))
}

/// `for (const item of iterable) visit(item)`
pub fn iterate(
    rt: &mut Runtime,
    iterable: Value,
    visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
) -> JsResult<()> {
    let method = if iterable.is_nullish() { iterable } else { rt.get(iterable, rt.symbols.iterator)? };
    if !method.is_callable() {
        return Err(rt.type_error(format!("{} is not iterable", describe_value(iterable))));
    }
    iterate_with(rt, iterable, method, visit)
}

/// The same, for a caller that has already fetched the `[Symbol.iterator]` method.
pub fn iterate_with(
    rt: &mut Runtime,
    iterable: Value,
    method: Value,
    mut visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
) -> JsResult<()> {
    let iterator = rt.call(method, iterable, &[])?;
    let iterator = require_object(rt, iterator, "The result of the Symbol.iterator method")?;
    let next = rt.get(iterator, rt.names.next)?;
    let built_in = kind_of(iterator.instance_type())
        .filter(|&kind| Library::of(rt).iterator_methods.borrow()[kind] == next);
    loop {
        rt.poll()?;
        let item = match built_in {
            Some(kind) => BUILT_IN[kind].3(rt, iterator)?,
            None => step_by_protocol(rt, iterator, next)?,
        };
        let Some(item) = item else { return Ok(()) };
        if let Err(thrown) = visit(rt, item) {
            let exception = rt.catch(thrown)?;
            rt.close_iterator(iterator, true)?;
            return Err(rt.rethrow(exception));
        }
    }
}

fn step_by_protocol(rt: &mut Runtime, iterator: JsObject, next: Value) -> JsResult<Option<Value>> {
    let result = rt.call(next, iterator.value(), &[])?;
    let result = require_object(rt, result, "Iterator result")?;
    (!rt.get(result, rt.names.done)?.to_boolean()).then(|| rt.get(result, rt.names.value)).transpose()
}
