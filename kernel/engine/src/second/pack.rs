//! Makes a [`Parcel`]: walks from a function to every value that it can reach, and to the globals that the text of
//! each function on the way names. It only looks. No getter runs, and no shape or feedback changes.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use runtime::Runtime;
use runtime::heap::{CollectorOff, InstanceType, Value};
use runtime::objects::{Attributes, JsFunction, JsObject, Name, PropertyKey, Unpacked, describe_value};
use syntax::ast::{ExprKind, Function, Node, Source, Text};

use super::parcel::{Global, Item, Kind, Literal, Member, Packed, Parcel};

/// A parcel is made again before each top-level statement, to see whether it has changed, so it must stay small.
const MAX_VALUES: usize = 200_000;

struct Packer<'a> {
    rt: &'a mut Runtime,
    library: HashMap<Value, Vec<Name>>,
    indices: HashMap<Value, usize>,
    /// The cells that have an index and are not yet packed, each with the global that leads to it.
    waiting: VecDeque<(Value, Rc<str>)>,
    /// The global that leads to the cell being packed.
    through: Rc<str>,
    named: Vec<Text>,
    globals: Vec<Global>,
    scripts: Vec<Rc<Source>>,
    values: usize,
}

/// Packs the `function` that the user knows as `name`. The error is a phrase that says what cannot be copied.
pub(super) fn pack(rt: &mut Runtime, _: CollectorOff, name: &str, function: Value) -> Result<Parcel, String> {
    let mut packer = Packer {
        library: library(rt),
        rt,
        indices: HashMap::new(),
        waiting: VecDeque::new(),
        through: name.into(),
        named: Vec::new(),
        globals: Vec::new(),
        scripts: Vec::new(),
        values: 0,
    };
    let (function, mut cells) = (packer.item(function)?, Vec::new());
    while let Some((value, through)) = packer.waiting.pop_front() {
        packer.through = through;
        cells.push(packer.cell(value)?);
    }
    let scripts = packer.scripts.iter().map(|source| (source.name.clone(), source.text.clone())).collect();
    Ok(Parcel { function, globals: packer.globals, cells, scripts })
}

/// The path to each thing that every engine has: `Math`, `Math.max`, `Map.prototype`, `Symbol.iterator`.
fn library(rt: &Runtime) -> HashMap<Value, Vec<Name>> {
    let mut paths = HashMap::new();
    let mut holders = vec![(rt.global_object(), Vec::new())];
    while let Some((holder, path)) = holders.pop() {
        for name in holder.own_names().into_iter().filter(|name| name.value().is_string()) {
            let Some(property) = holder.peek(name) else { continue };
            let is_prototype = name == rt.names.prototype;
            let value = match holder.value().as_function().filter(|_| is_prototype) {
                Some(class) => class.peek_prototype().unwrap_or(Value::undefined()),
                None => property.value,
            };
            // What a script stores is enumerable, or has another name than its place.
            let is_hidden = !property.attributes.has(Attributes::ENUMERABLE);
            let is_standard = match value.as_function().map(JsFunction::shared) {
                _ if is_prototype => value.is_object(),
                Some(shared) => shared.is_builtin() && name.is(&shared.name().to_string()),
                None => is_hidden && (value.as_symbol().is_some() || value.is_object() && path.is_empty()),
            };
            if is_standard && !paths.contains_key(&value) {
                let longer = [&path[..], &[name]].concat();
                let may_hold_more = value != holder.value() && (path.is_empty() || is_prototype);
                holders.extend(value.as_object().filter(|_| may_hold_more).map(|it| (it, longer.clone())));
                paths.insert(value, longer);
            }
        }
    }
    paths
}

