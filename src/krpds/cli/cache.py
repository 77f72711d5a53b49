"""`krpds cache`: list or clear the indexes of large files, and whatever else is kept to start quickly."""

import shutil
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from krpds.cache import cache_folder, cache_location
from krpds.cli.terminal import printable
from krpds.errors import KrpdsError


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove it all. Your own files stay.")] = False,
) -> None:
    """List what is kept to start quickly: the indexes of large files, and the prepared encoder."""
    from krpds.store import indexes

    if (folder := cache_folder()) is None:
        raise KrpdsError(f"the cache cannot be written{_place()}; set KRPDS_CACHE to a folder that can")
    before = _size(folder)
    if clear:
        indexes.clear()
        for path in _others(folder):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        print(f"Removed {_megabytes(before - _size(folder))}.")
    else:
        indexes.tidy(closely=True)
    for path, what in _contents(folder):
        used = date.fromtimestamp(path.lstat().st_mtime)
        print(printable(f"{_megabytes(_size(path)):>10}  {used}  {what}"))
    print(printable(f"{_megabytes(_size(folder))} in {folder}"))


def _place() -> str:
    try:
        return f" in {cache_location()}"
    except RuntimeError:  # no home
        return ""


def _others(folder: Path) -> list[Path]:
    from krpds.store import indexes

    return sorted(path for path in folder.iterdir() if path.name != indexes.FOLDER)


def _contents(folder: Path) -> Iterator[tuple[Path, str]]:
    from krpds.readers.reading import listed
    from krpds.store import indexes

    for path, sources in indexes.kept_indexes():
        schema = f", with {sources.schema}" if sources and sources.schema else ""
        yield path, f"index of {listed(sources.given)}{schema}" if sources else "an index that is being made"
    yield from ((path, path.name) for path in _others(folder))


def _size(path: Path) -> int:
    return sum(file.lstat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
