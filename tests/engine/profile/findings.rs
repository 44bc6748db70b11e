//! Each kind of cliff, planted in a program that has none, is the first finding.

use engine::Tiering;
use report::{Finding, FindingKind, Profile};

use super::{SHOP, assert_adds_up, profile};
use crate::support::{Lab, with_tiering};

/// Profiles the shop's day after `warm_rounds`, and checks that the findings' commands work.
fn day(lab: &mut Lab, cliff: &str, warm_rounds: u32) -> Profile {
    lab.run(SHOP);
    lab.run(cliff);
    lab.run(&format!("day({warm_rounds})"));
    let profile = profile(lab, if warm_rounds == 0 { "day(300)" } else { "day(40)" });
    assert_adds_up(&profile);
    for Finding { command, .. } in &profile.findings {
        let Ok(command::Command::View(request)) = command::parse(command) else { panic!("{command}") };
        lab.0.view(&request).unwrap_or_else(|problem| panic!("{command}: {problem}"));
    }
    profile
}

macro_rules! cliffs {
    ($($file:ident after $warm_rounds:literal: $kind:ident at $source:literal says $words:literal;)*) => {$(
        #[test]
        fn $file() {
            with_tiering(Tiering::Auto, |lab| {
                let findings = day(lab, include_str!(concat!("cliffs/", stringify!($file), ".js")), $warm_rounds).findings;
                let first = findings.first().expect("there is no finding");
                assert_eq!((first.kind, first.source.as_str()), (FindingKind::$kind, $source), "{findings:#?}");
                assert!(first.explanation.contains($words), "{first:#?}");
            });
        }
    )*};
}

cliffs! {
    megamorphic after 2000: Megamorphic at "coupons[i % 5].off" says "`{min,off}`";
    many_targets after 2000: Megamorphic at "rules[i % 3](round)" says "more than one function";
    deopts after 0: Deopts at "a * i" says "not a Smi";
    not_inlined after 2000: NotInlined at "tax(cents)" says "too big";
    boxing after 2000: Boxing at "readings[1 + (i & 1)] = i + 0.25" says "on the heap";
    allocation after 2000: Allocation at "{ item: i, count: round }" says "escaping";
    new_vectors after 2000: Allocation at "new Spot(this.east + by, this.north - by)" says "`this.east = east`";
    given_up after 2000: NeverOptimized at "function weigh(a, b, c, d, e, f, g, h, i, j, k)" says "Optimized too many times";
    dictionary after 2000: Dictionary at "customers[(round * 20 + i) % 200].points" says "deleted";
    sparse after 2000: Dictionary at "byNumber[i * 100000]" says "sparse";
    exceptions after 2000: Exceptions at "throw new RangeError(\"sold out\");" says "handler";
    mixed_operands after 2000: SlowPath at "quantities[i & 3] * 2" says "mixed kinds";
    linear_search after 2000: BuiltIn at "shipped.indexOf(1999 - (round & 7))" says "indexOf";
}

#[test]
fn a_program_without_a_cliff_has_no_finding_cold_or_warm() {
    for warm_rounds in [0, 2000] {
        with_tiering(Tiering::Auto, move |lab| assert_eq!(day(lab, "0", warm_rounds).findings, []));
    }
}

#[test]
fn a_cliff_that_is_seldom_reached_is_no_finding() {
    with_tiering(Tiering::Auto, |lab| {
        let rare = include_str!("cliffs/megamorphic.js").replace("i < 60", "i < (round & 31 ? 0 : 5)");
        assert_eq!(day(lab, &rare, 2000).findings, []);
        assert_eq!(lab.state("planted", "coupons[i % 5].off"), "megamorphic");
    });
}

#[test]
fn an_interpreters_first_finding_is_its_megamorphic_dispatch() {
    with_tiering(Tiering::Auto, |lab| {
        lab.run(include_str!("turtle.js"));
        for _ in ["cold", "warm"] {
            let profile = profile(lab, "draw(5000)");
            let (finding, site) = (&profile.findings[0], &profile.sites[0]);
            assert_eq!((finding.kind, finding.source.as_str()), (FindingKind::Megamorphic, "command.verb"));
            assert_eq!([&site.source, &site.state], ["command.verb", "megamorphic"]);
        }
    });
}

#[test]
fn a_setting_that_holds_the_optimizer_back_is_named() {
    with_tiering(Tiering::Off, |lab| {
        lab.run(SHOP);
        let findings = profile(lab, "day(5)").findings;
        assert_eq!(
            findings.iter().map(|finding| &finding.command).collect::<Vec<_>>(),
            ["%set tiering auto"]
        );
    });
}
