"""Measure a workbook before its cells are made, since a few bytes can stand for millions of them."""

from copy import copy
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from krpds.errors import KrpdsError
from krpds.readers.limits import (
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    MAX_UNPACKED_CHARACTERS,
    MAX_WORKBOOK_VALUES,
)
from krpds.readers.reading import Origin

_CHUNK_BYTES = 2**20


def check_unpacked_size(archive: ZipFile, path: Path) -> None:
    size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise KrpdsError(f"{path}: unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}")
    for part in archive.infolist():  # calamine, unlike `zipfile`, reads on past the size that a part states
        longer = copy(part)
        longer.file_size += 1
        with archive.open(longer) as stream:
            if sum(map(len, iter(partial(stream.read, _CHUNK_BYTES), b""))) > part.file_size:
                raise BadZipFile("a part is larger than it says")


class Budget:
    """What a workbook holds so far. Each sheet takes the rectangle from A1 to its last value."""

    def __init__(self) -> None:
        self._values = self._characters = self._cells = self._height = self._width = 0

    def next_sheet(self) -> None:
        self._cells, self._height, self._width = self._cells + self._height * self._width, 0, 0

    def spend(self, origin: Origin, row: int, column: int, values: int, characters: int) -> None:
        """`row` and `column` count from 1."""
        self._height, self._width = max(self._height, row), max(self._width, column)
        self._values += values
        self._characters += characters
        if self._cells + self._height * self._width > MAX_SHEET_CELLS:
            raise origin.error(row, f"the sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells")
        if self._values > MAX_WORKBOOK_VALUES:
            raise origin.error(
                row, f"the workbook holds more than the limit of {MAX_WORKBOOK_VALUES:,} values"
            )
        if self._characters > MAX_UNPACKED_CHARACTERS:
            cause = f"the workbook holds more than the limit of {MAX_UNPACKED_CHARACTERS:,} characters"
            raise origin.error(row, cause)
