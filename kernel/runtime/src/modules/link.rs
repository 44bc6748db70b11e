//! Linking: which variable each imported name means. The answer may lie several modules away.
//!
//! ```text
//! main.mjs     import { sum } from "./all.mjs";
//! all.mjs      export * from "./math.mjs";
//! math.mjs     export { add as sum };              so `sum` in main.mjs is the slot of `add` in math.mjs's context
//! ```
//!
//! No module's own code has run yet, so in a cycle it does not matter which is linked first.

use rustc_hash::FxHashSet;
use syntax::ast::{Export, ExportedSlot, FrameSlot, Import, Text};

use super::{Module, Place};
use crate::Runtime;
use crate::heap::{Context, Gc, Rooted, Trace, Value};
use crate::jobs::SavedFrame;
use crate::objects::{Attributes, ErrorKind, JsResult};

/// A variable of some module, or with no slot its namespace.
#[derive(Clone, Copy, PartialEq, Trace)]
pub(super) struct Binding {
    pub module: Gc<Module>,
    #[trace(plain)]
    slot: Option<ExportedSlot>,
}

impl Binding {
    pub fn slot(self) -> ExportedSlot {
        self.slot.unwrap_or(ExportedSlot { index: 0, is_written_once: true })
    }

    /// The context that has its slot. A namespace's may not have been made yet.
    pub fn home(self) -> Option<Context> {
        if self.slot.is_some() { Some(self.module.instance().0) } else { self.module.namespace.get() }
    }
}

pub(super) enum Resolution {
    Found(Binding),
    Missing,
    /// Two `export *` offer different things under the name.
    Ambiguous,
}

/// The questions that one search has asked already. To meet one again is to have gone round a cycle.
pub(super) type Asked = FxHashSet<(Gc<Module>, Text)>;

impl Runtime {
    /// What `module` exports as `name`; without a name, its namespace.
    pub(super) fn resolve_export(
        &mut self,
        module: Gc<Module>,
        name: Option<&Text>,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        self.check_stack()?;
        let Some(name) = name else { return Ok(Resolution::Found(Binding { module, slot: None })) };
        if !asked.insert((module, name.clone())) {
            return Ok(Resolution::Missing);
        }
        match module.ast.exports.iter().find(|(exported, _)| exported == name) {
            Some((_, Export::Own(slot))) => {
                return Ok(Resolution::Found(Binding { module, slot: Some(*slot) }));
            }
            Some((_, Export::Borrowed(import))) => {
                return self.resolve_export(module.dependency(import.request), import.name.as_ref(), asked);
            }
            None if *name == "default".into() => return Ok(Resolution::Missing),
            None => {}
        }
        let mut found = None;
        for &star in &module.ast.stars {
            match self.resolve_export(module.dependency(star), Some(name), asked)? {
                Resolution::Missing => {}
                Resolution::Found(binding) if *found.get_or_insert(binding) == binding => {}
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found.map_or(Resolution::Missing, Resolution::Found))
    }

    /// The same, where anything but an answer is a mistake in the importer's text.
    pub(super) fn resolve_import(
        &mut self,
        from: Gc<Module>,
        import: &Import,
        place: &Place,
    ) -> JsResult<Binding> {
        let (path, name) = (&from.path, import.name.clone().unwrap_or_default());
        let message = match self.resolve_export(from, import.name.as_ref(), &mut Asked::default())? {
            Resolution::Found(binding) => return Ok(binding),
            Resolution::Missing => format!("The module '{path}' does not provide an export named '{name}'"),
            Resolution::Ambiguous => format!("The module '{path}' has conflicting star exports for '{name}'"),
        };
        Err(self.module_error(ErrorKind::Syntax, &message, Some(place)))
    }

    /// Links modules that depend only on each other and on linked ones.
    pub(super) fn link_modules(&mut self, modules: &[Gc<Module>]) -> JsResult<()> {
        let mut all_bindings = Rooted::new(Vec::new());
        for &module in modules {
            let resolve = |rt: &mut Runtime, import: &Import| {
                let place = Place { source: module.source().clone(), span: import.span };
                rt.resolve_import(module.dependency(import.request), import, &place)
            };
            for (_, export) in &module.ast.exports {
                if let Export::Borrowed(import) = export {
                    resolve(self, import)?;
                }
            }
            let bindings = module.ast.imports.names.iter().map(|(_, import)| resolve(self, import));
            all_bindings.push(bindings.collect::<JsResult<Vec<_>>>()?);
        }
        for (&module, bindings) in modules.iter().zip(all_bindings.iter()) {
            self.instantiate(module, bindings)?;
        }
        for (module, bindings) in modules.iter().zip(all_bindings.iter()) {
            for (slot, &binding) in (0..).zip(bindings) {
                module.instance().0.set(slot, self.home_of(binding)?.value());
            }
        }
        Ok(())
    }

    /// The context that has a binding's slot.
    pub(super) fn home_of(&mut self, binding: Binding) -> JsResult<Context> {
        binding.home().map_or_else(|| self.create_namespace(binding.module), Ok)
    }

    /// Makes a module's context and its hoisted functions.
    fn instantiate(&mut self, module: Gc<Module>, imports: &[Binding]) -> JsResult<()> {
        let links: Vec<_> = imports.iter().map(|binding| binding.slot()).collect();
        let function = match links.is_empty() {
            true => module.ast.function.clone(),
            false => {
                syntax::parse_module(module.source().clone(), &links).expect("it has parsed before").function
            }
        };
        let shared = self.new_shared_function(function);
        self.compilers.clone().on_module(self, shared);
        let closure = self.new_closure(shared, Value::undefined());
        let frame = SavedFrame::of(self.call(closure, Value::undefined(), &[])?);
        let context = frame.get(FrameSlot::Sent).as_context().expect("a module hands out its context");
        module.instance.set(Some((context, frame)));

        let meta = self.new_instance(crate::heap::InstanceType::Object, Value::null());
        let location = &module.location;
        let folder = std::path::Path::new(location).parent().map(|it| it.display().to_string());
        let url =
            format!("file:///{}", location.trim_start_matches('/').replace('\\', "/").replace(' ', "%20"));
        for (name, text) in [("dirname", &folder.unwrap_or_default()), ("filename", location), ("url", &url)]
        {
            let (name, text) = (self.name(name), self.heap.new_string(text));
            self.define_value(meta, name, text, Attributes::DEFAULT);
        }
        context.set(module.ast.meta_slot(), meta.value());
        if let (Some(json), [(_, Export::Own(slot))]) = (module.json, &module.ast.exports[..]) {
            context.set(slot.index, json);
        }
        Ok(())
    }
}
