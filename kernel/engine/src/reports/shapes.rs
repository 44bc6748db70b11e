//! Shapes with the transitions that led to them, and objects word by word.

use std::collections::{BTreeMap, HashMap};

use report::{ObjectLayout, Shapes, Word};
use runtime::{
    Change, FieldLocation, Gc, InstanceType, JsObject, Shape, SharedFunction, Transition, Value,
    describe_shape, describe_value, layout,
};

use crate::Engine;

const MAX_SHAPES: usize = 150;
const MAX_OBJECTS: usize = 6;
const MAX_WORDS: usize = 12;

impl Engine {
    /// The shapes of the program's global objects, and those that its sites have met.
    pub(super) fn shapes_in_use(&self) -> Shapes {
        let globals = self.rt.global_names().into_iter().filter_map(|name| self.rt.peek_global(name));
        in_use(self.current_functions().into_iter().filter(|function| !function.is_builtin()), globals)
    }
}

fn in_use(
    functions: impl Iterator<Item = Gc<SharedFunction>>,
    values: impl Iterator<Item = Value>,
) -> Shapes {
    let mut shapes: Vec<Gc<Shape>> = values.filter_map(Value::as_object).map(JsObject::shape).collect();
    for function in functions {
        let history = function.history.borrow();
        shapes.extend(history.iter().filter_map(|step| match step.change {
            Change::Cached { cause, .. } => cause.as_native::<Shape>(),
            Change::Patched { .. } => None,
        }));
        if let Some(vector) = function.vector() {
            shapes.extend(
                vector.metadata().slots().filter_map(|(slot, _)| vector.feedback(slot).as_native::<Shape>()),
            );
        }
    }
    shapes.retain(|shape| matches!(shape.instance_type, InstanceType::Object | InstanceType::Array));
    shapes.retain(|shape| !shape.has(Shape::WATCHABLE));
    forest(shapes).0
}

/// The layout of `value`; for an array of objects, those of its elements.
pub fn of_value(value: Value) -> Shapes {
    let array = value.as_object().filter(|object| object.is_array());
    let elements =
        array.and_then(|array| array.tagged_elements()?.items().get(..array.array_length() as usize));
    let values = match elements {
        Some(elements) if !elements.is_empty() && elements.iter().all(|element| element.is_object()) => {
            elements
        }
        _ => std::slice::from_ref(&value),
    };
    let (mut shapes, indices) =
        forest(values.iter().filter_map(|value| value.as_object()).map(JsObject::shape));
    let layout = |&value: &Value| ObjectLayout {
        value: describe_value(value),
        shape: value.as_object().and_then(|object| indices.get(&object.shape().id).copied()),
        words: value.as_object().map_or_else(|| primitive_words(value), object_words),
    };
    shapes.objects = values.iter().take(MAX_OBJECTS).map(layout).collect();
    shapes
}

/// These shapes and their ancestors, and each one's index by its id.
fn forest(leaves: impl IntoIterator<Item = Gc<Shape>>) -> (Shapes, HashMap<u32, u32>) {
    // A shape is younger than its parent, so the order of ids puts parents first.
    let mut by_id = BTreeMap::new();
    for leaf in leaves {
        let mut line = std::iter::successors(Some(leaf), |shape| Some(shape.parent?.0));
        while line.next().is_some_and(|shape| by_id.insert(shape.id, shape).is_none()) {}
    }
    let indices: HashMap<u32, u32> = by_id.keys().copied().zip(0..).take(MAX_SHAPES).collect();
    let record = |shape: &Gc<Shape>| report::Shape {
        name: describe_shape(*shape),
        parent: shape.parent.map(|(parent, _)| indices[&parent.id]),
        transition: shape.parent.map_or(String::new(), |(_, transition)| match transition {
            Transition::Add(name, _) => format!("+{name}"),
            Transition::Reconfigure(name, _) => format!("redefine {name}"),
            Transition::Elements(kind) => kind.name().into(),
            Transition::Restrict(level) => format!("{level:?}").to_lowercase(),
        }),
        notes: match (shape.parent, shape.fields().next_back()) {
            (Some((_, Transition::Add(..))), Some(field)) => {
                vec![format!("{}: {:?}", field.name, field.representation())]
            }
            _ => Vec::new(),
        },
    };
    let shapes = by_id.values().take(MAX_SHAPES).map(record).collect();
    (Shapes { shapes, omitted: (by_id.len() - indices.len()) as u32, objects: Vec::new() }, indices)
}

