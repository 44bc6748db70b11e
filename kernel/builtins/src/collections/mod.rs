//! `Map` and `Set`. Either is an object with a [`Table`]; a set maps each member to itself.

mod algebra;
mod iterator;
mod table;
mod weak;

pub use iterator::preview;

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Builtin, Call, JsObject, JsResult, Prototype, Registered};

use crate::define::Class;
use crate::iterator::{Yields, iterate};
use crate::object::{for_each_grouped, unpack_entry};
use crate::support::{new_instance, require_new, this_of_type};
use table::{Key, Table};

pub fn install(rt: &mut Runtime) {
    let symbols = rt.symbols;
    let map = Class::define(rt, "Map", 0, construct::<true>, Prototype::Map);
    map.statics(rt).methods(&[("groupBy", 2, group_by)]);
    map.members(rt).methods(&[("get", 1, get), ("set", 2, set)]).known(&[("set", Builtin::MapSet)]);
    install_shared::<true>(rt, &map);
    map.members(rt)
        .methods(&[("keys", 0, |rt, call| iterator::open::<true>(rt, call, Yields::Keys))])
        .alias(symbols.iterator, "entries");

    let set = Class::define(rt, "Set", 0, construct::<false>, Prototype::Set);
    set.members(rt).methods(&[("add", 1, add)]).known(&[("add", Builtin::SetAdd)]);
    install_shared::<false>(rt, &set);
    set.members(rt).alias("keys", "values").alias(symbols.iterator, "values");

    algebra::install(set.members(rt));
    let drain = rt.new_native_function("drainCollection", 3, iterator::drain);
    rt.register(Registered::DrainCollection, drain);
    weak::install(rt);
}

const fn type_of(is_map: bool) -> InstanceType {
    if is_map { InstanceType::Map } else { InstanceType::Set }
}

fn install_shared<const IS_MAP: bool>(rt: &mut Runtime, class: &Class) {
    class.statics(rt).species();
    let members = class
        .members(rt)
        .methods(&[("has", 1, has::<IS_MAP>), ("delete", 1, delete::<IS_MAP>), ("clear", 0, clear::<IS_MAP>)])
        .getters(&[("size", size::<IS_MAP>)])
        .tag(class.name);
    iterator::install::<IS_MAP>(members);
}

#[inline(always)]
fn this_collection<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    this_of_type(rt, call, type_of(IS_MAP))
}

fn construct<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let collection =
        new_instance(rt, call, type_of(IS_MAP), if IS_MAP { Prototype::Map } else { Prototype::Set })?;
    Table::attach(rt, collection);
    add_all(rt, collection, call.argument(0), IS_MAP)
}

/// Gives any of the four collections its first items, through its public method, and returns it.
fn add_all(rt: &mut Runtime, collection: JsObject, items: Value, takes_entries: bool) -> JsResult<Value> {
    if items.is_nullish() {
        return Ok(collection.into());
    }
    let name = if takes_entries { rt.names.set } else { rt.name("add") };
    let adder = rt.get(collection, name)?;
    let adder = rt.require_callable(adder)?;
    let is_original = match collection.instance_type() {
        InstanceType::Map => adder.builtin() == Some(Builtin::MapSet),
        InstanceType::Set => adder.builtin() == Some(Builtin::SetAdd),
        _ => false,
    };
    iterate(rt, items, |rt, item| {
        let (key, value) = if takes_entries { unpack_entry(rt, item)? } else { (item, item) };
        if is_original {
            let key = Key::new(rt, key);
            return table::insert(rt, collection, key, if takes_entries { value } else { key.value });
        }
        let arguments: &[Value] = if takes_entries { &[key, value] } else { &[key] };
        rt.call(adder, collection.value(), arguments).map(drop)
    })?;
    Ok(collection.into())
}

fn size<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    Ok(Value::smi(Table::of(this_collection::<IS_MAP>(rt, call)?).size() as i32))
}

fn has<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let collection = this_collection::<IS_MAP>(rt, call)?;
    let key = Key::new(rt, call.argument(0));
    Ok(Table::of(collection).get(rt, key).is_some().into())
}

fn get(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let map = this_of_type(rt, call, InstanceType::Map)?;
    let key = Key::new(rt, call.argument(0));
    Ok(Table::of(map).get(rt, key).unwrap_or(Value::undefined()))
}

fn set(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let map = this_of_type(rt, call, InstanceType::Map)?;
    let key = Key::new(rt, call.argument(0));
    table::insert(rt, map, key, call.argument(1)).map(|()| call.this)
}

fn add(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let set = this_of_type(rt, call, InstanceType::Set)?;
    let key = Key::new(rt, call.argument(0));
    table::insert(rt, set, key, key.value).map(|()| call.this)
}

fn delete<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let collection = this_collection::<IS_MAP>(rt, call)?;
    let key = Key::new(rt, call.argument(0));
    table::remove(rt, collection, key).map(Value::from)
}

fn clear<const IS_MAP: bool>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let collection = this_collection::<IS_MAP>(rt, call)?;
    table::clear(rt, collection);
    Ok(Value::undefined())
}

fn group_by(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let map = rt.new_instance(InstanceType::Map, rt.prototype(Prototype::Map));
    Table::attach(rt, map);
    for_each_grouped(rt, call, |rt, group, item| {
        let key = Key::new(rt, group);
        let members =
            Table::of(map).get(rt, key).and_then(Value::as_object).unwrap_or_else(|| rt.new_array(&[]));
        rt.push(members, item);
        table::insert(rt, map, key, members.into())
    })?;
    Ok(map.into())
}
