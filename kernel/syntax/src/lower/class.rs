//! Class definitions.
//!
//! A class is a scope. Its hidden variables hold the constructor, the prototype, the computed keys of fields, and a
//! private symbol for each `#field`. Private methods are variables there too: an object that has them holds only a
//! brand, which is one more private symbol.

use std::rc::Rc;

use oxc_ast::ast::{self as js, ClassElement, MethodDefinitionKind};
use oxc_span::GetSpan;

use super::constructor::has_one_super_call;
use super::function::{Header, MethodOf};
use super::naming::Naming;
use super::{At, BindingId, BindingKind, Lowerer, ScopeId};
use crate::ast::*;

#[derive(Clone, Copy)]
pub struct PrivateName {
    /// Holds the symbol that an object must have: the field's own, or the class's brand.
    pub key: BindingId,
    pub kind: PrivateKind,
}

#[derive(Clone, Copy)]
pub enum PrivateKind {
    Field,
    Method(BindingId),
    Accessor { getter: Option<BindingId>, setter: Option<BindingId> },
}

/// What a constructor needs to know of its class.
pub struct ClassPlan<'a> {
    pub name: String,
    pub named_by: NamedBy,
    pub scope: ScopeId,
    pub instance: Side<'a>,
    /// Holds a method that initializes the fields, unless the constructor has that code inline.
    pub initializer: BindingId,
    pub has_one_super_call: bool,
}

/// The instances' or the static half of a class.
pub struct Side<'a> {
    /// The prototype, or the constructor.
    pub home: BindingId,
    pub brand: Option<BindingId>,
    /// Fields and static blocks, each field with the variable for its key if that is computed.
    pub initializers: Vec<(&'a ClassElement<'a>, Option<BindingId>)>,
}

impl Side<'_> {
    pub fn is_empty(&self) -> bool {
        self.brand.is_none() && self.initializers.is_empty()
    }
}

