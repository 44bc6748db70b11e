"""The examples of docs/writing-a-part.md, for the tests of each kind of kernel."""

import re
from collections.abc import Callable

from support import ROOT
from support.kernel import Result

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "writing-a-part.md").read_text("utf-8"), re.S)


def examples(language: str) -> list[str]:
    return [code for kind, code in BLOCKS if kind == language]


def run_the_javascript(run: Callable[[str], Result]) -> None:
    """Runs each block, and looks in its output for the text that follows it on the page."""
    output = ""
    for language, code in BLOCKS:
        if language == "js":
            output = run(code).text
            assert ("✗" in output) == ("--test" in code), output
        elif language == "text":
            assert code.strip() in output, output
