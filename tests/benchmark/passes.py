"""Passes in JavaScript: what one adds to the compiling of a function of 50 lines."""

import statistics
from pathlib import Path

from benchmark import print_table
from benchmark.kernel import milliseconds, round_trip
from support.kernel import Kernel
from support.manual import PEEL, PROPAGATE

STEP = """  for (let i = 0; i < points.length; i++) {
    const p = points[i];
    if (p.x > NUMBER) total += p.x * p.y + 2 * NUMBER;
    else total -= (p.y - NUMBER) / 4;
    count = (count + i * NUMBER) | 0;
  }
"""
FUNCTION = f"""function long(points) {{ let total = 0, count = 0;
{"".join(STEP.replace("NUMBER", str(number)) for number in range(1, 9))}  return total + count; }}
for (let i = 0; i < 5; i++) long([{{ x: 0, y: 2 }}, {{ x: 30, y: 4 }}]);
%set tiering manual
"""
COMPILES = 10


def run(binary: Path) -> None:
    rows = []
    with Kernel() as kernel:

        def cell(code: str) -> float:
            return milliseconds(lambda: kernel.ok(code))

        def compiling() -> float:
            return round_trip(kernel, "%optimize long\n" * COMPILES, 9) / COMPILES

        kernel.ok(FUNCTION)
        rows.append(("`%optimize`, with no pass", compiling()))
        for name, source in [("propagate", PROPAGATE), ("peel", PEEL)]:
            kernel.ok("%pipeline reset")
            edits = [cell(f"{source}\n%pipeline add {name}\n%optimize long") for _ in range(7)]
            rows.append((f"A cell that defines `{name}`, adds it and optimizes", statistics.median(edits)))
            rows.append((f"`%optimize`, with `{name}`", compiling()))
            rows.append((f"`%pipeline test {name}`", cell(f"%pipeline test {name}")))
    print_table("Passes in JavaScript", ["Step", "ms"], [(step, f"{took:.1f}") for step, took in rows])
