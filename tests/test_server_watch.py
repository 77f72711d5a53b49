import sqlite3
import sys
from contextlib import closing

import pytest

from krpds import Graph
from krpds.server.watch import STABLE_SECONDS, UNENDED_SECONDS, Watcher

HEADER = "head,relation,tail\n"
FIRST = f"{HEADER}Museum,admission,40 yuan\nPark,admission,15 yuan\n"


class Watched:
    """A watched file on a clock that the test moves, and the tails of every graph that was swapped in."""

    def __init__(self, path, encoding="utf-8", text=FIRST, folder=False):
        if text is not None:
            path.write_text(text, encoding)
        self.path, self.now, self.swaps, self.after_reading = path.parent if folder else path, 0.0, [], []
        self.watcher = Watcher([self.path], self.load)

    def load(self):
        graph = Graph.load(self.path)
        while self.after_reading:
            self.after_reading.pop()()
        return [triple.tail for triple in graph]

    def wait(self, seconds=STABLE_SECONDS):
        self.watcher.poll(self.now, self.swaps.append)
        self.now += seconds
        self.watcher.poll(self.now, self.swaps.append)
        return self.swaps


@pytest.fixture
def watched(tmp_path):
    return Watched(tmp_path / "graph.csv")


def test_a_save_is_loaded_once_deletions_included(watched):
    assert watched.wait(100) == []
    watched.path.write_text(f"{HEADER}Museum,admission,45 yuan\n")
    watched.wait()
    assert watched.wait(100) == [["45 yuan"]]


def test_a_save_by_rename_with_the_file_gone_for_a_moment(watched, caplog):
    draft = watched.path.with_suffix(".tmp")
    draft.write_text(FIRST.replace("40", "41"))
    watched.path.unlink()
    watched.wait(STABLE_SECONDS / 2)
    draft.rename(watched.path)
    assert watched.wait() == [["41 yuan", "15 yuan"]]
    assert not caplog.records


def test_a_file_that_is_still_growing_is_not_loaded(watched):
    with watched.path.open("w") as file:
        for line in (HEADER, "A,size,1\n", "B,size,2\n", "C,size,3\n"):
            print(line, end="", file=file, flush=True)
            assert watched.wait(STABLE_SECONDS / 2) == []
    assert watched.wait() == [["1", "2", "3"]]


def test_a_file_written_while_it_is_read_is_read_again(watched):
    watched.path.write_text(f"{HEADER}A,size,1\n")
    watched.after_reading.append(lambda: watched.path.write_text(f"{HEADER}A,size,1\nB,size,2\n"))
    assert watched.wait() == []
    assert watched.wait() == [["1", "2"]]


@pytest.mark.parametrize("broken", [None, "", HEADER, FIRST[:-7]])
def test_a_missing_broken_or_cut_file_is_logged_once_and_the_next_save_is_loaded(watched, caplog, broken):
    if broken is None:
        watched.path.unlink()
    else:
        watched.path.write_text(broken)
    watched.wait(100)
    assert watched.wait(100) == []
    (message,) = caplog.messages
    assert "last good graph" in message
    assert "graph.csv" in message
    watched.path.write_text(FIRST)
    assert watched.wait() == [["40 yuan", "15 yuan"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", [FIRST + "Zoo,admission,9 yuan", f"{HEADER}Museum,admission,40 yuan"])
def test_a_last_line_without_a_break_is_given_longer(tmp_path, text, encoding):
    watched = Watched(tmp_path / "graph.csv", encoding)
    watched.path.write_text(text, encoding)
    assert watched.wait() == []
    assert watched.wait(UNENDED_SECONDS)[0][-1] == text.rpartition(",")[2]


def test_any_failure_to_load_leaves_the_watch_running(watched, caplog):
    watched.path.write_text(f"{HEADER}A,size,1\n")
    watched.after_reading.append(lambda: 1 / 0)
    assert watched.wait() == []
    assert "ZeroDivisionError" in caplog.text
    watched.path.write_text(f"{HEADER}A,size,22\n")
    assert watched.wait() == [["22"]]


STAFF = "name,manager\nAnn,Sue Park\nBo,Tom Ellis\nCy,Una Reed"


@pytest.mark.parametrize("ending", ["\n", ""])
@pytest.mark.parametrize(
    "cut",
    [
        "name,manager\nAnn,Sue Park\nBo,Tom El",
        "name,manager\nAnn,Vic Hale\nBo,Tom El",
        "name,manager\nAnn,Vic Hale\nBo,Wil Ja",
        "name,manager\nAnn,Vic Hale\nBo,Tom Ellis\nCy,Una R",
        STAFF + "\nDo",
    ],
)
def test_a_value_cut_off_in_mid_write_is_never_served(tmp_path, caplog, cut, ending):
    watched = Watched(tmp_path / "staff.csv", text=STAFF + ending)
    watched.path.write_text(cut)
    assert watched.wait(100) == []
    assert "looks cut off" in caplog.text


def test_a_file_that_never_ends_in_a_break_reloads_at_once_while_its_last_row_stands(tmp_path):
    watched = Watched(tmp_path / "staff.csv", text=STAFF)
    watched.path.write_text(STAFF.replace("Sue Park", "Vic Hale"))
    assert watched.wait() == [["Vic Hale", "Tom Ellis", "Una Reed"]]


def test_a_new_row_waits_for_a_writer_that_has_the_file_open(tmp_path):
    watched = Watched(tmp_path / "staff.csv", text=STAFF)
    with watched.path.open("a") as file:
        if not refuses_a_lease(watched.path):
            pytest.skip("this system does not tell that a file is open")
        print("\nDot,Tom El", end="", file=file, flush=True)
        assert watched.wait(100) == []
        file.write("lis")
    assert watched.wait(100)[0][-1] == "Tom Ellis"


def refuses_a_lease(open_file):
    if sys.platform != "linux":
        return False
    import fcntl

    with open_file.open() as stream:
        try:
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def test_a_folder_is_watched_for_new_and_changed_files(tmp_path):
    watched = Watched(tmp_path / "a.csv", folder=True)
    (tmp_path / "notes.md").write_text("no graph")
    assert watched.wait() == []
    (tmp_path / "b.csv").write_text(f"{HEADER}Zoo,admission,9 yuan\n")
    assert watched.wait() == [["40 yuan", "15 yuan", "9 yuan"]]


def test_a_commit_to_sqlites_log_is_seen(tmp_path):
    with closing(sqlite3.connect(tmp_path / "g.db", isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE t(name, x); INSERT INTO t VALUES ('A', 1)"
        )
        watched = Watched(tmp_path / "g.db", text=None)
        database.execute("UPDATE t SET x = 2")
        watched.wait()
        assert watched.wait(100) == [["2"]]
