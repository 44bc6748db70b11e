//! Scripts at the limits of size and nesting run in both tiers, and those beyond them leave the session usable.

use engine::Tiering;

use crate::support::with_tiering;

#[test]
fn the_deepest_scripts_run() {
    for tiering in [Tiering::Off, Tiering::Always] {
        with_tiering(tiering, |lab| {
            let mut call = |body: String| lab.run(&format!("(function (x) {{ {body} }})(1)"));
            assert_eq!(call(format!("return x{}", "+x".repeat(4900))), "4901");
            assert_eq!(call(format!("{} return 2", "if (!x) return 1; else ".repeat(4900))), "2");
            assert_eq!(call(format!("return {}x{}.length", "[".repeat(990), "]".repeat(990))), "1");
            assert_eq!(call(format!("return {}x{}", "(() => ".repeat(240), ")()".repeat(240))), "1");
        });
    }
}

#[test]
fn a_script_that_is_too_deep_is_an_error_like_any_other() {
    with_tiering(Tiering::Auto, |lab| {
        lab.run("const kept = 7");
        let error = lab.0.run_cell("cell", &"[".repeat(100_000)).unwrap_err();
        assert_eq!(
            error.to_string(),
            "SyntaxError: The script is nested too deeply: the limit is 1000 open brackets"
        );
        assert_eq!(
            lab.run("try { new Function('!'.repeat(1e5) + 'x') } catch (e) { e.name + kept }"),
            "'SyntaxError7'"
        );
    });
}

#[test]
fn a_deep_script_can_be_compiled_when_the_stack_is_nearly_full() {
    with_tiering(Tiering::Off, |lab| {
        let script = "
            function atTheBottom(action) { try { return atTheBottom(action) } catch { return action() } }
            const text = 'return x' + '+x'.repeat(4900);
            let sum;
            atTheBottom(() => (sum ??= new Function('x', text))(1))";
        assert_eq!(lab.run(script), "4901");
    });
}

#[test]
fn every_endless_recursion_is_a_range_error_that_can_be_caught() {
    with_tiering(Tiering::Auto, |lab| {
        for body in [
            "return again() + 1",
            "(function* endless() { yield* endless() })().next()",
            "class Nested { inner = new Nested() } new Nested()",
            "const { apply } = Function, list = [apply]; list.push(list); apply.apply(apply, list)",
            "[1].map(again)",
            "[1, 2].sort(again)",
            "'a'.replace(/a/, again)",
            "again.apply(null, [])",
            "({ get x() { return this.x; } }).x",
            "`${{ toString: again }}`",
            "JSON.stringify({ toJSON: again })",
        ] {
            let cell =
                format!("try {{ (function again() {{ {body}; }})() }} catch (error) {{ `${{error}}` }}");
            assert_eq!(lab.run(&cell), "'RangeError: Maximum call stack size exceeded'", "{body}");
        }
    });
}
