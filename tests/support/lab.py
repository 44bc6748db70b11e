"""JupyterLab, driven as a user drives it."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

import nbformat
from playwright.sync_api import Locator, Page

from support.server import Server, browser_page, jupyter

SETTINGS = {
    # Cells off the screen stay in the page, so that they can be looked at.
    "notebook-extension/tracker": {"windowingMode": "none", "scrollPastEnd": False},
    "apputils-extension/notification": {"fetchNews": "false"},
    "docmanager-extension/plugin": {"autosave": False},
}


class Lab:
    def __init__(self, page: Page, server: Server, folder: Path) -> None:
        self.page, self.server, self.folder = page, server, folder
        self.errors: list[str] = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def command(self, name: str, **arguments: object) -> None:
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def write(self, name: str, cells: Sequence[str]) -> None:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {
            "name": "cutaway",
            "display_name": "Cutaway",
            "language": "javascript",
        }
        nbformat.write(notebook, self.folder / name)

    def open(self, name: str) -> None:
        if self.page.url == "about:blank":
            self.page.goto(self.server.url("lab"))
            self.page.wait_for_function("window.jupyterapp")
            self.page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft() }")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.command("docmanager:open", path=name)
        self.page.wait_for_function(
            """(name) => {
                const panel = jupyterapp.shell.currentWidget;
                return panel.context?.path === name && panel.sessionContext.session?.kernel?.status === "idle";
            }""",
            arg=name,
        )

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")

    def cell(self, source: str) -> Locator:
        """The first code cell of the open notebook that has a line which starts like this."""
        find = """(start) => jupyterapp.shell.currentWidget.content.widgets
            .map((cell) => (cell.model.type === "code" ? cell.model.sharedModel.getSource() : ""))
            .findIndex((code) => `\\n${code}`.includes(`\\n${start}`))"""
        index = self.page.evaluate(find, source)
        assert index >= 0, f"no cell starts with {source!r}"
        panel = self.page.evaluate("jupyterapp.shell.currentWidget.id")
        return self.page.locator(f"[id='{panel}'] .jp-Cell").nth(index)

    def set_theme(self, theme: str) -> None:
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        self.page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")


@contextlib.contextmanager
def lab(folder: Path) -> Iterator[Lab]:
    for plugin, settings in SETTINGS.items():
        file = folder / ".settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    private = {
        "JUPYTERLAB_SETTINGS_DIR": str(folder / ".settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / ".workspaces"),
    }
    with mock.patch.dict(os.environ, private), jupyter(folder) as server, browser_page() as page:
        yield Lab(page, server, folder)
