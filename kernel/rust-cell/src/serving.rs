//! Running the student's passes and parts when the compiler asks. Each becomes a function from JSON to JSON.

use std::panic::{self, AssertUnwindSafe};

use hir::Graph;
use parts::{Call, CodeBlock, Decision, Lifetimes, Line, Placement, Tick};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::message::{Message, ask};

/// A pass or a part.
pub type Served = Box<dyn Fn(&str) -> String>;

/// Answers the kernel until it sends an empty line. Each request is an index, a space and some JSON.
///
/// Compiling a call takes half a second; staying in this loop is what makes one take a millisecond.
pub fn serve(functions: &[Served]) {
    let mut answer = Message::Serving;
    while let Some((index, given)) = ask(&answer).split_once(' ') {
        let run =
            || Message::Passed(functions[index.parse::<usize>().expect("the kernel sends an index")](given));
        answer = panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or(Message::Serving);
    }
}

/// Its callers are not generic, so that serde's code is compiled with this library and not with each cell.
fn through_json<Given: DeserializeOwned + 'static, Answer: Serialize + 'static>(
    function: Box<dyn Fn(Given) -> Answer>,
) -> Served {
    Box::new(move |given| {
        let answer = function(serde_json::from_str(given).expect("the kernel sends what it is given"));
        serde_json::to_string(&answer).expect("an answer is plain data")
    })
}

pub fn pass(function: fn(&mut Graph)) -> Served {
    through_json(Box::new(move |mut graph: Graph| {
        function(&mut graph);
        graph
    }))
}

#[inline(never)]
fn deciding_on_calls(function: Box<dyn Fn(Call) -> Decision>) -> Served {
    through_json(function)
}

#[inline(never)]
fn deciding_on_ticks(function: Box<dyn Fn(Tick) -> Decision>) -> Served {
    through_json(function)
}

pub fn inliner<Answer: Into<Decision> + 'static>(function: fn(&Call) -> Answer) -> Served {
    deciding_on_calls(Box::new(move |call| function(&call).into()))
}

pub fn tiering<Answer: Into<Decision> + 'static>(function: fn(&Tick) -> Answer) -> Served {
    deciding_on_ticks(Box::new(move |tick| function(&tick).into()))
}

pub fn allocator(function: fn(&Lifetimes) -> Vec<Placement>) -> Served {
    through_json(Box::new(move |lifetimes| function(&lifetimes)))
}

pub fn peephole(function: fn(&CodeBlock) -> Vec<Line>) -> Served {
    through_json(Box::new(move |block| function(&block)))
}
