//! Lets a judge and a program share one heap, without the program changing what the judge sees.
//!
//! A judge, such as an exercise's check, hands the program objects and callbacks, and looks at its shapes and
//! code, so the two cannot live in separate worlds. What they share is put right instead:
//!
//! 1. [`Runtime::remember_built_ins`] takes note of the standard library, before the program runs.
//! 2. The program runs, and may do as it likes.
//! 3. [`Runtime::restore_built_ins`] undoes what it did to the library, and ignores such changes from then on.
//! 4. [`Runtime::forget_shapes`] starts the trees of shapes again, and [`Runtime::adopt`] moves to the new trees
//!    those objects that are still wanted.

mod built_ins;
mod shapes;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syntax::ast::{Function, Source};

use self::built_ins::Original;
use crate::Runtime;
use crate::heap::{Gc, HeapStruct, Trace, Value, WeakList};
use crate::objects::{Attributes, JsObject, Name, Property};

/// What is kept from [`Runtime::remember_built_ins`] on.
#[derive(Default, Trace)]
pub(crate) struct Isolation {
    /// Every object of the standard library, as it was.
    originals: Vec<Original>,
    /// Where each is in that list.
    indices: FxHashMap<Value, usize>,
    /// The names of built-in globals that the program has declared for itself.
    redeclared: RefCell<Vec<Name>>,
    /// The shapes made since.
    shapes: WeakList,
    /// Whether the library has been restored, and is being kept so.
    is_locked: Cell<bool>,
    /// The judge's scripts. All others but the library's are the program's.
    trusted: RefCell<Vec<Rc<Source>>>,
    /// What the program changed in vain, such as `Object.is`.
    overruled: RefCell<Vec<String>>,
}

impl HeapStruct for Isolation {}

impl Isolation {
    fn original(&self, object: JsObject) -> Option<&Original> {
        self.indices.get(&object.value()).map(|&index| &self.originals[index])
    }

    fn trusts(&self, function: &Function) -> bool {
        self.trusted.borrow().iter().any(|source| Rc::ptr_eq(source, &function.source))
    }
}

impl Runtime {
    #[inline]
    fn isolation(&self) -> Option<Gc<Isolation>> {
        self.isolation
    }

    /// Counts a script as the judge's.
    pub fn trust(&self, source: Rc<Source>) {
        if let Some(isolation) = self.isolation() {
            isolation.trusted.borrow_mut().push(source);
        }
    }

    /// Whether a function is the program's: neither the library's nor the judge's.
    pub fn is_programs(&self, function: &Function) -> bool {
        !function.source.is_builtin && !self.isolation().is_some_and(|isolation| isolation.trusts(function))
    }

    /// Whether a function of the program's is waiting for a call to return.
    pub fn is_inside_program(&self) -> bool {
        self.frames().flat_map(|frame| frame.stack()).any(|entry| self.is_programs(&entry.function))
    }

    /// Whether a judge is at work, and the running function is the program's.
    pub fn is_judging_caller(&self) -> bool {
        let caller = || self.frames().flat_map(|frame| frame.stack()).next();
        self.isolation().is_some() && caller().is_some_and(|entry| self.is_programs(&entry.function))
    }

    /// Makes `name` a global constant, whatever it was.
    pub fn bind_global(&mut self, name: Name, value: Value) {
        self.define_value(self.realm.lexicals(), name, value, Attributes::NONE);
    }

    /// Gives `substitute` to each global that holds `value`, constants included.
    pub fn rebind_globals(&mut self, value: Value, substitute: Value) {
        for holder in [self.realm.lexicals(), self.global_object()] {
            for name in holder.own_names() {
                if let Some(old) = holder.peek(name).filter(|old| old.value == value) {
                    // With a new cell it is still a constant to the optimizer, as if it had been defined so.
                    self.stop_watching(holder, name, "redefined");
                    self.dictionary_put(holder, name, Property { value: substitute, ..old });
                }
            }
        }
    }
}
