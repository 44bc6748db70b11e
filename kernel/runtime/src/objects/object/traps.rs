//! A proxy's internal methods. Each has the same three steps:
//!
//! 1. Ask the handler for the *trap*. If there is none, put the same question to the target.
//! 2. Call the trap.
//! 3. Check the answer against the target. A trap may say what it likes, except about what the language promises can
//!    never change: a property that is not configurable, and an object that is not extensible.
//!
//! ```text
//! const target = Object.freeze({x: 1});
//! new Proxy(target, {get: () => 2}).y      2
//! new Proxy(target, {get: () => 2}).x      TypeError, for x is known to stay 1
//! ```

use std::fmt::Display;

use rustc_hash::FxHashSet;

use super::{Descriptor, Property};
use crate::Runtime;
use crate::heap::{RootedVec, Value};
use crate::objects::{Attributes, JsObject, JsResult, PropertyKey, Thrown, describe_in_error};

/// What a handler has for one internal method. The target is kept here, since the trap may revoke the proxy.
#[derive(Clone, Copy)]
struct Trap {
    name: &'static str,
    target: JsObject,
    handler: JsObject,
    function: Option<Value>,
}

impl Trap {
    /// It is inlined because a browser counts only those checks of the stack that are in frames still under way.
    #[inline(always)]
    fn of(rt: &mut Runtime, proxy: JsObject, name: &'static str) -> JsResult<Trap> {
        // A target, or a handler, may be a proxy in turn.
        rt.check_stack()?;
        let (target, handler) = proxy.proxy_parts().ok_or_else(|| rt.revoked_error(name))?;
        let key = rt.name(name);
        Ok(Trap { name, target, handler, function: rt.get_method(handler.value(), key)? })
    }

    /// Calls it with the target and up to three more arguments. `None` if the handler has no such trap.
    fn call(self, rt: &mut Runtime, rest: &[Value]) -> JsResult<Option<Value>> {
        let mut arguments = [self.target.value(); 4];
        arguments[1..=rest.len()].copy_from_slice(rest);
        let call = |function| rt.call(function, self.handler.value(), &arguments[..=rest.len()]);
        self.function.map(call).transpose()
    }

    /// The error for an answer that the target belies.
    fn broke(self, rt: &mut Runtime, what: impl Display) -> Thrown {
        rt.type_error(format!("'{}' on proxy: {what}", self.name))
    }
}

fn is_fixed(property: &Property) -> bool {
    !property.attributes.has(Attributes::CONFIGURABLE)
}

fn is_writable(property: &Property) -> bool {
    property.attributes.has(Attributes::WRITABLE)
}

impl Runtime {
    pub(crate) fn revoked_error(&mut self, operation: &str) -> Thrown {
        self.type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
    }

    /// The error for a trap that has said no, where the caller will not take that for an answer.
    pub fn refused_by_trap(&mut self, trap: &str, key: Option<PropertyKey>) -> Thrown {
        let subject = key.map_or(String::new(), |key| format!(" for property '{key}'"));
        self.type_error(format!("'{trap}' on proxy: trap returned falsish{subject}"))
    }

    pub(super) fn proxy_prototype(&mut self, proxy: JsObject) -> JsResult<Value> {
        let trap = Trap::of(self, proxy, "getPrototypeOf")?;
        let Some(prototype) = trap.call(self, &[])? else { return self.prototype_of(trap.target) };
        if !prototype.is_object() && !prototype.is_null() {
            return Err(trap.broke(self, "trap returned neither object nor null"));
        }
        if !self.is_extensible(trap.target)? && self.prototype_of(trap.target)? != prototype {
            let what = "proxy target is non-extensible but the trap did not return its actual prototype";
            return Err(trap.broke(self, what));
        }
        Ok(prototype)
    }

