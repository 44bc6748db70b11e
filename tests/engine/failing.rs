//! `%fail`: the promised failure comes, once, and the patched code is still what the views say.

use report::{Emit, Which};

use crate::support::{Lab, manually, view, with_options};

fn emit(lab: &mut Lab, function: &str) -> Emit {
    view!(lab, Emit { function: function.into(), opt: Which::Current, tier: None })
}

fn fail_first(lab: &mut Lab, function: &str, reason: &str) -> String {
    let guard = emit(lab, function).exits.into_iter().find(|exit| exit.reason == reason).unwrap().guard;
    lab.0.fail(function, &guard).unwrap()
}

#[test]
fn a_guard_can_be_made_to_fail_and_restored() {
    for (clears, deopts) in [(false, vec!["eager overflow in f"]), (true, vec![])] {
        manually(move |lab| {
            lab.run("let calls = 0; function f(a) { calls++; return a + 1; } f(1); f(2)");
            fail_first(lab, "f", "overflow");
            fail_first(lab, "f", "overflow");
            if clears {
                lab.0.clear_failures("f").unwrap();
            }
            assert_eq!(lab.run("[f(5), calls]"), "[ 6, 3 ]");
            assert_eq!(lab.deopts(), deopts);
        });
    }
}

/// Every guard of it runs in every call.
const MANY_GUARDS: &str = "
    class Point { constructor(x, y) { this.x = x; this.y = y; } }
    var scale = 1; scale = 2;
    const bytes = new Uint8Array(4), holey = [1, , 3], other = { y: 0, x: 1.5 }, point = new Point(3, 4);
    function twice(n) { return n * 2; }
    function f(o, p, list, n, text, call, fraction) {
        const grown = [];
        grown.push(n); grown[1] = fraction;
        return [o.inner.x + p.x, list[n], bytes[n], n / 2, n % 3, -n, n >>> 0, text.charCodeAt(n), text === 'abc',
                call(n) * scale, Math.floor(fraction), fraction | 0, Math.abs(n), n ? 1 : 2, o ? 1 : 2, grown] + '';
    }
    const call = (p) => f({ inner: { x: 1 } }, p, holey, 2, 'abc', twice, 2.5);
    for (let i = 0; i < 4; i++) call(point), call(other);";

#[test]
fn every_guard_is_replaced_by_whole_instructions_and_then_fails() {
    manually(|lab| {
        lab.run(MANY_GUARDS);
        let expected = lab.run("call(point) + call(other)");
        lab.optimize("f");
        let code = lab.0.shared_function("f").unwrap().optimized().unwrap();
        let exits = code.optimized().unwrap().exits.iter().filter(|exit| exit.forced_jump.is_some());
        let guards: Vec<String> = exits.map(|exit| exit.value_id.to_string()).collect();
        assert!(guards.len() > 15, "{guards:?}");
        for guard in guards {
            lab.optimize("f");
            let before = emit(lab, "f");
            lab.0.fail("f", &guard).unwrap();
            let after = emit(lab, "f");
            let (written, kept): (Vec<_>, Vec<_>) =
                after.instructions.iter().partition(|instruction| instruction.comment.contains("%fail"));
            assert!(kept.iter().all(|instruction| before.instructions.contains(instruction)), "{guard}");
            assert!(written[0].text.starts_with("jmp") && written[0].target.is_some(), "{written:?}");
            let does_nothing = |text: &str| text.starts_with("nop") || text == "xchg ax, ax";
            assert!(written[1..].iter().all(|padding| does_nothing(&padding.text)), "{written:?}");
            assert!(written.iter().all(|instruction| instruction.relocations.is_empty()), "{written:?}");
            assert!(after.code.notes.iter().any(|note| note.contains("`%fail`")));

            lab.0.clear_failures("f").unwrap();
            assert_eq!(emit(lab, "f"), before);
            lab.0.fail("f", &guard).unwrap();
            lab.0.runtime().collect_garbage();
            assert_eq!(lab.run("call(point) + call(other)"), expected);
            let deopts = view!(lab, Deopts { function: None, reason: None }).deopts;
            assert_eq!(
                deopts.last().map(|deopt| (deopt.forced, deopt.value)),
                Some((true, guard.parse().ok()))
            );
            assert_eq!(lab.deopts().len(), 1);
        }
    });
}

