//! Importing from outside a module's own declarations: `import()`, and the imports of a cell, which become globals.

use std::rc::Rc;

use syntax::ast::{Declaration, DeclarationKind, Imports, ModuleRequest, Source, Span, Text};

use super::link::Binding;
use super::{Module, Place};
use crate::Runtime;
use crate::heap::{Gc, HeapStruct, Trace, Value};
use crate::jobs::{NativeClosure, Outcome, Promise, Reaction, captured};
use crate::objects::{Attributes, Executor, JsResult, StackEntry, StackTrace};

/// An `import()` that is waiting for its job.
#[derive(Trace)]
struct Wanted {
    importer: Rc<Source>,
    #[trace(plain)]
    request: ModuleRequest,
}

impl HeapStruct for Wanted {}

fn attributes_in(rt: &mut Runtime, options: Value) -> JsResult<Vec<(String, String)>> {
    let object = |rt: &mut Runtime, value: Value, role: &str| match value.as_object() {
        None if !value.is_undefined() => {
            Err(rt.type_error(format!("The {role} of import() must be an object")))
        }
        object => Ok(object),
    };
    let Some(options) = object(rt, options, "second argument")? else { return Ok(Vec::new()) };
    let with = rt.name("with");
    let with = rt.get(options, with)?;
    let Some(with) = object(rt, with, "option `with`")? else { return Ok(Vec::new()) };
    let mut attributes = Vec::new();
    for key in rt.own_keys(with)?.into_iter().filter(|key| !key.is_symbol()) {
        if rt.own_property(with, key)?.is_some_and(|it| it.attributes.has(Attributes::ENUMERABLE)) {
            let value = rt.get(with, key)?.as_string();
            let value = value
                .ok_or_else(|| rt.type_error(format!("The import attribute '{key}' must be a string")))?;
            attributes.push((key.to_string(), value.to_string()));
        }
    }
    Ok(attributes)
}

fn promise_of(value: Value) -> Promise {
    Promise::of(value).expect("`import()` has made it")
}

/// This is a job of its own, so that no module is run in the middle of another.
fn load_and_run(rt: &mut Runtime, [promise, wanted, _]: [Value; 3], _: Outcome) -> JsResult<()> {
    let wanted: Gc<Wanted> = wanted.as_native().expect("`import()` has made it");
    let loaded = rt.load_modules(&wanted.importer, std::slice::from_ref(&wanted.request));
    let module = match rt.outcome_of(loaded)? {
        Ok(modules) => modules[0],
        Err(error) => return rt.conclude(promise_of(promise), Err(error)),
    };
    let evaluation = rt.evaluate_module(module)?;
    rt.when_settled(evaluation, Reaction::Continue(deliver, [promise, module.value(), promise]))
}

fn deliver(rt: &mut Runtime, [promise, module, _]: [Value; 3], outcome: Outcome) -> JsResult<()> {
    if outcome.is_err() {
        return rt.conclude(promise_of(promise), outcome);
    }
    let namespace = rt.namespace_of(module.as_native().expect("it was loaded for this"))?;
    rt.resolve(promise_of(promise), namespace)
}

static READ_IMPORT: NativeClosure = NativeClosure {
    name: "imported variable",
    length: 0,
    body: |_, call| {
        let (context, slot) = (captured(call).get(0).as_context(), captured(call).get(1).as_smi());
        Ok(context.zip(slot).map_or(Value::undefined(), |(context, slot)| context.get(slot as u32)))
    },
};

static ASSIGN_IMPORT: NativeClosure = NativeClosure {
    name: "imported variable",
    length: 1,
    body: |rt, _| Err(rt.type_error("Assignment to constant variable.")),
};

impl Runtime {
    /// `import(specifier, options)`. A path is relative to the innermost file or cell that is running.
    pub(crate) fn import(&mut self, specifier: Value, options: Value) -> JsResult<Value> {
        let StackTrace(calls) = self.users_calls(StackTrace::LIMIT);
        let caller = calls.iter().find(|call| !call.function.source.is_generated).or(calls.first());
        let StackEntry { function, position } = caller.expect("the library imports nothing");
        let (promise, start) = (self.new_promise(), position.unwrap_or(function.span.start));
        let request = self.to_string(specifier).and_then(|specifier| {
            let (specifier, span) = (specifier.to_string(), Span { start, end: start + 1 });
            Ok(ModuleRequest { specifier, attributes: attributes_in(self, options)?, span })
        });
        match self.outcome_of(request)? {
            Ok(request) => {
                let wanted =
                    self.heap.new_native(Wanted { importer: function.source.clone(), request }).value();
                let job = Reaction::Continue(load_and_run, [promise.value(), wanted, wanted]);
                self.when_resolved(Value::undefined(), job)?;
            }
            Err(error) => self.conclude(promise, Err(error))?,
        }
        Ok(promise.value())
    }

    /// Throws unless the modules, one for each request, have all that a cell wants of them. Once they have run,
    /// `binds` makes globals of that.
    pub fn import_into_cell(
        &mut self,
        cell: &Rc<Source>,
        imports: &Imports,
        modules: &[Gc<Module>],
        binds: bool,
    ) -> JsResult<()> {
        for (local, import) in &imports.names {
            let place = Place { source: cell.clone(), span: import.span };
            let binding = self.resolve_import(modules[import.request], import, &place)?;
            if binds {
                self.bind_as_global(local, binding)?;
            }
        }
        Ok(())
    }

    /// Makes a global of each named export of a module that has run.
    pub fn import_all_into_cell(&mut self, module: Gc<Module>) -> JsResult<()> {
        let bindings = self.bindings_of(module)?.into_iter().filter(|(name, _)| *name != "default".into());
        bindings.into_iter().try_for_each(|(name, binding)| self.bind_as_global(&name, binding))
    }

    /// What never changes is a plain constant, which the optimizer can fold. The rest is read through a getter.
    fn bind_as_global(&mut self, name: &Text, binding: Binding) -> JsResult<()> {
        let (home, slot, key) = (self.home_of(binding)?, binding.slot(), self.name_of_text(name));
        if self.is_fixed_global(key) {
            return Ok(());
        }
        self.declare_global(&Declaration {
            name: name.clone(),
            kind: DeclarationKind::Const,
            span: Span::default(),
        });
        if slot.is_written_once || home.get(slot.index).is_hole() {
            self.initialize_global(key, home.get(slot.index));
            return Ok(());
        }
        let place = self.heap.fixed_array_of(&[home.value(), Value::smi(slot.index as i32)]);
        let [getter, setter] = [&READ_IMPORT, &ASSIGN_IMPORT].map(|it| self.close_over(it, place).value());
        self.dictionary_remove(self.realm.lexicals(), key);
        self.define_accessors(self.global_object(), key, getter, setter, Attributes::CONFIGURABLE);
        Ok(())
    }
}
