//! Each page of an export shows the moment of its own optimization.

use report::Report;

use crate::support::{manually, view};

fn exported(export: &report::Export, file: &str) -> String {
    let mut whole = String::new();
    views::export(export, &|| false, &mut |name, text| whole.extend((name == file).then_some(text))).unwrap();
    whole
}

#[test]
fn each_optimization_has_the_feedback_that_it_was_compiled_from() {
    manually(|lab| {
        lab.run("function add(a, b) { return a + b; } add(1, 2)");
        lab.optimize("add");
        lab.run("add(0.5, 2)");
        lab.0.assume("add", "\"a + b\"", "smi").unwrap();
        lab.optimize("add");
        lab.run("add('a', 2)");
        lab.optimize("add");
        let export = view!(lab, Export { function: "add".into() });
        let sites = export.compilations.iter().map(|compilation| &compilation.feedback.sites[0]);
        let states: Vec<_> = sites.map(|site| (site.state.as_str(), site.assumed.as_deref())).collect();
        assert_eq!(states, [("smi", None), ("number", Some("smi")), ("any", None)]);
        assert_eq!(export.feedback.sites[0].state, "any");
        let page = exported(&export, "report.html");
        assert!(page.contains("as it was when optimization 0 was compiled") && page.contains("<noscript>"));
        assert!(page.contains("This code has not deoptimized.") && !page.contains("Nothing has deoptimized"));
    });
}

#[test]
fn the_export_of_an_inlined_function_has_its_callers_code_and_deopts() {
    manually(|lab| {
        lab.run("function getX(o) { return o.x; } function twice(o) { return getX(o) * 2; } twice({x: 1}); twice({x: 1})");
        lab.optimize("twice");
        lab.run("twice({y: 0, x: 1})");
        let export = view!(lab, Export { function: "getX".into() });
        let methods = exported(&export, "hydrogen.cfg");
        assert!(methods.contains("method \"twice:0\"") && methods.contains("method \"getX:1\""));
        assert_eq!(export.compilations[0].parse.source.name, "twice");
        let text = views::whole_text(&Report::Export(export));
        assert!(
            text.contains("eager deopt, wrong map") && text.contains("A trial compile never runs"),
            "{text}"
        );
    });
}
