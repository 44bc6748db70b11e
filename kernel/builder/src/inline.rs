//! Inlining: building a callee's body in place of the call.
//!
//! The callee gets a [`Scope`] and variables of its own, and is typed afresh. Its frame states point at an
//! `EnterInlined` that lists the caller's frame, so a failed guard can rebuild one frame for each level.

use std::rc::Rc;

use hir::{Inlining, Position, Support, ValueId};
use runtime::heap::Gc;
use runtime::objects::SharedFunction;
use syntax::ast::{BailoutId, Expr, Function};
use typer::TypedFunction;

use crate::Builder;
use crate::arguments::reads_arguments;
use crate::budget::{self, Refusal};
use crate::call::Invocation;
use crate::liveness::{Liveness, local_index};
use crate::path::Path;
use crate::statement::JumpTarget;

/// One function whose body is being built: the outermost, or an inlined one.
pub(crate) struct Scope<'off> {
    pub shared: Gc<SharedFunction>,
    pub ast: Rc<Function>,
    pub typed: Rc<TypedFunction<'off>>,
    pub liveness: Rc<Liveness>,
    pub inlining_id: u32,
    /// The `EnterInlined` that lists the caller's frame. `None` for the outermost function.
    pub caller_state: Option<ValueId>,
    /// The `Simulate` that ends the outermost function's inputs.
    pub entry_state: Option<ValueId>,
    /// The outermost function reads these two from its frame, when they are first needed.
    pub closure: Option<ValueId>,
    pub receiver: Option<ValueId>,
    /// The check that an inlined function's closure is one, if it needed that.
    pub closure_support: Option<Support>,
    /// The arguments as they arrived, padded to the parameters.
    pub arguments: Vec<ValueId>,
    /// How many of them an inlined call wrote.
    pub argument_count: usize,
    /// Whether it looks at its arguments other than by name.
    pub reads_arguments: bool,
    /// How often guards have failed at the call that it replaces.
    pub failures_at_call: u32,
    /// Whether a soft deopt has been charged to that call.
    pub call_was_reached: bool,
    pub targets: Vec<JumpTarget>,
    /// The paths that have returned from an inlined function, with their results.
    pub returns: Vec<Path>,
}

impl<'off> Scope<'off> {
    pub fn new(shared: Gc<SharedFunction>, typed: TypedFunction<'off>, liveness: Rc<Liveness>) -> Self {
        let ast = typed.ast().clone();
        let reads_arguments = reads_arguments(&ast);
        Scope {
            shared,
            ast,
            typed: Rc::new(typed),
            liveness,
            inlining_id: 0,
            caller_state: None,
            entry_state: None,
            closure: None,
            receiver: None,
            closure_support: None,
            arguments: Vec::new(),
            argument_count: 0,
            reads_arguments,
            failures_at_call: 0,
            call_was_reached: false,
            targets: Vec::new(),
            returns: Vec::new(),
        }
    }

    /// Its parameters and locals as the body starts.
    pub fn initial_variables(
        &self,
        undefined: ValueId,
        new_target: impl FnOnce() -> ValueId,
    ) -> Vec<ValueId> {
        let mut variables = self.arguments[..self.ast.parameters.len()].to_vec();
        variables.resize(variables.len() + self.ast.locals.len(), undefined);
        if let Some(local) = self.ast.new_target {
            variables[local_index(&self.ast, local)] = new_target();
        }
        variables
    }

    pub fn is_library(&self) -> bool {
        self.ast.source.is_builtin
    }
}

