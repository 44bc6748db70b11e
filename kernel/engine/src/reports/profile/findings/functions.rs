//! Findings about a whole function: one that keeps losing its optimized code, or never gets any.

use std::cmp::Reverse;
use std::collections::HashSet;

use report::{Counts, DeoptKind, Finding, FindingKind, MomentKind, thousands};
use syntax::ast::{Obstacle, Span};

use super::super::ledger::{Account, Ledger, REPEATED_FAILURES};
use super::words::{list, quoted};
use super::{LEAST_COST, MAX_FINDINGS, Words, finding};
use crate::chronicle::Subject;
use crate::history::Happening;
use crate::{Engine, Tiering};

/// The percentage of the cost from which a function is a suspect.
const LEAST_SHARE: u64 = 5;
/// Reaching code that had never run is less of a failure.
const REPEATED_LOSSES: usize = 5;
const MAX_REASONS: usize = 3;

/// Why one piece of optimized code was thrown away.
struct Loss {
    reason: String,
    /// None if something that it assumed had changed while it was not running.
    deopt: Option<DeoptKind>,
    /// The guard that failed, if that is in the function itself.
    guard: Option<Span>,
}

/// `claimed` has the places that other findings count, by function and position.
pub fn find(engine: &mut Engine, ledger: &Ledger, claimed: &HashSet<(u32, u32)>) -> Vec<Finding> {
    let unclaimed = |account: &Account| -> Counts {
        let places =
            account.places.values().filter(|it| !claimed.contains(&(account.function.id, it.position)));
        places.map(|place| place.in_baseline).chain([account.wasted()]).sum()
    };
    let own = ledger.accounts.iter().filter(|account| !account.function.is_builtin());
    let mut suspects: Vec<(&Account, Counts)> = own.map(|account| (account, unclaimed(account))).collect();
    suspects.retain(|(_, counts)| counts.cost >= LEAST_COST && ledger.reaches(counts.cost, LEAST_SHARE));
    suspects.sort_by_key(|(_, counts)| Reverse(counts.cost));

    let mut findings: Vec<Finding> = Vec::new();
    for (account, counts) in suspects {
        let described =
            repeated_deopts(engine, account).or_else(|| Some((never_optimized(engine, account)?, None)));
        let Some((words, guard)) = described else { continue };
        // A setting that holds every function back is told of once.
        if findings.len() < MAX_FINDINGS && findings.iter().all(|earlier| earlier.command != words.command) {
            findings.push(finding(account, guard.unwrap_or_else(|| heading(account)), words, counts));
        }
    }
    findings
}

/// A function's text up to its body.
fn heading(account: &Account) -> Span {
    let span = account.ast().span;
    let text = account.ast().source.slice(span);
    Span { end: span.start + text.find(" {").unwrap_or(text.len()) as u32, ..span }
}

fn losses(engine: &Engine, account: &Account) -> Vec<Loss> {
    let (state, start) = (engine.state.clone(), account.ast().span.start);
    let chronicle = state.chronicle.borrow();
    let loss = |code: &runtime::heap::Gc<runtime::code::Code>| {
        let info = code.optimized()?;
        if let Some(why) = &*info.invalidation.borrow() {
            return Some(Loss { reason: why.change.clone(), deopt: None, guard: None });
        }
        let mut deopts = chronicle.deopts.about(Subject::Function(Some(account.function)));
        let Some(deopt) = deopts.find(|deopt| Some(deopt.opt_id) == info.id.get()) else {
            let reason = "a deopt that is no longer listed".into();
            return (chronicle.deopts.dropped > 0).then_some(Loss { reason, deopt: None, guard: None });
        };
        // Code for a loop is compiled before what follows the loop has run, so that is how it usually ends.
        if deopt.kind == DeoptKind::Soft && info.osr_loop.is_some() {
            return None;
        }
        let own = deopt.position.filter(|position| position.inlining_id == 0);
        let guard = own.and_then(|position| deopt.sources.first()?.span_at(position.offset));
        Some(Loss {
            reason: if deopt.forced {
                "a guard that was made to fail".into()
            } else {
                format!("“{}”", deopt.reason)
            },
            deopt: Some(deopt.kind),
            guard: guard.map(|span| Span { start: start + span.start, end: start + span.end }),
        })
    };
    account.discarded.iter().filter_map(loss).collect()
}

