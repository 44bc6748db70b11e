//! `Object` and `Object.prototype`.

use runtime::{
    Attributes, Call, Descriptor, ElementsKind, InstanceType, Integrity, JsObject, JsResult, Name, Property,
    PropertyKey, Prototype, RootedVec, Runtime, StringBuilder, Value, describe_value,
};

use crate::define::Class;
use crate::iterator::iterate;
use crate::support::{
    element, enumerable_keys, invoke, is_enumerable, new_instance, optional, require_object,
};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "Object", 1, construct, Prototype::Object);
    class.statics(rt).methods(&[
        ("assign", 2, assign),
        ("create", 2, create),
        ("defineProperty", 3, define_property),
        ("defineProperties", 2, |rt, call| {
            let object = require_object(rt, call.argument(0), "The target of Object.defineProperties")?;
            define_properties(rt, object, call.argument(1))
        }),
        ("entries", 1, |rt, call| list_properties(rt, call, entry)),
        ("values", 1, |rt, call| list_properties(rt, call, |_, _, value| value)),
        ("keys", 1, keys),
        ("fromEntries", 1, from_entries),
        ("groupBy", 2, group_by),
        ("getOwnPropertyNames", 1, |rt, call| keys_of_kind(rt, call, false)),
        ("getOwnPropertySymbols", 1, |rt, call| keys_of_kind(rt, call, true)),
        ("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        ("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        ("getPrototypeOf", 1, |rt, call| prototype_of(rt, call.argument(0))),
        ("setPrototypeOf", 2, |rt, call| {
            require_prototype(rt, call.argument(1))?;
            set_prototype(rt, call.argument(0), call.argument(1)).map(|_| call.argument(0))
        }),
        ("hasOwn", 2, |rt, call| {
            let object = rt.to_object(call.argument(0))?;
            let key = rt.to_key(call.argument(1))?;
            Ok(rt.own_property(object, key).is_some().into())
        }),
        ("is", 2, |rt, call| Ok(rt.same_value(call.argument(0), call.argument(1)).into())),
        ("preventExtensions", 1, |rt, call| restrict(rt, call, Integrity::NotExtensible)),
        ("seal", 1, |rt, call| restrict(rt, call, Integrity::Sealed)),
        ("freeze", 1, |rt, call| restrict(rt, call, Integrity::Frozen)),
        ("isExtensible", 1, |_, call| {
            Ok(call.argument(0).as_object().is_some_and(|it| it.shape().is_extensible()).into())
        }),
        ("isSealed", 1, |rt, call| is_restricted(rt, call, Integrity::Sealed)),
        ("isFrozen", 1, |rt, call| is_restricted(rt, call, Integrity::Frozen)),
    ]);
    class
        .members(rt)
        .methods(&[
            ("__defineGetter__", 2, |rt, call| define_accessor(rt, call, true)),
            ("__defineSetter__", 2, |rt, call| define_accessor(rt, call, false)),
            ("hasOwnProperty", 1, |rt, call| {
                let key = rt.to_key(call.argument(0))?;
                let object = rt.to_object(call.this)?;
                Ok(rt.own_property(object, key).is_some().into())
            }),
            ("__lookupGetter__", 1, |rt, call| Ok(look_up_accessors(rt, call)?.0)),
            ("__lookupSetter__", 1, |rt, call| Ok(look_up_accessors(rt, call)?.1)),
            ("isPrototypeOf", 1, is_prototype_of),
            ("propertyIsEnumerable", 1, |rt, call| {
                let key = rt.to_key(call.argument(0))?;
                let object = rt.to_object(call.this)?;
                Ok(is_enumerable(rt, object, key).into())
            }),
            ("toString", 0, to_string),
            ("valueOf", 0, |rt, call| rt.to_object(call.this).map(Value::from)),
            ("toLocaleString", 0, |rt, call| invoke(rt, call.this, rt.names.to_string, &[])),
        ])
        .accessor(
            "__proto__",
            |rt, call| prototype_of(rt, call.this),
            Some(|rt, call| set_prototype(rt, call.this, call.argument(0))),
        );
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = match call.argument(0) {
        _ if optional(call.new_target).is_some_and(|target| target != call.callee.value()) => {
            new_instance(rt, call, InstanceType::Object, Prototype::Object)?
        }
        value if value.is_nullish() => rt.new_object(),
        value => rt.to_object(value)?,
    };
    Ok(object.into())
}

