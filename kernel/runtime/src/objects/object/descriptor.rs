//! Property descriptors, and the objects in which scripts give and get them: `{value: 1, writable: true}`.

use super::Property;
use crate::Runtime;
use crate::heap::{Trace, Value};
use crate::objects::{Attributes, JsObject, JsResult, Name, describe_value};

/// What `Object.defineProperty` takes: any part may be left out.
#[derive(Clone, Copy, Debug, Default, Trace)]
pub struct Descriptor {
    /// What a data property is to hold.
    pub value: Option<Value>,
    /// The getter, or `undefined` for none.
    pub get: Option<Value>,
    /// The setter, or `undefined` for none.
    pub set: Option<Value>,
    /// Whether it may be assigned.
    pub writable: Option<bool>,
    /// Whether listings are to show it.
    pub enumerable: Option<bool>,
    /// Whether it may be deleted or redefined.
    pub configurable: Option<bool>,
}

impl Descriptor {
    /// A data property with nothing left out.
    pub fn data(value: Value, attributes: Attributes) -> Descriptor {
        Descriptor {
            value: Some(value),
            writable: Some(attributes.has(Attributes::WRITABLE)),
            enumerable: Some(attributes.has(Attributes::ENUMERABLE)),
            configurable: Some(attributes.has(Attributes::CONFIGURABLE)),
            ..Descriptor::default()
        }
    }

    /// All that there is to say of a property.
    pub fn of(property: Property) -> Descriptor {
        let data = Descriptor::data(property.value, property.attributes);
        match property.accessors() {
            Some((get, set)) => {
                Descriptor { value: None, writable: None, get: Some(get), set: Some(set), ..data }
            }
            None => data,
        }
    }

    /// Whether it mentions a getter or a setter.
    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    /// Whether it mentions a value or `writable`.
    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }
}

impl Runtime {
    /// Reads a descriptor from an object, which may have getters or be a proxy.
    pub fn to_descriptor(&mut self, value: Value) -> JsResult<Descriptor> {
        let Some(object) = value.as_object() else {
            return Err(
                self.type_error(format!("Property description must be an object: {}", describe_value(value)))
            );
        };
        let field = |rt: &mut Runtime, name: Name| {
            rt.has_property(object, name)?.then(|| rt.get(object, name)).transpose()
        };
        let function = |rt: &mut Runtime, name: Name, role: &str| match field(rt, name)? {
            Some(value) if !value.is_callable() && !value.is_undefined() => {
                Err(rt.type_error(format!("{role} must be a function: {}", describe_value(value))))
            }
            value => Ok(value),
        };
        let descriptor = Descriptor {
            enumerable: field(self, self.names.enumerable)?.map(Value::to_boolean),
            configurable: field(self, self.names.configurable)?.map(Value::to_boolean),
            value: field(self, self.names.value)?,
            writable: field(self, self.names.writable)?.map(Value::to_boolean),
            get: function(self, self.names.get, "Getter")?,
            set: function(self, self.names.set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(self.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// A new object with the parts that the descriptor has.
    pub fn descriptor_object(&mut self, descriptor: &Descriptor) -> JsObject {
        let object = self.new_object();
        let names = &self.names;
        let parts = [
            (names.value, descriptor.value),
            (names.writable, descriptor.writable.map(Value::boolean)),
            (names.get, descriptor.get),
            (names.set, descriptor.set),
            (names.enumerable, descriptor.enumerable.map(Value::boolean)),
            (names.configurable, descriptor.configurable.map(Value::boolean)),
        ];
        for (name, value) in parts.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            self.define_value(object, name, value, Attributes::DEFAULT);
        }
        object
    }
}