/// The words, and the guard that failed most often.
fn repeated_deopts(engine: &mut Engine, account: &Account) -> Option<(Words, Option<Span>)> {
    let losses = losses(engine, account);
    let failures = losses.iter().filter(|loss| loss.deopt != Some(DeoptKind::Soft)).count();
    if failures < REPEATED_FAILURES && losses.len() < REPEATED_LOSSES {
        return None;
    }
    let mut reasons: Vec<(&str, usize)> = Vec::new();
    for loss in &losses {
        match reasons.iter_mut().find(|(reason, _)| *reason == loss.reason) {
            Some((_, count)) => *count += 1,
            None => reasons.push((&loss.reason, 1)),
        }
    }
    reasons.sort_by_key(|&(_, count)| Reverse(count));
    let reasons = reasons.iter().map(|&(reason, count)| match count {
        1 => reason.to_owned(),
        _ => format!("{reason} ({count} times)"),
    });
    let ending = match account.function.tiering.get().is_disabled {
        true => "The optimizer has now given up on it.",
        false => "Let it meet every kind of value early, or only one kind.",
    };
    let view = if losses.iter().any(|loss| loss.deopt.is_some()) { "deopts" } else { "timeline" };
    let words = Words {
        kind: FindingKind::Deopts,
        title: format!("{} lost its optimized code {} times.", quoted(&account.label), losses.len()),
        explanation: format!(
            "Why: {}. Each time it goes back to baseline code, and has to be compiled again. {ending}",
            list(reasons.collect(), MAX_REASONS)
        ),
        command: format!("%{view} {}", engine.command_name(account.function)),
    };
    let guards = || losses.iter().filter_map(|loss| loss.guard);
    Some((words, guards().min_by_key(|&guard| Reverse(guards().filter(|&other| other == guard).count()))))
}

/// Why the optimizer last gave up on a function, if that is still in its history.
fn bailout(engine: &Engine, account: &Account) -> Option<String> {
    let state = engine.state.clone();
    let chronicle = state.chronicle.borrow();
    chronicle.history.pasts.get(&account.function.id)?.moments.iter().rev().find_map(|(_, moment)| {
        match moment {
            Happening::Tier { kind: MomentKind::Bailout, detail, .. } => Some(detail.clone()),
            _ => None,
        }
    })
}

/// None if nothing stands in the function's way, and it has only been warming up.
fn never_optimized(engine: &mut Engine, account: &Account) -> Option<Words> {
    let (tiering, setting) = (account.function.tiering.get(), engine.options().tiering);
    let is_held_back =
        matches!(setting, Tiering::Off | Tiering::Manual) && account.function.optimized().is_none();
    let baseline = account.counts.instructions - account.optimized - account.inlined;
    // The optimizer may give up on one loop alone.
    let is_refused = tiering.is_disabled
        || (2 * baseline > account.counts.instructions && bailout(engine, account).is_some());
    if !is_refused && !is_held_back {
        return None;
    }
    let name = engine.command_name(account.function);
    let gave_up =
        || bailout(engine, account).map_or("gave up on it".into(), |why| format!("gave up: “{why}”"));
    let (why, command) = match setting {
        _ if is_refused && let Some(obstacle) = account.ast().obstacle => {
            let advice = match obstacle {
                Obstacle::Eval => "Move the `eval` into a function of its own, or use `new Function`.",
                Obstacle::With => "Write `object.name` in place of the `with`.",
            };
            (format!("The optimizer {}. {advice}", gave_up()), format!("%timeline {name}"))
        }
        _ if tiering.is_disabled && tiering.eager_deopts > 1 => (
            format!(
                "Its optimized code had failed {} times, and the optimizer {}.",
                tiering.eager_deopts,
                gave_up()
            ),
            format!("%deopts {name}"),
        ),
        _ if is_refused => (format!("The optimizer {}.", gave_up()), format!("%timeline {name}")),
        Tiering::Off => {
            ("The optimizer is switched off, for every function.".into(), "%set tiering auto".into())
        }
        _ => {
            ("Tiering is manual, so nothing is optimized until you ask.".into(), format!("%optimize {name}"))
        }
    };
    let baseline = thousands(baseline);
    Some(Words {
        kind: FindingKind::NeverOptimized,
        title: format!("{} is hot, but is not optimized.", quoted(&account.label)),
        explanation: format!("It ran {baseline} instructions of baseline code. {why}"),
        command,
    })
}
