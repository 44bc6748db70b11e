"""The examples of the manual's page on passes in JavaScript, which run in both kernels."""

import re

from support import ROOT

_PAGE = (ROOT / "docs" / "writing-a-pass-in-javascript.md").read_text(encoding="utf-8")
PROPAGATE, USING_PROPAGATE, PEEL, USING_PEEL = re.findall(r"```js\n(.*?)```", _PAGE, re.S)
_COMPLAINTS = [text.strip() for text in re.findall(r"```text\n(.*?)```", _PAGE, re.S)]


def _without(source: str, method: str) -> str:
    return "\n".join(line for line in source.splitlines() if f"graph.{method}(" not in line)


# Each pass's name, its wrong version, and what the page says of that.
WRONG = [
    ("propagate", _without(PROPAGATE, "holds"), _COMPLAINTS[0]),
    ("peel", _without(PEEL, "repairSsa"), _COMPLAINTS[1]),
]
