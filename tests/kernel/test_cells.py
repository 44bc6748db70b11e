"""Cells and commands, as a notebook's user meets them."""

import re

import pytest

from support import ROOT

ADD = "function add(a, b) { return a + b }\n"


def test_the_last_value_is_printed_as_node_would(kernel):
    assert kernel.ok("({s: 'é😀', z: -0})").value == "{ s: 'é😀', z: -0 }"
    assert kernel.ok("let nothing = 1").outputs == []


def test_the_example_in_the_readme(kernel):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    result = kernel.ok(re.search(r"```javascript\n(.*?)```", readme, re.DOTALL)[1])
    assert "<svg" in result.html
    for excerpt in re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1].split("\n\n"):
        assert excerpt in result.text


def test_a_cell_can_be_run_again(kernel):
    kernel.ok("const k = 1; class P { get v() { return k } }; function use() { return new P().v }")
    kernel.ok("const k = 2; class P { get v() { return 10 * k } }")
    assert kernel.ok("use()").value == "20"


def test_code_and_commands_run_in_order(kernel):
    result = kernel.ok(
        f"%set tiering manual\n{ADD}add(1, 2)\n%optimize add\nadd(1.5, 2)\n%deopts add\nadd(2, 2)"
    )
    assert "not a Smi" in result.text and result.value == "4"


def test_an_error_below_a_command_has_the_cells_own_position(kernel):
    result = kernel.run("%set tiering manual\n\nconst größe = '😀'; größe.a.b\nconsole.log('unreached')")
    assert result.status == "error" and "unreached" not in result.text
    assert "TypeError" in result.error and "In[1]:3:" in result.error
    assert "3 | const größe = '😀'; größe.a.b" in result.error


def test_optimizations_are_summed_up_in_html_only(kernel):
    result = kernel.ok(ADD + "for (let i = 0; i < 1e5; i++) add(i, 1); undefined")
    assert "add" in result.html and result.text == ""


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%grpah add", "Did you mean `%graph`?"),
        ("%graph ad", "Did you mean `add`?"),
        ("%graph add", "call it first"),
        ("%graph add --aftr gvn", "Did you mean `--after`?"),
        ("%set teiring manual", "tiering"),
        ("%set tiering sometimes", "manual"),
        ("%help grap", "%graph"),
        ("%run missing.js", "cannot read missing.js"),
        ("%check no-such-exercise", "no exercise named"),
    ],
)
def test_a_mistaken_command_says_what_to_do(kernel, cell, message):
    kernel.ok(ADD)
    assert message in kernel.run(cell).error


def test_every_command_of_the_help_has_a_page_and_is_in_the_manual(kernel):
    commands = kernel.reply(kernel.client.complete("%"))["matches"]
    overview = kernel.ok("%help").text
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert len(commands) > 20
    for command in commands:
        assert command in overview and command in manual
        assert command in kernel.ok(f"%help {command}").text


@pytest.mark.parametrize("view", "parse feedback graph inlining reloc emit passes regalloc timeline".split())
def test_every_view_has_text_and_html(kernel, view):
    result = kernel.ok(f"{ADD}add(1, 2); add(3, 4)\n%{view} add")
    assert "add" in result.text and "add" in result.html


def test_run_reads_a_file_and_export_writes_three(kernel, tmp_path):
    (tmp_path / "my file.js").write_text(ADD + "console.log(add('é', 1))", encoding="utf-16")
    assert kernel.ok("%run my file.js").stdout == "é1\n"
    kernel.ok("%optimize add\n%export add out/add")
    assert {path.name for path in (tmp_path / "out/add").iterdir()} == {
        "hydrogen.cfg",
        "code.asm",
        "report.html",
    }


