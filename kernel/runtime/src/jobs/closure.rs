//! Functions in Rust that remember values. Like the closures of a literal they share all but their context, so a
//! call site that is given one `resolve` after another is still calling one function.

use crate::Runtime;
use crate::heap::{FixedArray, Value};
use crate::objects::{Call, JsFunction, JsResult, NativeName};

/// What to make such functions from. It is known by its address, so declare it `static`.
pub struct NativeClosure {
    /// What views call it. To scripts it has no name.
    pub name: &'static str,
    /// The value of its `length` property.
    pub length: u32,
    /// It finds its values with [`captured`].
    pub body: fn(&mut Runtime, &Call) -> JsResult<Value>,
}

/// The values that the function being called was made with.
pub fn captured(call: &Call) -> FixedArray {
    call.callee.context().as_fixed_array().expect("a native closure keeps an array")
}

impl Runtime {
    /// A new function. Those that are given the same array see each other's changes to it.
    pub fn close_over(&mut self, closure: &'static NativeClosure, values: FixedArray) -> JsFunction {
        let address = std::ptr::from_ref(closure) as usize;
        let shared = self.jobs.closures.get(&address).copied().unwrap_or_else(|| {
            let name = NativeName { qualified: closure.name.into(), own: String::new() };
            let shared = self.new_native_function(name, closure.length, closure.body).shared();
            self.jobs.closures.insert(address, shared);
            shared
        });
        self.new_closure(shared, values.value())
    }
}
