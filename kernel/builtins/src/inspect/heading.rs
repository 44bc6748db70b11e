//! Says what an object is: `Point {`, `Map(2) {`, `[Function: f]`, an error's stack.

use runtime::Runtime;
use runtime::heap::{InstanceType, RootedVec, Value};
use runtime::objects::{Attributes, JsFunction, JsObject, Name, PropertyKey, Prototype};
use syntax::ast::{Coroutine, FunctionKind};

use super::layout::Brackets;
use super::{Inspector, own_data, visible_chain};
use crate::iterator::{IteratorClass, Yields};

pub struct Heading {
    pub brackets: Brackets,
    /// All that is printed of an object that is nested too deeply.
    pub name: String,
    /// Whether it is opened even if it has no properties.
    pub has_contents: bool,
}

/// What an object's prototypes call it.
struct Identity {
    /// `None` if it has no prototype.
    class: Option<String>,
    tag: Option<String>,
}

fn name_of(rt: &mut Runtime, function: Value) -> Option<String> {
    let name = rt.ordinary_own_property(function.as_object()?, rt.names.name)?.value.as_string()?;
    (name.length() > 0).then(|| name.to_string())
}

impl Identity {
    fn of(inspector: &mut Inspector, object: JsObject) -> Identity {
        let written_tag = inspector.inherited(object, inspector.rt.symbols.to_string_tag);
        let rt = &mut *inspector.rt;
        let constructor = rt.names.constructor;
        let tag = rt.symbols.to_string_tag;
        let mut constructors =
            visible_chain(object).filter_map(|link| own_data(link, constructor)?.as_function());
        let made_it = |class: &JsFunction| {
            visible_chain(object).skip(1).any(|link| Some(link.value()) == class.peek_prototype())
        };
        let class = constructors
            .find_map(|class| Some(class).filter(made_it).and_then(|class| name_of(rt, class.value())));
        let class =
            class.or_else(|| object.prototype().map(|_| "Object <[Object: null prototype] {}>".into()));
        let is_listed = object.peek(tag).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE));
        let tag = match object.elements_kind() {
            kind if kind.is_typed() => Some(format!("{}Array", kind.name())),
            _ => written_tag.and_then(Value::as_string).filter(|_| !is_listed).map(|tag| tag.to_string()),
        };
        Identity { tag: tag.filter(|tag| !tag.is_empty() && Some(tag) != class.as_ref()), class }
    }

    fn is_plainly(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class) && self.tag.is_none()
    }

    /// ` [tag]`
    fn tag_suffix(&self) -> String {
        self.tag.as_ref().map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }

    /// `Point`, `Queue(2) [Map]`, `[Object: null prototype]`
    fn prefix(&self, fallback: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        match &self.class {
            Some(class) => format!("{class}{size}{}", self.tag_suffix()),
            None => format!("[{fallback}{size}: null prototype]{}", self.tag_suffix()),
        }
    }

    /// The prefix and a space, unless it would only say the obvious.
    fn unless_plainly(&self, class: &str, size: Option<usize>) -> String {
        if self.is_plainly(class) { String::new() } else { self.prefix(class, size) + " " }
    }
}

impl Heading {
    /// For an error, this also adjusts `keys` to what its stack leaves unsaid.
    pub(super) fn of(
        inspector: &mut Inspector,
        object: JsObject,
        keys: &mut RootedVec<PropertyKey>,
    ) -> Heading {
        use InstanceType::*;
        let identity = Identity::of(inspector, object);
        let instance_type = object.instance_type();
        let kind = format!("{instance_type:?}");
        let name = identity.prefix(&kind, None);
        let name = if identity.class.is_some() { format!("[{name}]") } else { name };
        let opened = |prefix: String, brackets: [char; 2], has_contents| {
            let brackets = Brackets {
                base: String::new(),
                open: format!("{prefix}{}", brackets[0]),
                close: brackets[1],
            };
            Heading { brackets, name: name.clone(), has_contents }
        };
        let sized =
            |size: usize, brackets| opened(identity.prefix(&kind, Some(size)) + " ", brackets, size > 0);
        let (braces, brackets) = (['{', '}'], ['[', ']']);
        let is_error =
            visible_chain(object).skip(1).any(|link| link == inspector.rt.prototype(Prototype::Error));
        let base = match instance_type {
            Array if identity.is_plainly("Array") => {
                return opened(String::new(), brackets, object.array_length() > 0);
            }
            Array => return sized(object.array_length() as usize, brackets),
            TypedArray => return sized(object.typed_length(), brackets),
            Map | Set => return sized(crate::collections::preview(inspector.rt, object, 0).1, braces),
            MapIterator | SetIterator => {
                let yields = IteratorClass::of(inspector.rt, instance_type).yields_of(object);
                let role = if yields == Yields::Entries { "Entries" } else { "Iterator" };
                return opened(format!("[{} {role}] ", &kind[..3]), braces, true);
            }
            WeakRef | WeakMap | WeakSet | ArrayBuffer | DataView | Promise => {
                return opened(identity.prefix(&kind, None) + " ", braces, true);
            }
            Module => return opened("[Module: null prototype] ".into(), braces, true),
            Arguments => return opened("[Arguments] ".into(), braces, false),
            Function => function(inspector.rt, object, &identity),
            RegExp => identity.unless_plainly("RegExp", None) + &crate::regexp::literal(object),
            Date => identity.unless_plainly("Date", None) + &crate::date::describe(object),
            BooleanWrapper | NumberWrapper | StringWrapper | SymbolWrapper | BigIntWrapper
                if identity.class.as_deref() != Some("Object") =>
            {
                let kind = kind.trim_end_matches("Wrapper");
                let class = identity.class.as_deref().unwrap_or("null prototype");
                let class = if class == kind { String::new() } else { format!(" ({class})") };
                format!("[{kind}{class}: {}]{}", inspector.value(object.internal(0)), identity.tag_suffix())
            }
            _ if is_error || instance_type == Error => error(inspector, object, &identity, keys),
            _ => return opened(identity.unless_plainly("Object", None), braces, false),
        };
        let name = if instance_type == RegExp { base.clone() } else { name };
        Heading { brackets: Brackets { base, open: "{".into(), close: '}' }, name, has_contents: false }
    }
}

