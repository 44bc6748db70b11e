//! What kind of thing a heap object is. The order lets generated code test a family with one comparison.

use super::{Trace, layout};

macro_rules! instance_types {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What kind of thing a cell is. Its shape has this.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Trace)]
        #[repr(u8)]
        pub enum InstanceType { $($(#[$doc])* $name,)* }

        const ALL: &[InstanceType] = &[$(InstanceType::$name),*];
    };
}

instance_types! {
    // Strings come first. Bit 0 is set in the two-byte ones.
    /// The only internalized string with its text, one byte a unit.
    InternalizedOneByteString,
    /// The same, two bytes a unit.
    InternalizedTwoByteString,
    /// Any other flat string whose units all fit in a byte.
    OneByteString,
    /// Any other flat string.
    TwoByteString,
    /// Two halves, or a slice, whose units all fit in a byte.
    OneByteRope,
    /// Any other rope or slice.
    TwoByteRope,
    /// A symbol or a private name.
    Symbol,
    /// An integer of any size.
    BigInt,
    /// A boxed double.
    HeapNumber,
    /// `true` or `false`.
    Boolean,
    /// `undefined`
    Undefined,
    /// `null`
    Null,
    // The engine's own.
    /// The hole, or a marker of an inline cache's state.
    Marker,
    /// A run of values.
    FixedArray,
    /// The captured variables of a scope.
    Context,
    /// A run of unboxed doubles.
    DoubleArray,
    /// The later part of a fixed array or a double array, which `shift` has left.
    ElementsWindow,
    /// The bytes of an `ArrayBuffer`.
    ByteArray,
    /// A Rust struct; see [`crate::heap::Gc`].
    Native,
    // Objects come last.
    /// An object with no internal slots: a literal, or an instance of a class.
    Object,
    /// An array, whose `length` follows its elements.
    Array,
    /// Everything callable, bound and built-in functions included.
    Function,
    /// A proxy that cannot be called. Its internal slot has the target and the handler.
    Proxy,
    /// An `arguments` object.
    Arguments,
    /// An error. Its internal slot has the calls that were under way.
    Error,
    /// Internal slot 0 is the primitive, in all five wrappers.
    BooleanWrapper,
    /// `new Number(1)`
    NumberWrapper,
    /// `new String("text")`, whose characters are its elements.
    StringWrapper,
    /// `Object(Symbol())`
    SymbolWrapper,
    /// `Object(1n)`
    BigIntWrapper,
    /// Its internal slot is the time value.
    Date,
    /// Its first internal slot is the compiled pattern.
    RegExp,
    /// Its internal slot is the hash table.
    Map,
    /// The same, with each key as its own value.
    Set,
    /// Its internal slot is a [`WeakTable`](super::WeakTable).
    WeakMap,
    /// The same, with `true` for each value.
    WeakSet,
    /// Internal slot 0 is a [`crate::heap::ByteArray`].
    ArrayBuffer,
    /// An `Int32Array` or its kin; the kind of its elements says which.
    TypedArray,
    /// Its internal slots are the buffer, the offset and the length.
    DataView,
    /// A suspended call of a generator function.
    Generator,
    /// What `array.values()` gives. Its state is in private fields, as in the next three.
    ArrayIterator,
    /// What walks the code points of a string.
    StringIterator,
    /// What `map.entries()` gives.
    MapIterator,
    /// What `set.values()` gives.
    SetIterator,
    /// What `matchAll` gives.
    RegExpStringIterator,
    /// What `iterator.map(f)` and its kin give. Its internal slot has its source and its progress.
    IteratorHelper,
    /// Its internal slot is a [`WeakCell`](crate::jobs::WeakCell).
    WeakRef,
    /// Its internal slot is a [`Registry`](crate::jobs::Registry).
    FinalizationRegistry,
    /// Its internal slots are its state, its result or its reactions, and whether anything has handled it.
    Promise,
    /// A call of an async generator function. Its internal slot has the saved frame and the requests.
    AsyncGenerator,
    /// The target behind a module's namespace. Its internal slot says where each export is.
    Module,
}

// A stub keeps a set of types in one word.
const _: () = assert!(ALL.len() <= u64::BITS as usize);

impl InstanceType {
    /// Up to here, strings with the same text are the same cell.
    pub const LAST_INTERNALIZED: InstanceType = InstanceType::InternalizedTwoByteString;
    /// Up to here, a string has its own units.
    pub const LAST_FLAT_STRING: InstanceType = InstanceType::TwoByteString;
    /// Up to here, a cell is a string.
    pub const LAST_STRING: InstanceType = InstanceType::TwoByteRope;
    /// From here on, a cell is an object.
    pub const FIRST_OBJECT: InstanceType = InstanceType::Object;
    /// Set in the type of a string whose units take two bytes.
    pub const TWO_BYTE_BIT: u8 = 1;

    pub(crate) const PRIMITIVES: &[InstanceType] = ALL.split_at(InstanceType::Marker as usize).0;
    /// The primitives and the engine's own: each of these has only one shape.
    pub(crate) const NOT_OBJECTS: &[InstanceType] = ALL.split_at(InstanceType::FIRST_OBJECT as usize).0;

    /// Whether it is any of the six kinds of string.
    #[inline]
    pub fn is_string(self) -> bool {
        self <= InstanceType::LAST_STRING
    }

    /// Whether it is an object in the language's sense.
    #[inline]
    pub fn is_object(self) -> bool {
        self >= InstanceType::FIRST_OBJECT
    }

    /// How many words an object of this type has between its elements pointer and its first field.
    #[inline]
    pub(crate) const fn internal_slots(self) -> usize {
        use InstanceType::*;
        match self {
            Array | Error | BooleanWrapper | NumberWrapper | StringWrapper | SymbolWrapper | Date | Map
            | Set | WeakMap | WeakSet | Proxy | BigIntWrapper | IteratorHelper | WeakRef
            | FinalizationRegistry => 1,
            Function | RegExp | DataView => 3,
            ArrayBuffer | RegExpStringIterator => 4,
            TypedArray => 5,
            Generator | AsyncGenerator | Module => 1,
            Promise => 3,
            _ => 0,
        }
    }

    /// How many of those slots are the standard library's, to keep any value in.
    #[inline]
    pub(crate) const fn library_slots(self) -> usize {
        use InstanceType::*;
        match self {
            Array | Function | Generator | TypedArray | ArrayBuffer => 0,
            _ => self.internal_slots(),
        }
    }

    /// The words before an object's first field.
    #[inline]
    pub const fn header_words(self) -> usize {
        layout::OBJECT_HEADER_WORDS + self.internal_slots()
    }
}
