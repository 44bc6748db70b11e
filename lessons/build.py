"""Makes the notebooks that users open from the lessons' Markdown sources, or the course as a static site.

docs/exercises.md describes the sources.
"""

import argparse
import base64
import mimetypes
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import jupytext
import nbformat
from nbformat import NotebookNode, v4

LESSONS = Path(__file__).resolve().parent
NOTEBOOKS = LESSONS.parent / "notebooks"

Version = Literal["starter", "solution", "wrong"]
SECTIONS = ("starter", "solution", "wrong")
CLAIMS = ("shows", "lacks", "matches", "count", "summary", "throws", "varies", "wrong-says")
MARKER = re.compile(r"\s*//:\s*(\S+)\s*(.*)")
FRONT_MATTER = """---
jupyter:
  jupytext: {main_language: javascript, split_at_heading: true}
---

"""
METADATA = {
    "kernelspec": {"name": "cutaway", "display_name": "Cutaway", "language": "javascript"},
    "language_info": {"name": "javascript", "file_extension": ".js", "mimetype": "text/javascript"},
}


class SourceError(Exception):
    """A mistake in a lesson's source."""


@dataclass
class Cell:
    """A cell of a source: its text in each version, and what it claims about its output."""

    is_code: bool
    text: dict[Version, str]
    options: dict[str, Any]
    claims: list[tuple[str, str]] = field(default_factory=list)

    @property
    def exercise(self) -> str | None:
        return self.options.get("exercise")

    def starts_with(self, prose: str) -> bool:
        return not self.is_code and self.text["starter"].startswith(prose)

    def claimed(self, kind: str) -> list[str]:
        return [text for claim, text in self.claims if claim == kind]


@dataclass
class Lesson:
    """A lesson or a demo."""

    source: Path

    @property
    def is_demo(self) -> bool:
        return self.source.parent.name == "demos"

    @property
    def name(self) -> str:
        return f"demos/{self.source.stem}" if self.is_demo else self.source.parent.name

    @property
    def path(self) -> Path:
        return NOTEBOOKS / f"{self.name}.ipynb"

    def cells(self) -> list[Cell]:
        parsed = jupytext.reads(FRONT_MATTER + self.source.read_text(encoding="utf-8"), fmt="md")
        try:
            return [self._read(cell) for cell in parsed.cells if cell.source.strip()]
        except SourceError as error:
            raise SourceError(f"{self.source}: {error}") from None

    def _read(self, cell: NotebookNode) -> Cell:
        if cell.cell_type == "code":
            return read_code(cell.source, dict(cell.metadata))
        text = re.sub(r"(!\[[^\]]*\]\()([\w./-]+)\)", self._embed_picture, cell.source)
        return Cell(False, {"starter": text, "solution": text, "wrong": text}, dict(cell.metadata))

    def _embed_picture(self, link: re.Match[str]) -> str:
        """A notebook is handed out and handed in alone, so it carries its pictures."""
        picture = self.source.parent / link[2]
        if not picture.is_file():
            raise SourceError(f"there is no picture {link[2]}")
        data = base64.b64encode(picture.read_bytes()).decode()
        return f"{link[1]}data:{mimetypes.guess_type(picture)[0]};base64,{data})"

    def notebook(self, version: Version = "starter") -> NotebookNode:
        cells: list[NotebookNode] = []
        sources = self.cells()
        for number, (before, cell) in enumerate(zip([None, *sources], sources, strict=False)):
            cells += write_cell(cell, number, version, self._slide_type(before, cell))
        lesson = {} if self.is_demo else {"cutaway": {"lesson": self.name}}
        notebook: NotebookNode = v4.new_notebook(cells=cells, metadata=METADATA | lesson)
        return notebook

    def _slide_type(self, before: Cell | None, cell: Cell) -> str:
        """A heading starts a slide. In a demo so does code, unless it follows a heading of a section."""
        if "slide" in cell.options:
            return str(cell.options["slide"])
        if cell.starts_with("#"):
            return "slide"
        is_headed = before is not None and before.starts_with("##")
        return "subslide" if cell.is_code and self.is_demo and not is_headed else "-"

    def text(self) -> str:
        """The generated file."""
        return f"{nbformat.writes(self.notebook())}\n"


