//! What has happened to each function, for `%timeline`. Old moments are dropped, but they stay counted.
//!
//! Nothing here points into the heap, so history neither keeps a function alive nor depends on whether it is.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use report::{MomentKind, Totals};
use runtime::feedback::{Change, FeedbackChange, IcState, Miss, OperatorState};
use runtime::heap::Gc;
use runtime::objects::{SharedFunction, describe_value};
use syntax::ast::{AstId, Function, Slot};

/// How many moments one function keeps, which is also how many a timeline lists.
pub(crate) const MAX_MOMENTS: usize = 600;
/// At this many in all, the older half goes.
const MAX_MOMENTS_IN_ALL: usize = 20_000;

/// One piece of optimized code that has been installed.
#[derive(Clone, Copy)]
pub(crate) struct Installed {
    pub opt_id: u32,
    pub is_osr: bool,
}

/// What happened at one moment. A site is named only when someone looks, since that takes a walk over the AST.
pub(crate) enum Happening {
    Tier {
        kind: MomentKind,
        opt_id: Option<u32>,
        detail: String,
        /// The code that this took out of use. A deopt takes none if its code had been discarded already.
        ended: Option<Installed>,
    },
    Patched {
        site: AstId,
        state: OperatorState,
    },
    Cached {
        slot: Slot,
        state: IcState,
        cause: String,
        miss: Miss,
    },
}

impl Happening {
    /// Whether it is more than a first call, or a cache learning what it has room for.
    pub fn is_important(&self) -> bool {
        match *self {
            Happening::Tier { kind, .. } => !matches!(kind, MomentKind::Baseline | MomentKind::Wait),
            Happening::Patched { .. } => false,
            Happening::Cached { state, .. } => state == IcState::Megamorphic,
        }
    }
}

/// The past of one function literal. A function that is defined again starts another.
#[derive(Default)]
pub(crate) struct Past {
    /// There as long as any moment is.
    pub ast: Option<Rc<Function>>,
    /// Oldest first, each with its time on the runtime's clock.
    pub moments: VecDeque<(u64, Happening)>,
    pub totals: Totals,
    pub installed: Vec<Installed>,
    pub is_redefined: bool,
}

/// Every function's past, by the function's id.
#[derive(Default)]
pub(crate) struct History {
    pub pasts: BTreeMap<u32, Past>,
    moments_kept: usize,
}

impl History {
    /// Notes a change of tier, or an attempt at one.
    pub fn note_tier(
        &mut self,
        shared: Gc<SharedFunction>,
        time: u64,
        (kind, opt_id): (MomentKind, Option<u32>),
        detail: String,
    ) {
        let past = self.pasts.entry(shared.id).or_default();
        let mut ended = None;
        match (kind, opt_id) {
            (MomentKind::Optimize | MomentKind::Osr, Some(opt_id)) => {
                past.installed.push(Installed { opt_id, is_osr: kind == MomentKind::Osr })
            }
            (MomentKind::Deopt | MomentKind::Discard, Some(opt_id)) => {
                ended = past.installed.extract_if(.., |code| code.opt_id == opt_id).next();
            }
            (MomentKind::Redefine, _) => past.is_redefined = true,
            _ => {}
        }
        self.push(shared, time, kind, Happening::Tier { kind, opt_id, detail, ended });
    }

    pub fn note_feedback(&mut self, shared: Gc<SharedFunction>, step: &FeedbackChange) {
        let happening = match step.change {
            Change::Patched { site, state } => Happening::Patched { site, state },
            Change::Cached { slot, state, cause, miss } => {
                Happening::Cached { slot, state, cause: describe_value(cause), miss }
            }
        };
        self.push(shared, step.time, MomentKind::Cache, happening);
    }

    fn push(&mut self, shared: Gc<SharedFunction>, time: u64, kind: MomentKind, happening: Happening) {
        let past = self.pasts.entry(shared.id).or_default();
        past.ast = shared.ast().cloned();
        past.totals.count(kind);
        if past.moments.len() == MAX_MOMENTS {
            past.moments.pop_front();
        } else {
            self.moments_kept += 1;
        }
        past.moments.push_back((time, happening));
        if self.moments_kept == MAX_MOMENTS_IN_ALL {
            self.drop_older_half();
        }
    }

    fn drop_older_half(&mut self) {
        let moments = self.pasts.values().flat_map(|past| &past.moments);
        let mut times: Vec<u64> = moments.map(|&(time, _)| time).collect();
        let middle = times.len() / 2;
        let oldest_kept = *times.select_nth_unstable(middle).1;
        self.moments_kept -= middle;
        for past in self.pasts.values_mut() {
            past.moments.retain(|&(time, _)| time >= oldest_kept);
            if past.moments.is_empty() {
                (past.ast, past.moments) = Default::default();
            }
        }
    }

    /// Takes back the news that a function was defined again, since that declaration has failed.
    pub fn undo_redefinition(&mut self, function: u32) {
        let Some(past) = self.pasts.get_mut(&function).filter(|past| past.is_redefined) else { return };
        past.is_redefined = false;
        past.totals.events -= 1;
        let before = past.moments.len();
        past.moments.retain(|(_, it)| !matches!(it, Happening::Tier { kind: MomentKind::Redefine, .. }));
        self.moments_kept -= before - past.moments.len();
    }

    /// Forgets the functions with these ids.
    pub fn forget(&mut self, functions: &[u32]) {
        for past in functions.iter().filter_map(|id| self.pasts.remove(id)) {
            self.moments_kept -= past.moments.len();
        }
    }
}
