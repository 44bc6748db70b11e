"""Runs every test: Rust's, then the whole product's through Jupyter. Needs only Rust and Python.

Rust's tests run on a build with assertions. The engine's programs then run again on a release build, and so do the
tests of the whole product, unless only some of those are asked for.

The Python tools are installed into .venv on first use, and rustup is asked for the WebAssembly target. The tests of the
browser's kernel are skipped without that target, or without npm.

    tests/run.py                         everything
    tests/run.py PYTEST_ARGUMENTS        only these tests of the whole product
    tests/run.py --benchmark [PART...]   the benchmark, on a release build
    tests/run.py --set-up                only make .venv
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

from toolchain import add_wasm_target

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIREMENTS = ROOT / "tests" / "requirements.txt"


def run(*command: str | Path) -> None:
    print("$", *command, flush=True)
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def set_up() -> None:
    installed = ENVIRONMENT / "installed.txt"
    if installed.exists() and installed.read_text() == REQUIREMENTS.read_text() and PYTHON.exists():
        return
    venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", REQUIREMENTS)
    installed.write_text(REQUIREMENTS.read_text())


def main() -> None:
    arguments = sys.argv[1:]
    set_up()
    if arguments == ["--set-up"]:
        return
    add_wasm_target()
    if arguments[:1] == ["--benchmark"]:
        run("cargo", "build", "--locked", "--release")
        os.environ["PYTHONPATH"] = str(ROOT / "tests")
        run(PYTHON, "-m", "benchmark", *arguments[1:])
        return
    if not arguments:
        run("cargo", "test", "--locked")
        run("cargo", "build", "--locked", "--release")
        os.environ["CUTAWAY_BINARY"] = str(
            ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "cutaway"
        )
        run(
            "cargo",
            "test",
            "--locked",
            "--test",
            "engine",
            "--",
            "programs::",
            "generated::generated_programs",
        )
        arguments = ["--numprocesses=2", "--dist=loadgroup"]
    else:
        run("cargo", "build", "--locked")
    run(PYTHON, "-m", "pytest", *arguments)


if __name__ == "__main__":
    main()
