//! The little of d8 and of Node that the first lines of a benchmark ask for.
//!
//! `print` and `gc` are globals. The others are *stand-ins*: a script that uses `process` gets it, but
//! `typeof process` is `"undefined"`. A library makes that test to learn whether it may use the rest of Node.

use runtime::heap::{InstanceType, Value};
use runtime::objects::{Attributes, Call, ErrorKind, JsResult, Registered};
use runtime::platform::Stopwatch;
use runtime::{Runtime, Stream};

use crate::define::{Holder, qualified_name};
use crate::support::{element, optional, property, require_object};

const LOADING: &str = "Load a plain script first, with `%run FILE` or `cutaway run LIBRARY FILE`";
const NANOSECONDS: i64 = 1_000_000_000;

pub fn install(rt: &mut Runtime) {
    let performance =
        Holder::global(rt).methods(&[("print", 1, print), ("gc", 0, collect)]).get("performance");
    let [stand_ins, modules] = [(); 2].map(|()| rt.new_instance(InstanceType::Object, Value::null()));
    let [process, stdout, stderr, hooks, env] = [(); 5].map(|()| rt.new_object());
    let (global, argv) = (rt.global_object(), rt.new_array(&[]));
    Holder::new(rt, stdout, "process.stdout").closure("write", 1, |rt, call| write(rt, call, Stream::Stdout));
    Holder::new(rt, stderr, "process.stderr").closure("write", 1, |rt, call| write(rt, call, Stream::Stderr));
    let start = Stopwatch::start();
    let mut members = Holder::new(rt, process, "process")
        .closure("hrtime", 1, move |rt, call| high_resolution_time(rt, call, start))
        .closure("nextTick", 1, crate::timers::next_tick)
        .value("stdout", stdout)
        .value("stderr", stderr)
        .value("argv", argv)
        .value("env", env);
    let hrtime = members.get("hrtime").as_object().expect("it is a function");
    Holder::new(members.rt, hrtime, "process.hrtime").closure("bigint", 0, move |rt, _| {
        Ok(rt.heap.small_bigint(start.elapsed().as_nanos() as i128).into())
    });
    refuse(
        members,
        &[("memoryUsage", "`%heap` shows what is in the heap"), ("exit", "Throw an error to stop a script")],
    );
    let key = rt.name("performance");
    rt.define_value(hooks, key, performance, Attributes::DEFAULT);
    Holder::new(rt, modules, "").value("perf_hooks", hooks).value("process", process);
    let names = Holder::new(rt, stand_ins, "")
        .value("process", process)
        .value("global", global)
        .methods(&[("require", 1, require)]);
    // Emscripten's output takes these two as it starts, and may never call them.
    refuse(names, &[("load", LOADING), ("read", "A script has no files: put the text in the script")]);
    rt.register(Registered::StandIns, stand_ins);
    rt.register(Registered::NodeModules, modules);
}

/// Adds functions that only say what to use instead.
fn refuse(holder: Holder, table: &[(&str, &'static str)]) {
    table.iter().fold(holder, |holder, &(name, instead)| {
        holder.closure(name, 0, move |rt, call| {
            Err(rt.type_error(format!("Cutaway does not support `{}`. {instead}", qualified_name(call))))
        })
    });
}

/// d8's: it converts its arguments to strings, where `console.log` looks inside them.
fn print(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let mut parts = Vec::new();
    for &argument in call.arguments {
        let part = rt.to_string(argument)?;
        rt.reserve(part.length() * (parts.len() + 1).min(16))?;
        parts.push(part.to_string());
    }
    (rt.output)(Stream::Stdout, &(parts.join(" ") + "\n"));
    rt.poll().map(|()| Value::undefined())
}

fn write(rt: &mut Runtime, call: &Call, stream: Stream) -> JsResult<Value> {
    let text = rt.to_string(call.argument(0))?.to_string();
    (rt.output)(stream, &text);
    rt.poll().map(|()| true.into())
}

fn collect(rt: &mut Runtime, _: &Call) -> JsResult<Value> {
    rt.collect_for_program().map(|()| Value::undefined())
}

/// `[seconds, nanoseconds]` since the engine started, or since the earlier such pair that it is given.
fn high_resolution_time(rt: &mut Runtime, call: &Call, start: Stopwatch) -> JsResult<Value> {
    let mut time = start.elapsed().as_nanos() as i64;
    if let Some(earlier) = optional(call.argument(0)) {
        let earlier = require_object(rt, earlier, "The earlier time")?;
        for (index, unit) in [(0, NANOSECONDS), (1, 1)] {
            let count = element(rt, earlier, index).and_then(|count| rt.to_number(count))?;
            time = time.saturating_sub((count as i64).saturating_mul(unit));
        }
    }
    let pair =
        [time.div_euclid(NANOSECONDS), time.rem_euclid(NANOSECONDS)].map(|part| rt.heap.number(part as f64));
    Ok(rt.new_array(&pair).value())
}

fn require(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let typed = rt.to_string(call.argument(0))?.to_string();
    let name = typed.strip_prefix("node:").unwrap_or(&typed);
    if let Some(module) = optional(property(rt, rt.registered(Registered::NodeModules), name)?) {
        return Ok(module);
    }
    let advice = match name {
        "v8" => "The natives syntax and `gc` need no flags here".into(),
        _ => format!("Of Node's it has only `perf_hooks` and `process`. {LOADING}"),
    };
    Err(rt.throw_error(ErrorKind::Error, format!("Cutaway does not support the module '{typed}'. {advice}")))
}
