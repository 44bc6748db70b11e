//! Class constructors: the call check, `super(...)`, fields, and the result of a derived constructor.
//!
//! Field initializers are lowered into the constructor itself, so that building an object is straight-line code.
//! Where that would take several copies, or `super(...)` stands in an arrow, they become a method instead.

use std::rc::Rc;

use oxc_ast::ast as js;
use oxc_ast_visit::{Visit, walk};
use oxc_syntax::scope::ScopeFlags;

use super::call::Arguments;
use super::class::ClassPlan;
use super::eval_site::is_direct_eval;
use super::function::Header;
use super::naming::Naming;
use super::scope::Alias;
use super::{At, BindingId, BindingKind, Lowerer};
use crate::ast::*;

fn written_constructor<'a>(class: &'a js::Class<'a>) -> Option<&'a js::Function<'a>> {
    class.body.body.iter().find_map(|element| match element {
        js::ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value),
        _ => None,
    })
}

/// Counts the `super(...)` calls of one constructor, those in its arrows included. An `eval` may have any number.
struct SuperCalls(u32);

impl<'a> Visit<'a> for SuperCalls {
    fn visit_call_expression(&mut self, call: &js::CallExpression<'a>) {
        self.0 += u32::from(call.callee.is_super()) + 2 * u32::from(is_direct_eval(call));
        walk::walk_call_expression(self, call);
    }

    fn visit_function(&mut self, _: &js::Function<'a>, _: ScopeFlags) {}
}

pub fn has_one_super_call<'a>(class: &'a js::Class<'a>) -> bool {
    class.heritage.is_some()
        && written_constructor(class).is_none_or(|constructor| {
            let mut calls = SuperCalls(0);
            walk::walk_function(&mut calls, constructor, ScopeFlags::Function);
            calls.0 == 1
        })
}

impl<'a> Lowerer<'a> {
    pub fn constructor(
        &mut self,
        class: &'a js::Class<'a>,
        plan: &Rc<ClassPlan<'a>>,
        naming: Naming,
    ) -> Expr {
        let at = At::of(class);
        let is_derived = class.heritage.is_some();
        let kind = if is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
        let header = Header {
            home: Some(plan.instance.home),
            class: Some(plan.clone()),
            ..Header::new(kind, naming, at)
        };
        if let Some(function) = written_constructor(class) {
            return self.written_function(function, header);
        }
        self.closure(header, &[], |this, out| {
            if let Some(parent) = class.heritage_expression().map(At::of) {
                let object = this.construct_parent(parent, parent, |_| Arguments::Forwarded);
                out.push(this.bind_this(object, parent).into());
                let receiver = this.this();
                this.binding(receiver).is_initialized = true;
            }
        })
    }

    fn this(&self) -> BindingId {
        self.lookup("this").expect("every function sees a `this`")
    }

    /// What a class's constructor does before its parameters are bound.
    pub fn constructor_entry(&mut self, at: At) -> Vec<Stmt> {
        let kind = self.function.kind;
        let Some(plan) = self.function.class.clone().filter(|_| kind != FunctionKind::Arrow) else {
            return Vec::new();
        };
        let is_called = at.is(TypeTest::Undefined, self.read_name("new.target", false, at));
        let message = match plan.named_by {
            NamedBy::Nothing => "Class constructors cannot be invoked without 'new'".into(),
            _ => format!("Class constructor {} cannot be invoked without 'new'", plan.name),
        };
        let mut out = vec![at.when(is_called, at.type_error(&message))];
        if kind == FunctionKind::BaseConstructor {
            self.inline_fields(&plan, at, &mut out);
        } else if !plan.instance.is_empty() {
            self.current_scope().names.insert(".initializer", plan.initializer);
        }
        out
    }

    /// The initializers run in the constructor's frame, but see only the names around the class.
    fn inline_fields(&mut self, plan: &ClassPlan<'a>, at: At, out: &mut Vec<Stmt>) {
        let this = self.this();
        self.enter_scope();
        let scope = self.current_scope();
        scope.names_parent = Some(plan.scope);
        scope.names.extend([("this", this), (".home", plan.instance.home)]);
        let new_target = self.declare("new.target", BindingKind::Preset);
        let was_initialized = std::mem::replace(&mut self.binding(this).is_initialized, true);
        let mut body = Vec::new();
        self.initialize_side(&plan.instance, at, &mut body);
        self.binding(this).is_initialized = was_initialized;
        body.splice(0..0, self.alias_or_copy(new_target, Alias::Undefined, at));
        out.extend(self.exit_scope(body, at));
    }

