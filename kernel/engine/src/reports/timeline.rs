//! Tiers, deopts and the changes of inline caches, merged in the order in which they happened.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use report::{Collection, Lane, Moment, MomentKind, Pause, Problem, Tenure, Timeline};
use syntax::ast::{AstId, Expr, Function, Node, Slot};

use super::{heap, sites};
use crate::Engine;
use crate::history::{Happening, Installed, MAX_MOMENTS, Past};
use crate::lookup::is_nameless;

/// A function's sites, by the two things that a change of feedback may know one by.
struct SiteIndex<'a> {
    ast: &'a Function,
    by_id: HashMap<AstId, &'a Expr>,
    by_slot: HashMap<Slot, &'a Expr>,
}

impl<'a> SiteIndex<'a> {
    fn new(ast: &'a Function) -> SiteIndex<'a> {
        let mut index = SiteIndex { ast, by_id: HashMap::new(), by_slot: HashMap::new() };
        ast.walk(|node| {
            let Node::Expr(expr) = node else { return };
            index.by_id.insert(expr.id, expr);
            // All the reads of one global share a slot.
            for slot in sites::slots(expr) {
                index.by_slot.entry(slot).or_insert(expr);
            }
        });
        index
    }

    fn moment(&self, happening: &Happening) -> Moment {
        let (site, state, outcome) = match happening {
            Happening::Tier { kind, opt_id, detail, .. } => {
                return Moment { kind: *kind, opt_id: *opt_id, detail: detail.clone(), ..Moment::default() };
            }
            Happening::Patched { site, state } => (
                self.by_id.get(site),
                sites::stub_state(*state).word(),
                runtime::stubs::Stub::Operator(*state).to_string(),
            ),
            Happening::Cached { slot, state, cause, miss } => {
                let why = sites::reason(*miss).map_or(String::new(), |why| format!(": {why}"));
                (self.by_slot.get(slot), state.name(), format!("{} ({cause}){why}", state.name()))
            }
        };
        // In a giant function, the runtime does not stop to find out which operator it has patched.
        let label = site.map_or("an operator".into(), |site| sites::label(self.ast, site));
        Moment {
            kind: MomentKind::Cache,
            detail: format!("{label} → {outcome}"),
            site: site.map(|site| site.id.0),
            source: site.map(|site| sites::quote(self.ast, site).to_owned()),
            state: Some(state.into()),
            ..Moment::default()
        }
    }
}

/// Follows one moment's effect on which code is installed.
fn follow(lane: &mut Lane, moment: &Moment, happening: &Happening) {
    let now = Some(moment.number);
    match (moment.kind, moment.opt_id, happening) {
        (MomentKind::Optimize | MomentKind::Osr, Some(opt_id), _) => {
            lane.code.push(Tenure { opt_id, osr: moment.kind == MomentKind::Osr, from: now, until: None })
        }
        (_, _, Happening::Tier { ended: Some(code), .. }) => tenure(lane, *code).until = now,
        _ => {}
    }
}

/// The tenure of some code. If the moments so far have not begun it, it began before them.
fn tenure(lane: &mut Lane, code: Installed) -> &mut Tenure {
    let index = lane.code.iter().position(|known| known.opt_id == code.opt_id).unwrap_or_else(|| {
        lane.code.push(Tenure { opt_id: code.opt_id, osr: code.is_osr, from: None, until: None });
        lane.code.len() - 1
    });
    &mut lane.code[index]
}

/// Gives each lane a label that no other has: its name, then where it is defined, then a number.
fn label_apart(lanes: &mut [Lane], nameless: &[bool]) {
    let mut counts: HashMap<String, u32> = HashMap::new();
    lanes.iter().for_each(|lane| *counts.entry(lane.function.clone()).or_default() += 1);
    let mut places: HashMap<String, u32> = HashMap::new();
    for (lane, &is_nameless) in lanes.iter_mut().zip(nameless) {
        if counts[&lane.function] == 1 && !is_nameless {
            lane.label = lane.function.clone();
            continue;
        }
        let label = format!("{} {}:{}", lane.function, lane.script, lane.line);
        let number = *places.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
        lane.label = if number == 1 { label } else { format!("{label} #{number}") };
    }
}

/// A happening with its number, and the index of its past.
type Numbered<'a> = (u64, usize, &'a Happening);

