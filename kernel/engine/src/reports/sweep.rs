//! `%regalloc --steps`: the log of linear scan, as sentences and as pieces that come and go.

use std::collections::HashMap;

use backend::regalloc::log::{self, Cause, Entry, Hint, Obstacle, Pieces, Reload, Standing};
use backend::regalloc::{Class, Location, Point, Register, Virtual};
use backend::{ListedPiece, Sweep};
use parts::Part;
use report::{Decision, Problem, Regalloc, Scan, ScanPiece, ScanStep, counted};

use super::optimized::piece;
use super::words::list;
use crate::compilation::Compilation;

/// How many registers a sentence on rule 3 goes through.
const MAX_RIVALS: usize = 4;
/// A use that counts as further ahead than this is none.
const NEVER: u64 = u32::MAX as u64 / 2;

impl Compilation {
    pub(super) fn regalloc_steps(&self) -> Result<Regalloc, Problem> {
        let mut regalloc = self.regalloc();
        let Some(input) = &self.listing.scan_input else {
            let name = self.made_by(Part::Allocator).unwrap_or_default();
            return Err(Problem::other(format!(
                "Linear scan did not run for this code: your allocator `{name}` placed its values. Without `--steps`, \
                 `%regalloc` shows those places. `%replace allocator --clear` brings linear scan back."
            )));
        };
        let sweep = input.sweep(&self.graph);
        let indices = self.listing.intervals.iter().map(|interval| interval.id).zip(0..).collect();
        let mut teller = Teller {
            sweep: &sweep,
            regalloc: &regalloc,
            indices,
            scan: Scan::default(),
            open: HashMap::new(),
        };
        let steps = teller.tell();
        (regalloc.scan, regalloc.steps) = (Some(teller.scan), steps);
        Ok(regalloc)
    }
}

/// A piece's start, its end and its standing.
type Stretch = (Point, Point, Standing);

struct Teller<'a> {
    sweep: &'a Sweep,
    regalloc: &'a Regalloc,
    /// Each value's index among the report's intervals.
    indices: HashMap<Virtual, u32>,
    scan: Scan,
    /// The pieces that each value has now, each with its index in `scan`.
    open: HashMap<Virtual, Vec<(Stretch, usize)>>,
}