def write_cell(cell: Cell, number: int, version: Version, slide: str) -> Iterator[NotebookNode]:
    """The notebook's cell for a cell of the source; for an exercise, its check too."""
    text = cell.text[version]
    metadata: dict[str, Any] = {"slideshow": {"slide_type": slide}}
    if slide == "notes":
        # They give the answers away, and a notebook is projected as it is.
        text = f"<details><summary><small>Speaker's notes</small></summary>\n\n{text}\n\n</details>"
    if cell.claimed("throws"):
        metadata["tags"] = ["raises-exception"]
    if not cell.exercise:
        new_cell: Callable[..., NotebookNode] = v4.new_code_cell if cell.is_code else v4.new_markdown_cell
        yield new_cell(text, id=f"cell-{number}", metadata=metadata)
        return
    answer, check = f"answer-{cell.exercise}", f"check-{cell.exercise}"
    yield v4.new_code_cell(text, id=answer, metadata=metadata | for_nbgrader(answer, None))
    points = cell.options.get("points", 1)
    yield v4.new_code_cell(f"%check {cell.exercise}", id=check, metadata=for_nbgrader(check, points))


def for_nbgrader(identifier: str, points: float | None) -> dict[str, Any]:
    """The metadata of a check that is worth `points`, or else of an answer."""
    is_check = points is not None
    roles = {"grade": is_check, "locked": is_check, "solution": not is_check, "task": False}
    worth = {"points": points} if is_check else {}
    return {"nbgrader": {"grade_id": identifier, "schema_version": 3, **roles, **worth}}


def read_code(source: str, options: dict[str, Any]) -> Cell:
    """Sorts a code cell's lines into its three versions, and takes out the claims."""
    lines: dict[Version, list[str]] = {"starter": [], "solution": [], "wrong": []}
    claims: list[tuple[str, str]] = []
    region: dict[str, list[str]] = {}
    section = ""
    for line in source.splitlines():
        marker = MARKER.fullmatch(line)
        if not marker:
            for destination in [region[section]] if section else lines.values():
                destination.append(line)
        elif marker[1] in CLAIMS:
            claims.append((marker[1], marker[2].strip()))
        elif marker[1] in SECTIONS and marker[1] not in region:
            section = marker[1]
            region[section] = []
        elif marker[1] == "end" and "solution" in region:
            lines["solution"] += region["solution"]
            lines["wrong"] += region.get("wrong", region["solution"])
            lines["starter"] += region.get("starter", [f"{line[: line.index('//:')]}// Your code here."])
            region, section = {}, ""
        else:
            raise SourceError(f"the marker `{line.strip()}` is unknown or out of place")
    cell = Cell(True, {version: "\n".join(text).strip() for version, text in lines.items()}, options, claims)
    if section:
        raise SourceError(f"`//: {section}` has no `//: end`")
    if len(set(cell.text.values())) != (3 if cell.exercise else 1):
        raise SourceError(
            f'an exercise, and no other cell, has exercise="NAME" and three versions:\n{source}'
        )
    return cell


def all_lessons() -> list[Lesson]:
    sources = [*sorted(LESSONS.glob("*/lesson.md")), *sorted(LESSONS.glob("demos/*.md"))]
    return [Lesson(source) for source in sources]


def lessons_named(*prefixes: str) -> list[Lesson]:
    return [lesson for lesson in all_lessons() if lesson.name.startswith(prefixes)]


def build_site(lessons: list[Lesson], folder: Path) -> None:
    # These take seconds to import, and only the site needs them.
    from nbclient import NotebookClient
    from nbconvert import HTMLExporter

    for lesson in lessons:
        print(f"Running {lesson.name}", file=sys.stderr)
        notebook = lesson.notebook()
        # A reader of the site has answered nothing, so there is nothing to check.
        notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("check-")]
        for cell in notebook.cells:
            cell.source = re.sub(r"(\]\([\w./-]+)\.ipynb\b", r"\1.html", cell.source)
        NotebookClient(notebook, timeout=None, resources={"metadata": {"path": NOTEBOOKS}}).execute()
        page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": lesson.name}})
        for name in [lesson.name, "index"] if lesson is lessons[0] else [lesson.name]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.html").write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only lessons whose names start like this")
    parser.add_argument("--site", type=Path, metavar="DIR", help="run the course and write it as HTML")
    parser.add_argument("--solved", type=Path, metavar="DIR", help="write notebooks with the solutions in")
    arguments = parser.parse_args()
    lessons = lessons_named(*arguments.names) if arguments.names else all_lessons()
    if not lessons:
        parser.error("no lesson has such a name")
    if arguments.site:
        build_site(lessons, arguments.site)
        return
    for lesson in lessons:
        path = arguments.solved / f"{lesson.name}.ipynb" if arguments.solved else lesson.path
        text = nbformat.writes(lesson.notebook("solution")) if arguments.solved else lesson.text()
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
            print(f"Wrote {path}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except SourceError as error:
        sys.exit(str(error))
