"""Headings for the columns that have none, or none of their own."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

from krpds.readers import headers
from krpds.readers.grid.rows import SAMPLE_ROWS, Row, is_figure, is_year, words_over_figures
from krpds.readers.grid.sideways import has_colons, label_text
from krpds.readers.reading import Origin, listed, quoted

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d[\d.,]*")
_LETTERS = re.compile(r"[^\W\d]+")


def with_header(rows: list[Row], used: Sequence[int], origin: Origin) -> list[Row]:
    """The rows, under a header of `column 1` and so on if the first of them is a record."""
    first = rows[0]
    labelled = len(used) == 2 and has_colons(rows, used[0])
    if not labelled and not _is_record(first, rows[1:], used):
        return rows
    for row in rows if labelled else ():
        row.cells[used[0]] = label_text(row.cells[used[0]])
    cells = [f"column {n + 1}" if n in used else "" for n in range(len(first.cells))]
    if len(used) == 2 and not is_figure(first.cells[used[0]]):
        cells[used[0]], cells[used[1]] = "name", "value"
    place = origin.describe([first.place])
    origin.remarks.append(f"took {place} as a record, with no header (--layout table undoes that)")
    return [Row(first.place, cells), *rows]


def _is_record(first: Row, others: Sequence[Row], used: Sequence[int]) -> bool:
    """Whether the first row has figures where the others do, written as theirs are."""
    cells, figures = [first.cells[n] for n in used], [n for n in used if is_figure(first.cells[n])]
    if not figures or not cells[0] or words_over_figures(first, others):
        return False
    if any(headers.is_usual(cell) or headers.marks_names(cell) for cell in cells if cell):
        return False
    if not all(_fits(first.cells[n], [row.cells[n] for row in others[:SAMPLE_ROWS]]) for n in figures):
        return False
    last = figures == list(used[1:][-len(figures) :])
    return not (last and len(figures) > 1 and _is_scale([first.cells[n] for n in figures]))


def _fits(cell: str, below: Sequence[str]) -> bool:
    if is_year(cell):  # an amount may look like one by chance
        return any(below) and all(map(is_year, filter(None, below)))
    return _pattern(cell) in map(_pattern, below)


def _pattern(cell: str) -> str:
    return _LETTERS.sub("a", _NUMBER.sub("0", cell[:60]))


def _is_scale(cells: Sequence[str]) -> bool:
    """Sizes, age bands or dates, as head the columns of a wide table."""
    numbers = [tuple(map(int, _DIGITS.findall(cell[:60]))) for cell in cells]
    dated = len({_DIGITS.sub("", cell) for cell in cells}) == 1 and (len(numbers[0]) > 2 or "/" in cells[0])
    in_order = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    return len(set(cells)) == len(cells) and (dated or in_order)


def head_every_column(rows: Sequence[Row], used: Sequence[int], origin: Origin) -> None:
    """In a text file, a value with no heading may have been shifted there by a stray separator."""
    header, seen, given = rows[0], Counter[str](), []
    taken = {" ".join(cell.split()) for cell in header.cells}
    for n in used:
        heading = " ".join(header.cells[n].split())
        if not heading and origin.sheet is None:
            row = next(row for row in rows if row.cells[n])
            example = f"{origin.describe([row.place])} has {quoted(row.cells[n])} in it"
            raise origin.error(header.place, f"column {n + 1} has no heading, but {example}")
        seen[heading] += 1
        if not heading or seen[heading] > 1:
            numbers = count(seen[heading] if heading else n + 1)
            numbered = (f"{heading or 'column'} {number}" for number in numbers)
            header.cells[n] = next(new for new in numbered if new not in taken)
            taken.add(header.cells[n])
            given.append(quoted(header.cells[n]))
    if given:
        origin.remarks.append(f"made up {listed(given)} for missing or repeated headings")
