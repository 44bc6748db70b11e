//! The methods of typed arrays. Those that only read are the array methods, behind a check of `this`.

use std::cell::Cell;
use std::ops::Range;

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Builtin, Call, ElementsKind, JsObject, JsResult, Prototype, describe_value};
use runtime::platform::size_from;

use super::copy_bytes;
use super::typed_array::{
    copy_into, copy_of, derived_array, derived_view, in_bounds, length_of, new_of_kind, with_true_length,
};
use crate::array;
use crate::define::{Holder, Native, script};
use crate::iterator::Yields;
use crate::support::{relative_index, relative_range, text, this_of_type};

pub fn install(members: Holder) {
    let symbols = members.rt.symbols;
    let to_string = Holder::new(members.rt, members.rt.prototype(Prototype::Array), "").get("toString");
    members
        .getters(&[
            ("length", |rt, call| Ok(Value::smi(this_view(rt, call)?.typed_length() as i32))),
            ("byteLength", |rt, call| Ok(Value::smi(this_view(rt, call)?.typed_bytes().len() as i32))),
            ("byteOffset", |rt, call| {
                let array = this_view(rt, call)?;
                Ok(Value::smi(if array.is_in_bounds() { array.typed_buffer().1 as i32 } else { 0 }))
            }),
            ("buffer", |rt, call| Ok(this_view(rt, call)?.typed_buffer().0.into())),
        ])
        .getters(&[(symbols.to_string_tag, |rt, call| {
            match call.this.as_instance_of(InstanceType::TypedArray) {
                Some(array) => text(rt, &format!("{}Array", array.elements_kind().name())),
                None => Ok(Value::undefined()),
            }
        })])
        .known(&[("length", Builtin::TypedArrayLength)])
        .methods(&[
            ("at", 1, |rt, call| as_array(rt, call, array::at)),
            ("includes", 1, |rt, call| as_array(rt, call, array::includes)),
            ("indexOf", 1, |rt, call| as_array(rt, call, array::index_of)),
            ("lastIndexOf", 1, |rt, call| as_array(rt, call, array::last_index_of)),
            ("join", 1, |rt, call| as_array(rt, call, array::join)),
            ("toLocaleString", 0, |rt, call| as_array(rt, call, array::to_locale_string)),
            ("keys", 0, |rt, call| iterator(rt, call, Yields::Keys)),
            ("values", 0, |rt, call| iterator(rt, call, Yields::Values)),
            ("entries", 0, |rt, call| iterator(rt, call, Yields::Entries)),
            ("set", 1, set),
            ("fill", 1, fill),
            ("copyWithin", 2, copy_within),
            ("slice", 2, slice),
            ("subarray", 2, subarray),
            ("reverse", 0, |rt, call| this_array(rt, call).map(reverse)),
            ("toReversed", 0, |rt, call| {
                this_array(rt, call).and_then(|array| copy_of(rt, array)).map(reverse)
            }),
            ("with", 2, with),
        ])
        .alias(symbols.iterator, "values")
        .value("toString", to_string)
        .self_hosted(script!("binary/callbacks.js"), add_helpers);
}

fn add_helpers(helpers: Holder) -> Holder {
    helpers.methods(&[
        crate::support::NOT_CALLABLE,
        ("lengthOf", 1, |rt, call| Ok(Value::smi(checked(rt, call)?.typed_length() as i32))),
        ("copyOf", 1, |rt, call| checked(rt, call).and_then(|array| copy_of(rt, array)).map(Value::from)),
        ("sortAsNumbers", 1, sort_as_numbers),
        ("speciesTypedArray", 2, |rt, call| {
            let model = rt.to_object(call.argument(0))?;
            let length = rt.to_length(call.argument(1))?;
            derived_array(rt, model, size_from(length)).map(Value::from)
        }),
    ])
}

/// `this`, whether or not it still fits in its buffer.
fn this_view(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    this_of_type(rt, call, InstanceType::TypedArray)
}

fn this_array(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    this_view(rt, call).and_then(|array| in_bounds(rt, array))
}

/// A helper's first argument.
fn checked(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    let array = call.argument(0).as_instance_of(InstanceType::TypedArray);
    let array = array
        .ok_or_else(|| rt.type_error(format!("{} is not a typed array", describe_value(call.argument(0)))))?;
    in_bounds(rt, array)
}

fn as_array(rt: &mut Runtime, call: &Call, method: Native) -> JsResult<Value> {
    let this = this_array(rt, call).map(|array| with_true_length(rt, array))?.into();
    method(rt, &Call { this, ..*call })
}

fn iterator(rt: &mut Runtime, call: &Call, yields: Yields) -> JsResult<Value> {
    let array = this_array(rt, call)?;
    array::new_array_iterator(rt, array.into(), yields)
}

/// The elements that two arguments choose, of so many.
fn chosen(rt: &mut Runtime, call: &Call, length: usize, first_argument: usize) -> JsResult<Range<usize>> {
    let range =
        relative_range(rt, call.argument(first_argument), call.argument(first_argument + 1), length as u64)?;
    Ok(range.start as usize..range.end as usize)
}

/// The bytes of those of the elements that the array still has.
fn bytes_in(array: &JsObject, range: Range<usize>) -> &[Cell<u8>] {
    let [start, end] = [range.start, range.end]
        .map(|index| index.min(array.typed_length()) * array.elements_kind().element_size());
    &array.typed_bytes()[start..end]
}