fn assign(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let target = rt.to_object(call.argument(0))?;
    for &source in call.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = rt.to_object(source)?;
        for &key in rt.own_keys(source)?.iter() {
            if let Some(value) = enumerable_value(rt, source, key)? {
                rt.set(target, key, value)?;
            }
        }
    }
    Ok(target.into())
}

/// The value of an own property, if it is still there and enumerable.
fn enumerable_value(rt: &mut Runtime, object: JsObject, key: PropertyKey) -> JsResult<Option<Value>> {
    rt.poll()?;
    let property =
        rt.own_property(object, key).filter(|property| property.attributes.has(Attributes::ENUMERABLE));
    property
        .map(|property| if property.accessors().is_some() { rt.get(object, key) } else { Ok(property.value) })
        .transpose()
}

fn require_prototype(rt: &mut Runtime, value: Value) -> JsResult<()> {
    if !value.is_object() && !value.is_null() {
        return Err(rt.type_error(format!(
            "Object prototype may only be an Object or null: {}",
            describe_value(value)
        )));
    }
    Ok(())
}

fn create(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_prototype(rt, call.argument(0))?;
    let object = rt.new_instance(InstanceType::Object, call.argument(0));
    optional(call.argument(1))
        .map_or(Ok(object.into()), |properties| define_properties(rt, object, properties))
}

fn prototype_of(rt: &mut Runtime, value: Value) -> JsResult<Value> {
    Ok(rt.to_object(value)?.shape().prototype)
}

fn set_prototype(rt: &mut Runtime, target: Value, prototype: Value) -> JsResult<Value> {
    let object = rt.to_object(target)?;
    if target.is_object()
        && (prototype.is_object() || prototype.is_null())
        && !rt.set_prototype(object, prototype)
    {
        return Err(rt.type_error(match object {
            _ if !object.shape().is_extensible() => format!("{} is not extensible", describe_value(target)),
            _ if object == rt.prototype(Prototype::Object) => {
                "The prototype of Object.prototype cannot be set".into()
            }
            _ => "Cyclic __proto__ value".into(),
        }));
    }
    Ok(Value::undefined())
}

fn is_prototype_of(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let Some(object) = call.argument(0).as_object() else { return Ok(false.into()) };
    let prototype = rt.to_object(call.this)?;
    Ok(object.chain().skip(1).any(|link| link == prototype).into())
}

