"""A sheet of any workbook, and the rows that a person sees in it."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from krpds.readers.grid.rows import Row, SheetRow
from krpds.readers.reading import Origin, listed
from krpds.readers.workbooks.bounds import Budget

HIDDEN = "hidden; --include-hidden reads that too"
_SUM_DOWN = re.compile(r"(?i)(?:SUM|SUBTOTAL|AVERAGE)\((?:\d+[,;] ?)?\W*([A-Z]+)\$?\d+:\W*\1\$?\d|SUBTOTAL\(")


class Span(NamedTuple):
    """Merged cells, or a filter's range. Rows and columns count from 0, and the last are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    origin: Origin
    budget: Budget
    hidden: bool = False
    grid: dict[int, list[str]] = field(default_factory=dict)  # the rows that hold a value, in order
    merged: list[Span] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    hidden_cells: list[tuple[int, int]] = field(default_factory=list)  # by a format that shows nothing
    errors: list[tuple[int, int]] = field(default_factory=list)
    uncomputed: list[tuple[int, int]] = field(default_factory=list)
    summing_rows: set[int] = field(default_factory=set)

    def add_formula(self, row: int, formula: str) -> None:
        if _SUM_DOWN.match(formula.removeprefix("of:").lstrip("=")):
            self.summing_rows.add(row)

    def rows(self, include_hidden: bool) -> list[Row]:
        width = max(map(len, self.grid.values()), default=0)
        for cells in self.grid.values():
            cells += [""] * (width - len(cells))
        if self.errors:
            self.origin.remarks.append(f"skipped the errors in {_cell_names(self.errors)}")
        if self.uncomputed:
            advice = "no saved result: save the file in Excel"
            self.origin.remarks.append(f"skipped the formulas in {_cell_names(self.uncomputed)} ({advice})")
        for row, column in () if include_hidden else self.hidden_cells:
            self.grid[row][column] = ""
        spans = self._fill_merged(width)
        unseen_rows, unseen = (
            (set(), set()) if include_hidden else (self.hidden_rows, self._hidden_columns(width))
        )
        if not include_hidden:
            self._tell_hidden(unseen)
        seen = [n for n in range(width) if n not in unseen]
        rows, gap, last = list[Row](), False, -1
        for number, cells in self.grid.items():
            gap = gap or any(n not in unseen_rows for n in range(last + 1, number))
            last, shown = number, [cells[n] for n in seen] if unseen else cells
            if number not in unseen_rows and any(shown):
                own = [(bisect_left(seen, a), bisect_left(seen, b + 1) - 1) for a, b in spans.get(number, ())]
                wide = [(left, right) for left, right in own if right > left]
                rows.append(SheetRow(number + 1, shown, gap))
                rows[-1].spans, rows[-1].adds_up = wide, number in self.summing_rows
                gap = False
        return rows

    def _hidden_columns(self, width: int) -> set[int]:
        return {
            n for columns in set(self.hidden_columns) for n in range(columns.start, min(columns.stop, width))
        }

    def _tell_hidden(self, columns: set[int]) -> None:
        """By place alone, since a heading may be private too."""
        filled = [_letters(n) for n in sorted(columns) if any(cells[n] for cells in self.grid.values())]
        rows = [number + 1 for number in self.grid if number in self.hidden_rows]
        parts = [f"column{'s' * (len(filled) > 1)} {listed(filled)}"] if filled else []
        parts += [self.origin.describe(rows)] if rows else []
        parts += [_cell_names(self.hidden_cells)] if self.hidden_cells else []
        if parts:
            self.origin.remarks.append(f"left out {' and '.join(parts)} ({HIDDEN})")

    def _fill_merged(self, width: int) -> dict[int, list[tuple[int, int]]]:
        """A merged cell holds for every row that it covers.

        Titles and group headings are not spread sideways; this gives their columns, by row.
        """
        wide = {span.top for span in self.merged if span.right > span.left}
        plain = (n for n, cells in self.grid.items() if n not in wide and sum(map(bool, cells)) > 1)
        header, numbers = next(plain, float("inf")), list(self.grid)
        unspread: dict[int, list[tuple[int, int]]] = {}
        for top, left, bottom, right in self.merged:
            if top not in self.grid or left >= width or not (text := self.grid[top][left]):
                continue
            right = min(right, width - 1)
            sideways = top > header and any(self.grid[top][:left])
            if right > left and not sideways:
                unspread.setdefault(top, []).append((left, right))
            covered, count = (
                numbers[bisect_left(numbers, top) : bisect_left(numbers, bottom + 1)],
                right - left + 1,
            )
            count = count if sideways and count > 0 else 1
            self.budget.spend(self.origin, 1, 1, len(covered) * count, len(covered) * count * len(text))
            for number in covered:
                self.grid[number][left : left + count] = [text] * count
        return unspread


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _cell_names(cells: list[tuple[int, int]]) -> str:
    return listed([f"{_letters(column)}{row + 1}" for row, column in cells])