fn set(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let target = this_view(rt, call)?;
    let offset = rt.to_integer(call.argument(1))?;
    let length = if offset < 0.0 {
        return Err(rt.range_error("offset is out of bounds"));
    } else {
        in_bounds(rt, target)?.typed_length()
    };
    let source = rt.to_object(call.argument(0))?;
    let count = length_of(rt, source)?;
    if offset + count as f64 > length as f64 {
        return Err(rt.range_error("offset is out of bounds"));
    }
    copy_into(rt, target, offset as usize, source, count).map(|()| Value::undefined())
}

fn fill(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let array = this_array(rt, call)?;
    let length = array.typed_length();
    let bits = rt.to_raw(array.elements_kind(), call.argument(0))?;
    let range = chosen(rt, call, length, 1)?;
    in_bounds(rt, array)?;
    if !range.is_empty() {
        array.set_raw_element(range.start, bits);
    }
    // The filled part doubles at each step.
    let (bytes, mut filled) = (bytes_in(&array, range), array.elements_kind().element_size());
    while filled < bytes.len() {
        copy_bytes(&bytes[..filled], &bytes[filled..]);
        filled *= 2;
    }
    Ok(array.into())
}

fn copy_within(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let array = this_array(rt, call)?;
    let length = array.typed_length();
    let to = relative_index(rt, call.argument(0), length as u64)? as usize;
    let from = chosen(rt, call, length, 1)?;
    if !from.is_empty() && to < length {
        in_bounds(rt, array)?;
        copy_bytes(bytes_in(&array, from), bytes_in(&array, to..length));
    }
    Ok(array.into())
}

fn slice(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let array = this_array(rt, call)?;
    let range = chosen(rt, call, array.typed_length(), 0)?;
    let copy = derived_array(rt, array, range.len())?;
    if !range.is_empty() {
        in_bounds(rt, array)?;
    }
    // A subclass may have made a view on the same bytes, and the language then copies forwards.
    if copy.elements_kind() == array.elements_kind() {
        bytes_in(&array, range).iter().zip(copy.typed_bytes()).for_each(|(from, to)| to.set(from.get()));
        return Ok(copy.into());
    }
    for (index, bits) in range.map_while(|index| array.raw_element(index)).enumerate() {
        rt.poll()?;
        let value = rt.heap.raw_to_value(array.elements_kind(), bits);
        copy.set_raw_element(index, rt.to_raw(copy.elements_kind(), value)?);
    }
    Ok(copy.into())
}

fn subarray(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let array = this_view(rt, call)?;
    let range = chosen(rt, call, array.typed_length(), 0)?;
    let follows_buffer = array.typed_extent().is_none()
        && array.typed_buffer().0.max_byte_length().is_some()
        && call.argument(1).is_undefined();
    derived_view(rt, array, range.start, (!follows_buffer).then_some(range.len())).map(Value::from)
}

fn reverse(array: JsObject) -> Value {
    let bytes = array.typed_bytes();
    let size = array.elements_kind().element_size();
    for (low, high) in bytes.chunks(size).zip(bytes.rchunks(size)).take(array.typed_length() / 2) {
        low.iter().zip(high).for_each(|(low, high)| low.swap(high));
    }
    array.into()
}

fn with(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let array = this_array(rt, call)?;
    let (kind, length) = (array.elements_kind(), array.typed_length());
    let index = rt.to_integer(call.argument(0))?;
    let index = if index < 0.0 { index + length as f64 } else { index };
    let bits = rt.to_raw(kind, call.argument(1))?;
    if !(0.0..array.typed_length() as f64).contains(&index) {
        return Err(rt.range_error("Invalid typed array index"));
    }
    let copy = new_of_kind(rt, kind, length)?;
    copy_bytes(array.typed_bytes(), copy.typed_bytes());
    // The elements that a conversion has cut off read as `undefined`.
    for lost in array.typed_length()..length {
        copy.set_raw_element(lost, rt.to_raw(kind, Value::undefined())?);
    }
    copy.set_raw_element(index as usize, bits);
    Ok(copy.into())
}

fn sort_as_numbers(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    const TOP_BIT: u64 = 1 << 63;
    let array = checked(rt, call)?;
    let kind = array.elements_kind();
    rt.reserve(array.typed_length() * size_of::<u64>())?;
    // Each element becomes a word that is in the right order as an unsigned integer. Every NaN belongs last.
    let key_of = |bits: u64| match (kind, kind.number_of(bits)) {
        (ElementsKind::BigUint64, _) => bits,
        (ElementsKind::BigInt64, _) => bits ^ TOP_BIT,
        (_, number) if number.is_sign_negative() && !number.is_nan() => !number.to_bits(),
        (_, number) => number.to_bits() | TOP_BIT,
    };
    let bits_of = |key: u64| match kind {
        ElementsKind::BigUint64 => key,
        ElementsKind::BigInt64 => key ^ TOP_BIT,
        _ => kind.bits_of(f64::from_bits(if key & TOP_BIT == 0 { !key } else { key ^ TOP_BIT })),
    };
    let mut keys: Vec<u64> = (0..).map_while(|index| array.raw_element(index)).map(key_of).collect();
    keys.sort_unstable();
    keys.into_iter().enumerate().for_each(|(index, key)| array.set_raw_element(index, bits_of(key)));
    Ok(array.into())
}
