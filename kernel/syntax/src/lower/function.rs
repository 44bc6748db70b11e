//! Functions and scripts: a body, and in front of it the code that sets up its parameters and implicit variables.
//!
//! The set-up is written last, when it is known what the body uses. So a function that never mentions `this` or
//! `arguments` pays nothing for them, and a parameter that no closure captures stays where the caller put it.

use std::rc::Rc;

use oxc_ast::ast as js;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Mappable;
use super::class::ClassPlan;
use super::control::Enclosing;
use super::literal::decode;
use super::naming::Naming;
use super::parameter::{Parameters, has_expressions};
use super::with::Role;
use super::{At, BindingId, BindingKind, EvalSite, Lowerer, ScopeId};
use crate::ast::*;

/// What is known about the function being lowered.
pub struct FunctionState<'a> {
    pub kind: FunctionKind,
    /// Its outermost scope.
    pub scope: ScopeId,
    pub var_scope: ScopeId,
    /// Where the names start of those functions in blocks that are also `var`s.
    pub block_functions: FxHashSet<u32>,
    pub enclosing: Vec<Enclosing<'a>>,
    pub loop_depth: u32,
    pub labels: u32,
    pub temporaries: Vec<(&'static str, BindingId)>,
    pub free_temporaries: FxHashMap<&'static str, Vec<BindingId>>,
    pub scratch: Option<BindingId>,
    pub coroutine: Option<Coroutine>,
    pub saved_frame: Option<BindingId>,
    pub outlet: Option<BindingId>,
    /// Where expression statements leave their value, in an `eval` or the last statement of a script.
    pub completion: Option<BindingId>,
    /// In a constructor and its arrows, the class.
    pub class: Option<Rc<ClassPlan<'a>>>,
    /// A variable that starts out with all its arguments, and how many uses that has before the body.
    pub all_arguments: Option<(BindingId, u32)>,
    /// Where a derived constructor's `return` goes, and the local that holds its value.
    pub exit: Option<(Label, BindingId)>,
    /// The names that it assigns on `this`.
    pub fields: FxHashSet<&'a str>,
    pub initializers: Vec<Span>,
    pub mappable: Mappable,
    pub node_count: u32,
    /// It is the text of an `eval`.
    pub is_eval: bool,
    pub eval_sites: Vec<EvalSite>,
    pub obstacle: Option<Obstacle>,
}

impl FunctionState<'_> {
    pub fn new(kind: FunctionKind, scope: ScopeId) -> Self {
        FunctionState {
            kind,
            scope,
            var_scope: scope,
            block_functions: FxHashSet::default(),
            enclosing: Vec::new(),
            loop_depth: 0,
            labels: 0,
            temporaries: Vec::new(),
            free_temporaries: FxHashMap::default(),
            scratch: None,
            coroutine: None,
            saved_frame: None,
            outlet: None,
            completion: None,
            class: None,
            all_arguments: None,
            exit: None,
            fields: FxHashSet::default(),
            initializers: Vec::new(),
            mappable: Mappable::default(),
            node_count: 0,
            is_eval: false,
            eval_sites: Vec::new(),
            obstacle: None,
        }
    }
}

/// What a method has besides its function.
pub struct MethodOf {
    /// The object whose prototype `super` means.
    pub home: BindingId,
    /// The whole definition, key included.
    pub at: At,
}

/// All that is said about a function outside its body.
pub struct Header<'a> {
    pub kind: FunctionKind,
    pub coroutine: Option<Coroutine>,
    pub naming: Naming,
    pub at: At,
    pub parameters: Option<&'a js::FormalParameters<'a>>,
    pub has_strict_directive: bool,
    /// The name by which a function expression sees itself.
    pub own_name: Option<&'a str>,
    pub home: Option<BindingId>,
    pub class: Option<Rc<ClassPlan<'a>>>,
}