impl Packer<'_> {
    fn item(&mut self, value: Value) -> Result<Item, String> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(self.too_large());
        }
        Ok(match value.unpack() {
            _ if value.is_hole() => Item::Hole,
            Unpacked::Undefined => Item::Undefined,
            Unpacked::Null => Item::Null,
            Unpacked::Boolean(truth) => Item::Boolean(truth),
            Unpacked::Number(number) => Item::Number(number.to_bits()),
            Unpacked::String(string) => {
                self.values += string.length() / 16;
                if self.values > MAX_VALUES {
                    return Err(self.too_large());
                }
                Item::String(string.to_vec())
            }
            _ => match self.library.get(&value) {
                Some(path) => Item::Library(path.iter().map(Name::to_string).collect::<Vec<_>>().join(".")),
                None => {
                    let next = self.indices.len();
                    let index = *self.indices.entry(value).or_insert(next);
                    self.waiting.extend((index == next).then(|| (value, self.through.clone())));
                    Item::Cell(index)
                }
            },
        })
    }

    fn items(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<Item>, String> {
        values.into_iter().map(|value| self.item(value)).collect()
    }

    fn too_large(&self) -> String {
        format!("it uses `{}`, which holds too much to copy to the engine that runs it", self.through)
    }

    fn cannot_copy(&self, value: Value) -> String {
        format!(
            "it uses `{}`, which holds {}. That cannot be copied to the engine that runs it, so make it inside the \
             function",
            self.through,
            describe_value(value)
        )
    }

    fn cell(&mut self, value: Value) -> Result<Packed, String> {
        let bare = |kind, contents| Packed {
            kind,
            prototype: None,
            members: Vec::new(),
            contents,
            is_extensible: true,
        };
        if let Some(symbol) = value.as_symbol() {
            let description = self.item(symbol.description())?;
            return Ok(bare(Kind::Symbol { description, is_private: symbol.is_private() }, Vec::new()));
        }
        if let Some(context) = value.as_context() {
            let variables = self.items((0..context.slot_count() as u32).map(|slot| context.get(slot)))?;
            return Ok(bare(Kind::Context { parent: self.item(context.parent())? }, variables));
        }
        let object = value.as_object().ok_or_else(|| self.cannot_copy(value))?;
        if object.dense_length() > MAX_VALUES {
            return Err(self.too_large());
        }
        let constructed = |class: &str, arguments| Kind::Constructed { class: class.into(), arguments };
        let kind = match (object.instance_type(), value.as_function()) {
            (_, Some(function)) => self.function(function)?,
            (InstanceType::Object, _) => Kind::Object,
            (InstanceType::Array, _) => Kind::Array(object.array_length()),
            (InstanceType::Map, _) => constructed("Map", Vec::new()),
            (InstanceType::Set, _) => constructed("Set", Vec::new()),
            (InstanceType::Date, _) => constructed("Date", vec![self.item(object.internal(0))?]),
            (InstanceType::RegExp, _) => {
                let literal = builtins::regexp_literal(object);
                let (source, flags) = literal[1..].rsplit_once('/').unwrap_or_default();
                constructed(
                    "RegExp",
                    [source, flags].map(|it| Item::String(it.encode_utf16().collect())).into(),
                )
            }
            (InstanceType::TypedArray, _) if object.typed_length() > MAX_VALUES => {
                return Err(self.too_large());
            }
            (InstanceType::TypedArray, _) => {
                let length = Item::Number((object.typed_length() as f64).to_bits());
                constructed(&format!("{}Array", object.elements_kind().name()), vec![length])
            }
            _ => return Err(self.cannot_copy(value)),
        };
        let mut contents = Vec::new();
        if matches!(object.instance_type(), InstanceType::Map | InstanceType::Set) {
            let (entries, _) = builtins::collection_entries(self.rt, object, MAX_VALUES);
            contents = self.items(entries.into_iter().flat_map(|(key, value)| [key, value]))?;
        }
        // A generator function inherits from an object that no path leads to, and is made with it anyway.
        let parent =
            Some(object.shape().prototype).filter(|parent| !value.is_callable() || parent.is_callable());
        Ok(Packed {
            kind,
            prototype: parent.map(|parent| self.item(parent)).transpose()?,
            members: self.members(object)?,
            contents,
            is_extensible: object.shape().is_extensible(),
        })
    }

    fn members(&mut self, object: JsObject) -> Result<Vec<Member>, String> {
        let indices =
            object.ordinary_own_keys().into_iter().filter(|key| matches!(key, PropertyKey::Index(_)));
        // Reading a function's `prototype` would make it.
        let is_stored = |name: &Name| object.peek(*name).is_some_and(|property| !property.is_computed());
        let mut members = Vec::new();
        for key in indices.chain(object.own_names().into_iter().filter(is_stored).map(PropertyKey::Name)) {
            let Some(property) = self.rt.ordinary_own_property(object, key) else { continue };
            let (value, setter) =
                property.accessors().map_or((property.value, None), |(get, set)| (get, Some(set)));
            members.push(Member {
                key: match key {
                    PropertyKey::Index(index) => Item::Number(f64::from(index).to_bits()),
                    PropertyKey::Name(name) => self.item(name.value())?,
                },
                value: self.item(value)?,
                setter: setter.map(|setter| self.item(setter)).transpose()?,
                attributes: super::unpack::ATTRIBUTES.map(|flag| property.attributes.has(flag)),
            });
        }
        Ok(members)
    }

    fn function(&mut self, function: JsFunction) -> Result<Kind, String> {
        if let Some(bound) = function.bound_target().and(function.context().as_fixed_array()) {
            return Ok(Kind::Bound(self.items(bound.iter())?));
        }
        let shared = function.shared();
        let ast = shared
            .ast()
            .filter(|_| !shared.is_builtin())
            .ok_or_else(|| self.cannot_copy(function.value()))?;
        let known = self.scripts.iter().position(|source| Rc::ptr_eq(source, &ast.source));
        let script = known.unwrap_or(self.scripts.len());
        self.scripts.extend(known.is_none().then(|| ast.source.clone()));
        let context = self.item(function.context())?;
        let prototype = function.peek_prototype().filter(|_| shared.is_constructor);
        let instances_inherit = prototype.map(|prototype| self.item(prototype)).transpose()?;
        let mut names = Vec::new();
        globals_named_in(ast, &mut names);
        names.into_iter().try_for_each(|name| self.global(name))?;
        Ok(Kind::Closure { script, literal: Literal::of(ast), context, instances_inherit })
    }

    /// One that does not exist is left out, so that using it throws the usual error at the usual place.
    fn global(&mut self, text: Text) -> Result<(), String> {
        if self.named.contains(&text) {
            return Ok(());
        }
        let name = self.rt.name_of_text(&text);
        self.named.push(text);
        let Some(value) = self.rt.peek_global(name).filter(|value| !value.is_hole()) else { return Ok(()) };
        if self.rt.is_fixed_global(name) || self.library.get(&value).is_some_and(|path| *path == [name]) {
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.through, name.to_string().into());
        let value = self.item(value)?;
        self.through = outer;
        self.globals.push(Global {
            name: name.to_string(),
            value,
            is_constant: self.rt.is_constant_global(name),
        });
        Ok(())
    }
}

fn globals_named_in(function: &Function, names: &mut Vec<Text>) {
    function.walk(|node| match node {
        Node::Expr(expression) => match &expression.kind {
            ExprKind::ReadGlobal { name, .. } | ExprKind::WriteGlobal { name, .. } => {
                names.push(name.clone())
            }
            ExprKind::Closure { function, .. } => globals_named_in(function, names),
            _ => {}
        },
        Node::Stmt(_) => {}
    });
}
