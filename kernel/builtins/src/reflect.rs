//! `Reflect`, which has a function for each internal method of an object, and `Proxy`, which has a trap for each.
//!
//! Unlike their namesakes in `Object`, these convert no target, and answer `false` where those would throw.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Attributes, Call, JsObject, JsResult, PropertyKey, describe_value};

use crate::define::{Holder, qualified_name};
use crate::function::with_arguments_in;
use crate::object::{array_of_keys, own_descriptor, require_prototype};
use crate::support::require_new;

pub fn install(rt: &mut Runtime) {
    Holder::namespace(rt, "Reflect").methods(&[
        ("defineProperty", 3, |rt, call| {
            let (target, key) = target_and_key(rt, call)?;
            let descriptor = rt.to_descriptor(call.argument(2))?;
            rt.define_property(target, key, descriptor).map(Value::from)
        }),
        ("deleteProperty", 2, |rt, call| {
            target_and_key(rt, call)
                .and_then(|(target, key)| rt.delete_property(target, key))
                .map(Value::from)
        }),
        ("apply", 3, |rt, call| {
            let function = rt.require_callable(call.argument(0))?;
            with_arguments_in(rt, call.argument(2), &|rt, arguments| {
                rt.call(function, call.argument(1), arguments)
            })
        }),
        ("construct", 2, construct),
        ("get", 2, |rt, call| {
            let (target, key) = target_and_key(rt, call)?;
            rt.get_with_receiver(target.value(), key, argument_or_target(call, 2))
        }),
        ("getOwnPropertyDescriptor", 2, |rt, call| {
            target_and_key(rt, call).and_then(|(target, key)| own_descriptor(rt, target, key))
        }),
        ("getPrototypeOf", 1, |rt, call| target(rt, call).and_then(|target| rt.prototype_of(target))),
        ("has", 2, |rt, call| {
            target_and_key(rt, call).and_then(|(target, key)| rt.has_property(target, key)).map(Value::from)
        }),
        ("isExtensible", 1, |rt, call| target(rt, call).and_then(|it| rt.is_extensible(it)).map(Value::from)),
        ("ownKeys", 1, |rt, call| {
            let keys = target(rt, call).and_then(|target| rt.own_keys(target))?;
            array_of_keys(rt, &keys)
        }),
        ("preventExtensions", 1, |rt, call| {
            target(rt, call).and_then(|target| rt.prevent_extensions(target)).map(Value::from)
        }),
        ("set", 3, |rt, call| {
            let (target, key) = target_and_key(rt, call)?;
            rt.set_with_receiver(target, key, call.argument(2), argument_or_target(call, 3)).map(Value::from)
        }),
        ("setPrototypeOf", 2, |rt, call| {
            let target = target(rt, call)?;
            require_prototype(rt, call.argument(1))?;
            rt.set_prototype(target, call.argument(1)).map(Value::from)
        }),
    ]);

    let constructor = rt.new_native_factory("Proxy", 2, |rt, call| {
        require_new(rt, call)?;
        new_proxy(rt, call).map(Value::from)
    });
    Holder::new(rt, constructor.object(), "Proxy").methods(&[("revocable", 2, revocable)]);
    Holder::global(rt).value("Proxy", constructor);
}

fn target(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    call.argument(0)
        .as_object()
        .ok_or_else(|| rt.type_error(format!("{} called on non-object", qualified_name(call))))
}

fn target_and_key(rt: &mut Runtime, call: &Call) -> JsResult<(JsObject, PropertyKey)> {
    Ok((target(rt, call)?, rt.to_key(call.argument(1))?))
}

/// A receiver or a `new.target`: `undefined` counts as given.
fn argument_or_target(call: &Call, index: usize) -> Value {
    call.arguments.get(index).copied().unwrap_or(call.argument(0))
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (class, new_target) = (call.argument(0), argument_or_target(call, 2));
    if let Some(wrong) = [class, new_target].into_iter().find(|value| !value.is_constructor()) {
        return Err(rt.type_error(format!("{} is not a constructor", describe_value(wrong))));
    }
    with_arguments_in(rt, call.argument(1), &|rt, arguments| rt.construct(class, arguments, new_target))
}

fn new_proxy(rt: &mut Runtime, call: &Call) -> JsResult<JsObject> {
    match call.argument(0).as_object().zip(call.argument(1).as_object()) {
        Some((target, handler)) => Ok(rt.new_proxy(target, handler)),
        None => Err(rt.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}

fn revocable(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let proxy = new_proxy(rt, call)?;
    let revoke = rt.new_native_function_with("", 0, proxy.value(), |_, call| {
        call.callee.context().as_object().into_iter().for_each(JsObject::revoke);
        Ok(Value::undefined())
    });
    let result = rt.new_object();
    Holder::new(rt, result, "").value_with("proxy", proxy, Attributes::DEFAULT).value_with(
        "revoke",
        revoke,
        Attributes::DEFAULT,
    );
    Ok(result.into())
}
