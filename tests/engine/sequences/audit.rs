//! What must hold after every step. The views are set against the events, each other, and the runtime's own state.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use report::{
    CodeStatus, DeoptKind, Emit, Event, GraphForm, Lane, MomentKind, Report, Request, Tier, Timeline, Which,
};
use runtime::feedback::FeedbackChange;
use runtime::heap::{Gc, RootedVec};
use runtime::objects::{Shape, SharedFunction, describe_shape};

use super::steps::{FUNCTIONS, Step};
use crate::support::{Lab, view};

/// Optimization ids, each with whether it is for a loop.
type Installed = BTreeSet<(u32, bool)>;

fn installed(shared: Gc<SharedFunction>) -> Installed {
    let all = shared.optimized().into_iter().chain(shared.osr_code());
    all.map(|code| code.optimized().map(|info| (info.id.get().unwrap(), info.osr_loop.is_some())).unwrap())
        .collect()
}

/// A listing may end its notes with one on its counts, which other views do not have.
fn is_listing_of(emit: &report::Emit, code: &report::Code) -> bool {
    let own = emit.code.notes.strip_prefix(&code.notes[..]);
    own.is_some_and(|own| own.len() <= 1 && own.iter().all(|note| note.contains("counts")))
        && *code == report::Code { notes: code.notes.clone(), ..emit.code.clone() }
}

fn still_drawn<'a>(lanes: impl IntoIterator<Item = &'a Lane>) -> Installed {
    let code = lanes.into_iter().flat_map(|lane| &lane.code);
    code.filter(|code| code.until.is_none()).map(|code| (code.opt_id, code.osr)).collect()
}

/// What the events and the earlier steps say.
#[derive(Default)]
pub struct Audit {
    /// Every function that there has been. They are kept alive, so that their code can be looked at.
    functions: RootedVec<Gc<SharedFunction>>,
    installed: Installed,
    /// By function id, as of the last step.
    owners: HashMap<u32, Installed>,
    optimizations: u64,
    deopts: u64,
    /// By function id, how many deopts its own code has had.
    own_deopts: HashMap<u32, usize>,
    shape_ids: HashMap<String, u32>,
    shape_names: HashMap<u32, String>,
    /// How often each kind of thing has come up, to show that the sequences reach them all.
    pub coverage: BTreeMap<&'static str, u32>,
}

impl Audit {
    fn cover(&mut self, what: &'static str, has_come_up: bool) {
        *self.coverage.entry(what).or_default() += u32::from(has_come_up);
    }

    /// Checks everything, and `subject` closely. Gives the views' text.
    pub fn after(&mut self, lab: &mut Lab, step: &Step, subject: &str) -> String {
        let new: Vec<_> = lab
            .0
            .runtime()
            .shared_functions()
            .into_iter()
            .filter(|it| !self.functions.contains(it))
            .collect();
        self.functions.change(|functions| functions.extend(new));
        self.follow_events(lab, step);
        let timeline = view!(lab, Timeline { function: None });
        self.session(lab, &timeline);
        for function in FUNCTIONS {
            self.history_of(lab, function);
        }
        let mut reports = self.stages(lab, subject);
        self.shapes(lab);
        assert_eq!(
            (lab.events(), &view!(lab, Timeline { function: None })),
            (vec![], &timeline),
            "looking changed something"
        );
        // All but the collections themselves must be the same under any collector.
        reports.push(Report::Timeline(report::Timeline { collections: 0, pauses: Vec::new(), ..timeline }));
        reports.extend(lab.0.view(&Request::Deopts { function: Some(subject.into()), reason: None }));
        reports.iter().map(views::text).collect()
    }

