"""Measure a zipped workbook before calamine opens it, since calamine aborts when it runs out of memory."""

from copy import copy
from functools import partial
from pathlib import Path
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from krpds.errors import KrpdsError
from krpds.readers.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES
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


class SheetSpan:
    """The rectangle from A1 to a sheet's last value, all of which calamine holds in memory."""

    def __init__(self, origin: Origin):
        self._origin = origin
        self._height = self._width = 0

    def reach(self, row: int, column: int) -> None:
        """Both count from 1."""
        self._height, self._width = max(self._height, row), max(self._width, column)
        if self._height * self._width > MAX_SHEET_CELLS:
            raise self._origin.error(row, f"the sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells")


def check_ods_spans(archive: ZipFile, path: Path) -> None:
    """An .ods sheet gives a run of equal rows or cells once, with a count."""
    if "content.xml" not in archive.namelist():
        return
    span, rows, columns = SheetSpan(Origin(path)), 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal span, rows, columns
        if tag == "table:table":
            span, rows = SheetSpan(Origin(path, attributes.get("table:name", ""))), 0
        elif tag == "table:table-row":
            rows, columns = rows + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns += int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith(("office:", "table:formula")) for name in attributes):
                span.reach(rows, columns)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
