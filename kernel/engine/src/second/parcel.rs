//! A function and all that it uses, as plain data that another engine can rebuild.
//!
//! ```text
//! const LIMIT = 20;                                   function: cell 0
//! function small(n) { return n < LIMIT; }             globals:  small = cell 1, LIMIT = 20
//! function inliner(call) {                            cell 0:   the literal at bytes 58..117 of In[1]
//!   return small(call.nodes); }                       cell 1:   the literal at bytes 18..57 of In[1]
//! ```
//!
//! Values are copied, and no statement is run again. So a table that a loop has filled arrives full, a closure
//! keeps its variables, and a slow cell costs nothing.

use serde::{Deserialize, Serialize};
use syntax::ast::Function;

/// A student's function with the globals that it uses. Two are equal if neither holds anything that the other lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub(super) function: Item,
    pub(super) globals: Vec<Global>,
    pub(super) cells: Vec<Packed>,
    /// The name and the text of each script that has one of its functions.
    pub(super) scripts: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Global {
    pub name: String,
    pub value: Item,
    pub is_constant: bool,
}

/// A value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Item {
    Undefined,
    Null,
    /// A variable in its dead zone.
    Hole,
    Boolean(bool),
    /// Its bits, since JSON has no NaN.
    Number(u64),
    String(Vec<u16>),
    /// Something that every engine has, by its dotted path.
    Library(String),
    /// An index into [`Parcel::cells`].
    Cell(usize),
}

/// Something with an identity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Packed {
    pub kind: Kind,
    /// `None` leaves it the one that it is made with.
    pub prototype: Option<Item>,
    pub members: Vec<Member>,
    /// A context's variables, or a collection's keys and values in turn.
    pub contents: Vec<Item>,
    pub is_extensible: bool,
}

/// How to make a cell, before it is filled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    Object,
    Array(u32),
    Symbol {
        description: Item,
        is_private: bool,
    },
    Context {
        parent: Item,
    },
    Closure {
        script: usize,
        literal: Literal,
        context: Item,
        instances_inherit: Option<Item>,
    },
    /// The target, the receiver and the arguments.
    Bound(Vec<Item>),
    /// By `new`, with a class of the library.
    Constructed {
        class: String,
        arguments: Vec<Item>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Member {
    pub key: Item,
    /// The value, or else the getter.
    pub value: Item,
    /// Only an accessor has this.
    pub setter: Option<Item>,
    /// Whether it is writable, enumerable and configurable.
    pub attributes: [bool; 3],
}

/// Picks one function literal out of a script. The span alone would not: a class's constructor and its
/// initializers may share theirs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Literal([u32; 6]);

impl Literal {
    pub fn of(function: &Function) -> Literal {
        Literal([
            function.span.start,
            function.span.end,
            function.kind as u32,
            function.id_count,
            function.slot_kinds.len() as u32,
            function.initializers.first().map_or(0, |span| span.start),
        ])
    }
}
