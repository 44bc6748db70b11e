//! Reports say what the engine really holds, and making them changes nothing.

use report::{GraphForm, Problem, Report, Request, Tier, Which};

use crate::support::{Lab, manually, view};

const CALLEE: &str = "/* é */ function square(p) { return p.x * p.x; }";
const CALLER: &str = "function sum(p, q) { return square(p) + square(q) + Date.now() * 0; }
                      for (let i = 0; i < 3; i++) sum({x: 1}, {x: 2});";

fn with_program(test: fn(&mut Lab, String)) {
    manually(move |lab| {
        lab.run(CALLEE);
        lab.run(CALLER);
        test(lab, "sum".into());
    });
}

fn graph(function: &str, after: Option<&str>) -> Request {
    let after = after.map(Into::into);
    Request::Graph {
        function: function.into(),
        opt: Which::Current,
        after,
        form: GraphForm::ControlFlow,
        states: true,
        steps: false,
    }
}

#[test]
fn looking_changes_nothing() {
    with_program(|lab, function| {
        let before = lab.feedback("square");
        let first = view!(lab, Export { function: function.clone() });
        assert_eq!(first.compilations[0].emit.code.opt_id, None);
        assert_eq!((lab.feedback("square"), lab.events()), (before, vec![]));
        assert!(lab.optimize(&function).contains("optimization 0"));
        // What the trial compile showed is what is then installed.
        let second = view!(lab, Export { function });
        let [trial, real] = [first, second].map(|export| export.compilations[0].emit.instructions.clone());
        assert_eq!(trial, real);
    });
}

#[test]
fn an_exit_leads_to_its_expression_and_the_call_that_inlined_it() {
    with_program(|lab, function| {
        let emit = view!(lab, Emit { function, opt: Which::Current, tier: None });
        let quote = |position: report::Position| {
            let source = &emit.code.sources[position.inlining_id as usize];
            let span = source.span_at(position.offset).unwrap();
            &source.text[span.start as usize..span.end as usize]
        };
        let overflows =
            emit.exits.iter().filter(|exit| exit.reason == "overflow").filter_map(|exit| exit.position);
        let stacks = overflows
            .filter_map(|at| Some([quote(at), quote(emit.code.sources[at.inlining_id as usize].call?)]));
        assert_eq!(stacks.collect::<Vec<_>>(), [["p.x * p.x", "square(p)"], ["p.x * p.x", "square(q)"]]);
    });
}

#[test]
fn every_term_in_a_report_is_explained() {
    with_program(|lab, function| {
        let export = view!(lab, Export { function });
        let report::ExportedCompilation { passes, reloc, emit, inlining, .. } = &export.compilations[0];
        let opcodes = passes.built.iter().flat_map(|block| &block.values).map(|value| value.opcode.as_str());
        let mnemonics = emit.instructions.iter().filter_map(|instruction| instruction.text.split(' ').next());
        let sites = export.feedback.sites.iter().flat_map(|site| [site.state.as_str(), &site.kind]);
        let uses: [(Vec<&str>, _); 5] = [
            (opcodes.chain(passes.passes.iter().map(|pass| pass.name.as_str())).collect(), &passes.glossary),
            (mnemonics.chain(emit.exits.iter().map(|exit| exit.reason.as_str())).collect(), &emit.glossary),
            (reloc.records.iter().map(|record| record.mode.as_str()).collect(), &reloc.glossary),
            (inlining.refused.iter().map(|refusal| refusal.reason.as_str()).collect(), &inlining.glossary),
            (sites.collect(), &export.feedback.glossary),
        ];
        for (terms, glossary) in uses {
            assert!(!terms.is_empty());
            for term in terms {
                assert!(glossary.contains_key(term), "{term}");
                view!(lab, Help { topic: Some(term.into()) });
            }
        }
    });
}

#[test]
fn moving_code_changes_exactly_its_calls() {
    with_program(|lab, function| {
        let (opt, tier, mask) =
            (Which::Current, Some(Tier::Baseline), vec!["code_target".into(), "CODE_TARGET_WITH_ID".into()]);
        let reloc =
            view!(lab, Reloc { function, opt, tier, bytes: false, mask, move_by: Some(4096), steps: false });
        let patched: Vec<u32> = reloc.moved.unwrap().patches.iter().map(|patch| patch.pc).collect();
        assert_eq!(patched, reloc.records.iter().map(|record| record.pc).collect::<Vec<_>>());
        assert!(patched.len() > 3 && reloc.total_records as usize > patched.len());
    });
}

