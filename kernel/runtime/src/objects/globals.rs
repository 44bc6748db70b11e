//! Global variables: `var` and functions on the global object, `let`, `const` and `class` beside it.

use syntax::ast::{Declaration, DeclarationKind, StoreMode};

use crate::Runtime;
use crate::heap::{Gc, Trace, Value};
use crate::objects::{
    Attributes, ErrorKind, JsObject, JsResult, Name, Property, PropertyCell, Registered, Supervisor, Thrown,
};

/// What a name meant before it was declared again, so that the declaration can be undone.
#[derive(Clone, Copy, Trace)]
pub struct EarlierBinding {
    /// The global's name.
    pub name: Name,
    /// The kind of the new declaration.
    #[trace(plain)]
    kind: DeclarationKind,
    lexical: Option<Property>,
    on_global_object: Option<Property>,
}

impl Runtime {
    /// Whether a script may not declare this, because of what is there already.
    pub fn conflicts_with_global(&mut self, declaration: &Declaration) -> bool {
        let name = self.name_of_text(&declaration.name);
        let fixed = self.global_object().peek(name).filter(|it| !it.attributes.has(Attributes::CONFIGURABLE));
        self.realm.lexicals().peek(name).is_some()
            || match declaration.kind {
                DeclarationKind::Var => false,
                DeclarationKind::Function => fixed.is_some_and(|it| !it.attributes.has(Attributes::WRITABLE)),
                DeclarationKind::Let | DeclarationKind::Const => fixed.is_some(),
            }
    }

    /// Whether a name belongs to the language, like `undefined`, so that not even a notebook may redefine it.
    pub fn is_fixed_global(&self, name: Name) -> bool {
        self.global_object().peek(name).is_some_and(|it| it.attributes == Attributes::NONE)
    }

    /// Creates a global, or rebinds it. Code that relied on the old binding is thrown away.
    pub fn declare_global(&mut self, declaration: &Declaration) {
        let (name, global, lexicals) =
            (self.name_of_text(&declaration.name), self.global_object(), self.realm.lexicals());
        if self.is_fixed_global(name) {
            return;
        }
        self.note_declaration(name);
        self.stop_watching(lexicals, name, "redefined");
        self.stop_watching(global, name, "redefined");
        self.dictionary_remove(lexicals, name);
        let is_declared = global.peek(name).map(|it| !it.attributes.has(Attributes::CONFIGURABLE));
        match declaration.kind {
            DeclarationKind::Var if is_declared.is_some() => {}
            DeclarationKind::Var | DeclarationKind::Function => {
                self.define_value(
                    global,
                    name,
                    Value::undefined(),
                    Attributes::WRITABLE | Attributes::ENUMERABLE,
                );
            }
            DeclarationKind::Let | DeclarationKind::Const => {
                if is_declared == Some(true) {
                    self.dictionary_remove(global, name);
                }
                let attributes =
                    Attributes::NONE.with(Attributes::WRITABLE, declaration.kind == DeclarationKind::Let);
                self.define_value(lexicals, name, Value::hole(), attributes);
            }
        }
    }

    /// Creates the globals of an `eval`: all, or none if one is refused. Unlike a script's, they can be deleted. A
    /// function in a block is never refused, and only goes without.
    pub(crate) fn declare_for_eval(
        &mut self,
        block_functions: &[Name],
        functions: &[Name],
        vars: &[Name],
    ) -> JsResult<()> {
        let (global, lexicals) = (self.global_object(), self.realm.lexicals());
        if let Some(name) = functions.iter().chain(vars).find(|&&name| lexicals.peek(name).is_some()) {
            return Err(self.syntax_error(format!("Identifier '{name}' has already been declared")));
        }
        let has_room = |name: Name| global.peek(name).is_some() || global.shape().is_extensible();
        let is_fixed = |name: Name| {
            let can_be_taken = |it: Attributes| {
                it.has(Attributes::CONFIGURABLE)
                    || it.has(Attributes::WRITABLE) && it.has(Attributes::ENUMERABLE)
            };
            global.peek(name).is_some_and(|it| !can_be_taken(it.attributes))
        };
        if let Some(name) = functions.iter().find(|&&name| is_fixed(name)) {
            return Err(self.type_error(format!("Cannot redefine property: {name}")));
        }
        if let Some(name) = functions.iter().chain(vars).find(|&&name| !has_room(name)) {
            return Err(self.type_error(format!("Cannot add property {name}, object is not extensible")));
        }
        let optional =
            block_functions.iter().filter(|&&name| lexicals.peek(name).is_none() && has_room(name));
        for &name in optional.chain(functions).chain(vars) {
            let old = global.peek(name).map(|it| it.attributes);
            let is_replaced =
                |old: Attributes| old != Attributes::DEFAULT && old.has(Attributes::CONFIGURABLE);
            if old.is_none_or(|old| is_replaced(old) && functions.contains(&name)) {
                self.note_declaration(name);
                self.define_value(global, name, Value::undefined(), Attributes::DEFAULT);
            }
        }
        Ok(())
    }

    pub(crate) fn assign_global_var(&mut self, name: Name, value: Value) -> JsResult<()> {
        match self.realm.lexicals().peek(name) {
            Some(_) => Ok(()),
            None => self.store_global(name, value, StoreMode::Sloppy),
        }
    }

