//! Tiers, deopts and the changes of inline caches, merged in the order in which they happened.

use std::collections::HashMap;

use report::{Moment, MomentKind, Problem, Timeline};
use runtime::{Change, Gc, SharedFunction, describe_value};
use syntax::ast::{FunctionKind, SlotKind};

use crate::Engine;

const MAX_MOMENTS: usize = 600;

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
    pub(crate) fn timeline(&mut self, name: Option<&str>) -> Result<Timeline, Problem> {
        let only = name.map(|name| self.find_called_function(name)).transpose()?;
        let state = self.state();
        let log = &state.journal.borrow().moments;
        let mut timed: Vec<_> = log.about(only.map(|shared| shared.id)).cloned().collect();
        let is_users = |shared: &Gc<SharedFunction>| {
            !shared.is_builtin() && shared.ast().is_some_and(|ast| ast.kind != FunctionKind::Script)
        };
        let functions = only.map_or_else(
            || self.current_functions().into_iter().filter(is_users).collect(),
            |shared| vec![shared],
        );
        timed.extend(functions.into_iter().flat_map(cache_moments));
        timed.sort_by_key(|&(time, _)| time);
        let excess = timed.len().saturating_sub(MAX_MOMENTS);
        let moments = timed.into_iter().skip(excess).map(|(_, moment)| moment).collect();
        Ok(Timeline { moments, dropped: log.dropped + excess as u64 })
    }
}