    /// Lowers a function's statements. After a `super(...)` that stands among them, `this` needs no more checks.
    pub fn body_statements(&mut self, statements: &'a [js::Statement<'a>], out: &mut Vec<Stmt>) {
        for statement in statements {
            self.statement(statement, Vec::new(), out);
            if matches!(statement, js::Statement::ExpressionStatement(it) if it.expression.is_super_call_expression())
            {
                let this = self.this();
                self.binding(this).is_initialized = true;
            }
        }
    }

    pub fn super_call(&mut self, keyword: At, arguments: &'a [js::Argument<'a>], at: At) -> Expr {
        let passes_on_all = self.passes_on_all_arguments(arguments);
        let mut object = self.construct_parent(keyword, at, |this| this.arguments(arguments, at));
        if passes_on_all {
            // While arrays iterate as usual, this does what a default constructor does, and can be inlined like one.
            let is_plain = at.intrinsic(Intrinsic::IsPlainArray, [at.array(Vec::new())]);
            object = at.conditional(
                is_plain,
                self.construct_parent(keyword, at, |_| Arguments::Forwarded),
                object,
            );
        }
        self.bind_this(object, at)
    }

    /// Whether this is `super(...arguments)`, or the same with a rest parameter, and nothing can have changed that yet.
    fn passes_on_all_arguments(&mut self, arguments: &[js::Argument]) -> bool {
        let [js::Argument::SpreadElement(spread)] = arguments else { return false };
        let spread = spread.argument.get_identifier_reference().and_then(|name| self.lookup(&name.name));
        let Some((all, uses_at_start)) = self.function.all_arguments else { return false };
        // In a loop or a switch, code that stands later may run earlier.
        let is_untouched = self.binding(all).uses == uses_at_start && self.function.enclosing.is_empty();
        self.function.kind == FunctionKind::DerivedConstructor && spread == Some(all) && is_untouched
    }

    fn construct_parent(
        &mut self,
        keyword: At,
        at: At,
        arguments: impl FnOnce(&mut Self) -> Arguments,
    ) -> Expr {
        let parent =
            keyword.intrinsic(Intrinsic::GetPrototypeOf, [self.read_name(".function", false, keyword)]);
        let new_target = self.read_name("new.target", false, keyword);
        at.construct(parent, Some(new_target), arguments(self))
    }

    /// Makes `this` of the object that the parent has built, and gives it its fields.
    fn bind_this(&mut self, object: Expr, at: At) -> Expr {
        let this = self.this();
        let is_in_constructor = self.function.kind == FunctionKind::DerivedConstructor;
        let sole_call_of =
            self.function.class.clone().filter(|plan| plan.has_one_super_call && is_in_constructor);
        let was_initialized = std::mem::replace(&mut self.binding(this).is_initialized, true);
        let mut body = Vec::new();
        if sole_call_of.is_some() && self.function.loop_depth == 0 {
            body.push(self.write(this, object, at).into());
        } else {
            let scratch = self.scratch();
            let twice = at.intrinsic(
                Intrinsic::ThrowReferenceError,
                [at.string("Super constructor may only be called once")],
            );
            self.binding(this).is_checked = true;
            body.push(at.assign(scratch, object));
            body.push(at.unless(at.is(TypeTest::Hole, self.read(this, at)), twice));
            body.push(self.write(this, at.read(scratch), at).into());
        }
        if let Some(plan) = sole_call_of {
            self.inline_fields(&plan, at, &mut body);
        } else if let Some(&initializer) = self.function_scope().and_then(|it| it.names.get(".initializer")) {
            body.push(at.call(self.read(this, at), self.read(initializer, at), Vec::new()).into());
        }
        let result = self.read(this, at);
        self.binding(this).is_initialized = was_initialized;
        at.after(body, result)
    }

    /// The value is checked at the end of the constructor, where no `catch` of its own can see the error.
    pub fn leave_derived_constructor(&mut self, value: Expr, at: At) -> Stmt {
        let exit = self.function.exit.unwrap_or_else(|| {
            (self.new_label(), self.new_binding(self.function.scope, ".returned", BindingKind::Preset))
        });
        let (label, returned) = *self.function.exit.insert(exit);
        at.block(vec![at.assign(returned, value), at.leave(label)])
    }

    pub fn derived_constructor_exit(&mut self, mut body: Vec<Stmt>, at: At) -> Vec<Stmt> {
        let this = self.this();
        if let Some((label, returned)) = self.function.exit {
            self.binding(this).is_initialized = false;
            let error = at.type_error("Derived constructors may only return object or undefined");
            body.push(at.assign(returned, at.undefined()));
            body = vec![
                at.labelled(label, body),
                at.when(
                    at.is(TypeTest::Object, at.read(returned)),
                    at.stmt(StmtKind::Return(at.read(returned))),
                ),
                at.unless(at.is(TypeTest::Undefined, at.read(returned)), error),
            ];
        }
        body.push(at.stmt(StmtKind::Return(self.read(this, at))));
        body
    }
}
