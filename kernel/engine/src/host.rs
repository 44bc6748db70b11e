//! What a front end needs besides views: functions of its own, completion and quick descriptions.

use runtime::{Attributes, ErrorKind, JsObject, Name};

use crate::Engine;

/// Takes a string and gives one, or the message of an error to throw.
pub type HostFunction = Box<dyn Fn(&mut Engine, &str) -> Result<String, String>>;

impl Engine {
    /// Defines a global function that may use the whole engine while JavaScript waits.
    pub fn define_host_function(&mut self, name: &str, body: HostFunction) {
        let function = self.rt.new_native_function(name, 1, move |rt, call| {
            let question = rt.to_string(call.argument(0))?.to_string();
            match body(Engine::around(rt), &question) {
                Ok(answer) => Ok(rt.new_string(&answer).value()),
                Err(message) => Err(rt.throw_error(ErrorKind::Error, message)),
            }
        });
        let key = self.rt.key(name);
        self.rt.define_value(self.rt.global_object(), key, function, Attributes::HIDDEN);
    }

    /// The names that may follow `path.`, or for an empty path the globals. It runs no JavaScript.
    pub fn complete(&mut self, path: &str) -> Vec<String> {
        let names = if path.is_empty() {
            self.rt.global_names()
        } else {
            // What a getter gives cannot be known without running it.
            let value = self.follow_path(path, |_| None);
            let start = value.and_then(|value| {
                value.as_object().or_else(|| self.rt.primitive_prototype(value.instance_type()))
            });
            start.into_iter().flat_map(JsObject::chain).flat_map(JsObject::own_names).collect()
        };
        let is_word = |name: &String| {
            name.chars().all(|character| character.is_alphanumeric() || "_$".contains(character))
        };
        let strings = names.into_iter().filter(|name: &Name| name.value().is_string());
        let mut words: Vec<String> = strings.map(|name| name.to_string()).filter(is_word).collect();
        words.sort();
        words.dedup();
        words
    }

    /// What a name or dotted path stands for, in a few lines. It runs no JavaScript.
    pub fn describe(&mut self, path: &str) -> Option<String> {
        let value = self.resolve_path(path)?;
        let Some(shared) = value.as_function().map(|function| function.shared()) else {
            let shape = value
                .as_object()
                .map(|object| format!("\n\nShape: {}", runtime::describe_shape(object.shape())));
            return Some(builtins::inspect(&mut self.rt, value) + &shape.unwrap_or_default());
        };
        let Some(ast) = shared.ast().filter(|_| !shared.is_builtin()) else {
            return Some(format!(
                "{}: a built-in function that expects {} argument(s).",
                shared.display_name(),
                shared.length()
            ));
        };
        let tier = match shared.optimized().and_then(|code| code.optimized()?.id.get()) {
            Some(id) => format!("runs as optimized code (optimization {id})"),
            None if shared.tiering.get().has_run => "runs as baseline code".into(),
            None => "has not run yet".into(),
        };
        Some(format!("{}\n\nDefined in {}; {tier}.", ast.source.slice(ast.span), ast.source.name))
    }
}
