//! `JSON`.

mod parse;
mod stringify;

pub use parse::parse as parse_json;
pub use stringify::stringify;

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Attributes, Call, Descriptor, JsObject, JsResult, PropertyKey, Registered};

use crate::define::Holder;
use crate::support::enumerable_keys;

/// The letter after a backslash, and the character that it stands for.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b't', b'\t'), (b'r', b'\r'), (b'b', 8), (b'f', 12)];

pub fn install(rt: &mut Runtime) {
    let parse = Holder::namespace(rt, "JSON")
        .methods(&[
            ("parse", 2, parse),
            ("stringify", 3, |rt, call| {
                stringify::stringify(rt, call.argument(0), call.argument(1), call.argument(2))
            }),
        ])
        .get("parse");
    rt.register(Registered::ParseJson, parse);
}

/// Revivers and replacers see the top value as the property `""` of an object made for it.
fn holder_of(rt: &mut Runtime, value: Value) -> (JsObject, PropertyKey) {
    let holder = rt.new_object();
    let key = rt.key("");
    rt.define_value(holder, key, value, Attributes::DEFAULT);
    (holder, key)
}

fn parse(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let text = rt.to_string(call.argument(0))?;
    let value = parse::parse(rt, text)?;
    if !call.argument(1).is_callable() {
        return Ok(value);
    }
    let (holder, key) = holder_of(rt, value);
    revive(rt, call.argument(1), holder, key)
}

fn revive(rt: &mut Runtime, reviver: Value, holder: JsObject, key: PropertyKey) -> JsResult<Value> {
    rt.check_stack()?;
    let value = rt.get(holder, key)?;
    if let Some(object) = value.as_object() {
        let mut fence = rt.heap.fence();
        let mut revive_member = |rt: &mut Runtime, key: PropertyKey| {
            rt.offer_collection(&mut fence);
            match revive(rt, reviver, object, key)? {
                revived if revived.is_undefined() => rt.delete_property(object, key),
                revived => rt.define_property(object, key, Descriptor::data(revived, Attributes::DEFAULT)),
            }
        };
        if rt.counts_as_array(value)? {
            for index in 0..rt.length_of(object)? {
                let key = rt.key_of_index(index);
                revive_member(rt, key)?;
            }
        } else {
            enumerable_keys(rt, object)?.iter().try_for_each(|&key| revive_member(rt, key).map(drop))?;
        }
    }
    let key = key.to_value(&mut rt.heap);
    rt.call(reviver, holder.value(), &[key, value])
}
