//! Unused values: a first round of dead code elimination.
//!
//! The builder adds a frame state after every side effect, and by now many of the guards that might have resumed
//! there are gone. A state that stays keeps its values exact, so the needless ones must go before `truncation`
//! asks who can see an overflow. The passes after that drop more checks, and `dead-code` clears up behind them.

use crate::Graph;
use crate::passes::dead_code;

pub fn run(graph: &mut Graph) {
    dead_code::run(graph);
}
