//! The steppers of `%regalloc`, `%reloc` and `%heap`, on generated programs: each ends at its finished view.

use std::collections::BTreeSet;

use engine::{Options, RegisterCount, Tiering};
use report::{Decision, Event, Piece, PlaceKind, Regalloc, Reloc, Tier, Which};

use crate::support::{Lab, view, with_options};

/// A function's name, and one of its optimizations.
type Optimization = (String, Which);

/// Runs generated programs, and shows `check` each optimization that they led to.
fn for_generated_code(
    seeds: std::ops::Range<u64>,
    check: fn(&mut Lab, &[Optimization]) -> Vec<Decision>,
) -> String {
    let mut sentences = String::new();
    for seed in seeds {
        let registers = if seed % 2 == 0 { RegisterCount::FEWEST } else { RegisterCount::default() };
        let steps =
            with_options(Options { registers, tiering: Tiering::Stress, ..Options::default() }, move |lab| {
                lab.run(&generator::Program::generate(seed).to_string());
                let optimized = lab.0.take_events().into_iter().filter_map(|event| match event {
                    Event::Optimize { function, opt_id, .. } => Some((function, Which::Id(opt_id))),
                    _ => None,
                });
                // A callback or a script has no name to ask by.
                let mut code: Vec<Optimization> = optimized.collect();
                code.retain(|(function, opt)| {
                    lab.0.view(&report::Request::Inlining { function: function.clone(), opt: *opt }).is_ok()
                });
                check(lab, &code)
            });
        for step in steps {
            assert!(step.text.ends_with('.') && step.text.matches('`').count() % 2 == 0, "{}", step.text);
            sentences += &step.text;
        }
    }
    sentences
}

fn assert_all_are_said(sentences: &str, phrases: &[&str]) {
    let missing: Vec<_> = phrases.iter().filter(|phrase| !sentences.contains(**phrase)).collect();
    assert!(missing.is_empty(), "no step says {missing:?}");
}

#[test]
fn the_scan_ends_with_the_pieces_that_the_code_has() {
    let sentences = for_generated_code(0..4, |lab, code| {
        let mut all = Vec::new();
        for (function, opt) in code.iter().cloned() {
            let finished = view!(lab, Regalloc { function: function.clone(), opt, steps: false });
            let stepped = view!(lab, Regalloc { function, opt, steps: true });
            let scan = stepped.scan.as_ref().unwrap();
            assert_eq!(Regalloc { steps: Vec::new(), scan: None, ..stepped.clone() }, finished);
            assert_eq!(scan.steps.len(), stepped.steps.len());
            assert!(scan.steps.iter().filter_map(|step| step.at).is_sorted());

            let mut last: Vec<Vec<Piece>> = vec![Vec::new(); finished.intervals.len()];
            for piece in scan.pieces.iter().filter(|piece| piece.until_step.is_none()) {
                let place = piece.place.clone().expect("nothing waits at the end");
                last[piece.interval as usize].push(Piece { ranges: piece.ranges.clone(), ..place });
            }
            for (mut pieces, interval) in last.into_iter().zip(&finished.intervals) {
                pieces.sort_by_key(|piece| piece.ranges.first().copied());
                assert_eq!(pieces, interval.pieces, "{}", interval.label);
            }
            // What the stepper lists as active at the scan line never has one register twice.
            for (step, at) in (0..).zip(&scan.steps).filter_map(|(step, state)| Some((step, state.at?))) {
                let present = scan
                    .pieces
                    .iter()
                    .filter(|it| it.from_step <= step && it.until_step.is_none_or(|end| step < end));
                let active =
                    present.filter(|piece| piece.ranges.iter().any(|&(from, to)| from <= at && at < to));
                let mut taken = BTreeSet::new();
                for place in
                    active.filter_map(|piece| piece.place.as_ref()).filter(|it| it.kind == PlaceKind::General)
                {
                    assert!(taken.insert(place.number), "{}", stepped.steps[step as usize].text);
                }
            }
            all.extend(stepped.steps);
        }
        all
    });
    assert_all_are_said(
        &sentences,
        &["saves a move", "the first register", "must give up", "is spilled", "is split at", "the call at"],
    );
}

#[test]
fn the_writer_ends_with_the_stream_that_the_code_has() {
    let sentences = for_generated_code(4..6, |lab, code| {
        let mut all = Vec::new();
        for (function, opt) in code {
            for (opt, tier) in [(*opt, None), (Which::Current, Some(Tier::Baseline))] {
                let mut reloc = |mask: &[&str], steps| {
                    let mask = mask.iter().map(|mode| mode.to_string()).collect();
                    view!(
                        lab,
                        Reloc {
                            function: function.clone(),
                            opt,
                            tier,
                            bytes: false,
                            mask,
                            move_by: None,
                            steps
                        }
                    )
                };
                let (finished, stepped) = (reloc(&[], false), reloc(&[], true));
                assert_eq!(Reloc { steps: Vec::new(), writing: Vec::new(), ..stepped.clone() }, finished);
                let written: String =
                    stepped.writing.iter().map(|it| format!("{}{}", it.jump_hex, it.bytes_hex)).collect();
                assert_eq!(written, finished.bytes_hex);
                let mut pc = 0;
                for (writing, record) in stepped.writing.iter().zip(&finished.records) {
                    pc += writing.pc_delta;
                    assert_eq!((pc, writing.last_pc), (record.pc, record.pc));
                    assert!(!record.is_position || record.data == Some(writing.last_position));
                }
                let masked = reloc(&["POSITION"], true);
                assert_eq!(masked.writing.len(), masked.records.len());
                all.extend(stepped.steps);
            }
        }
        all
    });
    assert_all_are_said(
        &sentences,
        &["one-byte form", "compact form", "is outside −32 to 31", "has no short form", "PC_JUMP"],
    );
}

#[test]
fn marking_ends_with_the_values_that_survive_a_collection() {
    let sentences = for_generated_code(6..9, |lab, _| {
        let stepped = view!(lab, Heap { expression: None, collect: false, steps: true });
        let collected = view!(lab, Heap { expression: None, collect: true, steps: false });
        let last = stepped.progress.last().unwrap();
        let survivors = collected.shapes.iter().map(|shape| shape.live.count).sum::<u64>();
        assert_eq!((last.grey, last.values, collected.dead_bytes), (0, survivors, 0));
        assert_eq!((stepped.live_bytes, stepped.progress.len()), (collected.live_bytes, stepped.steps.len()));
        for node in stepped.nodes.iter().filter(|node| node.grey_at.is_some()) {
            let parent = node.parent.map(|parent| &stepped.nodes[parent as usize]);
            assert!(
                node.grey_at <= node.black_at && parent.is_none_or(|it| it.black_at <= node.grey_at),
                "{node:?}"
            );
        }
        stepped.steps
    });
    assert_all_are_said(
        &sentences,
        &["starts from the globals", "relocation records", "marked already", "stayed white"],
    );
}
