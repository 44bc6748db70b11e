//! The objects that iterators return, and closing an iterator.

use crate::Runtime;
use crate::heap::{InstanceType, Root, Value};
use crate::objects::{Attributes, JsObject, JsResult, Prototype, Thrown, describe_value};

impl Runtime {
    /// `{value, done}`. Both fields of the shape are tagged, so they can be written as they are.
    #[inline]
    pub fn new_iterator_result(&mut self, value: Value, is_done: bool) -> JsObject {
        let result = self.heap.new_object_of_shape(self.root_shape(Root::IteratorResultShape));
        let fields = result.in_object_fields();
        fields[0].set(value);
        fields[1].set(Value::boolean(is_done));
        result
    }

    /// While an exception is on its way, it wins over whatever goes wrong here.
    pub fn close_iterator(&mut self, iterator: JsObject, is_throwing: bool) -> JsResult<()> {
        let close = |rt: &mut Runtime| {
            let Some(method) = rt.get_method(iterator.value(), rt.names.return_)? else { return Ok(()) };
            let result = rt.call(method, iterator.value(), &[])?;
            if result.is_object() { Ok(()) } else { Err(rt.not_an_iterator_result(result)) }
        };
        match close(self) {
            Err(thrown) if is_throwing => self.catch(thrown).map(drop),
            outcome => outcome,
        }
    }

    pub(crate) fn not_an_iterator_result(&mut self, result: Value) -> Thrown {
        self.type_error(format!("Iterator result {} is not an object", describe_value(result)))
    }

    pub(crate) fn create_iterator_result_shape(&mut self) {
        // A shape tree of its own keeps object literals with a `value` from being widened with it.
        let prototype = self.prototype(Prototype::Object).value();
        let empty = self.empty_shape_with_capacity(InstanceType::Object, prototype, 2);
        let sample = self.heap.new_object_of_shape(empty);
        for value in [Value::smi(0), Value::undefined()] {
            self.define_value(sample, self.names.value, value, Attributes::DEFAULT);
        }
        self.define_value(sample, self.names.done, false, Attributes::DEFAULT);
        self.set_root(Root::IteratorResultShape, sample.shape());
    }
}
