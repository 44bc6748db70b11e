//! The shapes that no transition leads to: each starts a tree of its own.
//!
//! A prototype keeps those of the objects that inherit from it, so they are found again, and die with it.

use std::cell::Cell;

use super::{Attributes, Computed, ElementsKind, MAX_FIELDS, Shape, USUAL_CAPACITY};
use crate::Runtime;
use crate::heap::{Gc, InstanceType, Trace, Value};
use crate::objects::JsObject;

/// Which of a prototype's shapes is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Trace)]
pub(crate) enum Derivation {
    Empty {
        instance_type: InstanceType,
        capacity: usize,
    },
    Dictionary {
        instance_type: InstanceType,
        kind: ElementsKind,
        flags: u8,
    },
    /// Like a shape that has another prototype.
    Copy {
        shape_id: u32,
    },
}

impl Runtime {
    fn derived_shape(
        &mut self,
        prototype: Value,
        key: Derivation,
        make: impl FnOnce(&mut Runtime) -> Gc<Shape>,
    ) -> Gc<Shape> {
        let keeper = prototype.as_object().unwrap_or(self.realm.keeper_for_null());
        self.make_prototype(keeper);
        let known = keeper.dictionary().derived_shapes.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let shape = make(self);
            keeper.dictionary().derived_shapes.borrow_mut().insert(key, shape);
            shape
        })
    }

    /// The shape of an empty object of a type, with a prototype that is an object or `null`.
    pub(crate) fn empty_shape(&mut self, instance_type: InstanceType, prototype: Value) -> Gc<Shape> {
        // Room for the fields that such objects usually get.
        let capacity = match instance_type {
            InstanceType::Object => USUAL_CAPACITY,
            InstanceType::Error | InstanceType::Arguments => 3,
            InstanceType::RegExp | InstanceType::StringWrapper => 1,
            _ => 0,
        };
        self.empty_shape_with_capacity(instance_type, prototype, capacity)
    }

    /// The same, with room in the object for `capacity` fields, or as many as an object can have.
    pub fn empty_shape_with_capacity(
        &mut self,
        instance_type: InstanceType,
        prototype: Value,
        capacity: usize,
    ) -> Gc<Shape> {
        let capacity = capacity.min(MAX_FIELDS.into());
        self.derived_shape(prototype, Derivation::Empty { instance_type, capacity }, |rt| {
            let family = rt.family_under(prototype, instance_type);
            let root = Shape { family, ..Shape::root(instance_type, prototype, capacity) };
            match instance_type {
                InstanceType::Array => {
                    rt.root_with_computed(&root, &[(Computed::ArrayLength, Attributes::WRITABLE)])
                }
                _ => rt.new_shape(root),
            }
        })
    }

    /// The shape of a dictionary for `object`, which is otherwise like the one that it has.
    pub(crate) fn dictionary_shape(
        &mut self,
        object: JsObject,
        prototype: Value,
        kind: ElementsKind,
        flags: u8,
    ) -> Gc<Shape> {
        let shape = object.shape();
        let flags = flags & !Shape::PLAIN_ARRAY | Shape::DICTIONARY;
        let root = Shape::root(shape.instance_type, prototype, 0);
        let root = Shape { elements_kind: kind, flags: Cell::new(flags), ..root };
        if root.has(Shape::WATCHABLE) {
            let family = self.family_of_single(object);
            return self.new_shape(Shape { family, ..root });
        }
        let key = Derivation::Dictionary { instance_type: shape.instance_type, kind, flags };
        self.derived_shape(prototype, key, |rt| {
            let family = rt.family_of_dictionary(prototype, shape.instance_type);
            rt.new_shape(Shape { family, ..root })
        })
    }

    /// The shape of a new proxy, of which a cache can learn nothing.
    pub(crate) fn proxy_shape(&mut self, instance_type: InstanceType) -> Gc<Shape> {
        let (kind, flags) = (ElementsKind::Dictionary, Shape::DICTIONARY | Shape::PROXY);
        self.derived_shape(Value::null(), Derivation::Dictionary { instance_type, kind, flags }, |rt| {
            let root = Shape::root(instance_type, Value::null(), 0);
            rt.new_shape(Shape { elements_kind: kind, flags: Cell::new(flags), ..root })
        })
    }

    /// The same fields under another prototype.
    pub(crate) fn shape_with_prototype(&mut self, shape: Gc<Shape>, prototype: Value) -> Gc<Shape> {
        // The copy starts a tree of its own, which trimming would not reach.
        shape.finish_slack_tracking();
        self.derived_shape(prototype, Derivation::Copy { shape_id: shape.id }, |rt| {
            let family = rt.family_under(prototype, shape.instance_type);
            rt.new_shape(Shape { prototype, family, ..shape.copy() })
        })
    }
}
