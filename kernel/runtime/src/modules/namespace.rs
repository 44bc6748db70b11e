//! Namespace objects, as in `import * as list`. Their properties look like data, yet follow the module's variables,
//! and cannot be changed from outside.
//!
//! So a namespace is a proxy, whose handler is the engine's. Its target is sealed, and has the right names with no
//! values, which answers every question but the five that the handler takes.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Text;

use super::Module;
use super::link::{Asked, Binding, Resolution};
use crate::Runtime;
use crate::heap::{Context, Gc, HeapStruct, InstanceType, Rooted, Trace, Value};
use crate::jobs::NativeClosure;
use crate::objects::{Attributes, Call, Descriptor, Integrity, JsObject, JsResult, Property, PropertyKey};

/// What is in the target's internal slot.
#[derive(Trace)]
struct Exports {
    /// In the order of their code units, even those that are numbers.
    keys: Vec<PropertyKey>,
    bindings: FxHashMap<PropertyKey, Binding>,
}

impl HeapStruct for Exports {
    fn describe(&self) -> String {
        "a module's exports".into()
    }
}

impl JsObject {
    fn exports(self) -> Option<Gc<Exports>> {
        self.value().as_instance_of(InstanceType::Module)?.internal(0).as_native()
    }

    /// For a namespace or its target, what an export holds now: the hole in its dead zone. It runs no script.
    pub fn exported_value(self, key: PropertyKey) -> Option<Value> {
        let target = self.proxy_parts().map_or(self, |(target, _)| target);
        let binding = *target.exports()?.bindings.get(&key)?;
        Some(binding.home()?.get(binding.slot().index))
    }
}

fn target_of(call: &Call) -> JsObject {
    call.argument(0).as_object().expect("a trap is given the target")
}

/// The property that a trap is asked about, with its present value.
fn property(rt: &mut Runtime, call: &Call) -> JsResult<Option<Property>> {
    let (target, key) = (target_of(call), rt.to_key(call.argument(1))?);
    let property = rt.ordinary_own_property(target, key);
    match target.exported_value(key) {
        Some(value) if value.is_hole() => Err(rt.uninitialized_error(key)),
        Some(value) => Ok(property.map(|property| Property { value, ..property })),
        None => Ok(property),
    }
}

fn describe(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let descriptor = property(rt, call)?.map(Descriptor::of);
    Ok(descriptor.map_or(Value::undefined(), |descriptor| rt.descriptor_object(&descriptor).value()))
}

/// It succeeds only if it would change nothing.
fn define(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let Some(old) = property(rt, call)?.map(Descriptor::of) else { return Ok(false.into()) };
    let new = rt.to_descriptor(call.argument(2))?;
    let flags = [
        (new.writable, old.writable),
        (new.enumerable, old.enumerable),
        (new.configurable, old.configurable),
    ];
    let has_same_flags = !new.is_accessor() && flags.iter().all(|(new, old)| new.is_none() || new == old);
    Ok((has_same_flags && new.value.zip(old.value).is_none_or(|(new, old)| rt.heap.same_value(new, old)))
        .into())
}

fn own_keys(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    let (exports, keys) = (target_of(call).exports().expect("it is a namespace's"), rt.new_array(&[]));
    for key in exports.keys.iter().copied().chain([rt.symbols.to_string_tag.into()]) {
        let key = key.to_value(&mut rt.heap);
        rt.push(keys, key);
    }
    Ok(keys.value())
}

static TRAPS: [NativeClosure; 5] = [
    NativeClosure {
        name: "get",
        length: 3,
        body: |rt, call| Ok(property(rt, call)?.map_or(Value::undefined(), |property| property.value)),
    },
    NativeClosure { name: "set", length: 4, body: |_, _| Ok(false.into()) },
    NativeClosure { name: "getOwnPropertyDescriptor", length: 2, body: describe },
    NativeClosure { name: "defineProperty", length: 3, body: define },
    NativeClosure { name: "ownKeys", length: 1, body: own_keys },
];

/// The names that a module exports, those of its `export *` included. Some may turn out to be ambiguous.
fn exported_names(module: Gc<Module>) -> Vec<Text> {
    let (mut names, mut seen, mut waiting) = (Vec::new(), FxHashSet::from_iter([module]), vec![module]);
    while let Some(next) = waiting.pop() {
        names.extend(next.ast.exports.iter().map(|(name, _)| name.clone()));
        waiting
            .extend(next.ast.stars.iter().map(|&star| next.dependency(star)).filter(|&it| seen.insert(it)));
    }
    names.sort_by(|first, second| first.0.cmp(&second.0));
    names.dedup();
    names
}

impl Runtime {
    /// Each name that can be imported from a module, and what it means.
    pub(super) fn bindings_of(&mut self, module: Gc<Module>) -> JsResult<Vec<(Text, Binding)>> {
        let mut bindings = Vec::new();
        for name in exported_names(module) {
            if let Resolution::Found(binding) =
                self.resolve_export(module, Some(&name), &mut Asked::default())?
            {
                bindings.push((name, binding));
            }
        }
        Ok(bindings)
    }

    /// Makes a module's namespace, and gives the context that holds it.
    pub(super) fn create_namespace(&mut self, module: Gc<Module>) -> JsResult<Context> {
        // This comes first, since a module may export its own namespace.
        let home = self.heap.new_context(Value::undefined(), 1);
        module.namespace.set(Some(home));
        let target = self.new_instance(InstanceType::Module, Value::null());
        let mut listed = Rooted::new(Vec::new());
        for (name, binding) in self.bindings_of(module)? {
            self.home_of(binding)?;
            let name = self.intern_text(&name);
            let key = self.key_of_string(name);
            self.define_value(target, key, Value::undefined(), Attributes::WRITABLE | Attributes::ENUMERABLE);
            listed.push((key, binding));
        }
        let (keys, bindings) =
            (listed.iter().map(|&(key, _)| key).collect(), listed.iter().copied().collect());
        target.set_internal(0, self.heap.new_native(Exports { keys, bindings }).value());
        let tag = self.intern_str("Module");
        self.define_value(target, self.symbols.to_string_tag, tag, Attributes::NONE);
        self.restrict(target, Integrity::NotExtensible)?;

        let (handler, nothing) =
            (self.new_instance(InstanceType::Object, Value::null()), self.heap.fixed_array_of(&[]));
        for trap in &TRAPS {
            let (name, function) = (self.name(trap.name), self.close_over(trap, nothing));
            self.define_value(handler, name, function, Attributes::DEFAULT);
        }
        home.set(0, self.new_proxy(target, handler).value());
        Ok(home)
    }

    pub(super) fn namespace_of(&mut self, module: Gc<Module>) -> JsResult<Value> {
        Ok(module.namespace.get().map_or_else(|| self.create_namespace(module), Ok)?.get(0))
    }
}
