//! Statements, but for `try`, `for-in` and `for-of`.

use oxc_ast::ast::{self as js, Statement};

use super::control::TargetKind;
use super::eval::starts_as_undefined;
use super::log::Written;
use super::naming::Naming;
use super::pattern::Pattern;
use super::{At, BindingKind, Lowerer};
use crate::ast::*;

pub fn refuse_using(declaration: &js::VariableDeclaration) -> Option<Stmt> {
    use js::VariableDeclarationKind::{AwaitUsing, Using};
    matches!(declaration.kind, Using | AwaitUsing)
        .then(|| At::of(declaration).refuse("`using` declarations").into())
}

impl<'a> Lowerer<'a> {
    pub fn statements(&mut self, statements: &'a [Statement<'a>], out: &mut Vec<Stmt>) {
        statements.iter().for_each(|statement| self.statement(statement, Vec::new(), out));
    }

    pub fn block(&mut self, statements: &'a [Statement<'a>], at: At) -> Stmt {
        self.enter_scope();
        self.declare_lexicals(statements.iter());
        let mut body = Vec::new();
        self.hoist_functions(statements.iter(), &mut body);
        self.statements(statements, &mut body);
        at.block(self.exit_scope(body, at))
    }

    /// The body of an `if` or a loop.
    pub fn body(&mut self, statement: &'a Statement<'a>) -> Stmt {
        if let Statement::FunctionDeclaration(_) = statement {
            return self.block(std::slice::from_ref(statement), At::of(statement));
        }
        let mut body = Vec::new();
        self.statement(statement, Vec::new(), &mut body);
        At::of(statement).block(body)
    }

    /// `names` are the labels in front of the statement.
    pub fn statement(&mut self, statement: &'a Statement<'a>, mut names: Vec<&'a str>, out: &mut Vec<Stmt>) {
        self.function.node_count += 1;
        let (temporaries, first) = (self.function.temporaries.len(), out.len());
        let at = At::of(statement);
        if starts_as_undefined(statement) {
            out.extend(self.reset_completion(at));
        }
        match statement {
            Statement::LabeledStatement(labelled) => {
                names.push(labelled.label.name.as_str());
                self.statement(&labelled.body, names, out);
            }
            Statement::WhileStatement(it) => {
                out.push(self.plain_loop(names, Some(&it.test), &it.body, None, at))
            }
            Statement::DoWhileStatement(it) => out.push(self.do_while(names, it)),
            Statement::ForStatement(it) => self.for_loop(names, it, out),
            Statement::ForInStatement(it) => self.for_in(names, it, out),
            Statement::ForOfStatement(it) if it.r#await => self.for_await(names, it, out),
            Statement::ForOfStatement(it) => self.for_of(names, it, out),
            _ if !names.is_empty() => {
                let (label, mut body) = (self.new_label(), Vec::new());
                self.inside_target(label, TargetKind::Labelled, names, |this| {
                    this.statement(statement, Vec::new(), &mut body)
                });
                out.push(at.labelled(label, body));
            }
            Statement::IfStatement(it) => out.push(self.if_statement(it)),
            Statement::BlockStatement(block) => out.push(self.block(&block.body, at)),
            Statement::SwitchStatement(it) => self.switch(it, out),
            Statement::TryStatement(it) => self.try_statement(it, out),
            Statement::VariableDeclaration(declaration) => self.variables(declaration, out),
            _ if statement.is_module_declaration() => self.module_declaration(statement, out),
            _ => out.extend(self.simple_statement(statement, at)),
        }
        self.note_statements(Written::Statement(statement), &mut out[first..]);
        self.release_temporaries(temporaries);
    }

    fn simple_statement(&mut self, statement: &'a Statement<'a>, at: At) -> Option<Stmt> {
        Some(match statement {
            Statement::EmptyStatement(_) | Statement::DebuggerStatement(_) => return None,
            Statement::FunctionDeclaration(function) => {
                return self.copy_block_function(function.id.as_ref()?);
            }
            Statement::ClassDeclaration(class) => {
                let name = class.id.as_ref()?.name.as_str();
                let class = self.class(class, Naming::plain(name));
                self.initialize_name(name, class, at).into()
            }
            Statement::ExpressionStatement(it) => match self.function.completion {
                Some(completion) => at.assign(completion, self.expression(&it.expression)),
                None => self.effect(&it.expression),
            },
            Statement::BreakStatement(it) => self.break_or_continue(true, it.label.as_ref(), at),
            Statement::ContinueStatement(it) => self.break_or_continue(false, it.label.as_ref(), at),
            Statement::ReturnStatement(it) => {
                let value = it.argument.as_ref().map(|value| self.expression(value));
                let value =
                    value.map_or_else(|| at.undefined(), |it| self.awaited_in_async_generator(it, at));
                self.return_value(value, at)
            }
            Statement::ThrowStatement(it) => {
                at.stmt(StmtKind::Throw { value: self.expression(&it.argument), is_rethrow: false })
            }
            Statement::WithStatement(it) => self.with_statement(it),
            _ => at.refuse("TypeScript").into(),
        })
    }

    fn if_statement(&mut self, statement: &'a js::IfStatement<'a>) -> Stmt {
        let test = self.condition(&statement.test);
        let then = self.body(&statement.consequent).into();
        let otherwise = statement.alternate.as_ref().map(|alternate| self.body(alternate).into());
        At::of(statement).stmt(StmtKind::If { test, then, otherwise })
    }

    pub fn variables(&mut self, declaration: &'a js::VariableDeclaration<'a>, out: &mut Vec<Stmt>) {
        if let Some(refusal) = refuse_using(declaration) {
            return out.push(refusal);
        }
        let is_lexical = !declaration.kind.is_var();
        for declarator in &declaration.declarations {
            let at = At::of(declarator);
            let name = declarator.id.get_binding_identifier().map(|name| name.name.as_str());
            let value = match (&declarator.init, name) {
                (Some(value), Some(name)) => {
                    // A function cannot run before it is stored, so it never sees its own variable's dead zone.
                    if let Some(binding) = self.lookup(name).filter(|_| is_lexical && value.is_function()) {
                        self.binding(binding).is_initialized = true;
                    }
                    self.named_expression(value, Naming::plain(name))
                }
                (Some(value), None) => self.expression(value),
                (None, _) if is_lexical => at.undefined(),
                (None, _) => continue,
            };
            out.push(match name {
                Some(name) if is_lexical => self.initialize_name(name, value, at).into(),
                Some(name) => self.bind(&Pattern::Name { name, initializes: false, at }, value),
                None => self.bind(&Pattern::of_binding(&declarator.id, is_lexical), value),
            });
        }
    }

    fn plain_loop(
        &mut self,
        names: Vec<&'a str>,
        test: Option<&'a js::Expression<'a>>,
        body: &'a Statement<'a>,
        update: Option<&'a js::Expression<'a>>,
        at: At,
    ) -> Stmt {
        let label = self.new_label();
        let lower = |this: &mut Self| {
            let test = test.map(|test| this.condition(test));
            let test = test.filter(|test| !matches!(test.kind, ExprKind::Literal(Literal::Boolean(true))));
            let body = this.body(body);
            at.repeat(label, test, body, Vec::from_iter(update.map(|update| this.effect(update))))
        };
        self.inside_target(label, TargetKind::Loop, names, lower).0
    }

    fn do_while(&mut self, names: Vec<&'a str>, statement: &'a js::DoWhileStatement<'a>) -> Stmt {
        let (label, at) = (self.new_label(), At::of(&statement.test));
        let lower = |this: &mut Self| {
            let body = this.body(&statement.body);
            let exit = at.unless(this.condition(&statement.test), at.leave(label));
            At::of(statement).repeat(label, None, body, vec![exit])
        };
        self.inside_target(label, TargetKind::Loop, names, lower).0
    }

    fn for_loop(&mut self, names: Vec<&'a str>, statement: &'a js::ForStatement<'a>, out: &mut Vec<Stmt>) {
        let at = At::of(statement);
        let mut body = Vec::new();
        self.enter_scope();
        match &statement.init {
            Some(js::ForStatementInit::VariableDeclaration(declaration)) => {
                self.declare_loop_variables(Some(declaration));
                self.variables(declaration, &mut body);
            }
            Some(init) => body.push(self.effect(init.to_expression())),
            None => {}
        }
        let is_captured_by_head = self.current_scope().context_slots > 0;
        let (test, update) = (statement.test.as_ref(), statement.update.as_ref());
        let mut repeated = self.plain_loop(names, test, &statement.body, update, at);
        if is_captured_by_head {
            body.extend(self.next_iteration(at.start()));
        }
        if let StmtKind::Loop { next, .. } = &mut repeated.kind {
            next.splice(0..0, self.next_iteration(at.start()));
        }
        body.push(repeated);
        out.extend(self.exit_scope(body, at));
    }

    /// Each iteration has its own `let` variables. That shows only if they are captured, and then they are copied
    /// to a fresh context.
    fn next_iteration(&mut self, at: At) -> Vec<Stmt> {
        let mut captured = self.current_scope().bindings.clone();
        captured.retain(|&id| self.binding(id).slot.is_some() && self.binding(id).kind == BindingKind::Let);
        if captured.is_empty() {
            return Vec::new();
        }
        let copies: Vec<_> = captured.into_iter().map(|id| (id, self.temporary(".copy"))).collect();
        let mut statements: Vec<Stmt> =
            copies.iter().map(|&(id, copy)| at.assign(copy, at.read(id))).collect();
        statements.extend(self.new_context(at));
        statements.extend(copies.iter().map(|&(id, copy)| at.assign(id, at.read(copy))));
        statements
    }

    fn switch(&mut self, statement: &'a js::SwitchStatement<'a>, out: &mut Vec<Stmt>) {
        let at = At::of(statement);
        let mut value = self.expression(&statement.discriminant);
        let tests_are_constant =
            statement.cases.iter().flat_map(|case| &case.test).all(|test| test.is_literal());
        let is_settled = matches!(value.kind, ExprKind::Read(Variable { check_initialized: false, .. }));
        if !(tests_are_constant && is_settled) {
            let (evaluate, again) = value.kept_in(self.temporary(".switch"));
            out.push(evaluate.into());
            value = again;
        }
        let statements = statement.cases.iter().flat_map(|case| &case.consequent);
        self.enter_scope();
        self.declare_lexicals(statements.clone());
        let mut body = Vec::new();
        self.hoist_functions(statements, &mut body);
        let label = self.new_label();
        let (cases, _) = self.inside_target(label, TargetKind::Switch, Vec::new(), |this| {
            statement.cases.iter().map(|case| this.case(case, &value)).collect()
        });
        body.push(at.stmt(StmtKind::Switch { label, cases }));
        out.extend(self.exit_scope(body, at));
    }

    fn case(&mut self, case: &'a js::SwitchCase<'a>, value: &Expr) -> Case {
        let test = case.test.as_ref().map(|test| {
            let value = value.copy().expect("the value is in a variable");
            // Views quote the comparison, and `case 7` says more than `7`.
            let label = Span { start: case.span.start, end: At::of(test).span.end };
            At::new(label).compare(CompareOp::StrictEqual, value, self.expression(test))
        });
        let mut body = Vec::new();
        self.statements(&case.consequent, &mut body);
        // The next case can be reached without running this one's declarations.
        self.forget_initializations(&case.consequent);
        Case { test, body: At::of(case).block(body) }
    }
}
