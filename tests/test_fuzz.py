"""The first inputs of `benchmarks/fuzz.py`, so that it keeps up with the parsers."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("resource")


def test_every_parser_reads_or_refuses_damaged_input(tmp_path):
    fuzz = runpy.run_path(str(Path(__file__).parent.parent / "benchmarks" / "fuzz.py"))
    found = {
        fuzz["outcome"](name, parser, tmp_path, 0, number)
        for name, parser in fuzz["parsers"](tmp_path).items()
        for number in range(20)
    }
    assert found == {"read", "refused"}
