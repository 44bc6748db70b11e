//! `union`, `isSubsetOf` and their kin. The other operand is anything that has a `size`, a `has` and a `keys`.
//!
//! Where the answer allows it, a method walks the smaller of the two sets and asks the larger.

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Call, JsObject, JsResult, Prototype};

use super::table::{self, Key, Table};
use crate::define::Holder;
use crate::iterator::Iteration;
use crate::support::{property, require_object, this_of_type};

pub fn install(members: Holder) {
    members.methods(&[
        ("union", 1, |rt, call| merge(rt, call, false)),
        ("intersection", 1, intersection),
        ("difference", 1, difference),
        ("symmetricDifference", 1, |rt, call| merge(rt, call, true)),
        ("isSubsetOf", 1, |rt, call| {
            let (set, other) = operands(rt, call)?;
            Ok((size(set) <= other.size && all_members(rt, set, &mut |rt, key| other.has(rt, key))?).into())
        }),
        ("isSupersetOf", 1, |rt, call| {
            let (set, other) = operands(rt, call)?;
            Ok((size(set) >= other.size && other.all_keys(rt, &mut |rt, key| Ok(has(rt, set, key)))?).into())
        }),
        ("isDisjointFrom", 1, |rt, call| {
            let (set, other) = operands(rt, call)?;
            each_in_both(rt, set, other, &mut |_, _| Ok(false)).map(Value::from)
        }),
    ]);
}

/// Is given keys until it answers false.
type Visit<'a> = &'a mut dyn FnMut(&mut Runtime, Key) -> JsResult<bool>;

/// The other operand, as it was when the method began.
#[derive(Clone, Copy)]
struct SetLike {
    object: JsObject,
    size: f64,
    has: Value,
    keys: Value,
}

impl SetLike {
    fn has(self, rt: &mut Runtime, key: Key) -> JsResult<bool> {
        Ok(rt.call(self.has, self.object.value(), &[key.value])?.to_boolean())
    }

    fn open(self, rt: &mut Runtime) -> JsResult<Iteration> {
        Iteration::open(rt, self.object.value(), self.keys)
    }

    fn all_keys(self, rt: &mut Runtime, visit: Visit) -> JsResult<bool> {
        self.open(rt).and_then(|keys| all_items(rt, keys, visit))
    }
}

fn operands(rt: &mut Runtime, call: &Call) -> JsResult<(JsObject, SetLike)> {
    let set = this_of_type(rt, call, InstanceType::Set)?;
    let object = require_object(rt, call.argument(0), "The other set")?;
    let size = property(rt, object, "size").and_then(|size| rt.to_number(size))?.trunc();
    if size.is_nan() {
        return Err(
            rt.type_error("The other set's `size` is not a number. To use an array, write `new Set(array)`")
        );
    } else if size < 0.0 {
        return Err(rt.range_error("The other set's `size` is negative"));
    }
    let mut method = |name| match property(rt, object, name)? {
        method if method.is_callable() => Ok(method),
        _ => Err(rt.type_error(format!("The other set's `{name}` is not a function"))),
    };
    Ok((set, SetLike { object, size, has: method("has")?, keys: method("keys")? }))
}

fn size(set: JsObject) -> f64 {
    Table::of(set).size() as f64
}

fn has(rt: &mut Runtime, set: JsObject, key: Key) -> bool {
    Table::of(set).get(rt, key).is_some()
}

fn add(rt: &mut Runtime, set: JsObject, key: Key) -> JsResult<bool> {
    table::insert(rt, set, key, key.value).map(|()| true)
}

/// It sees what is done to the set meanwhile, as an iterator would.
fn all_members(rt: &mut Runtime, set: JsObject, visit: Visit) -> JsResult<bool> {
    let mut place = (Table::of(set), Table::of(set).first());
    while let Some(member) = Table::next_key(&mut place) {
        rt.poll()?;
        let key = Key::new(rt, member);
        if !visit(rt, key)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn all_items(rt: &mut Runtime, items: Iteration, visit: Visit) -> JsResult<bool> {
    let mut fence = rt.heap.fence();
    while let Some(item) = items.step(rt)? {
        let key = Key::new(rt, item);
        if !visit(rt, key)? {
            return rt.close_iterator(items.iterator, false).map(|()| false);
        }
        rt.offer_collection(&mut fence);
    }
    Ok(true)
}

fn each_in_both(rt: &mut Runtime, set: JsObject, other: SetLike, visit: Visit) -> JsResult<bool> {
    if size(set) <= other.size {
        all_members(rt, set, &mut |rt, key| Ok(!other.has(rt, key)? || visit(rt, key)?))
    } else {
        other.all_keys(rt, &mut |rt, key| Ok(!has(rt, set, key) || visit(rt, key)?))
    }
}

fn empty_set(rt: &mut Runtime) -> JsObject {
    let set = rt.new_instance(InstanceType::Set, rt.prototype(Prototype::Set));
    Table::attach(rt, set);
    set
}

fn copy_of(rt: &mut Runtime, set: JsObject) -> JsResult<JsObject> {
    let copy = empty_set(rt);
    all_members(rt, set, &mut |rt, key| add(rt, copy, key)).map(|_| copy)
}

/// All that is in either, with or without what is in both.
fn merge(rt: &mut Runtime, call: &Call, drops_common: bool) -> JsResult<Value> {
    let (set, other) = operands(rt, call)?;
    let keys = other.open(rt)?;
    let result = copy_of(rt, set)?;
    all_items(rt, keys, &mut |rt, key| match drops_common && has(rt, set, key) {
        true => table::remove(rt, result, key).map(|_| true),
        false => add(rt, result, key),
    })?;
    Ok(result.into())
}

fn intersection(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (set, other) = operands(rt, call)?;
    let result = empty_set(rt);
    each_in_both(rt, set, other, &mut |rt, key| add(rt, result, key)).map(|_| result.into())
}

fn difference(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (set, other) = operands(rt, call)?;
    let result = copy_of(rt, set)?;
    each_in_both(rt, result, other, &mut |rt, key| table::remove(rt, result, key).map(|_| true))?;
    Ok(result.into())
}
