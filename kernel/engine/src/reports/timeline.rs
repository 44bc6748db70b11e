//! Tiers, deopts and the changes of inline caches, merged in the order in which they happened.

use std::collections::HashMap;

use report::{Moment, MomentKind, Problem, Timeline};
use runtime::{Change, Gc, SharedFunction, describe_value};
use syntax::ast::{FunctionKind, SlotKind};

use crate::Engine;
use crate::journal::Subject;

const MAX_MOMENTS: usize = 600;

/// Each change of a function's inline caches, with its time on the runtime's clock.
fn cache_moments(shared: Gc<SharedFunction>) -> Vec<(u64, Moment)> {
    let Some(ast) = shared.ast() else { return Vec::new() };
    let (mut by_id, mut by_slot) = (HashMap::new(), HashMap::new());
    ast.walk(|node| {
        by_id.insert(node.id(), node.span());
        if let Some(slot) = node.slot().filter(|slot| ast.slot_kinds[slot.0 as usize] != SlotKind::General) {
            by_slot.entry(slot).or_insert(node.span());
        }
    });
    let moment = |change: &runtime::FeedbackChange| {
        let (span, outcome) = match change.change {
            Change::Patched { site, stub } => (by_id.get(&site)?, stub.to_string()),
            Change::Cached { slot, state, cause } => {
                (by_slot.get(&slot)?, format!("{} ({})", state.name(), describe_value(cause)))
            }
        };
        let detail = format!("`{}` → {outcome}", ast.source.slice(*span).lines().next()?);
        Some((
            change.time,
            Moment { function: ast.display_name.clone(), kind: MomentKind::Cache, opt_id: None, detail },
        ))
    };
    shared.history.borrow().iter().filter_map(moment).collect()
}

impl Engine {
    pub(super) fn timeline(&mut self, name: Option<&str>) -> Result<Timeline, Problem> {
        let subject = self.subject(name)?;
        let state = self.state();
        let log = &state.journal.borrow().moments;
        let mut timed: Vec<_> = log.about(subject).cloned().collect();
        let is_users = |shared: &Gc<SharedFunction>| {
            !shared.is_builtin() && shared.ast().is_some_and(|ast| ast.kind != FunctionKind::Script)
        };
        let functions = match subject {
            Subject::Everything => self.current_functions().into_iter().filter(is_users).collect(),
            Subject::Function(shared) => Vec::from_iter(shared),
        };
        timed.extend(functions.into_iter().flat_map(cache_moments));
        timed.sort_by_key(|&(time, _)| time);
        let excess = timed.len().saturating_sub(MAX_MOMENTS);
        let moments = timed.into_iter().skip(excess).map(|(_, moment)| moment).collect();
        Ok(Timeline { moments, dropped: log.dropped + excess as u64 })
    }
}
