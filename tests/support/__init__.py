"""What the whole-product tests and the benchmark share."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar
from unittest import mock

ROOT = Path(__file__).resolve().parent.parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
TOOLS = Path(sys.executable).parent
# Seconds. Only a failure takes this long, even on a busy machine.
PATIENCE = 180

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)
    return value


@contextlib.contextmanager
def isolated_jupyter(binary: Path, home: Path) -> Iterator[None]:
    """Within this, Jupyter keeps its files in `home`, and its kernel `cutaway` is `binary`."""
    folders = ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = {name: str(home / name.lower()) for name in folders} | {
        "JUPYTER_PREFER_ENV_PATH": "0",
        "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
        # Kept between runs, because the host of Rust cells takes minutes to build.
        "CUTAWAY_CACHE": os.environ.get("CUTAWAY_CACHE", str(TARGET / "cache")),
    }
    with mock.patch.dict(os.environ, environment):
        subprocess.run([binary, "install", "--user"], check=True, capture_output=True)
        yield
