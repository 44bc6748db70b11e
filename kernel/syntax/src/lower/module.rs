//! `import` and `export`. A module is a function whose variables are all its own, and which runs in two parts:
//!
//! ```text
//! import { n } from "./n.mjs";        .context = NewContext        slots: n, import.meta, twice
//! export function twice() {           twice = Closure              so that a module in a cycle can call it already
//!   return 2 * n;                     Suspend                      the linker now puts n.mjs's context in `n`
//! }                                   console.log(twice())
//! console.log(twice());
//! ```
//!
//! Inside `twice`, `n` becomes "slot 3 of the context in `n`". That number comes from the other module, so a module
//! is lowered once to learn its own slots, and again when it has been told those of its imports.

use oxc_ast::ast::{self as js, ExportDefaultDeclarationKind as DefaultExport, Statement};
use rustc_hash::FxHashMap;

use super::literal::decode;
use super::naming::Naming;
use super::scope::Alias;
use super::{At, BindingId, BindingKind, Lowerer, resolve};
use crate::ast::*;

/// The variables behind `export default` of something nameless, and `import.meta`.
const DEFAULT: &str = ".default";
const META: &str = "import.meta";

fn text_of(name: &js::ModuleExportName) -> Text {
    match name {
        js::ModuleExportName::StringLiteral(it) => decode(it.value.as_str(), it.lone_surrogates),
        _ => name.name().as_str().into(),
    }
}

/// The variable of an `export default`.
fn default_variable<'a>(export: &DefaultExport<'a>) -> &'a str {
    let name = match export {
        DefaultExport::FunctionDeclaration(function) => function.id.as_ref(),
        DefaultExport::ClassDeclaration(class) => class.id.as_ref(),
        _ => None,
    };
    name.map_or(DEFAULT, |name| name.name.as_str())
}

/// What the declarations at the top of a program say.
#[derive(Default)]
struct Interface<'a> {
    requests: Vec<ModuleRequest>,
    imports: Vec<(&'a js::BindingIdentifier<'a>, Import)>,
    /// Each exported name, and the local one behind it.
    own: Vec<(Text, &'a str)>,
    borrowed: Vec<(Text, Export)>,
    stars: Vec<usize>,
}

impl<'a> Interface<'a> {
    fn of(program: &'a js::Program<'a>) -> Interface<'a> {
        let mut interface = Interface::default();
        program.body.iter().for_each(|statement| interface.read(statement));
        interface
    }

    fn request(&mut self, source: &js::StringLiteral, clause: Option<&js::WithClause>) -> usize {
        let entries = clause.into_iter().flat_map(|clause| &clause.with_entries);
        let mut attributes: Vec<_> = entries
            .map(|entry| (entry.key.as_arena_str().to_string(), entry.value.value.to_string()))
            .collect();
        attributes.sort();
        let (specifier, span) = (source.value.to_string(), At::of(source).span);
        self.requests.push(ModuleRequest { specifier, attributes, span });
        self.requests.len() - 1
    }

    fn read(&mut self, statement: &'a Statement<'a>) {
        match statement {
            Statement::ImportDeclaration(it) => {
                let request = self.request(&it.source, it.with_clause.as_deref());
                for specifier in it.specifiers.iter().flatten() {
                    use js::ImportDeclarationSpecifier::*;
                    let name = match specifier {
                        ImportSpecifier(named) => Some(text_of(&named.imported)),
                        ImportDefaultSpecifier(_) => Some("default".into()),
                        ImportNamespaceSpecifier(_) => None,
                    };
                    self.imports
                        .push((specifier.local(), Import { request, name, span: At::of(specifier).span }));
                }
            }
            Statement::ExportFromDeclaration(it) => {
                let request = self.request(&it.source, it.with_clause.as_deref());
                for specifier in &it.specifiers {
                    let import = Import {
                        request,
                        name: Some(text_of(&specifier.local)),
                        span: At::of(specifier).span,
                    };
                    self.borrowed.push((text_of(&specifier.exported), Export::Borrowed(import)));
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let request = self.request(&it.source, it.with_clause.as_deref());
                let whole = Export::Borrowed(Import { request, name: None, span: At::of(statement).span });
                match &it.exported {
                    Some(name) => self.borrowed.push((text_of(name), whole)),
                    None => self.stars.push(request),
                }
            }
            Statement::ExportNamedDeclaration(it) => {
                self.own
                    .extend(it.specifiers.iter().map(|it| (text_of(&it.exported), it.local.name().as_str())));
            }
            Statement::ExportDeclaration(_) => {
                let names =
                    super::hoist::exported_names(statement).into_iter().map(|name| name.name.as_str());
                self.own.extend(names.map(|name| (name.into(), name)));
            }
            Statement::ExportDefaultDeclaration(it) => {
                self.own.push(("default".into(), default_variable(&it.declaration)));
            }
            _ => {}
        }
    }

    fn into_imports(self) -> Imports {
        let names = self.imports.into_iter().map(|(local, import)| (local.name.as_str().into(), import));
        Imports { requests: self.requests, names: names.collect() }
    }
}

impl<'a> Lowerer<'a> {
    /// What a cell imports. The names become global constants, which the engine fills in.
    pub fn cell_imports(&mut self, program: &'a js::Program<'a>) -> Imports {
        let interface = Interface::of(program);
        for (local, import) in &interface.imports {
            let name = self.text(local.name.as_str());
            self.globals.push(Declaration { name, kind: DeclarationKind::Const, span: import.span });
        }
        interface.into_imports()
    }