    /// What [`Runtime::declare_global`] would replace.
    pub fn earlier_binding(&mut self, declaration: &Declaration) -> EarlierBinding {
        let name = self.name_of_text(&declaration.name);
        let (lexical, on_global_object) = (self.realm.lexicals().peek(name), self.global_object().peek(name));
        EarlierBinding { name, kind: declaration.kind, lexical, on_global_object }
    }

    /// Undoes [`Runtime::declare_global`].
    pub fn restore_global(&mut self, earlier: &EarlierBinding) {
        // A `let` only hides a built-in, which may have been assigned since through `globalThis`.
        let was_only_hidden = matches!(earlier.kind, DeclarationKind::Let | DeclarationKind::Const)
            && earlier.on_global_object.is_none_or(|it| it.attributes.has(Attributes::CONFIGURABLE));
        let on_global_object = (!was_only_hidden).then_some((self.global_object(), earlier.on_global_object));
        for (holder, property) in
            on_global_object.into_iter().chain([(self.realm.lexicals(), earlier.lexical)])
        {
            self.dictionary_remove(holder, earlier.name);
            if let Some(property) = property {
                self.dictionary_put(holder, earlier.name, property);
            }
        }
    }

    /// Gives a declared global its first value.
    pub(crate) fn initialize_global(&mut self, name: Name, value: Value) {
        for holder in [self.realm.lexicals(), self.global_object()] {
            if let Some(old) = holder.peek(name) {
                return self.dictionary_put(holder, name, Property { value, ..old });
            }
        }
    }

    /// A global's value, found without running any getter. The hole if it is in its dead zone.
    pub fn peek_global(&self, name: Name) -> Option<Value> {
        let property = self.realm.lexicals().peek(name).or_else(|| self.global_object().peek(name))?;
        property.attributes.is_plain_data().then_some(property.value)
    }

    /// Whether a global is a `const`.
    pub fn is_constant_global(&self, name: Name) -> bool {
        self.realm.lexicals().peek(name).is_some_and(|it| !it.attributes.has(Attributes::WRITABLE))
    }

    /// Makes `name` a `let` or a `const` that has its value.
    pub fn bind_lexical(&mut self, name: Name, value: Value, attributes: Attributes) {
        self.stop_watching(self.global_object(), name, "redefined");
        self.define_value(self.realm.lexicals(), name, value, attributes);
    }

    /// The two objects that have the globals: that of `let`, `const` and `class`, and the global object.
    pub fn global_holders(&self) -> [JsObject; 2] {
        [self.realm.lexicals(), self.global_object()]
    }

    /// Every global, those of `let`, `const` and `class` first.
    pub fn global_names(&self) -> Vec<Name> {
        [self.realm.lexicals().own_names(), self.global_object().own_names()].concat()
    }

    /// The cell of a global that is plain data, and whether it may be assigned.
    pub fn global_cell(&mut self, name: Name) -> Option<(Gc<PropertyCell>, bool)> {
        let holders = [self.realm.lexicals(), self.global_object()];
        let (holder, property) = holders.into_iter().find_map(|holder| Some((holder, holder.peek(name)?)))?;
        let is_writable = property.attributes.has(Attributes::WRITABLE);
        property.attributes.is_plain_data().then(|| (self.watch(holder, name), is_writable))
    }

    pub(crate) fn uninitialized_error(&mut self, name: impl std::fmt::Display) -> Thrown {
        self.throw_error(ErrorKind::Reference, format!("Cannot access '{name}' before initialization"))
    }

    pub(crate) fn not_defined_error(&mut self, name: Name) -> Thrown {
        let advice = syntax::advice_for_missing_global(&name.to_string())
            .map_or(String::new(), |advice| format!(". {advice}"));
        self.throw_error(ErrorKind::Reference, format!("{name} is not defined{advice}"))
    }

    pub(crate) fn load_global(&mut self, name: Name, inside_typeof: bool) -> JsResult<Value> {
        match self.realm.lexicals().peek(name) {
            Some(binding) if binding.value.is_hole() => Err(self.uninitialized_error(name)),
            Some(binding) => Ok(binding.value),
            None if inside_typeof || self.has_property(self.global_object(), name)? => {
                self.get(self.global_object(), name)
            }
            None => {
                let stand_in =
                    self.registered(Registered::StandIns).as_object().and_then(|all| all.peek(name));
                stand_in.map(|it| it.value).ok_or_else(|| self.not_defined_error(name))
            }
        }
    }

    pub(crate) fn store_global(&mut self, name: Name, value: Value, mode: StoreMode) -> JsResult<()> {
        match self.realm.lexicals().peek(name) {
            Some(binding) if binding.value.is_hole() => Err(self.uninitialized_error(name)),
            Some(binding) if !binding.attributes.has(Attributes::WRITABLE) => {
                Err(self.type_error("Assignment to constant variable."))
            }
            Some(binding) => {
                self.dictionary_put(self.realm.lexicals(), name, Property { value, ..binding });
                Ok(())
            }
            None if mode == StoreMode::Strict && !self.has_property(self.global_object(), name)? => {
                Err(self.not_defined_error(name))
            }
            None => self.store(self.global_object().value(), name.into(), value, mode, false),
        }
    }

    pub(crate) fn delete_global(&mut self, name: Name) -> JsResult<bool> {
        Ok(self.realm.lexicals().peek(name).is_none() && self.delete_property(self.global_object(), name)?)
    }
}
