"""The benchmark: `python3 tests/run.py --benchmark [PART...]`. Each part is a module with `run(binary)`."""

import importlib
from collections.abc import Iterable, Sequence
from pathlib import Path


def run_part(part: str, binary: Path) -> None:
    importlib.import_module(f"benchmark.{part}").run(binary)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, as docs/benchmarks.md has it."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'-|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
