"""Where the served graph comes from, and the changes that the page may make to it.

A change is tried on a copy, and is kept only if all the data still loads.
"""

import logging
import os
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from krpds.errors import KrpdsError
from krpds.readers import graph_files
from krpds.server.corrections import Place, corrected, fitted, hidden, shown, worded
from krpds.server.uploads import MAX_UPLOAD_BYTES, MAX_UPLOADS, Uploads
from krpds.storage import write_atomically
from krpds.store.live.address import is_url, read_url
from krpds.store.settings import Settings, read_settings
from krpds.store.settings_file import as_toml

if TYPE_CHECKING:
    from krpds.bot import Bot

Swap = Callable[["Bot"], None]

_log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    bot: "Bot"
    changes: int  # how many had been made when it was read


class Source:
    """The `given` files and then the uploads, or the `sample` while there are neither."""

    def __init__(
        self,
        make_bot: Callable[[Sequence[Path | str], Path | None], "Bot"],
        given: Sequence[Path | str],
        sample: Path,
        schema: Path | None = None,
        uploads: Uploads | None = None,
        read_only: bool = False,
    ) -> None:
        self._make_bot, self._sample, self._given_schema = make_bot, sample, schema
        self.given, self.uploads = [place if is_url(place) else Path(place) for place in given], uploads
        self.schema = schema or (uploads.schema if uploads else None)
        self.writable = uploads is not None and not read_only
        self.failure: str | None = None  # why the files as they now stand are not what is served
        self._lock, self._changes = threading.Lock(), 0
        self._in_force = Settings()

    @property
    def names(self) -> list[str]:
        return self.uploads.names() if self.uploads else []

    @property
    def is_sample(self) -> bool:
        return not (self.given or self.names)

    @property
    def watched(self) -> list[Path]:
        files = [place for place in self.given or [self._sample] if isinstance(place, Path)]
        return [*files, *([self.schema] if self.schema else [])]

    @property
    def given_names(self) -> list[str]:
        """Of a database, neither its host nor its user."""
        return [p.resolve().name if isinstance(p, Path) else read_url(p).path for p in self.given]

    @property
    def is_corrected(self) -> bool:
        try:
            return bool(self._corrections().tables)
        except KrpdsError:
            return True

    def _corrections(self) -> Settings:
        return read_settings(self.schema) if self.schema and self.schema.exists() else Settings()

    def load(self) -> Loaded:
        with self._lock:
            files = [*self.given, *(map(self.uploads.file, self.names) if self.uploads else ())]
            kept = self.schema if self.schema and self.schema.exists() else None
            return Loaded(self._make_bot(files or [self._sample], self._given_schema or kept), self._changes)

    def first_load(self) -> "Bot":
        """If it is only the page's own files that fail, the page must still open, to mend them."""
        try:
            bot = self.load().bot
        except KrpdsError as error:
            if self.given or self._given_schema or not self.writable:
                raise
            _log.warning("serving the sample in place of the uploads: %s", error)
            self.fail(str(error))
            return self._make_bot([self._sample], None)
        self._in_force = bot.graph.settings
        return bot

    def adopt(self, loaded: Loaded, swap: Swap) -> None:
        """Serve what `load` gave, unless a change has read the files since."""
        with self._lock:
            if loaded.changes == self._changes:
                self._serve(loaded.bot, swap)

    def _serve(self, bot: "Bot", swap: Swap) -> None:
        self._in_force, self.failure = bot.graph.settings, None
        swap(bot)

    def fail(self, cause: str) -> None:
        """A cause may quote a hidden cell, which is only for those who could show it again."""
        secret = hidden(self._in_force) and not self.writable
        self.failure = "the server's log gives the cause" if secret else self._without_folders(cause)

    def _without_folders(self, message: str, *others: Path) -> str:
        own = [self.uploads.file("_").parent] if self.uploads else []
        folders = {str(path) for path in (*others, *own, *(file.parent for file in self.watched))}
        for folder in sorted(folders - {".", os.sep}, key=len, reverse=True):
            message = message.replace(folder + os.sep, "")
        return message

    def add(self, arrived: Path, name: str, swap: Swap) -> list[str]:
        """Take a file in a workspace, in place of any of that name. Gives the corrections that went."""
        assert self.uploads
        with self._lock:
            names = self.names
            name = next((old for old in names if old.casefold() == name.casefold()), name)
            others = [other for other in names if other != name]
            size = arrived.stat().st_size + sum(map(self.uploads.size, others))
            if size > MAX_UPLOAD_BYTES or len(others) >= MAX_UPLOADS:
                limit = f"{MAX_UPLOADS} files and {MAX_UPLOAD_BYTES // 2**20} MiB in all"
                raise KrpdsError(f"{name}: uploads are limited to {limit}; remove some first")
            return self._change(names if name in names else [*names, name], None, swap, {name: arrived})

    def remove(self, name: str, swap: Swap) -> list[str]:
        with self._lock:
            return self._change([other for other in self.names if other != name], None, swap, {})

    def correct(self, place: Place, change: Mapping[str, Any], swap: Swap) -> list[str]:
        with self._lock:
            return self._change(self.names, corrected(self._corrections(), place, change), swap, {})

    def undo_corrections(self, swap: Swap) -> list[str]:
        with self._lock:
            return self._change(self.names, Settings(), swap, {})

    def _change(
        self, names: list[str], wanted: Settings | None, swap: Swap, arrived: Mapping[str, Path]
    ) -> list[str]:
        """With no settings `wanted`, those of the schema file stay as far as they fit."""
        assert self.uploads
        if self.is_sample != (not (self.given or names)):  # the sample's corrections are no one else's
            wanted = Settings()
        with self.uploads.workspace() as trial:
            folder, lost = trial / "files", list[Place]()
            try:
                files = [*self.given, *self._gathered(folder, names, arrived)] or [self._sample]
                settings = self._corrections() if wanted is None else wanted
                try:
                    bot = self._tried(files, settings, trial)
                except KrpdsError:
                    if wanted is not None or not settings.tables:
                        raise
                    bot, wanted, lost = self._refitted(files, settings, trial)
            except KrpdsError as error:
                cause = str(error).removeprefix(f"{trial / 'schema.toml'}: ")
                raise KrpdsError(self._without_folders(cause, folder, trial)) from None
            self.uploads.keep(names, next((folder / name for name in arrived), None))
            if wanted is not None:
                self._save(wanted)
        self._changes += 1
        self._serve(bot, swap)
        return list(map(worded, lost))

    def _gathered(self, folder: Path, names: Sequence[str], arrived: Mapping[str, Path]) -> list[Path]:
        """In one folder, as they will lie, since some files are read with their neighbours."""
        assert self.uploads
        folder.mkdir()
        for name in names:
            if name in arrived:
                arrived[name].replace(folder / name)
            elif (kept := self.uploads.file(name)).exists():
                try:
                    os.link(kept, folder / name)
                except OSError:  # not every file system has links
                    shutil.copyfile(kept, folder / name)
        for name in arrived:
            if folder / name not in graph_files(folder)[0]:
                raise KrpdsError(f"{name}: not a data file; try a workbook, CSV, JSON, SQLite or RDF file")
        return [folder / name for name in names]

    def _tried(self, files: Sequence[Path | str], settings: Settings, trial: Path) -> "Bot":
        (trial / "schema.toml").write_bytes(_written(settings))
        return self._make_bot(files, trial / "schema.toml")

    def _refitted(
        self, files: Sequence[Path | str], settings: Settings, trial: Path
    ) -> tuple["Bot", Settings, list[Place]]:
        kept, lost = fitted(settings, self._make_bot(files, None).graph.settings)
        bot = self._tried(files, kept, trial)
        uncovered = [place for place in hidden(settings) if place not in hidden(kept)]
        if uncovered and shown(bot.graph.settings) - shown(self._in_force):
            raise KrpdsError(
                f"{worded(uncovered[0])} is hidden, and this change might show it under another name; "
                "remove its file, or stop hiding it, first"
            )
        return bot, kept, lost

    def _save(self, settings: Settings) -> None:
        """A file that a person wrote has comments that would be lost, so a copy of it is kept."""
        assert self.uploads and self.schema
        if self.schema.exists() and not _is_as_written(self.schema):
            write_atomically(self.uploads.path / "schema-before.toml", self.schema.read_bytes())
        if settings.tables or self.schema.exists():
            write_atomically(self.schema.resolve(), _written(settings))


def _written(settings: Settings) -> bytes:
    try:
        return "".join(f"{line}\n" for line in as_toml(settings)).encode()
    except UnicodeEncodeError:
        raise KrpdsError("a correction must be valid Unicode") from None


def _is_as_written(schema: Path) -> bool:
    try:
        return schema.read_bytes() == _written(read_settings(schema))
    except KrpdsError:
        return False