impl Teller<'_> {
    fn tell(&mut self) -> Vec<Decision> {
        let sweep = self.sweep;
        self.scan.instructions.clone_from(&sweep.instructions);
        self.scan.names = vec![String::new(); self.regalloc.intervals.len()];
        for (value, pieces) in &sweep.log.start {
            self.scan.names[self.indices[value] as usize].clone_from(&sweep.names[*value]);
            self.update(*value, pieces);
        }
        let mut steps = vec![Decision::new(self.opening(), None)];
        self.scan.steps.push(ScanStep::default());
        for entry in &sweep.log.entries {
            let interval = self.indices[&entry.value];
            self.update(entry.value, &entry.pieces);
            self.scan.steps.push(ScanStep { at: Some(entry.now.0), interval: Some(interval) });
            steps.push(Decision::new(
                self.sentence(entry),
                self.regalloc.intervals[interval as usize].position,
            ));
        }
        self.scan.steps.push(ScanStep::default());
        steps.push(Decision::new(self.closing(), None));
        steps
    }

    /// From the coming step on, the value has these pieces.
    fn update(&mut self, value: Virtual, pieces: &Pieces) {
        let (step, interval) = (self.scan.steps.len() as u32, &self.sweep.allocation.intervals[value]);
        let ends = pieces.iter().skip(1).map(|&(start, _)| start).chain([interval.end()]);
        let now: Vec<_> =
            pieces.iter().zip(ends).map(|(&(start, standing), end)| (start, end, standing)).collect();
        let before = self.open.remove(&value).unwrap_or_default();
        // The sweep moves forward, so the early pieces are settled.
        let kept = before.iter().zip(&now).take_while(|((old, _), new)| old == *new).count();
        let mut open = before[..kept].to_vec();
        for &(_, index) in before[kept..].iter().filter(|(old, _)| !now[kept..].contains(old)) {
            self.scan.pieces[index].until_step = Some(step);
        }
        for &new @ (start, end, standing) in &now[kept..] {
            if let Some(&same) = before[kept..].iter().find(|(old, _)| *old == new) {
                open.push(same);
                continue;
            }
            let clipped =
                interval.ranges.iter().map(|range| (range.start.max(start).0, range.end.min(end).0));
            let ranges: Vec<(u32, u32)> = clipped.filter(|(start, end)| start < end).collect();
            let location = match standing {
                Standing::Waiting => None,
                Standing::Register(register) => Some(Location::Register(register)),
                Standing::Memory => interval.spill,
            };
            let place = location
                .map(|location| piece(&ListedPiece { location, ranges: Vec::new(), why: String::new() }));
            open.push((new, self.scan.pieces.len()));
            let interval = self.indices[&value];
            self.scan.pieces.push(ScanPiece { interval, place, ranges, from_step: step, until_step: None });
        }
        self.open.insert(value, open);
    }

    fn name(&self, value: Virtual) -> String {
        format!("`{}`", self.sweep.names[value].replace('`', "'"))
    }

    /// The same, with what it is in the program.
    fn full_name(&self, value: Virtual) -> String {
        let interval = &self.regalloc.intervals[self.indices[&value] as usize];
        match interval.value {
            Some(_) => format!(
                "{} ({})",
                self.name(value),
                interval.label.replace('`', "'").chars().take(30).collect::<String>()
            ),
            None => self.name(value),
        }
    }

    fn opening(&self) -> String {
        let is_first_waiting = |pieces: &Pieces| pieces[0].1 == Standing::Waiting;
        let waiting = self.sweep.log.start.iter().filter(|(_, pieces)| is_first_waiting(pieces)).count();
        let general =
            self.sweep.machine.allocatable.iter().filter(|register| register.class() == Class::General);
        let general: Vec<String> = general.map(Register::to_string).collect();
        let (first, rest) = general.split_at(general.len().min(MAX_RIVALS));
        let order = format!("`{}`{}", first.join(" "), if rest.is_empty() { "" } else { " and so on" });
        let at_home = match self.sweep.log.start.len() - waiting {
            0 => String::new(),
            _ => " Arguments and constants start in memory.".into(),
        };
        format!(
            "There are {}, and {} general registers, which are tried in the order {order}. The scan goes down the code, and \
             places each interval where it starts.{at_home}",
            counted(self.sweep.log.start.len(), "interval"),
            general.len()
        )
    }

    fn closing(&self) -> String {
        let allocation = &self.sweep.allocation;
        let spilled = allocation
            .intervals
            .iter()
            .filter(|interval| matches!(interval.spill, Some(Location::Slot(_))))
            .count();
        let slots = match (spilled, allocation.slot_count as usize) {
            (0, _) => "No value needs a spill slot".into(),
            (values, slots) if values == slots => format!("Each spilled value gets a slot, {slots} in all"),
            (values, slots) => format!(
                "The {values} spilled values share {}, since some never live at once",
                counted(slots, "slot")
            ),
        };
        let moves = match allocation.moves.len() {
            0 => "no move is needed".into(),
            moves => {
                format!("the pieces, phis and fixed operands are joined by {} (`<-`)", counted(moves, "move"))
            }
        };
        format!("Nothing is waiting, so the scan is over. {slots}, and {moves}.")
    }

    fn hint(&self, hint: Hint) -> String {
        match hint {
            Hint::Predecessor => "it arrives in that from the block before".into(),
            Hint::Phi(phi) => format!("it flows into the phi {}, which has that", self.name(phi)),
            Hint::PhiInput(input) => format!("it meets {} at a phi, and that is there", self.name(input)),
            Hint::Input(input) => format!("its input {} is there", self.name(input)),
            Hint::LoopHeader => "it is there at the top of the loop".into(),
            Hint::Fixed(at) => format!("the instruction at {} insists on that", at.own_gap().0),
        }
    }

    /// What becomes of a piece that has been left in memory.
    fn reload(&self, entry: &Entry) -> String {
        match entry.reload {
            None => "No later use needs it in a register.".into(),
            Some((Point(at), reload)) => {
                let place = match reload {
                    Reload::BeforeUse => "just before it is wanted",
                    Reload::BeforeLoop => "before the loop that uses it",
                    Reload::AtJoin => "where a path that made no call arrives",
                };
                format!("It is split again at {at}, {place}, and that piece waits.")
            }
        }
    }

    fn contest(
        &self,
        entry: &Entry,
        obstacles: &[(Register, Obstacle)],
        own: Option<u64>,
        won: Option<Register>,
    ) -> String {
        let ahead = |distance: u64| if distance > NEVER { "never".into() } else { format!("+{distance}") };
        let mut rivals: Vec<(Register, Virtual, u64)> = Vec::new();
        for &(register, obstacle) in obstacles {
            if let Obstacle::WantedIn(holder, distance) = obstacle {
                rivals.push((register, holder, distance));
            }
        }
        rivals.sort_by_key(|&(.., distance)| std::cmp::Reverse(distance));
        let rival = |&(_, holder, distance): &(Register, Virtual, u64)| {
            format!("{} {}", self.name(holder), ahead(distance))
        };
        let mut uses: Vec<String> = rivals.iter().take(MAX_RIVALS).map(rival).collect();
        uses.extend((rivals.len() > MAX_RIVALS).then(|| format!("{} sooner", rivals.len() - MAX_RIVALS)));
        let is_weighted = |value: Virtual| {
            !matches!(self.sweep.allocation.intervals[value].spill, None | Some(Location::Slot(_)))
        };
        let compared = rivals.iter().take(MAX_RIVALS).map(|rival| rival.1).chain(own.map(|_| entry.value));
        let weight = if compared.clone().any(is_weighted) {
            " (an argument's or constant's counts double)"
        } else {
            ""
        };
        let name = self.name(entry.value);
        let own = own.map_or(format!("{name} now"), |distance| format!("{name} {}", ahead(distance)));
        let start = format!("At {}, no register is free for {}.", entry.now.0, self.full_name(entry.value));
        let table = format!("Next uses{weight}: {}.", [uses, vec![own]].concat().join(", "));
        match (won, rivals.iter().find(|rival| Some(rival.0) == won)) {
            (Some(register), Some(&(_, holder, _))) => {
                format!(
                    "{start} {table} Of those that can go, {} is furthest off, so it must give up `{register}`.",
                    self.name(holder)
                )
            }
            (Some(register), None) => {
                format!("{start} But nothing holds `{register}` for as long as it could have that.")
            }
            (None, _) if rivals.is_empty() => {
                format!(
                    "{start} None could be taken and kept until it is used, so it stays in memory. {}",
                    self.reload(entry)
                )
            }
            (None, _) => format!(
                "{start} {table} None is further off than its own, so it stays in memory. {}",
                self.reload(entry)
            ),
        }
    }

    fn sentence(&self, entry: &Entry) -> String {
        let (Point(now), name) = (entry.now, self.name(entry.value));
        let before = entry.pieces.iter().rfind(|(start, _)| *start < entry.now);
        let past = match before {
            Some((_, Standing::Memory)) => ", which has been in memory,".into(),
            Some((_, Standing::Register(register))) => format!(", which has had `{register}`,"),
            _ => String::new(),
        };
        let subject = format!("At {now}, {}{past}", self.full_name(entry.value));
        match entry.decision {
            log::Decision::Hinted { register, hint } => {
                format!("{subject} takes `{register}`, which is free and saves a move: {}.", self.hint(hint))
            }
            log::Decision::Free { register, call, until, next_holder, refused_hint, promised } => {
                let why = match (until, next_holder) {
                    (None, _) => match call {
                        Some(call) => {
                            format!("the first register that is free until the call at {}", call.own_gap().0)
                        }
                        None => "the first register that is free for as long as it needs one".into(),
                    },
                    (Some(Point(until)), Some(holder)) => {
                        format!(
                            "which is free for longest, though only until {} wants it back at {until}",
                            self.name(holder)
                        )
                    }
                    (Some(until), None) => {
                        format!(
                            "which is free for longest, though the instruction at {} insists on it",
                            until.own_gap().0
                        )
                    }
                };
                let passed_over = [
                    refused_hint.map(|hint| format!("`{hint}` would save a move but is not free throughout")),
                    promised.map(|other| format!("`{other}` is kept for a loop's phi")),
                ];
                let passed_over = list(passed_over.into_iter().flatten().collect());
                let passed_over =
                    if passed_over.is_empty() { passed_over } else { format!(" {passed_over}.") };
                format!("{subject} takes `{register}`, {why}.{passed_over}")
            }
            log::Decision::Idle { call } => format!(
                "{subject} takes no register, since the call at {} would destroy it before any use. {}",
                call.own_gap().0,
                self.reload(entry)
            ),
            log::Decision::Contest { ref obstacles, own, won } => self.contest(entry, obstacles, own, won),
            log::Decision::Takes(register) => {
                format!("{name} takes `{register}`, now that nothing is in its way.")
            }
            log::Decision::Split { register, at: Point(at) } => {
                format!(
                    "{name} is split at {at}, where it loses `{register}`. The rest waits, since another may be free by then."
                )
            }
            log::Decision::Spill { register, at, latest, cause } => {
                let why = match cause {
                    Cause::Call => format!("the call at {} destroys every register", latest.own_gap().0),
                    Cause::Shortage => format!("that is wanted by another at {}", latest.0),
                };
                let place = match self.sweep.allocation.intervals[entry.value].spill {
                    Some(Location::Constant(_)) => "to be made afresh",
                    Some(Location::Frame(_)) => "for its place in the frame",
                    _ => "for the stack",
                };
                let early = if at < latest {
                    format!(" It leaves at {}, where the loop starts, to save the back edge a reload.", at.0)
                } else {
                    String::new()
                };
                format!(
                    "{name} is spilled: it leaves `{register}` {place}, since {why}.{early} {}",
                    self.reload(entry)
                )
            }
        }
    }
}
