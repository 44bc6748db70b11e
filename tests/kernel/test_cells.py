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
    assert "<svg" in result.html and "wrong map" in result.text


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
        ("'😀'; poi|", "'😀'; point"),
        ("f(point.len|, 1)", "f(point.length2, 1)"),
        ("f(...poi|)", "f(...point)"),
        ("1\n%regal|", "1\n%regalloc"),
        ("%graph Point.prototype.no|", "%graph Point.prototype.norm"),
        ("%graph f --st|", "%graph f --states"),
        ("%graph --form dom|", "%graph --form dominators"),
        ("%graph f --after gv|", "%graph f --after gvn"),
        ("%set tiering man|", "%set tiering manual"),
        ("%run da|", "%run data.js"),
        ("'poi|", None),
        ("point.loud.|", None),
    ],
)
def test_completion(kernel, tmp_path, typed, completed):
    (tmp_path / "data.js").touch()
    kernel.ok(
        "class Point { norm() {} }; const point = {length2: 1, get loud() { throw globalThis.ran = 1 }}"
    )
    code = typed.replace("|", "")
    reply = kernel.reply(kernel.client.complete(code, typed.index("|")))
    results = [
        code[: reply["cursor_start"]] + match + code[reply["cursor_end"] :] for match in reply["matches"]
    ]
    assert results == ([completed] if completed else [])
    assert kernel.ok("typeof ran").value == "'undefined'"


def test_shift_tab(kernel):
    def inspect(typed):
        reply = kernel.reply(kernel.client.inspect(typed.replace("|", ""), typed.index("|")))
        return reply["data"].get("text/plain")

    kernel.ok(ADD)
    assert re.search(r"add\(a, b\)", inspect("a|dd")) and inspect("add(1, |") == inspect("add|")
    assert "--mask MODES" in inspect("%rel|oc add")
    assert inspect("unheardOf|") is None
