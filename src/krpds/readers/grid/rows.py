"""A row of a text file or a sheet."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Self

from krpds.readers.reading import Place

_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\W]*(?:[^\W\d]{1,3}\W?)?")
_YEAR = re.compile(r"(?:19|20)\d\d年?")
SAMPLE_ROWS = 50


class Row(list[str]):
    """Its cells, which are stripped and not all empty. It is their list, so as to be one object less."""

    __slots__ = ("after_gap", "place")
    spans: Sequence[tuple[int, int]] = ()  # the first and last column of each run of merged cells
    adds_up = False  # a formula in it sums other rows

    def __init__(self, place: Place, cells: Iterable[str], after_gap: bool = False) -> None:
        self.extend(cells)
        self.place, self.after_gap = place, after_gap  # whether an empty row lies above

    @property
    def cells(self) -> list[str]:
        return self

    def with_cells(self, cells: Iterable[str]) -> Self:
        row = copy(self)
        row[:] = cells
        return row

    @property
    def filled(self) -> int:
        return len(self) - self.count("")

    @property
    def start(self) -> int:
        return next(n for n, cell in enumerate(self.cells) if cell)

    @property
    def extent(self) -> int:
        """How far the filled cells reach."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])

    def cell(self, column: int) -> str:
        return self[column] if column < len(self) else ""


class SheetRow(Row):
    """Unlike a text file's, it can have `spans` and `adds_up` set."""


def is_figure(cell: str) -> bool:
    """A number, date or phone number, with at most a sign or a short unit."""
    return _FIGURE.fullmatch(cell[:60]) is not None


def is_year(cell: str) -> bool:
    return _YEAR.fullmatch(cell) is not None


def could_head(row: Row) -> bool:
    """Whether every cell is words or a year."""
    return not any(is_figure(cell) and not is_year(cell) for cell in row.cells if cell)


def holds_figures(rows: Sequence[Row], column: int) -> bool:
    cells = [cell for row in rows[:SAMPLE_ROWS] if (cell := row.cell(column))]
    return sum(map(is_figure, cells)) >= 0.8 * len(cells) > 0


def words_over_figures(row: Row, rows: Sequence[Row]) -> list[int]:
    """The columns in which a row has words and the others have figures."""
    return [n for n, cell in enumerate(row.cells) if cell and not is_figure(cell) and holds_figures(rows, n)]
