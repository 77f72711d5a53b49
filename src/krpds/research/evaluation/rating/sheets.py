"""A rater's sheet: written as CSV, and read in whatever form a spreadsheet saved it.

Every row has its item's number and the sheet's stamp, so neither the rows' order nor the file's name matters.
"""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.readers.delimited import delimited_rows
from krpds.readers.reading import Origin, quoted
from krpds.readers.text import read_bytes, read_text, split_lines
from krpds.readers.workbooks import workbook_sheets
from krpds.research.evaluation.rating.rubric import ASPECTS, SCORES
from krpds.storage import write_atomically

SHEET_VERSION = 1
SHOWN = ("context", "knowledge", "reply")
_COLUMNS = ("item", *SHOWN, *ASPECTS, "sheet")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS)
_STAMP = re.compile(r"krpds-v(\d{1,9})-rater(\d{1,9})-(\w+)")
_HEADING = re.compile(r'([,;\t|])[ "]*fluency[ "]*\1', re.IGNORECASE)  # it shows the separator
_WHOLE_NUMBER = re.compile(r"'?\+?(\d{1,9})(?:[.,]0*)?")
_FORMULA = re.compile("[=+@＝＋－＠-]")
_NOT_PLAIN = re.compile(rf"{_FORMULA.pattern}|'|[\W\d]+$")  # a formula, a number, a date or a time


class Stamp(NamedTuple):
    study: str
    rater: int


class Entry(NamedTuple):
    row: int  # as a spreadsheet counts
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    stamp: Stamp
    columns: dict[str, int]
    entries: dict[int, Entry]  # by item, in the sheet's order
    rows: list[list[str]]  # the entries' cells among all the others, such as a rater's notes

    def text(self, item: int, column: str) -> str:
        return self.entries[item].cells[self.columns[column]].removeprefix("'")

    def score(self, item: int, aspect: str) -> int | None:
        return parse_score(self.text(item, aspect))

    def typed(self) -> dict[tuple[int, str], int | str]:
        """What the rater has put under the aspects, valid or not."""
        cells = {(item, aspect): self.text(item, aspect) for item in self.entries for aspect in ASPECTS}
        return {at: text if (s := parse_score(text)) is None else s for at, text in cells.items() if text}


def parse_score(text: str) -> int | None:
    number = _whole_number(text)
    return number if number in SCORES else None


def _whole_number(text: str) -> int | None:
    found = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return int(found[1]) if found else None


def write_blank_sheet(path: Path, stamp: Stamp, items: Mapping[int, Iterable[str]]) -> None:
    mark = f"krpds-v{SHEET_VERSION}-rater{stamp.rater}-{stamp.study}"
    rows = (
        [str(item), *("'" + text if _NOT_PLAIN.match(text) else text for text in shown), "", "", mark]
        for item, shown in items.items()
    )
    _write(path, [_COLUMNS, *rows])


def save_score(path: Path, encoding: str | None, item: int, aspect: str, score: int) -> None:
    """The file is read afresh, so that what was saved to it meanwhile is kept."""
    sheet = read_sheet(path, encoding)
    if item not in sheet.entries:
        raise KrpdsError(f"{path}: item {item} is no longer in the sheet")
    sheet.entries[item].cells[sheet.columns[aspect]] = str(score)
    _write(path, sheet.rows)


def _write(path: Path, rows: Iterable[Iterable[str]]) -> None:
    """Excel needs the byte-order mark to know UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(["'" + cell if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))


def read_sheet(path: Path, encoding: str | None = None) -> Sheet:
    if path.suffix.lower() in _WORKBOOKS:
        tabs = workbook_sheets(path, include_hidden=True)
        grids = [[Entry(int(row.place), row.cells) for row in rows or ()] for _, rows in tabs]
    else:
        grids = [list(_text_rows(path, encoding))]
    grids = [grid for grid in grids if any(_columns(row.cells) for row in grid)]
    if not grids:
        raise KrpdsError(
            f"{path}: not a sheet of `krpds rate`: no row has the headings {', '.join(_COLUMNS)}"
        )
    if len(grids) > 1:
        raise KrpdsError(f"{path}: several tabs hold ratings; save each as a file of its own")
    (grid,) = grids
    columns = next(filter(None, (_columns(row.cells) for row in grid)))  # sorting may have moved the header
    stamps: set[Stamp] = set()
    entries: dict[int, Entry] = {}
    for entry in grid:
        entry.cells.extend([""] * (max(columns.values()) + 1 - len(entry.cells)))
        number, mark = entry.cells[columns["item"]], entry.cells[columns["sheet"]]
        item, place = _whole_number(number), f"{path}: row {entry.row}"
        if _columns(entry.cells) or (item is None and not _STAMP.match(mark)):
            continue  # the header, a title or a total; the key tells if an item is missing
        if item is None:
            raise KrpdsError(f"{place}: {quoted(number)} is not an item's number")
        stamps.add(_stamp(mark, place))
        if len(stamps) > 1:
            raise KrpdsError(f"{place}: comes from another sheet than the rows above it")
        if item in entries:
            raise KrpdsError(f"{place}: item {item} is also in row {entries[item].row}")
        entries[item] = entry
    if not entries:
        raise KrpdsError(f"{path}: the sheet has no items")
    return Sheet(path, stamps.pop(), columns, entries, [entry.cells for entry in grid])


def _text_rows(path: Path, encoding: str | None) -> Iterator[Entry]:
    if read_bytes(path).startswith(codecs.BOM_UTF8):  # as the form saves a sheet of any encoding
        encoding = "utf-8"
    text = read_text(Origin(path), encoding)
    heading = _HEADING.search(text)
    extra_lines = 0  # a row's place is its line in the file, and a cell may take several lines
    for row in delimited_rows(
        list(split_lines([text], Origin(path))), Origin(path), heading[1] if heading else None
    ):
        yield Entry(int(row.place) - extra_lines, row.cells)
        extra_lines += sum(cell.count("\n") for cell in row.cells)


def _columns(cells: list[str]) -> dict[str, int]:
    """Where each column is, if this row is the header."""
    names = [cell.lower() for cell in cells]
    return {name: names.index(name) for name in _COLUMNS} if set(_COLUMNS) <= set(names) else {}


def _stamp(text: str, place: str) -> Stamp:
    found = _STAMP.fullmatch(text.lower())
    if not found:
        raise KrpdsError(f"{place}: the sheet column holds {quoted(text)}; put back what it held")
    if int(found[1]) > SHEET_VERSION:
        raise KrpdsError(f"{place}: format version {found[1]} needs a newer krpds")
    return Stamp(found[3], int(found[2]))
