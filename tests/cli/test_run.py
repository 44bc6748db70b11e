"""`cutaway run`, `show` and `export`."""

import json
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest

from support import PATIENCE

HOT = """
function load(o) { return o.x }
function sum(o) { return load(o) + 1 }
let total = 0;
for (let i = 0; i < 20000; i++) total += sum({x: 1});
console.log(total);
"""


@pytest.fixture(autouse=True)
def scripts(tmp_path):
    (tmp_path / "hot.js").write_text(HOT)
    (tmp_path / "surprise.js").write_text("console.log(sum({y: 0, x: 2}))")


def events_of(tmp_path):
    return [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]


def test_files_share_one_scope_and_events_are_written(command, tmp_path):
    assert command("run", "hot.js", "surprise.js", "--events", "events").stdout == "40000\n3\n"
    events = events_of(tmp_path)
    (deopt,) = [event for event in events if event.get("reason") == "wrong map"]
    assert (deopt["function"], deopt["kind"], deopt["frames"]) == ("sum", "eager", ["sum", "load"])
    assert events[-1] == {"event": "exit"}


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("--no-opt", set()),
        ("--stress-opt", {"optimize"}),
        ("--always-opt", {"optimize"}),
        ("--stress-deopt 7", {"optimize", "deopt"}),
        ("--stress-gc 5000 --max-heap 16", {"optimize"}),
        ("--simulate", {"optimize"}),
    ],
)
def test_every_mode_gives_the_same_answer(command, tmp_path, flags, kinds):
    assert command("run", *flags.split(), "--events", "events", "hot.js").stdout == "40000\n"
    *events, end = events_of(tmp_path)
    assert {event["event"] for event in events} >= kinds and bool(events) == bool(kinds)
    assert ("instructions" in end) == (flags == "--simulate")


def test_an_error_in_the_program_is_status_1_with_position_and_stack(command, tmp_path):
    (tmp_path / "bad.js").write_text("console.log('before')\nfunction f(o) {\n  return o.x\n}\nf(null)")
    done = command("run", "bad.js", "--events", "events", status=1)
    assert done.stdout == "before\n" and done.stderr.startswith("TypeError")
    assert "at f (bad.js:3:" in done.stderr and "\x1b" not in done.stderr
    assert events_of(tmp_path) == [{"event": "exit"}]


def test_a_second_declaration_is_still_a_syntax_error(command):
    assert "SyntaxError" in command("run", "hot.js", "hot.js", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run hot.js missing.js", "cannot read missing.js"),
        ("run .", "cannot read ."),
        ("run hot.js --no-opt --always-opt", "cannot be used with"),
        ("run hot.js --stress-gc 0", "--stress-gc"),
        ("run hot.js --events no/such/folder", "cannot write"),
        ("show grpah hot.js sum", "graph"),
        ("show graph hot.js", "needs the name of a function"),
        ("show graph hot.js smu", "Did you mean `sum`?"),
        ("show graph hot.js sum --bytes", "no option named `--bytes`"),
        ("show emit hot.js sum --format dot", "no dot form"),
    ],
)
def test_wrong_usage_is_status_2(command, arguments, message):
    done = command(*arguments.split(), status=2)
    assert message in done.stderr and done.stdout == ""


SOURCE = "#!/usr/bin/env cutaway\nconst größe = `é\n😀`\nconsole.log(größe.length, größe)\ngröße.a.b\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_people_save_them(command, tmp_path, encoding, newline):
    (tmp_path / "saved.js").write_text(SOURCE, encoding=encoding, newline=newline)
    done = command("run", "saved.js", status=1)
    assert done.stdout == "4 é\n😀\n"
    assert "saved.js:5:9" in done.stderr and "5 | größe.a.b\n" in done.stderr


def test_windows_1252_is_named(command, tmp_path):
    (tmp_path / "ansi.js").write_text("1\nconsole.log('café')", encoding="cp1252")
    message = command("run", "ansi.js", status=2).stderr
    assert "Windows-1252" in message and "line 2, column 17" in message


def test_a_closed_pipe_ends_the_program_quietly(cutaway, tmp_path):
    (tmp_path / "yes.js").write_text("for (;;) console.log('y')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([cutaway, "run", tmp_path / "yes.js"], **pipes) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(PATIENCE) == 0 and process.stderr.read() == b""


@pytest.mark.parametrize(
    ("view", "keys", "rows", "columns"),
    [
        ("feedback", [], "sites", ["id", "source", "state", "via"]),
        ("inlining", [], "functions", ["inlining_id", "parent", "name"]),
        ("reloc", ["bytes_hex"], "records", ["pc", "mode", "data"]),
        ("emit", ["code_hex"], "instructions", ["pc", "text"]),
    ],
)
def test_json_has_the_promised_keys(command, view, keys, rows, columns):
    done = command("show", view, "hot.js", "sum", "--format", "json")
    document = json.loads(done.stdout)
    assert done.stderr == "40000\n" and document["schema"] == 1
    assert all(bytes.fromhex(document[key]) for key in keys)
    assert document[rows] and all(set(columns) <= set(row) for row in document[rows])


def test_show_takes_the_views_own_options(command):
    arguments = "show reloc --tier baseline hot.js sum --mask CODE_TARGET_WITH_ID --move -16 --format=json"
    records = json.loads(command(*arguments.split()).stdout)["records"]
    assert {record["mode"] for record in records} == {"CODE_TARGET_WITH_ID"}
    assert "{y,x}" in command("show", "shapes", "hot.js", "({y: 1, x: 2})").stdout


def test_show_has_every_format(command):
    def graph(form):
        return command("show", "graph", "hot.js", "sum", "--format", form).stdout

    assert "B0" in graph("text") and graph("dot").startswith("digraph")
    assert graph("html").lower().startswith("<!doctype html>")
    assert ElementTree.fromstring(graph("svg")).tag.endswith("svg")


def test_export(command, tmp_path):
    command("export", "hot.js", "sum", "out")
    assert "begin_compilation" in (tmp_path / "out/hydrogen.cfg").read_text()
    assert "FUNCTION SOURCE (load)" in (tmp_path / "out/code.asm").read_text()
    assert "load" in (tmp_path / "out/report.html").read_text()


def limited(name, mib):
    """What a child process runs first, to be under one of `ulimit`'s limits."""
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(getattr(resource, name), (mib << 20, mib << 20))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce these limits")
class TestUnderUlimit:
    @pytest.mark.parametrize(
        ("name", "mib"),
        [("RLIMIT_AS", 3072), ("RLIMIT_DATA", 3072), ("RLIMIT_FSIZE", 64), ("RLIMIT_FSIZE", 1)],
    )
    def test_the_engine_takes_what_there_is(self, command, name, mib):
        assert command("run", "hot.js", preexec_fn=limited(name, mib)).stdout == "40000\n"

    def test_the_heap_limit_follows(self, command, tmp_path):
        (tmp_path / "hoard.js").write_text("for (const all = []; ; ) all.push(new ArrayBuffer(1e7))")
        done = command("run", "hoard.js", status=1, preexec_fn=limited("RLIMIT_AS", 3072))
        assert "the heap has reached its limit of 256 MiB" in done.stderr

    def test_too_little_is_an_error_that_names_the_cause(self, command):
        done = command("run", "hot.js", status=2, preexec_fn=limited("RLIMIT_AS", 400))
        assert "ulimit -v" in done.stderr
