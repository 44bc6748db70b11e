//! `Promise.all` and its kin. Each item's outcome either settles the whole at once, or is kept until all are in.
//!
//! | | An item is fulfilled | An item is rejected | When all are in |
//! |-|-|-|-|
//! | `all` | Kept | Rejects | Resolves with the list |
//! | `allSettled` | Kept | Kept | Resolves with the list |
//! | `any` | Resolves | Kept | Rejects with an `AggregateError` |
//! | `race` | Resolves | Rejects | Nothing |

use std::cell::{Cell, RefCell};

use runtime::Runtime;
use runtime::heap::{Gc, HeapStruct, Rooted, Trace, Value};
use runtime::jobs::{NativeClosure, captured};
use runtime::objects::{Call, JsResult};

use super::record;
use crate::iterator::iterate;
use crate::support::{invoke, property};

#[derive(Clone, Copy, PartialEq, Trace)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

#[derive(Trace)]
struct Gathering {
    combinator: Combinator,
    /// The hole for an item that has not been heard of.
    outcomes: RefCell<Vec<Value>>,
    /// How many those are, and one more until the iteration is over.
    missing: Cell<usize>,
    settlers: [Value; 2],
}

impl HeapStruct for Gathering {
    fn describe(&self) -> String {
        "outcomes of promises".into()
    }
}

static KEEP_VALUE: NativeClosure =
    NativeClosure { name: "keep a value", length: 1, body: |rt, call| keep(rt, call, "fulfilled", "value") };
static KEEP_REASON: NativeClosure =
    NativeClosure { name: "keep a reason", length: 1, body: |rt, call| keep(rt, call, "rejected", "reason") };

fn keep(rt: &mut Runtime, call: &Call, status: &str, role: &str) -> JsResult<Value> {
    let gathering: Gc<Gathering> = captured(call).get(0).as_native().expect("it was made with one");
    let index = captured(call).get(1).as_smi().expect("it was made with one") as usize;
    if !gathering.outcomes.borrow()[index].is_hole() {
        return Ok(Value::undefined());
    }
    let mut outcome = call.argument(0);
    if gathering.combinator == Combinator::AllSettled {
        let status = rt.intern_str(status).value();
        outcome = record(rt, &[("status", status), (role, outcome)]);
    }
    gathering.outcomes.borrow_mut()[index] = outcome;
    let Some(whole) = count_one(rt, gathering) else { return Ok(Value::undefined()) };
    rt.call(
        gathering.settlers[usize::from(gathering.combinator == Combinator::Any)],
        Value::undefined(),
        &[whole],
    )
}

/// If that was the last, gives what to settle the whole with.
fn count_one(rt: &mut Runtime, gathering: Gc<Gathering>) -> Option<Value> {
    gathering.missing.update(|missing| missing - 1);
    if gathering.missing.get() > 0 || gathering.combinator == Combinator::Race {
        return None;
    }
    let list = rt.new_array(&Rooted::new(gathering.outcomes.borrow().clone()));
    let is_any = gathering.combinator == Combinator::Any;
    Some(if is_any { crate::error::all_rejected(rt, list) } else { list.value() })
}

fn subscribe(rt: &mut Runtime, call: &Call, gathering: Gc<Gathering>) -> JsResult<()> {
    let resolve = property(rt, call.this, "resolve")?;
    rt.require_callable(resolve)?;
    iterate(rt, call.argument(0), |rt, item| {
        let index = gathering.outcomes.borrow().len();
        gathering.outcomes.borrow_mut().push(Value::hole());
        let promise = rt.call(resolve, call.this, &[item])?;
        let place = rt.heap.fixed_array_of(&[gathering.value(), Value::smi(index as i32)]);
        let mut handlers = gathering.settlers;
        if matches!(gathering.combinator, Combinator::All | Combinator::AllSettled) {
            handlers[0] = rt.close_over(&KEEP_VALUE, place).value();
        }
        if matches!(gathering.combinator, Combinator::Any | Combinator::AllSettled) {
            handlers[1] = rt.close_over(&KEEP_REASON, place).value();
        }
        gathering.missing.update(|missing| missing + 1);
        invoke(rt, promise, rt.names.then, &handlers).map(drop)
    })?;
    match count_one(rt, gathering) {
        Some(error) if gathering.combinator == Combinator::Any => Err(rt.throw(error)),
        Some(list) => rt.call(gathering.settlers[0], Value::undefined(), &[list]).map(drop),
        None => Ok(()),
    }
}

pub fn combine(rt: &mut Runtime, call: &Call, combinator: Combinator) -> JsResult<Value> {
    let capability = rt.new_capability(call.this)?;
    let settlers = rt.settlers_of(capability);
    let gathering = rt.heap.new_native(Gathering {
        combinator,
        outcomes: RefCell::default(),
        missing: 1.into(),
        settlers,
    });
    let subscribed = subscribe(rt, call, gathering);
    if let Err(reason) = rt.outcome_of(subscribed)? {
        rt.call(settlers[1], Value::undefined(), &[reason])?;
    }
    Ok(capability.promise())
}
