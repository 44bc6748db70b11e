//! Values as Node's `util.inspect` prints them. A getter is shown, never called, and a proxy shows its target.
//!
//! A view runs no script at all. `console` does ask an object how it wants to be printed: see `hooks`.
//!
//! An object is printed as a [`Heading`] that says what it is, then its contents, then its other properties.

mod heading;
mod hooks;
mod layout;
mod table;

pub use table::tabulate;

use runtime::Runtime;
use runtime::heap::{InstanceType, RootedVec, Value};
use runtime::objects::{
    Attributes, JsObject, JsResult, JsString, Name, Property, PropertyKey, Thrown, Unpacked, describe_value,
};

use crate::iterator::IteratorClass;
use heading::Heading;
use layout::{Brackets, LINE_WIDTH, counted, in_columns, quoted};

/// How many levels of objects inside the outermost are shown.
const DEFAULT_DEPTH: usize = 2;
/// Deep enough for any reader, and far from the end of the stack.
const MAX_DEPTH: usize = 200;
const MAX_ITEMS: usize = 100;
const MAX_STRING: usize = 10_000;
/// After this many values, objects are no longer opened: shared objects can make the text grow exponentially.
const MAX_VALUES: usize = 1 << 20;
/// An object stays on one line only if it holds fewer levels of objects than this.
const LEVELS_ON_ONE_LINE: usize = 3;

/// A value as Node's REPL prints it.
pub fn inspect(rt: &mut Runtime, value: Value) -> String {
    Inspector::new(rt, DEFAULT_DEPTH + 1).value(value)
}

/// The choices that `console.dir` offers.
#[derive(Clone, Copy)]
pub struct Style {
    pub depth: usize,
    pub max_items: usize,
    pub shows_hidden: bool,
    pub sorts_keys: bool,
}

impl Style {
    pub const USUAL: Style =
        Style { depth: DEFAULT_DEPTH, max_items: MAX_ITEMS, shows_hidden: false, sorts_keys: false };
}

/// A value as `console` prints it.
pub fn inspect_for_console(rt: &mut Runtime, value: Value, style: Style) -> JsResult<String> {
    Inspector::new(rt, style.depth.saturating_add(1)).print_for_console(value, style)
}

/// The value of an own data property.
pub fn own_data(object: JsObject, name: Name) -> Option<Value> {
    object.peek(name).filter(|property| property.attributes.is_plain_data()).map(|property| property.value)
}

/// A proxy is printed as its target is, so that no trap runs. `None` if it has been revoked.
fn behind_proxies(mut value: Value) -> Option<Value> {
    while let Some(proxy) = value.as_object().filter(|object| object.is_proxy()) {
        value = proxy.proxy_parts()?.0.value();
    }
    Some(value)
}

/// An object and its prototypes, with its target in the place of each proxy. Those can make a circle.
fn visible_chain(object: JsObject) -> impl Iterator<Item = JsObject> {
    std::iter::successors(Some(object), |link| visible_object(link.shape().prototype)).take(MAX_DEPTH)
}

/// The object whose properties are listed. A revoked proxy has none.
fn visible_object(value: Value) -> Option<JsObject> {
    behind_proxies(value)?.as_object()
}

struct Inspector<'rt> {
    rt: &'rt mut Runtime,
    /// How many objects may be open at once.
    levels: usize,
    max_items: usize,
    /// The objects that are being printed, outermost first.
    open: Vec<JsObject>,
    /// Those that were met again inside themselves. Their numbers are their positions here, from 1.
    circular: Vec<JsObject>,
    /// The level of the object that was opened last.
    latest_level: usize,
    indentation: usize,
    values_printed: usize,
    shows_hidden: bool,
    sorts_keys: bool,
    runs_hooks: bool,
    /// A hook has thrown, so no more are run and the text is not used.
    thrown: Option<Thrown>,
}

