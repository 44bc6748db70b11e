//! Binary data: `ArrayBuffer`, and the typed arrays and `DataView` through which its bytes are read.
//!
//! Converting an argument can run a script that shrinks or detaches a buffer. So a method reads a length again after its
//! last conversion, and only then takes the bytes.

mod data_view;
mod typed_array;
mod typed_methods;

pub use data_view::fields_of as data_view_fields;
pub use typed_array::with_true_length;

use std::cell::Cell;

use runtime::Runtime;
use runtime::heap::{ByteArray, InstanceType, Value};
use runtime::objects::{Call, JsObject, JsResult, Prototype, Thrown};
use runtime::platform::size_from;

use crate::define::Class;
use crate::support::{
    MAX_SAFE_INTEGER, optional, property, prototype_for, relative_range, require_new, species_constructor,
    this_of_type,
};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "ArrayBuffer", 1, construct, Prototype::ArrayBuffer);
    let is_view = |_: &mut Runtime, call: &Call| {
        Ok(matches!(call.argument(0).instance_type(), InstanceType::TypedArray | InstanceType::DataView)
            .into())
    };
    class.statics(rt).methods(&[("isView", 1, is_view)]).species();
    class
        .members(rt)
        .methods(&[
            ("slice", 2, slice),
            ("resize", 1, resize),
            ("transfer", 0, |rt, call| transfer(rt, call, true)),
            ("transferToFixedLength", 0, |rt, call| transfer(rt, call, false)),
        ])
        .tag(class.name)
        .getters(&[
            ("byteLength", |rt, call| Ok(Value::smi(this_buffer(rt, call)?.buffer_bytes().len() as i32))),
            ("maxByteLength", |rt, call| {
                let buffer = this_buffer(rt, call)?;
                Ok(Value::smi(buffer.max_byte_length().unwrap_or(buffer.buffer_bytes().len()) as i32))
            }),
            ("resizable", |rt, call| Ok(this_buffer(rt, call)?.max_byte_length().is_some().into())),
            ("detached", |rt, call| Ok(this_buffer(rt, call)?.is_detached().into())),
        ]);
    typed_array::install(rt);
    data_view::install(rt);
}

/// Copies as many bytes as both have. The two may overlap.
fn copy_bytes(from: &[Cell<u8>], to: &[Cell<u8>]) {
    let pairs = from.iter().zip(to);
    let copy = |(from, to): (&Cell<u8>, &Cell<u8>)| to.set(from.get());
    if from.as_ptr_range().contains(&to.as_ptr()) { pairs.rev().for_each(copy) } else { pairs.for_each(copy) }
}

/// A count from 0 to 2⁵³ − 1.
pub fn to_wide_index(rt: &mut Runtime, value: Value, role: &str) -> JsResult<u64> {
    let index = rt.to_integer(value)?;
    if index < 0.0 || index > MAX_SAFE_INTEGER as f64 {
        return Err(rt.range_error(format!("Invalid {role}: {}", runtime::objects::format_number(index))));
    }
    Ok(index as u64)
}

/// A length or an offset.
fn to_index(rt: &mut Runtime, value: Value, role: &str) -> JsResult<usize> {
    to_wide_index(rt, value, role).map(size_from)
}

fn optional_index(rt: &mut Runtime, value: Value, role: &str) -> JsResult<Option<usize>> {
    optional(value).map(|value| to_index(rt, value, role)).transpose()
}

fn this_buffer(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    this_of_type(rt, call, InstanceType::ArrayBuffer)
}

/// The error for a view that no longer fits in this buffer.
fn out_of_bounds(rt: &mut Runtime, buffer: JsObject) -> Thrown {
    rt.type_error(if buffer.is_detached() {
        "Cannot use a detached ArrayBuffer"
    } else {
        "The view is outside the bounds of its resized ArrayBuffer"
    })
}

fn attached(rt: &mut Runtime, buffer: JsObject) -> JsResult<JsObject> {
    if buffer.is_detached() { Err(out_of_bounds(rt, buffer)) } else { Ok(buffer) }
}

fn check_maximum(rt: &mut Runtime, length: usize, maximum: Option<usize>) -> JsResult<()> {
    match maximum.filter(|&maximum| length > maximum) {
        Some(maximum) => Err(rt.range_error(format!(
            "Invalid array buffer length: {length} is above its maxByteLength of {maximum}"
        ))),
        None => Ok(()),
    }
}

fn new_buffer(
    rt: &mut Runtime,
    prototype: JsObject,
    length: usize,
    maximum: Option<usize>,
) -> JsResult<JsObject> {
    check_maximum(rt, length, maximum)?;
    let room = maximum.unwrap_or(length);
    if room > ByteArray::MAX_LENGTH.min(rt.heap.limit()) {
        return Err(rt.range_error("Array buffer allocation failed"));
    }
    rt.reserve(room)?;
    Ok(rt.new_array_buffer(prototype, length, maximum))
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let length = to_index(rt, call.argument(0), "array buffer length")?;
    let maximum = call
        .argument(1)
        .as_object()
        .map_or(Ok(Value::undefined()), |options| property(rt, options, "maxByteLength"))?;
    let maximum = optional_index(rt, maximum, "array buffer max length")?;
    check_maximum(rt, length, maximum)?;
    let prototype = prototype_for(rt, call, Prototype::ArrayBuffer)?;
    new_buffer(rt, prototype, length, maximum).map(Value::from)
}

fn resize(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let buffer = this_buffer(rt, call)?;
    if buffer.max_byte_length().is_none() {
        return Err(rt.type_error("Cannot resize an ArrayBuffer that was made without a maxByteLength"));
    }
    let length = to_index(rt, call.argument(0), "array buffer length")?;
    let maximum = attached(rt, buffer)?.max_byte_length();
    check_maximum(rt, length, maximum)?;
    rt.resize_buffer(buffer, Some(length));
    Ok(Value::undefined())
}

fn transfer(rt: &mut Runtime, call: &Call, stays_resizable: bool) -> JsResult<Value> {
    let buffer = this_buffer(rt, call)?;
    let length =
        optional_index(rt, call.argument(0), "array buffer length")?.unwrap_or(buffer.buffer_bytes().len());
    let maximum = attached(rt, buffer)?.max_byte_length().filter(|_| stays_resizable);
    let heir = new_buffer(rt, rt.prototype(Prototype::ArrayBuffer), length, maximum)?;
    copy_bytes(buffer.buffer_bytes(), heir.buffer_bytes());
    rt.resize_buffer(buffer, None);
    Ok(heir.into())
}

fn slice(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let buffer = this_buffer(rt, call).and_then(|buffer| attached(rt, buffer))?;
    let range = relative_range(rt, call.argument(0), call.argument(1), buffer.buffer_bytes().len() as u64)?;
    let (start, length) = (range.start as usize, (range.end - range.start) as usize);
    let copy = match species_constructor(rt, buffer)? {
        Some(class) => rt
            .construct(class, &[Value::smi(length as i32)], class)?
            .as_instance_of(InstanceType::ArrayBuffer),
        None => Some(new_buffer(rt, rt.prototype(Prototype::ArrayBuffer), length, None)?),
    };
    let copy =
        copy.filter(|&copy| copy != buffer && !copy.is_detached() && copy.buffer_bytes().len() >= length);
    let copy = copy.ok_or_else(|| {
        rt.type_error("The ArrayBuffer subclass did not make a new buffer that is long enough")
    })?;
    copy_bytes(
        attached(rt, buffer)?.buffer_bytes().get(start..).unwrap_or_default(),
        &copy.buffer_bytes()[..length],
    );
    Ok(copy.into())
}
