"""The indexes of large files in the user's cache: which is wanted, how one is made, and when it goes."""

import hashlib
import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from krpds import progress
from krpds.cache import cache_folder, cache_location
from krpds.errors import KrpdsError
from krpds.readers import listed_files
from krpds.readers.text import check_size
from krpds.store.index_file import IndexFile

LARGE = 2_000_000  # bytes, in all the files of a graph
FOLDER = "indexes"
_UNUSED_SECONDS = 30 * 24 * 3600
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")

Fill = Callable[[IndexFile], None]


@dataclass(frozen=True)
class Sources:
    """What an index is made from. Times are not trusted to show that a file is unchanged."""

    given: list[str]
    schema: str | None
    files: dict[str, tuple[int, str]]  # by path: the size and a digest
    unread: list[str]
    code: str

    @classmethod
    def of(cls, given: Sequence[Path], schema: Path | None) -> Self | None:
        """None if the files are small, or have a fault for their reader to report."""
        try:
            files, unread = listed_files(given)
            for path in files:
                check_size(path)
            # A database's latest rows may be in the file beside it.
            files += filter(Path.exists, [Path(f"{path.resolve()}-wal") for path in files])
            if sum(path.stat().st_size for path in files) < LARGE or not all(map(Path.is_file, files)):
                return None
            schema = schema if schema and schema.is_file() else None
            found = {str(path.absolute()): _state(path) for path in filter(None, [*files, schema])}
        except (OSError, ValueError, RuntimeError, KrpdsError):
            return None
        paths = [str(path.absolute()) for path in given]
        corrections = str(schema.absolute()) if schema else None
        return cls(paths, corrections, found, [path.name for path in unread], _code())

    @property
    def identity(self) -> object:
        """A database's empty log comes and goes with its readers."""
        files = [(path, os.path.realpath(path), sha) for path, (size, sha) in self.files.items() if size]
        return self.given, files, self.unread, self.code

    def have_changed(self, closely: bool) -> bool:
        """Unless it is to look `closely`, it reads no file."""
        if closely:
            now = self.of(list(map(Path, self.given)), Path(self.schema) if self.schema else None)
            return now is None or now.identity != self.identity
        try:
            return any(size and Path(path).stat().st_size != size for path, (size, _) in self.files.items())
        except OSError:
            return True


def _state(path: Path) -> tuple[int, str]:
    with path.open("rb") as file:
        return os.fstat(file.fileno()).st_size, hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _code() -> str:
    """Another release, or another year, may read the same file otherwise."""
    digest = hashlib.sha256(f"{sys.version_info[:2]} {date.today().year}".encode())
    for package in ("text", "values", "readers", "store"):
        for path in sorted((Path(__file__).parent.parent / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def index_of(sources: Sources, options: object, fill: Fill) -> tuple[IndexFile, str]:
    """The index, made if need be; and why it could not be kept, if so."""
    name = hashlib.sha256(json.dumps([sources.identity, options]).encode()).hexdigest()[:32]
    with suppress(RuntimeError):  # no home
        if index := _used(cache_location() / FOLDER / f"{name}.sqlite"):
            return index, ""
    with progress.long_work():
        cause = "the cache cannot be written"
        try:
            if folder := cache_folder():
                return _made_in(folder / FOLDER, name, sources, fill), ""
        except (OSError, NotImplementedError, sqlite3.OperationalError) as error:
            cause = _lack_of_room(error)
        try:
            return _filled("", fill), cause
        except sqlite3.OperationalError as error:
            _lack_of_room(error)
        return _filled(":memory:", fill), cause


def _lack_of_room(error: Exception) -> str:
    if isinstance(error, sqlite3.Error) and not error.sqlite_errorname.startswith(_NO_ROOM):
        raise error
    return str(getattr(error, "strerror", None) or error)


def _used(path: Path) -> IndexFile | None:
    if index := IndexFile.open(path):
        with suppress(OSError):
            os.utime(path)
    return index


def _filled(place: Path | str, fill: Fill) -> IndexFile:
    index = IndexFile.create(place)
    try:
        fill(index)
        index.seal()
    except BaseException:
        index.close()
        raise
    return index


def _made_in(folder: Path, name: str, sources: Sources, fill: Fill) -> IndexFile:
    """It has its name only once it is whole, and on the disk."""

    def with_sources(index: IndexFile) -> None:
        index.put("sources", asdict(sources))
        fill(index)

    folder.mkdir(mode=0o700, exist_ok=True)
    path = folder / f"{name}.sqlite"
    progress.report("Waiting for any other process that indexes these files")
    with _locked(path, wait=True):
        if index := _used(path):
            return index
        progress.report("Removing old indexes")
        tidy(closely=True)
        for left in folder.glob(f"{name}.*.partial"):
            left.unlink()
        handle, made = tempfile.mkstemp(".partial", f"{name}.", folder)
        partial = Path(made)
        try:
            with os.fdopen(handle, "wb") as file:
                _filled(partial, with_sources).close()
                os.fsync(file)
            # What was read of a file that changed meanwhile will do for this start alone.
            if index := IndexFile.open(partial if sources.have_changed(True) else partial.replace(path)):
                return index
            raise OSError("the index was removed as it was made")
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def _locked(path: Path, wait: bool) -> Iterator[None]:
    """The lock of the index that a file belongs to. It goes with its process, however that ends."""
    from filelock import FileLock  # late: a start that finds its index needs none

    with FileLock(path.with_name(f"{path.name.partition('.')[0]}.lock"), -1 if wait else 0, mode=0o600):
        yield


class Kept(NamedTuple):
    path: Path
    sources: Sources | None  # none if it is unfinished, damaged or of another version


def kept_indexes() -> list[Kept]:
    found = []
    with suppress(OSError, RuntimeError):
        for path in sorted((cache_location() / FOLDER).iterdir()):
            sources = None
            if path.suffix == ".sqlite" and (index := IndexFile.open(path)):
                with closing(index), suppress(KrpdsError, TypeError, sqlite3.Error):
                    sources = Sources(**index.get("sources"))
            found += [Kept(path, sources)] * (path.suffix in (".sqlite", ".partial"))
    return found


def _remove(path: Path) -> None:
    """Unless it is being made. A process that has it open can go on reading it."""
    with suppress(OSError, NotImplementedError):
        with _locked(path, wait=False):
            path.unlink(missing_ok=True)
        path.with_name(f"{path.name.partition('.')[0]}.lock").unlink()


def clear() -> None:
    for path in (cache_location() / FOLDER).glob("*"):
        _remove(path)


def tidy(closely: bool = False) -> None:
    """Remove the indexes that are unfinished, out of date or long unused."""
    for path, sources in kept_indexes():
        with suppress(OSError):
            unused = time.time() - path.stat().st_mtime > _UNUSED_SECONDS
            if sources is None or unused or sources.have_changed(closely):
                _remove(path)
