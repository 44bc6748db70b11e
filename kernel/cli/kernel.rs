//! `cutaway kernel`: what the kernelspec runs.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{FalseyValueParser, RangedU64ValueParser};
use session::Session;
use session::worker::WorkerOptions;

use crate::{Error, embedded, this_program};

#[derive(Args)]
pub struct Kernel {
    connection_file: PathBuf,
    #[command(flatten)]
    limits: Limits,
}

/// The options of every command that runs JavaScript. A hub sets them through the environment.
#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// Execute machine code on the simulator
    #[arg(long, env = "CUTAWAY_SIMULATE", value_parser = FalseyValueParser::new())]
    pub simulate: bool,
    /// The most memory that the JavaScript heap may take
    #[arg(long, env = "CUTAWAY_MAX_HEAP", value_name = "MIB")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(8..=1 << 20))]
    pub max_heap: Option<usize>,
}

impl Limits {
    pub fn worker_options(self) -> Result<WorkerOptions, String> {
        Ok(WorkerOptions { program: this_program()?, max_heap_mib: self.max_heap, simulate: self.simulate })
    }
}

impl Kernel {
    pub fn run(self) -> Result<(), Error> {
        let (worker, exercises) = (self.limits.worker_options()?, embedded::exercises()?);
        std::thread::spawn(views::warm_up);
        jupyter::serve(&self.connection_file, |interrupt| {
            Session::new(worker, exercises, PathBuf::new(), interrupt)
        })
        .map_err(|error| format!("cannot serve {}: {error}", self.connection_file.display()).into())
    }
}
