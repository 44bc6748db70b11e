//! A direct `eval`, from the outside: the call, and what it saves of the scopes around it.
//!
//! Its text may name any variable in sight, so all of those move to contexts, as if a closure had captured them.
//! Their names and slots are saved in an [`EvalSite`]. When the text arrives it is lowered as an arrow function would
//! have been in that place, and then it is called:
//!
//! ```text
//! eval(s)        .callee = eval; .argument = s
//!                Call(ResolveEval(.callee, .argument, site, .context), .argument)
//! ```
//!
//! `ResolveEval` gives the compiled text, or the callee itself if that is not the real `eval`. V8 does the same.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast as js;
use oxc_ast_visit::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Arguments;
use super::class::{PrivateKind, PrivateName};
use super::with::{Role, ScopeObject};
use super::{At, Binding, BindingId, BindingKind, Lowerer, Scope, ScopeId};
use crate::ast::*;

/// What each function that is not an arrow has of its own, and so hides from the code inside it.
const IMPLICIT_NAMES: [&str; 6] = ["this", "new.target", "arguments", ".home", ".function", ".initializer"];

pub fn is_direct_eval(call: &js::CallExpression) -> bool {
    !call.optional && call.callee.is_specific_id("eval")
}

/// The functions that call `eval`, each by where its parameters start. A name that stands before the call may mean
/// a `var` that the call declares, so this must be known before any of the function is lowered.
#[derive(Default)]
pub struct EvalCallers {
    in_parameters: FxHashSet<u32>,
    in_body: FxHashSet<u32>,
    /// The parameter lists of the functions that the search is in.
    enclosing: Vec<oxc_span::Span>,
}

impl EvalCallers {
    pub fn of(program: &js::Program) -> EvalCallers {
        let mut callers = EvalCallers::default();
        // A name may be spelled with escapes.
        if program.source_text.contains("eval") || program.source_text.contains("\\u") {
            callers.visit_program(program);
        }
        callers
    }
}

impl<'a> Visit<'a> for EvalCallers {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match (node, self.enclosing.last()) {
            (AstKind::Function(function), _) => self.enclosing.push(function.params.span),
            (AstKind::ArrowFunctionExpression(arrow), _) => self.enclosing.push(arrow.params.span),
            (AstKind::CallExpression(call), Some(list)) if is_direct_eval(call) => {
                let callers =
                    if call.span.end <= list.end { &mut self.in_parameters } else { &mut self.in_body };
                callers.insert(list.start);
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.enclosing.pop();
        }
    }
}

/// The sort of code that an `eval` stands in, arrows aside. It decides what the text may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    TopLevel,
    /// Allows `new.target`.
    Function,
    /// Allows `super.name` too.
    Method,
    /// As a method, but for `arguments`.
    FieldInitializer,
    /// As a method, and allows `super(...)`.
    DerivedConstructor,
}

/// One scope's names. Its ids are those of the script that it was saved from.
pub struct SavedScope {
    names: Vec<(Box<str>, BindingId)>,
    bindings: Vec<(BindingId, Binding)>,
    private_names: Vec<(BindingId, PrivateName)>,
    object: Option<ScopeObject>,
    is_initializer: bool,
}

/// Saved scopes by id, number of names, and whether the implicit ones are hidden, so that sites can share them.
pub type SavedScopes = FxHashMap<(usize, usize, bool), Rc<SavedScope>>;

/// What the text of a direct `eval` can see.
pub struct EvalSite {
    /// How many `eval`s it is inside the text of.
    pub depth: u32,
    pub(crate) is_strict: bool,
    pub(crate) setting: Setting,
    /// The scope that the call stands in.
    pub(super) scope: ScopeId,
    /// Those from there outwards that have a context. `resolve` fills this in.
    pub(super) contexts: Vec<ScopeId>,
    /// Innermost first.
    scopes: Vec<Rc<SavedScope>>,
}

impl std::fmt::Debug for EvalSite {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("EvalSite").field("setting", &self.setting).finish_non_exhaustive()
    }
}

impl EvalSite {
    /// The private names in sight, each with its `#`. An inner class may repeat one.
    pub(crate) fn private_names(&self) -> impl Iterator<Item = &str> {
        self.scopes.iter().flat_map(|scope| {
            let is_private = |id| scope.private_names.iter().any(|(private, _)| private == id);
            scope.names.iter().filter(move |(_, id)| is_private(id)).map(|(name, _)| &**name)
        })
    }
}

impl PrivateName {
    /// The same name, with `replace` applied to each of its variables.
    fn with_variables(self, mut replace: impl FnMut(BindingId) -> BindingId) -> PrivateName {
        let kind = match self.kind {
            PrivateKind::Field => PrivateKind::Field,
            PrivateKind::Method(method) => PrivateKind::Method(replace(method)),
            PrivateKind::Accessor { getter, setter } => {
                PrivateKind::Accessor { getter: getter.map(&mut replace), setter: setter.map(&mut replace) }
            }
        };
        PrivateName { key: replace(self.key), kind }
    }
}

impl<'a> Lowerer<'a> {
    /// If that part of a sloppy function calls `eval`, gives the current scope a place for what it declares.
    pub fn expect_eval(&mut self, parameters: Option<&js::FormalParameters>, role: Role) {
        let EvalCallers { in_parameters, in_body, .. } = &self.eval_callers;
        let callers = if role == Role::ParameterVariables { in_parameters } else { in_body };
        if !self.is_strict && parameters.is_some_and(|list| callers.contains(&list.span.start)) {
            let binding = self.new_binding(self.scope, ".variables", BindingKind::Var);
            self.current_scope().bindings.push(binding);
            self.give_scope_an_object(ScopeObject { binding, role });
        }
    }

