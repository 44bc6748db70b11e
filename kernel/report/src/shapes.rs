//! Shapes: the transition tree, and the layout of one object.

use crate::{Word, records};

records! {
    /// `%shapes`.
    struct Shapes {
        /// A forest, each parent before its children.
        shapes: Vec<Shape>,
        /// How many more shapes there are.
        omitted: u32,
        /// The objects asked about: the expression's value, or the elements of an array of objects.
        objects: Vec<ObjectLayout>,
    }

    /// One shape.
    struct Shape {
        /// Its name, such as `Point{x,y}`.
        name: String,
        /// The index of the shape that it is a transition from.
        parent: Option<u32>,
        /// That transition, such as `+y`; empty for a root.
        transition: String,
        /// Facts worth a glance, such as the new field's representation: `y: Double`.
        notes: Vec<String>,
    }

    /// One object in memory.
    struct ObjectLayout {
        /// The object, as the console would print it briefly.
        value: String,
        /// The index of its shape; none for a value that has none, such as a Smi.
        shape: Option<u32>,
        /// Its words: `place` is an offset such as `+24`, and `meaning` the field's name.
        words: Vec<Word>,
    }
}
