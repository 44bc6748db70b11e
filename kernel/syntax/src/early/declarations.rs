//! Which names may be declared twice.
//!
//! In one scope a lexical name must be unique, and no `var` of that name may pass through on its way out to the
//! function. A function declaration is lexical in a block, and a `var` at the top of a body. oxc instead moves a
//! block's functions to the body, where they clash with names that they never meet.

use oxc_ast::AstKind;
use oxc_ast::ast as js;
use oxc_ast_visit::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::SyntaxError;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    /// Also a parameter, and a function at the top of a body.
    Var,
    Lexical,
    /// A plain function in a sloppy block, which another like it may replace.
    SloppyFunction,
    /// The `e` of `catch (e)`, which a `var` may pass.
    Caught,
}

#[derive(Default)]
struct Scope<'a> {
    names: FxHashMap<&'a str, Declared>,
    is_body: bool,
    is_strict: bool,
    /// The top of a module, where a function is lexical.
    is_module: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub error: Option<SyntaxError>,
    /// Where each declaration starts that these rules cover.
    pub judged: FxHashSet<u32>,
}

#[derive(Default)]
struct Checker<'a> {
    /// The nodes that have been entered, and whether each opened a scope.
    ancestors: Vec<(AstKind<'a>, bool)>,
    scopes: Vec<Scope<'a>>,
    outcome: Outcome,
}

pub fn check(program: &js::Program) -> Outcome {
    let mut checker = Checker::default();
    checker.visit_program(program);
    checker.outcome
}

impl<'a> Checker<'a> {
    fn declare(&mut self, name: &js::BindingIdentifier<'a>, new: Declared) {
        self.outcome.judged.insert(name.span.start);
        for scope in self.scopes.iter_mut().rev() {
            let old = scope.names.get(name.name.as_str()).copied();
            let is_allowed = match (old, new) {
                (None, _) => scope.names.insert(name.name.as_str(), new).is_none(),
                (Some(Declared::Var | Declared::Caught), Declared::Var) => true,
                (Some(old), _) => old == Declared::SloppyFunction && new == old,
            };
            if !is_allowed {
                let message = format!("Identifier `{}` has already been declared", name.name);
                self.outcome.error.get_or_insert(SyntaxError::at(message, name.span));
            }
            if new != Declared::Var || scope.is_body {
                break;
            }
        }
    }

    /// Parameters are checked against one another by oxc.
    fn note_parameters(&mut self, pattern: &js::BindingPattern<'a>, declared: Declared) {
        let scope = self.scopes.last_mut().expect("a parameter is in a scope");
        scope
            .names
            .extend(pattern.get_binding_identifiers().iter().map(|name| (name.name.as_str(), declared)));
    }

    fn declare_function(&mut self, function: &js::Function<'a>, name: &js::BindingIdentifier<'a>) {
        let scope = self.scopes.last().expect("a declaration is in a scope");
        let is_plain = !scope.is_strict && !function.generator && !function.r#async;
        match self.ancestors.last() {
            // `if (x) function f() {}` has a block to itself.
            Some((AstKind::IfStatement(_), _)) => drop(self.outcome.judged.insert(name.span.start)),
            _ if scope.is_body && !scope.is_module => self.declare(name, Declared::Var),
            _ => self.declare(name, if is_plain { Declared::SloppyFunction } else { Declared::Lexical }),
        }
    }

    fn declare_names_of(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::VariableDeclaration(declaration) => {
                let declared = if declaration.kind.is_var() { Declared::Var } else { Declared::Lexical };
                for declarator in &declaration.declarations {
                    self.outcome.judged.insert(declarator.span.start);
                    declarator
                        .id
                        .get_binding_identifiers()
                        .iter()
                        .for_each(|name| self.declare(name, declared));
                }
            }
            AstKind::Class(class) if class.is_declaration() => {
                class.id.iter().for_each(|name| self.declare(name, Declared::Lexical));
            }
            AstKind::Function(function) if function.is_declaration() => {
                function.id.iter().for_each(|name| self.declare_function(function, name));
            }
            AstKind::ImportDeclaration(import) => {
                import.specifiers.iter().flatten().for_each(|it| self.declare(it.local(), Declared::Lexical));
            }
            AstKind::FormalParameters(list) => {
                list.iter_bindings().for_each(|pattern| self.note_parameters(pattern, Declared::Var));
            }
            AstKind::CatchParameter(caught) => {
                let is_name = caught.pattern.is_binding_identifier();
                self.note_parameters(
                    &caught.pattern,
                    if is_name { Declared::Caught } else { Declared::Lexical },
                );
            }
            _ => {}
        }
    }

    fn scope_opened_by(&self, node: AstKind<'a>) -> Option<Scope<'a>> {
        let (is_body, turns_strict) = match node {
            AstKind::Program(it) => (true, it.has_use_strict_directive()),
            AstKind::Function(it) => (true, it.has_use_strict_directive()),
            AstKind::ArrowFunctionExpression(it) => (true, it.has_use_strict_directive()),
            AstKind::Class(_) | AstKind::StaticBlock(_) => (true, true),
            // A handler's block shares its parameter's scope.
            AstKind::BlockStatement(_)
                if matches!(self.ancestors.last(), Some((AstKind::CatchClause(_), _))) =>
            {
                return None;
            }
            AstKind::BlockStatement(_)
            | AstKind::CatchClause(_)
            | AstKind::SwitchStatement(_)
            | AstKind::ForStatement(_)
            | AstKind::ForInStatement(_)
            | AstKind::ForOfStatement(_) => (false, false),
            _ => return None,
        };
        let is_module = matches!(node, AstKind::Program(it) if it.source_type.is_module());
        let is_strict = turns_strict || is_module || self.scopes.last().is_some_and(|outer| outer.is_strict);
        Some(Scope { is_body, is_strict, is_module, ..Scope::default() })
    }
}

impl<'a> Visit<'a> for Checker<'a> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.declare_names_of(node);
        let scope = self.scope_opened_by(node);
        self.ancestors.push((node, scope.is_some()));
        self.scopes.extend(scope);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        if let Some((_, true)) = self.ancestors.pop() {
            self.scopes.pop();
        }
    }
}
