//! How to load or store a named property of any object with a given shape.
//!
//! Inline caches and the optimizer both ask this, so the two tiers cannot disagree.

use syntax::ast::StoreMode;

use crate::Runtime;
use crate::heap::{Gc, InstanceType, Value};
use crate::objects::{
    Attributes, Builtin, Computed, Field, FieldLocation, JsFunction, JsObject, Name, Property, PropertyCell,
    PropertyKey, Shape, Transition,
};

/// Whether an access reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessMode {
    Load,
    Store(StoreMode),
}

impl AccessMode {
    pub fn is_store(self) -> bool {
        self != AccessMode::Load
    }
}

/// What a load or a store of one name comes to, for one shape.
#[derive(Clone, Copy, Debug)]
pub enum Access {
    /// A field of the object itself.
    Field {
        /// Its name, attributes and representation.
        field: Field,
        /// Where it is stored.
        location: FieldLocation,
    },
    /// A store that adds a field. The properties array may have no room for it yet.
    AddField {
        /// The new field.
        field: Field,
        /// Where it will be stored.
        location: FieldLocation,
        /// The object's shape afterwards.
        new_shape: Gc<Shape>,
    },
    /// A data property of a prototype or another watchable object.
    Cell(Gc<PropertyCell>),
    /// A getter or setter to call on the receiver.
    Accessor(JsFunction),
    /// A load that gives `undefined`.
    Missing,
    /// `length` of an array.
    ArrayLength,
    /// `length` of a typed array, while its getter is the built-in one.
    TypedArrayLength,
    /// `length` of a string.
    StringLength,
    /// `prototype` of a function that has one.
    FunctionPrototype,
    /// Only the runtime can do it, or it throws.
    Slow,
}

/// An access, and what it takes for granted about the prototypes.
pub struct Lookup {
    /// What to do.
    pub access: Access,
    /// The access is right until one of these is retired: whoever uses it must become their dependent.
    pub watched: Vec<Gc<PropertyCell>>,
}

impl Runtime {
    /// How to load `name` from any value that has this shape.
    pub fn lookup_load(&mut self, shape: Gc<Shape>, name: Name) -> Lookup {
        let mut watched = Vec::new();
        let access = analyze_load(self, shape, name, &mut watched);
        Lookup { access, watched }
    }

    /// It finds a transition but never makes one, so a store that has not yet happened is `Slow`.
    pub fn lookup_store(&mut self, shape: Gc<Shape>, name: Name, mode: StoreMode) -> Lookup {
        let mut watched = Vec::new();
        let access = analyze_store(self, shape, name, mode, &mut watched).unwrap_or(Access::Slow);
        Lookup { access, watched }
    }
}

/// Finds a name on `start` or its prototypes, all of which are watchable, and watches each one passed.
fn search_watching(
    rt: &mut Runtime,
    start: Option<JsObject>,
    name: Name,
    watched: &mut Vec<Gc<PropertyCell>>,
) -> Option<Property> {
    start?.chain().find_map(|holder| {
        watched.push(rt.watch(holder, name));
        holder.peek(name)
    })
}

fn analyze_load(
    rt: &mut Runtime,
    shape: Gc<Shape>,
    name: Name,
    watched: &mut Vec<Gc<PropertyCell>>,
) -> Access {
    if PropertyKey::Name(name).is_typed_index(&shape) {
        return Access::Missing;
    }
    let owner = shape.owner.get();
    let start = match shape.instance_type {
        string if string.is_string() && name == rt.names.length => return Access::StringLength,
        primitive if !primitive.is_object() => match rt.primitive_prototype(primitive) {
            Some(prototype) if !name.is_private() => Some(prototype),
            _ => return Access::Slow,
        },
        _ if owner.is_some_and(|owner| !name.is_private() || owner.peek(name).is_some()) => owner,
        _ if shape.is_dictionary() => return Access::Slow,
        _ => match shape.find(name) {
            Some(field) if field.attributes.is_plain_data() => {
                return Access::Field { field, location: shape.location(field) };
            }
            Some(field) => return computed_access(field.computed()),
            None if name.is_private() => return Access::Slow,
            None => shape.prototype.as_object(),
        },
    };
    let Some(property) = search_watching(rt, start, name, watched) else {
        return if start.is_some_and(|start| start.shape().meets_proxy()) {
            Access::Slow
        } else {
            Access::Missing
        };
    };
    match property.accessors().map(|(getter, _)| getter.as_function()) {
        Some(None) => Access::Missing,
        Some(Some(getter)) if shape.instance_type == InstanceType::TypedArray && is_typed_length(getter) => {
            Access::TypedArrayLength
        }
        Some(Some(getter)) => Access::Accessor(getter),
        None if property.attributes.is_plain_data() => Access::Cell(watched[watched.len() - 1]),
        None if watched.len() == 1 && shape.has(Shape::WATCHABLE) => computed_access(property.computed()),
        None => Access::Slow,
    }
}

fn analyze_store(
    rt: &mut Runtime,
    shape: Gc<Shape>,
    name: Name,
    mode: StoreMode,
    watched: &mut Vec<Gc<PropertyCell>>,
) -> Option<Access> {
    let is_define = mode == StoreMode::Define;
    let is_writable =
        |attributes: Attributes| attributes.is_plain_data() && attributes.has(Attributes::WRITABLE);
    let setter = |property: Property| property.accessors()?.1.as_function().map(Access::Accessor);
    if !shape.instance_type.is_object() || PropertyKey::Name(name).is_typed_index(&shape) {
        return None;
    }
    if shape.is_dictionary() {
        let owner = shape.owner.get().filter(|_| !is_define)?;
        let own = owner.peek(name)?;
        watched.push(rt.watch(owner, name));
        return if is_writable(own.attributes) { Some(Access::Cell(watched[0])) } else { setter(own) };
    }
    if let Some(field) = shape.find(name) {
        let is_allowed =
            if is_define { field.attributes == Attributes::DEFAULT } else { is_writable(field.attributes) };
        return is_allowed.then(|| Access::Field { field, location: shape.location(field) });
    }
    if !is_define {
        match search_watching(rt, shape.prototype.as_object(), name, watched) {
            _ if name.is_private() => return None,
            None if shape.meets_proxy() => return None,
            Some(inherited) if !is_writable(inherited.attributes) => return setter(inherited),
            _ => {}
        }
    }
    let attributes = if name.is_private() { Attributes::WRITABLE } else { Attributes::DEFAULT };
    let new_shape =
        shape.find_transition(Transition::Add(name, attributes)).filter(|_| shape.is_extensible())?;
    let field = new_shape.fields().next_back()?;
    Some(Access::AddField { field, location: new_shape.location(field), new_shape })
}

fn computed_access(computed: Option<Computed>) -> Access {
    match computed {
        Some(Computed::ArrayLength) => Access::ArrayLength,
        Some(Computed::FunctionPrototype) => Access::FunctionPrototype,
        _ => Access::Slow,
    }
}

fn is_typed_length(getter: JsFunction) -> bool {
    getter.builtin() == Some(Builtin::TypedArrayLength)
}

impl Value {
    /// The shape by which inline caches know this value: one for all strings.
    pub fn cache_shape(self) -> Gc<Shape> {
        if self.is_string() { Shape::fixed(InstanceType::OneByteString) } else { self.shape() }
    }
}
