//! The lines of an error's `stack`, worded as V8 words them: `at new Box (file:1:2)`, `at Array.map (<anonymous>)`.
//!
//! A script may give a function any text as its `name`, and V8's rules for these lines are rules about that text.
//! They choose words only: nothing else depends on them.

use std::fmt::Write;

use syntax::ast::FunctionKind;

use super::calls::{ActiveCall, callee_and_receiver, visible_calls};
use super::frames::with_stack;
use crate::Runtime;
use crate::heap::Value;
use crate::objects::{Attributes, JsFunction, JsObject, Name, Property, PropertyKey, StackEntry, StackTrace};

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// `file:line:column`. Our position for a call is its parenthesis, and V8's is the name before that.
fn place(entry: &StackEntry, position: u32) -> String {
    let source = &entry.function.source;
    let (before, after) = source.text.split_at(source.text.floor_char_boundary(position as usize));
    let name_start = before.trim_end_matches(is_word).len();
    let is_named_call = after.starts_with('(') && !before[..name_start].ends_with('#');
    let (line, column) = source.line_and_column(if is_named_call { name_start as u32 } else { position });
    format!("{}:{line}:{column}", source.name)
}

fn own_data(object: JsObject, name: Name) -> Option<Value> {
    object.peek(name).filter(|property| property.attributes.is_plain_data()).map(|property| property.value)
}

/// Whether a property holds the function, as its value or as an accessor.
fn holds(object: JsObject, name: Name, function: JsFunction) -> bool {
    // Either may be a copy of a closure, so it is the literals that are compared.
    let is_it = |value: Value| value.as_function().is_some_and(|it| it.shared() == function.shared());
    object.peek(name).is_some_and(|property| match property.accessors() {
        Some((getter, setter)) => is_it(getter) || is_it(setter),
        None => is_it(property.value),
    })
}

impl Runtime {
    /// The lines for the innermost `limit` calls outside the innermost call of `above`, and the calls of users'
    /// functions among them.
    pub(super) fn describe_calls(&mut self, limit: usize, above: Option<JsFunction>) -> (String, StackTrace) {
        self.without_collection(|rt, off| {
            with_stack(rt, |rt, stack| {
                let calls = visible_calls(rt, off, stack, limit, above);
                let text = stack_text(rt, &calls);
                let entries =
                    calls.into_iter().filter(|call| !call.is_builtin()).filter_map(|call| call.entry);
                (text, StackTrace(entries.collect()))
            })
        })
    }
}

/// One line for each call, each after a line break.
fn stack_text(rt: &mut Runtime, calls: &[ActiveCall]) -> String {
    let mut text = String::new();
    let mut line = |name: &str, place: &str| {
        let _ = if name.is_empty() {
            write!(text, "\n    at {place}")
        } else {
            write!(text, "\n    at {name} ({place})")
        };
    };
    for call in calls {
        let (name, is_on_function) = name_of_call(rt, call);
        let Some(entry) = call.entry.as_ref().filter(|_| !call.is_builtin()) else {
            line(&name, "<anonymous>");
            continue;
        };
        let function = &entry.function;
        let Some(position) = entry.position else {
            line(&name, &function.source.name);
            continue;
        };
        if !function.initializers.iter().any(|span| (span.start..span.end).contains(&position)) {
            line(&name, &place(entry, position));
        } else if is_on_function && function.kind == FunctionKind::Method {
            line("<static_initializer>", &place(entry, position));
        } else {
            line("<instance_members_initializer>", &place(entry, position));
            // A constructor that runs its class's initializers itself stands for two calls.
            if call.is_construct {
                line(&name, &place(entry, function.span.start));
            }
        }
    }
    text
}

