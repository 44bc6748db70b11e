//! Frame states: writing down what baseline code's frame would hold, so that it can take over.
//!
//! A guard resumes at the latest `Simulate` and baseline code redoes the work since, so a new one is due only
//! after something that must not be done twice, or where paths with different states meet.

use hir::{BaselineFrame, Op, ValueId};
use syntax::ast::{AstId, BailoutId, Moment};

use crate::Builder;
use crate::log::Decision;

/// Up to this many variables, a state lists the dead ones too and leaves them to the `liveness` pass. Beyond
/// it they are left out at once, or the graph would grow with the square of the function's size.
const SMALL_FRAME: usize = 24;

pub(crate) fn before(node: AstId) -> BailoutId {
    BailoutId { node, moment: Moment::Before }
}

pub(crate) fn after(node: AstId) -> BailoutId {
    BailoutId { node, moment: Moment::After }
}

impl Builder<'_> {
    /// Adds a `Simulate` if one is due.
    pub(crate) fn settle(&mut self, point: BailoutId) {
        if self.path.state.is_none() {
            self.simulate(point);
        }
    }

    /// The same, at a point where an expression has just given `result`.
    pub(crate) fn settle_with(&mut self, point: BailoutId, result: ValueId) {
        self.push(result);
        self.settle(point);
        self.pop();
    }

    /// Adds a `Simulate` of the path's variables and operands. Guards from here on resume at `point` with those.
    pub(crate) fn simulate(&mut self, point: BailoutId) {
        let (frame, is_read) = self.describe_frame(point);
        self.state_slots += frame.slots().flatten().count();
        let (block, caller) = (self.path.block, self.scope.caller_state);
        let is_read = |index: usize| is_read[index];
        let state = self.graph.append_simulate(block, caller, &frame, is_read, self.position);
        self.path.state = Some(state);
        self.note(Decision::Simulates(state));
    }

    /// Records this frame as it waits at `point` for an inlined call to return.
    pub(crate) fn enter_inlined(&mut self, point: BailoutId) -> ValueId {
        let (frame, is_read) = self.describe_frame(point);
        let (block, caller) = (self.path.block, self.scope.caller_state);
        self.graph.append_enter_inlined(block, caller, &frame, |index| is_read[index], self.position)
    }

    /// Emits something that may run JavaScript, followed by the state at its return to `point`.
    pub(crate) fn call(&mut self, op: Op, operands: &[ValueId], point: BailoutId) -> ValueId {
        let result = self.emit(op, operands);
        self.settle_with(point, result);
        result
    }

    /// The frame, and which of its arguments and locals may still be read.
    fn describe_frame(&self, point: BailoutId) -> (BaselineFrame, Vec<bool>) {
        let scope = &self.scope;
        let is_inlined = scope.caller_state.is_some();
        let parameter_count = scope.ast.parameters.len();
        let (parameters, locals) = self.path.variables.split_at(parameter_count);
        let is_live = |index| scope.liveness.is_live(point, index);
        let mut is_read = Vec::with_capacity(self.path.variables.len());

        // The machine frame still has the outermost function's arguments, so only changed ones are listed.
        let mut arguments = Vec::new();
        for (index, &value) in parameters.iter().enumerate() {
            arguments.push((is_inlined || value != scope.arguments[index]).then_some(value));
            is_read.push(scope.reads_arguments || is_live(index));
        }
        for &extra in scope.arguments.iter().skip(parameter_count) {
            arguments.push(Some(extra));
            is_read.push(scope.reads_arguments);
        }
        let lists_the_dead = self.path.variables.len() <= SMALL_FRAME;
        let locals =
            locals.iter().zip(&scope.ast.locals).zip(parameter_count..).map(|((&value, local), index)| {
                is_read.push(is_live(index));
                (is_live(index) || (lists_the_dead && !local.is_temporary)).then_some(value)
            });

        let frame = BaselineFrame {
            inlining_id: scope.inlining_id,
            bailout: point,
            argument_count: scope.argument_count as u32,
            function: scope.closure.filter(|_| is_inlined),
            receiver: scope.receiver.filter(|_| is_inlined),
            arguments,
            locals: locals.collect(),
            operands: self.path.stack.iter().copied().map(Some).collect(),
        };
        (frame, is_read)
    }
}
