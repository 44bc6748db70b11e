"""Rust cells and students' passes, through the real kernel and the real evcxr."""

import json
import os
import re
import shutil
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from support import PATIENCE, ROOT
from support.kernel import Kernel

SCALE = "function scale(x) { return x * 3 } for (let i = 1; i < 5; i++) scale(i)"
RUN_SCALE = "%optimize scale\nscale(10)"


def rust_pass(name, body):
    """A pass whose `body` runs for each `Mul`, which it knows as `value`."""
    return f"""%%rust
fn {name}(graph: &mut Graph) {{
    for value in graph.values() {{
        if graph.op(value) == Op::Mul {{
            {body}
        }}
    }}
}}"""


def times(factor):
    return rust_pass("times", f"let factor = graph.int32({factor}); graph.set_operand(value, 1, factor);")


@pytest.fixture(scope="module")
def shared_kernel(prepared):
    with Kernel() as kernel:
        yield kernel


@pytest.fixture
def rust(shared_kernel):
    """One kernel for most tests, because starting a host takes seconds."""
    shared_kernel.ok(f"%pipeline reset\n%set tiering manual\n{SCALE}")
    return shared_kernel


def test_the_examples_in_the_manual(rust):
    page = (ROOT / "docs" / "writing-a-pass.md").read_text(encoding="utf-8")
    results = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language == "text":
            assert code in results[-1].text
        else:
            results.append(rust.ok(code, timeout=3 * PATIENCE))
    _, looked, _, folded, _, refuted, _, peeled = results
    assert "Mul" in looked.stdout and "<svg" in looked.html and "Div" in looked.text
    assert "its operands are constants" in folded.text
    assert peeled.value == "20" and "the first iteration is peeled" in peeled.text and not peeled.stderr
    without, with_it = re.search(r"(\d+) -> (\d+) .*All the counted programs", folded.stdout).groups()
    assert "no counterexample" in folded.stdout and int(with_it) < int(without)
    assert "x * 0" in refuted.stderr and "console.log(f(-5));" in refuted.stderr
    assert "f(NaN)" not in refuted.stderr

    propagate, peel = (
        re.search(rf"%%rust\nfn {name}.*?(?=```)", page, re.S)[0] for name in ("number_for", "peel")
    )
    rust.ok(
        propagate.replace("graph.holds(value, number)", "true") + peel[6:].replace("graph.repair_ssa();", "")
    )
    careless = rust.ok("%pipeline reset\n%pipeline test propagate\n%pipeline test peel").stderr
    assert re.search(
        r"i\d+ \(Constant\) is \S+, which int32 cannot hold. The rule: a value must be", careless
    )
    assert re.search(r"\w\d+ \(\w+\) uses \w\d+, .* The rule: a definition must dominate", careless)


def test_the_later_definition_says_which_language_a_name_means(rust):
    rust.ok("function both(graph) { console.log('JavaScript') }")
    rust.ok('%%rust\nfn both(_: &mut Graph) { println!("Rust"); }')
    assert "Rust\n" in rust.ok("%pipeline add both\n%optimize scale").stdout
    rust.ok("function both(graph) { console.log('JavaScript') }")
    assert "JavaScript\n" in rust.ok("%pipeline add both\n%optimize scale").stdout
    assert "new definition" not in rust.ok("%%rust\nfn both(_: &mut Graph) {}").stdout


def test_state_and_output_last_between_cells(rust):
    assert rust.ok('%%rust\nlet n: i32 = 20;\nprint!("a");\nprint!("b");').stdout == "ab"
    assert rust.ok("%%rust\nn + reloc::Mode::Position as i32").value == "29"


def test_a_variable_needs_no_type(rust):
    assert rust.ok("%%rust\nlet a = 1; a").value == "1"
    cell = """%%rust
let mut table = std::collections::HashMap::new();
table.insert("key".to_string(), vec![(0.5, std::collections::BTreeSet::from([ValueId(7)]))]);
let (letter, mut range) = ('é', 0..3);
let late; late = 2.5; // a comment
let graph = graph_of("scale");
let v = vec![1, 2]"""
    assert rust.ok(cell).text == ""
    used = rust.ok('%%rust\n(a, table["key"][0].1.len(), letter, range.next(), late, graph.name(), v)')
    assert used.value == """(1, 1, 'é', Some(0), 2.5, "scale", [1, 2])"""


