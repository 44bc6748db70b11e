//! Declares a scope's names before its code is lowered, and makes its hoisted functions.

use oxc_ast::ast::{self as js, ExportDefaultDeclarationKind as DefaultExport, Statement};
use rustc_hash::FxHashSet;

use super::naming::Naming;
use super::{At, BindingKind, Lowerer, ScopeId};
use crate::ast::{Declaration, DeclarationKind, Stmt};

type Name<'a> = &'a js::BindingIdentifier<'a>;

/// The function that a statement declares, under any number of labels.
pub fn declared_function<'a>(statement: &'a Statement<'a>) -> Option<(Name<'a>, &'a js::Function<'a>)> {
    match statement {
        Statement::FunctionDeclaration(function) => Some((function.id.as_ref()?, function)),
        Statement::LabeledStatement(labelled) => declared_function(&labelled.body),
        Statement::ExportDeclaration(export) => match &export.declaration {
            js::Declaration::FunctionDeclaration(function) => Some((function.id.as_ref()?, function)),
            _ => None,
        },
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            DefaultExport::FunctionDeclaration(function) => Some((function.id.as_ref()?, function)),
            _ => None,
        },
        _ => None,
    }
}

fn declared_names<'a>(declaration: &'a js::VariableDeclaration<'a>) -> impl Iterator<Item = Name<'a>> {
    declaration.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers())
}

/// The names of a `let` or `const` declaration.
fn lexical_variables<'a>(declaration: &'a js::VariableDeclaration<'a>) -> Vec<(Name<'a>, DeclarationKind)> {
    let kind = match declaration.kind {
        js::VariableDeclarationKind::Var => return Vec::new(),
        js::VariableDeclarationKind::Let => DeclarationKind::Let,
        _ => DeclarationKind::Const,
    };
    declared_names(declaration).map(|name| (name, kind)).collect()
}

/// The names that a statement declares in the block where it stands.
fn lexical_names<'a>(statement: &'a Statement<'a>) -> Vec<(Name<'a>, DeclarationKind)> {
    let class = match (statement, declaration_in(statement)) {
        (_, Some(js::Declaration::VariableDeclaration(declaration))) => {
            return lexical_variables(declaration);
        }
        (_, Some(js::Declaration::ClassDeclaration(class))) => class,
        (Statement::ExportDefaultDeclaration(export), _)
            if let DefaultExport::ClassDeclaration(class) = &export.declaration =>
        {
            class
        }
        _ => {
            return Vec::from_iter(
                declared_function(statement).map(|(name, _)| (name, DeclarationKind::Function)),
            );
        }
    };
    class.id.iter().map(|name| (name, DeclarationKind::Let)).collect()
}

/// The declaration that a statement is, with or without an `export` before it.
fn declaration_in<'a>(statement: &'a Statement<'a>) -> Option<&'a js::Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        _ => statement.as_declaration(),
    }
}

/// All that `export` and a declaration declare.
pub fn exported_names<'a>(statement: &'a Statement<'a>) -> Vec<Name<'a>> {
    match declaration_in(statement) {
        Some(js::Declaration::VariableDeclaration(declaration)) => declared_names(declaration).collect(),
        _ => lexical_names(statement).into_iter().map(|(name, _)| name).collect(),
    }
}

/// Finds a function's `var`s, in blocks at any depth.
#[derive(Default)]
struct VarFinder<'a> {
    is_strict: bool,
    vars: Vec<Name<'a>>,
    /// In sloppy code a function in a block is also a `var` (Annex B), unless its name is taken in a scope between.
    block_functions: Vec<Name<'a>>,
    taken: Vec<FxHashSet<&'a str>>,
}

