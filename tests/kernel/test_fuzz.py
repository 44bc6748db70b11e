"""Mutated scripts and commands: each gets an answer or an error of its own, and never costs the worker.

FUZZ_CASES and FUZZ_SEED make a longer or a different run.
"""

import os
import queue
import random
import re

import pytest

from support.kernel import Kernel

CASES = int(os.environ.get("FUZZ_CASES", "150"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
# Each defines `f`, which the test then calls, optimizes and looks at.
SCRIPTS = [
    "function f(n) { let s = 0; for (let i = 0; i < n; i++) { if (i % 2) continue; s += i * 1.5 } return s }",
    """class P { #z = 1; constructor(x) { this.x = x } get y() { return this.x + this.#z } }
       class Q extends P { constructor(x) { super(x >> 1) } static of(x) { return new Q(x) } }
       function f(n) { return Q.of(n).y + (new P(n) instanceof Q) }""",
    """function f(n, ...rest) { const { a = 1, b: [c, d] = [2, 3] } = { a: n }; let t = `${a}:${c}`;
       for (const v of [a, c, d, ...rest]) t += v ?? 0; return t?.length }""",
    """function f(n) { out: for (var k in { p: 1, q: 2 }) { try { if (n > 2) throw k; break out }
       catch (e) { n = e.length - n } finally { n++ } } return typeof n }""",
    """function* g(n) { while (n-- > 0) yield n }
       function f(n) { return [...g(n & 3)].map((x) => x * n).reduce((a, b) => a + b, 0) }""",
    """function f(n) { const a = new Int32Array(4), o = { v: -0 }; a[n & 3] = n ** 2; delete o.w;
       switch (n) { case 1: o.v--; case 3: return a[1] / o.v; default: return Math.max(arguments[0], o.v) >>> 0 } }""",
]
ODDITIES = (
    "0 -0 1.5 NaN 2147483647 1e21 '' 'é😀' null undefined this [] {} f n = ++ , . ( ) ` \\ new yield".split()
)
VIEWS = "parse feedback graph passes inlining regalloc reloc emit deopts timeline diff".split()
USE = """
for (const n of [1, 3, 3, 5]) try { f(n) } catch {}
%optimize f
for (const n of [3, 2.5, '4', null]) try { f(n) } catch {}
"""


def mutate(generator, tokens, pool):
    tokens = list(tokens)
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(tokens))
        # Most changes keep a token's kind, or nearly every script would stop at the parser.
        alike = [token for token in pool if kind_of(token) == kind_of(tokens[at])]
        choices = [[generator.choice(alike)]] * 8 + [[], [generator.choice(pool)], [tokens[at]] * 2]
        tokens[at : at + 1] = generator.choice(choices)
    return " ".join(tokens)


def kind_of(token):
    if re.fullmatch(r"[-+*/%&|^<>?]+|[=!]=+", token) and token != "?":
        return "operator"
    return "operand" if re.fullmatch(r"\w|-?\d.*|'.*|NaN|null|undefined|this|\[]|{}", token) else token


def survives(kernel, cell):
    request = kernel.send(cell, stop_on_error=False)
    try:
        result = kernel.collect(request, timeout=2)
    except queue.Empty:
        result = kernel.interrupt(request)
    for fatal in ["EngineCrash", "InternalError", "unreadable", "verifier"]:
        assert fatal not in result.error, f"{cell}\n{result.error}"
    return result.status == "ok"


@pytest.fixture
def kernel(tmp_path):
    with Kernel(cwd=tmp_path, env=os.environ | {"CUTAWAY_MAX_HEAP": "64"}) as kernel:
        yield kernel


def test_mutated_scripts(kernel):
    generator = random.Random(SEED)
    pattern = r"`[^`]*`|[\w#.]+|\?\.|[-+*/%&|^<>=!?]+|\S"
    scripts = [re.findall(pattern, script) for script in SCRIPTS]
    pool = [token for script in scripts for token in script] + ODDITIES * 3
    compiled = 0
    for _ in range(CASES):
        script = mutate(generator, generator.choice(scripts), pool)
        compiled += survives(kernel, f"{script}\n{USE}%{generator.choice(VIEWS[:-1])} f")
    assert compiled > CASES / 5


def test_mutated_commands(kernel):
    generator = random.Random(SEED)
    commands = [f"%{view} f" for view in VIEWS] + [
        "%heap f --steps --collect",
        "%graph f --after gvn --form dataflow --opt last --states",
        "%reloc f --mask POSITION --move 4096 --tier baseline --bytes",
        "%diff f 0 1",
        "%assume f 3 number",
        '%assume f "this.x"@1 shape({x:1})',
        "%fail f 1",
        "%optimize f",
        "%pipeline move gvn --after gvn",
        "%pipeline disable gvn",
        "%shapes Q.of(1)",
        "%step f(1) --limit 50",
        "%set tiering manual",
        "%reset P.y",
        "%help gvn",
    ]
    odd = "Q P.y Q.prototype Math.max [].map f.f . 0 -1 4294967295 -9223372036854775808 '' \"@ --clear all é".split()
    pool = [word for command in commands for word in command.split()[1:]] + odd * 2
    kernel.ok(SCRIPTS[1] + USE)
    obeyed = 0
    for _ in range(CASES):
        name, *words = generator.choice(commands).split()
        words[generator.randrange(len(words))] = generator.choice(pool)
        obeyed += survives(kernel, f"{name} {' '.join(words)}\n{USE}")
    assert obeyed > CASES / 30
    assert kernel.ok("f(8)").value == "5"
