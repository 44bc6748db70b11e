//! Binary data: buffers, and the typed arrays whose elements are raw numbers in them.
//!
//! A buffer gets all the bytes that it may ever have when it is made, and they never move. Resizing or detaching it
//! only changes lengths: its own, and that of each typed array on it, which is 0 while the array does not fit. So an
//! access checks nothing but its index. Optimized code takes those lengths for constants until the first one changes.

use std::cell::Cell;

use crate::Runtime;
use crate::heap::{HeapStruct, InstanceType, Trace, Value, WeakList};
use crate::objects::{ElementsKind, JsBuffer, JsObject, TypedArray, layout};

/// The typed arrays on a buffer, once there are two.
#[derive(Default, Trace)]
struct Views(WeakList);

impl HeapStruct for Views {}

#[inline(always)]
fn read<const SIZE: usize>(bytes: &[Cell<u8>], index: usize) -> Option<[u8; SIZE]> {
    Some(bytes.as_chunks::<SIZE>().0.get(index)?.each_ref().map(Cell::get))
}

#[inline(always)]
fn write<const SIZE: usize>(bytes: &[Cell<u8>], index: usize, element: [u8; SIZE]) {
    if let Some(place) = bytes.as_chunks::<SIZE>().0.get(index) {
        place.iter().zip(element).for_each(|(cell, byte)| cell.set(byte));
    }
}

impl JsObject {
    #[inline]
    fn expect_buffer(self) -> JsBuffer {
        self.value().cast().expect("the object is a buffer")
    }

    /// The bytes that an `ArrayBuffer` has now. Panics for any other object, as the next three do.
    #[inline]
    pub fn buffer_bytes(&self) -> &[Cell<u8>] {
        &self.buffer_store()[..layout::BUFFER_LENGTH.get(self.expect_buffer()).as_smi().unwrap_or(0) as usize]
    }

    /// Whether a buffer has given its bytes to another.
    pub fn is_detached(self) -> bool {
        !layout::BUFFER_LENGTH.get(self.expect_buffer()).is_smi()
    }

    /// How far a buffer may grow, if it can be resized.
    pub fn max_byte_length(self) -> Option<usize> {
        let is_resizable = layout::BUFFER_IS_RESIZABLE.get(self.expect_buffer()).to_boolean();
        is_resizable.then(|| if self.is_detached() { 0 } else { self.buffer_store().len() })
    }

    /// How many items of `size` bytes a view from `offset` on has, unless it does not fit in the buffer. One that has
    /// no `extent` of its own goes to the buffer's end.
    pub fn view_length(self, offset: usize, extent: Option<usize>, size: usize) -> Option<usize> {
        let room = self.buffer_bytes().len().checked_sub(offset).filter(|_| !self.is_detached())? / size;
        Some(extent.unwrap_or(room)).filter(|&length| length <= room)
    }

    #[inline]
    fn expect_typed(self) -> TypedArray {
        self.value().cast().expect("the object is a typed array")
    }

    /// How many elements a typed array has. Panics for any other object, as the next three do.
    #[inline]
    pub fn typed_length(self) -> usize {
        layout::TYPED_ARRAY_LENGTH.get(self.expect_typed()).size()
    }

    /// A typed array's `ArrayBuffer`, and the byte at which it starts there.
    pub fn typed_buffer(self) -> (JsObject, usize) {
        let array = self.expect_typed();
        (layout::TYPED_ARRAY_BUFFER.get(array), layout::TYPED_ARRAY_OFFSET.get(array).size())
    }

    /// The length that a typed array was made with. `None` if it follows its buffer's.
    pub fn typed_extent(self) -> Option<usize> {
        layout::TYPED_ARRAY_EXTENT.get(self.expect_typed()).as_smi().map(|extent| extent as usize)
    }

    /// Whether a typed array still fits in its buffer.
    pub fn is_in_bounds(self) -> bool {
        self.typed_length() > 0 || self.fitting_length().is_some()
    }

