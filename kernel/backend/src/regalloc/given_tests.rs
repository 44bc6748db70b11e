//! Random programs with places that the sweep did not choose.

use std::collections::HashSet;

use oxc_index::IndexVec;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::tests::{machine, random_program};
use super::{Piece, Point, Program, Range, Unplaced, Virtual, allocate, check};

/// Cuts each interval at random, and gives about `share` in 8 of the pieces any register that the rules allow.
fn random_places(
    program: &Program,
    unplaced: &Unplaced,
    seed: u64,
    share: u32,
) -> IndexVec<Virtual, Vec<Piece>> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat());
    let points = |ranges: &[Range]| ranges.iter().flat_map(|it| it.start.0..it.end.0).collect::<Vec<u32>>();
    let (registers, mut taken) = (machine().allocatable, HashSet::new());
    for &register in &registers {
        let unusable = [points(unplaced.calls()), points(unplaced.reserved(register))].concat();
        taken.extend(unusable.into_iter().map(|point| (register, point)));
    }
    let place = |(value, interval): (Virtual, &super::Interval)| {
        let (live, mut pieces) = (points(&interval.ranges), Vec::new());
        let mut rest = &live[..];
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(rest.len().min(1 + random.next_u32() as usize % 40));
            let may_enter = pieces.is_empty() || piece[0] % 4 == 0;
            let register = registers.iter().cycle().skip(random.next_u32() as usize % registers.len());
            let register = register.take(registers.len()).copied().find(|&register| {
                register.class() == program.virtuals[value].class
                    && piece.iter().all(|&point| !taken.contains(&(register, point)))
            });
            let register = register.filter(|_| may_enter && random.next_u32() % 8 < share);
            taken.extend(
                register.iter().flat_map(|&register| piece.iter().map(move |&point| (register, point))),
            );
            pieces.push(Piece { start: Point(piece[0]), register });
            rest = later;
        }
        pieces
    };
    unplaced.intervals().iter_enumerated().map(place).collect()
}

#[test]
fn any_places_that_keep_the_rules_are_carried_out() {
    let count = std::env::var("CUTAWAY_ALLOCATIONS").map_or(300, |count| count.parse().unwrap());
    for seed in 0..count {
        let (program, mut machine) = (random_program(seed), machine());
        let given =
            random_places(&program, &Unplaced::new(&program, &machine), seed, [0, 4, 8][seed as usize % 3]);
        // The engine's own reloads take the first register that will do.
        machine.allocatable.rotate_left(seed as usize % 5);
        let allocation = Unplaced::new(&program, &machine).place(&given);
        let allocation = allocation.unwrap_or_else(|breach| panic!("seed {seed}: {breach:?}"));
        check(&program, &machine, &allocation).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

#[test]
fn the_sweeps_own_answer_is_one_that_a_student_could_give() {
    for seed in 0..100 {
        let (program, machine) = (random_program(seed), machine());
        let own = allocate(&program, &machine);
        let pieces = own.intervals.iter().map(|interval| interval.pieces.to_vec()).collect();
        let given = Unplaced::new(&program, &machine).place(&pieces);
        let given = given.unwrap_or_else(|breach| panic!("seed {seed}: {breach:?}"));
        assert_eq!(given.locations, own.locations, "seed {seed}");
    }
}