def test_a_variable_that_cannot_be_kept_lasts_for_its_cell(rust):
    rust.ok("%%rust\nlet (add, list) = (0, vec![5]);")
    result = rust.ok('%%rust\nlet add = |x| x + 1;\nlet first = &list[0];\nlet word = "kept";\nadd(*first)')
    assert result.value == "6" and re.findall(r"variable `(\w+)`", result.stderr) == ["add", "first"]
    assert rust.ok("%%rust\n(word, list)").value == '("kept", [5])'
    assert "cannot find value `add`" in rust.run("%%rust\nadd").error


def test_bytes_that_are_not_text_stay_in_their_cell(rust):
    result = rust.ok(r"""%%rust
use std::io::{Write, stderr, stdout};
stdout().write_all(b"\xff\n").unwrap();
stderr().write_all(b"\xfe\n").unwrap();
stdout().write_all(b"unfinished\xc3").unwrap();""")
    assert (result.stdout, result.stderr) == ("\ufffd\nunfinished\ufffd\n", "\ufffd\n")
    result = rust.ok('%%rust\neprintln!("next"); write!(stdout(), "before").unwrap(); 7')
    assert (result.stdout, result.stderr, result.value) == ("before\n", "next\n", "7")


@pytest.mark.parametrize(
    ("code", "message", "place"),
    [
        ("let a = std::", "found the end of the cell", ":2:13"),
        ("fn f() {\n    let a = (1;\n}", "delimiter", ":3:13"),
        ('let s = "open', "unterminated", ":2:9"),
        ("let z = 1; let é: String = z;", "mismatched types", ":2:28"),
        ("let s = String::new(); let t = s; s.len()", "moved value", ":2:35"),
        ("struct Mute;\nMute", "doesn't implement `Debug`", ":3:1"),
        ("use nowhere::thing;", "unresolved import", ":2:5"),
    ],
)
def test_an_error_shows_only_what_was_typed(rust, code, message, place):
    error = rust.run(f"%%rust\n{code}").error
    assert message in error and f"]{place} " in error, error
    assert not re.search("evcxr|cutaway_|lib.rs", error), error


def test_an_error_in_an_earlier_cell_quotes_its_line(rust):
    rust.ok("%%rust\ntype Width = u8;\nfn width() -> Width { 7 }")
    error = rust.run("%%rust\ntype Width = String;").error
    assert "an earlier cell" in error and "fn width() -> Width { 7 }" in error, error
    assert not re.search("evcxr|lib.rs", error), error


def test_a_cell_that_defines_and_then_panics_has_defined(rust):
    assert "too late" in rust.run(rust_pass("in_time", "") + '\npanic!("too late");').error
    assert "part of the compiler" in rust.ok("%pipeline add in_time").stdout


def test_a_dependency_can_be_added(rust):
    assert rust.ok('%%rust\n:dep itoa = "1"\nitoa::Buffer::new().format(12345).len()').value == "5"


def test_completion_knows_the_api(rust):
    rust.ok("%%rust\n1")
    cell = "%%rust\nfn f(graph: &mut Graph) { graph.as_in"
    reply = rust.reply(rust.client.complete(cell + " }", len(cell)))
    assert any(match.startswith("as_int32") for match in reply["matches"])
    assert reply["cursor_start"] == len(cell) - len("as_in")


def test_a_compile_error_points_into_the_cell(rust):
    error = rust.run("%%rust\nfn wrong(graph: &mut Graph) {\n    let é: i32 = graph.values();\n}").error
    assert "mismatched types" in error and "]:3:18" in error and "let é: i32 = graph.values();" in error
    assert "no Rust cell has defined `fn wrong(" in rust.run("%pipeline add wrong").error
    rust.ok("%%rust\nfn wrong(number: i32) -> i32 { number }")
    assert "must be declared as `fn wrong(graph: &mut Graph)`" in rust.run("%pipeline add wrong").error


