//! The parts of the compiler that a student can replace, as functions from plain data to plain data.
//!
//! | Part | Is given | Answers |
//! |-|-|-|
//! | Inliner | A [`Call`] | A [`Decision`] |
//! | Tiering | A [`Tick`] | A [`Decision`] |
//! | Allocator | The [`Lifetimes`] of a function's values | A [`Placement`] for each |
//! | Peephole | A [`CodeBlock`] | The [`Line`]s that take its place |
//!
//! Both ways the data travels as JSON, so the compiler asks a [`Replacement`] and cannot tell whether Rust or
//! JavaScript answers. Rust cells are compiled with this crate, and use the same types.
//!
//! This crate must not know any other.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod allocator;
mod answer;
mod decision;
mod part;
mod peephole;
mod replacement;

pub use allocator::{
    LaidBlock, LaidInstruction, Lifetime, Lifetimes, Mention, Piece, Placement, Reservation, Span, Use,
};
pub use decision::{Call, Decision, Tick};
pub use part::{Fields, Part};
pub use peephole::{CodeBlock, Instruction, Line};
pub use replacement::{Ask, Failure, Replacement, Tally};

/// Declares what a part is given. The comment on each field is also its line in `%help`.
macro_rules! given {
    ($(
        #[doc = $about:literal]
        struct $name:ident { $($(#[doc = $help:literal])+ $field:ident: $type:ty,)* }
    )*) => {$(
        #[doc = $about]
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($(#[doc = $help])+ pub $field: $type,)* }

        impl $name {
            pub(crate) const FIELDS: crate::Fields = crate::Fields {
                name: stringify!($name),
                about: $about,
                fields: &[$((stringify!($field), concat!($($help),+)),)*],
            };
        }
    )*};
}

pub(crate) use given;