impl<'rt> Inspector<'rt> {
    fn new(rt: &'rt mut Runtime, levels: usize) -> Inspector<'rt> {
        let levels = levels.min(MAX_DEPTH);
        let open = Vec::new();
        let circular = Vec::new();
        Inspector {
            rt,
            levels,
            max_items: MAX_ITEMS,
            open,
            circular,
            latest_level: 0,
            indentation: 0,
            values_printed: 0,
            shows_hidden: false,
            sorts_keys: false,
            runs_hooks: false,
            thrown: None,
        }
    }

    /// The depth is the inspector's own.
    fn print_for_console(self, value: Value, style: Style) -> JsResult<String> {
        let Style { max_items, shows_hidden, sorts_keys, .. } = style;
        let mut inspector = Inspector { max_items, shows_hidden, sorts_keys, runs_hooks: true, ..self };
        let text = inspector.value(value);
        inspector.thrown.map_or(Ok(text), Err)
    }

    fn value(&mut self, value: Value) -> String {
        self.values_printed += 1;
        let Some(value) = behind_proxies(value) else { return "<Revoked Proxy>".into() };
        let value = match self.stand_in(value) {
            Some(text) if !text.is_object() => return self.verbatim(text),
            other => other.and_then(behind_proxies).unwrap_or(value),
        };
        match value.unpack() {
            Unpacked::String(string) => self.string(string),
            Unpacked::BigInt(bigint) => bigint.to_text(10) + "n",
            Unpacked::Object(object) if self.open.contains(&object) => {
                if !self.circular.contains(&object) {
                    self.circular.push(object);
                }
                format!("[Circular *{}]", self.reference_number(object).unwrap_or(0))
            }
            Unpacked::Object(object) => self.object(object),
            _ => describe_value(value),
        }
    }

    fn reference_number(&self, object: JsObject) -> Option<usize> {
        self.circular.iter().position(|&known| known == object).map(|position| position + 1)
    }

    fn nested(&mut self, value: Value) -> String {
        self.indentation += 2;
        let text = self.value(value);
        self.indentation -= 2;
        text
    }

    fn string(&self, string: JsString) -> String {
        let units = string.prefix(MAX_STRING);
        let mut text = if units.len() > 16 && units.len() + self.indentation + 4 > LINE_WIDTH {
            let lines: Vec<_> = units.split_inclusive(|&unit| unit == u16::from(b'\n')).map(quoted).collect();
            lines.join(&format!(" +\n{:1$}", "", self.indentation + 2))
        } else {
            quoted(&units)
        };
        if string.length() > MAX_STRING {
            text += &format!("... {}", counted(string.length() - MAX_STRING, "more character"));
        }
        text
    }

    /// The enumerable properties that the contents do not cover.
    fn extra_keys(&mut self, object: JsObject) -> RootedVec<PropertyKey> {
        let mut keys = match object.instance_type() {
            InstanceType::Array | InstanceType::TypedArray | InstanceType::StringWrapper => {
                let mut names: Vec<_> = object.own_names().into_iter().map(PropertyKey::Name).collect();
                names.sort_by_key(|key| key.is_symbol());
                RootedVec::new(names)
            }
            _ => object.ordinary_own_keys(),
        };
        let is_listed = |property: Property| property.attributes.has(Attributes::ENUMERABLE);
        keys.change(|keys| {
            keys.retain(|&key| {
                !key.is_private()
                    && (self.shows_hidden
                        || self.rt.ordinary_own_property(object, key).is_some_and(is_listed))
            })
        });
        keys
    }

    fn object(&mut self, object: JsObject) -> String {
        let mut keys = self.extra_keys(object);
        let Heading { mut brackets, name, has_contents } = Heading::of(self, object, &mut keys);
        if keys.is_empty() && !has_contents {
            return if brackets.base.is_empty() {
                format!("{}{}", brackets.open, brackets.close)
            } else {
                brackets.base
            };
        }
        if self.open.len() >= self.levels || self.values_printed > MAX_VALUES {
            return name;
        }
        self.open.push(object);
        let level = self.open.len();
        self.latest_level = level;
        let (mut entries, omitted) = self.contents(object);
        entries.extend((omitted > 0).then(|| format!("... {}", counted(omitted, "more item"))));
        let first_sorted = if brackets.close == ']' { entries.len() } else { 0 };
        entries.extend(keys.iter().map(|&key| self.property(object, key)));
        if self.sorts_keys {
            entries[first_sorted..].sort();
        }
        self.open.pop();
        if let Some(number) = self.reference_number(object) {
            brackets.base = format!("<ref *{number}> {}", brackets.base).trim_end().into();
        }
        self.arrange(object, &brackets, entries, self.latest_level - level < LEVELS_ON_ONE_LINE)
    }

    fn arrange(
        &mut self,
        object: JsObject,
        brackets: &Brackets,
        entries: Vec<String>,
        may_be_one_line: bool,
    ) -> String {
        if brackets.close == ']' && entries.len() > 6 {
            let is_number = |index| {
                let element = self.rt.ordinary_own_property(object, PropertyKey::Index(index));
                element
                    .is_some_and(|element| element.value.is_number() || element.value.as_bigint().is_some())
            };
            let are_numbers = (0..entries.len() as u32).all(is_number);
            let (grouped, rest) =
                entries.split_at(entries.len() - usize::from(entries.len() > self.max_items));
            if let Some(rows) = in_columns(grouped, entries.len(), self.indentation, are_numbers) {
                return brackets.on_many_lines(&[&rows, rest].concat(), self.indentation);
            }
        }
        let one_line = may_be_one_line.then(|| brackets.on_one_line(&entries, self.indentation)).flatten();
        one_line.unwrap_or_else(|| brackets.on_many_lines(&entries, self.indentation))
    }

    /// What the object holds other than as named properties, and how many more items were left out.
    fn contents(&mut self, object: JsObject) -> (Vec<String>, usize) {
        use InstanceType::*;
        let entries = match object.instance_type() {
            Array => return self.elements(object, object.array_length()),
            TypedArray => return self.elements(object, object.typed_length() as u32),
            Map | Set | MapIterator | SetIterator => return self.collection(object),
            WeakMap | WeakSet => vec!["<items unknown>".into()],
            WeakRef => Vec::from_iter(
                object
                    .internal(0)
                    .as_native::<runtime::jobs::WeakCell>()
                    .map(|cell| self.nested(cell.peek())),
            ),
            Promise => vec![match runtime::jobs::Promise::of(object.value()).and_then(|it| it.outcome()) {
                None => "<pending>".into(),
                Some(Ok(value)) => self.nested(value),
                Some(Err(reason)) => format!("<rejected> {}", self.nested(reason)),
            }],
            ArrayBuffer if object.is_detached() => vec!["(detached)".into(), "byteLength: 0".into()],
            ArrayBuffer => {
                let bytes = object.buffer_bytes();
                let mut shown: Vec<_> =
                    bytes.iter().take(MAX_ITEMS).map(|byte| format!("{:02x}", byte.get())).collect();
                shown.extend(
                    (bytes.len() > MAX_ITEMS)
                        .then(|| format!("... {}", counted(bytes.len() - MAX_ITEMS, "more byte"))),
                );
                vec![
                    format!("[Uint8Contents]: <{}>", shown.join(" ")),
                    format!("byteLength: {}", bytes.len()),
                ]
            }
            DataView => crate::binary::data_view_fields(object)
                .map(|(name, value)| format!("{name}: {}", self.nested(value)))
                .into(),
            _ => Vec::new(),
        };
        (entries, 0)
    }

    fn elements(&mut self, array: JsObject, length: u32) -> (Vec<String>, usize) {
        let (mut entries, mut index) = (Vec::new(), 0);
        while index < length && entries.len() < self.max_items {
            if let Some(element) = self.rt.ordinary_own_property(array, PropertyKey::Index(index)) {
                entries.push(self.property_value(element));
                index += 1;
            } else {
                // A hook may have made the array longer meanwhile.
                let next = array.next_index(index).map_or(length, |next| next.min(length));
                entries.push(format!("<{}>", counted((next - index) as usize, "empty item")));
                index = next;
            }
        }
        (entries, (length - index) as usize)
    }

    fn collection(&mut self, object: JsObject) -> (Vec<String>, usize) {
        let (first, count) = crate::collections::preview(self.rt, object, self.max_items);
        let entry = |&(key, value): &(Value, Value)| match object.instance_type() {
            InstanceType::Map => format!("{} => {}", self.nested(key), self.nested(value)),
            InstanceType::Set => self.nested(key),
            iterator_type => {
                let item =
                    IteratorClass::of(self.rt, iterator_type).yields_of(object).pick(self.rt, key, value);
                // The brackets around an entry are no level of nesting.
                let is_entry = usize::from(item != key && item != value);
                self.levels += is_entry;
                let text = self.nested(item);
                self.levels -= is_entry;
                self.latest_level -= is_entry.min(self.latest_level - self.open.len());
                text
            }
        };
        (first.iter().map(entry).collect(), count - first.len())
    }

    fn property_value(&mut self, property: Property) -> String {
        match property.accessors().map(|(getter, setter)| (getter.is_callable(), setter.is_callable())) {
            None => self.nested(property.value),
            Some((true, true)) => "[Getter/Setter]".into(),
            Some((true, false)) => "[Getter]".into(),
            Some((false, true)) => "[Setter]".into(),
            Some((false, false)) => "undefined".into(),
        }
    }

    fn property(&mut self, object: JsObject, key: PropertyKey) -> String {
        let property =
            self.rt.ordinary_own_property(object, key).unwrap_or(Property::plain(Value::undefined()));
        let name = key.to_string();
        let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let name = match key.to_value(&mut self.rt.heap).as_string() {
            _ if name == "__proto__" => "['__proto__']".into(),
            Some(text)
                if name.bytes().next().is_none_or(|first| first.is_ascii_digit()) || !is_word(&name) =>
            {
                quoted(&text.to_vec())
            }
            Some(_) if property.attributes.has(Attributes::ENUMERABLE) => name,
            _ => format!("[{name}]"),
        };
        let value = match object.exported_value(key) {
            Some(value) if value.is_hole() => "<uninitialized>".into(),
            Some(value) => self.nested(value),
            None => self.property_value(property),
        };
        format!("{name}: {value}")
    }
}
