//! Views of what has happened: deopts, the timeline, and the summary under a cell.

mod deopts;
pub mod summary;
mod timeline;