    /// Lowers a call of which [`is_direct_eval`] holds, given its receiver and callee.
    pub fn direct_eval(
        &mut self,
        receiver: Expr,
        callee: Expr,
        call: &'a js::CallExpression<'a>,
        at: At,
    ) -> Expr {
        let (evaluate, callee) = callee.kept_in(self.temporary(".callee"));
        let mut before = vec![evaluate.into()];
        let arguments = self.arguments(&call.arguments, at);
        let mut keep = |value: Expr| {
            let (evaluate, again) = value.kept_in(self.temporary(".argument"));
            before.push(evaluate.into());
            again
        };
        let (text, arguments) = match arguments {
            Arguments::Listed(listed) => {
                let listed: Vec<Expr> = listed.into_iter().map(keep).collect();
                (listed.first().and_then(Expr::copy), Arguments::Listed(listed))
            }
            Arguments::Gathered(array) => {
                let array = keep(array);
                (array.copy().map(|array| at.get_keyed(array, at.number(0))), Arguments::Gathered(array))
            }
            Arguments::Forwarded => unreachable!("only constructors forward their arguments"),
        };
        self.function.obstacle = Some(Obstacle::Eval);
        let (index, site) = (self.function.eval_sites.len() as u32, self.eval_site());
        self.function.eval_sites.push(site);
        let at_name = callee.at();
        let context = at_name.read(self.context_of(self.scope));
        let operands = [callee, text.unwrap_or_else(|| at.undefined()), at.number(index), context];
        at.after(
            before,
            at.call_with(receiver, at_name.intrinsic(Intrinsic::ResolveEval, operands), arguments),
        )
    }

    fn eval_site(&mut self) -> EvalSite {
        let (mut scopes, mut next, mut is_beyond_function) = (Vec::new(), Some(self.scope), false);
        while let Some(id) = next {
            let scope = &self.scopes[id.0];
            let (is_function, key) = (scope.is_function(), (id.0, scope.names.len(), is_beyond_function));
            next = scope.names_parent;
            if !scope.names.is_empty() || scope.object.is_some() {
                let saved = self.saved_scopes.get(&key).cloned();
                let saved = saved.unwrap_or_else(|| self.save_scope(id, is_beyond_function).into());
                self.saved_scopes.insert(key, saved.clone());
                scopes.push(saved);
            }
            is_beyond_function |= is_function;
        }
        let setting = match self.function_scope() {
            None => Setting::TopLevel,
            Some(Scope { is_initializer: true, .. }) => Setting::FieldInitializer,
            Some(scope) if scope.names.contains_key(".function") => Setting::DerivedConstructor,
            Some(scope) if scope.names.contains_key(".home") => Setting::Method,
            Some(_) => Setting::Function,
        };
        let (depth, is_strict, scope) = (self.eval_depth, self.is_strict, self.scope);
        EvalSite { depth, is_strict, setting, scope, contexts: Vec::new(), scopes }
    }

    /// Captures a scope's variables, and lists them. A function further out keeps its `arguments` to itself.
    fn save_scope(&mut self, id: ScopeId, hides_implicit: bool) -> SavedScope {
        let Scope { ref names, object, is_initializer, .. } = self.scopes[id.0];
        let visible = names.iter().filter(|(name, _)| !(hides_implicit && IMPLICIT_NAMES.contains(name)));
        let mut names: Vec<(Box<str>, BindingId)> = visible.map(|(&name, &id)| (name.into(), id)).collect();
        names.sort_by_key(|(_, id)| id.0);
        let mut variables = Vec::from_iter(object.map(|object| object.binding));
        let mut private_names = Vec::new();
        for &(_, id) in &names {
            variables.push(id);
            match self.private_names.get(&id).copied() {
                Some(private) => {
                    let listed = private.with_variables(|variable| {
                        variables.push(variable);
                        variable
                    });
                    private_names.push((id, listed));
                }
                // The text may assign it, any number of times.
                None if !self.binding(id).is_temporary => self.binding(id).writes += 2,
                None => {}
            }
        }
        let save = |id| {
            self.capture(id);
            self.binding(id).uses += 1;
            (id, self.binding(id).clone())
        };
        let bindings = variables.into_iter().map(save).collect();
        SavedScope { names, bindings, private_names, object, is_initializer }
    }

    /// Enters the saved scopes again: first one for each context, to hold the variables, and then those with the names.
    pub fn enter_saved_scopes(&mut self, site: &'a EvalSite) {
        let mut homes = FxHashMap::default();
        for saved in site.contexts.iter().rev() {
            self.enter_scope();
            self.current_scope().context_slots = 1;
            homes.insert(saved.0, self.scope);
        }
        for saved in site.scopes.iter().rev() {
            let mut ids = FxHashMap::default();
            for (id, binding) in &saved.bindings {
                ids.insert(*id, BindingId(self.bindings.len() as u32));
                let is_initialized = !binding.kind.has_dead_zone();
                self.bindings.push(Binding {
                    scope: homes[&binding.scope.0],
                    is_initialized,
                    ..binding.clone()
                });
            }
            self.enter_scope();
            self.current_scope().names = saved.names.iter().map(|(name, id)| (&**name, ids[id])).collect();
            self.current_scope().is_initializer = saved.is_initializer;
            for (id, private) in &saved.private_names {
                self.private_names.insert(ids[id], private.with_variables(|variable| ids[&variable]));
            }
            if let Some(object) = saved.object {
                self.give_scope_an_object(ScopeObject { binding: ids[&object.binding], ..object });
            }
        }
    }
}
