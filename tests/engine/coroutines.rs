//! Cells that wait, and functions that suspend: when a cell ends, what it leaves behind, and how they are optimized.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use engine::{Options, Tiering};

use crate::support::{Lab, manually, view, with_options, with_tiering};

fn failure(lab: &mut Lab, cell: &str) -> report::ScriptError {
    lab.0.run_cell("cell", cell).expect_err(cell)
}

#[test]
fn a_cell_may_await_and_keeps_its_declarations() {
    with_options(Options { stress_gc: Some(7), ..Options::default() }, |lab| {
        lab.run("const pause = (value) => new Promise((resolve) => setTimeout(resolve, 1, value))");
        for _ in 0..2 {
            assert_eq!(
                lab.run("const a = await pause(1); var b = await (2); function f() { return a + b } f()"),
                "3"
            );
        }
        assert_eq!(
            lab.run("sloppy = await [a][0]; for await (const n of [pause(4)]) sloppy += n; sloppy"),
            "5"
        );
        assert_eq!(lab.run("await 0; pause(6)"), "Promise { 6 }");
        assert_eq!(lab.run("var await = 7; await"), "7");
    });
}

#[test]
fn a_cell_that_fails_while_it_waits_leaves_nothing_running() {
    manually(|lab| {
        lab.run("let ran = [], wake; const kept = 1");
        let never = failure(
            lab,
            "await 0;\nawait new Promise((resolve) => wake = resolve); ran.push('on'); const kept = 2",
        );
        assert!(never.message.contains("can never end") && never.excerpt.unwrap().line == 2);
        let thrown = failure(lab, "setTimeout(() => null.x); setTimeout(() => ran.push('timer'), 5)");
        assert_eq!(thrown.name, "TypeError");
        assert_eq!(failure(lab, "await Promise.reject(3)").to_string(), "Uncaught 3");
        lab.run("wake()");
        assert_eq!(lab.run("[ran, kept]"), "[ [], 1 ]");
    });
}

#[test]
fn a_rejection_is_unhandled_only_once_the_jobs_have_run_out() {
    manually(|lab| {
        lab.run("async function fail() { throw new RangeError('no') }");
        lab.run("const late = fail(); queueMicrotask(() => late.catch(() => {}))");
        let error = failure(lab, "const later = fail(); setTimeout(() => later.catch(() => {}))");
        assert_eq!(error.to_string(), "RangeError: no (unhandled promise rejection)");
        assert_eq!(error.stack[0].function, "fail");
        assert_eq!(lab.run("1"), "1");
    });
}

#[test]
fn an_interval_does_not_hang_a_cell() {
    manually(|lab| {
        let printed = Rc::new(RefCell::new(String::new()));
        let sink = printed.clone();
        lab.0.set_output(Box::new(move |_, text| sink.borrow_mut().push_str(text)));
        lab.run("let n = 0; const id = setInterval(() => ++n === 3 && clearInterval(id), 1)");
        assert_eq!((lab.run("n"), printed.take()), ("3".into(), String::new()));
        lab.run("setInterval(() => setTimeout(() => n++, 1e7 + 1), 1e7)");
        assert!(printed.take().contains("An interval was still running"));
        assert_eq!(lab.run("await new Promise(setImmediate); n"), "502");
    });
}

#[test]
fn the_timers_order_ignores_how_long_code_takes() {
    manually(|lab| {
        lab.run(
            "const order = []; setTimeout(() => order.push('b'), 2);
             for (const start = Date.now(); Date.now() < start + 5; );
             setTimeout(() => order.push('a'), 1);
             (function spin() { if (order.length < 2) setImmediate(spin) })()",
        );
        assert_eq!(lab.run("order.join('')"), "'ab'");
    });
}

#[test]
fn too_many_jobs_cannot_be_caught() {
    with_tiering(Tiering::Auto, |lab| {
        let error = failure(lab, "const f = () => {}; for (;;) try { queueMicrotask(f) } catch {}");
        assert!(error.to_string().starts_with("RangeError: too many jobs"), "{error}");
        assert_eq!(lab.run("await 1"), "1");
    });
}

#[test]
fn a_watcher_hears_of_the_work_after_the_last_statement_and_can_leave_it_out() {
    manually(|lab| {
        let cell = "let done = false; setTimeout(() => done = true); const last = await 1";
        let stop = |offset| {
            if offset as usize == cell.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        assert_eq!(lab.0.run_watched_cell("cell", cell, Box::new(stop)), Ok(None));
        assert_eq!(lab.run("[done, last]"), "[ false, 1 ]");
    });
}

#[test]
fn either_tier_resumes_what_the_other_has_suspended() {
    manually(|lab| {
        lab.run("function* sums(step) { for (let sum = 0; ; ) sum += step * (yield sum) }");
        lab.run("const steps = sums(2), next = (n) => steps.next(n).value; next(); next(1); next(1)");
        lab.optimize("sums");
        assert_eq!((lab.run("[next(1), next(2)]"), lab.deopts()), ("[ 6, 10 ]".into(), vec![]));
        assert_eq!(lab.run("[next(0.25), next(1)]"), "[ 10.5, 12.5 ]");
        assert_eq!(lab.deopts().len(), 1);
    });
}

#[test]
fn hot_coroutines_are_optimized_unasked() {
    with_tiering(Tiering::Auto, |lab| {
        lab.run(
            "async function* upTo(n) { for (let i = 0; i < n; i++) yield i }
             async function total(n) { let sum = 0; for await (const i of upTo(n)) sum += i; return sum }
             async function long() { await 0; let sum = 0; for (let i = 0; i < 1e5; i++) sum ^= i; return sum }",
        );
        assert_eq!(lab.run("[await total(2000), await long()]"), "[ 1999000, 0 ]");
        let optimized = lab.0.take_events().into_iter().filter_map(|event| match event {
            report::Event::Optimize { function, .. } => Some(function),
            _ => None,
        });
        let optimized: Vec<_> = optimized.collect();
        assert!(
            ["upTo", "total", "long"].iter().all(|name| optimized.iter().any(|it| it == name)),
            "{optimized:?}"
        );
    });
}

#[test]
fn suspensions_may_not_make_a_graph_grow_with_their_square() {
    with_tiering(Tiering::Always, |lab| {
        for (statement, is_refused) in [("await c;", false), ("if (c) await c;", true)] {
            lab.run(&format!("async function f(c) {{ {} }} f(1)", statement.repeat(100)));
            let is_bailout = |event: &report::Event| matches!(event, report::Event::Bailout { .. });
            assert_eq!(lab.0.take_events().iter().any(is_bailout), is_refused, "{statement}");
        }
    });
}

#[test]
fn a_profile_counts_the_jobs_and_charges_no_site_for_starting_them() {
    manually(|lab| {
        lab.run("async function work(n) { let sum = 0; while (n-- > 0) sum += await n; return sum }");
        let mut profile = |expression: &str| view!(lab, Profile { expression: expression.into() });
        let [_, _, short, long] =
            ["work(2)", "work(2)", "await work(10)", "await work(100)"].map(&mut profile);
        assert_eq!(long.result.as_deref(), Some("4950"));
        assert!(long.total.instructions > 4 * short.total.instructions);
        let of_callee = |profile: &report::Profile| {
            profile.sites.iter().find(|site| site.source == "work").unwrap().counts.instructions
        };
        assert_eq!(of_callee(&short), of_callee(&long));
    });
}
