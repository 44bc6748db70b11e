//! `Map` and `Set`. Internal slot 0 of either is its [`Table`]; a set maps each member to itself.

mod table;
mod weak;

use runtime::{Call, Gc, InstanceType, JsObject, JsResult, Prototype, RootedVec, Runtime, Value};

use crate::define::{Class, Native};
use crate::iterator::{Yields, iterate, new_iterator};
use crate::object::{for_each_grouped, unpack_entry};
use crate::support::{incompatible_receiver, integer, new_instance, property, require_new};
use InstanceType::{Map, Set};
use table::{Cursor, Key, Table};

pub fn install(rt: &mut Runtime) {
    let map =
        Class::define(rt, "Map", 0, |rt, call| construct(rt, call, Map, Prototype::Map), Prototype::Map);
    map.statics(rt).methods(&[("groupBy", 2, group_by)]);
    map.members(rt).methods(&[("get", 1, get), ("set", 2, set)]);
    install_shared::<true>(rt, &map);
    map.members(rt)
        .methods(&[("keys", 0, |rt, call| open(rt, call, Map, Yields::Keys))])
        .alias("[Symbol.iterator]", "entries");

    let set =
        Class::define(rt, "Set", 0, |rt, call| construct(rt, call, Set, Prototype::Set), Prototype::Set);
    set.members(rt).methods(&[("add", 1, add)]);
    install_shared::<false>(rt, &set);
    set.members(rt).alias("keys", "values").alias("[Symbol.iterator]", "values");

    weak::install(rt);
}

const fn type_of(is_map: bool) -> InstanceType {
    if is_map { Map } else { Set }
}

fn install_shared<const IS_MAP: bool>(rt: &mut Runtime, class: &Class) {
    let size: Native =
        |rt, call| this_table(rt, call, type_of(IS_MAP)).map(|table| integer(rt, table.size() as u64));
    class.statics(rt).species();
    class
        .members(rt)
        .methods(&[
            ("has", 1, |rt, call| {
                let table = this_table(rt, call, type_of(IS_MAP))?;
                let key = Key::new(rt, call.argument(0));
                Ok(table.get(rt, key).is_some().into())
            }),
            ("delete", 1, |rt, call| {
                let table = this_table(rt, call, type_of(IS_MAP))?;
                let key = Key::new(rt, call.argument(0));
                Ok(table.remove(rt, key).into())
            }),
            ("clear", 0, |rt, call| {
                this_table(rt, call, type_of(IS_MAP))?.clear();
                Ok(Value::undefined())
            }),
            ("entries", 0, |rt, call| open(rt, call, type_of(IS_MAP), Yields::Entries)),
            ("values", 0, |rt, call| open(rt, call, type_of(IS_MAP), Yields::Values)),
        ])
        .getters(&[("size", size)])
        .tag(class.name)
        .self_hosted(
            "collections/callbacks.js",
            include_str!("callbacks.js"),
            &[
                crate::support::NOT_CALLABLE,
                ("open", 1, |rt, call| open_for_each(rt, call.argument(0), type_of(IS_MAP))),
                ("nextKey", 1, next_key),
                ("currentValue", 1, |_, call| {
                    Ok(call.argument(0).as_object().map_or(call.argument(0), |it| it.internal(2)))
                }),
            ],
        );
}

#[inline]
fn table_of(collection: Value, instance_type: InstanceType) -> Option<Gc<Table>> {
    collection.as_instance_of(instance_type)?.internal(0).as_native()
}

#[inline]
fn this_table(rt: &mut Runtime, call: &Call, instance_type: InstanceType) -> JsResult<Gc<Table>> {
    table_of(call.this, instance_type).ok_or_else(|| incompatible_receiver(rt, call))
}

/// The constructor of all four collections, which adds the first items through the public method.
fn construct(
    rt: &mut Runtime,
    call: &Call,
    instance_type: InstanceType,
    prototype: Prototype,
) -> JsResult<Value> {
    require_new(rt, call)?;
    let collection = new_instance(rt, call, instance_type, prototype)?;
    let table = match instance_type {
        Map | Set => rt.new_native(Table::default()).value(),
        _ => rt.new_native(runtime::WeakTable::default()).value(),
    };
    collection.set_internal(0, table);
    if !call.argument(0).is_nullish() {
        let takes_entries = matches!(instance_type, Map | InstanceType::WeakMap);
        let adder = property(rt, collection, if takes_entries { "set" } else { "add" })?;
        rt.require_callable(adder)?;
        iterate(rt, call.argument(0), |rt, item| {
            if !takes_entries {
                return rt.call(adder, collection.value(), &[item]).map(drop);
            }
            let (key, value) = unpack_entry(rt, item)?;
            rt.call(adder, collection.value(), &[key, value]).map(drop)
        })?;
    }
    Ok(collection.into())
}

