//! What a cell does that a file does not: undoing its failed declarations, and stopping at a statement.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use engine::{Options, Tiering};

use crate::support::{Lab, manually, view, with_options, with_tiering};

fn fails(lab: &mut Lab, cell: &str) -> String {
    lab.0.run_cell("cell", cell).expect_err(cell).to_string()
}

#[test]
fn a_declaration_that_fails_leaves_its_name_as_it_was() {
    with_options(Options { stress_gc: Some(3), ..Options::default() }, |lab| {
        lab.run("const fixed = [1]; let free = [2]; var old = [3]; function f() { return 4 }");
        for cell in [
            "const { performance } = require('fs')",
            "let fixed = [[], {}].a.b",
            "const free = free",
            "class old extends nothing {}",
            "null.x; const f = 0; class Map {}; let fresh",
        ] {
            fails(lab, cell);
        }
        let names = "[typeof performance.now(), fixed[0], free[0], globalThis.old[0], f(), new Map().size]";
        assert_eq!(lab.run(names), "[ 'number', 1, 2, 3, 4, 0 ]");
        assert_eq!(lab.run("free = 5; typeof fresh"), "'undefined'");
        assert_eq!(fails(lab, "fixed = 5"), "TypeError: Assignment to constant variable.");
    });
}

#[test]
fn the_declarations_before_a_failure_stand() {
    manually(|lab| {
        lab.run("const a = 1, b = 1");
        fails(lab, "const a = 2, b = null.x");
        assert_eq!(lab.run("[a, b]"), "[ 2, 1 ]");
    });
}

#[test]
fn code_that_met_the_failed_declaration_sees_the_name_restored() {
    with_tiering(Tiering::Stress, |lab| {
        lab.run("const k = 1; function read() { try { return k + Math.abs(1) } catch { return 0 } }");
        fails(lab, "for (let i = 0; i < 9; i++) read(); null.x; const k = 2, Math = 3");
        assert_eq!(lab.run("[read(), read(), read()]"), "[ 2, 2, 2 ]");
    });
}

#[test]
fn a_function_whose_redefinition_failed_keeps_its_history_and_inner_functions() {
    manually(|lab| {
        lab.run("const outer = () => { const inner = (x) => x + 1; return inner(1) }; outer()");
        lab.0.take_events();
        let timeline = view!(lab, Timeline { function: None });
        fails(lab, "null.x; const outer = () => { const inner = (x) => x - 1 }");
        assert_eq!(lab.0.take_events(), []);
        assert_eq!(view!(lab, Timeline { function: None }), timeline);
        assert_eq!(lab.state("outer.inner", "x + 1"), "smi");
    });
}

#[test]
fn a_cell_that_is_interrupted_before_it_begins_declares_nothing() {
    manually(|lab| {
        lab.run("function f() { return 1 }");
        lab.0.interrupter().interrupt();
        assert!(fails(lab, "function f() { return 2 }; var v").starts_with("Interrupted"));
        assert_eq!(lab.run("[f(), 'v' in globalThis]"), "[ 1, false ]");
    });
}

#[test]
fn a_watcher_hears_each_statement_and_may_stop_the_cell_in_either_tier() {
    for tiering in [Tiering::Off, Tiering::Stress, Tiering::Always] {
        with_tiering(tiering, |lab| {
            let lines = ["var n = 0;", "for (let i = 0; i < 99; i++) n++;", "n = -1;", "function f() {}"];
            let heard = Rc::new(RefCell::new(Vec::new()));
            let log = heard.clone();
            let watcher = Box::new(move |offset| {
                log.borrow_mut().push(offset);
                if offset > 10 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            assert_eq!(lab.0.run_watched_cell("cell", &lines.concat(), watcher), Ok(None));
            assert_eq!(*heard.borrow(), [0, 10, 43]);
            assert_eq!(lab.run("[n, typeof f]"), "[ 99, 'function' ]");
        });
    }
}