/// Keeps as many as a timeline lists: the important ones, the first calls of their functions, and then the latest.
fn keep_what_matters(all: &mut Vec<Numbered>) {
    let eventful: HashSet<usize> =
        all.iter().filter(|(.., happening)| happening.is_important()).map(|&(_, past, _)| past).collect();
    all.sort_by_key(|&(number, past, happening)| {
        let is_tier = matches!(happening, Happening::Tier { .. });
        Reverse((happening.is_important() || (is_tier && eventful.contains(&past)), number))
    });
    all.truncate(MAX_MOMENTS);
    all.sort_by_key(|&(number, ..)| number);
}

/// Places each collection after the last of the `listed` moments that came before it.
fn pauses(listed: &[(u64, u64)], collections: &[(u64, Collection)]) -> Vec<Pause> {
    let mut pauses: Vec<Pause> = Vec::new();
    for &(time, Collection { number, trigger, .. }) in collections {
        let earlier = &listed[..listed.partition_point(|&(_, moment)| moment <= time)];
        let after = earlier.last().map_or(0, |&(number, _)| number);
        match pauses.last_mut() {
            Some(last) if (last.after, last.trigger) == (after, trigger) => last.count += 1,
            _ => pauses.push(Pause { after, first: number, count: 1, trigger }),
        }
    }
    pauses
}

fn timeline(pasts: &[&Past], collections: &[(u64, Collection)]) -> Timeline {
    let mut timeline = Timeline::default();
    let mut timed = Vec::new();
    for (index, past) in pasts.iter().enumerate() {
        timeline.totals.add(past.totals);
        timed.extend(past.moments.iter().map(|(time, happening)| (*time, index, happening)));
    }
    timed.sort_by_key(|&(time, ..)| time);
    let first = timeline.totals.events - timed.len() as u64 + 1;
    let mut listed = (first..).zip(&timed).map(|(number, &(_, index, it))| (number, index, it)).collect();
    keep_what_matters(&mut listed);
    let times: Vec<_> =
        listed.iter().map(|&(number, ..)| (number, timed[(number - first) as usize].0)).collect();
    timeline.pauses = pauses(&times, collections);
    timeline.dropped = timeline.totals.events - listed.len() as u64;
    let mut nameless = Vec::new();
    let mut lanes: HashMap<usize, (usize, SiteIndex)> = HashMap::new();
    for (number, index, happening) in listed {
        let ast = pasts[index].ast.as_deref().expect("a past that has moments has its AST");
        let (lane, sites) = lanes.entry(index).or_insert_with(|| {
            nameless.push(is_nameless(ast));
            timeline.lanes.push(Lane {
                function: ast.display_name.clone(),
                script: ast.source.name.clone(),
                line: ast.source.line(ast.span.start),
                redefined: pasts[index].is_redefined,
                ..Lane::default()
            });
            (timeline.lanes.len() - 1, SiteIndex::new(ast))
        });
        let (function, important) = (ast.display_name.clone(), happening.is_important());
        let moment = Moment { function, important, number, lane: *lane as u32, ..sites.moment(happening) };
        follow(&mut timeline.lanes[*lane], &moment, happening);
        timeline.moments.push(moment);
    }
    for (index, (lane, _)) in lanes {
        for &code in &pasts[index].installed {
            tenure(&mut timeline.lanes[lane], code);
        }
    }
    label_apart(&mut timeline.lanes, &nameless);
    timeline
}

impl Engine<'_> {
    /// The session's timeline, or that of one function and of the callbacks in it, which have no name to ask by.
    pub(super) fn timeline(&mut self, name: Option<&str>) -> Result<Timeline, Problem> {
        let target = name.map(|name| self.find_function(name)).transpose()?;
        let state = self.state.clone();
        let pasts = &state.chronicle.borrow().history.pasts;
        // The callbacks of an exercise's check are no part of the program that it looks at.
        let is_judges =
            |ast: &Function| is_nameless(ast) && !ast.source.is_builtin && !self.rt.is_programs(ast);
        let chosen: Vec<&Past> = match target {
            None => pasts.values().filter(|past| !past.ast.as_deref().is_some_and(is_judges)).collect(),
            Some(target) => {
                target.with_callbacks().iter().filter_map(|shared| pasts.get(&shared.id)).collect()
            }
        };
        let collections: Vec<_> = heap::collections(&self.rt).collect();
        let mut timeline = timeline(&chosen, &collections);
        timeline.collections = self.rt.heap.collections();
        if name.is_some() {
            timeline.pauses.retain(|pause| pause.after > 0);
            timeline.collections = timeline.pauses.iter().map(|pause| pause.count).sum();
        }
        Ok(Timeline { function: name.map(Into::into), ..timeline })
    }
}
