//! What `%bench` counts is repeatable, and a listing says what its counts are of.

use std::cell::RefCell;
use std::rc::Rc;

use report::{Bench, Emit, Tier, Which};

use crate::support::{Lab, manually, view};

const PROGRAM: &str = "
    class Box { constructor(x) { this.x = x; } }
    function square(x) { return x * x; }
    function* two() { with ({}) yield 1; yield 2; }
    function squares(n) { let sum = 0; for (let i = 0; i < n; i++) sum += square(i); return sum; }
    function drain() { return [...two()].length; }";

fn bench(lab: &mut Lab, expression: &str) -> Bench {
    view!(lab, Bench { expression: expression.into() })
}

fn emit(lab: &mut Lab, function: &str, tier: Tier) -> Emit {
    view!(lab, Emit { function: function.into(), opt: Which::Current, tier: Some(tier) })
}

#[test]
fn a_second_bench_counts_the_same_whatever_ran_in_between() {
    manually(|lab| {
        lab.run(PROGRAM);
        for expression in ["squares(100)", "squares(1500)", "new Box(1).x"] {
            let mut counts = |between: &str| {
                lab.run(between);
                let runs = bench(lab, expression).runs.into_iter();
                runs.map(|run| (run.instructions, run.runtime_calls, run.allocations, run.varies))
                    .collect::<Vec<_>>()
            };
            let first = counts("");
            assert!(first.iter().all(|run| !run.3), "{expression}");
            assert_eq!(counts("for (let i = 0; i < 37; i++) square(i)"), first, "{expression}");
        }
    });
}

#[test]
fn counts_that_change_are_not_called_repeatable() {
    manually(|lab| {
        lab.run(PROGRAM);
        lab.run("let n = 0; squares(3000)");
        let report = report::Report::Bench(bench(lab, "squares(1000 + n++)"));
        assert!(!views::text(&report).contains("repeatable"));
    });
}

#[test]
fn only_the_first_evaluation_of_a_bench_prints() {
    manually(|lab| {
        let printed = Rc::new(RefCell::new(String::new()));
        let sink = printed.clone();
        lab.0.set_output(Box::new(move |_, text| sink.borrow_mut().push_str(text)));
        lab.run(PROGRAM);
        lab.run("let calls = 0; function loud(limit) { console.log(++calls); if (calls > limit) throw 0; return squares(1000); }");
        assert!(lab.0.view(&report::Request::Bench { expression: "loud(3)".into() }).is_err());
        assert!(bench(lab, "loud(1e9)").notes.iter().any(|note| note.contains("first evaluation's output")));
        lab.run("console.error('after')");
        assert_eq!(*printed.borrow(), "1\n5\nafter\n");
    });
}

#[test]
fn a_listing_says_what_its_counts_are_of_or_where_they_are() {
    manually(|lab| {
        lab.run(PROGRAM);
        bench(lab, "squares(1000) + drain()");
        let inlined = emit(lab, "square", Tier::Optimized);
        assert!(inlined.instructions.iter().all(|instruction| instruction.executed.is_none()));
        assert!(inlined.code.notes[0].ends_with("`square` is inlined in `squares`: see `%emit squares`."));
        assert_eq!(
            emit(lab, "squares", Tier::Optimized).code.notes,
            ["The counts are of one evaluation by `%bench squares(1000) + drain()`."]
        );
        // A function that has a `with` runs in baseline code in both tiers' evaluations.
        let entries = |lab: &mut Lab, name| {
            let instructions = emit(lab, name, Tier::Baseline).instructions;
            instructions.into_iter().find(|instruction| instruction.text == "push rbp").unwrap().executed
        };
        assert_eq!(entries(lab, "square"), Some(1000));
        let benched = entries(lab, "two");
        for _ in 0..2 {
            view!(lab, Step { expression: "drain()".into(), limit: None });
            assert_eq!((entries(lab, "two"), entries(lab, "square")), (benched, None));
        }
    });
}
