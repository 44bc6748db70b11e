//! Short names for values and shapes, for messages and views. Nothing here runs JavaScript or allocates on its heap.

use super::{
    Dictionary, ElementStore, JsObject, JsSymbol, Name, Shape, SharedFunction, Unpacked, format_number,
    layout,
};
use crate::heap::{ByteArray, DoubleArray, Gc, InstanceType, Oddball, Value};

const MAX_STRING: usize = 40;

/// `3`, `"text"`, `function f`, `Point{x,y}`
pub fn describe_value(value: Value) -> String {
    match value.unpack() {
        Unpacked::Undefined => "undefined".into(),
        Unpacked::Null => "null".into(),
        Unpacked::Boolean(truth) => truth.to_string(),
        Unpacked::Number(number) => describe_number(number),
        Unpacked::String(string) => {
            let ellipsis = if string.length() > MAX_STRING { "…" } else { "" };
            format!("{:?}{ellipsis}", String::from_utf16_lossy(&string.prefix(MAX_STRING)))
        }
        Unpacked::BigInt(bigint) => bigint.describe(),
        Unpacked::Symbol(symbol) => symbol.to_string(),
        Unpacked::Object(object) if object.is_proxy() => describe_proxy(object),
        Unpacked::Object(object) => match value.as_function() {
            Some(function) => format!("function {}", function.shared().display_name()),
            None => namespace_name(object).unwrap_or_else(|| describe_shape(object.shape())),
        },
        Unpacked::Internal => describe_internal(value),
    }
}

/// As the language prints a number, except that -0 keeps its sign.
pub fn describe_number(number: f64) -> String {
    if number == 0.0 && number.is_sign_negative() { "-0".into() } else { format_number(number) }
}

/// As V8's error messages name a value: `abc`, `[object Array]`, `#<Point>`.
pub fn describe_in_error(value: Value) -> String {
    match value.unpack() {
        Unpacked::String(string) if string.length() <= MAX_STRING => string.to_string(),
        Unpacked::Object(object) if object.is_array() => "[object Array]".into(),
        Unpacked::Object(object) if !value.is_callable() => {
            format!("#<{}>", object.chain().find_map(constructor_name).as_deref().unwrap_or("Object"))
        }
        _ => describe_value(value),
    }
}

/// `proxy of {x,y}`
fn describe_proxy(proxy: JsObject) -> String {
    match proxy.proxy_parts() {
        None => "revoked proxy".into(),
        Some((target, _)) if target.instance_type() == crate::heap::InstanceType::Module => {
            "module namespace".into()
        }
        Some((target, _)) if target.is_proxy() => "proxy of a proxy".into(),
        Some((target, _)) => format!("proxy of {}", describe_value(target.value())),
    }
}

fn describe_internal(value: Value) -> String {
    let markers = [
        (Oddball::Hole, "the hole"),
        (Oddball::Transfer, "transfer marker"),
        (Oddball::Uninitialized, "uninitialized"),
        (Oddball::Premonomorphic, "premonomorphic"),
        (Oddball::Megamorphic, "megamorphic"),
    ];
    if let Some((_, name)) = markers.iter().find(|(marker, _)| marker.value() == value) {
        (*name).into()
    } else if let Some(description) = value.describe_struct() {
        description
    } else if let Some(array) = value.as_fixed_array() {
        let owner = array.iter().next_back().and_then(Value::as_native::<SharedFunction>);
        match owner.is_some_and(|shared| shared.vector_array.get() == Some(array)) {
            true => "feedback vector".into(),
            false => format!("fixed array of {}", array.length()),
        }
    } else if let Some(bytes) = value.cast::<ByteArray>() {
        format!("byte array of {}", bytes.bytes().len())
    } else if let Some(doubles) = value.cast::<DoubleArray>() {
        format!("double array of {}", doubles.length())
    } else if let Some(store) = value.cast().and_then(ElementStore::window_store) {
        format!("window on a {}", describe_internal(store))
    } else if value.as_context().is_some() {
        "context".into()
    } else {
        "internal data".into()
    }
}

/// What an object's elements pointer points at: `fixed array of 4`, `sparse table of 2`.
pub fn describe_elements(object: JsObject) -> String {
    describe_internal(layout::OBJECT_ELEMENTS.get(object).value())
}

/// If `cell` is an object's hash table: each key and what the table has for it, in the order in which they were added.
pub fn entries_in_order(cell: Value) -> Option<Vec<Value>> {
    let table = cell.as_native::<Dictionary>()?;
    let entry = |name: Name| {
        let held = table.cell(name).map(Gc::value).or_else(|| Some(table.get(name)?.value));
        [name.value()].into_iter().chain(held)
    };
    Some(table.names().into_iter().flat_map(entry).collect())
}

fn own_data(object: JsObject, wanted: impl Fn(Name) -> bool) -> Option<Value> {
    let property = object.peek(object.own_names().into_iter().find(|&name| wanted(name))?)?;
    property.attributes.is_plain_data().then_some(property.value)
}

fn constructor_name(prototype: JsObject) -> Option<String> {
    let name = own_data(prototype, |name| name.is("constructor"))?.as_function()?.shared().name().to_string();
    (!name.is_empty()).then_some(name)
}

/// `Point.prototype`, `Math`
fn namespace_name(object: JsObject) -> Option<String> {
    if !object.shape().has(Shape::WATCHABLE) {
        return None;
    }
    let is_tag = |name: Name| name.value().as_symbol().is_some_and(JsSymbol::is_to_string_tag);
    let tag = || Some(own_data(object, is_tag)?.as_string()?.to_string());
    constructor_name(object).map(|name| format!("{name}.prototype")).or_else(tag)
}

/// `Point{x,y}`, `{x,y}`, `Array[packed Smi]`, `heap number`. No other shape has the same name.
pub fn describe_shape(shape: Gc<Shape>) -> String {
    shape.description()
}

impl Shape {
    pub(super) fn description(&self) -> String {
        match self.instance_type {
            // To an inline cache, this one stands for every string.
            InstanceType::OneByteString => "string".into(),
            InstanceType::TwoByteString => "two-byte string".into(),
            InstanceType::InternalizedOneByteString => "internalized string".into(),
            InstanceType::InternalizedTwoByteString => "internalized two-byte string".into(),
            InstanceType::OneByteRope => "rope string".into(),
            InstanceType::TwoByteRope => "two-byte rope string".into(),
            InstanceType::HeapNumber => "heap number".into(),
            InstanceType::FixedArray => "fixed array".into(),
            InstanceType::DoubleArray => "double array".into(),
            InstanceType::ByteArray => "byte array".into(),
            other if !other.is_object() => format!("{other:?}").to_lowercase(),
            _ => self.name(),
        }
    }
}
