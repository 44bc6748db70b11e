"""The clients besides JupyterLab, and the static site."""

import nbformat
import pexpect
import pytest
from playwright.sync_api import expect

from support import PATIENCE, TOOLS, server
from support.course import LESSONS, lessons_named


@pytest.fixture
def lesson():
    return lessons_named("01")[0]


def test_jupyter_console():
    arguments = ["--kernel=cutaway", "--simple-prompt", "--no-confirm-exit"]
    with pexpect.spawn(
        str(TOOLS / "jupyter-console"), arguments, timeout=PATIENCE, encoding="utf-8"
    ) as console:
        for number, (typed, shown) in enumerate(
            [
                ("function add(a, b) { return a + b }; add(40, 2)", "42"),
                ("%emit add", "ret"),
                ("nope", "Reference"),
            ],
            start=1,
        ):
            console.expect_exact(f"In [{number}]:")
            console.sendline(typed)
            console.expect_exact(shown)
        console.expect_exact("In [4]:")
        console.sendeof()
        console.expect(pexpect.EOF)


def test_notebook_7(tmp_path):
    cell = nbformat.v4.new_code_cell("function add(a, b) { return a + b }; add(1, 2)\n%graph add")
    kernelspec = {"name": "cutaway", "display_name": "Cutaway"}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernelspec}), tmp_path / "a.ipynb"
    )
    with server.jupyter(tmp_path, [TOOLS / "jupyter-notebook"]) as notebook, server.browser_page() as page:
        page.goto(notebook.url("notebooks/a.ipynb"))
        page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for(state="attached")
        # The indicator is idle before there is a kernel too, and a cell that is run then is passed over.
        page.locator(".jp-NotebookKernelLogo img").wait_for(state="attached")
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-OutputArea-output svg").first).to_be_visible(timeout=PATIENCE * 1000)


def test_the_static_site(lesson, command, tmp_path):
    command("author", "site", LESSONS, tmp_path, "01")
    page = (tmp_path / f"{lesson.name}.html").read_text(encoding="utf-8")
    assert "wrong map" in page and "<svg" in page and '.ipynb"' not in page
    assert (tmp_path / "index.html").exists()
