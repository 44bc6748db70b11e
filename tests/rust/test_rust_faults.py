"""The host of Rust cells, or its kernel, is killed: definitions stay, and no process or file does."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from support import wait_until
from support.kernel import Kernel, has_argument, has_ended

# Each cell never ends. With it is an argument of a process that shows that it has got that far.
ENDLESS = {
    "compiling": (
        "%%rust\n#[allow(long_running_const_eval)]\nconst NEVER: u8 = loop {};\nNEVER",
        "--crate-name",
    ),
    "running": ('%%rust\nstd::process::Command::new("sleep").arg("9999").status().unwrap();', "9999"),
}


def start(kernel, cell, argument):
    request = kernel.send(cell)
    wait_until(lambda: any(has_argument(process, argument) for process in kernel.family()), "it is under way")
    return request


def wait_for_the_end_of(processes):
    wait_until(lambda: all(map(has_ended, processes)), "every process has ended")


def test_a_host_killed_at_any_moment(prepared):
    with Kernel() as kernel:

        def kill_the_host():
            host = kernel.rust_host()
            started, folder = [host, *host.children(recursive=True)], Path(host.cwd())
            host.kill()
            wait_for_the_end_of([host])
            return started, folder

        kernel.ok("var kept = 6\n%%rust\nfn kept() -> i32 { 7 }")
        kill_the_host()
        result = kernel.ok("%%rust\nkept()")
        assert result.value == "7" and "host of Rust cells has ended" in result.stderr

        for cell, argument in ENDLESS.values():
            request = start(kernel, cell, argument)
            started, folder = kill_the_host()
            assert "RustCrash" in kernel.collect(request).error
            wait_for_the_end_of(started)
            assert not folder.exists()
            assert (kernel.ok("%%rust\nkept()").value, kernel.ok("kept").value) == ("7", "6")


@pytest.mark.parametrize(("moment", "ending"), [("compiling", "SIGKILL"), ("running", "SIGTERM")])
def test_nothing_of_a_rust_cell_outlives_its_kernel(prepared, tmp_path, moment, ending):
    with Kernel(env=os.environ | {"TMPDIR": str(tmp_path)}) as kernel:
        kernel.ok("%%rust\n1")
        folder = Path(kernel.rust_host().cwd())
        start(kernel, *ENDLESS[moment])
        family = kernel.family()
        kernel.process.send_signal(getattr(signal, ending))
        wait_for_the_end_of(family)
    assert not folder.exists() and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", ["interrupt", "SIGKILL"])
def test_the_first_build_stops_with_its_cell(tmp_path, ending):
    # A real build takes minutes, so this cargo only does what one does to the machine.
    cargo = tmp_path / "cargo"
    cargo.write_text(
        f'#!/bin/sh\n[ "$1" = build ] || exec "{shutil.which("cargo")}" "$@"\nmktemp\nsleep 9999 &\nwait'
    )
    cargo.chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    environment = {
        "PATH": path,
        "TMPDIR": str(tmp_path),
        "CUTAWAY_CACHE": str(tmp_path),
        "CUTAWAY_RUST_HOST": "",
    }
    with Kernel(env=os.environ | environment) as kernel:
        request = start(kernel, "%%rust\n1", "9999")
        builders = set(kernel.family()) - {kernel.process, *kernel.workers()}
        assert list(tmp_path.rglob("tmp.*"))
        if ending == "interrupt":
            assert "Interrupted" in kernel.interrupt(request).error
        else:
            kernel.process.kill()
        wait_for_the_end_of(builders)
    assert list(tmp_path.rglob("tmp.*")) == []
