"""`%replace`, with parts in Rust. Each name that is put to use costs a compilation, so all are defined in one cell."""

import re

import pytest

from support import PATIENCE
from support.kernel import Kernel
from support.parts import examples

EXAMPLES = [code.removeprefix("%%rust\n") for code in examples("rust")]
WRONG = """
fn divides(call: &Call) -> bool { call.nodes / call.depth < 20 }
fn averages(f: &Tick) -> bool { f.total_ticks / f.deopts > 2 }
"""


def mutant(name, right, wrong):
    (source,) = (code for code in EXAMPLES if f"fn {name}" in code)
    assert right in source
    return source.replace(right, wrong).replace(name, f"wrong_{name}")


@pytest.fixture(scope="module")
def both(prepared):
    """A kernel with the manual's parts in Rust, and in JavaScript under names that end in `_js`."""
    mutants = [
        mutant("linear_scan", "holder.end > value.start", "holder.end > value.end"),
        mutant("scaled_add", "!add.is_live(&multiply.writes[0])", "true"),
    ]
    with Kernel() as kernel:
        for code in examples("js"):
            if "%" not in code:
                kernel.ok(
                    re.sub(r"^function (budgeted|wary|spillAll|linearScan|scaledAdd)", r"\g<0>_js", code)
                )
        kernel.ok("\n".join(["%%rust", *EXAMPLES, *mutants, WRONG]), timeout=10 * PATIENCE)
        yield kernel


@pytest.mark.parametrize(
    ("part", "rust", "javascript", "view", "reason"),
    [
        ("inliner", "budgeted", "budgeted_js", "inlining", "within the budget"),
        ("tiering", "wary", "wary_js", "timeline", "stable at tick 1"),
        ("allocator", "spill_all", "spillAll_js", "regalloc", "(always)"),
        ("allocator", "linear_scan", "linearScan_js", "regalloc", "it was free"),
        ("peephole", "scaled_add", "scaledAdd_js", "emit", "an address can scale"),
    ],
)
def test_an_example_does_the_same_in_both_languages(both, part, rust, javascript, view, reason):
    def shown(name):
        assert both.ok(f"%replace {part} {name}\n%reset\nwarm(); weigh([4])", 3 * PATIENCE).value == "129"
        text = both.ok(f"%{view} weigh\n%replace {part} --clear").text
        return text.replace(name, "NAME").split()

    words = shown(rust)
    assert reason in " ".join(words) and words == shown(javascript)


@pytest.mark.parametrize(
    ("replacement", "complaint"),
    [
        ("inliner divides", "it panicked: attempt to divide by zero"),
        ("tiering averages", "it panicked: attempt to divide by zero"),
        ("allocator wrong_linear_scan", "cannot share a register"),
        ("peephole wrong_scaled_add", "In baseline code it prints"),
    ],
)
def test_a_wrong_part_is_refuted(both, replacement, complaint):
    verdict = both.ok(f"%replace {replacement} --test", 3 * PATIENCE).stderr
    assert verdict.startswith("✗") and complaint in verdict, verdict


def test_a_part_follows_its_definition_and_must_have_its_signature(both):
    assert (
        "fn wary(f: &Lifetimes) -> Vec<Placement>" in both.run("%replace allocator wary", 3 * PATIENCE).error
    )
    both.ok("%replace inliner divides", 3 * PATIENCE)
    redefined = both.ok("%%rust\nfn divides(_: &Call) -> bool { false }", 3 * PATIENCE)
    assert "new definition of `divides`" in redefined.stdout
    assert "divides said no" in both.ok("%inlining weigh\n%replace inliner --clear", 3 * PATIENCE).text
