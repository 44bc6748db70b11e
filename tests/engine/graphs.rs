//! What the graph builder makes of a few lines of source, and what it must not make of their siblings.

use report::{Graph, GraphForm, Role, Which};

use crate::support::{Lab, manually, view};

fn graph(lab: &mut Lab, function: &str, after: Option<&str>) -> Graph {
    let (function, after) = (function.into(), after.map(Into::into));
    view!(
        lab,
        Graph {
            function,
            opt: Which::Current,
            after,
            form: GraphForm::ControlFlow,
            states: false,
            steps: false
        }
    )
}

/// The instructions that do work, in order. Arithmetic is followed by its representation.
fn outline(graph: &Graph) -> String {
    let values = graph.blocks.iter().flat_map(|block| &block.values);
    let working = values.filter(|value| {
        !matches!(value.role, Role::Constant | Role::State)
            && !["Parameter", "Goto"].contains(&&*value.opcode)
    });
    let names = working.map(|value| match &*value.opcode {
        "Add" | "Mul" | "Shr" | "MathFloor" => format!("{}:{:?}", value.opcode, value.representation),
        other => other.to_owned(),
    });
    names.collect::<Vec<_>>().join(" ")
}

fn train(lab: &mut Lab, source: &str, calls: &str) {
    lab.run(&format!("{source}; for (let i = 0; i < 10; i++) {{ {calls} }}"));
}

/// Checks the graph of `f`, as built after `calls` have run.
fn builds(source: &'static str, calls: &'static str, expected: &'static str) {
    manually(move |lab| {
        train(lab, source, calls);
        assert_eq!(outline(&graph(lab, "f", None)), expected, "{source} after {calls}");
    });
}

/// Checks which of some instructions are left in `f` after all passes.
fn keeps(source: &'static str, calls: &'static str, among: &'static [&str], expected: &'static [&str]) {
    manually(move |lab| {
        train(lab, source, calls);
        let outline = outline(&graph(lab, "f", Some("all")));
        let left: Vec<_> =
            among.iter().copied().filter(|name| outline.split(' ').any(|op| op == *name)).collect();
        assert_eq!(left, expected, "{source}: {outline}");
    });
}

const COSTLY: &[&str] = &["Allocate", "CallStub", "CallFunction", "InvokeFunction", "CallNew"];

#[test]
fn arithmetic_is_as_narrow_as_its_feedback() {
    let add = "function f(a, b) { return a + b; }";
    builds(add, "f(1, 2)", "Add:Int32 Return");
    builds(add, "f(1.5, 2)", "ForceRepresentation Add:Double Return");
    builds(add, "f('a', 'b')", "CheckType CheckType CallStub Return");
    builds(add, "f({}, {})", "CallStub Return");
    let unsigned = "function f(a) { return a >>> 0; }";
    builds(unsigned, "f(1)", "ForceRepresentation Shr:Int32 Return");
    builds(unsigned, "f(-1)", "ForceRepresentation Shr:Uint32 Return");
}

#[test]
fn code_that_never_ran_is_a_soft_deopt() {
    let source = "function f(a) { if (a < 0) return a * a; return a; }";
    builds(source, "f(1)", "Compare Branch Deoptimize Return");
    builds(source, "f(1); f(-1)", "Compare Branch Mul:Int32 Return Return");
}

#[test]
fn a_load_is_specialized_for_up_to_four_shapes() {
    let load = "function f(o) { return o.x; }";
    builds(load, "f({x: 1})", "CheckMaps LoadField Return");
    builds(load, "f({x: 1}); f({x: 1, y: 1})", "CheckMaps LoadField Return");
    keeps(load, "f({x: 1}); f({y: 1, x: 1})", &["CompareMap", "CallStub"], &["CompareMap"]);
    builds(load, "f({x: 1, ['k' + i % 5]: 0})", "CallStub Return");
}

#[test]
fn a_global_is_folded_only_while_it_is_constant() {
    let source = "var k = 2; function f(a) { return a * k; }";
    builds(source, "f(1)", "Mul:Int32 Return");
    builds(source, "f(1); k++", "LoadCell Mul:Int32 Return");
}

#[test]
fn a_context_is_folded_only_for_the_sole_closure() {
    let source = "const make = k => a => a * k, f = make(2)";
    builds(source, "f(1)", "Mul:Int32 Return");
    builds(source, "f(1); make(3)", "FunctionContext LoadContextSlot Mul:Int32 Return");
}

#[test]
fn an_element_store_grows_its_array_only_if_it_has_had_to() {
    let store = "function f(a, i) { a[i] = 1; }";
    builds(store, "f([0], 0)", "CheckMaps Elements ArrayLength BoundsCheck StoreKeyed Return");
    keeps(store, "f([0], 1)", &["MaybeGrowElements", "CallStub"], &["MaybeGrowElements"]);
}