    fn follow_events(&mut self, lab: &mut Lab, step: &Step) {
        for event in lab.0.take_events() {
            match event {
                Event::Optimize { opt_id, osr, inlined, .. } => {
                    assert!(self.installed.insert((opt_id, osr)));
                    self.optimizations += 1;
                    self.cover("OSR", osr);
                    self.cover("inlining", !inlined.is_empty());
                }
                Event::Deopt { opt_id, kind, .. } => {
                    self.installed.retain(|code| code.0 != opt_id);
                    self.deopts += 1;
                    self.cover(kind.word(), true);
                }
                Event::Discard { opt_id, .. } => {
                    assert_eq!(
                        self.installed.extract_if(.., |code| code.0 == opt_id).count(),
                        1,
                        "{event:?}"
                    );
                    self.cover("discard", true);
                }
                Event::Redefine { .. } => self.cover("redefinition", true),
                Event::Bailout { reason, .. } => assert!(!reason.contains("internal error"), "{reason}"),
                Event::Megamorphic { .. } | Event::Exit { .. } => {}
            }
        }
        if let Step::Reset(function) = step {
            // A function that is reset loses its code and its past without an event.
            for shared in self.functions.iter().filter(|shared| !shared.tiering.get().has_run) {
                self.installed = &self.installed - &self.owners.remove(&shared.id).unwrap_or_default();
                self.own_deopts.remove(&shared.id);
            }
            let totals = view!(lab, Timeline { function: None }).totals;
            assert!(totals.optimizations <= self.optimizations && totals.deopts <= self.deopts);
            assert!(function.is_some() || totals.events == 0);
            (self.optimizations, self.deopts) = (totals.optimizations, totals.deopts);
            self.cover("reset", true);
        }
        self.owners = self.functions.iter().map(|&shared| (shared.id, installed(shared))).collect();
        assert_eq!(
            self.installed,
            self.owners.values().flatten().copied().collect(),
            "events against the state"
        );
    }

    fn session(&mut self, lab: &mut Lab, timeline: &Timeline) {
        let Timeline { moments, lanes, totals, dropped, .. } = timeline;
        assert_eq!(
            (totals.optimizations, totals.deopts),
            (self.optimizations, self.deopts),
            "totals against events"
        );
        assert_eq!(dropped + moments.len() as u64, totals.events);
        assert!(moments.is_sorted_by(|one, next| one.number < next.number && next.number <= totals.events));
        assert_eq!(
            lanes.iter().map(|lane| &lane.label).collect::<HashSet<_>>().len(),
            lanes.len(),
            "{lanes:?}"
        );
        assert!(still_drawn(lanes).is_subset(&self.installed));
        let deopts = view!(lab, Deopts { function: None, reason: None });
        if *dropped == 0 && deopts.dropped == 0 {
            assert_eq!(still_drawn(lanes), self.installed, "the timeline against the state");
            let listed = moments
                .iter()
                .filter(|moment| moment.kind == MomentKind::Deopt)
                .filter_map(|moment| moment.opt_id);
            assert!(
                listed.eq(deopts.deopts.iter().map(|deopt| deopt.opt_id)),
                "the timeline against %deopts"
            );
        }
        for deopt in &deopts.deopts {
            self.cover("forced", deopt.forced);
            self.cover("explained", deopt.explanation.is_some() && deopt.kind == DeoptKind::Eager);
            if let (Some(expected), Some(actual)) = (&deopt.expected, &deopt.actual) {
                let is_expected = expected.split(" or ").any(|name| name == actual);
                let is_about_shapes = deopt.reason.contains("map");
                assert!(
                    !is_expected || (!is_about_shapes && deopt.explanation.is_some()),
                    "expected {expected}, got {actual}"
                );
            }
        }
    }

