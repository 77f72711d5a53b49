"""The header of a table: where it is, its group headings, and a row of units under it."""

import re
from collections.abc import Sequence

from krpds.readers import headers
from krpds.readers.grid.rows import Row, could_head, holds_figures, words_over_figures
from krpds.readers.reading import Options, Origin
from krpds.text.keys import key
from krpds.values.cells import is_blank
from krpds.values.headings import spell_unit

_PREAMBLE_ROWS = 30
_MOST_HEADER_ROWS = 4
_LONGEST_UNIT = 20
_BRACKETED = re.compile(r"[(（\[](.+)[)）\]]")
_UNIT_SIGN = re.compile(
    r"[^\W\d]/[^\W\d]|[°²³µμΩ‰]|^[kMGm]?(?:Pa|Hz|N|Nm|V|A|Wh|Ah|J)$|^(?:rpm|bar|psi|ppm|dB|pcs)$"
)


def find_header(rows: Sequence[Row], options: Options) -> int:
    """Pass over titles, export details and group headings, but only where a row below is plainly the header.

    Otherwise a header with a gap in it, or a ragged row, would cost the rows above it.
    """
    first = next(n for n, row in enumerate(rows) if row.filled > 1)
    known_above = _is_known(rows[first], options)
    widest = rows[first].filled
    for n in range(first + 1, min(len(rows) - 1, first + _PREAMBLE_ROWS)):
        row = rows[n]
        if row.filled > widest:
            if _is_known(row, options) or (n == first + 1 and _heads_groups(rows, first)):
                return n
            spans_table = known_above and rows[first].extent >= row.extent
            if row.after_gap and widest == 2 and not spans_table and _fills_table(rows, n):
                return n
            widest = row.filled
        elif row.filled == widest == 2 and row.after_gap and not known_above and _has_names(row):
            return n
    return first


def _heads_groups(rows: Sequence[Row], at: int) -> bool:
    """Whether a row has gaps over the next, which is words all along, over figures."""
    upper, lower = rows[at], rows[at + 1]
    whole = lower.filled == lower.extent - min(upper.start, lower.start) and lower.extent >= upper.extent
    gapped = upper.filled < upper.extent - upper.start
    return whole and gapped and could_head(lower) and bool(words_over_figures(lower, rows[at + 2 : at + 50]))


def _has_names(row: Row) -> bool:
    return headers.name_column(row.cells) is not None


def _is_known(row: Row, options: Options) -> bool:
    return (
        any(map(headers.marks_names, row.cells))
        or headers.triple_columns(row.cells) is not None
        or headers.chosen_column(row.cells, options.entity_column) is not None
        or sum(map(headers.is_usual, row.cells)) > max(1, row.filled / 2)
    )


def _fills_table(rows: Sequence[Row], start: int) -> bool:
    return all(len(row.cells) >= rows[start].extent for row in rows[start : start + _PREAMBLE_ROWS])


def join_header(rows: list[Row], at: int) -> tuple[list[Row], Row, list[Row]]:
    """The rows above the header, the header as one row ("Weekend" over "Adult"), and the rows below it."""
    top = bottom = at
    while bottom + 2 < len(rows) and bottom - top < _MOST_HEADER_ROWS:
        if not _continues(_joined(rows[top : bottom + 1]), rows[bottom], rows[bottom + 1]):
            break
        bottom += 1
    while top > 0 and bottom - top < _MOST_HEADER_ROWS and not rows[top].after_gap:
        upper, lower = rows[top - 1], _joined(rows[top : bottom + 1])
        is_title = upper.filled == 1 and upper.start <= lower.start
        if is_title or not (upper.spans or _repeats(lower)):
            break
        top -= 1
    return rows[:top], _joined(rows[top : bottom + 1]), rows[bottom + 1 :]


def _repeats(row: Row) -> bool:
    return len(set(filter(None, row.cells))) < row.filled


def _continues(so_far: Row, upper: Row, lower: Row) -> bool:
    """Whether the lower row supplies the headings that the header lacks or repeats."""
    if lower.after_gap or not could_head(lower):
        return False
    first = min(so_far.start, lower.start)
    if upper.cell(first) and lower.cell(first) not in ("", upper.cell(first)):
        return False
    lacking = any(cell and not so_far.cell(n) for n, cell in enumerate(lower.cells) if n > first)
    return _repeats(so_far) or (lacking and lower.extent <= len(upper.cells))


def _joined(rows: Sequence[Row]) -> Row:
    if len(rows) == 1:
        return rows[0]
    width = max(len(row.cells) for row in rows)
    layers = [_spread(row, rows[-1], width) for row in rows[:-1]] + [[rows[-1].cell(n) for n in range(width)]]
    cells = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*layers, strict=True)]
    return Row(rows[-1].place, cells)


def _spread(groups: Row, lowest: Row, width: int) -> list[str]:
    """A group heading over each of its columns. A text file leaves the rest of a merged cell empty."""
    cells = [groups.cell(n) for n in range(width)]
    for left, right in groups.spans:
        cells[left : right + 1] = cells[left : left + 1] * len(cells[left : right + 1])
    for n in range(1, 0 if groups.spans else width):
        if not cells[n] and lowest.cell(n) and lowest.cell(n - 1) not in ("", cells[n - 1]):
            cells[n] = cells[n - 1]
    return cells


def take_captions(header: Row, body: list[Row], origin: Origin) -> list[Row]:
    """Move a second row of headings, as a survey's questions under their codes, into the first."""
    row = body[0]
    if row.filled < header.filled or not could_head(row) or not words_over_figures(row, body[1:]):
        return body
    pairs = list(zip(header.cells, row.cells, strict=True))
    alike = [key(upper) == key(lower) for upper, lower in pairs]
    names = any(headers.marks_names(upper) and headers.marks_names(lower) for upper, lower in pairs)
    if not names and not (alike[header.start] and key(row.cells[header.start])):
        return body
    for n, (upper, lower) in enumerate(pairs):
        if not alike[n]:
            header.cells[n] = f"{upper} ({lower})" if upper else lower
    origin.remarks.append(f"took {origin.describe([row.place])} as more headings")
    return body[1:]


def take_units(header: Row, body: list[Row], origin: Origin) -> tuple[list[Row], dict[str, str]]:
    """Move a row of units into the headings. Gives the other rows, and the unit of each new heading."""
    row, first = body[0], min(header.start, body[0].start)
    labelled = bool(row.cells[first]) and headers.heading_key(row.cells[first]) in headers.UNITS
    cells = {
        n: cell for n, cell in enumerate(row.cells) if not is_blank(cell) and not (labelled and n == first)
    }
    figures = {n: cell for n, cell in cells.items() if holds_figures(body[1:], n) and header.cells[n]}
    if not figures or any(cell[0].isdigit() or len(cell) > _LONGEST_UNIT for cell in figures.values()):
        return body, {}
    known = sum(
        bool(_BRACKETED.fullmatch(c) or _UNIT_SIGN.search(c) or spell_unit(c)) for c in figures.values()
    )
    if not labelled and not (known and (len(figures) == len(cells) or known == len(figures) > 1)):
        return body, {}
    units = {}
    for n, cell in figures.items():
        unit = bracketed[1] if (bracketed := _BRACKETED.fullmatch(cell)) else cell
        header.cells[n] = " ".join(f"{header.cells[n]} ({unit})".split())
        units[header.cells[n]] = unit
    origin.remarks.append(f"took the units from {origin.describe([row.place])}")
    return body[1:], units
