//! Rust structs on the JavaScript heap: shapes, code, dictionaries, compiled regular expressions.
//!
//! Cells never move, so a struct can simply live in one, after a shape and a table of methods. It is
//! traced through [`Trace`] and dropped when it dies. It is shared, so it changes through `Cell`s.
#![expect(unsafe_code, reason = "the collector, not Rust, owns these structs")]

use std::any::TypeId;
use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ops::Deref;

use super::{Handle, Heap, InstanceType, Trace, Tracer, Value, layout};

/// A Rust type that can live in a cell.
pub trait HeapStruct: Trace + 'static {
    /// What a view calls it: a few words, and no address.
    fn describe(&self) -> String {
        "internal data".into()
    }
}

/// A pointer to a `T` in a cell, which lives for as long as the collector can find a pointer to it.
#[repr(transparent)]
pub struct Gc<T>(NonZeroU64, PhantomData<*const T>);

/// What can be done to a struct whose type is not known. Each function must be given a cell that holds that type.
struct Methods {
    type_id: TypeId,
    trace: unsafe fn(Value, &mut Tracer),
    describe: unsafe fn(Value) -> String,
    drop: unsafe fn(Value),
}

impl<T: HeapStruct> Gc<T> {
    const METHODS: &'static Methods = &Methods {
        type_id: TypeId::of::<T>(),
        // SAFETY: the cell has these methods, so it holds a `T`.
        trace: |cell, tracer| T::trace(&*unsafe { cell.cast_unchecked::<Gc<T>>() }, tracer),
        // SAFETY: as above.
        describe: |cell| T::describe(&*unsafe { cell.cast_unchecked::<Gc<T>>() }),
        // SAFETY: as above, and the collector calls this once, when nothing can reach the struct any more.
        drop: |cell| unsafe { std::ptr::drop_in_place(cell.address(layout::NATIVE_BODY) as *mut T) },
    };

    const SIZE: usize = layout::NATIVE_BODY as usize + size_of::<T>();

    /// # Safety
    ///
    /// The cell must be new, and have `SIZE` bytes.
    unsafe fn fill(cell: Value, body: T) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8) };
        // SAFETY: the cell has room for both.
        unsafe {
            std::ptr::write(cell.address(layout::NATIVE_METHODS) as *mut &Methods, Self::METHODS);
            std::ptr::write(cell.address(layout::NATIVE_BODY) as *mut T, body);
            cell.cast_unchecked()
        }
    }

    /// A struct outside every heap, which is never freed.
    ///
    /// # Safety
    ///
    /// The caller must give it its shape, and it must never point into a heap.
    pub(super) unsafe fn immortal(body: T) -> Gc<T> {
        let memory = vec![0u64; Self::SIZE.div_ceil(8)].leak();
        // SAFETY: the memory is new, and large enough.
        unsafe { Gc::fill(Value::from_bits(memory.as_mut_ptr() as u64 + layout::HEAP_TAG), body) }
    }
}

impl<T> Gc<T> {
    /// The same pointer, with its type forgotten.
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: it was made from a value.
        unsafe { Value::from_bits(self.0.get()) }
    }
}

// SAFETY: it is transparent, and is made only by `fill` and by casts.
unsafe impl<T: HeapStruct> Handle for Gc<T> {
    #[inline]
    fn accepts(value: Value) -> bool {
        methods(value).is_some_and(|methods| methods.type_id == TypeId::of::<T>())
    }
}

#[inline(always)]
fn methods(cell: Value) -> Option<&'static Methods> {
    let is_struct = cell.instance_type() == InstanceType::Native;
    // SAFETY: `fill` wrote them there.
    is_struct.then(|| unsafe { *(cell.address(layout::NATIVE_METHODS) as *const &Methods) })
}

pub(super) fn have_one_type(first: Value, second: Value) -> bool {
    methods(first).zip(methods(second)).is_some_and(|(first, second)| first.type_id == second.type_id)
}

#[inline]
pub(super) fn trace(cell: Value, tracer: &mut Tracer) {
    if let Some(methods) = methods(cell) {
        // SAFETY: they are the cell's own methods.
        unsafe { (methods.trace)(cell, tracer) }
    }
}

/// Runs a struct's destructor.
///
/// # Safety
///
/// The struct must never be used again.
pub(super) unsafe fn finalize(cell: Value) {
    if let Some(methods) = methods(cell) {
        // SAFETY: they are the cell's own methods.
        unsafe { (methods.drop)(cell) }
    }
}

impl Value {
    /// What [`HeapStruct::describe`] says, if this is a Rust struct.
    pub(crate) fn describe_struct(self) -> Option<String> {
        // SAFETY: they are the cell's own methods.
        methods(self).map(|methods| unsafe { (methods.describe)(self) })
    }
}

impl Heap {
    /// Moves a struct to the heap.
    pub fn new_native<T: HeapStruct>(&mut self, body: T) -> Gc<T> {
        // SAFETY: the cell is allocated for this.
        let native = unsafe { Gc::fill(self.allocate_struct(Gc::<T>::SIZE), body) };
        if std::mem::needs_drop::<T>() {
            self.natives.push(native.value());
        }
        native
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: no value may be used once its heap is gone.
        self.natives.drain(..).for_each(|cell| unsafe { finalize(cell) });
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a `Gc<T>` is made only from a cell that holds a `T`, and keeps that cell alive.
        unsafe { &*(self.value().address(layout::NATIVE_BODY) as *const T) }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Gc<T> {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Gc<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> std::fmt::Debug for Gc<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.value().fmt(out)
    }
}

impl<T> From<Gc<T>> for Value {
    fn from(native: Gc<T>) -> Value {
        native.value()
    }
}

// SAFETY: it is itself the value.
unsafe impl<T> Trace for Gc<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.value());
    }
}
