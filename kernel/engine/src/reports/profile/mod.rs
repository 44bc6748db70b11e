//! `%profile`: evaluates an expression once on the simulator, and says where its cost went.
//!
//! The runtime's profiler counts. Here the counts are priced (`prices`), gathered by place in the source (`ledger`),
//! and then read three ways: as `tables`, as a `flame` graph, and for `findings`.

mod findings;
mod flame;
mod ledger;
mod prices;
mod tables;

pub(crate) use prices::COMPILED_BYTE;

use report::{Problem, Profile, percent, thousands};
use runtime::execution::{Progress, Recording};
use runtime::heap::{Gc, Rooted};
use runtime::objects::SharedFunction;

use super::help;
use crate::Engine;
use ledger::Ledger;

/// From this percentage of the cost on, a note says that the run was mostly warming up, or mostly in Rust.
const NOTEWORTHY: u64 = 40;

/// What the engine keeps between profiles.
#[derive(Default)]
pub(crate) struct Profiling {
    progress: Option<Progress>,
    /// The nameless functions that the latest findings' commands ask for by number. Nothing else may hold them.
    numbered: Rooted<Vec<Gc<SharedFunction>>>,
}

impl Engine<'_> {
    /// Who is told, every few million instructions, how many a profile has counted so far.
    pub fn set_progress(&mut self, progress: Progress) {
        self.state.profiling.borrow_mut().progress = Some(progress);
    }

    /// Profiles one evaluation. An interrupted one gives the profile of what ran.
    pub(super) fn profile(&mut self, expression: &str) -> Result<Profile, Problem> {
        let progress = self.state.profiling.borrow().progress.clone();
        let function = self.prepare_expression(expression)?;
        let (outcome, recording) = self.counting(format!("%profile {expression}"), |engine| {
            engine.simulated(|engine| {
                engine.rt.start_profile(function.shared(), progress);
                let outcome = engine.call_script(function);
                (outcome, engine.rt.finish_profile().expect("it was started above"))
            })
        })?;
        let result = match outcome {
            Ok(value) => Some(builtins::inspect(&mut self.rt, value)),
            Err(error) if error.interrupted => None,
            Err(error) => return Err(error.into()),
        };
        let mut profile = self.undisturbed(|engine| engine.read_recording(&recording));
        if result.is_none() {
            profile.notes.insert(
                0,
                "The expression was interrupted. This is the profile of what ran until then.".into(),
            );
        }
        Ok(Profile { expression: expression.into(), result, ..profile })
    }

    fn read_recording(&mut self, recording: &Recording) -> Profile {
        self.state.profiling.borrow_mut().numbered = Rooted::default();
        let ledger = Ledger::new(recording);
        let (calls, call_notes) = flame::boxes(&recording.tree, &ledger);
        let sites = tables::sites(self, &ledger);
        let mut glossary = help::glossary(sites.iter().flat_map(|site| [site.state.as_str(), &site.kind]));
        glossary.insert("cost".into(), prices::help());
        let mut profile = Profile {
            total: ledger.total,
            findings: findings::find(self, &ledger),
            functions: tables::functions(&ledger),
            sites,
            runtime: tables::runtime(&ledger),
            calls,
            call_notes,
            glossary,
            ..Profile::default()
        };
        profile.notes.extend(warm_up_note(&ledger));
        profile.notes.extend(rust_note(&ledger, &profile));
        profile
    }
}

/// Says so if much of the cost is of baseline code that has been replaced since.
fn warm_up_note(ledger: &Ledger) -> Option<String> {
    let warmed = ledger.accounts.iter().filter(|it| it.optimized + it.inlined > 0 && it.discarded.len() <= 1);
    let cost = warmed.flat_map(|account| account.places.values()).map(|place| place.in_baseline.cost).sum();
    ledger.reaches(cost, NOTEWORTHY).then(|| {
        format!(
            "{} of the cost is the baseline code of functions that ran optimized too. Profile it again to see it warm.",
            percent(cost, ledger.total.cost)
        )
    })
}

/// Says so if much of the cost is an estimate.
fn rust_note(ledger: &Ledger, profile: &Profile) -> Option<String> {
    let (cost, first) = (profile.runtime.iter().map(|work| work.counts.cost).sum(), profile.runtime.first()?);
    ledger.reaches(cost, NOTEWORTHY).then(|| {
        format!(
            "{} of the cost is an estimate of work in Rust, led by `{}` ({} of the {} runtime calls).",
            percent(cost, ledger.total.cost),
            first.name,
            thousands(first.counts.runtime_calls),
            thousands(ledger.total.runtime_calls),
        )
    })
}
