//! A student's part, as the compiler holds it: something to ask, with a name to blame.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Call, CodeBlock, Decision, Lifetimes, Line, Part, Placement, Tick};

/// Runs the student's function, from JSON to JSON. The error is a phrase, such as "it panicked: …".
pub type Ask = Rc<dyn Fn(&str) -> Result<String, String>>;

/// The function that stands in for a built-in part.
#[derive(Clone)]
pub struct Replacement {
    /// The part that it is.
    pub part: Part,
    /// The function's name.
    pub name: Rc<str>,
    /// Whether a Rust cell has it, as opposed to JavaScript.
    pub is_rust: bool,
    ask: Ask,
    tally: Rc<Cell<Tally>>,
}

/// What a replacement has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// How often it was asked.
    pub asked: u64,
    /// How often it said yes, placed a function's values, or changed a block.
    pub acted: u64,
}

/// A replacement has given no answer, or one that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The part that it is.
    pub part: Part,
    /// The function's name.
    pub name: Rc<str>,
    /// What went wrong, and the rule that this breaks.
    pub what: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} `{}` failed: {}", self.part.noun(), self.name, self.what)
    }
}

impl std::error::Error for Failure {}

impl fmt::Debug for Replacement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} `{}`", self.part.noun(), self.name)
    }
}

fn as_json(given: &impl Serialize) -> String {
    serde_json::to_string(given).expect("what a part is given is plain data")
}

impl Replacement {
    /// The function `name` as `part`. Each question goes to `ask`.
    pub fn new(part: Part, name: &str, ask: Ask) -> Replacement {
        Replacement { part, name: name.into(), is_rust: false, ask, tally: Rc::default() }
    }

    /// The same, known to be a Rust cell's.
    pub fn in_rust(self) -> Replacement {
        Replacement { is_rust: true, ..self }
    }

    /// What it and its clones have done.
    pub fn tally(&self) -> Tally {
        self.tally.get()
    }

    /// Blames it for `what`.
    pub fn failure(&self, what: String) -> Failure {
        Failure { part: self.part, name: self.name.clone(), what }
    }

    /// Asks an inliner. The reason that comes back names it.
    pub fn inline(&self, call: &Call) -> Result<Decision, Failure> {
        self.decide(&as_json(call))
            .map_err(|what| self.failure(format!("at the call of `{}`, {what}", call.name)))
    }

    /// Asks a tiering policy. The reason that comes back names it.
    pub fn optimize(&self, tick: &Tick) -> Result<Decision, Failure> {
        self.decide(&as_json(tick)).map_err(|what| self.failure(what))
    }

    /// Asks an allocator. There is a placement for each value, but none has been checked.
    pub fn allocate(&self, function: &Lifetimes) -> Result<Vec<Placement>, Failure> {
        let answer = self.ask(&as_json(function)).and_then(|answer| Placement::read_all(&answer, function));
        self.count(true);
        answer.map_err(|what| self.failure(what))
    }

    /// Asks a peephole optimizer. Each line that is kept is one of the block's, but none has been checked.
    pub fn rewrite(&self, block: &CodeBlock) -> Result<Vec<Line>, Failure> {
        let answer = self.ask(&as_json(block)).and_then(|answer| Line::read_all(&answer, block));
        let unchanged = block.instructions.iter().map(|instruction| instruction.keep());
        self.count(answer.as_ref().is_ok_and(|lines| !lines.iter().cloned().eq(unchanged)));
        answer.map_err(|what| self.failure(what))
    }

    fn decide(&self, given: &str) -> Result<Decision, String> {
        let decision = self.ask(given).and_then(|answer| Decision::read(&answer));
        self.count(decision.as_ref().is_ok_and(|decision| decision.yes));
        let Decision { yes, why } = decision?;
        let why = match &*why {
            "" => format!("{} said {}", self.name, if yes { "yes" } else { "no" }),
            why => format!("{}: {why}", self.name),
        };
        Ok(Decision { yes, why: why.into() })
    }

    fn ask(&self, given: &str) -> Result<Value, String> {
        serde_json::from_str(&(self.ask)(given)?)
            .map_err(|error| format!("its answer is unreadable: {error}"))
    }

    fn count(&self, has_acted: bool) {
        self.tally
            .update(|Tally { asked, acted }| Tally { asked: asked + 1, acted: acted + u64::from(has_acted) });
    }
}
