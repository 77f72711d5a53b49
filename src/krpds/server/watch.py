"""Reload the graph when its files are saved.

The paths are polled. Unlike events on an open file, that follows a save by rename, a swapped link and a
mounted volume.
"""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from krpds.errors import KrpdsError
from krpds.readers import graph_files
from krpds.readers.text import read_bytes

POLL_SECONDS = 0.25
STABLE_SECONDS = 1.0
UNENDED_SECONDS = 5.0
_SAMPLE_LINES = 20

Loaded = TypeVar("Loaded")
Stamps = dict[Path, tuple[int, ...] | None]

_log = logging.getLogger(__name__)
# The formats in which half a value is no syntax error.
_SEPARATORS = {".csv": b",;\t|", ".tsv": b"\t", ".txt": b",;\t| ", ".ttl": b""}


class Watcher(Generic[Loaded]):
    """Calls `load` again when the files have changed and then stood still.

    Make it before the first load, so that a save during that load is not missed.
    """

    def __init__(
        self, paths: Sequence[Path], load: Callable[[], Loaded], failed: Callable[[str], None] | None = None
    ) -> None:
        self._paths = paths
        self._load, self._failed = load, failed
        self._seen = self._tried = self._stamps()
        self._seen_at = 0.0
        self._good = self._texts()

    @contextmanager
    def running(self, swap: Callable[[Loaded], None]) -> Iterator[None]:
        stopped = threading.Event()

        def watch() -> None:
            while not stopped.wait(POLL_SECONDS):
                self.poll(time.monotonic(), swap)

        thread = threading.Thread(target=watch, name="krpds-watch")
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def poll(self, now: float, swap: Callable[[Loaded], None]) -> None:
        stamps = self._stamps()
        if stamps != self._seen:
            self._seen, self._seen_at = stamps, now
        if stamps == self._tried or now - self._seen_at < STABLE_SECONDS:
            return
        texts = self._texts()
        unended = [path for path, text in texts.items() if _may_be_cut(text, self._good.get(path, b""))]
        if unended and (now - self._seen_at < UNENDED_SECONDS or any(map(_is_being_written, unended))):
            return  # a writer that paused, or an editor that adds no last line break
        self._tried = stamps
        try:
            for path in unended:
                _check_not_cut(path, texts[path], self._good.get(path, b""))
            loaded = self._load()
        except Exception as error:  # whatever went wrong, the server and the watch must go on
            cause = str(error) if isinstance(error, KrpdsError) else repr(error)
            _log.warning("still serving the last good graph: %s", " ".join(cause.splitlines()))
            if self._failed:
                self._failed(cause)
            return
        if self._stamps() == stamps:  # otherwise it was read while being written, and is read again
            self._good = texts
            swap(loaded)

    def _stamps(self) -> Stamps:
        files = []
        for path in self._paths:
            with suppress(KrpdsError, OSError):  # loading says what is wrong
                files += graph_files(path)[0] if path.is_dir() else [path]
        logs = [
            Path(f"{file}-wal") for file in files if file.suffix.lower() in (".sqlite", ".sqlite3", ".db")
        ]
        return {file: _stamp(file) for file in files} | {log: _log_stamp(log) for log in logs}

    def _texts(self) -> dict[Path, bytes]:
        """Without the zero bytes of UTF-16, and with one kind of line end."""
        texts = {}
        for path in self._seen:
            if path.suffix.lower() in _SEPARATORS:
                with suppress(KrpdsError):
                    texts[path] = read_bytes(path).replace(b"\0", b"").replace(b"\r", b"\n")
        return texts


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _log_stamp(path: Path) -> tuple[int, ...] | None:
    """SQLite commits to a log beside the database, which reading alone may create empty."""
    stamp = _stamp(path)
    return stamp[:3] if stamp and stamp[1] else None


def _may_be_cut(text: bytes, good: bytes) -> bool:
    """Whether the last line has no break, and is not simply the last line of the good text."""
    return text.rpartition(b"\n")[2] not in (b"", good.rpartition(b"\n")[2])


def _is_being_written(path: Path) -> bool:
    """Linux refuses a lease on a file that is open for writing. Elsewhere there is no telling."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as stream:
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)  # ignored, where the usual one would end us
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _check_not_cut(path: Path, text: bytes, good: bytes) -> None:
    """A last line is cut if it begins an old line, lacks cells, or changes a row that others followed."""
    *earlier, last = filter(None, text.split(b"\n"))
    old, sample = list(filter(None, good.split(b"\n"))), earlier[-_SAMPLE_LINES:]
    if last in old:
        return
    separator = max(_SEPARATORS[path.suffix.lower()], key=b"".join(sample).count, default=0)
    short = last.count(separator) < min((line.count(separator) for line in sample), default=0)
    lead, kept = last[: last.rfind(separator) + 1], set(earlier)
    gone = [line for line in old if line not in kept]
    changed = bool(lead) and any(line.startswith(lead) for line in gone[:-1]) and gone[-1] == old[-1]
    if short or changed or any(line.startswith(last) for line in gone):
        raise KrpdsError(f"{path}: looks cut off; if it is whole, end its last line with a line break")
