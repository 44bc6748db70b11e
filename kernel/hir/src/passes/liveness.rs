//! Environment liveness.
//!
//! The builder lists every variable in every frame state, and whatever a state lists must be kept in a register
//! or on the stack. But a variable that baseline code will overwrite, or never look at again, need not be
//! rebuilt at all.
//!
//! The graph cannot tell which those are, because it lacks the code that has never run and the `catch` blocks,
//! and a deopt leads exactly there. So the builder asks the AST, and marks the slots that this pass drops.

use crate::Graph;

pub fn run(graph: &mut Graph) {
    for value in graph.values() {
        match graph.drop_unread_slots(value) {
            0 => {}
            1 => graph.note(value, "baseline code never reads one of its variables again"),
            _ => graph.note(value, "baseline code never reads several of its variables again"),
        }
    }
}
