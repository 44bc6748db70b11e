//! Paths: how a walk over the AST makes SSA form.
//!
//! The builder acts out what baseline code would do, but with graph values in place of real ones. A [`Path`] is
//! one thread of that: the block being filled, and the value that each variable and operand has there.
//! Assigning a variable emits nothing. Where paths meet and disagree about a variable, it gets a phi.

use hir::{BlockId, DeoptReason, Op, Types, ValueId};
use syntax::ast::BailoutId;

use crate::Builder;
use crate::liveness::Variables;
use crate::log::Decision;
use crate::shapes::ShapeHints;

/// The current path has ended: it returned, threw, jumped away or deoptimized. Nothing more can be built on it.
#[derive(Debug)]
pub(crate) struct Ended;

/// What building something gives, if the path goes on after it. `?` skips the code that cannot be reached.
///
/// An `Option` never means that. It says that a way of building something does not apply, that nothing was built,
/// and that the caller should try another way. So a special case that may end the path gives an `Option<Flow>`.
pub(crate) type Flow<T = ()> = Result<T, Ended>;

#[derive(Clone, Default)]
pub(crate) struct Path {
    pub block: BlockId,
    /// Parameters, then locals, of the innermost function. Its callers' cannot change while it runs.
    pub variables: Vec<ValueId>,
    /// What baseline code's operand stack would hold.
    pub stack: Vec<ValueId>,
    /// The `Simulate` at which a guard placed here would resume. `None` if a new one is due.
    pub state: Option<ValueId>,
    pub hints: ShapeHints,
}

/// A loop whose back edges are still to come.
pub(crate) struct LoopHeader {
    block: BlockId,
    /// Each phi, and the number of its variable.
    phis: Vec<(usize, ValueId)>,
}

