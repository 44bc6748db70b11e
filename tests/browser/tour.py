"""The notebook that the browser tests look at, and that the manual's pictures are taken from."""

CALLEE = """\
class Point { constructor(x, y) { this.x = x; this.y = y; } }
function norm(p) {
  return p.x * p.x + p.y * p.y;
}
%set tiering manual"""

CALLER = """\
function total(p, n) {
  let sum = 0;
  for (let i = 0; i < n; i++)
    sum += norm(p);
  return sum;
}
for (let i = 0; i < 10; i++) total(new Point(3, 4), 5);"""

PATH = """\
const path = [{ x: 1, y: 2 }, { y: 1, x: 2 }, { x: 1, y: 2, z: 3 }, { id: 7, x: 3, y: 1 }, new Point(3, 4)];
function dot(p, q) { return p.x * q.x + p.y * q.y; }
function walk(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += dot(path[i % 5], path[0]);
  return sum;
}
walk(20);
%optimize walk"""

LEAK = """\
function remember(item) { return () => item.x; }
const log = [];
for (let i = 0; i < 3000; i++) { const p = new Point(i, i); if (i % 100 === 0) log.push(p); }
const first = remember(log[0]);"""

# Each picture's name, and the cell that shows it. A cell with no name sets the scene for the next.
TOUR = [
    ("", CALLEE),
    ("", CALLER),
    ("parse", "%parse norm"),
    ("", "%optimize total"),
    ("graph", "%graph total"),
    ("parse-steps", "%parse norm --steps"),
    ("graph-steps", "%graph total --steps"),
    ("dominators", "%graph total --form dominators"),
    ("passes", "%passes total"),
    ("inlining", "%inlining total"),
    ("regalloc", "%regalloc total"),
    ("regalloc-steps", "%regalloc --steps total"),
    ("reloc", "%reloc total"),
    ("reloc-steps", "%reloc --steps total"),
    ("emit", "%emit total"),
    ("step", "%step total({ y: 1, x: 2 }, 1)"),
    ("deopts", "%deopts total"),
    ("feedback", "%feedback norm"),
    ("", "total({ y: 1.5, x: 2 }, 3)\n%optimize total"),
    ("diff", "%diff total"),
    ("shapes", "%shapes [new Point(3, 4), { y: 1.5, x: 2 }]"),
    ("timeline", "%timeline"),
    ("bench", "%bench total(new Point(3, 4), 1000)"),
    ("", PATH),
    ("profile", "%profile walk(300)"),
    ("", LEAK),
    ("heap", "%heap log[0]"),
    ("heap-steps", "%heap --steps"),
]
