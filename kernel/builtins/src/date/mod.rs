//! `Date`, in a world whose local time is UTC. Internal slot 0 is the time in milliseconds, or NaN.

mod calendar;
mod text;

use std::time::{SystemTime, UNIX_EPOCH};

use runtime::{Attributes, Call, Hint, InstanceType, JsObject, JsResult, Prototype, Runtime, Value};

use crate::define::{Class, Native};
use crate::support::{self, invoke, new_instance, this_object, this_of_type};
use calendar::{clip, parts_of, time_of};
use text::Form;

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "Date", 7, construct, Prototype::Date);
    class.statics(rt).methods(&[
        ("now", 0, |rt, _| Ok(rt.number(now()))),
        ("parse", 1, |rt, call| {
            rt.to_string(call.argument(0)).map(|string| rt.number(text::parse(&string.to_string())))
        }),
        ("UTC", 7, |rt, call| time_of_arguments(rt, call).map(|time| rt.number(time))),
    ]);
    let parts: [(&str, Native, Native, u32); 7] = [
        ("FullYear", get::<0>, set::<0>, 3),
        ("Month", get::<1>, set::<1>, 2),
        ("Date", get::<2>, set::<2>, 1),
        ("Hours", get::<3>, set::<3>, 4),
        ("Minutes", get::<4>, set::<4>, 3),
        ("Seconds", get::<5>, set::<5>, 2),
        ("Milliseconds", get::<6>, set::<6>, 1),
    ];
    for zone in ["", "UTC"] {
        for (part, getter, setter, count) in parts {
            class.members(rt).methods(&[
                (&format!("get{zone}{part}"), 0, getter),
                (&format!("set{zone}{part}"), count, setter),
            ]);
        }
        class
            .members(rt)
            .methods(&[(&format!("get{zone}Day"), 0, |rt, call| derive(rt, call, calendar::weekday))]);
    }
    class
        .members(rt)
        .methods(&[
            ("getTime", 0, |rt, call| derive(rt, call, |time| time)),
            ("valueOf", 0, |rt, call| derive(rt, call, |time| time)),
            ("getTimezoneOffset", 0, |rt, call| {
                derive(rt, call, |time| if time.is_nan() { time } else { 0.0 })
            }),
            ("setTime", 1, |rt, call| {
                let date = this_of_type(rt, call, InstanceType::Date)?;
                let time = rt.to_number(call.argument(0))?;
                Ok(store(rt, date, time))
            }),
            ("toString", 0, |rt, call| format(rt, call, Form::Full)),
            ("toDateString", 0, |rt, call| format(rt, call, Form::Date)),
            ("toTimeString", 0, |rt, call| format(rt, call, Form::Time)),
            ("toISOString", 0, |rt, call| format(rt, call, Form::Iso)),
            ("toUTCString", 0, |rt, call| format(rt, call, Form::Utc)),
            ("toLocaleString", 0, |rt, call| format(rt, call, Form::Locale)),
            ("toLocaleDateString", 0, |rt, call| format(rt, call, Form::LocaleDate)),
            ("toLocaleTimeString", 0, |rt, call| format(rt, call, Form::LocaleTime)),
            ("toJSON", 1, to_json),
        ])
        .alias("toGMTString", "toUTCString")
        .method_with(("[Symbol.toPrimitive]", 1, to_primitive), Attributes::CONFIGURABLE);
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64
}

fn time_in(date: JsObject) -> f64 {
    date.internal(0).as_number().unwrap_or(f64::NAN)
}

fn store(rt: &mut Runtime, date: JsObject, time: f64) -> Value {
    date.set_internal(0, rt.number(clip(time)));
    date.internal(0)
}

/// As the console prints it.
pub fn describe(date: JsObject) -> String {
    text::format(time_in(date), Form::Iso)
}

fn time_of_arguments(rt: &mut Runtime, call: &Call) -> JsResult<f64> {
    let mut parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, &argument) in parts.iter_mut().zip(call.arguments) {
        *part = rt.to_number(argument)?.trunc();
    }
    if (0.0..100.0).contains(&parts[0]) {
        parts[0] += 1900.0;
    }
    Ok(clip(time_of(parts)))
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let time = match *call.arguments {
        _ if call.new_target.is_undefined() => return support::text(rt, &text::format(now(), Form::Full)),
        [] => now(),
        [value] => match value.as_instance_of(InstanceType::Date) {
            Some(date) => time_in(date),
            None => {
                let value = rt.to_primitive(value, Hint::Default)?;
                value
                    .as_string()
                    .map_or_else(|| rt.to_number(value), |string| Ok(text::parse(&string.to_string())))?
            }
        },
        _ => time_of_arguments(rt, call)?,
    };
    let date = new_instance(rt, call, InstanceType::Date, Prototype::Date)?;
    store(rt, date, time);
    Ok(date.into())
}

fn derive(rt: &mut Runtime, call: &Call, from_time: fn(f64) -> f64) -> JsResult<Value> {
    let date = this_of_type(rt, call, InstanceType::Date)?;
    Ok(rt.number(from_time(time_in(date))))
}

fn get<const PART: usize>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    derive(rt, call, |time| parts_of(time)[PART])
}

/// Further arguments set the smaller parts, as far as the day or the milliseconds.
fn set<const PART: usize>(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let date = this_of_type(rt, call, InstanceType::Date)?;
    let mut parts = parts_of(if PART == 0 && time_in(date).is_nan() { 0.0 } else { time_in(date) });
    let count = call.arguments.len().clamp(1, if PART < 3 { 3 } else { 7 } - PART);
    for index in 0..count {
        parts[PART + index] = rt.to_number(call.argument(index))?;
    }
    Ok(store(rt, date, time_of(parts)))
}

fn format(rt: &mut Runtime, call: &Call, form: Form) -> JsResult<Value> {
    let time = time_in(this_of_type(rt, call, InstanceType::Date)?);
    if time.is_nan() && matches!(form, Form::Iso) {
        return Err(rt.range_error("Invalid time value"));
    }
    support::text(rt, &text::format(time, form))
}

fn to_json(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let date = rt.to_object(call.this)?.value();
    let method = rt.name("toISOString");
    let is_invalid = rt.to_primitive(date, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite());
    if is_invalid { Ok(Value::null()) } else { invoke(rt, date, method, &[]) }
}

fn to_primitive(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let date = this_object(rt, call)?;
    match call.argument(0).as_string().map(|hint| hint.to_string()).as_deref() {
        Some("string" | "default") => rt.ordinary_to_primitive(date, Hint::String),
        Some("number") => rt.ordinary_to_primitive(date, Hint::Number),
        _ => Err(rt.type_error(format!("Invalid hint: {}", runtime::describe_value(call.argument(0))))),
    }
}
