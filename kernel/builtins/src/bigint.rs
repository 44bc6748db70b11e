//! `BigInt`. The integers themselves, and the operators, are the runtime's.

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{Call, Hint, JsBigInt, JsResult, Prototype};

use crate::binary::to_wide_index;
use crate::define::Class;
use crate::support::{optional, text, this_primitive};

pub fn install(rt: &mut Runtime) {
    let class = Class::define(rt, "BigInt", 1, construct, Prototype::BigInt);
    class.statics(rt).methods(&[
        ("asUintN", 2, |rt, call| wrap(rt, call, false)),
        ("asIntN", 2, |rt, call| wrap(rt, call, true)),
    ]);
    class
        .members(rt)
        .methods(&[
            ("toLocaleString", 0, |rt, call| {
                let bigint = this_bigint(rt, call)?;
                crate::locale::format_bigint(rt, bigint, call.argument(0), call.argument(1))
                    .and_then(|it| text(rt, &it))
            }),
            ("toString", 0, to_string),
            ("valueOf", 0, |rt, call| this_bigint(rt, call).map(Value::from)),
        ])
        .tag(class.name);
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    if !call.new_target.is_undefined() {
        return Err(rt.type_error("BigInt is not a constructor"));
    }
    let primitive = rt.to_primitive(call.argument(0), Hint::Number)?;
    match primitive.as_number() {
        Some(number) => rt.number_to_bigint(number).map(Value::from),
        None => rt.to_bigint(primitive).map(Value::from),
    }
}

fn wrap(rt: &mut Runtime, call: &Call, is_signed: bool) -> JsResult<Value> {
    let bits = to_wide_index(rt, call.argument(0), "number of bits")?;
    let bigint = rt.to_bigint(call.argument(1))?;
    rt.wrap_bigint(bigint, bits, is_signed).map(Value::from)
}

fn this_bigint(rt: &mut Runtime, call: &Call) -> JsResult<JsBigInt> {
    this_primitive(rt, call, InstanceType::BigIntWrapper, Value::as_bigint)
}

fn to_string(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let bigint = this_bigint(rt, call)?;
    let radix = optional(call.argument(0)).map_or(Ok(10.0), |radix| rt.to_integer(radix))?;
    if !(2.0..=36.0).contains(&radix) {
        return Err(rt.range_error("toString() radix must be between 2 and 36"));
    }
    text(rt, &bigint.to_text(radix as u32))
}