fn word(place: impl Into<String>, value: impl Into<String>, meaning: impl Into<String>) -> Word {
    Word { place: place.into(), value: value.into(), meaning: meaning.into(), site: None }
}

/// What one tagged word holds: the number itself, or a pointer to something.
fn tagged(value: Value) -> String {
    match value.as_smi() {
        Some(smi) => format!("Smi {smi}"),
        None if value.is_number() => format!("→ heap number {}", describe_value(value)),
        None => format!("→ {}", describe_value(value)),
    }
}

fn primitive_words(value: Value) -> Vec<Word> {
    if value.is_smi() {
        return vec![word(
            "",
            format!("{:#018x}", value.bits()),
            "a Smi: the word itself, with no object behind it",
        )];
    }
    let mut words = vec![word("+0", format!("→ {}", describe_shape(value.shape())), "shape")];
    let bits = value.as_number().map(|number| format!("{:#018x}", number.to_bits()));
    words.extend(bits.map(|bits| word(format!("+{}", layout::NUMBER_VALUE), bits, "the double's bits")));
    words
}

fn word_at(object: JsObject, offset: i32) -> Value {
    object.words()[(offset / layout::WORD) as usize]
}

fn object_words(object: JsObject) -> Vec<Word> {
    [header_words(object), field_words(object), element_words(object)].concat()
}

fn header_words(object: JsObject) -> Vec<Word> {
    let shape = object.shape();
    let at = |offset: i32, is_empty: bool, meaning: &str| {
        let value = if is_empty { "→ (none)".into() } else { tagged(word_at(object, offset)) };
        word(format!("+{offset}"), value, meaning)
    };
    let has_no_properties = !shape.is_dictionary() && shape.out_of_object_count() == 0;
    let has_no_elements = object.tagged_elements().is_some_and(|elements| elements.length() == 0);
    let mut words = vec![
        word("+0", format!("→ {}", describe_shape(shape)), "shape"),
        at(layout::OBJECT_PROPERTIES, has_no_properties, "properties"),
        at(layout::OBJECT_ELEMENTS, has_no_elements, "elements"),
    ];
    words.extend(object.is_array().then(|| at(layout::ARRAY_LENGTH, false, "length")));
    words
}

fn field_words(object: JsObject) -> Vec<Word> {
    let shape = object.shape();
    let outside = word_at(object, layout::OBJECT_PROPERTIES).as_fixed_array();
    let stored = || shape.fields().filter(|field| field.computed().is_none());
    let words = stored().map(|field| {
        let (place, value) = match shape.location(field) {
            FieldLocation::InObject(offset) => (format!("+{offset}"), Some(word_at(object, offset))),
            FieldLocation::OutOfObject(offset) => {
                let index = ((offset - layout::FIXED_ITEMS) / layout::WORD) as usize;
                (format!("properties[{index}]"), outside.map(|array| array.get(index)))
            }
        };
        word(place, value.map_or(String::new(), tagged), format!(".{}", field.name))
    });
    first_of(stored().count(), words)
}

fn element_words(object: JsObject) -> Vec<Word> {
    let (items, doubles) = (object.tagged_elements(), object.double_elements());
    let capacity = items.map(|array| array.length()).or(doubles.map(|array| array.length())).unwrap_or(0);
    let length = if object.is_array() { capacity.min(object.array_length() as usize) } else { capacity };
    let words = (0..length).map(|index| {
        let double = || Some(format!("double {}", doubles?.get(index)?));
        let value = items.map(|array| tagged(array.get(index))).or_else(double).unwrap_or("the hole".into());
        word(format!("elements[{index}]"), value, format!("[{index}]"))
    });
    first_of(length, words)
}

/// As many of `total` words as a glance can take in, and a row that counts the rest.
fn first_of(total: usize, words: impl Iterator<Item = Word>) -> Vec<Word> {
    let rest = (total > MAX_WORDS).then(|| word("…", "", format!("{} more", total - MAX_WORDS)));
    words.take(MAX_WORDS).chain(rest).collect()
}
