//! The text of an `eval`, from the inside: where its declarations go, and its value.
//!
//! Its `let`, `const` and `class` are its own, and in strict code so is everything. In sloppy code a `var` or a
//! function belongs to the function that called `eval`:
//!
//! ```text
//! function f(a) { { let c; eval(text); } }
//!
//! var a      is the parameter
//! var b      becomes a property of f's `.variables`, which all of f's other names ask (see `with`)
//! var c      is a SyntaxError, since it would have to pass the `let`
//! ```
//!
//! Outside any function they are globals, which the runtime declares before the text runs.

use oxc_ast::ast::{self as js, Statement};

use super::function::FunctionState;
use super::hoist::declared_function;
use super::literal::decode;
use super::naming::Naming;
use super::with::Role;
use super::{At, BindingId, BindingKind, EvalSite, Lowerer, ScopeId, resolve};
use crate::SyntaxError;
use crate::ast::*;

/// Where a `var` of a sloppy `eval` lives.
#[derive(Clone, Copy)]
enum Home {
    /// The function has declared it too.
    Variable(BindingId),
    /// In the object that this variable holds.
    Object(BindingId),
    Global,
}

impl<'a> Lowerer<'a> {
    /// Without a site, the `eval` is indirect, and sees only the globals.
    pub fn eval_code(
        mut self,
        program: &'a js::Program<'a>,
        site: Option<&'a EvalSite>,
    ) -> Result<EvalCode, SyntaxError> {
        let at = At::new(Span { start: 0, end: self.source.text.len() as u32 });
        if let Some(site) = site {
            self.is_strict |= site.is_strict;
            self.eval_depth = site.depth;
            self.enter_saved_scopes(site);
        }
        self.eval_depth += 1;
        let outer = self.scope;
        self.top_scope = ScopeId(self.scopes.len());
        self.function = FunctionState::new(FunctionKind::Script, self.top_scope);
        self.function.is_eval = true;
        self.enter_scope();
        let this = site.is_none().then(|| self.declare("this", BindingKind::Preset));

        let (mut body, mut block_functions) = (Vec::new(), Vec::new());
        if self.is_strict {
            self.declare_body(&program.body, &[]);
            self.hoist_functions(program.body.iter(), &mut body);
        } else {
            block_functions = self.declare_outside(&program.body, &mut body)?;
        }
        let result = self.hidden(".result");
        self.function.completion = Some(result);
        if let Some(js::Directive { expression: text, .. }) = program.directives.last() {
            body.push(at.assign(result, at.string(decode(text.value.as_str(), text.lone_surrogates))));
        }
        self.statements(&program.body, &mut body);
        let end = At::new(Span { start: at.span.end, end: at.span.end });
        body.push(end.stmt(StmtKind::Return(end.read(result))));
        body.splice(0..0, this.and_then(|this| self.coerce_this(this, at.start())));
        let body = self.exit_scope(body, at);

        let mut function =
            self.finish(Naming { name: "eval".into(), ..Naming::described("(eval)".into()) }, body, at);
        resolve::function(&mut function, Some(outer), &self.scopes, &self.bindings);
        Ok(EvalCode {
            script: Script {
                function: function.into(),
                declarations: self.globals,
                imports: Imports::default(),
            },
            block_functions,
        })
    }

