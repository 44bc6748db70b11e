//! Operations on many fast elements at once, for the standard library's short cuts.

use std::ops::Range;

use super::JsObject;
use super::elements::write_backing_store;
use crate::{ElementsKind, Runtime, Value, layout};

impl JsObject {
    /// The flat store as raw words, whether they are values or doubles.
    #[inline]
    fn element_words<'a>(self) -> &'a mut [u64] {
        assert!(self.elements_kind().is_fast());
        self.0.read::<Value>(layout::OBJECT_ELEMENTS).slice_mut(layout::FIXED_ITEMS, self.capacity())
    }

    /// The value must fit the object's fast kind, and the index its capacity.
    #[inline]
    pub fn set_fast_element(self, index: usize, value: Value) {
        assert!(self.elements_kind().is_fast());
        write_backing_store(self.0.read(layout::OBJECT_ELEMENTS), self.elements_kind(), index, value);
    }

    #[inline]
    pub fn reverse_fast(self) {
        self.element_words()[..self.array_length() as usize].reverse();
    }
}

impl Runtime {
    /// Copies elements and holes into another array, whose kind must be at least as wide.
    pub fn copy_fast(&mut self, source: JsObject, range: Range<usize>, target: JsObject, at: usize) {
        assert!(source != target);
        if source.elements_kind().is_double() == target.elements_kind().is_double() {
            return target.element_words()[at..at + range.len()]
                .copy_from_slice(&source.element_words()[range]);
        }
        for (from, to) in range.zip(at..) {
            target.set_fast_element(to, self.fast_element(source, from).unwrap_or(Value::hole()));
        }
    }

    /// Replaces a range of a fast array with `items`, moving what follows it.
    #[inline]
    pub fn splice_fast(&mut self, array: JsObject, range: Range<usize>, items: &[Value]) {
        let (old_kind, old_length) = (array.elements_kind(), array.array_length() as usize);
        let kind = items.iter().fold(old_kind, |kind, &item| kind.join(ElementsKind::of(item)));
        let length = old_length - range.len() + items.len();
        if kind != old_kind || length > array.capacity() {
            self.ensure_elements(array, kind, length);
        }
        if range.end < old_length {
            array.element_words().copy_within(range.end..old_length, range.start + items.len());
        }
        (length..old_length).for_each(|index| array.set_fast_element(index, Value::hole()));
        (range.start..).zip(items).for_each(|(index, &item)| array.set_fast_element(index, item));
        array.set_fast_length(length);
    }
}