const INLINED: &str = "
    function getX(o) { return o.x; }
    function both(a, b) { return getX(a) + getX(b); }
    function fresh() { return getX({ x: 1 }); }
    const o = { x: 1 };
    for (let i = 0; i < 3; i++) both(o, o), fresh();";

#[test]
fn a_guard_fails_once_in_a_caller_that_inlines_it_before_or_after() {
    for is_caller_first in [true, false] {
        manually(move |lab| {
            lab.run(INLINED);
            let said = match is_caller_first {
                true => lab.optimize("both") + &fail_first(lab, "getX", "wrong map"),
                false => fail_first(lab, "getX", "wrong map") + &lab.optimize("both"),
            };
            assert!(said.contains("of `both`, into which `getX` is inlined, has the guard as v"), "{said}");
            assert_eq!(lab.run("both(o, o) + getX(o)"), "3");
            assert_eq!(lab.deopts(), ["eager wrong map in both > getX"]);
            lab.optimize("both");
            assert_eq!((lab.run("both(o, o)"), lab.deopts()), ("2".into(), vec![]));
        });
    }
}

#[test]
fn a_caller_without_the_guard_is_named_and_a_recompile_keeps_the_failure() {
    manually(|lab| {
        lab.run(INLINED);
        lab.optimize("fresh");
        assert!(fail_first(lab, "getX", "wrong map").contains("is inlined, needs no such guard"));
        lab.optimize("getX");
        assert_eq!((lab.run("fresh()"), lab.deopts()), ("1".into(), vec![]));
        assert_eq!((lab.run("getX(o)"), lab.deopts()), ("1".into(), vec!["eager wrong map in getX".into()]));
    });
}

#[test]
fn a_reset_ends_a_failure_that_waits() {
    for name in [None, Some("getX")] {
        manually(move |lab| {
            lab.run(INLINED);
            fail_first(lab, "getX", "wrong map");
            lab.0.reset(name).unwrap();
            lab.run("getX(o); getX(o)");
            lab.optimize("getX");
            assert_eq!((lab.run("getX(o)"), lab.deopts()), ("1".into(), vec![]));
        });
    }
}

#[test]
fn each_guard_of_code_entered_in_mid_loop_fails_in_the_next_call_or_is_refused() {
    let outcome = |index: usize| {
        with_options(engine::Options::default(), move |lab| {
            lab.run("function sum(o, n) { let s = 0; for (let i = 0; i < n; i++) s += o.x; return s; } sum({x: 1}, 1e5)");
            let shown = emit(lab, "sum");
            assert!(shown.code.osr);
            let failing = lab.0.fail("sum", &shown.exits.get(index)?.guard);
            assert_eq!(lab.run("sum({x: 1}, 3)"), "3");
            assert_eq!(lab.deopts().len(), usize::from(failing.is_ok()), "{failing:?}");
            Some(failing.is_ok())
        })
    };
    let outcomes: Vec<bool> = (0..).map_while(outcome).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "{outcomes:?}");
}

#[test]
fn a_forced_deopt_is_not_explained_as_a_change() {
    manually(|lab| {
        lab.run(INLINED);
        fail_first(lab, "getX", "wrong map");
        lab.run("getX(o)");
        let text =
            views::text(&lab.0.view(&report::Request::Deopts { function: None, reason: None }).unwrap());
        assert!(text.contains("forced eager deopt") && text.contains("`o.x` was made to fail"), "{text}");
        assert!(!text.contains("shape was not"), "{text}");
    });
}
