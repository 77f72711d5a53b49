"""Several tables on one sheet, below or beside one another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.grid.heading_rows import find_header
from krpds.readers.grid.rows import SAMPLE_ROWS, Row, could_head, holds_figures, is_figure, words_over_figures
from krpds.readers.reading import Options
from krpds.values.cells import is_blank

_LONGEST_TITLE = 40
_MOST_BESIDE = 20
_STANDS_FOR_FIGURE = re.compile(
    r"(?i)\d|\b(?:free|closed|varies|various|poa|on request|sold out|unlimited|vacant|ask|see)\b"
    r"|免费|面议|不限"
)


class Block(NamedTuple):
    rows: list[Row]
    header: int

    @property
    def title(self) -> str:
        above = self.rows[self.header - 1] if self.header else None
        text = " ".join(above.cells[above.start].split()) if above and above.filled == 1 else ""
        return text.strip("#:： ") if len(text) <= _LONGEST_TITLE else ""


def split_blocks(rows: list[Row], header: int, options: Options) -> list[Block]:
    return [block for stacked in _below(rows, header) for block in _beside(stacked, options)]


def _below(rows: list[Row], header: int) -> Iterator[Block]:
    top = 0
    for n in range(header + 2, len(rows) - 1):
        row, above = rows[n], rows[n - 1]
        titled = above.after_gap and above.filled == 1
        apart = row.after_gap or titled
        if n < header + 2 + titled or not (apart or _names_again(row, rows[header])):
            continue
        body = rows[header + 1 : min(n - titled, header + 1 + SAMPLE_ROWS)]
        if _is_new_header(row, rows[header], body, rows[n + 1 : n + 4], apart):
            yield Block(rows[top : n - titled], header - top)
            top, header = n - titled, n
    yield Block(rows[top:], header - top)


def _names_again(row: Row, header: Row) -> bool:
    first = header.start
    return row.cell(first) == header.cells[first] or row.cell(first).lower() in ("name", "名称", "姓名")


def _is_new_header(row: Row, header: Row, body: Sequence[Row], following: Sequence[Row], apart: bool) -> bool:
    cells = [cell for cell in row.cells if cell]
    if len(cells) < 2 or len(set(cells)) < len(cells) or not could_head(row):
        return False
    if row.cells[: row.extent] == header.cells[: header.extent]:
        return False
    seen = sum(any(other.cell(n) == cell for other in body) for n, cell in enumerate(row.cells) if cell)
    words = [n for n, cell in enumerate(row.cells) if not is_blank(cell) and not is_figure(cell)]
    under = [other for other in following if other.filled > 1]
    if seen or not words or not under:
        return False
    usual = 2 * sum(map(headers.is_usual, cells)) > len(cells)
    if not apart:
        return usual or len(set(cells) & set(header.cells)) > 1
    if usual or _names_again(row, header):
        return True
    if len(body) > 1 and _looks_like(header, row, body, under):
        return True
    new_figures = [n for n in words_over_figures(row, under) if n in words]
    old_figures = [n for n in range(header.extent) if holds_figures(body, n)]
    contrast = [n for n in old_figures if n in words]
    resized = row.extent != header.extent and all(other.extent == row.extent for other in under)
    narrow_above = any(other.extent == row.extent for other in body)
    return (
        any(n not in old_figures and any(other.cell(n) for other in body) for n in new_figures)
        or (resized and not narrow_above and (len(under) > 1 or bool(new_figures)))
        or any(not _STANDS_FOR_FIGURE.search(row.cells[n]) for n in contrast)
    )


def _looks_like(header: Row, row: Row, body: Sequence[Row], under: Sequence[Row]) -> bool:
    """Whether a row is written as the header is, in a column where no record is and new values follow."""

    def shape(cell: str) -> tuple[bool, bool]:
        return cell[:1].isupper(), any(map(str.isdigit, cell)) or "@" in cell

    columns = [n for n, cell in enumerate(row.cells) if cell and header.cell(n)]
    return all(shape(row.cells[n]) == shape(header.cells[n]) for n in columns) and any(
        all(other.cell(n) and shape(other.cell(n)) != shape(row.cells[n]) for other in (*body, *under))
        and {other.cell(n) for other in body}.isdisjoint(other.cell(n) for other in under)
        and not (is_blank(row.cells[n]) or _STANDS_FOR_FIGURE.search(row.cells[n]))
        for n in columns
    )


def _beside(block: Block, options: Options) -> Iterator[Block]:
    """An empty column may part two tables, or only space out one."""
    header, body = block.rows[block.header], block.rows[block.header + 1 :]
    gaps = [
        n for n in range(header.start + 2, header.extent - 1) if not header.cells[n] and header.cells[n + 1]
    ]
    left = 0
    for gap in gaps[:_MOST_BESIDE]:
        if not any(row.cell(gap) for row in body) and _are_apart(header, body, left, gap):
            yield _columns(block.rows, left, gap, options)
            left = gap + 1
    yield _columns(block.rows, left, None, options) if left else block


def _are_apart(header: Row, body: Sequence[Row], left: int, gap: int) -> bool:
    one, other = (set(filter(None, part)) for part in (header.cells[left:gap], header.cells[gap:]))
    if len(one) < 2 or len(other) < 2:
        return False
    if one & other or (any(map(headers.marks_names, one)) and headers.marks_names(header.cells[gap + 1])):
        return True
    on_left, on_right = (
        [any(row.cells[part]) for row in body] for part in (slice(left, gap), slice(gap, None))
    )
    firsts = [row.cell(gap + 1) for row in body if row.cell(gap + 1)]
    named = len(set(firsts)) == len(firsts) > 1 and not any(map(is_figure, firsts))
    return named and on_left != on_right and on_right == sorted(on_right, reverse=True)


def _columns(rows: Sequence[Row], left: int, right: int | None, options: Options) -> Block:
    cut = [row.with_cells([""] * left + row.cells[left:right]) for row in rows if any(row.cells[left:right])]
    return Block(cut, find_header(cut, options))
