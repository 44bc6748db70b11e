//! `WeakMap` and `WeakSet`. The collector knows their table, and drops an entry when its key dies.

use runtime::Runtime;
use runtime::heap::InstanceType::{WeakMap, WeakSet};
use runtime::heap::{Gc, InstanceType, Value, WeakTable};
use runtime::objects::{Call, JsResult, Prototype};

use super::add_all;
use super::table::TABLE_SLOT;
use crate::define::Class;
use crate::support::{incompatible_receiver, new_instance, require_new};
use crate::weak_ref::require_mortal;

pub fn install(rt: &mut Runtime) {
    let map = Class::define(rt, "WeakMap", 0, |rt, call| construct(rt, call, WeakMap), Prototype::WeakMap);
    map.members(rt).tag(map.name).methods(&[
        ("get", 1, |rt, call| {
            Ok(this_table(rt, call, WeakMap)?.get(call.argument(0)).unwrap_or(Value::undefined()))
        }),
        ("set", 2, |rt, call| insert(rt, call, WeakMap, call.argument(1))),
        ("has", 1, |rt, call| Ok(this_table(rt, call, WeakMap)?.get(call.argument(0)).is_some().into())),
        ("delete", 1, |rt, call| Ok(this_table(rt, call, WeakMap)?.remove(call.argument(0)).into())),
    ]);
    let set = Class::define(rt, "WeakSet", 0, |rt, call| construct(rt, call, WeakSet), Prototype::WeakSet);
    set.members(rt).tag(set.name).methods(&[
        ("add", 1, |rt, call| insert(rt, call, WeakSet, true.into())),
        ("has", 1, |rt, call| Ok(this_table(rt, call, WeakSet)?.get(call.argument(0)).is_some().into())),
        ("delete", 1, |rt, call| Ok(this_table(rt, call, WeakSet)?.remove(call.argument(0)).into())),
    ]);
}

fn construct(rt: &mut Runtime, call: &Call, instance_type: InstanceType) -> JsResult<Value> {
    require_new(rt, call)?;
    let is_map = instance_type == WeakMap;
    let collection =
        new_instance(rt, call, instance_type, if is_map { Prototype::WeakMap } else { Prototype::WeakSet })?;
    collection.set_internal(TABLE_SLOT, rt.heap.new_native(WeakTable::default()).into());
    add_all(rt, collection, call.argument(0), is_map)
}

fn this_table(rt: &mut Runtime, call: &Call, instance_type: InstanceType) -> JsResult<Gc<WeakTable>> {
    let table = call
        .this
        .as_instance_of(instance_type)
        .and_then(|collection| collection.internal(TABLE_SLOT).as_native());
    table.ok_or_else(|| incompatible_receiver(rt, call))
}

fn insert(rt: &mut Runtime, call: &Call, instance_type: InstanceType, value: Value) -> JsResult<Value> {
    let table = this_table(rt, call, instance_type)?;
    let role = if instance_type == WeakMap { "as weak map key" } else { "in weak set" };
    table.insert(require_mortal(rt, call.argument(0), role)?, value);
    Ok(call.this)
}