def test_a_pass_changes_the_code_that_runs_and_can_be_redefined(rust):
    assert rust.ok(RUN_SCALE).value == "30"
    rust.ok(times(4))
    assert rust.ok(f"%pipeline add times\n{RUN_SCALE}").value == "40"
    assert "times" in rust.ok("%passes scale").text
    assert re.search(r"Constant.* 4\b", rust.ok("%diff scale").text)
    assert "new definition of `times`" in rust.ok(times(5)).stdout
    assert rust.ok("scale(10)").value == "30", "the old pass's code is gone"
    assert rust.ok(RUN_SCALE).value == "50"


def test_invalid_ssa_names_the_pass_the_value_and_the_rule(rust):
    rust.ok(rust_pass("careless", 'graph.remove(value, "looks unused");'))
    error = rust.run(f"%pipeline add careless\n{RUN_SCALE}").error
    assert re.search(r"pass `careless`.* uses i\d+, which has been removed.*must dominate", error, re.S)
    hot = rust.ok("%set tiering stress\nfor (let i = 0; i < 5; i++) scale(i); scale(10)")
    assert hot.value == "30" and "pass `careless`" in hot.stderr
    assert "which has been removed" in rust.ok("%pipeline test careless").stderr


def test_a_wrong_frame_state_is_found_by_forcing_deopts(rust):
    rust.ok("""%%rust
fn forgetful(graph: &mut Graph) {
    for state in graph.values() {
        for (index, slot) in graph.operands(state).to_vec().into_iter().enumerate() {
            if graph.role(state) == Role::State && graph.op(slot) == Op::Phi {
                let first = graph.operand(slot, 0);
                if graph.control_flow().is_loop_header(graph.block_of(slot)) && graph.as_number(first).is_none() {
                    graph.set_operand(state, index, first);
                }
            }
        }
    }
}""")
    verdict = rust.ok("%pipeline test forgetful").stderr
    assert "frame states" in verdict and len(verdict.splitlines()) < 20


def test_a_panic_costs_nothing(rust):
    assert "oh no" in rust.run('%%rust\npanic!("oh no");').error
    assert "`nowhere`" in rust.run('%%rust\ngraph_of("nowhere")').error
    rust.ok(rust_pass("nervous", 'panic!("{value} is a product");'))
    error = rust.run(f"%pipeline add nervous\n{RUN_SCALE}").error
    assert "pass `nervous`" in error and "is a product" in error and "in: panic!(" in error
    assert rust.ok(f"%pipeline disable nervous\n{RUN_SCALE}").value == "30"


def test_an_interrupt_stops_a_cell_and_keeps_functions(rust):
    rust.ok("%%rust\nfn answer() -> i32 { 42 }")
    assert "Interrupted" in rust.interrupt(rust.start('%%rust\nprintln!("go");\nloop {}')).error
    assert rust.ok("%%rust\nanswer()").value == "42"


def test_an_endless_pass_is_interrupted_or_stopped(rust):
    rust.ok(rust_pass("endless", 'println!("go"); loop {}'))
    rust.ok("%pipeline add endless")
    assert "interrupted" in rust.interrupt(rust.start(RUN_SCALE)).error.lower()
    assert "endless loop" in rust.run(RUN_SCALE).error
    assert rust.ok("scale(10)").value == "30"


def test_code_that_crashes_the_engine_loses_no_definition(rust):
    rust.ok("""%%rust
fn trusting(graph: &mut Graph) {
    for value in graph.values() {
        if let Op::CheckMaps(_) = graph.op(value) {
            graph.vouch_for(value);
            graph.remove(value, "it has always passed");
        }
    }
}""")
    rust.ok("function x(p) { return p.x } for (let i = 0; i < 5; i++) x({ x: i })\n%pipeline add trusting")
    error = rust.run("%optimize x\nx(1)").error
    assert "wild address" in error and "%pipeline add trusting" in error
    assert rust.ok("[x(1), scale(10)]").value == "[ undefined, 30 ]"
    assert "trusting" in rust.ok("%pipeline add trusting").stdout


