//! The engine's state as [`report`] records.

mod deopts;
pub(crate) mod source;
mod timeline;

use report::{Problem, Report, Request};

use crate::Engine;

impl Engine {
    pub fn view(&mut self, request: &Request) -> Result<Report, Problem> {
        Ok(match request {
            Request::Parse { function } => {
                Report::Parse(source::parse(&self.find_function(function)?.ast, |_| None))
            }
            Request::Deopts { function } => Report::Deopts(self.deopts(function.as_deref())?),
            Request::Timeline { function } => Report::Timeline(self.timeline(function.as_deref())?),
            _ => return Err(Problem::other("This view is not available.")),
        })
    }
}
