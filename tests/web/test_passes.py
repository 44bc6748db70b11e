"""Passes in JavaScript, in the WebAssembly kernel under Node."""

import pytest

from support.manual import PEEL, PROPAGATE, USING_PEEL, USING_PROPAGATE, WRONG
from support.web import Headless


@pytest.fixture
def web(tmp_path):
    with Headless(tmp_path) as web:
        yield web


def test_the_examples_in_the_manual(web):
    web.ok(PROPAGATE + PEEL)
    assert "its operands are constants" in web.ok(USING_PROPAGATE).text
    peeled = web.ok(USING_PEEL)
    assert peeled.value == "20" and "the first iteration is peeled" in peeled.text


def test_the_wrong_examples_are_refuted(web):
    (_, careless, _), (_, unrepaired, complaint) = WRONG
    web.ok(f"{careless}\nfunction add(a, b) {{ return a + b }}\nadd(1, 2); add(3, 4);")
    web.ok('function f(now) { return now ? add(2147483647, 1) : 0 }\nf(true);\n%assume add "a + b" smi')
    error = web.run("%pipeline add propagate --after changes\n%optimize f").error
    assert "is 2147483648, which int32 cannot hold" in error
    assert complaint in web.ok(f"%pipeline reset\n{unrepaired}\n%pipeline test peel").stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("graph.nope.x", "it threw TypeError"),
        ("bad(graph)", "Maximum call stack size exceeded"),
        ("for (const all = []; ; ) all.push(new Array(1e5).fill(0))", "it filled its heap"),
    ],
)
def test_a_fault_costs_nothing(web, body, message):
    web.ok("function kept(x) { return x + 1 }\nkept(1); kept(2);")
    assert message in web.run(f"function bad(graph) {{ {body} }}\n%pipeline add bad\n%optimize kept").error
    assert web.ok("function bad(graph) {}\n%optimize kept\nkept(41)").value == "42"
