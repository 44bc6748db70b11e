"""`%heap` and the back end's steppers, as a notebook meets them."""

import json
import subprocess

GARBAGE = """\
function make(n) { const all = []; for (let i = 0; i < n; i++) all.push({ i }); return all; }
var kept = make(100); make(250).length"""
SPILL_ALL = "function spillAll(f) { return f.values.map(() => ({ place: 'stack' })); }"


def test_show_has_the_promised_keys_and_repeats(cutaway, tmp_path):
    script = tmp_path / "garbage.js"
    script.write_text(f"{GARBAGE}; for (let i = 0; i < 400; i++) make(1000);")

    def show(*words):
        return subprocess.check_output([cutaway, "show", "heap", script, *words], text=True)

    plain, collected = (
        json.loads(show("--format", "json", *words)) for words in ([], ["--collect", "--steps"])
    )
    assert collected["collections"] == plain["collections"] + 1 > 1
    assert collected["live_bytes"] == plain["live_bytes"] > 0
    assert "steps" not in plain and all(step["text"] for step in collected["steps"])
    assert show("kept[3]") == show("kept[3]")


def test_a_collection_shows_in_the_timeline(kernel):
    kernel.ok(GARBAGE)
    assert "collection" not in kernel.ok("%timeline").text
    assert "0 collections" in kernel.ok("%heap kept").text
    assert "Collected first" in kernel.ok("%heap --collect").text
    assert "collection 1" in kernel.ok("%timeline make").text


def test_code_from_a_students_allocator_has_no_scan_to_step_through(kernel):
    kernel.ok("function add(a, b) { return a + b; }\nadd(1, 2);\n%optimize add")
    kernel.ok(f"{SPILL_ALL}\n%replace allocator spillAll\n%optimize add")
    assert "your allocator `spillAll`" in " ".join(kernel.run("%regalloc add --steps").error.split())
    assert "the scan is over" in kernel.ok("%regalloc add --steps --opt 0").text