fn to_descriptor(rt: &mut Runtime, value: Value) -> JsResult<Descriptor> {
    let object = require_object(rt, value, "Property description")?;
    let field = |rt: &mut Runtime, name: Name| {
        rt.has_property(object, name).then(|| rt.get(object, name)).transpose()
    };
    let function = |rt: &mut Runtime, name: Name, role: &str| match field(rt, name)? {
        Some(value) if !value.is_callable() && !value.is_undefined() => {
            Err(rt.type_error(format!("{role} must be a function: {}", describe_value(value))))
        }
        value => Ok(value),
    };
    let descriptor = Descriptor {
        enumerable: field(rt, rt.names.enumerable)?.map(Value::to_boolean),
        configurable: field(rt, rt.names.configurable)?.map(Value::to_boolean),
        value: field(rt, rt.names.value)?,
        writable: field(rt, rt.names.writable)?.map(Value::to_boolean),
        get: function(rt, rt.names.get, "Getter")?,
        set: function(rt, rt.names.set, "Setter")?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(rt.type_error(
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

fn from_property(rt: &mut Runtime, property: Property) -> Value {
    let object = rt.new_object();
    let names = &rt.names;
    let flag = |attribute| Value::boolean(property.attributes.has(attribute));
    let contents = match property.accessors() {
        Some((getter, setter)) => [(names.get, getter), (names.set, setter)],
        None => [(names.value, property.value), (names.writable, flag(Attributes::WRITABLE))],
    };
    let flags = [
        (names.enumerable, flag(Attributes::ENUMERABLE)),
        (names.configurable, flag(Attributes::CONFIGURABLE)),
    ];
    for (name, value) in contents.into_iter().chain(flags) {
        rt.define_value(object, name, value, Attributes::DEFAULT);
    }
    object.into()
}

fn define_property(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = require_object(rt, call.argument(0), "The target of Object.defineProperty")?;
    let key = rt.to_key(call.argument(1))?;
    let descriptor = to_descriptor(rt, call.argument(2))?;
    rt.define_or_throw(object, key, descriptor).map(|()| object.into())
}

fn define_properties(rt: &mut Runtime, object: JsObject, properties: Value) -> JsResult<Value> {
    let properties = rt.to_object(properties)?;
    let mut descriptors = RootedVec::default();
    for &key in rt.own_keys(properties)?.iter() {
        if let Some(value) = enumerable_value(rt, properties, key)? {
            let descriptor = to_descriptor(rt, value)?;
            descriptors.push((key, descriptor));
        }
    }
    descriptors.iter().try_for_each(|&(key, descriptor)| rt.define_or_throw(object, key, descriptor))?;
    Ok(object.into())
}

fn define_accessor(rt: &mut Runtime, call: &Call, is_getter: bool) -> JsResult<Value> {
    let object = rt.to_object(call.this)?;
    let function = rt.require_callable(call.argument(1))?.value();
    let (get, set) = if is_getter { (Some(function), None) } else { (None, Some(function)) };
    let descriptor =
        Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = rt.to_key(call.argument(0))?;
    rt.define_or_throw(object, key, descriptor).map(|()| Value::undefined())
}

fn look_up_accessors(rt: &mut Runtime, call: &Call) -> JsResult<(Value, Value)> {
    let object = rt.to_object(call.this)?;
    let key = rt.to_key(call.argument(0))?;
    let accessors = rt.find_property(object, key).and_then(|(_, property)| property.accessors());
    Ok(accessors.unwrap_or((Value::undefined(), Value::undefined())))
}

fn get_own_property_descriptor(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = rt.to_object(call.argument(0))?;
    let key = rt.to_key(call.argument(1))?;
    Ok(rt.own_property(object, key).map_or(Value::undefined(), |property| from_property(rt, property)))
}

fn get_own_property_descriptors(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = rt.to_object(call.argument(0))?;
    let result = rt.new_object();
    for &key in rt.own_keys(object)?.iter() {
        rt.poll()?;
        if let Some(property) = rt.own_property(object, key) {
            let descriptor = from_property(rt, property);
            rt.define_value(result, key, descriptor, Attributes::DEFAULT);
        }
    }
    Ok(result.into())
}

fn array_of_keys(rt: &mut Runtime, keys: &[PropertyKey]) -> JsResult<Value> {
    let array = crate::array::with_capacity(rt, keys.len() as u64)?;
    for &key in keys {
        rt.poll()?;
        let key = rt.key_to_value(key);
        rt.push(array, key);
    }
    Ok(array.into())
}

fn keys(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = rt.to_object(call.argument(0))?;
    if let Some(fields) = object.plain_fields() {
        let array = rt.new_array_of_kind(ElementsKind::Packed, fields.len());
        fields.enumerate().for_each(|(index, field)| array.set_fast_element(index, field.name.value()));
        return Ok(array.into());
    }
    let keys = enumerable_keys(rt, object)?;
    array_of_keys(rt, &keys)
}

fn keys_of_kind(rt: &mut Runtime, call: &Call, are_symbols: bool) -> JsResult<Value> {
    let object = rt.to_object(call.argument(0))?;
    let mut keys = rt.own_keys(object)?;
    keys.retain(|key| key.is_symbol() == are_symbols);
    array_of_keys(rt, &keys)
}

fn entry(rt: &mut Runtime, key: PropertyKey, value: Value) -> Value {
    let key = rt.key_to_value(key);
    crate::iterator::pair(rt, key, value)
}

fn list_properties(
    rt: &mut Runtime,
    call: &Call,
    item: fn(&mut Runtime, PropertyKey, Value) -> Value,
) -> JsResult<Value> {
    let object = rt.to_object(call.argument(0))?;
    let array = crate::array::with_capacity(rt, object.shape().fields().len() as u64)?;
    if let Some(fields) = object.plain_fields() {
        for field in fields {
            let value = rt.field_value(object, field);
            let item = item(rt, field.name.into(), value);
            rt.push(array, item);
        }
        return Ok(array.into());
    }
    for &key in rt.own_keys(object)?.iter().filter(|key| !key.is_symbol()) {
        if let Some(value) = enumerable_value(rt, object, key)? {
            let item = item(rt, key, value);
            rt.push(array, item);
        }
    }
    Ok(array.into())
}

/// The key and value in one item of an iterable of entries.
pub fn unpack_entry(rt: &mut Runtime, entry: Value) -> JsResult<(Value, Value)> {
    let Some(entry) = entry.as_object() else {
        return Err(rt.type_error(format!("Iterator value {} is not an entry object", describe_value(entry))));
    };
    Ok((element(rt, entry, 0)?, element(rt, entry, 1)?))
}

fn from_entries(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = rt.new_object();
    iterate(rt, call.argument(0), |rt, entry| {
        let (key, value) = unpack_entry(rt, entry)?;
        let key = rt.to_key(key)?;
        rt.create_data_property(object, key, value)
    })?;
    Ok(object.into())
}

/// Gives `add` each item of the first argument, after the group that the second argument names for it.
pub fn for_each_grouped(
    rt: &mut Runtime,
    call: &Call,
    mut add: impl FnMut(&mut Runtime, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    let callback = rt.require_callable(call.argument(1))?.value();
    let mut index = 0;
    iterate(rt, call.argument(0), |rt, item| {
        let position = crate::support::integer(rt, index);
        index += 1;
        let group = rt.call(callback, Value::undefined(), &[item, position])?;
        add(rt, group, item)
    })
}

fn group_by(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let groups = rt.new_instance(InstanceType::Object, Value::null());
    for_each_grouped(rt, call, |rt, group, item| {
        let key = rt.to_key(group)?;
        let members = rt.get(groups, key)?.as_object().unwrap_or_else(|| rt.new_array(&[]));
        rt.push(members, item);
        rt.create_data_property(groups, key, members.into())
    })?;
    Ok(groups.into())
}

fn restrict(rt: &mut Runtime, call: &Call, integrity: Integrity) -> JsResult<Value> {
    call.argument(0).as_object().map(|object| rt.restrict(object, integrity)).transpose()?;
    Ok(call.argument(0))
}

fn is_restricted(rt: &mut Runtime, call: &Call, integrity: Integrity) -> JsResult<Value> {
    let Some(object) = call.argument(0).as_object() else { return Ok(true.into()) };
    if object.shape().is_extensible() {
        return Ok(false.into());
    }
    let is_done = |property: Property| integrity.restrict(property.attributes) == property.attributes;
    Ok(rt.own_keys(object)?.iter().all(|&key| rt.own_property(object, key).is_none_or(is_done)).into())
}

pub fn to_string(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    use InstanceType::*;
    let mut text = StringBuilder::default();
    text.push_str("[object ");
    let object = (!call.this.is_nullish()).then(|| rt.to_object(call.this)).transpose()?;
    let tag = object.map(|object| rt.get(object, rt.symbols.to_string_tag)).transpose()?;
    match tag.and_then(Value::as_string) {
        Some(tag) => text.push_string(tag),
        None => text.push_str(match object.map_or(call.this.instance_type(), JsObject::instance_type) {
            Undefined => "Undefined",
            Null => "Null",
            Array => "Array",
            Arguments => "Arguments",
            Function => "Function",
            Error => "Error",
            BooleanWrapper => "Boolean",
            NumberWrapper => "Number",
            StringWrapper => "String",
            Date => "Date",
            RegExp => "RegExp",
            _ => "Object",
        }),
    }
    text.push_str("]");
    text.finish(rt).map(Value::from)
}