impl<'a> VarFinder<'a> {
    fn block(&mut self, statements: impl Iterator<Item = &'a Statement<'a>> + Clone) {
        let is_strict = self.is_strict;
        let hoistable = |statement| {
            let (name, function) = declared_function(statement)?;
            (!is_strict && !function.generator && !function.r#async).then_some(name)
        };
        for name in statements.clone().filter_map(hoistable) {
            if !self.taken.iter().any(|names| names.contains(name.name.as_str())) {
                self.block_functions.push(name);
            }
        }
        // In V8, though not in the specification, one such function does not stand in the way of another.
        let others = statements.clone().filter(|statement| hoistable(statement).is_none());
        self.within(others.flat_map(lexical_names).map(|(name, _)| name), |finder| {
            statements.for_each(|statement| finder.statement(statement));
        });
    }

    fn within(&mut self, names: impl IntoIterator<Item = Name<'a>>, search: impl FnOnce(&mut Self)) {
        self.taken.push(names.into_iter().map(|name| name.name.as_str()).collect());
        search(self);
        self.taken.pop();
    }

    fn body(&mut self, statement: &'a Statement<'a>) {
        match statement {
            Statement::FunctionDeclaration(_) => self.block(std::iter::once(statement)),
            _ => self.statement(statement),
        }
    }

    fn head_and_body(&mut self, head: Option<&'a js::VariableDeclaration<'a>>, body: &'a Statement<'a>) {
        self.vars.extend(head.filter(|head| head.kind.is_var()).into_iter().flat_map(declared_names));
        let names = head.into_iter().flat_map(lexical_variables).map(|(name, _)| name);
        self.within(names, |finder| finder.body(body));
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        match statement {
            _ if let Some(js::Declaration::VariableDeclaration(declaration)) = declaration_in(statement)
                && declaration.kind.is_var() =>
            {
                self.vars.extend(declared_names(declaration));
            }
            Statement::BlockStatement(block) => self.block(block.body.iter()),
            Statement::IfStatement(it) => {
                self.body(&it.consequent);
                it.alternate.iter().for_each(|alternate| self.body(alternate));
            }
            Statement::WhileStatement(it) => self.body(&it.body),
            Statement::DoWhileStatement(it) => self.body(&it.body),
            Statement::WithStatement(it) => self.body(&it.body),
            Statement::LabeledStatement(it) => self.statement(&it.body),
            Statement::ForStatement(it) => match &it.init {
                Some(js::ForStatementInit::VariableDeclaration(head)) => {
                    self.head_and_body(Some(head), &it.body)
                }
                _ => self.body(&it.body),
            },
            Statement::ForInStatement(it) => self.head_and_body(loop_declaration(&it.left), &it.body),
            Statement::ForOfStatement(it) => self.head_and_body(loop_declaration(&it.left), &it.body),
            Statement::SwitchStatement(it) => self.block(it.cases.iter().flat_map(|case| &case.consequent)),
            Statement::TryStatement(it) => {
                self.block(it.block.body.iter());
                if let Some(handler) = &it.handler {
                    let patterns = handler.param.iter().map(|parameter| &parameter.pattern);
                    let patterns = patterns.filter(|pattern| pattern.is_destructuring_pattern());
                    let names = patterns.flat_map(|pattern| pattern.get_binding_identifiers());
                    self.within(names, |finder| finder.block(handler.body.body.iter()));
                }
                it.finalizer.iter().for_each(|finalizer| self.block(finalizer.body.iter()));
            }
            _ => {}
        }
    }
}

pub fn loop_declaration<'a>(left: &'a js::ForStatementLeft<'a>) -> Option<&'a js::VariableDeclaration<'a>> {
    match left {
        js::ForStatementLeft::VariableDeclaration(declaration) => Some(declaration),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    fn declare_name(&mut self, name: Name<'a>, kind: DeclarationKind) {
        let text = name.name.as_str();
        if self.scope == ScopeId::SCRIPT {
            let global = Declaration { name: self.text(text), kind, span: At::of(name).span };
            return self.globals.push(global);
        }
        let existing = self.current_scope().names.get(text).copied();
        let is_declared = existing.is_some_and(|id| self.binding(id).kind != BindingKind::FunctionName);
        let kind = match kind {
            DeclarationKind::Var | DeclarationKind::Function if is_declared => return,
            DeclarationKind::Var => BindingKind::Var,
            DeclarationKind::Function => BindingKind::Preset,
            DeclarationKind::Let => BindingKind::Let,
            DeclarationKind::Const => BindingKind::Const,
        };
        self.declare(text, kind);
    }

    /// Declares the `let` or `const` names in the head of a loop.
    pub fn declare_loop_variables(&mut self, declaration: Option<&'a js::VariableDeclaration<'a>>) {
        declaration
            .into_iter()
            .flat_map(lexical_variables)
            .for_each(|(name, kind)| self.declare_name(name, kind));
    }

    /// Declares the `let`, `const`, class and function names of a block.
    pub fn declare_lexicals(&mut self, statements: impl Iterator<Item = &'a Statement<'a>>) {
        statements.flat_map(lexical_names).for_each(|(name, kind)| self.declare_name(name, kind));
    }

    /// Puts the variables that `statements` declare back in their dead zone.
    pub fn forget_initializations(&mut self, statements: &'a [Statement<'a>]) {
        for (name, kind) in statements.iter().flat_map(lexical_names) {
            if let Some(id) = self.lookup(name.name.as_str()).filter(|_| kind != DeclarationKind::Function) {
                self.binding(id).is_initialized = false;
            }
        }
    }

