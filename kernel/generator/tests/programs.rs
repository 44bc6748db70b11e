//! That programs run, and agree between tiers, is tested with the engine. These tests need none.

use std::collections::HashSet;

use generator::{Edition, Pattern, Program};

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
        "Math.log",
        "JSON.stringify",
        ".replace(/",
        "Array.of(",
        "new Proxy(",
        "BigInt.asIntN",
        ".resize(",
        "lazily([",
        "(a / 2)",
        "eval(textOf",
        "eval(yield)",
        "with (scope",
        "Symbol.unscopables",
        "(yield* upTo",
        "(await later",
        "for await",
        "(yield* slowly",
    ] {
        assert!(all.contains(construct), "no program has {construct}");
    }
}

#[test]
fn a_thousand_patterns_use_every_kind_of_construct() {
    assert_eq!(Pattern::generate(3), Pattern::generate(3));
    let patterns: Vec<Pattern> = (0..1000).map(Pattern::generate).collect();
    let of_edition =
        |edition| patterns.iter().filter(|it| it.edition() == edition).map(Pattern::trial).collect();
    let [old, sets, modern]: [String; 3] =
        [Edition::Es2022, Edition::Es2024, Edition::Es2025].map(of_edition);
    for construct in ["(?<=", "(?!", r"\k<g", r"\P{", "+?", "{1,3}", r"\u{d83d}", r"\u{17f}"] {
        assert!(old.is_ascii() && old.contains(construct), "no pattern has {construct}");
    }
    assert!(sets.contains("&&") && sets.contains(r"\q{"));
    assert!(modern.contains("(?s:") && !old.contains("(?s:") && !sets.contains("(?s:"));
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
