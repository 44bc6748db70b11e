//! What-ifs change the code that runs, never its answers, and can be undone.

use crate::support::{Lab, manually, view};

#[test]
fn a_false_assumption_deoptimizes_once() {
    manually(|lab| {
        lab.run("function add(a, b) { return a + b; } add(0.5, 1.25)");
        lab.0.assume("add", "\"a + b\"", "smi").unwrap();
        assert!(lab.optimize("add").contains("`a + b` is assumed to see `smi`"));
        assert_eq!(lab.run("add(0.5, 1.25)"), "1.75");
        assert_eq!(lab.deopts(), ["eager not a Smi in add"]);
        lab.optimize("add");
        assert_eq!((lab.run("add(0.5, 1.25)"), lab.deopts()), ("1.75".into(), vec![]));
    });
}

#[test]
fn an_assumed_shape_is_checked_and_can_be_cleared() {
    for (clears, deopts) in [(false, vec!["eager wrong map in f"]), (true, vec![])] {
        manually(move |lab| {
            lab.run("function f(o) { return o.x + o.x; } f({x: 1}); f({x: 1})");
            assert!(lab.0.assume("f", "\"o.x\"", "any").unwrap_err().to_string().contains("2 site(s)"));
            lab.0.assume("f", "\"o.x\"@1", "shape({y: 0, x: 0})").unwrap();
            lab.0.assume("f", "\"o.x\"@2", "shape({y: 0, x: 0})").unwrap();
            lab.optimize("f");
            if clears {
                lab.0.clear_assumptions("f").unwrap();
            }
            assert_eq!(lab.run("f({x: 4})"), "8");
            assert_eq!(lab.deopts(), deopts);
        });
    }
}

#[test]
fn a_disabled_pass_changes_the_code() {
    manually(|lab| {
        lab.run("function f(a, b) { return (a * b + 1) ^ (a * b + 2); } f(2, 3)");
        let size = |lab: &mut Lab| {
            lab.optimize("f");
            assert_eq!(lab.run("f(4, 5)"), "3");
            lab.0.shared_function("f").unwrap().optimized().unwrap().size
        };
        let usual = size(lab);
        assert!(lab.0.disable_pass("gvn").unwrap().contains("discarded"));
        assert!(size(lab) > usual);
        lab.0.reset_pipeline().unwrap();
        lab.0.insert_pass("gvn", "licm").unwrap();
        assert_eq!(size(lab), usual);
        assert!(lab.0.disable_pass("changes").is_err());
    });
}

#[test]
fn a_reset_reaches_callees_and_no_further() {
    manually(|lab| {
        lab.run("function inner(a) { return a * 2; } function outer(a) { return inner(a); } function apart(a) { return a * 2; }");
        lab.run("outer(0.25); apart(0.25)");
        lab.0.reset(Some("outer")).unwrap();
        assert!(lab.0.optimize("inner").unwrap_err().to_string().contains("call it first"));
        lab.run("outer(1); apart(1)");
        assert_eq!([lab.state("inner", "a * 2"), lab.state("apart", "a * 2")], ["smi", "number"]);
    });
}

const CALLER: &str = "function callee(o) { return o.x; } function caller(o, n) { return callee(o) + n; }
                      for (let i = 0; i < 3; i++) caller({ x: 1 }, 1);";

#[test]
fn resetting_a_callee_leaves_its_callers_past() {
    manually(|lab| {
        lab.run(CALLER);
        lab.optimize("caller");
        lab.run("caller({ y: 1, x: 2 }, 1)");
        lab.0.reset(Some("callee")).unwrap();
        let counts = [None, Some("caller"), Some("callee")].map(|function| {
            view!(lab, Deopts { function: function.map(Into::into), reason: None }).deopts.len()
        });
        assert_eq!(counts, [1, 1, 0]);
    });
}

#[test]
fn a_reset_does_not_reach_anothers_callback_through_the_library() {
    manually(|lab| {
        lab.run("function mine(a) { return a * 2; } function theirs(a) { return a * 2; } function f(xs) { xs.forEach(mine); }");
        lab.run("f([0.25]); [0.25].forEach(theirs)");
        lab.0.reset(Some("f")).unwrap();
        lab.run("mine(1); theirs(1)");
        assert_eq!([lab.state("mine", "a * 2"), lab.state("theirs", "a * 2")], ["smi", "number"]);
    });
}

#[test]
fn clearing_assumptions_discards_only_the_code_that_they_went_into() {
    for (function, site, is_kept) in [("caller", "\"callee(o) + n\"", true), ("callee", "\"o.x\"", false)] {
        manually(move |lab| {
            lab.run(CALLER);
            lab.0.assume(function, site, "any").unwrap();
            lab.optimize("caller");
            lab.0.clear_assumptions("callee").unwrap();
            assert_eq!(lab.0.shared_function("caller").unwrap().optimized().is_some(), is_kept);
        });
    }
}

#[test]
fn an_assumption_at_an_access_is_about_the_object_and_says_so() {
    manually(|lab| {
        lab.run(CALLER);
        let refusal = lab.0.assume("callee", "\"o.x\"", "smi").unwrap_err().to_string();
        assert!(refusal.contains("the shape of `o`, not the value"), "{refusal}");
        let claim = "at `o.x`, `o` itself is assumed to be a string";
        assert!(lab.0.assume("callee", "\"o.x\"", "string").unwrap().contains(claim));
        assert!(lab.optimize("callee").contains(claim));
    });
}

#[test]
fn a_function_that_was_reset_is_not_inlined_until_it_has_run_again() {
    manually(|lab| {
        lab.run(CALLER);
        lab.0.reset(Some("callee")).unwrap();
        lab.optimize("caller");
        lab.run("caller({ x: 1 }, 1)");
        assert_eq!((lab.deopts(), lab.state("callee", "o.x")), (vec![], "premonomorphic".into()));
    });
}
