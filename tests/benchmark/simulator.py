"""The simulator beside the processor, on the same programs."""

import json
import tempfile
from pathlib import Path

from benchmark import print_table
from benchmark.engine import OCTANE, Command, current_node, execute, octane_program, side_by_side

PROGRAMS = {
    "integers": """
        function sieve(n) {
          const marks = new Uint8Array(n);
          let count = 0;
          for (let i = 2; i < n; i++) {
            if (marks[i]) continue;
            count++;
            for (let j = 2 * i; j < n; j += i) marks[j] = 1;
          }
          return count;
        }
        for (let round = 0; round < 100; round++) sieve(100000);""",
    "doubles and objects": """
        class Vector {
          constructor(x, y) { this.x = x; this.y = y; }
          plus(other) { return new Vector(this.x + other.x, this.y + other.y); }
        }
        const path = [];
        let at = new Vector(0.5, 0.5);
        for (let i = 0; i < 2e6; i++) path[i & 255] = at = at.plus(new Vector(Math.sqrt(i), 0.25));""",
    "calls": """
        function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        fibonacci(33);""",
}


def run(binary: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        program, events = Path(folder) / "program.js", Path(folder) / "events.jsonl"
        for name, source in PROGRAMS.items():
            program.write_text(source)
            for tier, flags in (("optimized", []), ("baseline", ["--no-opt"])):
                command: list[str | Path] = [binary, "run", *flags, "--events", events, program]
                native, simulated = execute(command).seconds, execute([*command, "--simulate"]).seconds
                millions = json.loads(events.read_text().splitlines()[-1])["instructions"] / 1e6
                rate, ratio = millions / simulated, simulated / native
                rows.append((name, tier, f"{millions:.0f}", f"{rate:.0f}", f"{ratio:.0f}"))
    header = ("Program", "Tier", "Million instructions", "Million a second", "Times native")
    print_table("The simulator, in CPU time of the whole process", header, rows)
    with tempfile.TemporaryDirectory() as folder:
        programs = [octane_program(name, Path(folder), share=0.1) for name in OCTANE]
        engines: dict[str, Command] = {
            "The simulator": [binary, "run", "--simulate"],
            "Node 26 `--jitless`": [current_node(), "--jitless"],
        }
        print_table(
            "A tenth of Octane, beside V8's interpreter", ["", *engines], side_by_side(programs, engines)
        )
