//! `Error` and its subclasses. The runtime makes the objects and their `stack`.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Attributes, Call, JsObject, JsResult, Prototype, Registered, StackTrace};

use crate::define::{Class, Native};
use crate::support::{optional, prototype_for, require_object, this_object};

const SUBCLASSES: [(&str, Prototype); 7] = [
    ("AggregateError", Prototype::AggregateError),
    ("EvalError", Prototype::EvalError),
    ("RangeError", Prototype::RangeError),
    ("ReferenceError", Prototype::ReferenceError),
    ("SyntaxError", Prototype::SyntaxError),
    ("TypeError", Prototype::TypeError),
    ("URIError", Prototype::UriError),
];

pub fn install(rt: &mut Runtime) {
    let base = define(rt, "Error", Prototype::Error);
    base.members(rt).methods(&[("toString", 0, to_string)]);
    let refuse_formatter: Native = |rt, call| match call.argument(0).is_callable() {
        true => Err(rt.type_error("Cutaway does not support Error.prepareStackTrace")),
        false => Ok(Value::undefined()),
    };
    base.statics(rt)
        .methods(&[("captureStackTrace", 2, capture_stack_trace)])
        .value_with("stackTraceLimit", Value::smi(StackTrace::LIMIT as i32), Attributes::DEFAULT)
        .accessor("prepareStackTrace", |_, _| Ok(Value::undefined()), Some(refuse_formatter));
    rt.register(Registered::Error, base.constructor);
    for (name, prototype) in SUBCLASSES {
        let class = define(rt, name, prototype);
        rt.ordinary_set_prototype(class.constructor, base.constructor.value());
    }
}

fn define<'a>(rt: &mut Runtime, name: &'a str, prototype: Prototype) -> Class<'a> {
    let length = 1 + u32::from(prototype == Prototype::AggregateError);
    let class = Class::hidden(
        rt,
        name,
        length,
        move |rt, call| construct(rt, call, prototype),
        rt.prototype(prototype),
    )
    .expose(rt);
    let name = rt.intern_str(name);
    let message = rt.heap.empty_string();
    class.members(rt).value("name", name).value("message", message);
    class
}

fn construct(rt: &mut Runtime, call: &Call, default: Prototype) -> JsResult<Value> {
    let prototype = prototype_for(rt, call, default)?;
    // Its list of errors comes before the usual arguments.
    let first = usize::from(default == Prototype::AggregateError);
    let message = optional(call.argument(first)).map(|message| rt.to_string(message)).transpose()?;
    let error = rt.new_error(
        prototype,
        message.map(Value::from),
        call.new_target.as_function().or(Some(call.callee)),
    );
    if let Some(options) = call.argument(first + 1).as_object()
        && rt.has_property(options, rt.names.cause)?
    {
        let cause = rt.get(options, rt.names.cause)?;
        rt.define_value(error, rt.names.cause, cause, Attributes::HIDDEN);
    }
    if default == Prototype::AggregateError {
        let errors = rt.new_array(&[]);
        rt.append_iterable(errors, call.argument(0))?;
        list_errors(rt, error, errors);
    }
    Ok(error.into())
}

fn list_errors(rt: &mut Runtime, aggregate: JsObject, errors: JsObject) {
    let name = rt.name("errors");
    rt.define_value(aggregate, name, errors, Attributes::HIDDEN);
}

/// What `Promise.any` is rejected with.
pub fn all_rejected(rt: &mut Runtime, reasons: JsObject) -> Value {
    let message = rt.heap.new_string("All promises were rejected").value();
    let error = rt.new_error(rt.prototype(Prototype::AggregateError), Some(message), None);
    list_errors(rt, error, reasons);
    error.value()
}

fn capture_stack_trace(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let object = require_object(rt, call.argument(0), "The target of Error.captureStackTrace")?;
    // A frozen object must refuse.
    rt.define_or_throw(
        object,
        rt.names.stack,
        runtime::objects::Descriptor::data(Value::undefined(), Attributes::HIDDEN),
    )?;
    rt.capture_stack(object, call.argument(1).as_function().or(Some(call.callee)));
    Ok(Value::undefined())
}

fn to_string(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let error = this_object(rt, call)?;
    let part = |rt: &mut Runtime, name, default: &str| match optional(rt.get(error, name)?) {
        Some(value) => rt.to_string(value),
        None => Ok(rt.heap.new_string(default)),
    };
    let name = part(rt, rt.names.name, "Error")?;
    let message = part(rt, rt.names.message, "")?;
    let separator = rt.heap.new_string(if name.length() > 0 && message.length() > 0 { ": " } else { "" });
    rt.concat(name, separator).and_then(|start| rt.concat(start, message)).map(Value::from)
}
