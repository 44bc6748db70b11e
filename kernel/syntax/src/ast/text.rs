//! Strings in the AST, and the script they came from.

use std::fmt;
use std::rc::Rc;

/// A JavaScript string: UTF-16 units, which need not be well formed.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Text(pub Rc<[u16]>);

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text(text.encode_utf16().collect())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf16_lossy(&self.0))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}", self.to_string())
    }
}

/// A file, a notebook cell or a part of the standard library.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// Library code is hidden from stack traces and exempt from inlining budgets.
    pub is_builtin: bool,
}