#[test]
fn an_array_is_widened_before_the_loop_unless_it_changes_there() {
    for (target, is_before) in [("a", true), ("(i ? a : b)", false)] {
        manually(move |lab| {
            let source = format!("function f(a, b) {{ for (let i = 0; i < 2; i++) {target}[i] = 0.5; }}");
            train(lab, &source, "f([1, 2].slice(), [1, 2].slice())");
            let outline = outline(&graph(lab, "f", None));
            let place = |name| outline.find(name).expect(name);
            assert_eq!(place("TransitionElementsKind") < place("Phi"), is_before, "{outline}");
        });
    }
}

#[test]
fn for_of_and_destructuring_leave_no_iterator_for_an_array() {
    let sum = "function f(items) { let sum = 0; for (const item of items) sum += item; return sum; }";
    keeps(sum, "f([1, 2])", COSTLY, &[]);
    keeps(sum, "f(new Set([1, 2]))", &["CallStub"], &["CallStub"]);
    keeps("function f(a, b) { [a, b] = [b, a]; return a - b; }", "f(1, 2)", COSTLY, &[]);
}

#[test]
fn classes_inline_away_unless_the_object_escapes() {
    let classes =
        "class A { #x; constructor(x) { this.#x = x; } get x() { return this.#x; } m() { return this.x; } }
                   class B extends A { m() { return super.m() + 1; } }
                   let kept; function f(x, keep) { const b = new B(x); if (keep) kept = b; return b.m(); }";
    keeps(classes, "f(i, false)", COSTLY, &[]);
    keeps(classes, "f(i, true)", COSTLY, &["Allocate"]);
}

#[test]
fn a_constructor_that_passes_on_its_arguments_inlines_its_parent() {
    let classes = "class A { constructor(x) { this.x = x; } }
                   class B extends A { constructor(...all) { super(...all); } }
                   class C extends B { constructor() { super(...arguments); } }
                   function f(x) { return new C(x).x; }";
    keeps(classes, "f(i)", COSTLY, &[]);
}

#[test]
fn callbacks_call_and_apply_are_inlined() {
    keeps("function f(items) { return items.some(item => item > 5); }", "f([1, 2])", &COSTLY[1..], &[]);
    keeps("function g(a) { return a; } function f(a) { return g.call(null, a); }", "f(1)", COSTLY, &[]);
    let forward = "function g(a) { return a; } function h() { return g.apply(this, arguments); }
                   function f(a) { return h(a); }";
    keeps(forward, "f(1)", COSTLY, &[]);
}

#[test]
fn each_refusal_has_its_reason() {
    let chain: String =
        (0..7).map(|level| format!("function d{level}() {{ return d{}(); }}", level + 1)).collect();
    let cases = [
        (format!("function g() {{ /*{}*/ }}", " ".repeat(600)), "target text too big"),
        (format!("function g(a) {{ return a{}; }}", "+a".repeat(120)), "target AST is too large [early]"),
        (format!("{chain} function d7() {{}} const g = d0"), "inline depth limit reached"),
        ("function g(a) { return a ? g(0) : 0; }".into(), "target is recursive"),
        ("function* g() {}".into(), "target contains unsupported syntax [early]"),
        ("function g() { return arguments; }".into(), "target uses arguments object"),
        (
            format!(
                "function h(a) {{ return a{}; }} function g(a) {{ h(a); h(a); h(a); h(a); }}",
                "+a".repeat(80)
            ),
            "cumulative AST node limit reached",
        ),
    ];
    for (callee, reason) in cases {
        manually(move |lab| {
            train(lab, &format!("{callee}; function f() {{ return g(1); }}"), "f()");
            let tree = view!(lab, Inlining { function: "f".into(), opt: Which::Current });
            assert_eq!(tree.refused.iter().map(|refusal| &*refusal.reason).collect::<Vec<_>>(), [reason]);
        });
    }
}

#[test]
fn a_wrong_guess_is_made_only_once() {
    manually(|lab| {
        train(lab, "function f(x) { return Math.floor(x); }", "f(1.5)");
        for (expected, deopts) in [("MathFloor:Int32 Return", 1), ("MathFloor:Double Return", 0)] {
            lab.optimize("f");
            assert_eq!(outline(&graph(lab, "f", None)), expected);
            assert_eq!(lab.run("f(1e10 + 0.5)"), "10000000000");
            assert_eq!(lab.deopts().len(), deopts);
        }
    });
}

#[test]
fn a_failure_in_an_inlined_library_function_is_charged_to_that_call_alone() {
    manually(|lab| {
        train(
            lab,
            "function f(a) { a.forEach(isNaN); } function other(a) { a.forEach(isNaN); }",
            "f([{}]); other([{}])",
        );
        for (function, argument, deopts) in [("f", "undefined", 1), ("f", "undefined", 0), ("other", "{}", 0)]
        {
            lab.optimize(function);
            lab.run(&format!("{function}([{argument}])"));
            assert_eq!(lab.deopts().len(), deopts);
        }
        assert!(lab.0.shared_function("other").unwrap().taken_exits.borrow().is_empty());
    });
}