    /// Whether it is a typed array whose buffer can grow. Such an object cannot promise to gain no properties.
    pub(super) fn may_gain_elements(self) -> bool {
        self.elements_kind().is_typed() && self.typed_buffer().0.max_byte_length().is_some()
    }

    pub(super) fn fitting_length(self) -> Option<usize> {
        let (buffer, offset) = self.typed_buffer();
        buffer.view_length(offset, self.typed_extent(), self.elements_kind().element_size())
    }

    /// The bits of an element of a typed array, unless the index is out of range.
    #[inline]
    pub fn raw_element(self, index: usize) -> Option<u64> {
        let bytes = self.typed_bytes();
        Some(match self.elements_kind().element_size() {
            1 => u8::from_le_bytes(read(bytes, index)?).into(),
            2 => u16::from_le_bytes(read(bytes, index)?).into(),
            4 => u32::from_le_bytes(read(bytes, index)?).into(),
            _ => u64::from_le_bytes(read(bytes, index)?),
        })
    }

    /// Stores what [`Runtime::to_raw`] gave. A store that is out of range does nothing.
    #[inline]
    pub fn set_raw_element(self, index: usize, bits: u64) {
        let bytes = self.typed_bytes();
        match self.elements_kind().element_size() {
            1 => write(bytes, index, [bits as u8]),
            2 => write(bytes, index, (bits as u16).to_le_bytes()),
            4 => write(bytes, index, (bits as u32).to_le_bytes()),
            _ => write(bytes, index, bits.to_le_bytes()),
        }
    }
}

impl Runtime {
    /// An `ArrayBuffer` of zeros, which can be resized if it has a maximum. The caller has called [`Runtime::reserve`].
    pub fn new_array_buffer(
        &mut self,
        prototype: JsObject,
        length: usize,
        maximum: Option<usize>,
    ) -> JsObject {
        let shape = self.empty_shape(InstanceType::ArrayBuffer, prototype.value());
        let buffer = self.heap.new_buffer_of_shape(shape, maximum.unwrap_or(length));
        layout::BUFFER_LENGTH.set(buffer.expect_buffer(), Value::smi(length as i32));
        layout::BUFFER_IS_RESIZABLE.set(buffer.expect_buffer(), maximum.is_some().into());
        buffer
    }

    /// Gives a buffer another length, up to its maximum. With none, it is detached.
    pub fn resize_buffer(&mut self, buffer: JsObject, length: Option<usize>) {
        let old = buffer.buffer_bytes().len();
        buffer.buffer_store()[old..length.unwrap_or(0).max(old)].iter().for_each(|byte| byte.set(0));
        layout::BUFFER_LENGTH
            .set(buffer.expect_buffer(), length.map_or(Value::null(), |it| Value::smi(it as i32)));
        let views = layout::BUFFER_VIEWS.get(buffer.expect_buffer());
        let views = views.as_native::<Views>().map_or(vec![views], |views| views.0.members());
        views.into_iter().filter_map(Value::as_object).for_each(JsObject::fit_to_buffer);
        self.break_protector(self.typed_lengths_protector(), &|| "a buffer was resized or detached".into());
    }

    /// A view of `extent` elements of an `ArrayBuffer`, or of as many as it has at any time. Panics unless they are
    /// aligned.
    pub fn new_typed_array(
        &mut self,
        kind: ElementsKind,
        prototype: JsObject,
        buffer: JsObject,
        byte_offset: usize,
        extent: Option<usize>,
    ) -> JsObject {
        let root = self.empty_shape(InstanceType::TypedArray, prototype.value());
        let shape = self.shape_with_elements(root, kind);
        let array = self.heap.new_view(shape, buffer, byte_offset, extent);
        let views = match layout::BUFFER_VIEWS.get(buffer.expect_buffer()) {
            none if none.is_undefined() => array.value(),
            known => {
                let views = known.as_native().unwrap_or_else(|| self.heap.new_native(Views::default()));
                known.as_object().into_iter().chain([array]).for_each(|view| views.0.push(view.value()));
                views.value()
            }
        };
        layout::BUFFER_VIEWS.set(buffer.expect_buffer(), views);
        array
    }
}
