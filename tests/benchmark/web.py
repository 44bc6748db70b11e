"""The browser's kernel, in Chromium: its size, its start, the latency of views, the simulator's speed, and memory."""

import contextlib
import functools
import gzip
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmark import print_table
from benchmark.kernel import MIB, STAGES, code_of, milliseconds
from benchmark.simulator import PROGRAMS
from support.course import lessons_named
from support.kernel import Kernel
from support.server import browser_page
from support.web import MODULE, Lite, SiteCommand, static_host

CHECKS = 200


def tab_memory() -> str:
    """What the largest renderer has resident, not counting what it shares with the browser's other processes."""
    sizes = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if "--type=renderer" in " ".join(process.cmdline()):
                sizes.append(process.memory_full_info().uss)
    return f"{max(sizes) / MIB:.0f} MiB"


def wait_until_drawn(lite: Lite) -> None:
    """A kernel's messages pass through the page, which for its first seconds is busy drawing the notebook."""
    lite.page.wait_for_function(
        "new Promise((done) => requestIdleCallback((idle) => done(idle.timeRemaining() > 45)))"
    )


def timed(lite: Lite, code: str) -> float:
    result, took = lite.run(code)
    assert result.status == "ok", result.text
    return took


def in_a_notebook(lite: Lite) -> list[tuple[str, str]]:
    lesson = lessons_named("01")[0]
    rows = [("The module, gzipped", f"{len(gzip.compress(MODULE.read_bytes())) / 1e6:.2f} MB")]
    lite.page.goto(f"{lite.address}lab/index.html?path={lesson.path.name}")
    lite.page.locator(".jp-Notebook .jp-Cell").first.wait_for()
    opened = time.perf_counter()
    lite.page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session?.kernel")
    timed(lite, "1+1")
    rows.append(
        (
            "From the notebook being open to the first result",
            f"{(time.perf_counter() - opened) * 1000:.0f} ms",
        )
    )
    wait_until_drawn(lite)
    rows.append(("`1+1`, median of 9", f"{statistics.median(timed(lite, '1+1') for _ in range(9)):.0f} ms"))
    for cell in code_of(lesson):
        took = timed(lite, cell)
        if (command := cell.splitlines()[-1]).startswith(STAGES):
            rows.append((f"`{command}`, first time", f"{took:.0f} ms"))
    lite.run_all()
    rows.append(("The tab after lesson 1, with its views drawn", tab_memory()))
    check = f"%check {next(iter(lesson.points()))}"
    times = [timed(lite, check) for _ in range(CHECKS)]
    rows.append((f"`{check}`, median of {CHECKS}", f"{statistics.median(times):.0f} ms"))
    rows.append(("The tab after those", tab_memory()))
    # JupyterLab itself leaves garbage with each cell, even `1+1`. This collects the page's, and not the kernel's.
    page, sizes = lite.page.context.new_cdp_session(lite.page), []
    for checks in (0, CHECKS):
        for _ in range(checks):
            timed(lite, check)
        page.send("HeapProfiler.collectGarbage")
        sizes.append(tab_memory())
    rows.append((f"With the page's garbage collected, then and after {CHECKS} more", ", ".join(sizes)))
    return rows


def simulator(lite: Lite) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    lite.open("00-start-here.ipynb")
    with Kernel() as native:
        native.ok("%set backend simulator")
        for name, source in PROGRAMS.items():
            # The two take turns, so that a busy moment costs both.
            pairs = [
                (milliseconds(functools.partial(native.ok, source)), timed(lite, source)) for _ in range(3)
            ]
            natively, in_browser = map(min, zip(*pairs, strict=True))
            rows.append((name, f"{natively:.0f} ms", f"{in_browser:.0f} ms", f"{natively / in_browser:.2f}"))
    return rows


def run(binary: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        SiteCommand(Path(name, "environment"))(Path(name, "site"))
        with static_host(Path(name, "site")) as address, browser_page() as page:
            lite = Lite(page, address)
            print_table(
                "In Chromium, on a first visit over loopback", ("What", "Measured"), in_a_notebook(lite)
            )
            header = ("Program", "Native simulator", "In Chromium", "Share of native speed")
            print_table("The simulator, best of three", header, simulator(lite))
