"""Rust cells: what a student waits for. With CUTAWAY_CACHE set to an empty folder, the first row is cold."""

import statistics
import subprocess
from pathlib import Path

from benchmark import print_table
from benchmark.kernel import milliseconds, round_trip
from support.kernel import Kernel

FUNCTION = """
function sum(points) {
  let total = 0;
  for (let i = 0; i < points.length; i++) total += points[i].x * points[i].y;
  return total;
}
for (let i = 0; i < 5; i++) sum([{ x: i, y: 2 }, { x: 3, y: 4 }]);
"""
PASS = """%%rust
fn mine(graph: &mut Graph) {
    for value in graph.values() {
        if graph.op(value) == Op::Mul && graph.as_int32(graph.operand(value, 1)) == Some(NUMBER) {
            graph.note(value, "a product");
        }
    }
}"""
COMPILES = "%optimize sum\n" * 20


def run(binary: Path) -> None:
    def install() -> None:
        subprocess.run([binary, "install", "--rust"], check=True, capture_output=True)

    rows = [("`cutaway install --rust`", milliseconds(install))]
    with Kernel() as kernel:

        def cell(code: str) -> float:
            return milliseconds(lambda: kernel.ok(code))

        kernel.ok(FUNCTION)
        rows.append(("A kernel's first Rust cell", cell("%%rust\n1 + 1")))
        edits = [cell(PASS.replace("NUMBER", str(number))) for number in range(7)]
        rows.append(("A warm cell that defines a pass", statistics.median(edits)))
        without = round_trip(kernel, COMPILES, 9)
        rows.append(("`%pipeline add`", cell("%pipeline add mine")))
        rows.append(("One call of the pass", (round_trip(kernel, COMPILES, 9) - without) / 20))
        rows.append(("`%pipeline test`", cell("%pipeline test mine")))
        rows.append(("A kernel's first top-level `let`", cell('%%rust\nlet graph = graph_of("sum");')))
    print_table("Rust cells", ["Step", "ms"], [(step, f"{took:.1f}") for step, took in rows])
