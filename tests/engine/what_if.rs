//! What-ifs change the code that runs, never its answers, and can be undone.

use report::Which;

use crate::support::{Lab, manually, view};

fn first_guard(lab: &mut Lab, function: &str, reason: &str) -> String {
    let emit = view!(lab, Emit { function: function.into(), opt: Which::Current, tier: None });
    emit.exits.iter().find(|exit| exit.reason == reason).unwrap().value.unwrap().to_string()
}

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
fn a_guard_can_be_made_to_fail_and_restored() {
    for (clears, deopts) in [(false, vec!["eager overflow in f"]), (true, vec![])] {
        manually(move |lab| {
            lab.run("let calls = 0; function f(a) { calls++; return a + 1; } f(1); f(2)");
            let guard = first_guard(lab, "f", "overflow");
            lab.0.fail("f", &guard).unwrap();
            if clears {
                lab.0.clear_failures("f").unwrap();
            }
            assert_eq!(lab.run("[f(5), calls]"), "[ 6, 3 ]");
            assert_eq!(lab.deopts(), deopts);
        });
    }
}

#[test]
fn a_failing_guard_hides_no_pointer_from_the_collector() {
    manually(|lab| {
        lab.run("function f(o) { return o.inner.x; } for (let i = 0; i < 5; i++) f({ inner: { x: i } })");
        lab.optimize("f");
        let functions = lab.0.runtime().shared_functions();
        let code = functions.iter().find(|shared| shared.display_name() == "f").unwrap().optimized().unwrap();
        let words = || -> Vec<u64> {
            code.records(reloc::Mask::OBJECTS).map(|record| code.embedded_object(record.pc).bits()).collect()
        };
        let before = words();
        assert_eq!(before.len(), 2);
        // `inner` is never a Smi, so its guard starts by loading the shape.
        let exits = &code.optimized().unwrap().exits;
        let guard = exits.iter().map(|exit| exit.value_id).max().unwrap();
        assert!(lab.0.runtime().force_guard(code, guard));
        assert_eq!(words(), before);
        lab.0.runtime().collect_garbage();
        assert_eq!(lab.run("f({ inner: { x: 7 } })"), "7");
        assert_eq!(lab.deopts(), ["eager wrong map in f"]);
    });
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
