"""`cutaway test262`, on a checkout of a few made-up cases."""

import pytest

HARNESS = {
    "assert.js": "function assert(holds) { if (!holds) throw new Test262Error('untrue') }",
    "sta.js": "function Test262Error(message) { this.message = message }",
    "doneprintHandle.js": """function $DONE(error) {
        print(error ? 'Test262:AsyncTestFailure:' + error : 'Test262:AsyncTestComplete') }""",
    "extra.js": "var extra = 1;",
}
IS_STRICT = "(function () { return this })() === undefined"
PASSING = {
    "includes": ("includes:\n  - extra.js", "assert(extra === 1)"),
    "strict": ("flags: [onlyStrict]", f"assert({IS_STRICT})"),
    "sloppy": ("flags: [noStrict]", "with ({}) {}"),
    "raw": ("flags: [raw]", "if (typeof assert !== 'undefined') throw 0"),
    "early": ("negative:\n  phase: parse\n  type: SyntaxError", "let a, a"),
    "thrown": ("negative:\n  phase: runtime\n  type: Test262Error", "assert(false)"),
    "host": (
        "flags: [raw]",
        "var b = new ArrayBuffer(1); $262.detachArrayBuffer(b); if (b.byteLength) throw 0",
    ),
    "async": ("flags: [async]", "Promise.reject(0); Promise.resolve().then($DONE)"),
    "module": ("flags: [module]", "import { one } from './one_FIXTURE.js'; assert(one === 1 && !this)"),
}
FAILING = {
    "half": ("description: passes only as sloppy code", f"assert(!({IS_STRICT}))"),
    "never": ("flags: [async]", ""),
    "other": ("negative:\n  phase: runtime\n  type: RangeError", "throw new TypeError('RangeError')"),
}
SKIPPED = {
    "later": ("features: [decorators]", "throw 0"),
    "out": ("features: [Symbol, SharedArrayBuffer]", "throw 0"),
    "host": ("description: another realm", "$262.createRealm()"),
}


@pytest.fixture
def suite(command, tmp_path):
    files = {f"harness/{name}": text for name, text in HARNESS.items()}
    files["test/language/good/one_FIXTURE.js"] = "export const one = 1"
    endless = {"loop": ("flags: [raw]", "for (;;);")}
    for area, cases in {"good": PASSING, "bad": FAILING, "skipped": SKIPPED, "endless": endless}.items():
        for name, (matter, body) in cases.items():
            files[f"test/language/{area}/{name}.js"] = f"/*---\n{matter}\n---*/\n{body}\n"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def run(*arguments, status, checkout=tmp_path):
        return command("test262", checkout, *arguments, status=status)

    return run


def test_each_kind_of_case_passes_and_others_are_skipped(suite):
    done = suite("language/good", "language/skipped", "--", "--always-opt", status=0)
    assert done.stdout.splitlines() == [
        "Skipped 1 beyond ES2025.",
        "Skipped 1 of features that are left out.",
        "Skipped 1 that need more of the host's $262.",
        "9 of 9 cases pass (100.0%), and 0 crash.",
    ]


def test_a_failure_is_named_with_its_mode_and_cause(suite):
    done = suite("language/bad", status=1)
    assert done.stdout.splitlines()[:3] == [
        "FAIL language/bad/half.js (strict): Uncaught Test262Error { message: 'untrue' }",
        "FAIL language/bad/never.js (sloppy): it never finished",
        "FAIL language/bad/other.js (sloppy): TypeError: RangeError",
    ]
    assert "0 of 3 cases pass" in done.stdout


def test_an_endless_case_is_a_crash(suite):
    done = suite("language/endless", "--timeout", "0.2", status=1)
    assert "CRASH language/endless/loop.js (sloppy): timed out" in done.stdout


def test_wrong_usage_is_explained(suite, tmp_path):
    assert "no checkout of test262" in suite(checkout=tmp_path / "test", status=2).stderr
    assert "no case" in suite("built-ins", status=2).stderr
    assert "--fast" in suite("--", "--fast", status=2).stderr
