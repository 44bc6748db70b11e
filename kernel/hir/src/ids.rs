//! Typed indices, and the vectors and hash tables that they index.

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::Graph;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                write!(out, "{}{}", $prefix, self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, out)
            }
        }
    )*};
}

ids! {
    /// An instruction, and the value that it defines. No pass renumbers or reuses one.
    ValueId "v";
    /// A basic block. No pass renumbers or reuses one.
    BlockId "B";
    /// The layout of the frame that a `Simulate` or an `EnterInlined` lists.
    FrameId "frame";
    /// A heap object in the [`Table`](crate::Table).
    ObjectId "object";
    /// A shape, which V8 calls a map, in the [`Table`](crate::Table).
    ShapeId "shape";
    /// A property cell in the [`Table`](crate::Table).
    CellId "cell";
    /// A stub in the [`Table`](crate::Table).
    StubId "stub";
    /// A function literal in the [`Table`](crate::Table).
    FunctionId "function";
    /// The name of a property or variable in the [`Table`](crate::Table).
    NameId "name";
}

macro_rules! maps {
    ($($(#[$doc:meta])* $name:ident $id:ident $count:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name<T>(Vec<T>);

        impl<T: Clone> $name<T> {
            /// Starts with `initial` for each id that the graph has given out so far.
            pub fn new(graph: &Graph, initial: T) -> Self {
                Self(vec![initial; graph.$count()])
            }

            /// The entry, or `None` for an id that is younger than the map.
            pub fn get(&self, id: $id) -> Option<&T> {
                self.0.get(id.index())
            }
        }

        impl<T> Index<$id> for $name<T> {
            type Output = T;

            fn index(&self, id: $id) -> &T {
                &self.0[id.index()]
            }
        }

        impl<T> IndexMut<$id> for $name<T> {
            fn index_mut(&mut self, id: $id) -> &mut T {
                &mut self.0[id.index()]
            }
        }
    )*};
}

maps! {
    /// One `T` for each value.
    ValueMap ValueId value_limit;
    /// One `T` for each block.
    BlockMap BlockId block_limit;
}

/// The standard hasher resists attacks on a server, at several times the cost; our keys are a few small ids.
pub(crate) type QuickMap<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;

#[derive(Clone, Copy, Default)]
pub(crate) struct QuickHasher(u64);

impl Hasher for QuickHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        // Doubles differ in their high bits, which a product alone would never bring down.
        let product = (self.0 ^ word ^ (word >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = product.rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
