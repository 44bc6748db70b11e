//! The relocation stream: a compact list of notes about machine code, byte-compatible with V8 5.2.
//!
//! A [`Record`] says "at this pc there is a call", "this word is a heap pointer" or "this came from source
//! offset 41". The [`Writer`] packs records into bytes, the [`Reader`] unpacks those that a [`Mask`] selects,
//! and [`explain`] names every bit for the `%reloc` view. `docs/relocation.md` describes the bytes.
//!
//! This crate knows nothing of instructions or of the engine, and has no dependencies: Rust cells load it.
//!
//! ```
//! use reloc::{Mode, Reader, Writer};
//!
//! let mut writer = Writer::new();
//! writer.write(1, Mode::CodeTargetWithId, 7);
//! writer.write(8, Mode::EmbeddedObject, 0);
//! let bytes = writer.finish();
//! assert_eq!(bytes, [0x06, 0x1c, 0x1c]);
//!
//! let object = Reader::new(&bytes, Mode::EmbeddedObject).next().unwrap().unwrap();
//! assert_eq!(object.pc, 8);
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod explain;
mod format;
mod mode;
mod reader;
mod writer;

pub use explain::{ExplainedByte, ExplainedRecord, Field, FieldKind, explain};
pub use format::Form;
pub use mode::{Mask, Mode};
pub use reader::{Error, Reader, decode};
pub use writer::{Packing, Writer, encode, encode_telling};

/// One note about the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// Bytes from the start of the code. A call's record points at its rel32, an object's at its imm64.
    pub pc: usize,
    /// What it says of that place.
    pub mode: Mode,
    /// The id, position or reason; 0 for modes that carry none.
    pub data: i64,
}