impl<'a> Lowerer<'a> {
    /// The name with its `#`, which keeps it apart from variables.
    pub fn private_spelling(&self, name: &js::PrivateIdentifier<'a>) -> &'a str {
        let written = self.source.slice(At::of(name).span);
        if written[1..] == *name.name.as_str() {
            written
        } else {
            self.allocator.alloc_str(&format!("#{}", name.name))
        }
    }

    pub fn private_name(&self, name: &str) -> PrivateName {
        self.private_names[&self.lookup(name).expect("an undeclared private name is an early error")]
    }

    pub fn class(&mut self, class: &'a js::Class<'a>, naming: Naming) -> Expr {
        let at = At::of(class);
        let is_unsupported = |element: &ClassElement| {
            element.has_decorator() || matches!(element, ClassElement::AccessorProperty(_))
        };
        if !class.decorators.is_empty() || class.body.body.iter().any(is_unsupported) {
            return at.refuse("decorators or `accessor` fields");
        }
        let outer_is_strict = std::mem::replace(&mut self.is_strict, true);
        let name = class.id.as_ref().map(|name| name.name.as_str());
        let naming = name.map_or(naming, Naming::plain);
        self.enter_scope();
        let own_name = name.map(|name| self.declare(name, BindingKind::Const));
        let mut body = Vec::new();
        let parent = class.heritage_expression().map(|heritage| {
            let (evaluate, again) = self.expression(heritage).kept_in(self.temporary(".parent"));
            body.push(evaluate.into());
            again
        });
        let instance = self.declare_side(class, false, &mut body);
        let statics = self.declare_side(class, true, &mut body);
        let (constructor, prototype, initializer) =
            (statics.home, instance.home, self.hidden(".initializer"));
        let ((named_by, name), scope) = (naming.shown(), self.scope);
        let has_one_super_call = has_one_super_call(class);
        let plan = Rc::new(ClassPlan { name, named_by, scope, instance, initializer, has_one_super_call });

        let closure = self.after_definition(own_name, |this| this.constructor(class, &plan, naming));
        body.push(self.initialize(constructor, closure, at).into());
        let parent = parent.unwrap_or_else(|| at.start().literal(Literal::Hole));
        let linked = parent.at().intrinsic(Intrinsic::DefineClass, [at.start().read(constructor), parent]);
        body.push(self.initialize(prototype, linked, at).into());
        self.define_elements(class, &plan, &statics, own_name, &mut body);
        if let Some(own_name) = own_name {
            body.push(self.initialize(own_name, at.read(constructor), at).into());
        }
        if self.binding(initializer).uses > 0 {
            let method = self.initializer_method(&plan, &plan.instance, "(fields)", at);
            body.push(self.initialize(initializer, method, at).into());
        }
        if !statics.is_empty() {
            let method = self.initializer_method(&plan, &statics, "(static)", at);
            body.push(at.call(at.read(constructor), method, Vec::new()).into());
        }
        self.is_strict = outer_is_strict;
        at.after(self.exit_scope(body, at), at.read(constructor))
    }

    /// Lowers code that cannot run until the class is defined, and so never sees its name in the dead zone.
    fn after_definition(
        &mut self,
        own_name: Option<BindingId>,
        lower: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        own_name.into_iter().for_each(|name| self.binding(name).is_initialized = true);
        let lowered = lower(self);
        own_name.into_iter().for_each(|name| self.binding(name).is_initialized = false);
        lowered
    }

    fn new_private_symbol(
        &mut self,
        variable: BindingId,
        description: &str,
        at: At,
        out: &mut Vec<Stmt>,
    ) -> BindingId {
        let symbol = at.intrinsic(Intrinsic::NewPrivateName, [at.string(description)]);
        out.push(self.initialize(variable, symbol, at).into());
        variable
    }

    /// Declares the private names of one half of the class, and lists what initializes it.
    fn declare_side(&mut self, class: &'a js::Class<'a>, is_static: bool, out: &mut Vec<Stmt>) -> Side<'a> {
        let home = self.hidden(if is_static { ".class" } else { ".prototype" });
        let mut side = Side { home, brand: None, initializers: Vec::new() };
        for element in &class.body.body {
            if (element.r#static() || element.is_static_block()) != is_static {
                continue;
            }
            let at = At::of(element);
            if element.method_definition_kind().is_none() {
                side.initializers.push((element, element.computed().then(|| self.hidden(".key"))));
            }
            let Some(js::PropertyKey::PrivateIdentifier(name)) = element.property_key() else { continue };
            let name = self.private_spelling(name);
            let variable = self.current_scope().names.get(name).copied();
            let variable = variable.unwrap_or_else(|| self.declare(name, BindingKind::Preset));
            let Some(method_kind) = element.method_definition_kind() else {
                let key = self.new_private_symbol(variable, name, at, out);
                self.private_names.insert(variable, PrivateName { key, kind: PrivateKind::Field });
                continue;
            };
            let key = side.brand.unwrap_or_else(|| {
                let brand = self.hidden(".brand");
                self.new_private_symbol(brand, name, at, out)
            });
            side.brand = Some(key);
            let (getter, setter) = match self.private_names.get(&variable).map(|known| known.kind) {
                Some(PrivateKind::Accessor { getter, setter }) => (getter, setter),
                _ => (None, None),
            };
            let kind = match method_kind {
                MethodDefinitionKind::Get => {
                    PrivateKind::Accessor { getter: Some(self.hidden(name)), setter }
                }
                MethodDefinitionKind::Set => {
                    PrivateKind::Accessor { getter, setter: Some(self.hidden(name)) }
                }
                _ => PrivateKind::Method(variable),
            };
            self.private_names.insert(variable, PrivateName { key, kind });
        }
        side
    }