/// M3: the feedback that baseline code holds says Smi throughout, so only the typed AST can have said otherwise.
#[test]
fn the_builder_reads_the_typed_ast_of_each_inlined_callee() {
    manually(|lab| {
        train(lab, "function g(a) { return a * a; } function f(a) { return g(a) + g(a); }", "f(2)");
        assert_eq!(outline(&graph(lab, "f", None)), "Mul:Int32 Mul:Int32 Add:Int32 Return");
        lab.0.assume("g", "\"a * a\"", "number").unwrap();
        assert_eq!(outline(&graph(lab, "f", None)), "Mul:Double Mul:Double Add:Int32 Return");
        assert_eq!(lab.state("g", "a * a"), "smi");
        lab.0.clear_assumptions("g").unwrap();
        assert_eq!(outline(&graph(lab, "f", None)), "Mul:Int32 Mul:Int32 Add:Int32 Return");
    });
}

/// M4: an offset means nothing without its inlining id, since it counts from the start of that function.
#[test]
fn a_position_names_its_inlining_and_an_offset_in_that_function() {
    manually(|lab| {
        lab.0.run_cell("first", "'padding';\nfunction g(a) { return a * a; }").unwrap();
        train(lab, "function f(a) { return g(a) + g(1 + a); }", "f(2)");
        let graph = graph(lab, "f", None);
        let text_at = |position: report::Position| {
            let source = &graph.code.sources[position.inlining_id as usize];
            (position.inlining_id, &source.text[position.offset as usize..])
        };
        let values = graph.blocks.iter().flat_map(|block| &block.values);
        let arithmetic = values.filter(|value| ["Add", "Mul"].contains(&&*value.opcode));
        let places: Vec<_> = arithmetic.map(|value| text_at(value.position.unwrap())).collect();
        assert_eq!(places, [(1, "* a; }"), (0, "+ a); }"), (2, "* a; }"), (0, "+ g(1 + a); }")]);
        let inlined = &graph.code.sources[1..];
        let calls: Vec<_> =
            inlined.iter().map(|source| (&*source.script, text_at(source.call.unwrap()))).collect();
        assert!(matches!(calls[..], [("first", (0, one)), ("first", (0, two))]
            if one.ends_with("(a) + g(1 + a); }") && two.ends_with("(1 + a); }") && two.len() < 12));
    });
}

#[test]
fn tests_of_numbers_and_of_typeof_need_no_call() {
    for source in [
        "function f(a) { return Number.isInteger(a) && Number.isFinite(a) && !isNaN(a); }",
        "function f(a) { return Math.sign(Number(a)) + (a > 1) + Boolean(a); }",
        "function f(a) { const type = typeof a; return type === 'string' || type === 'number'; }",
        "const list = [1, 2]; function f(a) { return list.at(-a); }",
    ] {
        keeps(source, "f(2)", COSTLY, &[]);
    }
    keeps("function f(a) { return Number(a); }", "f('2')", &["CheckType"], &["CheckType"]);
    keeps("function f(a) { return Number('2' + a); }", "f(2)", &["InvokeFunction"], &["InvokeFunction"]);
}

#[test]
fn a_field_of_a_constant_is_folded_only_if_it_is_frozen() {
    builds("const E = Object.freeze({ a: 1 }); function f() { return E.a; }", "f()", "Return");
    builds(
        "const E = Object.seal({ a: 1 }); function f() { return E.a; }",
        "f()",
        "CheckMaps LoadField Return",
    );
}

#[test]
fn a_dictionary_is_folded_once_it_has_often_been_asked_for_a_fixed_name() {
    let source = "const E = { gone: 0, a: 1 }; delete E.gone; function f() { return E.a; }";
    builds(source, "f()", "CallStub Return");
    builds(source, "for (let j = 0; j < 20; j++) f()", "Return");
    builds(source, "f(); for (let j = 0; j < 20; j++) E['ab'[j & 1]]", "CallStub Return");
}

#[test]
fn a_default_constructor_passes_on_its_arguments_without_an_array() {
    let source = "class A { constructor(...all) { this.all = all; } } class f extends A {}";
    keeps(source, "new f(1, 2)", &["ApplyArguments"], &["ApplyArguments"]);
}

#[test]
fn a_function_whose_graph_would_grow_too_fast_stays_in_baseline_code() {
    let loops = |depth| format!("function f() {{ {} ; }}", "for (var j = 0; j < 1; j++)".repeat(depth));
    let operands =
        |depth| format!("const o = {{ k: 0 }}; function f() {{ {} 0; }}", "o.k += o.k = ".repeat(depth));
    for (source, is_refused) in
        [(loops(64), false), (loops(65), true), (operands(50), false), (operands(700), true)]
    {
        manually(move |lab| {
            train(lab, &source, "f()");
            let refusal = lab.0.optimize("f").err().map(|problem| problem.to_string());
            assert_eq!(refusal.is_some_and(|text| text.contains("too big to be optimized")), is_refused);
        });
    }
}
