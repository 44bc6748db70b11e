//! Tests of the whole engine: programs in every mode, and the mechanisms seen from inside.

mod graphs;
mod heap;
mod language;
mod generated;
mod deopt_records;
mod mechanisms;
mod programs;
mod reports;
mod source_limits;
mod simulator;
mod support;
mod tiering;
mod what_if;
