//! The state that the standard library keeps between calls, out of the reach of scripts.

use std::cell::{Cell, RefCell};

use runtime::{Gc, JsObject, JsSymbol, Runtime, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Library {
    pub array_constructor: Cell<Option<JsObject>>,
    /// The `next` of each built-in iterator, as it was made.
    pub iterator_methods: RefCell<Vec<Value>>,
    /// In the order of `ElementsKind::TYPED`.
    pub typed_prototypes: RefCell<Vec<JsObject>>,
    pub arrays_being_joined: RefCell<Vec<JsObject>>,
    /// By internalized description.
    pub registered_symbols: RefCell<FxHashMap<Value, JsSymbol>>,
    pub random: crate::math::Random,
    pub regexp: crate::regexp::State,
    pub console: crate::console::State,
}

runtime::trace_fields!(Library: array_constructor, iterator_methods, typed_prototypes, arrays_being_joined, registered_symbols, regexp);

pub fn install(rt: &mut Runtime) {
    let library = rt.new_native(Library::default());
    rt.set_library(library.value());
}

impl Library {
    #[inline]
    pub fn of(rt: &Runtime) -> Gc<Library> {
        rt.library().as_native().expect("the library's state is installed first")
    }
}
