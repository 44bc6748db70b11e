//! `console`, which formats its arguments as Node's does.

use std::cell::{Cell, RefCell};

use runtime::heap::Value;
use runtime::objects::{Call, JsResult, Unpacked, describe_value};
use runtime::platform::Stopwatch;
use runtime::{Runtime, Stream};
use rustc_hash::FxHashMap;

use crate::define::Holder;
use crate::inspect::{Style, inspect_for_console, own_data};
use crate::library::Library;
use crate::support::{optional, property, unsupported};

/// Printing answers no interrupt, so even "no limit" has one. What is left out is counted, as usual.
const MOST_ITEMS_SHOWN: usize = 100_000;

#[derive(Default)]
pub struct ConsoleState {
    timers: RefCell<FxHashMap<String, Stopwatch>>,
    counters: RefCell<FxHashMap<String, u64>>,
    open_groups: Cell<usize>,
}

pub fn install(rt: &mut Runtime) {
    Holder::namespace(rt, "console").methods(&[
        ("log", 0, log),
        ("info", 0, log),
        ("debug", 0, log),
        ("error", 0, error),
        ("warn", 0, error),
        ("assert", 0, assert),
        // Node's does nothing either, unless it writes to a terminal.
        ("clear", 0, |_, _| Ok(Value::undefined())),
        ("dir", 0, dir),
        ("table", 0, table),
        ("trace", 0, trace),
        ("time", 0, time),
        ("timeLog", 0, |rt, call| report_time(rt, call, false)),
        ("timeEnd", 0, |rt, call| report_time(rt, call, true)),
        ("count", 0, count),
        ("countReset", 0, |rt, call| {
            let label = label(rt, call)?;
            Library::of(rt).console.counters.borrow_mut().remove(&label);
            Ok(Value::undefined())
        }),
        ("group", 0, group),
        ("groupCollapsed", 0, group),
        ("groupEnd", 0, |rt, _| {
            Library::of(rt).console.open_groups.update(|open| open.saturating_sub(1));
            Ok(Value::undefined())
        }),
    ]);
}

fn print(rt: &mut Runtime, stream: Stream, mut text: String) -> JsResult<Value> {
    let open_groups = Library::of(rt).console.open_groups.get();
    if open_groups > 0 {
        rt.reserve(text.lines().count() * open_groups * 2)?;
        let indentation = "  ".repeat(open_groups);
        text = format!("{indentation}{}", text.replace('\n', &format!("\n{indentation}")));
    }
    text.push('\n');
    (rt.output)(stream, &text);
    rt.poll().map(|()| Value::undefined())
}

/// Joins the values with spaces. If the first is a string, `%s` and its kin in it stand for those that follow.
fn format(rt: &mut Runtime, mut values: &[Value]) -> JsResult<String> {
    let mut parts = Vec::new();
    if let [first, _, ..] = values
        && let Some(template) = first.as_string()
    {
        values = &values[1..];
        parts.push(expand(rt, &template.to_string(), &mut values)?);
    }
    for &value in values {
        parts.push(match value.as_string() {
            Some(string) => string.to_string(),
            None => inspect_for_console(rt, value, Style::USUAL)?,
        });
        rt.reserve(parts.last().map_or(0, String::len) * parts.len().min(16))?;
    }
    Ok(parts.join(" "))
}

fn expand(rt: &mut Runtime, template: &str, values: &mut &[Value]) -> JsResult<String> {
    let mut text = String::new();
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '%'
            && characters.next_if_eq(&'%').is_none()
            && let Some(letter) =
                characters.next_if(|&letter| "sdifjoOc".contains(letter) && !values.is_empty())
            && let Some(&value) = values.split_off_first()
        {
            text += &convert(rt, letter, value)?;
            rt.reserve(text.len())?;
        } else {
            text.push(character);
        }
    }
    Ok(text)
}

fn convert(rt: &mut Runtime, letter: char, value: Value) -> JsResult<String> {
    let number = match (letter, value.unpack()) {
        ('c', _) => return Ok(String::new()),
        ('o', _) => {
            return inspect_for_console(rt, value, Style { depth: 4, shows_hidden: true, ..Style::USUAL });
        }
        ('O', _) => return inspect_for_console(rt, value, Style::USUAL),
        ('j', _) => {
            let json = crate::json::stringify(rt, value, Value::undefined(), Value::undefined())?;
            return Ok(rt.to_string(json)?.to_string());
        }
        ('s', Unpacked::String(string)) => return Ok(string.to_string()),
        ('s', Unpacked::Object(object)) => {
            let method = object
                .chain()
                .find_map(|link| own_data(link, rt.names.to_string))
                .and_then(Value::as_function);
            if value.is_callable() || method.is_some_and(|method| !method.shared().is_builtin()) {
                return Ok(rt.to_string(value)?.to_string());
            }
            return inspect_for_console(rt, value, Style { depth: 0, ..Style::USUAL });
        }
        ('s', _) => return inspect_for_console(rt, value, Style { depth: 0, ..Style::USUAL }),
        (_, Unpacked::Symbol(_)) => f64::NAN,
        ('d' | 'i', Unpacked::BigInt(_)) => return inspect_for_console(rt, value, Style::USUAL),
        ('d', _) => rt.to_number(value)?,
        ('i', _) => crate::number::parse_int(rt, value, Value::undefined())?,
        _ => crate::number::parse_float(rt, value)?,
    };
    Ok(describe_value(rt.heap.number(number)))
}

