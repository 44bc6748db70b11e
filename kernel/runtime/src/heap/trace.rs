//! How a Rust struct shows the collector the values inside it.
#![expect(unsafe_code, reason = "an implementation that leaves a value out lets it be freed while in use")]

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use super::{Tracer, Value};

/// Shows the collector every value inside a Rust type. Derive it, so that no field can be forgotten.
///
/// | Attribute | On | Meaning |
/// |-|-|-|
/// | `#[trace(plain)]` | A field | It holds no values, so its type need not be `Trace`. The compiler checks that |
/// | `#[trace(also = function)]` | The type | Calls a `fn(&Self, &mut Tracer)` as well, for what is in no field |
///
/// ```
/// use runtime::heap::{Trace, Value};
///
/// #[derive(Trace)]
/// struct Link(Value);
///
/// #[derive(Trace)]
/// struct Chain {
///     first: Link,
///     #[trace(plain)]
///     age: std::time::Duration,
/// }
/// ```
///
/// A field that the collector could not see into does not compile:
///
/// ```compile_fail,E0277
/// use runtime::heap::{Trace, Value};
///
/// struct Link(Value);
///
/// #[derive(Trace)]
/// struct Chain {
///     first: Link,
///     #[trace(plain)]
///     age: std::time::Duration,
/// }
/// ```
///
/// Nor does calling it plain:
///
/// ```compile_fail,E0277
/// use runtime::heap::{Trace, Value};
///
/// #[derive(Trace)]
/// struct Link(Value);
///
/// #[derive(Trace)]
/// struct Chain {
///     #[trace(plain)]
///     first: Link,
///     #[trace(plain)]
///     age: std::time::Duration,
/// }
/// ```
///
/// Nor does leaving it out by hand, unless one writes `unsafe`:
///
/// ```compile_fail,E0200
/// use runtime::heap::{Trace, Tracer, Value};
///
/// struct Link(Value);
///
/// impl Trace for Link {
///     fn trace(&self, _: &mut Tracer) {}
/// }
/// ```
///
/// # Safety
///
/// `trace` must show the tracer every value that can still be read from `self` after the collection.
pub unsafe trait Trace {
    /// Marks the values inside.
    fn trace(&self, tracer: &mut Tracer);
}

/// The check behind `#[trace(plain)]`. A [`Value`] is not `Send`, so a type that is `Send` has none inside it.
#[inline(always)]
pub fn holds_no_values<T: Send>(_: &T) {}

// SAFETY: it is itself the value.
unsafe impl Trace for Value {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(*self);
    }
}

// SAFETY: every item is traced.
unsafe impl<T: Trace> Trace for [T] {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

/// Implements `Trace` for containers, each by a body that reaches all of its contents.
macro_rules! containers {
    ($([$($parameters:tt)*] $container:ty => |$this:ident, $tracer:ident| $body:expr;)*) => {$(
        // SAFETY: the body traces all that the container holds.
        unsafe impl<$($parameters)*> Trace for $container {
            #[inline]
            fn trace(&self, $tracer: &mut Tracer) {
                let $this = self;
                $body
            }
        }
    )*};
}

containers! {
    [T: Trace, const N: usize] [T; N] => |array, tracer| array.as_slice().trace(tracer);
    [T: Trace] Option<T> => |option, tracer| option.as_slice().trace(tracer);
    [T: Trace + ?Sized] Box<T> => |boxed, tracer| T::trace(boxed, tracer);
    [T: Trace + ?Sized] Rc<T> => |shared, tracer| T::trace(shared, tracer);
    [T: Trace + Copy] Cell<T> => |cell, tracer| cell.get().trace(tracer);
    [T: Trace] OnceCell<T> => |cell, tracer| cell.get().into_iter().for_each(|it| it.trace(tracer));
    // This panics if the cell is mutably borrowed, as any other reader would.
    [T: Trace] RefCell<T> => |cell, tracer| cell.borrow().trace(tracer);
    [A: Trace, B: Trace] (A, B) => |pair, tracer| {
        pair.0.trace(tracer);
        pair.1.trace(tracer);
    };
    [T: Trace] Vec<T> => |vector, tracer| {
        tracer.note_external(vector.capacity() * size_of::<T>());
        vector.as_slice().trace(tracer);
    };
    [T: Trace] VecDeque<T> => |queue, tracer| {
        tracer.note_external(queue.capacity() * size_of::<T>());
        queue.iter().for_each(|item| item.trace(tracer));
    };
    [K: Trace, V: Trace, S: Send] HashMap<K, V, S> => |map, tracer| {
        tracer.note_external(map.capacity() * size_of::<(K, V)>());
        for (key, value) in map {
            key.trace(tracer);
            value.trace(tracer);
        }
    };
    [K: Send, V: Trace] BTreeMap<K, V> => |map, tracer| {
        tracer.note_external(map.len() * size_of::<(K, V)>() * 2);
        map.values().for_each(|value| value.trace(tracer));
    };
}

macro_rules! leaves {
    ($($leaf:ty),*) => {$(
        // SAFETY: the type comes from a crate that does not know values.
        unsafe impl Trace for $leaf {
            #[inline(always)]
            fn trace(&self, _: &mut Tracer) {}
        }
    )*};
}

leaves!((), bool, u8, u16, u32, u64, usize, i32, i64, f64, str, &'static str, String);
leaves!(
    syntax::ast::AstId,
    syntax::ast::Slot,
    syntax::ast::Function,
    syntax::ast::Module,
    syntax::ast::Source
);
