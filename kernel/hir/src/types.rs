//! How a value is held in the machine, and what it may be in the language.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::set::bit_set;

/// How a value is held in the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Representation {
    /// There is no value, or inference has not chosen yet.
    #[default]
    None,
    /// An untagged signed integer. Every one fits in a Smi.
    Int32,
    /// An untagged unsigned integer, as `>>>` makes.
    Uint32,
    /// An unboxed double.
    Double,
    /// A Smi or a pointer into the heap.
    Tagged,
    /// A raw address.
    External,
}

impl Representation {
    /// The narrowest representation that holds every value of both.
    pub fn join(self, other: Representation) -> Representation {
        use Representation::*;
        match (self, other) {
            (None, only) | (only, None) => only,
            _ if self == other => self,
            (Int32 | Uint32 | Double, Int32 | Uint32 | Double) => Double,
            _ => Tagged,
        }
    }

    /// Whether it is `Int32`, `Uint32` or `Double`.
    pub fn is_number(self) -> bool {
        matches!(self, Representation::Int32 | Representation::Uint32 | Representation::Double)
    }

    /// Whether it can hold `number` exactly. No integer holds -0.
    pub fn holds(self, number: f64) -> bool {
        match self {
            Representation::Int32 => f64::from(number as i32).to_bits() == number.to_bits(),
            Representation::Uint32 => f64::from(number as u32).to_bits() == number.to_bits(),
            Representation::Double | Representation::Tagged => true,
            Representation::None | Representation::External => false,
        }
    }

    /// The letter that V8's traces put before a value's number.
    pub fn letter(self) -> char {
        match self {
            Representation::None => 'v',
            Representation::Int32 => 'i',
            Representation::Uint32 => 'u',
            Representation::Double => 'd',
            Representation::Tagged => 't',
            Representation::External => 'x',
        }
    }
}

impl fmt::Display for Representation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

bit_set! {
    /// The kinds of value that something may be. Combine them with `|`, `&` and `-`.
    Types(u16) {
        /// A small integer.
        SMI = 1;
        /// A boxed double, which may well hold an integer.
        HEAP_NUMBER = 1 << 1;
        /// A string.
        STRING = 1 << 2;
        /// A symbol.
        SYMBOL = 1 << 3;
        /// `true` or `false`.
        BOOLEAN = 1 << 4;
        /// `undefined`.
        UNDEFINED = 1 << 5;
        /// `null`.
        NULL = 1 << 6;
        /// The marker of a missing element, or of a binding in its dead zone.
        HOLE = 1 << 7;
        /// An object that can be called.
        FUNCTION = 1 << 8;
        /// An array.
        ARRAY = 1 << 9;
        /// Any other object of the language.
        OTHER_OBJECT = 1 << 10;
        /// Something that programs never see, such as a context or a backing store.
        INTERNAL = 1 << 11;
        /// A Smi or a heap number.
        NUMBER = Self::SMI.0 | Self::HEAP_NUMBER.0;
        /// `undefined` or `null`.
        NULLISH = Self::UNDEFINED.0 | Self::NULL.0;
        /// Any object of the language, functions included.
        OBJECT = Self::FUNCTION.0 | Self::ARRAY.0 | Self::OTHER_OBJECT.0;
        /// Anything but a Smi.
        HEAP_OBJECT = Self::ANY.0 & !Self::SMI.0;
        /// Anything at all.
        ANY = (1 << 12) - 1;
    }
}

impl Types {
    /// Wider sets come first, so that printing prefers them.
    pub(crate) const NAMES: [(Types, &str); 18] = [
        (Types::ANY, "any"),
        (Types::HEAP_OBJECT, "heap-object"),
        (Types(Types::ANY.0 & !Types::HOLE.0), "not-hole"),
        (Types::NUMBER, "number"),
        (Types::OBJECT, "object"),
        (Types::NULLISH, "nullish"),
        (Types::SMI, "smi"),
        (Types::HEAP_NUMBER, "heap-number"),
        (Types::STRING, "string"),
        (Types::SYMBOL, "symbol"),
        (Types::BOOLEAN, "boolean"),
        (Types::UNDEFINED, "undefined"),
        (Types::NULL, "null"),
        (Types::HOLE, "hole"),
        (Types::FUNCTION, "function"),
        (Types::ARRAY, "array"),
        (Types::OTHER_OBJECT, "other-object"),
        (Types::INTERNAL, "internal"),
    ];
}

impl fmt::Display for Types {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut left = *self;
        let mut names = Vec::new();
        for (types, name) in Types::NAMES {
            if left.contains(types) {
                names.push(name);
                left = left - types;
            }
        }
        if names.is_empty() { out.write_str("none") } else { out.write_str(&names.join("|")) }
    }
}
