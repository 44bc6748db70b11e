//! The builder's log, which `%graph --steps` shows.
//!
//! No log is kept while code is compiled. A graph comes with a [`Recipe`] instead: the options and the typed ASTs
//! that went into it, which were made anyway. When someone asks, [`retrace`](crate::retrace) has the same builder
//! follow that recipe again, and this time it notes each [`Decision`].
//!
//! Values and blocks are numbered as they are made, so a step says how far the graph has grown with two numbers.
//! Of the environment it says only what changed:
//!
//! ```text
//! let s = a;      step 4  Assigns    values 5    s is t1 from step 4 to 8
//! s = s + 1;      step 7  Emits i6   values 7
//!                 step 8  Assigns    values 7    s is i6 from step 8 on
//! ```

use std::rc::Rc;

use hir::{BlockId, Constant, Position, ValueId};
use runtime::heap::{Gc, Rooted};
use runtime::objects::{JsFunction, SharedFunction};
use rustc_hash::FxHashMap;
use syntax::ast::{AstId, Function};
use typer::{Site, Snapshot};

use crate::path::Path;
use crate::{Builder, Dependency, Options};

/// A log ends when it has this many steps and bindings together.
const MAX_ENTRIES: usize = 60_000;

/// What a graph was built from, apart from the heap.
pub struct Recipe {
    /// Without its closure and what-ifs, which need to be rooted.
    pub(crate) options: Options,
    /// The closure, if the graph is specialized to it; and each function as it was typed, what-ifs included.
    pub(crate) inputs: Rooted<(Option<JsFunction>, Typings)>,
}

pub(crate) type Typings = Vec<(Gc<SharedFunction>, Snapshot)>;

/// One thing that the builder did.
#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// Sets up the environment of the outermost function, or of an inlined one.
    Enters,
    /// Takes up a path that it had set aside.
    Resumes,
    /// Has the value of an expression without adding an instruction.
    Knows(ValueId),
    /// Gives the variable with this number a value.
    Assigns(usize, ValueId),
    /// Looks at a site's feedback, which is put in words because the heap moves on.
    Consults(String, Trust),
    /// Takes something about the heap for granted.
    Depends(Dependency),
    /// Adds an instruction.
    Emits(ValueId),
    /// Adds a frame state. It is a step only if states were asked for.
    Simulates(ValueId),
    /// Splits a path on this value.
    Branches(ValueId),
    /// Need not split it, since the test is a constant.
    Foresees(bool),
    /// Sets a path aside for a `break` or a `continue`.
    Jumps,
    /// Leaves out the handler of a `try`.
    SkipsHandler,
    /// Merges paths in the step's block.
    Joins,
    /// Makes the step's block a loop header.
    OpensLoop,
    /// Adds the back edge to this header.
    ClosesLoop(BlockId),
    /// Starts the inlining with this id.
    Inlines(u32),
    /// Does not inline: the index of the graph's refusal.
    Refuses(usize),
    /// Is back from the inlining with this id, on so many paths.
    Returns(u32, usize),
    /// Has no path left. So many steps before this one were not recorded.
    Finishes(usize),
}

/// What the builder makes of a site's feedback.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    /// It goes by it.
    Trusted,
    /// It goes by what a user has put in its place.
    Assumed,
    /// There is none.
    Cold,
    /// Guards have failed there so often that it bets no more.
    Spent(u32),
}

/// A decision, and where the builder was when it had made it.
pub struct Step {
    /// What it did.
    pub decision: Decision,
    /// The function that it was in.
    pub inlining_id: u32,
    /// The node that it was at; none at the function's start and end.
    pub node: Option<AstId>,
    /// The source that instructions were charged to.
    pub position: Position,
    /// The block that it was filling.
    pub block: BlockId,
    /// How many values the graph had.
    pub values: usize,
    /// How many blocks.
    pub blocks: usize,
}

/// The value that one place of the environment had for a while.
pub struct Binding {
    /// Whose environment it is.
    pub inlining_id: u32,
    /// Parameters come first, then locals, then operands.
    pub index: usize,
    /// What it held.
    pub value: ValueId,
    /// The step that put it there.
    pub from: usize,
    /// The step that took it away, if any did.
    pub to: Option<usize>,
}

/// The record of one walk.
#[derive(Default)]
pub struct Log {
    /// In order.
    pub steps: Vec<Step>,
    /// In the order in which they began. A temporary is left out while it is `undefined`.
    pub bindings: Vec<Binding>,
    /// The AST of each inlining that a step is in.
    pub functions: FxHashMap<u32, Rc<Function>>,
    has_states: bool,
    /// The node that was last visited at each position. The builder comes back to a node by its position alone.
    nodes: FxHashMap<Position, AstId>,
    /// For the innermost function and each around it, the latest binding of each place.
    environments: Vec<Vec<Option<usize>>>,
    unrecorded: usize,
}

impl Log {
    pub(crate) fn new(has_states: bool) -> Log {
        Log { has_states, ..Log::default() }
    }