    /// Defines the methods and evaluates the computed keys, in the order written.
    fn define_elements(
        &mut self,
        class: &'a js::Class<'a>,
        plan: &ClassPlan<'a>,
        statics: &Side<'a>,
        own_name: Option<BindingId>,
        out: &mut Vec<Stmt>,
    ) {
        let sides = [&plan.instance, statics];
        let mut key_variables = sides.map(|side| side.initializers.iter().filter_map(|&(_, key)| key));
        for element in &class.body.body {
            let side = usize::from(element.r#static());
            match element {
                ClassElement::PropertyDefinition(field) if field.computed => {
                    let variable = key_variables[side].next().expect("each computed key has a variable");
                    let key = self.computed_key(&field.key);
                    out.push(self.initialize(variable, key, At::of(&field.key)).into());
                }
                ClassElement::MethodDefinition(method)
                    if method.kind != MethodDefinitionKind::Constructor =>
                {
                    self.define_method(method, &plan.name, sides[side].home, own_name, out);
                }
                _ => {}
            }
        }
    }

    fn define_method(
        &mut self,
        method: &'a js::MethodDefinition<'a>,
        class_name: &str,
        home: BindingId,
        own_name: Option<BindingId>,
        out: &mut Vec<Stmt>,
    ) {
        // The text of a static method starts after `static`.
        let start =
            if method.r#static { method.span.start + "static".len() as u32 } else { method.span.start };
        let at = self.at_token(method.span, start).rest();
        let private = match &method.key {
            js::PropertyKey::PrivateIdentifier(name) => Some(self.private_spelling(name)),
            _ => None,
        };
        let key = private
            .map_or_else(|| self.settled_key(&method.key, out), |name| At::of(&method.key).string(name));
        let prefix = match method.kind {
            MethodDefinitionKind::Get => "get ",
            MethodDefinitionKind::Set => "set ",
            _ => "",
        };
        let mut naming = Naming::after_key(&key, prefix);
        let written = match key.kind {
            ExprKind::Literal(_) => Naming::after_key(&key, "").name.to_string(),
            _ => format!("[{}]", method.key.span().source_text(&self.source.text)),
        };
        naming.display = Some((NamedBy::Owner, format!("{prefix}{class_name}.{written}")));
        let function =
            self.after_definition(own_name, |this| this.method(&method.value, naming, MethodOf { home, at }));
        let variable = private.and_then(|name| match self.private_name(name).kind {
            PrivateKind::Accessor { getter, .. } if method.kind == MethodDefinitionKind::Get => getter,
            PrivateKind::Accessor { setter, .. } => setter,
            PrivateKind::Method(variable) => Some(variable),
            PrivateKind::Field => None,
        });
        let (object, is_enumerable) = (at.start().read(home), at.start().boolean(false));
        let definition = match (variable, method.kind) {
            (Some(variable), _) => self.initialize(variable, function, at),
            (None, MethodDefinitionKind::Get) => {
                at.intrinsic(Intrinsic::DefineGetter, [object, key, function, is_enumerable])
            }
            (None, MethodDefinitionKind::Set) => {
                at.intrinsic(Intrinsic::DefineSetter, [object, key, function, is_enumerable])
            }
            (None, _) => at.intrinsic(Intrinsic::DefineMethod, [object, key, function]),
        };
        out.push(definition.into());
    }

    /// A method that gives its receiver one side's brand and fields.
    fn initializer_method(&mut self, plan: &ClassPlan<'a>, side: &Side<'a>, suffix: &str, at: At) -> Expr {
        let naming = Naming::described(format!("{} {suffix}", plan.name));
        let header = Header { home: Some(side.home), ..Header::new(FunctionKind::Method, naming, at) };
        self.closure(header, &[], |this, out| this.initialize_side(side, at, out))
    }

    /// Gives `this` one side's brand and fields, and runs its static blocks.
    pub fn initialize_side(&mut self, side: &Side<'a>, at: At, out: &mut Vec<Stmt>) {
        self.current_scope().is_initializer = true;
        if let Some(brand) = side.brand {
            self.function.fields.insert(".brand");
            out.push(at.define(self.read_name("this", false, at), self.read(brand, at), at.boolean(true)));
        }
        for &(element, key_variable) in &side.initializers {
            let at = At::of(element);
            self.function.initializers.push(at.span);
            let this = self.read_name("this", false, at.start());
            out.push(match element {
                ClassElement::PropertyDefinition(field) => self.define_field(field, key_variable, this),
                ClassElement::StaticBlock(block) => {
                    let header = Header::new(FunctionKind::Method, Naming::default(), at);
                    let header = Header { home: Some(side.home), ..header };
                    let method =
                        self.closure(header, &block.body, |this, out| this.statements(&block.body, out));
                    at.call(this, method, Vec::new()).into()
                }
                _ => continue,
            });
        }
    }

    fn define_field(
        &mut self,
        field: &'a js::PropertyDefinition<'a>,
        key_variable: Option<BindingId>,
        this: Expr,
    ) -> Stmt {
        let at = At::of(field);
        self.function.node_count += 2;
        self.function.fields.insert(self.source.slice(At::of(&field.key).span));
        let (key, naming) = if let js::PropertyKey::PrivateIdentifier(name) = &field.key {
            let name = self.private_spelling(name);
            (self.read(self.private_name(name).key, At::of(&field.key)), Naming::plain(name))
        } else {
            let key = match key_variable {
                Some(variable) => self.read(variable, At::of(&field.key)),
                None => self.constant_key(&field.key).unwrap_or_else(|| self.computed_key(&field.key)),
            };
            let naming = Naming::after_key(&key, "");
            (key, naming)
        };
        let value =
            field.value.as_ref().map_or_else(|| at.undefined(), |value| self.named_expression(value, naming));
        at.define(this, key, value)
    }
}
