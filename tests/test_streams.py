"""A standard output that is full, closed, or cannot show a character."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a pseudo-terminal")
EXPORT = [sys.executable, "-m", "krpds", "graph", "export"]


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "output is closed")]
)
def test_an_output_that_takes_nothing_is_reported_in_a_line(redirection, cause):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {redirection}', "sh", *EXPORT], stderr=subprocess.PIPE, text=True
    )
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_an_ascii_terminal_gets_an_escape(tmp_path):
    (tmp_path / "g.csv").write_text("name,fee\nMill,£3", "utf-8")
    ours, theirs = os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    subprocess.run([*EXPORT, "-g", tmp_path / "g.csv"], stdout=theirs, env=environment, check=True)
    shown = os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert rb"\xa33" in shown
