//! `WeakRef` and `FinalizationRegistry`. The runtime decides when a target dies.

use runtime::Runtime;
use runtime::heap::{Gc, HeapStruct, InstanceType, Value};
use runtime::jobs::Registry;
use runtime::objects::{Call, JsResult, Prototype, describe_value};

use crate::define::Class;
use crate::support::{incompatible_receiver, new_instance, optional, require_new};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "WeakRef", 1, construct_reference, Prototype::WeakRef);
    class.members(rt).tag(class.name).methods(&[("deref", 0, |rt, call| {
        this_state(rt, call, InstanceType::WeakRef).map(|cell| rt.keep_target(cell))
    })]);

    let class =
        Class::define(rt, "FinalizationRegistry", 1, construct_registry, Prototype::FinalizationRegistry);
    class.members(rt).tag(class.name).methods(&[
        ("register", 2, register),
        ("unregister", 1, |rt, call| {
            let registry = this_state::<Registry>(rt, call, InstanceType::FinalizationRegistry)?;
            Ok(registry.unregister(require_mortal(rt, call.argument(0), "as unregister token")?).into())
        }),
    ]);
}

/// A value that can die: an object, or a symbol that cannot be had again by its name.
pub fn require_mortal(rt: &mut Runtime, value: Value, role: &str) -> JsResult<Value> {
    if !value.is_object() && value.as_symbol().is_none_or(|symbol| crate::symbol::is_registered(rt, symbol)) {
        return Err(rt.type_error(format!("Invalid value used {role}: {}", describe_value(value))));
    }
    Ok(value)
}

fn this_state<T: HeapStruct>(rt: &mut Runtime, call: &Call, instance_type: InstanceType) -> JsResult<Gc<T>> {
    let state = call.this.as_instance_of(instance_type).and_then(|object| object.internal(0).as_native());
    state.ok_or_else(|| incompatible_receiver(rt, call))
}

fn construct_reference(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let target = require_mortal(rt, call.argument(0), "as target of a WeakRef")?;
    let reference = new_instance(rt, call, InstanceType::WeakRef, Prototype::WeakRef)?;
    let cell = rt.new_weak_cell(target);
    rt.keep_target(cell);
    reference.set_internal(0, cell.value());
    Ok(reference.into())
}

fn construct_registry(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    let cleanup = rt.require_callable(call.argument(0))?;
    let registry =
        new_instance(rt, call, InstanceType::FinalizationRegistry, Prototype::FinalizationRegistry)?;
    registry.set_internal(0, rt.new_registry(cleanup).value());
    Ok(registry.into())
}

fn register(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let registry = this_state(rt, call, InstanceType::FinalizationRegistry)?;
    let (target, held) = (require_mortal(rt, call.argument(0), "as target to register")?, call.argument(1));
    if target == held {
        return Err(rt.type_error("The held value must not be the target, which it would keep alive"));
    }
    let token = optional(call.argument(2))
        .map(|token| require_mortal(rt, token, "as unregister token"))
        .transpose()?;
    rt.register_target(registry, target, held, token);
    Ok(Value::undefined())
}