    /// `links` has the slot of each import, or is empty if those are not known yet.
    pub fn module(mut self, program: &'a js::Program<'a>, links: &[ExportedSlot]) -> Module {
        let at = At::new(Span { start: 0, end: self.source.text.len() as u32 });
        let mut interface = Interface::of(program);
        self.is_strict = true;
        self.enter_scope();
        for (index, (local, _)) in interface.imports.iter().enumerate() {
            let holder = self.declare_filled_in(local.name.as_str());
            self.binding(holder).import = Some(links.get(index).copied().unwrap_or_default());
        }
        self.declare_filled_in(META);
        let this = self.declare("this", BindingKind::Preset);
        self.declare_body(&program.body, &[]);
        self.declare(DEFAULT, BindingKind::Const);
        for &(_, local) in &interface.own {
            self.capture(self.lookup(local).expect("exporting an undeclared name is an early error"));
        }

        let (start, mut set_up, mut body) = (at.start(), Vec::new(), Vec::new());
        self.hoist_default_function(program, &mut set_up);
        self.hoist_functions(program.body.iter(), &mut set_up);
        self.statements(&program.body, &mut body);
        let end = At::new(Span { start: at.span.end, end: at.span.end });
        body.push(self.leave_top_level(end.undefined(), end));
        if self.binding(this).uses > 0 {
            set_up.push(self.initialize(this, start.undefined(), start).into());
        }
        set_up.push(start.assign(self.frame_slot(FrameSlot::Sent), start.read(self.context_of(self.scope))));

        let mut exports = std::mem::take(&mut interface.borrowed);
        let imported: FxHashMap<&str, &Import> =
            interface.imports.iter().map(|(local, import)| (local.name.as_str(), import)).collect();
        for (name, local) in std::mem::take(&mut interface.own) {
            let variable = &self.bindings[self.lookup(local).expect("it was found above").0 as usize];
            let index = variable.slot.expect("it was captured above");
            let own = Export::Own(ExportedSlot { index, is_written_once: variable.is_written_once() });
            exports.push((name, imported.get(local).map_or(own, |&import| Export::Borrowed(import.clone()))));
        }
        let set_up = self.exit_scope(set_up, at);
        let whole = self.deferred_top_level(set_up, body, at);
        let mut function = self.finish(Naming::described("(module)".into()), whole, at);
        resolve::function(&mut function, None, &self.scopes, &self.bindings);
        let stars = std::mem::take(&mut interface.stars);
        Module { function: function.into(), imports: interface.into_imports(), exports, stars }
    }

    /// A constant in the next slot of the context, which the linker gives its value.
    fn declare_filled_in(&mut self, name: &'a str) -> BindingId {
        let id = self.declare(name, BindingKind::Const);
        self.binding(id).is_initialized = true;
        self.capture(id);
        id
    }

    fn hoist_default_function(&mut self, program: &'a js::Program<'a>, out: &mut Vec<Stmt>) {
        for statement in &program.body {
            if let Statement::ExportDefaultDeclaration(export) = statement
                && let DefaultExport::FunctionDeclaration(function) = &export.declaration
                && function.id.is_none()
            {
                let closure = self.function_literal(function, Naming::plain("default"));
                out.push(self.initialize_name(DEFAULT, closure, At::of(statement)).into());
            }
        }
    }

    /// What is left to do where an `import` or an `export` stands.
    pub fn module_declaration(&mut self, statement: &'a Statement<'a>, out: &mut Vec<Stmt>) {
        let at = At::of(statement);
        let (name, value) = match statement {
            Statement::ExportDeclaration(export) => match &export.declaration {
                js::Declaration::VariableDeclaration(variables) => return self.variables(variables, out),
                js::Declaration::ClassDeclaration(class) => {
                    let name = class.id.as_ref().expect("only a default has no name").name.as_str();
                    (name, self.class(class, Naming::plain(name)))
                }
                _ => return,
            },
            Statement::ExportDefaultDeclaration(export) => {
                let naming = Naming::plain("default");
                let value = match (&export.declaration, export.declaration.as_expression()) {
                    (DefaultExport::ClassDeclaration(class), _) => self.class(class, naming),
                    (_, Some(expression)) => self.named_expression(expression, naming),
                    _ => return,
                };
                (default_variable(&export.declaration), value)
            }
            _ => return,
        };
        out.push(self.initialize_name(name, value, at).into());
    }

    /// The value of an imported name, given the read of the variable that holds its module's context.
    pub fn read_import(&mut self, id: BindingId, context: Expr, slot: ExportedSlot) -> Expr {
        let (at, holder) = (context.at(), self.scratch());
        let kind = if slot.is_written_once { BindingKind::Const } else { BindingKind::Let };
        let variable = self.new_binding(self.function.scope, "", kind);
        self.binding(variable).name = self.binding(id).name.clone();
        self.binding(variable).alias = Some(Alias::Slot { holder, index: slot.index });
        at.after(vec![at.assign(holder, context)], at.expr(ExprKind::Read(variable.variable(true))))
    }

    pub fn import_meta(&mut self, at: At) -> Expr {
        match self.lookup(META) {
            Some(meta) => self.read(meta, at),
            None => at.refuse("`import.meta` outside a module"),
        }
    }

    pub fn import_call(&mut self, call: &'a js::ImportExpression<'a>) -> Expr {
        let at = At::of(call);
        let specifier = self.expression(&call.source);
        let options =
            call.options.as_ref().map_or_else(|| at.undefined(), |options| self.expression(options));
        at.intrinsic(Intrinsic::Import, [specifier, options])
    }
}