impl<'a> Header<'a> {
    pub fn new(kind: FunctionKind, naming: Naming, at: At) -> Header<'a> {
        Header {
            kind,
            coroutine: None,
            naming,
            at,
            parameters: None,
            has_strict_directive: false,
            own_name: None,
            home: None,
            class: None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn script_function(&mut self, program: &'a js::Program<'a>, at: At, unit: super::Unit) -> Function {
        let this = self.declare("this", BindingKind::Preset);
        let result = self.hidden(".result");
        let mut body = Vec::new();
        self.declare_body(&program.body, &[]);
        self.hoist_functions(program.body.iter(), &mut body);
        let has_value = |statement: &js::Statement| {
            !statement.is_declaration()
                && !statement.is_module_declaration()
                && !matches!(statement, js::Statement::EmptyStatement(_))
        };
        // The value of a script is that of its last statement that has one, or else of its last directive.
        let last = program.body.iter().rposition(has_value);
        if let (None, Some(directive)) = (last, program.directives.last()) {
            let text = &directive.expression;
            body.push(at.assign(result, at.string(decode(text.value.as_str(), text.lone_surrogates))));
        }
        for (index, statement) in program.body.iter().enumerate() {
            // A function declaration has nothing left to do where it stands.
            if unit == super::Unit::Cell
                && (index == 0 || !matches!(statement, js::Statement::FunctionDeclaration(_)))
            {
                let at = At::of(statement);
                body.push(at.intrinsic(Intrinsic::BeginStatement, [at.number(at.span.start)]).into());
            }
            self.function.completion = (Some(index) == last).then_some(result);
            self.statement(statement, Vec::new(), &mut body);
        }
        let end = At::new(Span { start: at.span.end, end: at.span.end });
        body.push(self.leave_top_level(end.read(result), end));
        body.splice(0..0, self.coerce_this(this, at.start()));
        let mut body = self.exit_scope(body, at);
        if self.function.outlet.is_some() {
            body = self.deferred_top_level(Vec::new(), body, at);
        }
        self.finish(Naming::described("(script)".into()), body, at)
    }

    /// A script whose value is the function, which does not see its own name.
    pub fn dynamic_function(&mut self, function: &'a js::Function<'a>, at: At) -> Function {
        let header = Header::new(FunctionKind::Ordinary, Naming::plain("anonymous"), at);
        let body = vec![at.stmt(StmtKind::Return(self.written_function(function, header)))];
        let body = self.exit_scope(body, at);
        self.finish(Naming::described("(script)".into()), body, at)
    }

    pub fn function_literal(&mut self, function: &'a js::Function<'a>, naming: Naming) -> Expr {
        let name = function.id.as_ref().map(|name| name.name.as_str());
        let header =
            Header::new(FunctionKind::Ordinary, name.map_or(naming, Naming::plain), At::of(function));
        self.written_function(
            function,
            Header { own_name: name.filter(|_| function.is_expression()), ..header },
        )
    }

    pub fn method(&mut self, function: &'a js::Function<'a>, naming: Naming, method: MethodOf) -> Expr {
        let header = Header::new(FunctionKind::Method, naming, method.at);
        self.written_function(function, Header { home: Some(method.home), ..header })
    }

    pub fn written_function(&mut self, function: &'a js::Function<'a>, mut header: Header<'a>) -> Expr {
        header.parameters = Some(&function.params);
        header.has_strict_directive = function.has_use_strict_directive();
        header.coroutine = Coroutine::of(function.r#async, function.generator);
        if header.coroutine.is_some() {
            header.kind = FunctionKind::Method;
        }
        let statements = function.body.as_ref().map_or(&[][..], |body| &body.statements);
        self.closure(header, statements, |this, out| this.body_statements(statements, out))
    }

    pub fn arrow(&mut self, arrow: &'a js::ArrowFunctionExpression<'a>, naming: Naming) -> Expr {
        let mut header = Header::new(FunctionKind::Arrow, naming, At::of(arrow));
        header.parameters = Some(&arrow.params);
        header.has_strict_directive = arrow.has_use_strict_directive();
        header.class = self.function.class.clone();
        header.coroutine = Coroutine::of(arrow.r#async, false);
        match &arrow.body {
            js::ArrowFunctionBody::FunctionBody(body) => {
                self.closure(header, &body.statements, |this, out| this.statements(&body.statements, out))
            }
            body => self.closure(header, &[], |this, out| {
                let value = this.expression(body.to_expression());
                let at = value.at();
                out.push(this.leave_function(value, at));
            }),
        }
    }

    /// Lowers a function whose body declares what `statements` do, and is lowered by `lower`.
    pub fn closure(
        &mut self,
        mut header: Header<'a>,
        statements: &'a [js::Statement<'a>],
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>),
    ) -> Expr {
        let at = header.at;
        let context = at.start().read(self.context_of(self.scope));
        let state = FunctionState::new(header.kind, ScopeId(self.scopes.len()));
        let outer = std::mem::replace(&mut self.function, state);
        let outer_is_strict = self.is_strict;
        self.is_strict |= header.has_strict_directive;
        self.function.class = header.class.take();
        self.function.coroutine = header.coroutine;

        self.enter_scope();
        let mut implicit = self.declare_implicit(&header);
        let mut body = self.constructor_entry(at.start());
        self.expect_eval(header.parameters, Role::ParameterVariables);
        let mut parameters = self.parameters(header.parameters);
        let rest = self.function_body(statements, &parameters, at, lower);
        let mut set_up = self.set_up_implicit(&mut implicit, &parameters, at.start());
        set_up.append(&mut body);
        self.set_up_parameters(&mut parameters, &mut set_up);
        set_up.extend(rest);
        let body = self.exit_scope(set_up, at);
        let body = self.as_coroutine(body, at);

        let computed_name = header.naming.computed.take();
        let new_target = implicit.new_target.or(self.function.saved_frame).map(BindingId::local);
        let function = self.finish(header.naming, body, at);
        let function =
            Function { parameters: parameters.names, length: parameters.length, new_target, ..function };
        self.function = outer;
        self.is_strict = outer_is_strict;
        let closure =
            at.expr(ExprKind::Closure { context: context.into(), function: function.into(), slot: Slot(0) });
        match computed_name {
            Some((key, prefix)) => {
                at.intrinsic(Intrinsic::SetFunctionName, [closure, key, at.string(prefix)])
            }
            None => closure,
        }
    }

    pub fn finish(&mut self, naming: Naming, body: Vec<Stmt>, at: At) -> Function {
        self.note_function(&body, at);
        let (named_by, display_name) = naming.shown();
        Function {
            display_name,
            named_by,
            name: naming.name,
            kind: self.function.kind,
            coroutine: self.function.coroutine,
            suspensions: Vec::new(),
            is_strict: self.is_strict,
            source: self.source.clone(),
            span: at.span,
            parameters: Vec::new(),
            length: 0,
            locals: Vec::new(),
            new_target: self.function.saved_frame.map(BindingId::local),
            body,
            slot_kinds: Vec::new(),
            global_names: Vec::new(),
            id_count: AstId::FIRST_NODE.0,
            node_count: self.function.node_count,
            expected_fields: self.function.fields.len() as u32,
            constructions: Vec::new(),
            initializers: std::mem::take(&mut self.function.initializers),
            eval_sites: std::mem::take(&mut self.function.eval_sites),
            obstacle: self.function.obstacle,
        }
    }

    fn function_body(
        &mut self,
        statements: &'a [js::Statement<'a>],
        parameters: &Parameters<'a>,
        at: At,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>),
    ) -> Vec<Stmt> {
        // Default values must not see the body's variables.
        let has_own_scope = parameters.list.is_some_and(has_expressions);
        if has_own_scope {
            self.enter_scope();
        }
        self.expect_eval(parameters.list, Role::Variables);
        self.declare_body(statements, &parameters.bound_names);
        let mut body = if has_own_scope { self.copy_parameters_to_vars(at.start()) } else { Vec::new() };
        self.hoist_functions(statements.iter(), &mut body);
        let run = |this: &mut Self| {
            let mut code = Vec::new();
            lower(this, &mut code);
            if this.function.kind == FunctionKind::DerivedConstructor {
                return this.derived_constructor_exit(code, at.end());
            }
            if !matches!(code.last(), Some(Stmt { kind: StmtKind::Return(_), .. })) {
                code.push(this.leave_function(at.end().undefined(), at.end()));
            }
            code
        };
        let is_generator = self.function.coroutine.is_some_and(|it| it != Coroutine::Async);
        body.extend(if is_generator { self.generator_body(at, run) } else { run(self) });
        if has_own_scope { self.exit_scope(body, at) } else { body }
    }

    /// A `return` that has passed all its cleanups.
    pub fn leave_function(&mut self, value: Expr, at: At) -> Stmt {
        if self.function.kind == FunctionKind::DerivedConstructor {
            return self.leave_derived_constructor(value, at);
        }
        at.stmt(StmtKind::Return(self.final_value(value, at)))
    }
}
