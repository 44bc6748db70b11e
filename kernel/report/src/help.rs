//! Help pages. In their sentences, `backticks` mark code.

use crate::records;

records! {
    /// `%help`.
    struct Help {
        /// The topic.
        title: String,
        /// How a command is typed; empty for other topics.
        usage: String,
        /// The explanation.
        paragraphs: Vec<String>,
        /// Lists of commands, options or terms.
        sections: Vec<HelpSection>,
        /// A pass's Rust source.
        rust_source: Option<String>,
    }

    /// A titled list.
    struct HelpSection {
        /// Its heading.
        title: String,
        /// Each term, and one sentence about it.
        entries: Vec<(String, String)>,
    }
}