    /// Declares the names of sloppy text, and makes its functions. Gives those in blocks that may become globals.
    fn declare_outside(
        &mut self,
        statements: &'a [Statement<'a>],
        out: &mut Vec<Stmt>,
    ) -> Result<Vec<Text>, SyntaxError> {
        self.declare_lexicals(statements.iter().filter(|statement| declared_function(statement).is_none()));
        let (vars, mut block_functions) = self.find_vars(statements, &[]);
        block_functions.retain(|name| self.home_of_var(&name.name).is_some());
        self.function.block_functions = block_functions.iter().map(|name| name.span.start).collect();
        let mut optional_globals = Vec::new();
        for name in block_functions {
            match self.home_of_var(&name.name) {
                Some(Home::Global) => optional_globals.push(self.text(name.name.as_str())),
                _ => self.declare_var(name, DeclarationKind::Var, out)?,
            }
        }
        let functions = statements.iter().filter_map(declared_function);
        functions.clone().try_for_each(|(name, _)| self.declare_var(name, DeclarationKind::Function, out))?;
        vars.into_iter().try_for_each(|name| self.declare_var(name, DeclarationKind::Var, out))?;
        for (name, function) in functions {
            let closure = self.function_literal(function, Naming::plain(name.name.as_str()));
            out.push(self.assign_outer_var(name.name.as_str(), closure, At::of(function)));
        }
        Ok(optional_globals)
    }

    /// `None` if a lexical declaration is in the way.
    fn home_of_var(&self, name: &str) -> Option<Home> {
        let outside =
            self.scopes[self.top_scope.0].names_parent.expect("an `eval` is inside the script's scope");
        for scope in self.scopes_from(outside) {
            let declared = scope.names.get(name).map(|&id| (id, &self.bindings[id.0 as usize]));
            let declared = declared.filter(|(_, binding)| binding.kind != BindingKind::FunctionName);
            match (scope.object.filter(|object| object.role != Role::With), declared) {
                (None, None) => {}
                // A `var` may pass the `e` of `catch (e)`.
                (None, Some((_, binding))) if binding.is_parameter => {}
                (Some(object), None) => return Some(Home::Object(object.binding)),
                (Some(object), Some((id, binding)))
                    if object.role == Role::Variables
                        && (binding.is_parameter || !binding.kind.has_dead_zone()) =>
                {
                    return Some(Home::Variable(id));
                }
                (_, Some(_)) => return None,
            }
        }
        Some(Home::Global)
    }

    fn declare_var(
        &mut self,
        name: &'a js::BindingIdentifier<'a>,
        kind: DeclarationKind,
        out: &mut Vec<Stmt>,
    ) -> Result<(), SyntaxError> {
        let (at, text) = (At::of(name), self.text(name.name.as_str()));
        match self.home_of_var(&name.name) {
            None => {
                return Err(SyntaxError::at(
                    format!("Identifier '{text}' has already been declared"),
                    name.span,
                ));
            }
            Some(Home::Variable(_)) => {}
            Some(Home::Object(variables)) => {
                let extended =
                    at.intrinsic(Intrinsic::DeclareVariable, [self.read(variables, at), at.string(text)]);
                out.push(self.write(variables, extended, at).into());
            }
            Some(Home::Global) => self.globals.push(Declaration { name: text, kind, span: at.span }),
        }
        Ok(())
    }

    /// Gives a function to the `var` that was declared for it, whatever `with` or `catch` stands in between.
    pub fn assign_outer_var(&mut self, name: &'a str, function: Expr, at: At) -> Stmt {
        let key = at.string(self.text(name));
        match self.home_of_var(name).expect("it has been declared") {
            Home::Variable(id) => self.write(id, function, at),
            Home::Object(variables) => at.set_binding(self.read(variables, at), key, function, false),
            Home::Global => at.intrinsic(Intrinsic::AssignGlobalVar, [key, function]),
        }
        .into()
    }

    /// An `if`, a loop and their kin have the value `undefined` unless something inside gives them another. So
    /// `eval("1; if (false) 2")` is `undefined`, where `eval("1; var x")` is 1.
    pub fn reset_completion(&self, at: At) -> Option<Stmt> {
        let completion = self.function.completion.filter(|_| self.function.is_eval)?;
        Some(at.start().assign(completion, at.start().undefined()))
    }

    /// The block of a `finally`, whose value counts only if it is jumped out of.
    pub fn finalizer(&mut self, block: &'a js::BlockStatement<'a>, out: &mut Vec<Stmt>) {
        let at = At::of(block);
        if let Some(completion) = self.function.completion.filter(|_| self.function.is_eval) {
            let kept = self.temporary(".kept");
            out.push(at.assign(kept, at.read(completion)));
            out.extend(self.reset_completion(at));
            out.extend([self.block(&block.body, at), at.assign(completion, at.read(kept))]);
        } else {
            let completion = self.function.completion.take();
            out.push(self.block(&block.body, at));
            self.function.completion = completion;
        }
    }
}

/// Whether [`Lowerer::reset_completion`] goes before it.
pub fn starts_as_undefined(statement: &Statement) -> bool {
    use Statement::{IfStatement, SwitchStatement, TryStatement, WithStatement};
    statement.is_iteration_statement()
        || matches!(statement, IfStatement(_) | SwitchStatement(_) | TryStatement(_) | WithStatement(_))
}
