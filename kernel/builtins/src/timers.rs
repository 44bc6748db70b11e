//! The globals that put a call off: `setTimeout` and its kin, and `queueMicrotask`. A timer's handle is a number, as
//! in a browser.

use std::time::Duration;

use runtime::Runtime;
use runtime::heap::Value;
use runtime::jobs::Schedule;
use runtime::objects::{Call, JsResult, describe_value};

use crate::define::{Holder, qualified_name};
use crate::support::integer;

/// Sooner than any timeout, but not at once: an endless chain of these must not keep a timeout from firing.
const IMMEDIATELY: Schedule = Schedule { delay: Duration::from_micros(10), repeats: false };

pub fn install(rt: &mut Runtime) {
    Holder::global(rt).methods(&[
        ("queueMicrotask", 1, queue_microtask),
        ("setTimeout", 2, |rt, call| set_timer(rt, call, false)),
        ("setInterval", 2, |rt, call| set_timer(rt, call, true)),
        ("setImmediate", 1, |rt, call| start(rt, call, IMMEDIATELY, call.rest(1))),
        ("clearTimeout", 1, clear_timer),
        ("clearInterval", 1, clear_timer),
        ("clearImmediate", 1, clear_timer),
    ]);
}

fn callback(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    Some(call.argument(0)).filter(|callback| callback.is_callable()).ok_or_else(|| {
        let (name, given) = (qualified_name(call), describe_value(call.argument(0)));
        rt.type_error(format!("The first argument of {name} must be a function, not {given}"))
    })
}

fn queue_microtask(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    callback(rt, call).and_then(|callback| rt.queue_call(callback)).map(|()| Value::undefined())
}

pub fn next_tick(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    callback(rt, call).and_then(|_| rt.queue_tick(call.arguments)).map(|()| Value::undefined())
}

/// As in Node, a delay that is not from 1 to 2³¹ − 1 milliseconds counts as 1.
fn set_timer(rt: &mut Runtime, call: &Call, repeats: bool) -> JsResult<Value> {
    let asked = rt.to_number(call.argument(1))?;
    let milliseconds = if (1.0..=f64::from(i32::MAX)).contains(&asked) { asked as u64 } else { 1 };
    start(rt, call, Schedule { delay: Duration::from_millis(milliseconds), repeats }, call.rest(2))
}

fn start(rt: &mut Runtime, call: &Call, schedule: Schedule, arguments: &[Value]) -> JsResult<Value> {
    let id = callback(rt, call).and_then(|callback| rt.set_timer(schedule, callback, arguments))?;
    Ok(integer(rt, id.into()))
}

fn clear_timer(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let handle = call.argument(0);
    if handle.is_number() || handle.is_string() {
        let id = rt.to_number(handle)?;
        rt.clear_timer(id as u32);
    }
    Ok(Value::undefined())
}
