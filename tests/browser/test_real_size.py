"""The views of functions of ordinary size, in JupyterLab on a projector's screen with the file browser open."""

from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from support.lab import lab as start_lab

HERE = Path(__file__).parent
PROGRAMS = {"tokenize": HERE / "programs/tokenizer.js", "quicksort": HERE / "programs/quicksort.js"}
VIEWS = ("%parse", "%feedback", "%graph", "%inlining", "%passes", "%regalloc", "%reloc", "%emit")
OTHER_INPUT = {"tokenize": repr("a stray ?"), "quicksort": "[0.5, 2, 1.5]"}
CHANGED = "svg :is(.removed-row, .added-row, .moved-row, .changed-row)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with start_lab(tmp_path_factory.mktemp("lab")) as lab:
        for function, program in PROGRAMS.items():
            cells = ["%set tiering manual", f"%run {program}", f"%optimize {function}"]
            views = [f"{view} {function}" for view in VIEWS]
            another = [f"try {{ {function}({OTHER_INPUT[function]}) }} catch {{}}", f"%diff {function}"]
            lab.write(f"{function}.ipynb", [*cells, *views, f"%step {function}('3,1')", *another])
            lab.open(f"{function}.ipynb")
            lab.run_all()
        lab.command("filebrowser:activate")
        lab.page.add_script_tag(path=HERE / "sight.js")
        expect.set_options(timeout=30_000)
        yield lab


@pytest.fixture
def show(server):
    """Scrolls to the view of a function, and returns it."""

    def show(command, function):
        server.open(f"{function}.ipynb")
        view = server.cell(command).locator(".live")
        view.evaluate("view => view.scrollIntoView()")
        server.page.mouse.move(0, 0)
        settle(view)
        assert view.bounding_box()["x"] > 300, "the file browser is not open"
        return view

    yield show
    assert server.errors == []


def settle(view):
    view.evaluate("async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame) }")


def any_is_whole(things):
    return things.evaluate_all("things => things.some(sight.isWhole)")


def point_at_each(view, things, *wanted):
    result = view.evaluate(
        "(view, [things, wanted]) => sight.pointAtEach(view, things, wanted)", [things, wanted]
    )
    assert result["missed"] == [] and result["answered"] > 50


def overlapping(view, things):
    assert view.locator(things).count() > 1
    return view.evaluate("(view, things) => sight.overlapping(view, things)", things)


def size_of_picture(view):
    return [float(size) for size in view.locator(".scene .picture").get_attribute("viewBox").split()[2:]]


@pytest.mark.parametrize("function", PROGRAMS)
def test_a_graph_opens_whole_and_does_not_sprawl_sideways(show, function):
    view = show("%graph", function)
    picture, pane = (view.locator(part).bounding_box() for part in (".scene .picture", ".scene .viewport"))
    assert picture["width"] <= pane["width"] and picture["height"] <= pane["height"]
    assert size_of_picture(view)[0] < 2100
    expect(view.locator(".overview")).to_be_visible()


@pytest.mark.parametrize("function", PROGRAMS)
@pytest.mark.parametrize(("command", "row"), [("%graph", ".scene g"), ("%emit", ".listing > div")])
def test_every_expression_brings_a_row_into_view_and_every_row_its_source(show, function, command, row):
    view = show(command, function)
    point_at_each(view, ".code [data-k]", f"{row}:is(.lit, .near)[data-k]")
    # An expression of several lines is whole if one of them is. Inlined code also shows the call that it came from.
    point_at_each(view, f"{row}[data-k]", ".code .lit", ".cards:first-child .code .near")


@pytest.mark.parametrize("function", PROGRAMS)
def test_every_pass_opens_on_its_first_change_and_walks_to_its_last(show, function):
    view = show("%passes", function)
    passes = view.locator(".tabs button").all()[1:]
    assert len(passes) > 4
    for button in passes:
        button.click()
        assert any_is_whole(view.locator(f"{CHANGED}.visited")), button.text_content()
        view.page.keyboard.press("p")
        place, _, changes = view.locator(".account:visible .place").text_content().split()
        assert place == changes
        assert any_is_whole(view.locator(f"{CHANGED}.visited")), button.text_content()


@pytest.mark.parametrize("function", PROGRAMS)
def test_a_diff_opens_on_its_first_change_with_both_sides_in_sight(show, function):
    view = show("%diff", function)
    changes, rows = view.locator(".difference"), view.locator("tbody tr:visible")
    assert any_is_whole(changes.first.locator("tr").first)
    assert view.locator(".viewport").evaluate("pane => pane.scrollWidth <= pane.clientWidth")
    view.get_by_role("button", name="Previous change").click()
    expect(view.locator(".diff .place")).to_have_text(f"{changes.count()} of {changes.count()}")
    assert any_is_whole(changes.last.locator("tr"))
    folded, fold = rows.count(), view.locator(".same summary").first
    fold.click()
    expect(rows).to_have_count(folded + int(fold.text_content().split()[0]))