    fn history_of(&mut self, lab: &mut Lab, function: &str) {
        let Some(shared) = lab.0.shared_function(function) else { return };
        let timeline = view!(lab, Timeline { function: Some(function.into()) });
        let lane = timeline.lanes.iter().position(|lane| lane.function == shared.display_name());
        assert_eq!(
            still_drawn(lane.map(|lane| &timeline.lanes[lane])),
            installed(shared),
            "the tier of {function}"
        );
        let own = || timeline.moments.iter().filter(|moment| Some(moment.lane as usize) == lane);

        let own_ids: Vec<u32> = own()
            .filter(|moment| moment.kind == MomentKind::Deopt)
            .filter_map(|moment| moment.opt_id)
            .collect();
        let deopts = view!(lab, Deopts { function: Some(function.into()), reason: None }).deopts;
        assert_eq!(deopts.iter().filter(|deopt| own_ids.contains(&deopt.opt_id)).count(), own_ids.len());
        let before = self.own_deopts.insert(shared.id, own_ids.len()).unwrap_or(0);
        assert!(before <= own_ids.len(), "{function} has lost a deopt");

        if !shared.tiering.get().has_run {
            return assert_eq!(timeline.totals.events, 0, "{function} has not run");
        }
        let sites = lab.feedback(function).sites;
        for site in sites.iter().filter(|_| !shared.is_history_full()) {
            // The reads of one global share a slot, whose changes are listed for the first.
            let sharing = sites.iter().filter(|other| site.slot.is_some() && other.slot == site.slot);
            let listed_as = sharing.map(|other| other.id).min().unwrap_or(site.id);
            let states: Vec<_> = site.history.iter().map(|step| Some(&step.state)).collect();
            let changes = own().filter(|moment| moment.site == Some(listed_as));
            assert_eq!(changes.map(|moment| moment.state.as_ref()).collect::<Vec<_>>(), states, "{site:?}");
            assert_eq!(
                site.history.last().map_or("uninitialized", |step| &step.state),
                site.state,
                "{site:?}"
            );
            assert!(
                site.history.windows(2).all(|pair| {
                    pair[0].state != pair[1].state
                        || pair[1].state == "polymorphic"
                        || pair[1].reason.is_some()
                }),
                "a change with no reason: {site:?}"
            );
            let is_access =
                ["load", "store"].iter().any(|kind| site.kind.trim_start_matches("keyed ") == *kind);
            assert!(!is_access || site.seen.is_empty() == (site.state == "uninitialized"), "{site:?}");
            assert!(
                !is_access || site.seen.iter().collect::<HashSet<_>>().len() == site.seen.len(),
                "{site:?}"
            );
            self.cover("megamorphic", site.state == "megamorphic");
        }
    }

    /// Stages 3 to 5 are all about the same code, which is the code that runs.
    fn stages(&mut self, lab: &mut Lab, name: &str) -> Vec<Report> {
        let (function, opt) = (|| name.to_owned(), Which::Current);
        let Ok(Report::Emit(emit)) = lab.0.view(&Request::Emit { function: function(), opt, tier: None })
        else {
            return Vec::new();
        };
        let shared = lab.0.shared_function(name).unwrap();
        let running = installed(shared).into_iter().max_by_key(|&(id, osr)| (!osr, id));
        assert_eq!(emit.code.opt_id.map(|id| (id, emit.code.osr)), running);
        assert_eq!(
            emit.code.status,
            if running.is_some() { CodeStatus::Installed } else { CodeStatus::Trial }
        );
        decodes(&emit);
        decodes(&view!(lab, Emit { function: function(), opt, tier: Some(Tier::Baseline) }));

        let (after, form) = (Some("all".into()), GraphForm::ControlFlow);
        let graph = view!(lab, Graph { function: function(), opt, after, form, states: false, steps: false });
        assert!(is_listing_of(&emit, &graph.code), "{:?}", emit.code.notes);
        let values: HashMap<_, _> =
            graph.blocks.iter().flat_map(|block| &block.values).map(|value| (value.id, value)).collect();
        for exit in &emit.exits {
            let value = values[&exit.value.unwrap()];
            assert!(exit.kind != DeoptKind::Eager || value.guard, "{exit:?} belongs to {value:?}");
        }
        let reloc = view!(
            lab,
            Reloc {
                function: function(),
                opt,
                tier: None,
                bytes: false,
                mask: vec![],
                move_by: None,
                steps: false
            }
        );
        assert_eq!(reloc.code_size as usize * 2, emit.code_hex.len());
        assert_eq!(
            reloc.records.iter().map(|record| record.bytes.len() * 2).sum::<usize>(),
            reloc.bytes_hex.len()
        );
        let reasons = reloc.records.iter().filter(|record| record.mode == "DEOPT_REASON");
        assert!(reasons.map(|record| record.pc).eq(emit.exits.iter().map(|exit| exit.pc)));

        let mut reports = vec![Report::Feedback(lab.feedback(name)), Report::Graph(graph)];
        if let Ok(Report::Diff(diff)) = lab.0.view(&Request::Diff { function: function(), opt_ids: None }) {
            let last = view!(lab, Emit { function: function(), opt: Which::Last, tier: None });
            decodes(&last);
            // The last optimization is always a side: the old one if it has gone, and then the reader is told why.
            assert!(is_listing_of(&last, &diff.before.code) || is_listing_of(&last, &diff.after.code));
            assert!(last.code.status == CodeStatus::Installed || is_listing_of(&last, &diff.before.code));
            assert!(
                diff.before.code.status == CodeStatus::Installed || !diff.notes.is_empty(),
                "{:?}",
                diff.before.code
            );
            reports.push(Report::Diff(diff));
        }
        reports
    }