    /// The `var`s of a body, and then the functions in its blocks that are `var`s too.
    pub fn find_vars(
        &self,
        statements: &'a [Statement<'a>],
        parameters: &[Name<'a>],
    ) -> (Vec<Name<'a>>, Vec<Name<'a>>) {
        let mut finder = VarFinder { is_strict: self.is_strict, ..VarFinder::default() };
        let lexicals =
            statements.iter().flat_map(lexical_names).filter(|(_, kind)| *kind != DeclarationKind::Function);
        finder.within(lexicals.map(|(name, _)| name).chain(parameters.iter().copied()), |finder| {
            statements.iter().for_each(|statement| finder.statement(statement));
        });
        (finder.vars, finder.block_functions)
    }

    /// Declares all the names of a function's or script's body.
    pub fn declare_body(&mut self, statements: &'a [Statement<'a>], parameters: &[Name<'a>]) {
        self.declare_lexicals(statements.iter());
        let (vars, block_functions) = self.find_vars(statements, parameters);
        self.function.var_scope = self.scope;
        self.function.block_functions = block_functions.iter().map(|name| name.span.start).collect();
        for name in vars.into_iter().chain(block_functions) {
            self.declare_name(name, DeclarationKind::Var);
        }
    }

    /// Makes the closures of the function declarations among `statements`.
    pub fn hoist_functions(
        &mut self,
        statements: impl Iterator<Item = &'a Statement<'a>>,
        out: &mut Vec<Stmt>,
    ) {
        for (name, function) in statements.filter_map(declared_function) {
            let closure = self.function_literal(function, Naming::plain(name.name.as_str()));
            out.push(self.initialize_name(name.name.as_str(), closure, At::of(function)).into());
        }
    }

    /// Where a sloppy function declaration stands in its block, it is copied to the `var` of the same name.
    pub fn copy_block_function(&mut self, name: Name<'a>) -> Option<Stmt> {
        if !self.function.block_functions.contains(&name.span.start) {
            return None;
        }
        let (at, name) = (At::of(name), name.name.as_str());
        let value = self.read_name(name, false, at);
        Some(match self.lookup_from(self.function.var_scope, name) {
            _ if self.function.is_eval => self.assign_outer_var(name, value, at),
            Some(var) => self.write(var, value, at).into(),
            None => self.write_global(name, value, at).into(),
        })
    }
}
