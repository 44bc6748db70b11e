//! Which variables baseline code may still read, at each bailout point of one function.
//!
//! The graph cannot answer this, because it leaves out exception handlers and code that has never run, and
//! baseline code may well go on to run both. So the analysis walks the AST, backwards: a read makes a variable
//! live, and a write makes it dead. Parameters are numbered first, then locals.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use syntax::ast::{
    BailoutId, ContextBase, Expr, ExprKind, Function, Label, Local, Location, Moment, Node, Stmt, StmtKind,
};

/// A set of variables.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Variables(FixedBitSet);

impl Variables {
    fn none(function: &Function) -> Variables {
        Variables(FixedBitSet::with_capacity(function.parameters.len() + function.locals.len()))
    }

    /// The variables that a statement may assign.
    pub fn assigned_in(function: &Function, stmt: &Stmt) -> Variables {
        let mut assigned = Variables::none(function);
        Node::Stmt(stmt).walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Write { variable, .. }, .. }) = node
                && let Some(index) = frame_index(function, variable.location)
            {
                assigned.0.insert(index);
            }
        });
        assigned
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.contains(index)
    }

    fn add(&mut self, other: &Variables) {
        self.0.union_with(&other.0);
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// A variable's number, unless it lives in a context.
pub(crate) fn frame_index(function: &Function, location: Location) -> Option<usize> {
    match location {
        Location::Parameter(index) => Some(index as usize),
        Location::Local(local) => Some(local_index(function, local)),
        Location::Context { .. } => None,
    }
}

pub(crate) fn local_index(function: &Function, local: Local) -> usize {
    function.parameters.len() + local.0 as usize
}

/// The live variables at every bailout point.
pub(crate) struct Liveness {
    sets: Vec<Variables>,
    /// Which of them each point has. Neighbouring points mostly share one.
    rows: Vec<usize>,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let live = Variables::none(function);
        let mut walk = Walk {
            function,
            result: Liveness { sets: vec![live.clone()], rows: vec![0; 3 * function.id_count as usize] },
            in_handlers: live.clone(),
            live,
            after_break: FxHashMap::default(),
            after_continue: FxHashMap::default(),
            at_header: FxHashMap::default(),
            has_grown: true,
        };
        // What a loop's header needs is also needed at the end of its body, which the walk has already passed.
        while std::mem::take(&mut walk.has_grown) {
            walk.live.clear();
            walk.result.sets.truncate(1);
            walk.statements(&function.body);
        }
        walk.record(BailoutId::FUNCTION_ENTRY);
        walk.result
    }

    pub fn is_live(&self, point: BailoutId, variable: usize) -> bool {
        self.sets[self.rows[Liveness::index(point)]].contains(variable)
    }

    fn index(point: BailoutId) -> usize {
        let moment = match point.moment {
            Moment::Before => 0,
            Moment::Continue => 1,
            Moment::Return | Moment::After => 2,
        };
        3 * point.node.0 as usize + moment
    }
}

struct Walk<'a> {
    function: &'a Function,
    result: Liveness,
    live: Variables,
    /// What the handlers around this code read. Anything may throw, so these never die.
    in_handlers: Variables,
    after_break: FxHashMap<Label, Variables>,
    after_continue: FxHashMap<Label, Variables>,
    at_header: FxHashMap<Label, Variables>,
    has_grown: bool,
}