fn log(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    format(rt, call.arguments).and_then(|text| print(rt, Stream::Stdout, text))
}

fn error(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    format(rt, call.arguments).and_then(|text| print(rt, Stream::Stderr, text))
}

/// `heading`, then a colon and the values if there are any.
fn headed(rt: &mut Runtime, heading: &str, values: &[Value]) -> JsResult<String> {
    Ok(if values.is_empty() { heading.into() } else { format!("{heading}: {}", format(rt, values)?) })
}

fn assert(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    if call.argument(0).to_boolean() {
        return Ok(Value::undefined());
    }
    headed(rt, "Assertion failed", call.rest(1)).and_then(|text| print(rt, Stream::Stderr, text))
}

fn trace(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let heading = headed(rt, "Trace", call.arguments)?;
    let (stack, _) = rt.describe_stack(Some(call.callee));
    print(rt, Stream::Stderr, heading + &stack)
}

/// Reads the options of `console.dir`. The text is never coloured.
pub fn chosen_style(rt: &mut Runtime, options: Value) -> JsResult<Style> {
    let Some(options) = options.as_object() else { return Ok(Style::USUAL) };
    for name in ["breakLength", "compact", "getters", "maxStringLength", "numericSeparator"] {
        if !property(rt, options, name)?.is_undefined() {
            return Err(unsupported(rt, format!("printing with the option {name}")));
        }
    }
    // `null` means no limit.
    let mut limit = |name, usual| {
        let chosen = optional(property(rt, options, name)?);
        Ok(chosen.map_or(usual, |limit| limit.as_number().map_or(usize::MAX, |limit| limit as usize)))
    };
    Ok(Style {
        depth: limit("depth", Style::USUAL.depth)?,
        max_items: limit("maxArrayLength", Style::USUAL.max_items)?.min(MOST_ITEMS_SHOWN),
        shows_hidden: property(rt, options, "showHidden")?.to_boolean(),
        sorts_keys: property(rt, options, "sorted")?.to_boolean(),
    })
}

fn dir(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let style = chosen_style(rt, call.argument(1))?;
    let text = inspect_for_console(rt, call.argument(0), style)?;
    print(rt, Stream::Stdout, text)
}

fn table(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let Some(rows) = call.argument(0).as_object() else { return log(rt, call) };
    crate::inspect::tabulate(rt, rows, call.argument(1)).and_then(|text| print(rt, Stream::Stdout, text))
}

fn group(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    if !call.arguments.is_empty() {
        log(rt, call)?;
    }
    Library::of(rt).console.open_groups.update(|open| open + 1);
    Ok(Value::undefined())
}

fn label(rt: &mut Runtime, call: &Call) -> JsResult<String> {
    optional(call.argument(0)).map_or(Ok("default".into()), |label| Ok(rt.to_string(label)?.to_string()))
}

fn count(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let label = label(rt, call)?;
    let count = *Library::of(rt)
        .console
        .counters
        .borrow_mut()
        .entry(label.clone())
        .and_modify(|count| *count += 1)
        .or_insert(1);
    print(rt, Stream::Stdout, format!("{label}: {count}"))
}

fn time(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let label = label(rt, call)?;
    Library::of(rt).console.timers.borrow_mut().insert(label, Stopwatch::start());
    Ok(Value::undefined())
}

fn report_time(rt: &mut Runtime, call: &Call, stops: bool) -> JsResult<Value> {
    let label = label(rt, call)?;
    let library = Library::of(rt);
    let timers = &library.console.timers;
    let start = if stops { timers.borrow_mut().remove(&label) } else { timers.borrow().get(&label).copied() };
    let Some(seconds) = start.map(|start| start.elapsed().as_secs_f64()) else {
        return print(
            rt,
            Stream::Stderr,
            format!("Warning: No such label '{label}' for {}()", crate::define::qualified_name(call)),
        );
    };
    let elapsed =
        if seconds < 1.0 { format!("{}ms", (seconds * 1e6).round() / 1e3) } else { format!("{seconds:.3}s") };
    let rest = if stops || call.rest(1).is_empty() {
        String::new()
    } else {
        format!(" {}", format(rt, call.rest(1))?)
    };
    print(rt, Stream::Stdout, format!("{label}: {elapsed}{rest}"))
}