def test_many_lines_of_output_are_few_messages(kernel):
    result = kernel.ok("for (let i = 0; i < 10000; i++) console.log(i)")
    assert result.stdout.split() == [str(i) for i in range(10000)]
    assert len(result.outputs) < 1000


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("'😀'; oute|", "'😀'; outer"),
        ("f(point.len|, 1)", "f(point.length2, 1)"),
        ("f(...oute|)", "f(...outer)"),
        ("1\n%regal|", "1\n%regalloc"),
        ("%graph Point.prototype.no|", "%graph Point.prototype.norm"),
        ("%graph f --sta|", "%graph f --states"),
        ("%graph --form dom|", "%graph --form dominators"),
        ("%graph f --after gv|", "%graph f --after gvn"),
        ("%set tiering man|", "%set tiering manual"),
        ("%run da|", "%run data.js"),
        ("%run my fi|", "%run my file.js"),
        ("point?.len|", "point?.length2"),
        ("points[0].len|", "points[0].length2"),
        ("point\n  .len|", "point\n  .length2"),
        ("const brandNew = 1; brand|", "const brandNew = 1; brandNew"),
        ("%graph Point.no|", "%graph Point.norm"),
        ("%graph outer.in|", "%graph outer.inner"),
        ("%graph inn|", "%graph inner"),
        ("%graph point.len|", None),
        ("f(1)\n  %regal|", "f(1)\n  %regalloc"),
        ("%graph f --after=gv|", "%graph f --after=gvn"),
        ("%graph f --after al|", "%graph f --after all"),
        ("%pipeline disable licm,gv|", "%pipeline disable licm,gvn"),
        ("%reloc f --mask POSITION,DEOPT_I|", "%reloc f --mask POSITION,DEOPT_ID"),
        ("%help not a Sm|", "%help not a Smi"),
        ("%step f(1, point.len|", "%step f(1, point.length2"),
        ('%assume f "a + b" shape(point.len|', '%assume f "a + b" shape(point.length2'),
        ('%assume f "a + b" sm|', '%assume f "a + b" smi'),
        ("f().|", None),
        ("'poi|", None),
        ("point.loud.|", None),
    ],
)
def test_completion(kernel, tmp_path, typed, completed):
    (tmp_path / "data.js").touch()
    (tmp_path / "my file.js").touch()
    kernel.ok(
        "class Point { norm() {} }; const point = {length2: 1, get loud() { throw globalThis.ran = 1 }}"
    )
    kernel.ok("const points = [point]; function outer() { function inner() {} }")
    code = typed.replace("|", "")
    reply = kernel.reply(kernel.client.complete(code, typed.index("|")))
    results = [
        code[: reply["cursor_start"]] + match + code[reply["cursor_end"] :] for match in reply["matches"]
    ]
    assert results == ([completed] if completed else [])
    assert kernel.ok("typeof ran").value == "'undefined'"


def offered(kernel, code):
    return kernel.reply(kernel.client.complete(code))["matches"]


def test_completion_puts_an_objects_own_names_first(kernel):
    kernel.ok(
        "class Pt { constructor() { this.y = this.x = 1 } norm() {} static make() {} }; const pt = new Pt()"
    )
    names = offered(kernel, "pt.")
    assert names[:3] == ["x", "y", "norm"] and not any(name.startswith("__") for name in names)
    assert "__proto__" in offered(kernel, "pt._")
    assert set(offered(kernel, "%graph Pt.")[:2]) == {"make", "norm"}
    assert offered(kernel, "%graph ")[0] == "Pt" and "parseInt" not in offered(kernel, "%graph ")


def test_every_site_guard_and_id_that_is_offered_is_accepted(kernel):
    kernel.ok(
        "%set tiering manual\nfunction f(o) { return o.x +\n o.x * o['y'] }; f({x: 1, y: 2}); f({x: 1, y: 2})"
    )
    before = kernel.ok("%timeline").text
    sites, guards = offered(kernel, "%assume f "), offered(kernel, "%fail f ")
    assert kernel.ok("%timeline").text == before
    assert offered(kernel, '%assume f "o.x"') == ['"o.x"@1', '"o.x"@2']
    assert offered(kernel, '%assume f "o.x *') == ['''"o.x * o['y']"''']
    assert len(sites) == 5 and len(guards) >= 3
    for command in [*(f"%fail f {guard}" for guard in guards), *(f"%assume f {site} any" for site in sites)]:
        kernel.ok(command)
    kernel.ok("%optimize f")
    first, second = offered(kernel, "%diff f ")
    assert offered(kernel, "%graph f --opt ") == ["last", first, second]
    kernel.ok(f"%diff f {first} {second}")