fn get(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let table = this_table(rt, call, Map)?;
    let key = Key::new(rt, call.argument(0));
    Ok(table.get(rt, key).unwrap_or(Value::undefined()))
}

fn set(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let table = this_table(rt, call, Map)?;
    let key = Key::new(rt, call.argument(0));
    table.insert(rt, key, call.argument(1)).map(|()| call.this)
}

fn add(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let table = this_table(rt, call, Set)?;
    let key = Key::new(rt, call.argument(0));
    table.insert(rt, key, key.value).map(|()| call.this)
}

fn group_by(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let map = rt.new_instance(Map, rt.prototype(Prototype::Map));
    let table = rt.new_native(Table::default());
    map.set_internal(0, table.into());
    for_each_grouped(rt, call, |rt, group, item| {
        let key = Key::new(rt, group);
        let members = table.get(rt, key).and_then(Value::as_object).unwrap_or_else(|| rt.new_array(&[]));
        rt.push(members, item);
        table.insert(rt, key, members.into())
    })?;
    Ok(map.into())
}

fn iterator_over(rt: &mut Runtime, table: Gc<Table>, instance_type: InstanceType, yields: Yields) -> Value {
    let iterator_type =
        if instance_type == Map { InstanceType::MapIterator } else { InstanceType::SetIterator };
    let cursor = rt.new_native(Cursor::default());
    new_iterator(rt, iterator_type, table.into(), cursor.into(), yields)
}

fn open(rt: &mut Runtime, call: &Call, instance_type: InstanceType, yields: Yields) -> JsResult<Value> {
    this_table(rt, call, instance_type).map(|table| iterator_over(rt, table, instance_type, yields))
}

fn open_for_each(rt: &mut Runtime, collection: Value, instance_type: InstanceType) -> JsResult<Value> {
    let Some(table) = table_of(collection, instance_type) else {
        let receiver = runtime::describe_value(collection);
        return Err(rt.type_error(format!(
            "Method {instance_type:?}.prototype.forEach called on incompatible receiver {receiver}"
        )));
    };
    Ok(iterator_over(rt, table, instance_type, Yields::Keys))
}

fn position_of(iterator: JsObject) -> Option<(Gc<Table>, Gc<Cursor>)> {
    iterator.internal(0).as_native().zip(iterator.internal(1).as_native())
}

pub fn step(rt: &mut Runtime, iterator: JsObject) -> JsResult<Option<Value>> {
    let entry = position_of(iterator).and_then(|(table, cursor)| table.next(&cursor));
    if entry.is_none() {
        iterator.set_internal(0, Value::undefined());
    }
    Ok(entry.map(|(key, value)| Yields::of(iterator).pick(rt, key, value)))
}

/// Steps the private iterator of `forEach`, and leaves the entry's value in its last slot.
fn next_key(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let iterator = rt.to_object(call.argument(0))?;
    let (key, value) = position_of(iterator)
        .and_then(|(table, cursor)| table.next(&cursor))
        .unwrap_or((iterator.into(), Value::undefined()));
    iterator.set_internal(2, value);
    Ok(key)
}

/// The first entries that a collection has, or that an iterator has left, and how many there are in all.
pub fn preview(object: JsObject, limit: usize) -> (RootedVec<(Value, Value)>, usize) {
    let Some(table) = object.internal(0).as_native::<Table>() else { return Default::default() };
    let is_collection = matches!(object.instance_type(), Map | Set);
    let cursor = (!is_collection)
        .then(|| position_of(object))
        .flatten()
        .map(|(_, cursor)| Cursor::clone(&cursor))
        .unwrap_or_default();
    let mut entries = std::iter::from_fn(|| table.next(&cursor));
    let first: Vec<_> = entries.by_ref().take(limit).collect();
    let count = first.len() + entries.count();
    (RootedVec::new(first), count)
}
