"""Rust cells are prepared once for all these tests."""

import subprocess

import pytest


@pytest.fixture(scope="session")
def prepared(cutaway):
    done = subprocess.run([cutaway, "install", "--rust"], capture_output=True, text=True)
    assert "Rust cells are ready" in done.stdout, done.stderr