def test_a_graph_zooms_and_pans(show):
    view = show("%graph", "quicksort")
    pane, mouse = view.locator(".scene .viewport"), view.page.mouse
    view.get_by_role("button", name="Natural size").click()
    view.get_by_role("button", name="Zoom in").click()
    expect(view.locator(".scale")).to_have_text("140%")
    overview = view.locator(".overview")
    overview.click(position={"x": 5, "y": overview.bounding_box()["height"] / 2})
    middle = pane.evaluate("pane => pane.scrollTop")
    assert middle == pytest.approx(size_of_picture(view)[1] * 1.4 / 2, rel=0.1)
    area = pane.bounding_box()
    mouse.move(area["x"] + 100, area["y"] + 200)
    mouse.down()
    mouse.move(area["x"] + 100, area["y"] + 80, steps=3)
    mouse.up()
    assert pane.evaluate("pane => pane.scrollTop") == pytest.approx(middle + 120, abs=1)
    expect(view.locator(".pinned")).to_have_count(0)
    view.get_by_role("button", name="Fit the whole").click()
    assert pane.evaluate("pane => pane.scrollHeight <= pane.clientHeight")


@pytest.mark.parametrize("kind", ["loops", "calls"])
def test_what_is_folded_takes_less_room_and_opens_when_it_is_pointed_at(show, kind):
    view = show("%graph", "tokenize")
    unfolded, button = size_of_picture(view), view.get_by_role("button", name=f"Fold {kind}")
    button.click()
    assert size_of_picture(view)[1] < unfolded[1] * 0.9
    assert overlapping(view, ".block, .folded > .fold-box") == []
    view.locator(".cards + .cards .code [data-k]").last.hover()
    assert any_is_whole(view.locator(".scene g.lit[data-k]"))
    button.click()
    assert size_of_picture(view) == unfolded


def test_expand_gives_the_whole_window_with_the_source_beside(show):
    view = show("%emit", "tokenize")
    view.get_by_role("button", name="Expand").click()
    assert view.bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
    source, code = (view.locator(part).bounding_box() for part in (".sources", ".viewport"))
    assert source["x"] + source["width"] < code["x"] and 560 < code["height"] < 720 - code["y"]
    view.page.keyboard.press("Escape")
    assert view.bounding_box()["width"] < 1000


def test_a_source_pane_has_each_function_once_with_its_own_lines(show):
    view = show("%graph", "quicksort")
    names = view.locator(".source .caption b").all_text_contents()
    assert names[0] == "quicksort" and len(names) == len(set(names)) < view.locator(".badge").count() - 5
    lines = PROGRAMS["quicksort"].read_text().splitlines()
    shown = (
        view.locator(".source")
        .first.locator(".line")
        .evaluate_all("lines => lines.map((line) => [...line.children].map((part) => part.textContent))")
    )
    assert len(shown) > 40 and all(text == lines[int(number) - 1] for number, text in shown)


def test_register_names_stay_in_sight_and_no_instruction_is_cut(show):
    view = show("%regalloc", "quicksort")
    view.locator(".viewport").evaluate("pane => pane.scrollTop = pane.scrollHeight / 2")
    assert any_is_whole(view.locator(".names text").first)
    assert any_is_whole(view.locator(".interval .label"))
    assert "…" not in view.locator(".stuck").text_content()
    point_at_each(view, ".code [data-k]", ".stuck g:is(.lit, .near)")


@pytest.mark.parametrize("function", PROGRAMS)
def test_feedback_shows_its_history_and_its_badges_keep_apart(show, function):
    view = show("%feedback", function)
    assert any_is_whole(view.locator("th", has_text="history"))
    assert view.locator(".line").evaluate_all("lines => lines.filter(sight.isWhole).length") >= 10
    assert overlapping(view, ".sites > .pill") == []


def test_the_stepper_does_not_overprint_on_a_small_screen(show, server):
    server.page.set_viewport_size({"width": 1024, "height": 768})
    try:
        view = show("%step", "tokenize")
        for _ in range(3):
            view.get_by_role("button", name="Step over stubs").click()
            assert any_is_whole(view.locator(".listing > .current"))
            for things in (
                ".listing > div > span",
                ".registers .cell > *",
                ".words .cell > *",
                ".box, .controls > *",
            ):
                assert overlapping(view, things) == []
    finally:
        server.page.set_viewport_size({"width": 1280, "height": 720})


def test_a_view_grows_with_presentation_mode_and_still_fits(show, server):
    usual = show("%emit", "quicksort").locator(".listing > div").first.bounding_box()["height"]
    server.command("application:toggle-presentation-mode")
    try:
        view = show("%emit", "quicksort")
        assert view.locator(".listing > div").first.bounding_box()["height"] > usual * 1.2
        point_at_each(view, ".code [data-k]", ".listing > :is(.lit, .near)")
        point_at_each(show("%graph", "quicksort"), ".code [data-k]", ".scene g:is(.lit, .near)[data-k]")
    finally:
        server.command("application:toggle-presentation-mode")


@pytest.mark.parametrize("function", PROGRAMS)
def test_untrusted_views_are_legible_and_their_text_is_whole(server, function):
    server.open(f"{function}.ipynb")
    server.command("docmanager:save")
    notebook = nbformat.read(server.folder / f"{function}.ipynb", 4)
    del notebook.cells[0]
    nbformat.write(notebook, server.folder / f"received-{function}.ipynb")
    server.open(f"received-{function}.ipynb")
    for command in (*VIEWS, "%step"):
        still = server.cell(command).locator(".still").first
        expect(still).to_be_visible()
        assert still.evaluate("still => sight.smallestText(still)") >= 9, command
        assert still.bounding_box()["width"] < 1000, command
        assert "more lines" not in still.locator("pre").text_content(), command
