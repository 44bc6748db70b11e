//! Variables that are properties: of the object of a `with`, or of the one that holds a sloppy `eval`'s `var`s.
//!
//! A getter or a trap may remove the property between finding it and using it, so each use looks again.

use syntax::ast::StoreMode;

use crate::Runtime;
use crate::heap::{InstanceType, Value};
use crate::objects::{Attributes, JsObject, JsResult, Name};

/// `[Symbol.unscopables]` lists the properties that are no variables. It keeps `with (array) keys` meaning what it
/// did before arrays had that method.
pub(super) fn has_binding(rt: &mut Runtime, object: JsObject, name: Name) -> JsResult<bool> {
    if !rt.has_property(object, name)? {
        return Ok(false);
    }
    let unscopables = rt.get(object, rt.symbols.unscopables)?;
    Ok(!(unscopables.is_object() && rt.get(unscopables, name)?.to_boolean()))
}

pub(super) fn get_binding(
    rt: &mut Runtime,
    object: JsObject,
    name: Name,
    is_strict: bool,
) -> JsResult<Value> {
    match rt.has_property(object, name)? {
        true => rt.get(object, name),
        false if is_strict => Err(rt.not_defined_error(name)),
        false => Ok(Value::undefined()),
    }
}

pub(super) fn set_binding(
    rt: &mut Runtime,
    object: JsObject,
    name: Name,
    value: Value,
    is_strict: bool,
) -> JsResult<()> {
    if !rt.has_property(object, name)? && is_strict {
        return Err(rt.not_defined_error(name));
    }
    let mode = if is_strict { StoreMode::Strict } else { StoreMode::Sloppy };
    rt.store(object.value(), name.into(), value, mode, false)
}

pub(super) fn declare_variable(rt: &mut Runtime, variables: Value, name: Name) -> JsObject {
    let variables =
        variables.as_object().unwrap_or_else(|| rt.new_instance(InstanceType::Object, Value::null()));
    if variables.peek(name).is_none() {
        rt.define_value(variables, name, Value::undefined(), Attributes::DEFAULT);
    }
    variables
}