    /// Whether a decision would only repeat the step before it.
    fn is_repeat(&self, decision: &Decision, node: Option<AstId>) -> bool {
        let mut earlier =
            self.steps.iter().rev().filter(|step| !matches!(step.decision, Decision::Simulates(_)));
        let Some(last) = earlier.next() else { return false };
        match (decision, &last.decision) {
            (Decision::Simulates(_), _) => !self.has_states,
            (Decision::Knows(_), Decision::Joins | Decision::Returns(..)) => last.node == node,
            (Decision::Knows(_), Decision::Emits(_) | Decision::Assigns(..)) => last.node == node,
            (Decision::Knows(_) | Decision::Consults(..), before) => last.node == node && decision == before,
            _ => false,
        }
    }

    /// Brings the environment at `depth` up to date for the next step, and ends those of callees.
    fn bind(&mut self, depth: usize, inlining_id: u32, values: &[Option<ValueId>]) {
        let now = self.steps.len();
        self.environments.resize(self.environments.len().max(depth + 1), Vec::new());
        for binding in self.environments.drain(depth + 1..).flatten().flatten() {
            self.bindings[binding].to = Some(now);
        }
        let places = &mut self.environments[depth];
        places.resize(places.len().max(values.len()), None);
        for (index, place) in places.iter_mut().enumerate() {
            let value = values.get(index).copied().flatten();
            let held =
                place.map(|binding| (self.bindings[binding].inlining_id, self.bindings[binding].value));
            if held == value.map(|value| (inlining_id, value)) {
                continue;
            }
            if let Some(ended) = place.take() {
                self.bindings[ended].to = Some(now);
            }
            if let Some(value) = value {
                *place = Some(self.bindings.len());
                self.bindings.push(Binding { inlining_id, index, value, from: now, to: None });
            }
        }
    }
}

impl Builder<'_> {
    /// Notes a decision about the current path, if there is a log.
    #[inline]
    pub(crate) fn note(&self, decision: Decision) {
        self.note_on(&self.path, decision);
    }

    /// The same for a path that has been set aside.
    #[inline]
    pub(crate) fn note_on(&self, path: &Path, decision: Decision) {
        if let Some(log) = &self.log {
            self.record(&mut log.borrow_mut(), path, decision);
        }
    }

    /// Notes which node is at the current position.
    #[inline]
    pub(crate) fn note_node(&self, node: AstId) {
        if let Some(log) = &self.log {
            log.borrow_mut().nodes.insert(self.position, node);
        }
    }

    /// Notes that a site's feedback was looked at, and whether it `is_trusted`.
    #[inline]
    pub(crate) fn note_feedback(&self, site: &Site, is_trusted: bool, failures: impl Fn() -> u32) {
        if self.log.is_some() {
            let trust = match is_trusted {
                true if site.is_assumed => Trust::Assumed,
                true => Trust::Trusted,
                false if site.feedback.is_cold() => Trust::Cold,
                false => Trust::Spent(failures()),
            };
            self.note(Decision::Consults(site.feedback.to_string(), trust));
        }
    }

    /// Ends the log, if there is one.
    pub(crate) fn take_log(&mut self) -> Option<Log> {
        let mut log = self.log.take()?.into_inner();
        let finishes = Decision::Finishes(log.unrecorded);
        self.push_step(&mut log, &Path::default(), finishes, None);
        Some(log)
    }

    #[cold]
    fn record(&self, log: &mut Log, path: &Path, decision: Decision) {
        let is_entry = decision == Decision::Enters;
        let node = log.nodes.get(&self.position).copied().filter(|_| !is_entry);
        // What a function starts with is part of entering it.
        let has_entered = log.functions.contains_key(&self.scope.inlining_id);
        if !is_entry && (!has_entered || log.is_repeat(&decision, node)) {
            return;
        }
        log.functions.entry(self.scope.inlining_id).or_insert_with(|| self.scope.ast.clone());
        if log.steps.len() + log.bindings.len() >= MAX_ENTRIES {
            log.unrecorded += 1;
            return;
        }
        let explains_its_block =
            matches!(decision, Decision::Joins | Decision::OpensLoop | Decision::Returns(..));
        let left = log.steps.last().filter(|last| last.block != path.block && !explains_its_block);
        if let Some((values, blocks)) = left.map(|last| (last.values, last.blocks)) {
            // The path has not changed since it was set aside, but the graph may have.
            self.push_step(log, path, Decision::Resumes, node);
            if let Some(resumes) = log.steps.last_mut() {
                (resumes.values, resumes.blocks) = (values, blocks);
            }
        }
        self.push_step(log, path, decision, node);
    }

    fn push_step(&self, log: &mut Log, path: &Path, decision: Decision, node: Option<AstId>) {
        let (ast, inlining_id) = (&self.scope.ast, self.scope.inlining_id);
        let is_idle = |index: usize, value: ValueId| {
            let local = index.checked_sub(ast.parameters.len()).and_then(|local| ast.locals.get(local));
            local.is_some_and(|local| local.is_temporary)
                && self.graph.as_constant(value) == Some(Constant::Undefined)
        };
        let known = match decision {
            Decision::Resumes => log.steps.last().map_or(0, |last| last.values),
            _ => self.graph.value_limit(),
        };
        let values: Vec<_> = (path.variables.iter().chain(&path.stack).enumerate())
            .map(|(index, &value)| (value.index() < known && !is_idle(index, value)).then_some(value))
            .collect();
        log.bind(self.callers.len(), inlining_id, &values);
        log.steps.push(Step {
            decision,
            inlining_id,
            node,
            position: self.position,
            block: path.block,
            values: self.graph.value_limit(),
            blocks: self.graph.block_limit(),
        });
    }
}
