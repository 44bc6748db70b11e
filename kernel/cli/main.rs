//! The `cutaway` command.

fn main() {}
