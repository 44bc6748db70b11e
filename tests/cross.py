"""Builds Cutaway for hosts that cannot run x86-64 code natively.

    python3 tests/cross.py [linux] [apple] [windows]

`linux` builds for aarch64 and runs the traps under qemu-user; the other two only run `cargo check`.
The `cargo` on the PATH must have each target's standard library (`rustup target add TARGET`).
For `linux`, Debian's gcc-aarch64-linux-gnu and qemu-user are needed too.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "target" / "cross"
TARGETS = {
    "linux": "aarch64-unknown-linux-gnu",
    "apple": "aarch64-apple-darwin",
    "windows": "x86_64-pc-windows-msvc",
}
LINKER = "aarch64-linux-gnu-gcc"
EMULATOR = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")


def cargo(action: str, target: str, *options: str) -> None:
    environment = os.environ | {"CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": LINKER}
    # The toolchain that has a target's library may be a release behind the one that the project asks for.
    command = ["cargo", action, "--locked", "--ignore-rust-version", "--target", target, *options]
    print("$", *command, flush=True)
    if status := subprocess.call([*command, "--target-dir", OUTPUT], cwd=ROOT, env=environment):
        sys.exit(status)


def without_c_code(target: str) -> list[str]:
    """Options that skip the build script of `ring`: it wants a C compiler, and a check links nothing."""
    listing = subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"], cwd=ROOT)
    libraries = [package["links"] for package in json.loads(listing)["packages"] if package["name"] == "ring"]
    return [f"--config=target.{target}.{library}.rustc-cfg=[]" for library in libraries]


def run_traps(target: str) -> None:
    failures = 0
    for trap in sorted((ROOT / "tests" / "programs" / "traps").glob("*.js")):
        with tempfile.TemporaryDirectory() as folder:
            events = Path(folder) / "events.jsonl"
            binary = OUTPUT / target / "debug" / "cutaway"
            done = subprocess.run([*EMULATOR, binary, "run", "--events", events, trap], capture_output=True)
            if done.returncode == 0 and done.stdout == trap.with_suffix(".out").read_bytes():
                count = json.loads(events.read_text().splitlines()[-1])["instructions"]
                print(f"passed {trap.name}: {count} simulated instructions", flush=True)
            else:
                print(f"FAILED {trap.name}\n{(done.stdout + done.stderr).decode()}", flush=True)
                failures += 1
    if failures:
        sys.exit(1)


def main() -> None:
    hosts = sys.argv[1:] or list(TARGETS)
    if not set(hosts) <= set(TARGETS):
        sys.exit(__doc__)
    tools = ["cargo", *([LINKER, EMULATOR[0]] if "linux" in hosts else [])]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"not on the PATH: {', '.join(missing)}")
    for host in hosts:
        if host == "linux":
            cargo("build", TARGETS[host])
            run_traps(TARGETS[host])
        else:
            cargo("check", TARGETS[host], *without_c_code(TARGETS[host]))


if __name__ == "__main__":
    main()