@pytest.mark.parametrize(
    ("cell", "message", "place"),
    [
        ("for (;;) {\n  add(1, 2)\n  %graph add\n}", "inside the `{` of line 1", ":3:3"),
        ("%set\n\nadd(1,\n%graph add\n2)", "inside the `(` of line 3", ":4:1"),
        ("function g() {\n  if (1) {\n  }\n%graph add", "inside the `{` of line 1", ":4:1"),
        ("if (add)\n  %graph add", "in the middle of a statement", ":2:3"),
        ("{ %graph add }", "a line of its own", ":1:3"),
        ("'é'; add(1, 2) %graph add", "a line of its own", ":1:16"),
        ("%run commands.js", "works only in a cell", "commands.js:2:1"),
    ],
)
def test_a_command_in_the_wrong_place_is_blamed(kernel, tmp_path, cell, message, place):
    (tmp_path / "commands.js").write_text("add(1, 2);\n%graph add")
    error = kernel.run(cell).error
    assert "UsageError: `%graph`" in error and message in error and f"{place}\n" in error


def test_a_command_below_a_true_syntax_error_is_not_blamed(kernel):
    assert "SyntaxError" in kernel.run("add(1; 2\n%graph add").error
    assert "SyntaxError" in kernel.run("x = 7 %step + ;").error


def test_an_indented_command_below_a_line_with_no_semicolon(kernel):
    assert "Add" in kernel.ok(f"{ADD}  add(1, 2)\n  %graph add").text
    assert kernel.ok("const step = 4, r = 7\n  %step + 1\nr").value == "4"


def test_a_failed_declaration_leaves_its_name_usable(kernel):
    assert "'fs'" in kernel.run('const { performance } = require("fs")').error
    assert kernel.ok("typeof performance.now()").value == "'number'"


def test_natives_syntax_is_javascript_and_not_a_command(kernel):
    cell = "function twice(x) { return 2 * x }\ntwice(1);\n%OptimizeFunctionOnNextCall(twice);\ntwice(2);\n"
    assert kernel.ok(cell + "%GetOptimizationStatus(twice)").value == "81"
    assert "on request" in kernel.ok("%timeline twice").text
    assert "%OptimizeOsr" in kernel.ok("%help natives").text
    assert "%bench" in kernel.run("%timeit twice(1)").error


def test_reset_says_what_stays(kernel):
    assert kernel.ok("%reset").stdout.endswith("Definitions, objects and settings stay.\n")
    kernel.ok("%pipeline disable gvn\n%pipeline insert dead-code --after licm\n%set inlining off")
    said = kernel.ok("%reset").stdout
    assert all(
        part in said
        for part in ["`gvn` is disabled", "`dead-code-2` is added", "`inlining off`", "%pipeline reset"]
    )
    assert "pipeline" not in kernel.ok("%pipeline reset\n%reset").stdout.splitlines()[-1]


def test_after_a_reset_the_same_cells_show_what_they_first_did(kernel):
    kernel.ok(f"%set tiering manual\n{ADD}")
    cell = "add(1, 2); add(1, 2)\n%optimize add\nadd(1, 2)\n%feedback add\n%emit add\n%deopts\n%timeline add"
    first = kernel.ok(cell).text
    kernel.ok("add(0.5, 1)\n%bench add('a', 1)\nadd({}, 1)\n%reset add\nadd(1, 2)")
    kernel.ok(f"%fail add {offered(kernel, '%fail add ')[0]}\n%assume add 'a + b' string\n%reset")
    assert kernel.ok(cell).text == first


def test_shift_tab(kernel):
    def inspect(typed):
        reply = kernel.reply(kernel.client.inspect(typed.replace("|", ""), typed.index("|")))
        return reply["data"].get("text/plain")

    kernel.ok(ADD)
    assert re.search(r"add\(a, b\)", inspect("a|dd")) and inspect("add(1, |") == inspect("add|")
    assert "--mask MODES" in inspect("%rel|oc add")
    assert inspect("unheardOf|") is None


def test_deopts_can_be_chosen_by_their_reason(kernel):
    kernel.ok("function f(o) { return o.x + 1 }\nf({ x: 1 })\n%optimize f\nf({ y: 0, x: 1 })")
    kernel.ok("function g(a) { return a * 2 }\ng(1)\n%optimize g\ng(2 ** 30)")
    for words in ('"wrong map"', "MAP"):
        shown = kernel.ok(f"%deopts --reason {words}").text
        assert "1 deopt" in shown and "f, optimization" in shown and "overflow" not in shown
    assert 'No deopt has the reason "overflow".' in kernel.ok("%deopts f --reason overflow").text
