//! The globals that belong to no family.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Attributes, Builtin, Registered};
use runtime::platform::Stopwatch;

use crate::define::Holder;

pub fn install(rt: &mut Runtime) {
    let global = rt.global_object();
    let eval = Holder::global(rt)
        .value("globalThis", global)
        .value_with("undefined", Value::undefined(), Attributes::NONE)
        .constants(&[("NaN", f64::NAN), ("Infinity", f64::INFINITY)])
        .methods(&[
            ("eval", 1, |rt, call| {
                call.argument(0).as_string().map_or(Ok(call.argument(0)), |text| rt.eval(text))
            }),
            ("isNaN", 1, |rt, call| Ok(rt.to_number(call.argument(0))?.is_nan().into())),
            ("isFinite", 1, |rt, call| Ok(rt.to_number(call.argument(0))?.is_finite().into())),
        ])
        .known(&[("isNaN", Builtin::IsNaN), ("isFinite", Builtin::IsFinite)])
        .get("eval");
    rt.register(Registered::Eval, eval);
    let start = Stopwatch::start();
    Holder::namespace(rt, "performance")
        .closure("now", 0, move |rt, _| Ok(rt.heap.number(start.elapsed().as_secs_f64() * 1000.0)));
}
