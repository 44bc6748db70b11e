"""Every lesson and demo, through the real kernel. `-k 03` picks one."""

import html
import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from build import NOTEBOOKS, all_lessons
from support import ROOT
from support.kernel import Result

every_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.name)


def run_all(notebook, **environment):
    """The result of each code cell, by id. An error that the lesson does not announce fails the test."""
    client = NotebookClient(notebook, timeout=None, resources={"metadata": {"path": NOTEBOOKS}})
    client.execute(env=os.environ | environment)
    return {cell.id: Result(cell.outputs) for cell in notebook.cells if cell.cell_type == "code"}


def spaced(text):
    return " ".join(text.split())


def holds(claim, wanted, result):
    text = spaced(result.text)
    match claim:
        case "shows":
            return spaced(wanted) in text
        case "lacks":
            return spaced(wanted) not in text
        case "matches":
            return re.search(wanted, result.text, re.MULTILINE)
        case "count":
            number, _, wanted = wanted.partition(" ")
            return text.count(spaced(wanted)) == int(number)
        case "summary":
            visible = re.sub(r"<(style|script)\b.*?</\1>|<[^>]*>", "", result.html, flags=re.DOTALL)
            return spaced(wanted) in spaced(html.unescape(visible))
        case "throws":
            return result.error and wanted in result.error
    return True


def assert_claims(lesson, results):
    broken = [
        f"`//: {claim} {wanted}` is not true of\n{cell.text['starter']}\n--- which gave\n{result.text}"
        for number, cell in enumerate(lesson.cells())
        if (result := results.get(f"cell-{number}"))
        for claim, wanted in cell.claims
        if not holds(claim, wanted, result)
    ]
    assert not broken, "\n\n".join(broken)


def assert_passed(result, name):
    assert result.stdout.startswith(f"✓ {name}: passed") and not result.stderr, result.text


def assert_failed_helpfully(result, name):
    assert result.stderr.startswith(f"✗ {name}: not yet.") and result.value is None, result.text
    assert max(len(line) for line in result.stderr.splitlines() if " " in line.strip()) <= 100, result.stderr
    for unhelpful in ["is not defined. Run the cell", "The check could not use", "While checking"]:
        assert unhelpful not in spaced(result.stderr), (
            f"the check should explain this itself:\n{result.stderr}"
        )


def steady_text(cell, result):
    """A cell's text without what differs between runs: timings."""
    if cell.claimed("varies"):
        return ""
    if "%bench" in cell.text["starter"]:
        return re.findall(r"[A-Za-z]{4,}", result.text)[:3]
    return result.text


@every_lesson
def test_run_all_then_answer(lesson):
    """As a student goes: "Run All" on the untouched notebook, then a wrong answer, then the right one."""
    exercises = [cell for cell in lesson.cells() if cell.exercise]
    notebook = lesson.notebook()
    for cell in exercises:
        for version in ["wrong", "solution"]:
            for step, code in [("answer", cell.text[version]), ("check", f"%check {cell.exercise}")]:
                notebook.cells.append(nbformat.v4.new_code_cell(code, id=f"{version}-{step}-{cell.exercise}"))
        notebook.cells.append(nbformat.v4.new_code_cell(f"%hint {cell.exercise}", id=f"hint-{cell.exercise}"))
    results = run_all(notebook)

    assert_claims(lesson, results)
    for cell in exercises:
        name = cell.exercise
        assert_failed_helpfully(results[f"check-{name}"], name)
        assert_failed_helpfully(results[f"wrong-check-{name}"], name)
        for wanted in cell.claimed("wrong-says"):
            assert spaced(wanted) in spaced(results[f"wrong-check-{name}"].stderr)
        assert_passed(results[f"solution-check-{name}"], name)
        assert results[f"hint-{name}"].stdout.startswith("Hint 1 of")

    # What follows the last cell of the lesson's own is exercises, and checks are the slow part.
    shown = {
        f"cell-{number}": cell for number, cell in enumerate(lesson.cells()) if f"cell-{number}" in results
    }
    notebook = lesson.notebook()
    while notebook.cells and notebook.cells[-1].id not in shown:
        notebook.cells.pop()
    again = run_all(notebook)
    for key, cell in shown.items():
        assert steady_text(cell, again[key]) == steady_text(cell, results[key]), cell.text["starter"]


@every_lesson
def test_solved_on_the_simulator(lesson):
    results = run_all(lesson.notebook("solution"), CUTAWAY_SIMULATE="1")
    assert_claims(lesson, results)
    for cell in lesson.cells():
        if cell.exercise:
            assert_passed(results[f"check-{cell.exercise}"], cell.exercise)


@every_lesson
def test_notebook_is_not_stale(lesson):
    assert lesson.path.exists(), "run lessons/build.py"
    assert lesson.path.read_text(encoding="utf-8") == lesson.text(), "run lessons/build.py"
    nbformat.validate(nbformat.read(lesson.path, as_version=4))


def test_every_notebook_has_a_source():
    notebooks = {path for path in NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts}
    assert notebooks == {lesson.path for lesson in all_lessons()}


@every_lesson
def test_structure(lesson):
    cells = lesson.cells()
    exercises = [cell for cell in cells if cell.exercise]
    if lesson.is_demo:
        code = [cell.text["starter"] for cell in cells if cell.is_code]
        assert len(code) <= 8 and "%set tiering manual" in code[0] and not exercises
        assert any(cell.options.get("slide") == "notes" for cell in cells)
    elif not lesson.name.startswith("00"):
        assert sorted(cell.exercise for cell in exercises) == sorted(
            path.stem for path in lesson.source.parent.glob("[!_]*.js")
        )
        assert len(exercises) >= 2 and any("%%rust" not in cell.text["starter"] for cell in exercises)


@every_lesson
def test_pointers_lead_somewhere(lesson):
    prose = "\n".join(cell.text["starter"] for cell in lesson.cells() if not cell.is_code)
    files = [ROOT / path for path in re.findall(r"`((?:kernel|docs|assets|tests)/[\w./-]+)`", prose)]
    links = [lesson.path.parent / path for path in re.findall(r"\]\(([\w./-]+\.ipynb)", prose)]
    assert [path for path in files + links if not path.exists()] == []
