//! A function's `prototype` property, and the shape that its instances start with.

use syntax::ast::Coroutine;

use crate::Runtime;
use crate::heap::{Gc, InstanceType, Value};
use crate::objects::{
    Affected, Attributes, JsFunction, JsObject, JsResult, MAX_FIELDS, Prototype, Shape, layout,
};

/// A constructor's first objects get this many fields more than it seems to need.
const GENEROUS_SLACK: usize = 24;
/// After this many objects the fields that none of them used are trimmed.
const SLACK_TRACKING_OBJECTS: u8 = 7;

impl JsFunction {
    fn prototype_or_shape(self) -> Value {
        layout::FUNCTION_PROTOTYPE_OR_SHAPE.get(self)
    }

    /// The shape of `new` objects, once there has been one. Its dependents hear if `prototype` is replaced.
    pub fn initial_shape(self) -> Option<Gc<Shape>> {
        self.prototype_or_shape().as_native()
    }

    /// The value of `prototype`, unless it has not been made yet.
    pub fn peek_prototype(self) -> Option<Value> {
        let stored = self.initial_shape().map_or(self.prototype_or_shape(), |shape| shape.prototype);
        (!stored.is_hole()).then_some(stored)
    }
}

impl Runtime {
    /// Most functions never use their `prototype`, so it is made on demand.
    pub(crate) fn prototype_property(&mut self, function: JsFunction) -> Value {
        function.peek_prototype().unwrap_or_else(|| {
            let coroutine = function.shared().ast().and_then(|ast| ast.coroutine);
            let parent = self.prototype(match coroutine {
                Some(Coroutine::Generator) => Prototype::Generator,
                Some(Coroutine::AsyncGenerator) => Prototype::AsyncGenerator,
                _ => Prototype::Object,
            });
            let prototype = self.new_instance(InstanceType::Object, parent);
            if coroutine.is_none() {
                if function.shared().has_one_closure() {
                    self.make_watchable(prototype);
                }
                self.define_value(prototype, self.names.constructor, function, Attributes::HIDDEN);
            }
            self.set_prototype_property(function, prototype.value());
            prototype.value()
        })
    }

    /// Sets `prototype`, even that of a class.
    pub fn set_prototype_property(&mut self, function: JsFunction, prototype: Value) {
        if function.peek_prototype() == Some(prototype) {
            return;
        }
        let old_shape = function.initial_shape();
        layout::FUNCTION_PROTOTYPE_OR_SHAPE.set(function, prototype);
        if let Some(shape) = old_shape {
            let change = || format!("`{}.prototype` was replaced", function.shared().display_name());
            self.notify(&shape.dependents, Affected::Code, crate::objects::Assumed::InitialShape, &change);
        }
    }

    /// What an object made for `new_target` inherits from: its `prototype`, or else `default`.
    pub fn prototype_for_new(&mut self, new_target: Value, default: JsObject) -> JsResult<JsObject> {
        if !new_target.is_object() {
            return Ok(default);
        }
        match self.get(new_target, self.names.prototype)?.as_object() {
            Some(prototype) => Ok(prototype),
            // The language asks which realm's default is meant, and of a revoked proxy that is an error.
            None => self.counts_as_array(new_target).map(|_| default),
        }
    }

    /// The `this` of a base constructor.
    pub(crate) fn new_receiver(&mut self, new_target: JsFunction) -> JsResult<JsObject> {
        let shape = match new_target.initial_shape() {
            Some(shape) => shape,
            None => self.create_initial_shape(new_target)?,
        };
        match shape.slack_countdown.get() {
            0 => {}
            1 => shape.finish_slack_tracking(),
            left => shape.slack_countdown.set(left - 1),
        }
        Ok(self.heap.new_object_of_shape(shape))
    }

    fn create_initial_shape(&mut self, constructor: JsFunction) -> JsResult<Gc<Shape>> {
        let prototype = self.prototype_for_new(constructor.value(), self.prototype(Prototype::Object))?;
        if constructor.peek_prototype() != Some(prototype.value()) {
            return Ok(self.empty_shape(InstanceType::Object, prototype.value()));
        }
        self.make_prototype(prototype);
        let ancestors = constructor.object().chain().filter_map(|link| link.value().as_function());
        let expected: u32 = ancestors.filter_map(|class| Some(class.shared().ast()?.expected_fields)).sum();
        let capacity = (expected as usize + GENEROUS_SLACK).min(MAX_FIELDS.into());
        let mut root = Shape::root(InstanceType::Object, prototype.value(), capacity);
        root.family = self.family_of_constructor(constructor);
        root.slack_countdown.set(SLACK_TRACKING_OBJECTS);
        let shape = self.new_shape(root);
        layout::FUNCTION_PROTOTYPE_OR_SHAPE.set(constructor, shape.value());
        Ok(shape)
    }
}