fn function(rt: &mut Runtime, object: JsObject, identity: &Identity) -> String {
    let kind = object.value().as_function().and_then(|function| Some(function.shared().ast()?.kind));
    let name = name_of(rt, object.value());
    let tag = identity.tag_suffix();
    if let Some(FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor) = kind {
        let parent = name_of(rt, object.shape().prototype).map(|parent| format!(" extends {parent}"));
        return format!(
            "[class {}{tag}{}]",
            name.as_deref().unwrap_or("(anonymous)"),
            parent.unwrap_or_default()
        );
    }
    let coroutine = object.value().as_function().and_then(|function| function.shared().ast()?.coroutine);
    let kind = coroutine.map_or("Function", Coroutine::class_name);
    let name = name.map_or(" (anonymous)".into(), |name| format!(": {name}"));
    match identity.class.as_deref() {
        None => format!("[{kind} (null prototype){name}]{tag}"),
        Some(class) if class == kind => format!("[{kind}{name}]{tag}"),
        Some(class) => format!("[{kind}{name}] {class}{tag}"),
    }
}

fn error(
    inspector: &mut Inspector,
    error: JsObject,
    identity: &Identity,
    keys: &mut RootedVec<PropertyKey>,
) -> String {
    let parts = [inspector.rt.names.name, inspector.rt.names.message, inspector.rt.names.stack];
    let texts = parts.map(|part| Some(inspector.inherited(error, part)?.as_string()?.to_string()));
    let rt = &*inspector.rt;
    let (name, message) = rt.error_name_and_message(error);
    let [name, message] =
        [(&texts[0], name), (&texts[1], message)].map(|(text, plain)| text.clone().unwrap_or(plain));
    let headline = || if message.is_empty() { name.clone() } else { format!("{name}: {message}") };
    let mut stack = texts[2].clone().filter(|stack| !stack.is_empty()).unwrap_or_else(headline);
    for (said, text) in parts.into_iter().zip(texts) {
        if text.is_some_and(|text| stack.contains(&text)) {
            keys.change(|keys| keys.retain(|&key| key != said.into()));
        }
    }
    if error.peek(rt.names.cause).is_some() && !keys.contains(&rt.names.cause.into()) {
        keys.push(rt.names.cause.into());
    }
    let is_list =
        |name: Name| own_data(error, name).and_then(Value::as_object).is_some_and(JsObject::is_array);
    let errors = error.own_names().into_iter().find(|&name| name.is("errors") && is_list(name));
    if let Some(errors) = errors.filter(|&errors| !keys.contains(&errors.into())) {
        keys.push(errors.into());
    }
    // The stack was written with the name that the error had at first, so a subclass's name is put in. A script can
    // make either any text, and this is Node's rule for which texts to touch.
    let is_typical = name.ends_with("Error")
        && stack.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
    let class = identity.prefix("Error", None);
    if is_typical && class != name {
        stack = stack.replacen(
            &name,
            &if class.contains(&name) { class } else { format!("{class} [{name}]") },
            1,
        );
    }
    if !stack.contains("\n    at") {
        stack = format!("[{stack}]");
    }
    stack.replace('\n', &format!("\n{:1$}", "", inspector.indentation))
}
