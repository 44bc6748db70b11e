//! Runs an exercise's file inside the engine, and answers what its check asks of the engine.
//!
//! `harness.js` is the half that exercises see. The two halves talk through one host function, in JSON.

use std::cell::RefCell;
use std::rc::Rc;

use engine::Engine;
use report::{Event, Problem, ScriptError};
use serde::Deserialize;
use serde_json::{Value, json};

use super::serve::{Link, apply};
use super::{machine_code, passes};
use crate::command::{self, Change, Command};
use crate::exercise::{Description, Exercise, Script, Verdict};

const HARNESS_NAME: &str = "the exercise harness";
const MAX_EXPLANATION_BYTES: usize = 4 << 10;
const HARNESS: &str = include_str!("harness.js");

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Question {
    Command { line: String },
    Events,
    Counters,
    Assemble { text: String },
    EncodeReloc { records: Vec<machine_code::Record> },
    DecodeReloc { bytes: Vec<u8> },
    Finish { result: Value },
}

#[derive(Default)]
struct State {
    events: Vec<Event>,
    result: Value,
}

pub fn describe(engine: &mut Engine, exercise: Exercise, link: &Rc<Link>) -> Result<Description, Problem> {
    let state = load(engine, &exercise, link)?;
    engine.run_cell(HARNESS_NAME, "__cutaway.describe()")?;
    result(&state)
}

/// An `Err` is an interrupt, or the fault of the exercise's file.
pub fn run(engine: &mut Engine, exercise: Exercise, link: &Rc<Link>) -> Result<Verdict, Problem> {
    // Only the simulator counts, and an engine can change to it only while no JavaScript is running.
    let counts =
        |script: &Script| ["cutaway.count", "cutaway.cost"].iter().any(|name| script.text.contains(name));
    if counts(&exercise.script) || exercise.helpers.iter().any(counts) {
        engine.set("backend", "simulator")?;
    }
    let state = load(engine, &exercise, link)?;
    engine.reset(None)?;
    engine.take_events();
    match engine.run_cell(HARNESS_NAME, "__cutaway.check()") {
        Ok(_) => result(&state),
        Err(error) if error.interrupted => Err(error.into()),
        Err(error) => Ok(Verdict { passed: false, message: explain(error, &exercise) }),
    }
}

fn load(engine: &mut Engine, exercise: &Exercise, link: &Rc<Link>) -> Result<Rc<RefCell<State>>, Problem> {
    let state = Rc::new(RefCell::new(State::default()));
    let (shared, link) = (state.clone(), link.clone());
    engine.define_host_function(
        "__cutawayHost",
        Box::new(move |engine, question| {
            let question =
                serde_json::from_str(question).map_err(|error| format!("bad argument: {error}"))?;
            Ok(answer(engine, question, &shared, &link)?.to_string())
        }),
    );
    engine.run_cell(HARNESS_NAME, HARNESS)?;
    for script in exercise.helpers.iter().chain([&exercise.script]) {
        // Alone first, so that a syntax error is shown in the file's own text.
        engine.check_syntax(&script.path, &script.text)?;
        // A function around the file keeps its names and the student's apart. It takes no line of its own.
        let parameters = "{ exercise, cutaway, expect, expectEqual, fail, same, show, random, use, exports }";
        let wrapped = format!(
            "__cutaway.define({}, function ({parameters}) {{ {{ {}\n}} }})",
            json!(script.path),
            script.text
        );
        engine.run_cell(&script.path, &wrapped)?;
    }
    engine.run_cell(HARNESS_NAME, &format!("__cutaway.load({})", json!(exercise.script.path)))?;
    Ok(state)
}

fn result<T: serde::de::DeserializeOwned>(state: &RefCell<State>) -> Result<T, Problem> {
    serde_json::from_value(state.take().result)
        .map_err(|error| Problem::other(format!("The exercise is malformed: {error}.")))
}

fn answer(
    engine: &mut Engine,
    question: Question,
    state: &RefCell<State>,
    link: &Rc<Link>,
) -> Result<Value, String> {
    Ok(match question {
        Question::Command { line } => match command::parse(&line)? {
            Command::View(request) => {
                json!(engine.view(&request).map_err(|problem| problem.to_string())?.document())
            }
            Command::Change(change) => {
                let said = apply(engine, &change).map_err(|problem| problem.to_string())?;
                if matches!(change, Change::Reset { .. }) {
                    engine.take_events();
                    state.borrow_mut().events.clear();
                }
                json!(said)
            }
            Command::AddPass { name, after } => {
                let added = engine.add_pass(&name, after.as_deref(), passes::remote(&name, link));
                json!(added.map_err(|problem| problem.to_string())?)
            }
            Command::TestPass { name, after } => passes::test(engine, name, after.as_deref(), link)?,
            _ => return Err(format!("A check cannot use `{line}`.")),
        },
        Question::Events => {
            state.borrow_mut().events.extend(engine.take_events());
            json!(state.borrow().events)
        }
        Question::Counters => {
            let counters = engine.counters().ok_or("Write `cutaway.count` or `cutaway.cost` in full.")?;
            json!([counters.instructions, counters.runtime_calls, counters.allocations])
        }
        Question::Assemble { text } => json!(machine_code::assemble(&text)?),
        Question::EncodeReloc { records } => json!(machine_code::encode(&records)?),
        Question::DecodeReloc { bytes } => json!(machine_code::decode(&bytes)?),
        Question::Finish { result } => {
            state.borrow_mut().result = result;
            Value::Null
        }
    })
}

/// An exception that ended a check, with only the student's own code in its excerpt and stack.
fn explain(mut error: ScriptError, exercise: &Exercise) -> String {
    let is_ours = |name: &str| {
        name == HARNESS_NAME
            || name == exercise.script.path
            || exercise.helpers.iter().any(|helper| helper.path == name)
    };
    if error.stack.iter().all(|frame| is_ours(&frame.script)) {
        error.excerpt = None;
        error.stack.retain(|frame| frame.script != HARNESS_NAME);
        error.stack.truncate(1);
        return format!(
            "The check could not use what your code gave it. {}",
            views::error_text(&error, false)
        );
    }
    error.stack.retain(|frame| !is_ours(&frame.script));
    error.excerpt.take_if(|excerpt| is_ours(&excerpt.script));
    let mut text = format!("Your code threw {}", views::error_text(&error, false));
    crate::console::shorten(&mut text, MAX_EXPLANATION_BYTES);
    text
}