impl Builder<'_> {
    /// Inlines a call if it may, and else records why not. Gives the paths that return from it.
    pub(crate) fn try_inline(&mut self, site: &Expr, call: &Invocation) -> Option<Vec<Path>> {
        let ast = call.shared.ast()?.clone();
        if let Some(refusal) = self.refusal(call.shared, &ast) {
            self.refuse(&ast.display_name, refusal);
            return None;
        }
        let nodes = if ast.source.is_builtin { 0 } else { ast.node_count };
        self.inlined_nodes += nodes;
        let function = self.function_id(call.shared);
        self.graph.inlinings.push(Inlining {
            function,
            parent: Some(self.scope.inlining_id),
            call: self.position,
            nodes,
        });
        Some(self.inline(site, call))
    }

    pub(crate) fn refuse(&mut self, name: &str, refusal: Refusal) {
        self.graph.refusals.push(hir::Refusal {
            name: name.into(),
            call: self.position,
            reason: refusal.text().into(),
        });
    }

    fn refusal(&self, shared: Gc<SharedFunction>, ast: &Function) -> Option<Refusal> {
        let scopes = || self.callers.iter().chain([&self.scope]);
        let is_library = ast.source.is_builtin;
        let depth = scopes().skip(1).filter(|scope| !scope.is_library()).count();
        // One `forEach` inside another's callback is not recursion.
        let mut enclosing = scopes().rev().take_while(|scope| !is_library || scope.is_library());
        // A class's constructor has no limit on its text but this one.
        let outgrows_positions = ast.span.end - ast.span.start > Position::OFFSET_LIMIT;
        let cumulative_limit = budget::cumulative_limit_for(ast.node_count);
        let reasons = [
            (!self.options.inlining, Refusal::Disabled),
            (!ast.suspensions.is_empty() || ast.obstacle.is_some(), Refusal::UnsupportedSyntax),
            (!is_library && budget::source_length(ast) > budget::MAX_SOURCE_LENGTH, Refusal::TextTooBig),
            (shared.tiering.get().is_forbidden, Refusal::Forbidden),
            (outgrows_positions, Refusal::TextTooBig),
            (ast.node_count > budget::MAX_NODES, Refusal::TooManyNodes),
            (!is_library && depth >= budget::MAX_DEPTH, Refusal::TooDeep),
            (enclosing.any(|scope| scope.shared == shared), Refusal::Recursive),
            (!is_library && self.inlined_nodes > cumulative_limit, Refusal::BudgetSpent),
            (self.graph.inlinings.len() as u32 >= Position::INLINING_LIMIT, Refusal::OutOfIds),
            (self.graph.value_limit() > budget::MAX_GRAPH_VALUES, Refusal::GraphFull),
            (!shared.tiering.get().has_run, Refusal::NeverRan),
            (self.needs_real_arguments.contains(&shared), Refusal::ArgumentsEscape),
        ];
        reasons.into_iter().find_map(|(applies, refusal)| applies.then_some(refusal))
    }

    fn inline(&mut self, site: &Expr, call: &Invocation) -> Vec<Path> {
        let position = self.position;
        let undefined = self.undefined();
        let mut scope = Scope {
            inlining_id: self.graph.inlinings.len() as u32 - 1,
            caller_state: Some(self.enter_inlined(call.resume)),
            closure: Some(call.callee),
            receiver: Some(call.receiver),
            closure_support: call.support,
            arguments: call.arguments.clone(),
            argument_count: call.arguments.len(),
            failures_at_call: self.failures(site),
            call_was_reached: self.was_reached(site),
            ..self.open_scope(call.shared)
        };
        let ast = scope.ast.clone();
        scope.arguments.resize(scope.argument_count.max(ast.parameters.len()), undefined);
        let variables = scope.initial_variables(undefined, || call.new_target.unwrap_or(undefined));

        let caller_variables = std::mem::replace(&mut self.path.variables, variables);
        let caller_stack = std::mem::take(&mut self.path.stack);
        self.callers.push(std::mem::replace(&mut self.scope, scope));
        self.position = self.position_at(ast.span.start);
        self.simulate(BailoutId::FUNCTION_ENTRY);
        // Every path through a body ends. Those that return are waiting in `returns`.
        _ = self.statements(&ast.body);
        let caller = self.callers.pop().expect("it was pushed above");
        let mut returns = std::mem::replace(&mut self.scope, caller).returns;
        self.position = position;

        for path in &mut returns {
            let result = path.stack.pop().inspect(|&result| self.note_use(result));
            path.variables.clone_from(&caller_variables);
            path.stack = caller_stack.iter().copied().chain(result).collect();
            path.state = None;
        }
        returns
    }
}
