//! What a value may be in the language.

use std::fmt;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

/// The kinds of value that something may be. Combine them with `|`, `&` and `-`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Types(u16);

bitflags! {
    impl Types: u16 {
        /// The empty set.
        const NONE = 0;
        /// A small integer.
        const SMI = 1;
        /// A boxed double, which may well hold an integer.
        const HEAP_NUMBER = 1 << 1;
        /// A string.
        const STRING = 1 << 2;
        /// A symbol.
        const SYMBOL = 1 << 3;
        /// `true` or `false`.
        const BOOLEAN = 1 << 4;
        /// `undefined`.
        const UNDEFINED = 1 << 5;
        /// `null`.
        const NULL = 1 << 6;
        /// The marker of a missing element, or of a binding in its dead zone.
        const HOLE = 1 << 7;
        /// An object that can be called.
        const FUNCTION = 1 << 8;
        /// An array.
        const ARRAY = 1 << 9;
        /// Any other object of the language.
        const OTHER_OBJECT = 1 << 10;
        /// Something that programs never see, such as a context or a backing store.
        const INTERNAL = 1 << 11;
        /// A BigInt.
        const BIGINT = 1 << 12;
        /// A Smi or a heap number.
        const NUMBER = Self::SMI.0 | Self::HEAP_NUMBER.0;
        /// `undefined` or `null`.
        const NULLISH = Self::UNDEFINED.0 | Self::NULL.0;
        /// Any object of the language, functions included.
        const OBJECT = Self::FUNCTION.0 | Self::ARRAY.0 | Self::OTHER_OBJECT.0;
        /// Anything but a Smi.
        const HEAP_OBJECT = Self::ANY.0 & !Self::SMI.0;
        /// Anything at all.
        const ANY = (1 << 13) - 1;
    }
}

impl Types {
    /// Wider sets come first, so that printing prefers them.
    pub(crate) const NAMES: [(Types, &str); 19] = [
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
        (Types::BIGINT, "bigint"),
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
                left -= types;
            }
        }
        if names.is_empty() { out.write_str("none") } else { out.write_str(&names.join("|")) }
    }
}
