//! Tests of the whole engine: programs in every mode, and the mechanisms seen from inside.

mod mechanisms;
mod programs;
mod support;
mod tiering;
mod what_if;
