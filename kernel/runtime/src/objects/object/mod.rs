//! JavaScript objects: where their properties are stored, and the language's operations on them.
//!
//! `named` and `elements` store and fetch without asking whether that is allowed. `protocol` and `define`
//! add the language's rules for ordinary objects, `traps` those for proxies, and `internal` is the way in for what scripts ask.

mod allocation_site;
mod array;
mod bulk;
mod define;
mod descriptor;
mod dictionary;
mod elements;
mod flat;
mod internal;
mod iteration;
mod named;
mod protocol;
mod proxy;
mod raw;
mod storage;
mod traps;
mod typed;

pub use allocation_site::AllocationSite;
pub use descriptor::Descriptor;
pub(crate) use dictionary::Dictionary;
pub(crate) use elements::SparseElements;
pub use proxy::Ascent;

use super::{Attributes, ElementsKind, JsObject};
use crate::Runtime;
use crate::heap::{InstanceType, Root, Trace, Value};

/// An own property.
#[derive(Clone, Copy, Debug, Trace)]
pub struct Property {
    /// For an accessor, its pair of functions.
    pub value: Value,
    /// What may be done to it.
    pub attributes: Attributes,
}

impl Property {
    /// What an assignment makes: writable, enumerable and configurable.
    #[inline]
    pub fn plain(value: Value) -> Property {
        Property { value, attributes: Attributes::DEFAULT }
    }

    /// The getter and setter, either of which may be `undefined`. `None` for a data property.
    #[inline]
    pub fn accessors(self) -> Option<(Value, Value)> {
        let pair = self.attributes.has(Attributes::ACCESSOR).then_some(self.value)?.as_fixed_array()?;
        Some((pair.get(0), pair.get(1)))
    }
}

impl JsObject {
    /// What kind of object it is.
    #[inline]
    pub fn instance_type(self) -> InstanceType {
        self.shape().instance_type
    }

    /// How its indexed properties are stored.
    #[inline]
    pub fn elements_kind(self) -> ElementsKind {
        self.shape().elements_kind
    }

    /// The prototype in its shape, unless that is `null`.
    #[inline]
    pub fn prototype(self) -> Option<JsObject> {
        self.shape().prototype.as_object()
    }

    /// This object, its prototype, and so on up. It stops at a proxy: [`Ascent`] goes on.
    #[inline]
    pub fn chain(self) -> impl Iterator<Item = JsObject> {
        std::iter::successors(Some(self), |object| object.prototype())
    }

    /// Whether it is itself an array, with a `length` that follows its elements.
    #[inline]
    pub fn is_array(self) -> bool {
        self.instance_type() == InstanceType::Array
    }
}

impl Runtime {
    /// `{}`
    pub fn new_object(&mut self) -> JsObject {
        self.heap.new_object_of_shape(self.root_shape(Root::ObjectShape))
    }

    /// An empty object of a type. The prototype is an object or `null`.
    pub fn new_instance(&mut self, instance_type: InstanceType, prototype: impl Into<Value>) -> JsObject {
        let shape = self.empty_shape(instance_type, prototype.into());
        self.heap.new_object_of_shape(shape)
    }

    /// The object that wraps a primitive.
    pub fn new_wrapper(&mut self, primitive: Value, prototype: JsObject) -> JsObject {
        let instance_type = match primitive.instance_type() {
            InstanceType::Boolean => InstanceType::BooleanWrapper,
            InstanceType::HeapNumber => InstanceType::NumberWrapper,
            InstanceType::Symbol => InstanceType::SymbolWrapper,
            InstanceType::BigInt => InstanceType::BigIntWrapper,
            _ => InstanceType::StringWrapper,
        };
        let wrapper = self.new_instance(instance_type, prototype);
        wrapper.set_internal(0, primitive);
        if let Some(string) = primitive.as_string() {
            self.define_value(
                wrapper,
                self.names.length,
                Value::smi(string.length() as i32),
                Attributes::NONE,
            );
        }
        wrapper
    }
}
