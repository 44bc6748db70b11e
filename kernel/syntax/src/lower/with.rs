//! Names that an object may hold: that of a `with`, or the one in which a sloppy `eval` declares its `var`s.
//!
//! Which scopes have such an object is known here. Only what the objects hold is not, so a name asks each one that
//! stands between it and its declaration, and then falls back on the variable that it would have been:
//!
//! ```text
//! with (o) return x;        .with = ToObject(o)
//!                           return HasBinding(.with, "x") ? GetBinding(.with, "x", false) : x
//! ```
//!
//! The object is a variable like any other, so a closure made inside captures it by the usual rule. A name that is
//! declared inside the innermost such scope asks nothing, and costs what it always does.

use oxc_ast::ast as js;

use super::place::Place;
use super::{At, BindingId, BindingKind, Lowerer};
use crate::ast::*;

/// Each name inside grows by a test for each `with` around it.
const MAX_NESTED_WITHS: usize = 100;

/// The object that a scope has beside its variables.
#[derive(Clone, Copy)]
pub struct ScopeObject {
    pub binding: BindingId,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    With,
    /// Holds the `var`s of the `eval`s in a function's body. It is `undefined` until there is one.
    Variables,
    /// The same, for the `eval`s in its default values.
    ParameterVariables,
}

impl<'a> Lowerer<'a> {
    pub fn with_statement(&mut self, statement: &'a js::WithStatement<'a>) -> Stmt {
        let (whole, at) = (At::of(statement), At::of(&statement.object));
        let withs =
            self.visible_scopes().filter(|scope| scope.object.is_some_and(|it| it.role == Role::With));
        if withs.count() >= MAX_NESTED_WITHS {
            return whole.refuse(&format!("more than {MAX_NESTED_WITHS} nested `with` statements")).into();
        }
        self.function.obstacle.get_or_insert(Obstacle::With);
        let object = at.intrinsic(Intrinsic::ToObject, [self.expression(&statement.object)]);
        self.enter_scope();
        let binding = self.hidden(".with");
        let enter = self.initialize(binding, object, at).into();
        self.give_scope_an_object(ScopeObject { binding, role: Role::With });
        let body = vec![enter, self.body(&statement.body)];
        whole.block(self.exit_scope(body, whole))
    }

    pub fn give_scope_an_object(&mut self, object: ScopeObject) {
        self.current_scope().object = Some(object);
        self.has_scope_objects = true;
    }

    /// The objects that `name` must ask, innermost first.
    fn objects_to_ask(&self, name: &str) -> Vec<ScopeObject> {
        let mut objects = Vec::new();
        for scope in self.visible_scopes().take_while(|_| self.has_scope_objects) {
            let declared = scope.names.get(name).map(|id| self.bindings[id.0 as usize].kind);
            // The name of a function expression stands outside the function's own variables.
            if matches!(declared, None | Some(BindingKind::FunctionName)) {
                objects.extend(scope.object);
            }
            if declared.is_some() {
                break;
            }
        }
        objects
    }

    /// The variable that `name` means, unless it is a global or an object may hold it.
    pub fn lookup_for_certain(&self, name: &str) -> Option<BindingId> {
        self.lookup(name).filter(|_| self.objects_to_ask(name).is_empty())
    }

    /// Gives what `found` makes of the first object that has `name`, or else `otherwise`. `found` is given the
    /// object's role, the object, and the name as a string.
    fn search(
        &mut self,
        name: &'a str,
        at: At,
        otherwise: Expr,
        found: impl Fn(Role, Expr, Expr) -> Expr,
    ) -> Expr {
        self.objects_to_ask(name).into_iter().rfold(otherwise, |otherwise, ScopeObject { binding, role }| {
            let key = self.text(name);
            let mut test =
                at.intrinsic(Intrinsic::HasBinding, [self.read(binding, at), at.string(key.clone())]);
            if role != Role::With {
                let exists = at.not(at.is(TypeTest::Undefined, self.read(binding, at)));
                test = at.expr(ExprKind::And(exists.into(), test.into()));
            }
            at.conditional(test, found(role, self.read(binding, at), at.string(key)), otherwise)
        })
    }

    /// The value of a name that the program wrote.
    pub fn read_identifier(&mut self, name: &'a str, inside_typeof: bool, at: At) -> Expr {
        let (variable, is_strict) = (self.read_name(name, inside_typeof, at), self.is_strict);
        self.search(name, at, variable, |_, object, key| at.get_binding(object, key, is_strict))
    }

    /// Inside a `with`, the callee of `name(...)` and then its receiver, which evaluating the callee finds.
    pub fn method_of_with(&mut self, name: &'a str, at: At) -> Option<(Expr, Expr)> {
        self.objects_to_ask(name).iter().find(|object| object.role == Role::With)?;
        let (receiver, is_strict) = (self.temporary(".receiver"), self.is_strict);
        let plain = |callee| at.after(vec![at.assign(receiver, at.undefined())], callee);
        let variable = plain(self.read_name(name, false, at));
        let callee = self.search(name, at, variable, |role, object, key| match role {
            Role::With => at.get_binding(at.write(receiver, object), key, is_strict),
            _ => plain(at.get_binding(object, key, is_strict)),
        });
        Some((callee, at.read(receiver)))
    }

    pub fn delete_identifier(&mut self, name: &'a str, at: At) -> Expr {
        let variable = match self.lookup(name) {
            Some(_) => at.boolean(false),
            None => at.intrinsic(Intrinsic::DeleteGlobal, [at.string(name)]),
        };
        self.search(name, at, variable, |_, object, key| {
            at.intrinsic(Intrinsic::Delete, [object, key, at.boolean(false)])
        })
    }

    /// A name that is to be assigned. Its holder is found first, whatever the value's code does to the objects.
    pub fn name_place(&mut self, name: &'a str, at: At) -> Place<'a> {
        if self.objects_to_ask(name).is_empty() {
            return Place::Name(name);
        }
        Place::Held { object: self.search(name, at, at.undefined(), |_, object, _| object), name }
    }

    pub fn load_held(&mut self, holder: Expr, name: &'a str, at: At) -> Expr {
        let (first, again) = holder.twice(self.scratch());
        let held = at.get_binding(again, at.string(self.text(name)), self.is_strict);
        at.conditional(at.is(TypeTest::Undefined, first), self.read_name(name, false, at), held)
    }

    pub fn store_held(&mut self, holder: Expr, name: &'a str, value: Expr, at: At) -> Expr {
        let [object, stored] = [".holder", ".stored"].map(|name| self.temporary(name));
        let held =
            at.set_binding(at.read(object), at.string(self.text(name)), at.read(stored), self.is_strict);
        let variable = self.assign_name(name, at.read(stored), at);
        let store = at.conditional(at.is(TypeTest::Undefined, at.read(object)), variable, held);
        at.after(vec![at.assign(object, holder), at.assign(stored, value)], store)
    }
}

impl At {
    fn get_binding(self, object: Expr, name: Expr, is_strict: bool) -> Expr {
        self.intrinsic(Intrinsic::GetBinding, [object, name, self.boolean(is_strict)])
    }

    pub fn set_binding(self, object: Expr, name: Expr, value: Expr, is_strict: bool) -> Expr {
        self.intrinsic(Intrinsic::SetBinding, [object, name, value, self.boolean(is_strict)])
    }
}
