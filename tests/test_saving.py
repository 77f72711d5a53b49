"""Whenever a save stops, what was there before, or what was being saved, still loads."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from krpds.research.evaluation.rating.sheets import read_sheet
from krpds.storage import load_part

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has imported numpy")
FILES = ["part.json", "part.safetensors", "sheet.csv"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("saves")


@pytest.fixture(scope="module")
def cases(root):
    command = [sys.executable, "-u", Path(__file__).with_name("stopped_saves.py"), root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def saved(folder):
    """The number of the save that the part comes from, and of the one that the sheet does."""
    settings, tensors = load_part(folder, "part")
    assert set(tensors["weight"].tolist()) == {settings["number"]}
    return settings["number"], read_sheet(folder / "sheet.csv").score(1, "fluency")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_full_disk_is_reported_and_changes_nothing(root, cases):
    assert [case["status"] for case in cases if case["how"] == "full"] == [3] * 4
    for size in (0, 500, 2000):
        assert contents(root / f"full-{size}") == contents(root / "first")
    assert saved(root / "full-5000") == (1, 0)  # room for the part, and not for the sheet
    assert sorted(contents(root / "full-5000")) == FILES


@pytest.mark.parametrize(("how", "status"), [("failed", 3), ("killed", -signal.SIGKILL)])
def test_a_save_can_stop_at_any_step(root, cases, how, status):
    chosen = [case for case in cases if case["how"] == how]
    assert {case["status"] for case in chosen} == {status, 0}
    assert {saved(root / case["folder"]) for case in chosen} == {(0, 0), (1, 0), (1, 1)}


def test_so_can_the_next_one_and_a_finished_save_leaves_nothing_behind(root, cases):
    chosen = [case for case in cases if case["how"] == "killed again"]
    assert {case["status"] for case in chosen} == {-signal.SIGKILL, 0}
    for case in chosen:
        folder = root / case["folder"]
        assert saved(folder)[0] in (saved(root / case["earlier"])[0], 2)
        if case["status"] == 0:
            assert (saved(folder), sorted(contents(folder))) == ((2, 2), FILES)
