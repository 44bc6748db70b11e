//! Telling which of the language's types a value has.

use std::fmt;

use super::{JsBigInt, JsFunction, JsObject, JsString, JsSymbol, describe_value};
use crate::heap::{InstanceType, Value};

/// A value taken apart, for `match`.
#[derive(Clone, Copy, Debug)]
pub enum Unpacked {
    /// `undefined`
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A Smi or a heap number: scripts cannot tell which.
    Number(f64),
    /// An integer of any size.
    BigInt(JsBigInt),
    /// A string, flat or not.
    String(JsString),
    /// A symbol.
    Symbol(JsSymbol),
    /// Any object, arrays and functions included.
    Object(JsObject),
    /// The hole, or one of the engine's own cells. Scripts never see these.
    Internal,
}

impl Value {
    /// This value as a string, if it is one. Nothing is converted.
    #[inline]
    pub fn as_string(self) -> Option<JsString> {
        self.cast()
    }

    /// This value as a BigInt, if it is one.
    #[inline]
    pub fn as_bigint(self) -> Option<JsBigInt> {
        self.cast()
    }

    /// This value as a symbol, if it is one.
    #[inline]
    pub fn as_symbol(self) -> Option<JsSymbol> {
        self.cast()
    }

    /// This value as an object, if it is one. A primitive is not wrapped.
    #[inline]
    pub fn as_object(self) -> Option<JsObject> {
        self.cast()
    }

    /// This value as an object, if it is one of exactly that type.
    #[inline]
    pub fn as_instance_of(self, instance_type: InstanceType) -> Option<JsObject> {
        self.as_object().filter(|_| self.instance_type() == instance_type)
    }

    /// This value as a function, if it can be called.
    #[inline]
    pub fn as_function(self) -> Option<JsFunction> {
        self.cast()
    }

    /// Whether `new` may be used on it.
    #[inline]
    pub fn is_constructor(self) -> bool {
        self.as_function().is_some_and(|function| function.shared().is_constructor)
    }

    /// Its type in the language, with what it holds.
    #[inline]
    pub fn unpack(self) -> Unpacked {
        let unpacked = match self.instance_type() {
            InstanceType::Undefined => Some(Unpacked::Undefined),
            InstanceType::Null => Some(Unpacked::Null),
            InstanceType::Boolean => self.as_boolean().map(Unpacked::Boolean),
            InstanceType::HeapNumber => self.as_number().map(Unpacked::Number),
            InstanceType::BigInt => self.as_bigint().map(Unpacked::BigInt),
            InstanceType::Symbol => self.as_symbol().map(Unpacked::Symbol),
            other if other.is_string() => self.as_string().map(Unpacked::String),
            _ => self.as_object().map(Unpacked::Object),
        };
        unpacked.unwrap_or(Unpacked::Internal)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&describe_value(*self))
    }
}
