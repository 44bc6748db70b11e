//! The types of cell that this layer adds to the heap's, and the test that makes a value one of each.
#![expect(unsafe_code, reason = "a handle vouches for the type of its cell")]

use super::{Dictionary, Shape, SparseElements, layout};
use crate::heap::{AnyShape, DoubleArray, FixedArray, Gc, InstanceType, Value, handle};

handle! {
    /// Any string. `==` compares identity; [`Heap::strings_equal`](crate::heap::Heap::strings_equal) compares text.
    pub JsString if |value| value.is_string()
}
handle! {
    /// A string that points at its text: two halves, or a slice of a longer string.
    pub Rope if |value| matches!(value.instance_type(), InstanceType::OneByteRope | InstanceType::TwoByteRope)
}
handle! {
    /// A symbol. Private names (`#x`) are symbols that scripts cannot get hold of.
    pub JsSymbol if |value| value.instance_type() == InstanceType::Symbol
}
handle! {
    /// A BigInt. `==` compares identity; [`JsBigInt::equals`] compares integers.
    pub JsBigInt if |value| value.instance_type() == InstanceType::BigInt
}
handle! {
    /// Any string or symbol: a cell that has room for a hash.
    pub NameCell if |value| value.instance_type() <= InstanceType::Symbol
}
handle! {
    /// What a named property is called: a symbol, or an internalized string that is not an array index.
    pub Name if |value| {
        value.instance_type() <= InstanceType::LAST_INTERNALIZED || value.instance_type() == InstanceType::Symbol
    }
}
handle! {
    /// Any object: arrays and functions too.
    pub JsObject if |value| value.is_object()
}
handle! {
    /// An object that is an array, and so has a word for its length.
    pub JsArray if |value| value.instance_type() == InstanceType::Array
}
handle! {
    /// Anything that can be called.
    pub JsFunction if |value| value.is_callable()
}
handle! {
    /// The object that a call of a generator function makes.
    pub JsGenerator if |value| value.instance_type() == InstanceType::Generator
}
handle! {
    /// An `ArrayBuffer`.
    pub JsBuffer if |value| value.instance_type() == InstanceType::ArrayBuffer
}
handle! {
    /// An `Int32Array` or one of its kin.
    pub TypedArray if |value| value.instance_type() == InstanceType::TypedArray
}
handle! {
    /// Where an object keeps named properties outside itself: a fixed array, or a dictionary.
    pub PropertyStore if |value| value.as_fixed_array().is_some() || value.as_native::<Dictionary>().is_some()
}
handle! {
    /// Where an object keeps its elements: a fixed array, a double array, a window on either, or a sparse table.
    pub ElementStore if |value| {
        use InstanceType::{DoubleArray, ElementsWindow, FixedArray};
        matches!(value.instance_type(), FixedArray | DoubleArray | ElementsWindow)
            || value.as_native::<SparseElements>().is_some()
    }
}

/// Each narrow type passes the test of the wide one.
macro_rules! widenings {
    ($($narrow:ty => $wide:ident,)*) => {$(
        impl From<$narrow> for $wide {
            #[inline(always)]
            fn from(narrow: $narrow) -> $wide {
                $wide(narrow.value())
            }
        }
    )*};
}

widenings! {
    Rope => JsString,
    JsSymbol => Name,
    JsString => NameCell,
    Name => NameCell,
    JsArray => JsObject,
    JsFunction => JsObject,
    JsGenerator => JsObject,
    TypedArray => JsObject,
    FixedArray => PropertyStore,
    Gc<Dictionary> => PropertyStore,
    FixedArray => ElementStore,
    DoubleArray => ElementStore,
    Gc<SparseElements> => ElementStore,
}

impl PropertyStore {
    #[inline(always)]
    pub(super) fn as_dictionary(self) -> Option<Gc<Dictionary>> {
        // SAFETY: a dictionary is the only Rust struct that this handle accepts.
        (self.0.instance_type() == InstanceType::Native).then(|| unsafe { self.0.cast_unchecked() })
    }
}

impl ElementStore {
    #[inline(always)]
    pub(super) fn as_sparse(self) -> Option<Gc<SparseElements>> {
        // SAFETY: a sparse table is the only Rust struct that this handle accepts.
        (self.0.instance_type() == InstanceType::Native).then(|| unsafe { self.0.cast_unchecked() })
    }
}

impl Shape {
    /// The one shape of a type that is not an object. It is shared by all runtimes and never changes.
    #[inline(always)]
    pub fn fixed(instance_type: InstanceType) -> Gc<Shape> {
        AnyShape::make_fixed::<Shape>();
        // SAFETY: the fixed shapes have been made, as `Shape`s.
        unsafe { AnyShape::fixed(instance_type).value().cast_unchecked() }
    }
}

impl Value {
    /// The shape of a cell; for a Smi, that of a heap number.
    #[inline]
    pub fn shape(self) -> Gc<Shape> {
        match self.cast() {
            // SAFETY: `Shape` is the only type that cells are given as their shape.
            Some(cell) => unsafe { layout::SHAPE.get(cell).value().cast_unchecked() },
            None => Shape::fixed(InstanceType::HeapNumber),
        }
    }
}

impl JsObject {
    /// What says where its properties are, what its prototype is, and how its elements are stored.
    #[inline(always)]
    pub fn shape(self) -> Gc<Shape> {
        // SAFETY: an object is a cell, and `Shape` is the only type that cells are given as their shape.
        unsafe { layout::SHAPE.get(self.0.cast_unchecked()).value().cast_unchecked() }
    }

    /// This object as an array, if it is one.
    #[inline(always)]
    pub fn as_array(self) -> Option<JsArray> {
        (self.instance_type() == InstanceType::Array).then_some(JsArray(self.0))
    }
}