impl Walk<'_> {
    fn record(&mut self, point: BailoutId) {
        self.live.add(&self.in_handlers);
        let Liveness { sets, rows } = &mut self.result;
        if sets.last() != Some(&self.live) {
            sets.push(self.live.clone());
        }
        rows[Liveness::index(point)] = sets.len() - 1;
    }

    fn statements(&mut self, body: &[Stmt]) {
        body.iter().rev().for_each(|stmt| self.statement(stmt));
    }

    /// Walks two alternatives that both lead to the present point.
    fn either(&mut self, one: impl FnOnce(&mut Self), other: impl FnOnce(&mut Self)) {
        let after = self.live.clone();
        one(self);
        let before_one = std::mem::replace(&mut self.live, after);
        other(self);
        self.live.add(&before_one);
    }

    fn statement(&mut self, stmt: &Stmt) {
        let at = |moment| BailoutId { node: stmt.id, moment };
        self.record(at(Moment::After));
        match &stmt.kind {
            StmtKind::Expression(expr) => self.expression(expr),
            StmtKind::Block { label, body } => {
                if let Some(label) = label {
                    self.after_break.insert(*label, self.live.clone());
                }
                self.statements(body);
            }
            StmtKind::If { test, then, otherwise } => {
                self.either(
                    |walk| walk.statement(then),
                    |walk| otherwise.iter().for_each(|otherwise| walk.statement(otherwise)),
                );
                self.expression(test);
            }
            StmtKind::Loop { label, test, body, next } => {
                self.after_break.insert(*label, self.live.clone());
                let assumed = self.at_header.remove(label).unwrap_or_else(|| Variables::none(self.function));
                self.live.clone_from(&assumed);
                self.statements(next);
                self.record(at(Moment::Continue));
                self.after_continue.insert(*label, self.live.clone());
                self.statement(body);
                if let Some(test) = test {
                    self.live.add(&self.after_break[label]);
                    self.expression(test);
                }
                self.has_grown |= self.live != assumed;
                self.at_header.insert(*label, self.live.clone());
            }
            StmtKind::Switch { label, cases } => {
                self.after_break.insert(*label, self.live.clone());
                let mut in_any_case = self.live.clone();
                for case in cases.iter().rev() {
                    self.statement(&case.body);
                    in_any_case.add(&self.live);
                }
                for test in cases.iter().rev().filter_map(|case| case.test.as_ref()) {
                    self.live.add(&in_any_case);
                    self.expression(test);
                }
                self.live.add(&in_any_case);
            }
            StmtKind::Break(label) => self.live.clone_from(&self.after_break[label]),
            StmtKind::Continue(label) => self.live.clone_from(&self.after_continue[label]),
            StmtKind::Return(value) | StmtKind::Throw { value, .. } => {
                self.live.clear();
                self.expression(value);
            }
            StmtKind::Suspend { frame, value } => {
                self.read(Location::Local(*frame));
                self.expression(value);
            }
            StmtKind::Resume { frame } => self.read(Location::Local(*frame)),
            StmtKind::TryCatch { body, exception, handler } => {
                let after = self.live.clone();
                self.statement(handler);
                self.live.0.remove(local_index(self.function, *exception));
                let outside = self.in_handlers.clone();
                self.in_handlers.add(&self.live);
                self.live = after;
                self.statement(body);
                self.in_handlers = outside;
            }
        }
        self.record(at(Moment::Before));
    }

    fn expression(&mut self, expr: &Expr) {
        self.record(BailoutId { node: expr.id, moment: Moment::After });
        match &expr.kind {
            ExprKind::Read(variable) => self.read(variable.location),
            ExprKind::Write { variable, value } => {
                match frame_index(self.function, variable.location) {
                    Some(index) if !variable.check_initialized => self.live.0.remove(index),
                    _ => self.read(variable.location),
                }
                self.expression(value);
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.either(|walk| walk.expression(right), |_| {});
                self.expression(left);
            }
            ExprKind::Conditional { test, then, otherwise } => {
                self.either(|walk| walk.expression(then), |walk| walk.expression(otherwise));
                self.expression(test);
            }
            _ => {
                let mut children = smallvec::SmallVec::<[Node; 4]>::new();
                Node::Expr(expr).for_each_child(|_, child| children.push(child));
                for child in children.into_iter().rev() {
                    match child {
                        Node::Expr(operand) => self.expression(operand),
                        Node::Stmt(stmt) => self.statement(stmt),
                    }
                }
            }
        }
        self.record(BailoutId { node: expr.id, moment: Moment::Before });
    }

    fn read(&mut self, location: Location) {
        let holder = match location {
            Location::Context { base: ContextBase::Local(context), .. } => Location::Local(context),
            other => other,
        };
        if let Some(index) = frame_index(self.function, holder) {
            self.live.0.insert(index);
        }
    }
}