    /// Every shape in the trees of those that any object has or any site has met has one name, for ever, to itself.
    fn shapes(&mut self, lab: &mut Lab) {
        let rt = lab.0.runtime();
        let name = rt.name("objects");
        let array = rt.peek_global(name).and_then(|value| value.as_object());
        let objects = array.into_iter().flat_map(|array| {
            array.tagged_elements(0..array.array_length() as usize).unwrap().collect::<Vec<_>>()
        });
        let mut pending: Vec<Gc<Shape>> =
            objects.flat_map(|value| value.as_object().unwrap().chain()).map(|link| link.shape()).collect();
        for shared in self.functions.iter() {
            pending.extend(
                shared
                    .history()
                    .borrow()
                    .iter()
                    .filter_map(FeedbackChange::cause)
                    .filter_map(|cause| cause.as_native()),
            );
        }
        let listed = view!(lab, Shapes { expression: None }).shapes;
        assert_eq!(listed.iter().map(|shape| &shape.name).collect::<HashSet<_>>().len(), listed.len());
        let mut seen = HashSet::new();
        while let Some(shape) = pending.pop() {
            if seen.insert(shape.id) {
                let name = describe_shape(shape);
                assert_eq!(
                    *self.shape_ids.entry(name.clone()).or_insert(shape.id),
                    shape.id,
                    "two shapes are {name}"
                );
                assert_eq!(*self.shape_names.entry(shape.id).or_insert(name.clone()), name);
                pending.extend(shape.children().into_iter().chain(shape.parent.map(|(parent, _)| parent)));
            }
        }
    }
}

/// The instructions cover the code exactly, and whatever points into it points at the start of one.
fn decodes(emit: &Emit) {
    let mut pc = 0;
    for instruction in &emit.instructions {
        assert!(instruction.pc == pc && !instruction.text.contains("(bad)"), "{instruction:?}");
        pc += instruction.parts.iter().map(|&(_, length)| u32::from(length)).sum::<u32>();
    }
    assert_eq!(pc as usize * 2, emit.code_hex.len());
    let starts: HashSet<u32> = emit.instructions.iter().map(|instruction| instruction.pc).collect();
    let targets = emit.instructions.iter().filter_map(|instruction| instruction.target);
    for target in targets.chain(emit.exits.iter().map(|exit| exit.pc)) {
        assert!(starts.contains(&target) || target == pc, "nothing starts at {target}");
    }
}
