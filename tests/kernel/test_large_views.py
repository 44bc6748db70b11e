"""The views of a function with 2,000 branches."""

import sys

import pytest

from benchmark.kernel import LARGE_VIEWS, MIB, large_function
from support.kernel import peak_memory


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a process's peak")
def test_they_are_bounded_and_keep_the_kernel_small(kernel):
    kernel.ok(large_function(2000) + "\n%optimize large")
    for command in LARGE_VIEWS:
        result = kernel.ok(command)
        assert len(result.html) + len(result.text) < 2_000_000, command
        assert peak_memory(kernel.process) < 200 * MIB, command
        if result.html:
            assert 'class="live"' in result.html and "cutaway show" in result.text, command


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a process's peak")
def test_an_export_needs_little_more_than_room_for_its_files(kernel, tmp_path):
    kernel.ok(large_function(2000) + "\n%optimize large\n%export large out")
    written = sum(file.stat().st_size for file in (tmp_path / "out").iterdir())
    assert peak_memory(kernel.process) < 200 * MIB + written
