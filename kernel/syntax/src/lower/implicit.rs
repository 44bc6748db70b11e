//! The variables that a function has without declaring them: `this`, `new.target`, `arguments` and its own name.
//!
//! Each is declared like any other, so arrows capture it by the usual rule. Once the body is lowered, one that no
//! closure captures becomes an alias of the place where the caller left it, and the others are copied on entry.

use super::function::Header;
use super::parameter::Parameters;
use super::scope::Alias;
use super::{At, BindingId, BindingKind, Lowerer};
use crate::ast::{ExprKind, FunctionKind, Intrinsic, Stmt};

/// A function's implicit variables, by where their values come from.
#[derive(Default)]
pub struct Implicit {
    aliases: Vec<(BindingId, Alias)>,
    /// A sloppy function's, which must be made an object.
    this: Option<BindingId>,
    pub new_target: Option<BindingId>,
    arguments: Option<BindingId>,
}

impl<'a> Lowerer<'a> {
    pub fn declare_implicit(&mut self, header: &Header<'a>) -> Implicit {
        let mut implicit = Implicit::default();
        if let Some(name) = header.own_name {
            implicit.aliases.push((self.declare(name, BindingKind::FunctionName), Alias::ThisFunction));
        }
        if header.kind == FunctionKind::Arrow {
            return implicit;
        }
        if let Some(home) = header.home {
            self.current_scope().names.insert(".home", home);
        }
        implicit.arguments = Some(self.declare("arguments", BindingKind::Preset));
        if header.kind == FunctionKind::DerivedConstructor {
            self.declare("this", BindingKind::Let);
            let function = self.declare(".function", BindingKind::Preset);
            self.binding(function).is_temporary = true;
            implicit.aliases.push((function, Alias::ThisFunction));
        } else if self.is_strict {
            implicit.aliases.push((self.declare("this", BindingKind::Preset), Alias::This));
        } else {
            implicit.this = Some(self.declare("this", BindingKind::Preset));
        }
        let new_target = self.declare("new.target", BindingKind::Preset);
        match header.kind {
            FunctionKind::Method => implicit.aliases.push((new_target, Alias::Undefined)),
            _ => implicit.new_target = Some(new_target),
        }
        implicit
    }

    pub fn coerce_this(&mut self, this: BindingId, at: At) -> Option<Stmt> {
        let value = at.intrinsic(Intrinsic::CoerceThis, [at.expr(ExprKind::This)]);
        (self.binding(this).uses > 0).then(|| self.initialize(this, value, at).into())
    }

    /// Whether a variable can stay where the caller left it. A coroutine's frame comes back with only its locals.
    pub fn can_alias(&mut self, id: BindingId) -> bool {
        self.function.coroutine.is_none() && self.binding(id).slot.is_none() && !self.binding(id).is_checked
    }

    /// Makes a variable stand for `alias`, or else gives the statement that copies the value into it.
    pub fn alias_or_copy(&mut self, id: BindingId, alias: Alias, at: At) -> Option<Stmt> {
        if self.can_alias(id) || self.binding(id).uses == 0 {
            self.binding(id).alias = Some(alias);
            return None;
        }
        let original = self.original(id, alias);
        Some(self.initialize(id, at.read(original), at).into())
    }

    /// The value that the caller passed for a variable which lives elsewhere.
    pub fn original(&mut self, id: BindingId, alias: Alias) -> BindingId {
        let original = self.hidden("");
        self.binding(original).name = self.binding(id).name.clone();
        self.binding(original).alias = Some(alias);
        original
    }

    pub fn set_up_implicit(
        &mut self,
        implicit: &mut Implicit,
        parameters: &Parameters<'a>,
        at: At,
    ) -> Vec<Stmt> {
        let mut out = Vec::new();
        out.extend(implicit.this.and_then(|this| self.coerce_this(this, at)));
        out.extend(implicit.aliases.iter().filter_map(|&(id, alias)| self.alias_or_copy(id, alias, at)));
        implicit.new_target = implicit.new_target.filter(|&id| self.binding(id).uses > 0);
        if let Some(captured) = implicit.new_target.filter(|&id| self.binding(id).slot.is_some()) {
            let local = *implicit.new_target.insert(self.hidden("new.target"));
            out.push(self.initialize(captured, at.read(local), at).into());
        }
        if let Some(arguments) = implicit.arguments.filter(|&id| self.binding(id).uses > 0) {
            self.set_up_arguments(arguments, parameters, at, &mut out);
        }
        out
    }
}