#[test]
fn the_typed_ast_shows_an_assumption_in_place_of_the_feedback() {
    with_program(|lab, _| {
        let product = |lab: &mut Lab| {
            let typed =
                view!(lab, Feedback { function: "square".into(), raw: false, typed: true }).typed.unwrap();
            typed.into_iter().find(|node| node.kind == "Binary").unwrap().feedback.unwrap()
        };
        assert!(product(lab).contains("Smi"));
        lab.0.assume("square", "\"p.x * p.x\"", "number").unwrap();
        assert!(product(lab).contains("Number") && product(lab).contains("assumed"));
    });
}

#[test]
fn shapes_show_where_two_objects_part() {
    manually(|lab| {
        let shapes = view!(lab, Shapes { expression: Some("[{a: 1, b: 2}, {a: 1, c: 2.5}]".into()) });
        let [first, second] =
            [0, 1].map(|index| &shapes.shapes[shapes.objects[index].shape.unwrap() as usize]);
        assert_eq!(
            (first.name.as_str(), second.name.as_str(), first.parent),
            ("{a,b}", "{a,c}", second.parent)
        );
        let last = shapes.objects[1].words.last().unwrap();
        assert_eq!([&last.place, &last.value, &last.meaning], ["+32", "→ heap number 2.5", ".c"]);
    });
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    with_program(|lab, function| {
        lab.run("function idle() {}");
        assert_eq!(lab.0.view(&graph("idle", None)), Err(Problem::NeverRan { function: "idle".into() }));
        let mut problem = |request| lab.0.view(&request).unwrap_err().to_string();
        assert_eq!(
            problem(graph(&function, Some("gnv"))),
            "There is no pass named `gnv`. Did you mean `gvn`?"
        );
        assert!(problem(Request::Diff { function, opt_ids: None }).contains("has not been optimized"));
    });
}

#[test]
fn a_function_that_has_not_run_has_an_empty_history() {
    with_program(|lab, _| {
        lab.run("function idle() { function inner() {} }");
        for name in ["idle", "inner"] {
            assert_eq!(view!(lab, Deopts { function: Some(name.into()), reason: None }).deopts, []);
            assert_eq!(view!(lab, Timeline { function: Some(name.into()) }).moments, []);
        }
    });
}

#[test]
fn an_expression_is_never_a_statement_and_its_errors_quote_it_as_typed() {
    manually(|lab| {
        for (expression, value) in
            [("{ a: 1 }", "{a}"), ("function f() {}", "function f"), ("'text'", "\"text\"")]
        {
            assert_eq!(view!(lab, Shapes { expression: Some(expression.into()) }).objects[0].value, value);
        }
        let Err(Problem::Script { error }) =
            lab.0.view(&Request::Shapes { expression: Some("1 + nope".into()) })
        else {
            panic!("`nope` is not defined");
        };
        let excerpt = error.excerpt.unwrap();
        assert_eq!((excerpt.text.as_str(), excerpt.column), ("1 + nope", 5));
    });
}

#[test]
fn a_long_array_says_how_many_words_are_left_out() {
    manually(|lab| {
        let shapes = view!(lab, Shapes { expression: Some("Array(20).fill(0.5)".into()) });
        let [.., last_shown, rest] = &shapes.objects[0].words[..] else { panic!("{shapes:?}") };
        assert_eq!((last_shown.value.as_str(), rest.meaning.as_str()), ("double 0.5", "8 more"));
    });
}

#[test]
fn help_knows_every_word_of_the_glossary() {
    manually(|lab| {
        let mut entries = |topic: &str| match lab.0.view(&Request::Help { topic: Some(topic.into()) }) {
            Ok(Report::Help(help)) => {
                help.sections.into_iter().flat_map(|section| section.entries).collect::<Vec<_>>()
            }
            other => panic!("{topic}: {other:?}"),
        };
        let all = entries("glossary");
        let rows = include_str!("../../docs/glossary.md").lines().filter(|line| line.starts_with("| "));
        assert_eq!(all.len(), rows.filter(|row| !row.starts_with("| Term |")).count());
        for entry in &all {
            assert!(entries(&entry.0.to_lowercase()).contains(entry), "{entry:?}");
        }
        assert_eq!(entries("heap number")[0].1, "A double in a box on the heap. In V8: `HeapNumber`.");
    });
}
