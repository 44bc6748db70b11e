//! Generator objects. A plain one is only a saved frame, whose state says whether it may be resumed.

use syntax::ast::{Coroutine, ResumeMode};

use crate::Runtime;
use crate::heap::{InstanceType, Value};
use crate::jobs::SavedFrame;
use crate::objects::{JsFunction, JsObject, JsResult, Prototype, describe_value, layout};

fn frame_of(generator: Value) -> Option<SavedFrame> {
    Some(SavedFrame::of(layout::GENERATOR_FRAME.get(generator.cast()?)))
}

impl JsObject {
    /// For a generator, the function whose call made it.
    pub(crate) fn generator_function(self) -> Option<JsFunction> {
        frame_of(self.value()).map(SavedFrame::function)
    }
}

pub(super) fn new_generator(rt: &mut Runtime, frame: SavedFrame) -> JsResult<JsObject> {
    let function = frame.function();
    let prototype = rt.get(function, rt.names.prototype)?.as_object();
    if function.shared().ast().is_some_and(|ast| ast.coroutine == Some(Coroutine::AsyncGenerator)) {
        return Ok(
            rt.new_async_generator(frame, prototype.unwrap_or(rt.prototype(Prototype::AsyncGenerator)))
        );
    }
    let object =
        rt.new_instance(InstanceType::Generator, prototype.unwrap_or(rt.prototype(Prototype::Generator)));
    layout::GENERATOR_FRAME.set(object.value().cast().expect("it was made as one"), frame.value());
    Ok(object)
}

pub(super) fn resume_generator(
    rt: &mut Runtime,
    receiver: Value,
    sent: Value,
    mode: Value,
) -> JsResult<Value> {
    let (mode, method) =
        [(ResumeMode::Next, "next"), (ResumeMode::Return, "return"), (ResumeMode::Throw, "throw")]
            [mode.as_smi().unwrap_or(0) as usize];
    let Some(frame) = frame_of(receiver) else {
        let receiver = describe_value(receiver);
        return Err(rt.type_error(format!("{method} method called on incompatible receiver {receiver}")));
    };
    match mode {
        _ if frame.is_suspended() => rt.resume(frame, mode, sent),
        _ if !frame.is_done() => Err(rt.type_error("Generator is already running")),
        ResumeMode::Next => Ok(rt.new_iterator_result(Value::undefined(), true).value()),
        ResumeMode::Return => Ok(rt.new_iterator_result(sent, true).value()),
        ResumeMode::Throw => Err(rt.throw(sent)),
    }
}
