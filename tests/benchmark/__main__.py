"""Measures Cutaway beside its peers, in one run on one machine."""

import argparse
import multiprocessing
import pkgutil
import sys
import tempfile
from pathlib import Path

import benchmark
from support import TARGET, isolated_jupyter


def main() -> None:
    parts = [module.name for module in pkgutil.iter_modules(benchmark.__path__) if module.name[0] != "_"]
    parser = argparse.ArgumentParser(prog="tests/run.py --benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all by default")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "cutaway")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part is named {', '.join(unknown)}")
    binary = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as home, isolated_jupyter(binary, Path(home)):
        for part in arguments.parts or parts:
            # A child's peak memory is never below its parent's, so no part may leave its own to the next.
            process = multiprocessing.get_context("spawn").Process(
                target=benchmark.run_part, args=(part, binary)
            )
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(f"the part {part} failed")


main()