def test_an_exercise_can_test_and_use_a_pass(rust, tmp_path):
    (tmp_path / "quadruple.js").write_text("""exercise({ answer: "times", language: "rust", check(name) {
      function f(x) { return x * 3; }
      f(1); f(2);
      const wrong = cutaway.withPass(name, { after: "gvn" }, () => (cutaway.optimize(f), f(10)));
      return `${wrong} ${f(10)} ${cutaway.testPass(name).passed}`;
    } });""")
    rust.ok(times(4))
    assert "passed. 40 30 false" in rust.ok(f"%exercises {tmp_path}\n%check quadruple").stdout


def test_a_flood_ends_with_its_cell(rust):
    rust.interrupt(rust.start('%%rust\nloop { println!("flood") }'))
    assert rust.ok("%%rust\n2").text == "2"
    assert len(rust.ok('%%rust\n"x".repeat(4_000_000)').text) < 1_000_000
    drawn = rust.ok('%%rust\n{ let graph = graph_of("scale"); for _ in 0..110 { graph.show() } }')
    assert drawn.html.count("<svg") and len(drawn.outputs) == 101 and "Over 100 graphs" in drawn.stderr


def copy_of_the_cache(folder):
    ignore = shutil.ignore_patterns("cutaway-cells-*", "workshop")
    return shutil.copytree(os.environ["CUTAWAY_CACHE"], folder, ignore=ignore)


def test_a_second_kernel_with_a_space_in_its_cache_has_its_own_definitions(rust, tmp_path):
    cache = copy_of_the_cache(tmp_path / "my home" / "cache")
    with Kernel(env=os.environ | {"CUTAWAY_CACHE": str(cache)}) as other:
        # The libraries are at a new path, so this compiles them again.
        other.ok(f"{SCALE}\n{times(7)}", timeout=3 * PATIENCE)
        rust.ok(times(4))
        request = other.send(f"%pipeline add times\n{RUN_SCALE}")
        assert rust.ok(f"%pipeline add times\n{RUN_SCALE}").value == "40"
        assert other.collect(request).value == "70"


def test_a_prepared_cache_serves_a_user_who_cannot_write_to_it(prepared, cutaway, command, tmp_path):
    cache = copy_of_the_cache(tmp_path / "shared")
    environment = os.environ | {"CUTAWAY_CACHE": str(cache)}
    command("install", "--rust", env=environment, timeout=None)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/any-pass.js").write_text(
        'exercise({ answer: "times", language: "rust", check: (name) => cutaway.pipeline(`add ${name}`) })'
    )
    (tmp_path / "work.ipynb").write_text(json.dumps(new_notebook(cells=[new_code_cell(times(4))])))

    def as_a_student(*arguments, **variables):
        # Permissions bind root only once it has given up this capability.
        bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
        run = [*bound, cutaway, *arguments]
        return subprocess.check_output(run, cwd=tmp_path, env=environment | variables, text=True)

    subprocess.run(["chmod", "-R", "a-w", cache], check=True)
    try:
        assert "any-pass,true," in as_a_student("grade", "work.ipynb", "--exercises", "mine")
        assert "Its owner must prepare it" in as_a_student("doctor", CARGO_HOME=str(tmp_path))
    finally:
        subprocess.run(["chmod", "-R", "u+w", cache], check=True)


def test_without_cargo_everything_else_works(tmp_path):
    with Kernel(env=os.environ | {"PATH": str(tmp_path), "CARGO_HOME": str(tmp_path)}) as kernel:
        assert "https://rustup.rs" in kernel.run("%%rust\n1").error
        assert kernel.ok(f"{SCALE}\n{RUN_SCALE}").value == "30"

        (tmp_path / "cargo").write_text("#!/bin/sh\necho no default toolchain >&2; exit 1")
        (tmp_path / "cargo").chmod(0o755)
        assert "`cargo --version` failed: no default toolchain" in kernel.run("%%rust\n1").error
