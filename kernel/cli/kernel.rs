//! `cutaway kernel`: what the kernelspec runs.

use std::path::PathBuf;

use clap::Args;
use session::Session;

use crate::limits::Limits;
use crate::{Error, embedded};

#[derive(Args)]
pub struct Kernel {
    connection_file: PathBuf,
    #[command(flatten)]
    limits: Limits,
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
