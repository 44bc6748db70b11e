//! Rebuilds what a [`Parcel`] describes. Every cell is made empty first and filled afterwards, so cycles need no care.

use std::rc::Rc;

use runtime::Runtime;
use runtime::heap::{CollectorOff, InstanceType, Value};
use runtime::objects::{Attributes, ErrorKind, Integrity, JsResult, Thrown};
use syntax::ast::{ExprKind, Function, Node, Source, Text};

use super::parcel::{Item, Kind, Literal, Packed, Parcel};

/// In the order of [`super::parcel::Member::attributes`].
pub(super) const ATTRIBUTES: [Attributes; 3] =
    [Attributes::WRITABLE, Attributes::ENUMERABLE, Attributes::CONFIGURABLE];

struct Unpacker<'a> {
    rt: &'a mut Runtime,
    parcel: &'a Parcel,
    /// The function literals of each script.
    literals: Vec<Vec<Rc<Function>>>,
    made: Vec<Option<Value>>,
}

/// Defines the parcel's globals but those that an earlier one has `defined`, and gives its function.
pub(super) fn unpack(
    rt: &mut Runtime,
    _: CollectorOff,
    parcel: &Parcel,
    defined: &mut Vec<String>,
) -> JsResult<Value> {
    let literals_of = |(name, text): &(String, String)| {
        let mut literals = Vec::new();
        if let Ok(script) = syntax::parse(Source::new(name, text)) {
            literals_in(&script.function, &mut literals);
        }
        literals
    };
    let literals = parcel.scripts.iter().map(literals_of).collect();
    let mut unpacker = Unpacker { rt, parcel, literals, made: vec![None; parcel.cells.len()] };
    for (index, packed) in parcel.cells.iter().enumerate() {
        let value = unpacker.value(&Item::Cell(index))?;
        unpacker.fill(value, packed)?;
    }
    for global in &parcel.globals {
        if defined.contains(&global.name) {
            continue;
        }
        defined.push(global.name.clone());
        let (value, name) =
            (unpacker.value(&global.value)?, unpacker.rt.name_of_text(&global.name.as_str().into()));
        // As a `let` or a `const`, it leaves the library where a later parcel's paths can find it.
        unpacker.rt.bind_lexical(
            name,
            value,
            Attributes::NONE.with(Attributes::WRITABLE, !global.is_constant),
        );
    }
    unpacker.value(&parcel.function)
}

fn literals_in(outer: &Function, literals: &mut Vec<Rc<Function>>) {
    outer.walk(|node| {
        if let Node::Expr(expression) = node
            && let ExprKind::Closure { function, .. } = &expression.kind
        {
            literals.push(function.clone());
            literals_in(function, literals);
        }
    });
}

impl Unpacker<'_> {
    fn value(&mut self, item: &Item) -> JsResult<Value> {
        Ok(match item {
            Item::Undefined => Value::undefined(),
            Item::Null => Value::null(),
            Item::Hole => Value::hole(),
            Item::Boolean(truth) => Value::boolean(*truth),
            Item::Number(bits) => self.rt.heap.number(f64::from_bits(*bits)),
            Item::String(units) => self.rt.intern_text(&Text(units[..].into())).value(),
            Item::Library(path) => self.library(path)?,
            &Item::Cell(index) => match self.made[index] {
                Some(value) => value,
                None => {
                    let value = self.make(&self.parcel.cells[index])?;
                    *self.made[index].insert(value)
                }
            },
        })
    }

    fn values(&mut self, items: &[Item]) -> JsResult<Vec<Value>> {
        items.iter().map(|item| self.value(item)).collect()
    }

    fn library(&mut self, path: &str) -> JsResult<Value> {
        let found = path.split('.').try_fold(self.rt.global_object().value(), |holder, name| {
            let key = self.rt.key(name);
            self.rt.get(holder, key)
        })?;
        if found.is_undefined() { Err(self.cannot_copy(path)) } else { Ok(found) }
    }

    fn cannot_copy(&mut self, what: &str) -> Thrown {
        self.rt.throw_error(ErrorKind::Error, format!("`{what}` cannot be copied to the engine that runs it"))
    }

    /// What this needs at once, such as a closure's context, is older than the cell, so the recursion ends.
    fn make(&mut self, packed: &Packed) -> JsResult<Value> {
        Ok(match &packed.kind {
            Kind::Object => self.rt.new_object().value(),
            Kind::Array(_) => self.rt.new_array(&[]).value(),
            Kind::Symbol { description, is_private } => {
                let description = self.value(description)?;
                self.rt.new_symbol(description, *is_private).value()
            }
            Kind::Context { parent } => {
                let parent = self.value(parent)?;
                self.rt.heap.new_context(parent, packed.contents.len()).value()
            }
            Kind::Closure { script, literal, context, .. } => {
                let found = self.literals[*script].iter().find(|it| Literal::of(it) == *literal).cloned();
                let function = found.ok_or_else(|| self.cannot_copy(&self.parcel.scripts[*script].0))?;
                let (context, shared) = (self.value(context)?, self.rt.new_shared_function(function));
                self.rt.new_closure(shared, context).value()
            }
            Kind::Bound(items) => {
                let values = self.values(items)?;
                let target = self.rt.require_callable(values[0])?;
                self.rt.new_bound_function(target, values[1], &values[2..]).value()
            }
            Kind::Constructed { class, arguments } => {
                let (class, arguments) = (self.library(class)?, self.values(arguments)?);
                self.rt.construct(class, &arguments, class)?
            }
        })
    }

    fn fill(&mut self, value: Value, packed: &Packed) -> JsResult<()> {
        let contents = self.values(&packed.contents)?;
        if let Some(context) = value.as_context() {
            (0..).zip(&contents).for_each(|(slot, &variable)| context.set(slot, variable));
        }
        let Some(object) = value.as_object() else { return Ok(()) };
        for entry in contents.chunks(2) {
            let is_map = object.instance_type() == InstanceType::Map;
            let insert = self.library(if is_map { "Map.prototype.set" } else { "Set.prototype.add" })?;
            self.rt.call(insert, value, entry)?;
        }
        if let Some(prototype) = &packed.prototype {
            let prototype = self.value(prototype)?;
            self.rt.ordinary_set_prototype(object, prototype);
        }
        for member in &packed.members {
            let (key, held) = (self.value(&member.key)?, self.value(&member.value)?);
            let key = self.rt.to_key(key)?;
            let flags = ATTRIBUTES.into_iter().zip(member.attributes);
            let attributes = flags.fold(Attributes::NONE, |all, (flag, is_set)| all.with(flag, is_set));
            match member.setter.as_ref().map(|setter| self.value(setter)).transpose()? {
                Some(setter) => self.rt.define_accessors(object, key, held, setter, attributes),
                None if object.elements_kind().is_typed() => self.rt.set(object, key, held)?,
                None => self.rt.define_value(object, key, held, attributes),
            }
        }
        match (&packed.kind, value.as_function()) {
            (&Kind::Array(length), _) => drop(self.rt.resize_array(object, length)?),
            (Kind::Closure { instances_inherit: Some(prototype), .. }, Some(function)) => {
                let prototype = self.value(prototype)?;
                self.rt.set_prototype_property(function, prototype);
            }
            _ => {}
        }
        if packed.is_extensible { Ok(()) } else { self.rt.restrict(object, Integrity::NotExtensible) }
    }
}