    pub(super) fn proxy_set_prototype(&mut self, proxy: JsObject, prototype: Value) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "setPrototypeOf")?;
        let Some(answer) = trap.call(self, &[prototype])? else {
            return self.set_prototype(trap.target, prototype);
        };
        if answer.to_boolean()
            && !self.is_extensible(trap.target)?
            && self.prototype_of(trap.target)? != prototype
        {
            let what = "trap returned truish for setting a new prototype on the non-extensible proxy target";
            return Err(trap.broke(self, what));
        }
        Ok(answer.to_boolean())
    }

    pub(super) fn proxy_is_extensible(&mut self, proxy: JsObject) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "isExtensible")?;
        let answer = trap.call(self, &[])?;
        let truth = self.is_extensible(trap.target)?;
        if answer.is_some_and(|answer| answer.to_boolean() != truth) {
            let what =
                format!("trap result does not reflect extensibility of proxy target (which is '{truth}')");
            return Err(trap.broke(self, what));
        }
        Ok(truth)
    }

    pub(super) fn proxy_prevent_extensions(&mut self, proxy: JsObject) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "preventExtensions")?;
        let Some(answer) = trap.call(self, &[])? else { return self.prevent_extensions(trap.target) };
        if answer.to_boolean() && self.is_extensible(trap.target)? {
            return Err(trap.broke(self, "trap returned truish but the proxy target is extensible"));
        }
        Ok(answer.to_boolean())
    }

    pub(super) fn proxy_own_property(
        &mut self,
        proxy: JsObject,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let trap = Trap::of(self, proxy, "getOwnPropertyDescriptor")?;
        let name = key.to_value(&mut self.heap);
        let Some(answer) = trap.call(self, &[name])? else { return self.own_property(trap.target, key) };
        if answer.is_undefined() {
            return self.check_may_be_absent(trap, key, "undefined").map(|()| None);
        } else if !answer.is_object() {
            let what = format!("trap returned neither object nor undefined for property '{key}'");
            return Err(trap.broke(self, what));
        }
        let actual = self.own_property(trap.target, key)?;
        let is_extensible = self.is_extensible(trap.target)?;
        let descriptor = self.to_descriptor(answer)?;
        let claimed =
            self.redefined(Property { value: Value::undefined(), attributes: Attributes::NONE }, &descriptor);
        self.check_descriptor(trap, key, &Descriptor::of(claimed), actual, is_extensible)?;
        Ok(Some(claimed))
    }

    pub(super) fn proxy_define(
        &mut self,
        proxy: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "defineProperty")?;
        let arguments = [key.to_value(&mut self.heap), self.descriptor_object(&new).value()];
        let Some(answer) = trap.call(self, &arguments)? else {
            return self.define_property(trap.target, key, new);
        };
        if answer.to_boolean() {
            let actual = self.own_property(trap.target, key)?;
            let is_extensible = self.is_extensible(trap.target)?;
            self.check_descriptor(trap, key, &new, actual, is_extensible)?;
        }
        Ok(answer.to_boolean())
    }

    /// A trap has reported a descriptor, or has accepted one. The target must be able to have such a property.
    fn check_descriptor(
        &mut self,
        trap: Trap,
        key: PropertyKey,
        claimed: &Descriptor,
        actual: Option<Property>,
        is_extensible: bool,
    ) -> JsResult<()> {
        let fault = match actual.filter(is_fixed) {
            None if actual.is_none() && !is_extensible => "does not exist in the non-extensible proxy target",
            None if claimed.configurable == Some(false) => {
                "is not configurable, but in the proxy target it is either non-existent or configurable"
            }
            Some(actual) if !self.may_redefine(actual, claimed) => {
                "is incompatible with the existing property in the proxy target"
            }
            Some(actual) if is_writable(&actual) && claimed.writable == Some(false) => {
                "is neither configurable nor writable, but in the proxy target it is writable"
            }
            _ => return Ok(()),
        };
        Err(trap.broke(self, format!("trap vouched for a property '{key}' that {fault}")))
    }

    /// A trap has said, by giving `answer`, that there is no such property or that it is gone.
    fn check_may_be_absent(&mut self, trap: Trap, key: PropertyKey, answer: &str) -> JsResult<()> {
        let fault = match self.own_property(trap.target, key)? {
            Some(actual) if is_fixed(&actual) => "which is non-configurable in the proxy target",
            Some(_) if !self.is_extensible(trap.target)? => "which exists in the non-extensible proxy target",
            _ => return Ok(()),
        };
        Err(trap.broke(self, format!("trap returned {answer} for property '{key}' {fault}")))
    }

    pub(super) fn proxy_has(&mut self, proxy: JsObject, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "has")?;
        let name = key.to_value(&mut self.heap);
        let Some(answer) = trap.call(self, &[name])? else { return self.has_property(trap.target, key) };
        if !answer.to_boolean() {
            self.check_may_be_absent(trap, key, "falsish")?;
        }
        Ok(answer.to_boolean())
    }

    pub(super) fn proxy_delete(&mut self, proxy: JsObject, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "deleteProperty")?;
        let name = key.to_value(&mut self.heap);
        let Some(answer) = trap.call(self, &[name])? else { return self.delete_property(trap.target, key) };
        if answer.to_boolean() {
            self.check_may_be_absent(trap, key, "truish")?;
        }
        Ok(answer.to_boolean())
    }

    pub(super) fn proxy_get(
        &mut self,
        proxy: JsObject,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        let trap = Trap::of(self, proxy, "get")?;
        let name = key.to_value(&mut self.heap);
        let Some(value) = trap.call(self, &[name, receiver])? else {
            return self.get_with_receiver(trap.target.value(), key, receiver);
        };
        let Some(actual) = self.own_property(trap.target, key)?.filter(is_fixed) else { return Ok(value) };
        let expected = match actual.accessors() {
            Some((getter, _)) => getter.is_undefined().then_some(getter),
            None => (!is_writable(&actual)).then_some(actual.value),
        };
        let Some(expected) = expected.filter(|&it| !self.heap.same_value(it, value)) else {
            return Ok(value);
        };
        let (expected, value) = (describe_in_error(expected), describe_in_error(value));
        Err(trap.broke(
            self,
            format!(
                "property '{key}' can never change in the proxy target, but the proxy did not return its actual \
                 value (expected '{expected}' but got '{value}')"
            ),
        ))
    }

    pub(super) fn proxy_set(
        &mut self,
        proxy: JsObject,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let trap = Trap::of(self, proxy, "set")?;
        let name = key.to_value(&mut self.heap);
        let Some(answer) = trap.call(self, &[name, value, receiver])? else {
            return self.set_with_receiver(trap.target, key, value, receiver);
        };
        if !answer.to_boolean() {
            return Ok(false);
        }
        let Some(actual) = self.own_property(trap.target, key)?.filter(is_fixed) else { return Ok(true) };
        let kind = match actual.accessors() {
            Some((_, setter)) if setter.is_undefined() => "accessor property without a setter",
            None if !is_writable(&actual) && !self.heap.same_value(actual.value, value) => {
                "and non-writable data property with a different value"
            }
            _ => return Ok(true),
        };
        let what = format!("property '{key}' which exists in the proxy target as a non-configurable {kind}");
        Err(trap.broke(self, format!("trap returned truish for {what}")))
    }

    pub(super) fn proxy_own_keys(&mut self, proxy: JsObject) -> JsResult<RootedVec<PropertyKey>> {
        let trap = Trap::of(self, proxy, "ownKeys")?;
        let Some(list) = trap.call(self, &[])? else { return self.own_keys(trap.target) };
        let keys = self.keys_in_list(list)?;
        let mut unmatched = FxHashSet::default();
        if let Some(key) = keys.iter().find(|&&key| !unmatched.insert(key)) {
            return Err(trap.broke(self, format!("trap returned duplicate entries ('{key}')")));
        }
        let is_extensible = self.is_extensible(trap.target)?;
        let mut required = RootedVec::default();
        for key in self.own_keys(trap.target)? {
            if self.own_property(trap.target, key)?.is_some_and(|it| is_fixed(&it)) || !is_extensible {
                required.push(key);
            }
        }
        if let Some(key) = required.iter().find(|key| !unmatched.remove(*key)) {
            return Err(trap.broke(self, format!("trap result did not include '{key}'")));
        }
        if !is_extensible && !unmatched.is_empty() {
            return Err(trap.broke(self, "trap returned extra keys but proxy target is non-extensible"));
        }
        Ok(keys)
    }

    fn keys_in_list(&mut self, list: Value) -> JsResult<RootedVec<PropertyKey>> {
        let list = list
            .as_object()
            .ok_or_else(|| self.type_error("CreateListFromArrayLike called on non-object"))?;
        let mut keys = RootedVec::default();
        for index in 0..self.length_of(list)? {
            self.poll()?;
            self.reserve(keys.len() * size_of::<PropertyKey>())?;
            let index = self.key_of_index(index);
            let item = self.get(list, index)?;
            if !item.is_string() && item.as_symbol().is_none() {
                return Err(
                    self.type_error(format!("{} is not a valid property name", describe_in_error(item)))
                );
            }
            let key = self.to_key(item)?;
            keys.push(key);
        }
        Ok(keys)
    }

    pub(super) fn proxy_apply(
        &mut self,
        proxy: JsObject,
        this: Value,
        arguments: &[Value],
    ) -> JsResult<Value> {
        let trap = Trap::of(self, proxy, "apply")?;
        let list = trap.function.map_or(Value::undefined(), |_| self.new_array(arguments).value());
        trap.call(self, &[this, list])?.map_or_else(|| self.call(trap.target, this, arguments), Ok)
    }

    pub(super) fn proxy_construct(
        &mut self,
        proxy: JsObject,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult<Value> {
        let trap = Trap::of(self, proxy, "construct")?;
        let list = trap.function.map_or(Value::undefined(), |_| self.new_array(arguments).value());
        match trap.call(self, &[list, new_target])? {
            None => self.construct(trap.target.value(), arguments, new_target),
            Some(result) if result.is_object() => Ok(result),
            Some(_) => Err(self.type_error("proxy [[Construct]] must return an object")),
        }
    }
}
