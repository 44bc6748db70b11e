//! `DataView`. Its internal slots are the buffer, the offset in it and the length.

use std::cell::Cell;

use runtime::{Call, ElementsKind, InstanceType, JsResult, Prototype, Runtime, Value, to_int32};

use super::{bytes_of, to_index};
use crate::define::{Class, Native};
use crate::support::{new_instance, optional, require_new, this_of_type};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "DataView", 1, construct, Prototype::DataView);
    class
        .members(rt)
        .getters(&[("buffer", slot::<0>), ("byteOffset", slot::<1>), ("byteLength", slot::<2>)])
        .tag(class.name);
    let accessors = [
        pair::<0>(),
        pair::<1>(),
        pair::<3>(),
        pair::<4>(),
        pair::<5>(),
        pair::<6>(),
        pair::<7>(),
        pair::<8>(),
    ];
    for (name, getter, setter) in accessors {
        class.members(rt).methods(&[(&format!("get{name}"), 1, getter), (&format!("set{name}"), 2, setter)]);
    }
}

/// `KIND` indexes [`ElementsKind::TYPED`].
fn pair<const KIND: usize>() -> (&'static str, Native, Native) {
    (
        ElementsKind::TYPED[KIND].name(),
        |rt, call| get(rt, call, ElementsKind::TYPED[KIND]),
        |rt, call| set(rt, call, ElementsKind::TYPED[KIND]),
    )
}

fn slot<const SLOT: usize>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    this_of_type(rt, call, InstanceType::DataView).map(|view| view.internal(SLOT))
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let buffer = call.argument(0).as_instance_of(InstanceType::ArrayBuffer);
    let buffer = buffer
        .ok_or_else(|| rt.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let available = bytes_of(buffer).len();
    let offset = to_index(rt, call.argument(1), "DataView offset")?;
    let length = optional(call.argument(2))
        .map_or(Ok(available.saturating_sub(offset)), |length| to_index(rt, length, "DataView length"))?;
    if offset + length > available {
        return Err(rt.range_error("The DataView is outside the bounds of the buffer"));
    }
    let view = new_instance(rt, call, InstanceType::DataView, Prototype::DataView)?;
    view.set_internal(0, buffer.into());
    view.set_internal(1, Value::smi(offset as i32));
    view.set_internal(2, Value::smi(length as i32));
    Ok(view.into())
}

/// The bytes of one number, from the least significant.
fn locate<'a>(
    rt: &mut Runtime,
    call: &Call,
    kind: ElementsKind,
    is_little_endian: Value,
) -> JsResult<impl Iterator<Item = &'a Cell<u8>> + use<'a>> {
    let view = this_of_type(rt, call, InstanceType::DataView)?;
    let start = to_index(rt, call.argument(0), "DataView offset")?;
    let [offset, length] = [1, 2].map(|slot| view.internal(slot).as_smi().unwrap_or(0) as usize);
    let visible = &bytes_of(rt.to_object(view.internal(0))?)[offset..offset + length];
    let bytes = visible
        .get(start..start + kind.element_size())
        .ok_or_else(|| rt.range_error("Offset is outside the bounds of the DataView"))?;
    let is_little_endian = is_little_endian.to_boolean();
    Ok((0..bytes.len())
        .map(move |index| &bytes[if is_little_endian { index } else { bytes.len() - 1 - index }]))
}

fn get(rt: &mut Runtime, call: &Call, kind: ElementsKind) -> JsResult<Value> {
    let bits = locate(rt, call, kind, call.argument(1))?
        .enumerate()
        .fold(0, |bits, (index, byte)| bits | u64::from(byte.get()) << (8 * index));
    Ok(rt.number(match kind {
        ElementsKind::Int8 => (bits as i8).into(),
        ElementsKind::Int16 => (bits as i16).into(),
        ElementsKind::Int32 => (bits as i32).into(),
        ElementsKind::Float32 => f32::from_bits(bits as u32).into(),
        ElementsKind::Float64 => f64::from_bits(bits),
        _ => bits as f64,
    }))
}

fn set(rt: &mut Runtime, call: &Call, kind: ElementsKind) -> JsResult<Value> {
    let bytes = locate(rt, call, kind, call.argument(2))?;
    let number = rt.to_number(call.argument(1))?;
    let bits = match kind {
        ElementsKind::Float32 => (number as f32).to_bits().into(),
        ElementsKind::Float64 => number.to_bits(),
        _ => to_int32(number) as u64,
    };
    bytes.zip(bits.to_le_bytes()).for_each(|(cell, byte)| cell.set(byte));
    Ok(Value::undefined())
}