/// The name, and whether the receiver is a function.
fn name_of_call(rt: &mut Runtime, call: &ActiveCall) -> (String, bool) {
    let ast = call.entry.as_ref().map(|entry| &entry.function);
    let inferred = || ast.and_then(|ast| ast.inferred_name()).unwrap_or_default().to_owned();
    let Some((callee, receiver)) = callee_and_receiver(rt, call) else { return (inferred(), false) };
    let name = name_property(rt, callee.object()).unwrap_or_else(inferred);
    // A call that has been resumed no longer has its receiver, so a method goes by its own class.
    if ast.is_some_and(|ast| !ast.suspensions.is_empty()) {
        return (inferred(), false);
    }
    let is_plain = receiver.is_nullish()
        || receiver == rt.global_object().value()
        || ast.is_some_and(|ast| ast.kind == FunctionKind::Script);
    let holder = receiver.as_object().or_else(|| rt.primitive_prototype(receiver.instance_type()));
    let text = match holder.filter(|_| !is_plain) {
        _ if call.is_construct => format!("new {}", if name.is_empty() { "<anonymous>" } else { &name }),
        Some(holder) => name_of_method_call(rt, holder, !receiver.is_object(), callee, name),
        None => name,
    };
    (text, receiver.is_callable())
}

/// `Type.name [as key]`, less what would say nothing.
fn name_of_method_call(
    rt: &mut Runtime,
    holder: JsObject,
    is_primitive: bool,
    callee: JsFunction,
    name: String,
) -> String {
    let class = class_name(rt, holder, is_primitive);
    let key = key_of_method(rt, holder, callee, &name);
    if name.is_empty() {
        return format!("{class}.{}", key.as_deref().unwrap_or("<anonymous>"));
    }
    let is_identifier = name.chars().all(is_word) && !name.starts_with(|first: char| first.is_ascii_digit());
    let alias = key.filter(|key| {
        !name.strip_suffix(key.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    });
    let class = if is_identifier && name != class { class + "." } else { String::new() };
    format!("{class}{name}{}", alias.map(|alias| format!(" [as {alias}]")).unwrap_or_default())
}

fn name_property(rt: &mut Runtime, function: JsObject) -> Option<String> {
    let name = rt.ordinary_own_property(function, rt.names.name)?.value.as_string()?;
    (name.length() > 0).then(|| name.to_string())
}

/// What the nearest tag or constructor calls an object. A primitive comes as its prototype.
fn class_name(rt: &mut Runtime, object: JsObject, is_primitive: bool) -> String {
    // A class goes by its own name, and a generator by its function's.
    let is_class = |function: &JsFunction| {
        use FunctionKind::{BaseConstructor, DerivedConstructor};
        function.shared().ast().is_some_and(|ast| matches!(ast.kind, BaseConstructor | DerivedConstructor))
    };
    let namesake = object.value().as_function().filter(is_class).or_else(|| object.generator_function());
    if let Some(name) = namesake.and_then(|function| name_property(rt, function.object())) {
        return name;
    }
    let named = object.chain().find_map(|link| {
        let tag = own_data(link, rt.symbols.to_string_tag).and_then(Value::as_string);
        let class = own_data(link, rt.names.constructor).filter(|_| link != object || is_primitive);
        tag.map(|tag| tag.to_string()).or_else(|| {
            let class = class?.as_function()?;
            let inferred = || Some(class.shared().ast()?.inferred_name()?.to_owned());
            name_property(rt, class.object()).or_else(inferred)
        })
    });
    named.unwrap_or_else(|| "Object".into())
}

/// The key under which the function is found: its own name if that will do, or else the only one.
fn key_of_method(rt: &mut Runtime, object: JsObject, function: JsFunction, name: &str) -> Option<String> {
    let bare = name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(name);
    let bare = bare.rsplit('.').next().unwrap_or(bare);
    if let PropertyKey::Name(own) = rt.key(bare)
        && object.chain().any(|link| holds(link, own, function))
    {
        return Some(bare.into());
    }
    let mut keys = object.chain().flat_map(|link| {
        let is_key = move |&key: &Name| {
            let is_listed = |it: Property| it.attributes.has(Attributes::ENUMERABLE);
            key.value().is_string() && link.peek(key).is_some_and(is_listed) && holds(link, key, function)
        };
        link.own_names().into_iter().filter(is_key)
    });
    let first = keys.next()?;
    keys.all(|other| other == first).then(|| first.to_string())
}
