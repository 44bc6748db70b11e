//! The bodies of the core AST's intrinsics.

use syntax::ast::Intrinsic;

use crate::{ExitFrame, JsResult, Name, Runtime, Value};

/// The operands are in rdx, rax, rcx and rbx.
pub(crate) fn call(rt: &mut Runtime, intrinsic: Intrinsic, frame: &ExitFrame) -> JsResult<Value> {
    match intrinsic {
        Intrinsic::Typeof => Ok(rt.type_of(frame.rdx).value()),
        Intrinsic::InitializeGlobal => {
            rt.initialize_global(Name(frame.rdx), frame.rax);
            Ok(frame.rax)
        }
        _ => Err(rt.type_error(format!("%{} is not available", intrinsic.name()))),
    }
}
