//! That programs run, and agree between tiers, is tested with the engine. These tests need none.

use std::collections::HashSet;

use generator::Program;

#[test]
fn a_seed_names_one_program() {
    assert_eq!(Program::generate(3), Program::generate(3));
    let sources: HashSet<String> = (0..200).map(|seed| Program::generate(seed).to_string()).collect();
    assert_eq!(sources.len(), 200);
    assert!(sources.iter().all(|source| !source.contains(['§', '@'])));
}

#[test]
fn a_few_hundred_programs_use_every_kind_of_construct() {
    let all: String = (0..300).map(|seed| Program::generate(seed).to_string()).collect();
    for construct in [
        ">>>",
        "(-0)",
        "Math.round",
        " of ",
        " in ",
        "switch",
        "continue",
        "catch {",
        ".size =",
        ".map(",
        "let [",
        "let {",
        "Float64Array",
        "valueOf",
        "bomb = ",
        "Point.prototype.step =",
        "use strict",
    ] {
        assert!(all.contains(construct), "no program has {construct}");
    }
}

#[test]
fn shrinking_keeps_the_failure_and_little_else() {
    let fails = |source: &str| source.contains(">>>") && source.contains("new Point");
    let failing = (0..).map(Program::generate).filter(|program| fails(&program.to_string()));
    for program in failing.take(5) {
        let smallest = program.shrink(fails).to_string();
        assert!(fails(&smallest));
        assert!(smallest.len() * 5 < program.to_string().len(), "{smallest}");
    }
}
