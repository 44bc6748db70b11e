//! The iterator helpers that run an iterator at once: to its end, or until they have their answer and close it.

use runtime::Runtime;
use runtime::heap::{Rooted, Value};
use runtime::objects::{Call, JsResult};

use super::{Iteration, this_and_callback};
use crate::define::Holder;
use crate::support::this_object;

pub fn install(members: Holder) {
    members.methods(&[
        ("reduce", 1, reduce),
        ("toArray", 0, |rt, call| {
            let Iteration { iterator, next } = this_object(rt, call).and_then(|it| Iteration::of(rt, it))?;
            let items = rt.new_array(&[]);
            rt.append_remaining(items, iterator, next).map(|()| items.into())
        }),
        ("forEach", 1, |rt, call| search(rt, call, None).map(|_| Value::undefined())),
        ("some", 1, |rt, call| Ok(search(rt, call, Some(true))?.is_some().into())),
        ("every", 1, |rt, call| Ok(search(rt, call, Some(false))?.is_none().into())),
        ("find", 1, |rt, call| Ok(search(rt, call, Some(true))?.unwrap_or(Value::undefined()))),
    ]);
}

/// The first item for which the callback's answer has the `wanted` truth.
fn search(rt: &mut Runtime, call: &Call, wanted: Option<bool>) -> JsResult<Option<Value>> {
    let (iterator, callback) = this_and_callback(rt, call)?;
    let source = Iteration::of(rt, iterator)?;
    let (mut index, mut fence) = (0.0, rt.heap.fence());
    while let Some(item) = source.step(rt)? {
        if Some(source.call_back(rt, callback, &[item], index)?.to_boolean()) == wanted {
            return rt.close_iterator(iterator, false).map(|()| Some(item));
        }
        index += 1.0;
        rt.offer_collection(&mut fence);
    }
    Ok(None)
}

fn reduce(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (iterator, callback) = this_and_callback(rt, call)?;
    let source = Iteration::of(rt, iterator)?;
    let mut total = Rooted::new(call.arguments.get(1).copied());
    let (mut index, mut fence) = (0.0, rt.heap.fence());
    while let Some(item) = source.step(rt)? {
        let next = total.map_or(Ok(item), |total| source.call_back(rt, callback, &[total, item], index))?;
        total.change(|total| *total = Some(next));
        index += 1.0;
        rt.offer_collection(&mut fence);
    }
    total.ok_or_else(|| rt.type_error("Reduce of a done iterator with no initial value"))
}
