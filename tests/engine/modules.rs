//! Modules in a notebook: what a cell imports, files that are edited between cells, and what goes wrong.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::support::{Lab, manually};

type Files = Rc<RefCell<BTreeMap<String, String>>>;

fn with_files(lab: &mut Lab, files: &[(&str, &str)]) -> Files {
    let files: Files =
        Rc::new(RefCell::new(files.iter().map(|&(path, text)| (path.into(), text.into())).collect()));
    let disk = files.clone();
    lab.0.set_file_reader(Rc::new(move |path| {
        let text = disk.borrow().get(path).cloned().ok_or(format!("cannot read {path}"))?;
        Ok(engine::File { location: format!("/{path}"), text })
    }));
    files
}

#[test]
fn a_cells_imports_are_live_globals() {
    manually(|lab| {
        with_files(lab, &[("lib/n.mjs", "export let n = 1; export function add(by) { return n += by }")]);
        assert_eq!(
            lab.run("add(1); import { n, add } from './lib/n.mjs'; import * as all from './lib/n.mjs'"),
            "2"
        );
        assert_eq!(
            lab.run("add(1); [n, all.n, (await import('./lib/../lib/n.mjs')) === all]"),
            "[ 3, 3, true ]"
        );
        assert!(lab.0.run_cell("cell", "n = 0").is_err());
        assert_eq!([lab.state("add", "n += by"), lab.state("all.add", "n += by")], ["smi", "smi"]);
    });
}

#[test]
fn an_imported_function_is_inlined() {
    manually(|lab| {
        let main =
            "import { square } from './square.mjs'; export function area(side) { return square(side) }";
        with_files(lab, &[("square.mjs", "export function square(x) { return x * x }")]);
        lab.0.run_cell("main.mjs", main).unwrap();
        lab.run("area(2); area(3)");
        lab.0.take_events();
        lab.0.optimize("area").unwrap();
        assert!(
            matches!(&lab.0.take_events()[..], [report::Event::Optimize { inlined, .. }] if *inlined == ["square"])
        );
    });
}

#[test]
fn a_module_runs_again_only_if_it_has_failed_or_one_of_its_files_was_edited() {
    manually(|lab| {
        let outer = "export { size } from './inner.mjs'; runs.push('outer')";
        let files = with_files(lab, &[("outer.mjs", outer), ("inner.mjs", "export const size = 1")]);
        let cell = "import { size } from './outer.mjs'; [size, runs.length]";
        assert_eq!(lab.0.run_cell("cell", cell).unwrap_err().name, "ReferenceError");
        lab.run("const runs = []");
        assert_eq!([lab.run(cell), lab.run(cell)], ["[ 1, 1 ]", "[ 1, 1 ]"]);
        files.borrow_mut().insert("inner.mjs".into(), "export const size = 2".into());
        assert_eq!(lab.run(cell), "[ 2, 2 ]");
    });
}

#[test]
fn a_mistake_is_shown_in_the_text_that_has_it() {
    manually(|lab| {
        with_files(
            lab,
            &[
                ("one.mjs", "export const x = 1"),
                ("two.mjs", "export const x = 2"),
                ("both.mjs", "export * from './one.mjs'; export * from './two.mjs'"),
                ("broken.mjs", "\nlet = 1"),
                ("twice.mjs", "export function f() {}\nexport { f }"),
                ("bad.json", "{"),
            ],
        );
        lab.run("const y = 'kept'");
        for (cell, words, place) in [
            ("import { y } from './one.mjs'", "does not provide an export named 'y'", "cell:1"),
            ("\nimport { x } from './both.mjs'", "conflicting star exports", "cell:2"),
            ("import './broken.mjs'", "SyntaxError", "broken.mjs:2"),
            ("import './twice.mjs'", "Duplicated export", "twice.mjs:2"),
            ("import './absent.mjs'", "cannot read absent.mjs", "cell:1"),
            ("import y from 'node:fs'", "does not support the module 'node:fs'", "cell:1"),
            ("await import('one.mjs')", "as './one.mjs'", "cell:1"),
            ("import y from './bad.json'", "with { type: \"json\" }", "cell:1"),
            ("export const y = 1", "ends in .mjs", "cell:1"),
            ("{ import './one.mjs' }", "at its top level", "cell:1"),
        ] {
            let error = lab.0.run_cell("cell", cell).expect_err(cell);
            let excerpt = error.excerpt.as_ref().expect(cell);
            assert!(error.to_string().contains(words), "{error}");
            assert_eq!(format!("{}:{}", excerpt.script, excerpt.line), place, "{cell}");
        }
        assert_eq!(lab.run("y"), "'kept'");
    });
}

#[test]
fn an_endless_chain_of_imports_is_refused() {
    manually(|lab| {
        lab.0.set_file_reader(Rc::new(|path| {
            let next = path.trim_end_matches(".mjs").parse::<u32>().unwrap() + 1;
            Ok(engine::File { location: path.into(), text: format!("import './{next}.mjs'") })
        }));
        let error = lab.0.run_cell("cell", "import './1.mjs'").unwrap_err();
        assert_eq!(error.to_string(), "RangeError: Imports are nested more than 1000 deep, at './1001.mjs'");
    });
}

#[test]
fn a_front_end_can_guess_what_will_be_imported() {
    let text = "import a from './a.mjs'; import(\"../b.json\"); 'c.js'; './d.txt'";
    assert_eq!(engine::possible_imports("lib/main.mjs", text), ["lib/a.mjs", "b.json"]);
}
