//! V8's natives syntax works the real mechanisms, and a function with `eval` or `with` stays in baseline code.

use engine::Tiering;
use report::{Request, Which};

use crate::support::{Lab, manually, view, with_tiering};

fn fails(lab: &mut Lab, cell: &str) -> String {
    lab.0.run_cell("cell", cell).expect_err(cell).to_string()
}

/// Node 20 gives the same numbers.
#[test]
fn the_status_follows_a_function_through_its_tiers() {
    with_tiering(Tiering::Auto, |lab| {
        lab.run("function f(x) { return x + 1; }");
        for (step, status, events) in [
            ("", "262145", &[][..]),
            ("%PrepareFunctionForOptimization(f);", "129", &[]),
            ("f(1); %OptimizeFunctionOnNextCall(f);", "385", &[]),
            ("f(2);", "81", &["optimize f"]),
            ("f('a');", "129", &["eager not a Smi in f"]),
            ("%OptimizeFunctionOnNextCall(f); f(1);", "81", &["optimize f"]),
            ("%DeoptimizeFunction(f);", "129", &["discard f: %DeoptimizeFunction was called"]),
        ] {
            assert_eq!(lab.run(&format!("{step} %GetOptimizationStatus(f)")), status, "{step}");
            assert_eq!(lab.events(), events, "{step}");
        }
    });
}

#[test]
fn a_loop_is_entered_and_left_on_request() {
    manually(|lab| {
        lab.run(
            "function f(enter, leave) {
               const tiers = [];
               for (let i = 0; i < 6; i++) {
                 tiers.push(%IsBeingInterpreted());
                 if (i === enter) %OptimizeOsr();
                 if (i === leave) %DeoptimizeNow();
               }
               return tiers.map(Number).join('');
             }",
        );
        assert_eq!(lab.run("f(9, 9)"), "'111111'");
        assert_eq!(lab.run("f(1, 3)"), "'110011'");
        assert_eq!(lab.events(), ["osr f", "discard f: %DeoptimizeNow was called", "lazy requested in f"]);
    });
}

#[test]
fn a_function_can_be_kept_from_the_optimizer() {
    manually(|lab| {
        lab.run("function g() {} function f() { g(); } %NeverOptimizeFunction(g); f();");
        lab.run("%OptimizeFunctionOnNextCall(f); %OptimizeFunctionOnNextCall(g); f()");
        assert_eq!(lab.events(), ["optimize f", "bailout g: Optimization disabled for test"]);
    });
    with_tiering(Tiering::Off, |lab| {
        assert_eq!(
            lab.run("function f() {} %OptimizeFunctionOnNextCall(f); f(); %GetOptimizationStatus(f)"),
            "131"
        );
    });
}

#[test]
fn a_wrong_call_is_refused_by_name() {
    manually(|lab| {
        for (cell, message) in [
            ("function f() { %SystemBreak() }", "SyntaxError: Cutaway does not support `%SystemBreak`"),
            ("%HaveSameMap({})", "`%HaveSameMap` takes 2 arguments, and is given 1"),
            ("%DeoptimizeFunction('f')", "TypeError: %DeoptimizeFunction needs a function"),
            ("isNaN(1)\n%DeoptimizeNow()", "a `;` before that"),
            ("require('node:fs')", "does not support the module 'node:fs'"),
            ("load('base.js')", "`%run FILE`"),
        ] {
            assert!(fails(lab, cell).contains(message), "{}", fails(lab, cell));
        }
    });
}

#[test]
fn nodes_names_can_be_used_or_declared_but_are_not_found_by_a_test() {
    manually(|lab| {
        assert_eq!(
            lab.run("[typeof process, typeof require, typeof process.hrtime()[1]]"),
            "[ 'undefined', 'undefined', 'number' ]"
        );
        lab.0
            .run_script("own", "const print = 1; function process() { return 2 } class gc {} let require = 3")
            .unwrap();
        assert_eq!(lab.run("[print, process(), require]"), "[ 1, 2, 3 ]");
    });
}

#[test]
fn eval_and_with_keep_only_their_own_function_in_baseline_code() {
    for (statement, reason) in [("eval('x++')", "Function calls eval"), ("with ({}) x++", "WithStatement")] {
        manually(move |lab| {
            lab.run(&format!(
                "function outer(a) {{
                   function slow(x) {{ {statement}; return x; }}
                   function plain(x) {{ return x + 1; }}
                   return plain(slow(a));
                 }}
                 outer(1); outer(2)"
            ));
            assert!(lab.0.optimize("slow").unwrap_err().to_string().contains(reason));
            lab.optimize("plain");
            lab.optimize("outer");
            let tree = view!(lab, Inlining { function: "outer".into(), opt: Which::Current });
            assert_eq!(tree.refused.len(), 1);
            assert_eq!(tree.refused[0].reason, "target contains unsupported syntax [early]");
            assert_eq!(lab.run("outer(3)"), "5");
            let emit = view!(lab, Emit { function: "slow".into(), opt: Which::Current, tier: None });
            assert_eq!(emit.code.tier, report::Tier::Baseline);
            assert!(view!(lab, Export { function: "slow".into() }).compilations.is_empty());
            // What is hidden from the `eval` is not made for it.
            let outer = lab.0.view(&Request::Parse { function: "outer".into(), steps: false }).unwrap();
            assert!(!format!("{outer:?}").contains("Arguments"));
        });
    }
}

/// V8 departs from the specification in both.
#[test]
fn an_eval_declares_its_globals_all_or_none() {
    manually(|lab| {
        assert!(fails(lab, "eval('var never; function NaN() {}')").starts_with("TypeError"));
        assert_eq!(
            lab.run("let taken = 1; eval('{ function taken() {} }'); [taken, 'never' in this]"),
            "[ 1, false ]"
        );
    });
}
