//! `DataView`. It reads and writes numbers of any type at any offset in a buffer, in either byte order.

use std::ops::Range;

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Call, ElementsKind, JsObject, JsResult, Prototype};

use super::{attached, optional_index, out_of_bounds, to_index};
use crate::define::Class;
use crate::support::{new_instance, require_new, this_of_type};

// Its internal slots.
const BUFFER: usize = 0;
const OFFSET: usize = 1;
/// `undefined` if the view goes to the end of a buffer that can be resized.
const EXTENT: usize = 2;

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "DataView", 1, construct, Prototype::DataView);
    class
        .members(rt)
        .getters(&[
            ("buffer", |rt, call| Ok(this_view(rt, call)?.internal(BUFFER))),
            ("byteOffset", |rt, call| {
                this_view(rt, call).and_then(|view| bytes_of(rt, view).map(|_| view.internal(OFFSET)))
            }),
            ("byteLength", |rt, call| {
                this_view(rt, call)
                    .and_then(|view| bytes_of(rt, view))
                    .map(|(_, bytes)| Value::smi(bytes.len() as i32))
            }),
        ])
        .tag(class.name);
    for kind in ElementsKind::TYPED.into_iter().filter(|&kind| kind != ElementsKind::Uint8Clamped) {
        class
            .members(rt)
            .closure(&format!("get{}", kind.name()), 1, move |rt, call| get(rt, call, kind))
            .closure(&format!("set{}", kind.name()), 2, move |rt, call| set(rt, call, kind));
    }
}

/// What the console shows of a view.
pub fn fields_of(view: JsObject) -> [(&'static str, Value); 3] {
    let length = place_of(view).1.map_or(0, |bytes| bytes.len());
    [
        ("byteLength", Value::smi(length as i32)),
        ("byteOffset", view.internal(OFFSET)),
        ("buffer", view.internal(BUFFER)),
    ]
}

fn this_view(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    this_of_type(rt, call, InstanceType::DataView)
}

/// A view's buffer, and which of its bytes the view has, if it still fits.
fn place_of(view: JsObject) -> (JsObject, Option<Range<usize>>) {
    let buffer = view.internal(BUFFER).as_object().expect("a view has a buffer");
    let [offset, extent] = [OFFSET, EXTENT].map(|slot| view.internal(slot).as_smi().map(|it| it as usize));
    let offset = offset.unwrap_or(0);
    (buffer, buffer.view_length(offset, extent, 1).map(|length| offset..offset + length))
}

fn bytes_of(rt: &mut Runtime, view: JsObject) -> JsResult<(JsObject, Range<usize>)> {
    let (buffer, bytes) = place_of(view);
    Ok((buffer, bytes.ok_or_else(|| out_of_bounds(rt, buffer))?))
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let buffer = call.argument(0).as_instance_of(InstanceType::ArrayBuffer);
    let buffer = buffer
        .ok_or_else(|| rt.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let offset = to_index(rt, call.argument(1), "DataView offset")?;
    let check = |rt: &mut Runtime, extent| {
        let length = attached(rt, buffer)?.view_length(offset, extent, 1);
        length.ok_or_else(|| rt.range_error("The DataView is outside the bounds of the buffer"))
    };
    check(rt, None)?;
    let extent = optional_index(rt, call.argument(2), "DataView length")?;
    check(rt, extent)?;
    let view = new_instance(rt, call, InstanceType::DataView, Prototype::DataView)?;
    check(rt, extent)?;
    view.set_internal(BUFFER, buffer.into());
    view.set_internal(OFFSET, Value::smi(offset as i32));
    view.set_internal(EXTENT, extent.map_or(Value::undefined(), |extent| Value::smi(extent as i32)));
    Ok(view.into())
}

/// The view, and the offset in it that the first argument gives.
fn this_and_start(rt: &mut Runtime, call: &Call) -> JsResult<(JsObject, usize)> {
    Ok((this_view(rt, call)?, to_index(rt, call.argument(0), "DataView offset")?))
}

/// The buffer, and where in it the bytes of one number are, from the least significant.
fn locate(
    rt: &mut Runtime,
    (view, start): (JsObject, usize),
    kind: ElementsKind,
    is_little_endian: bool,
) -> JsResult<(JsObject, impl Iterator<Item = usize> + use<>)> {
    let ((buffer, bytes), size) = (bytes_of(rt, view)?, kind.element_size());
    if start.saturating_add(size) > bytes.len() {
        return Err(rt.range_error("Offset is outside the bounds of the DataView"));
    }
    let place = move |index| bytes.start + start + if is_little_endian { index } else { size - 1 - index };
    Ok((buffer, (0..size).map(place)))
}

fn get(rt: &mut Runtime, call: &Call, kind: ElementsKind) -> JsResult<Value> {
    let place = this_and_start(rt, call)?;
    let (buffer, places) = locate(rt, place, kind, call.argument(1).to_boolean())?;
    let bytes = buffer.buffer_bytes();
    let bits =
        places.enumerate().fold(0, |bits, (index, at)| bits | u64::from(bytes[at].get()) << (8 * index));
    Ok(rt.heap.raw_to_value(kind, bits))
}

fn set(rt: &mut Runtime, call: &Call, kind: ElementsKind) -> JsResult<Value> {
    let place = this_and_start(rt, call)?;
    let bits = rt.to_raw(kind, call.argument(1))?;
    let (buffer, places) = locate(rt, place, kind, call.argument(2).to_boolean())?;
    let bytes = buffer.buffer_bytes();
    places.zip(bits.to_le_bytes()).for_each(|(at, byte)| bytes[at].set(byte));
    Ok(Value::undefined())
}
