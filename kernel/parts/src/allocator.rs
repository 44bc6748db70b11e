//! What an allocator is given, and the places that it answers with.
//!
//! Everything is laid out on one line of *points*, four for each instruction. The instruction at 8 has:
//!
//! ```text
//!  8   before it, where values may move
//!  9   where it reads its inputs
//! 10   where it writes its output, and where a call destroys every register
//! 11   after it
//! ```
//!
//! So an input that ends at 10 and an output that starts at 10 may share a register.

use serde::Serialize;
use serde_json::Value;

use crate::answer::{only_keys, quoted, reason};

crate::given! {
    /// One function, laid out on a line of points. Each instruction has four: before it, reading, writing, and after it.
    struct Lifetimes {
        /// The function's name.
        name: String,
        /// Each value that needs a place, as a `Lifetime`, in the order of their starts.
        values: Vec<Lifetime>,
        /// The general registers that may be given out. `%set registers` says how many.
        registers: Vec<String>,
        /// The registers for doubles.
        double_registers: Vec<String>,
        /// The points at which a call destroys every register, in order.
        calls: Vec<u32>,
        /// Where an instruction takes a register for itself, as `Reservation`s.
        reserved: Vec<Reservation>,
        /// The blocks along the line, as `LaidBlock`s. A loop's stand together.
        blocks: Vec<LaidBlock>,
        /// The instructions along the line, as `LaidInstruction`s.
        instructions: Vec<LaidInstruction>,
    }

    /// The live interval of one value.
    struct Lifetime {
        /// Its index in `values`.
        id: usize,
        /// What `%regalloc` calls it, such as `i7`.
        name: String,
        /// Whether it needs a register for doubles.
        is_double: bool,
        /// The point at which it is defined.
        start: u32,
        /// The first point at which it is no longer needed.
        end: u32,
        /// The `Span`s in which it is live. Between them are holes, where another value may have its register.
        ranges: Vec<Span>,
        /// Where instructions and phis use it, as `Use`s, in order. Deopts can read it anywhere, and are left out.
        uses: Vec<Use>,
        /// The registers that it could keep from start to end: those of its kind that no call or instruction takes.
        allowed: Vec<String>,
        /// Whether it is live across a call.
        crosses_call: bool,
        /// Whether it is a constant or a parameter. On the `"stack"` it then needs no slot and no store.
        has_home: bool,
        /// The ids of the values with which sharing a register would save a move.
        hints: Vec<usize>,
    }

    /// A stretch of the line.
    struct Span {
        /// Its first point.
        start: u32,
        /// The first point that is past it.
        end: u32,
    }

    /// A place where a value is read or written.
    struct Use {
        /// The point.
        at: u32,
        /// Whether it must be in a register there. If it is on the stack, that costs a move.
        needs_register: bool,
        /// A guess at how often this runs, for each call of the function.
        frequency: f64,
    }

    /// A register that an instruction insists on, as `idiv` does on `rax`. No value may live in it meanwhile.
    struct Reservation {
        /// The register.
        register: String,
        /// The first point at which it is taken.
        start: u32,
        /// The first point at which it is free again.
        end: u32,
    }

    /// A block, on the line.
    struct LaidBlock {
        /// What `%regalloc` calls it, such as `B2`.
        name: String,
        /// Its first point.
        start: u32,
        /// The first point that is past it.
        end: u32,
        /// The blocks that jump here, as indices in `blocks`.
        predecessors: Vec<usize>,
        /// Where it jumps, as indices in `blocks`.
        successors: Vec<usize>,
        /// The ids of the values that are its phis.
        phis: Vec<usize>,
        /// A guess at how often it runs, for each call of the function.
        frequency: f64,
    }

    /// An instruction, on the line.
    struct LaidInstruction {
        /// Its first point, a multiple of 4.
        at: u32,
        /// What it does, such as `add` or `load-word`.
        mnemonic: String,
        /// Whether it destroys every register.
        is_call: bool,
        /// The values that it names, as `Mention`s.
        operands: Vec<Mention>,
    }

    /// One operand of an instruction.
    struct Mention {
        /// The value's id.
        value: usize,
        /// `read`; `read-late` if the output must not overwrite it; `write`; or `temporary`.
        access: String,
        /// `register`, `register-or-memory`, `anywhere` or `deopt`; or the one register that the engine copies it through.
        constraint: String,
    }
}

/// Where one value lives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Placement {
    /// In order. Each lasts until the next.
    pub pieces: Vec<Piece>,
}

/// A part of a value's life that it spends in one place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Piece {
    /// The point from which it is there.
    pub from: u32,
    /// A register's name, or [`Placement::STACK`].
    pub place: String,
    /// What `%regalloc` gives as the reason. It may be empty.
    pub why: String,
}

impl Placement {
    /// The place that is no register: a spill slot, or the home of a constant or a parameter.
    pub const STACK: &str = "stack";

    /// In one place from its start.
    pub fn at(place: impl Into<String>, why: impl Into<String>) -> Placement {
        Placement { pieces: Vec::new() }.then(0, place, why)
    }

    /// The same, but in another place from the point `from` on.
    pub fn then(mut self, from: u32, place: impl Into<String>, why: impl Into<String>) -> Placement {
        self.pieces.push(Piece { from, place: place.into(), why: why.into() });
        self
    }

    /// One for each value of `function`.
    pub(crate) fn read_all(answer: &Value, function: &Lifetimes) -> Result<Vec<Placement>, String> {
        let wanted = function.values.len();
        let Value::Array(items) = answer else {
            return Err(format!(
                "it answered {}. An answer is a list, with a place for each value",
                quoted(answer)
            ));
        };
        if items.len() != wanted {
            return Err(format!("it gave {} places for {wanted} values. Each value needs one", items.len()));
        }
        let read = |(item, value): (&Value, &Lifetime)| {
            let pieces = item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
            let pieces = pieces.iter().map(Piece::read).collect::<Result<_, _>>();
            Ok(Placement { pieces: pieces.map_err(|what| format!("for {}, {what}", value.name))? })
        };
        items.iter().zip(&function.values).map(read).collect()
    }
}

impl Piece {
    fn read(piece: &Value) -> Result<Piece, String> {
        match (piece, piece.get("place")) {
            (Value::String(place), _) => Ok(Piece { from: 0, place: place.clone(), why: String::new() }),
            (Value::Object(object), Some(Value::String(place))) => {
                only_keys(object, &["from", "place", "why"])?;
                let from = object.get("from").map_or(Ok(0), |from| {
                    let point = from.as_u64().and_then(|point| u32::try_from(point).ok());
                    point.ok_or_else(|| format!("it gave `{from}` as a `from`, which must be a point"))
                });
                Ok(Piece { from: from?, place: place.clone(), why: reason(object)? })
            }
            _ => Err(format!(
                "it gave {}. A place is a register's name or `\"stack\"`, alone or as `{{ from, place, why }}`",
                if piece.is_null() { "no place".into() } else { quoted(piece) }
            )),
        }
    }
}
