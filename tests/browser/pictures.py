"""Takes the manual's pictures from real JupyterLab: `PYTHONPATH=tests .venv/bin/python -m browser.pictures`."""

import io
import os
import tempfile
from pathlib import Path

from PIL import Image

from browser.tour import TOUR
from support import ROOT, TARGET, isolated_jupyter
from support.lab import Lab, lab

PICTURES = ROOT / "docs" / "pictures"


def save(name: str, screenshot: bytes) -> None:
    """Writes a PNG with a palette, which is a third of the size."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(
        PICTURES / f"{name}.png", optimize=True
    )


def take_all(notebook: Lab) -> None:
    notebook.write("tour.ipynb", [cell for _, cell in TOUR])
    notebook.open("tour.ipynb")
    notebook.run_all()
    notebook.cell("%passes").get_by_role("button", name="licm").click()
    for _ in range(13):
        notebook.cell("%step").get_by_role("button", name="Step forward").click()
    steps = {
        "%parse norm --steps": 54,
        "%graph total --steps": 23,
        "%regalloc --steps": 6,
        "%reloc --steps": 5,
    }
    for command, step in (steps | {"%heap --steps": 20}).items():
        notebook.cell(command).get_by_role("slider").fill(str(step))
    notebook.cell("%graph total --form").locator("[data-block='2']").click()
    notebook.cell("%emit").locator(".listing > div", has_text="imul").first.click()
    graph = notebook.cell("%graph")
    graph.locator("svg g[data-k]:has([data-t=Mul])").first.click()
    notebook.page.mouse.move(0, 0)
    for name, source in TOUR:
        if name:
            save(name, notebook.cell(source).locator(".live").first.screenshot())
    graph.evaluate("cell => cell.scrollIntoView()")
    save("lab", notebook.page.screenshot())


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    binary = Path(os.environ.get("CUTAWAY_BINARY", TARGET / "debug" / "cutaway"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with isolated_jupyter(binary, folder / ".jupyter"), lab(folder) as notebook:
            take_all(notebook)


if __name__ == "__main__":
    main()
