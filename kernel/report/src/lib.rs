//! Plain records of each stage and event.
