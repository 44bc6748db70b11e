"""nbgrader's settings for a course that uses these notebooks. Keep this file in the course's top folder."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions


class ClearMarkedSolutions(ClearSolutions):  # type: ignore[misc]
    """nbgrader empties an answer cell that marks no solution, and with it a lesson's starter code."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        if self.begin_solution_delimeter not in cell.source:
            return cell, resources
        return super().preprocess_cell(cell, resources, cell_index)


c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.ClearSolutions.code_stub = {"javascript": "// Your code here."}
c.GenerateAssignment.preprocessors = [
    ClearMarkedSolutions if step is ClearSolutions else step
    for step in GenerateAssignment.preprocessors.default()
]
# The first Rust cell on a machine compiles its host, unless `cutaway install --rust` has done so.
c.Execute.timeout = 600
