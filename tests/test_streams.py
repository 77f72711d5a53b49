"""A standard output that is full, closed, or cannot show a character."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a pseudo-terminal")
INFO = [sys.executable, "-m", "krpds", "graph", "info"]


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "output is closed")]
)
def test_an_output_that_takes_nothing_is_reported_in_a_line(redirection, cause):
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *INFO], stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_an_ascii_terminal_gets_an_escape():
    ours, theirs = os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    script = "from krpds.cli.terminal import prepare_streams; prepare_streams(); print('£3')"
    subprocess.run([sys.executable, "-c", script], stdout=theirs, env=environment, check=True)
    shown = os.read(ours, 4000)
    os.close(ours)
    os.close(theirs)
    assert rb"\xa33" in shown