impl Builder<'_> {
    pub(crate) fn push(&mut self, value: ValueId) {
        self.path.stack.push(value);
    }

    pub(crate) fn pop(&mut self) -> ValueId {
        self.path.stack.pop().expect("an operand was pushed")
    }

    /// The top `count` operands, the deepest first.
    pub(crate) fn pop_many(&mut self, count: usize) -> Vec<ValueId> {
        self.path.stack.split_off(self.path.stack.len() - count)
    }

    /// Sets the current path aside.
    pub(crate) fn suspend(&mut self) -> Path {
        std::mem::take(&mut self.path)
    }

    /// Sets the current path aside, with a result on top of its stack.
    pub(crate) fn suspend_with(&mut self, result: ValueId) -> Path {
        self.push(result);
        self.suspend()
    }

    /// Splits the current path on a boolean. A side that cannot be taken is `None`.
    pub(crate) fn branch(&mut self, test: ValueId) -> [Option<Path>; 2] {
        let path = self.suspend();
        let known = self.as_boolean(test).inspect(|&truth| self.note_on(&path, Decision::Foresees(truth)));
        match known {
            Some(true) => [Some(path), None],
            Some(false) => [None, Some(path)],
            None => {
                let targets = [self.graph.add_block(), self.graph.add_block()];
                self.graph.branch(path.block, test, targets, self.position);
                self.note_on(&path, Decision::Branches(test));
                [Some(Path { block: targets[0], ..path.clone() }), Some(Path { block: targets[1], ..path })]
            }
        }
    }

    /// Builds a value in one of two ways, as a test decides.
    pub(crate) fn choose(
        &mut self,
        test: ValueId,
        then: impl FnOnce(&mut Self) -> Flow<ValueId>,
        otherwise: impl FnOnce(&mut Self) -> Flow<ValueId>,
    ) -> Flow<ValueId> {
        let [if_true, if_false] = self.branch(test);
        let results = [self.continue_on(if_true, then), self.continue_on(if_false, otherwise)];
        self.join_results(results.into_iter().flatten().collect())
    }

    /// Builds a value on a path, and sets the path aside again with that result.
    pub(crate) fn continue_on(
        &mut self,
        path: Option<Path>,
        build: impl FnOnce(&mut Self) -> Flow<ValueId>,
    ) -> Option<Path> {
        let position = self.position;
        self.path = path?;
        let result = build(self);
        self.position = position;
        Some(self.suspend_with(result.ok()?))
    }

    /// Merges paths into the current one.
    pub(crate) fn join(&mut self, mut paths: Vec<Path>) -> Flow {
        if paths.len() <= 1 {
            self.path = paths.pop().ok_or(Ended)?;
            return Ok(());
        }
        let block = self.graph.add_block();
        paths.iter().for_each(|path| _ = self.graph.goto(path.block, block, self.position));
        let first = &paths[0];
        let variables = (0..first.variables.len())
            .map(|index| self.merge(block, paths.iter().map(|path| path.variables[index])))
            .collect();
        let stack = (0..first.stack.len())
            .map(|index| self.merge(block, paths.iter().map(|path| path.stack[index])))
            .collect();
        let state = first.state.filter(|_| paths.iter().all(|path| path.state == first.state));
        let hints = ShapeHints::common(paths.iter().map(|path| &path.hints), block);
        self.path = Path { block, variables, stack, state, hints };
        self.note(Decision::Joins);
        Ok(())
    }

    /// Merges paths that each have a result on top of their stacks.
    pub(crate) fn join_results(&mut self, paths: Vec<Path>) -> Flow<ValueId> {
        self.join(paths)?;
        Ok(self.pop())
    }

    fn merge(&mut self, block: BlockId, mut inputs: impl Iterator<Item = ValueId> + Clone) -> ValueId {
        let all = inputs.clone();
        let first = inputs.next().expect("there is a path");
        if inputs.all(|input| input == first) {
            return first;
        }
        let inputs: Vec<ValueId> = all.collect();
        inputs.iter().for_each(|&input| self.note_use(input));
        let phi = self.graph.add_phi(block, &inputs, self.position);
        let types = inputs.iter().fold(Types::NONE, |types, &input| types | self.declared_types(input));
        self.known_types.insert(phi, types);
        phi
    }

    /// Starts a loop. What the back edges bring is not known yet, so each variable that it assigns gets a phi.
    pub(crate) fn open_loop(&mut self, assigned: &Variables, header: BailoutId) -> LoopHeader {
        let block = self.graph.add_block();
        self.loop_entries.push(self.graph.goto(self.path.block, block, self.position));
        self.path.block = block;
        let mut phis = Vec::new();
        // Phis are added at the front of their block, and read better in the order of their variables.
        for index in (0..self.path.variables.len()).rev().filter(|&index| assigned.contains(index)) {
            let initial = self.path.variables[index];
            // A variable that is dead here is written before it is read, so no value goes round the loop.
            if self.scope.liveness.is_live(header, index) {
                self.note_use(initial);
                let phi = self.graph.add_phi(block, &[initial], self.position);
                self.path.variables[index] = phi;
                phis.push((index, phi));
            } else {
                self.path.variables[index] = self.undefined();
            }
        }
        self.path.hints.keep_the_settled();
        self.note(Decision::OpensLoop);
        self.simulate(header);
        LoopHeader { block, phis }
    }

    /// Ends the current path with a back edge.
    pub(crate) fn close_loop(&mut self, header: &LoopHeader) {
        let path = self.suspend();
        self.graph.goto(path.block, header.block, self.position);
        for &(index, phi) in &header.phis {
            self.note_use(path.variables[index]);
            self.graph.push_operand(phi, path.variables[index]);
        }
        self.note_on(&path, Decision::ClosesLoop(header.block));
    }

    /// Ends the current path by handing it to baseline code.
    pub(crate) fn deoptimize<T>(&mut self, reason: DeoptReason) -> Flow<T> {
        self.emit(Op::Deoptimize(reason), &[]);
        Err(Ended)
    }
}
