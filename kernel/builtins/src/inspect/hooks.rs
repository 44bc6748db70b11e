//! The code of its own that an object may have `console` run, as it may in Node: a getter for its tag or for an
//! error's text, and a method under `Symbol.for("nodejs.util.inspect.custom")`.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Attributes, JsObject, JsResult, Name, describe_value};

use super::{Inspector, inspect_for_console, own_data};
use crate::define::Holder;
use crate::library::Library;
use crate::support::text;

/// What a custom method gives for an object that may show `depth` more levels.
fn call_custom(rt: &mut Runtime, object: JsObject, symbol: Name, depth: i32) -> JsResult<Option<Value>> {
    if rt.ordinary_find_property(object, symbol.into()).is_none() {
        return Ok(None);
    }
    let method = rt.get(object, symbol)?;
    let class = own_data(object, rt.names.constructor).and_then(Value::as_function);
    // The method is meant for a prototype's instances.
    if !method.is_callable() || class.is_some_and(|class| class.peek_prototype() == Some(object.value())) {
        return Ok(None);
    }
    let options = rt.new_object();
    Holder::new(rt, options, "")
        .value_with("depth", Value::smi(depth), Attributes::DEFAULT)
        .value_with("colors", false, Attributes::DEFAULT)
        .methods(&[("stylize", 2, |_, call| Ok(call.argument(0)))]);
    let inspect = rt.new_native_function("inspect", 2, |rt, call| {
        let style = crate::console::chosen_style(rt, call.argument(1))?;
        inspect_for_console(rt, call.argument(0), style).and_then(|shown| text(rt, &shown))
    });
    let result = rt.call(method, object.value(), &[Value::smi(depth), options.into(), inspect.into()])?;
    Ok((result != object.value()).then_some(result))
}

impl Inspector<'_> {
    fn run(&mut self, hook: impl FnOnce(&mut Runtime) -> JsResult<Option<Value>>) -> Option<Value> {
        if !self.runs_hooks || self.thrown.is_some() {
            return None;
        }
        hook(self.rt).map_err(|thrown| self.thrown = Some(thrown)).ok()?
    }

    /// A property, own or not. Without hooks, one that has a getter counts as absent.
    pub(super) fn inherited(&mut self, object: JsObject, name: Name) -> Option<Value> {
        let (_, property) = self.rt.ordinary_find_property(object, name.into())?;
        if property.accessors().is_some() {
            self.run(|rt| rt.get(object, name).map(Some))
        } else {
            Some(property.value)
        }
    }

    /// What a value's custom method wants printed in its place.
    pub(super) fn stand_in(&mut self, value: Value) -> Option<Value> {
        let (object, depth) = (value.as_object()?, self.levels as i32 - 1 - self.open.len() as i32);
        self.run(|rt| {
            let description = rt.intern_str("nodejs.util.inspect.custom").value();
            let symbol = Library::of(rt).registered_symbols.borrow().get(&description).copied();
            symbol.map_or(Ok(None), |symbol| call_custom(rt, object, symbol.into(), depth))
        })
    }

    /// A custom method's text, which is neither quoted nor cut.
    pub(super) fn verbatim(&self, text: Value) -> String {
        let text = text.as_string().map_or_else(|| describe_value(text), |text| text.to_string());
        text.replace('\n', &format!("\n{:1$}", "", self.indentation))
    }
}
