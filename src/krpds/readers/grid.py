"""Rows of cells, from a text file or a sheet: find the header, and tell triples from a table."""

from collections.abc import Sequence
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.reading import Origin, Place, Reading, counted, quoted
from krpds.readers.records import Record, describe_triples, read_table, read_triples, triple_layout

_PREAMBLE_ROWS = 30


class Row(NamedTuple):
    place: Place
    cells: list[str]  # stripped, and not all empty
    after_gap: bool = False  # an empty row lies above

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """How far the filled cells reach."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


def read_grid(rows: list[Row], origin: Origin, reading: Reading, *, likely_triples: bool = False) -> None:
    if not rows:
        return reading.note(origin, "holds no facts: it is empty")
    if all(row.filled == 1 for row in rows):
        return reading.note(origin, "holds no facts: no row has more than one cell")
    start = 0 if likely_triples else _find_header(rows, reading)
    origin.skipped([row.place for row in rows[:start]], "above the table")
    rows = rows[start:]
    _check_widths(rows, origin)
    used = sorted({n for row in rows for n, cell in enumerate(row.cells) if cell})
    first = rows[0].cells
    if (columns := triple_layout(first, reading)) and not _recurs(rows, columns[1]):
        _check_headings(rows, used, origin)
        body = _body(rows, origin)
        return _read_triples(body, columns, describe_triples(first, columns, origin), origin, reading)
    if _are_bare_triples(rows, used, reading, likely_triples):
        return _read_triples(rows, used, "triples with no header", origin, reading)
    if reading.options.layout == "triples":
        cause = f"triples need three columns, or a header of head, relation and tail; found {len(used)}"
        raise origin.error(rows[0].place, cause)
    return _read_table(rows, used, origin, reading)


def _find_header(rows: Sequence[Row], reading: Reading) -> int:
    """Pass over titles, export details and group headings, but only where a row below is plainly the header.

    Otherwise a header with a gap in it, or a ragged row, would cost the rows above it.
    """
    first = next(n for n, row in enumerate(rows) if row.filled > 1)
    known_above = _is_known_header(rows[first], reading)
    widest = rows[first].filled
    for n in range(first + 1, min(len(rows) - 1, first + _PREAMBLE_ROWS)):
        row = rows[n]
        if row.filled > widest:
            if _is_known_header(row, reading):
                return n
            spans_table = known_above and rows[first].extent >= row.extent
            if row.after_gap and widest == 2 and not spans_table and _fills_table(rows, n):
                return n
            widest = row.filled
        elif row.filled == widest == 2 and row.after_gap and not known_above and _names(row.cells):
            return n
    return first


def _names(headings: Sequence[str]) -> bool:
    return headers.name_column(headings) is not None


def _is_known_header(row: Row, reading: Reading) -> bool:
    return (
        any(map(headers.marks_names, row.cells))
        or headers.triple_columns(row.cells) is not None
        or headers.chosen_column(row.cells, reading.options.entity_column) is not None
    )


def _fills_table(rows: Sequence[Row], start: int) -> bool:
    return all(len(row.cells) >= rows[start].extent for row in rows[start : start + _PREAMBLE_ROWS])


def _check_widths(rows: Sequence[Row], origin: Origin) -> None:
    """A missing or extra cell shifts the values after it, so it is an error even if the last is empty."""
    first = rows[0]
    least, most = first.extent, len(first.cells)
    if len({len(row.cells) for row in rows[1:]}) == 1 and not any(any(row.cells[most:]) for row in rows):
        most = max(most, len(rows[1].cells))  # every row but the header ends in a separator
    width = most if most > least and any(any(row.cells[least:]) for row in rows) else least
    for row in rows:
        if not least <= len(row.cells) <= most:
            advice = (
                "put quotes around a value that holds the separator"
                if len(row.cells) > most
                else "leave an empty cell for a missing value"
            )
            found = f"{counted(len(row.cells), 'cell')}, but {origin.describe([first.place])} has {least}"
            raise origin.error(row.place, f"{found}; {advice}")
        row.cells[width:] = [""] * (width - len(row.cells))  # cut or padded


def _recurs(rows: Sequence[Row], column: int) -> bool:
    """Whether the first row's cell comes again, other than in a repeated header."""
    first = rows[0].cells
    return any(row.cells[column] == first[column] and row.cells != first for row in rows)


def _are_bare_triples(rows: Sequence[Row], used: Sequence[int], reading: Reading, likely: bool) -> bool:
    options, first = reading.options, rows[0].cells
    if len(used) != 3 or options.layout is not None:
        return len(used) == 3 and options.layout == "triples"
    if headers.chosen_column(first, options.entity_column) is not None:
        return False
    if not first[used[0]] or not first[used[1]]:
        return False
    if not likely and _names([first[used[0]], first[used[2]]]):
        return False
    if _recurs(rows, used[0]) or _recurs(rows, used[1]):
        return True
    if any(map(headers.marks_names, first)) or headers.find(first, headers.FAMILY_NAMES) is not None:
        return False
    heads = [row.cells[used[0]] for row in rows if row.cells[used[0]] and row.cells != first]
    return likely or len(set(heads)) < len(heads)


def _read_triples(
    rows: Sequence[Row], columns: Sequence[int], assumed: str, origin: Origin, reading: Reading
) -> None:
    head, relation, tail = columns
    parts = ((place, cells[head], cells[relation], cells[tail]) for place, cells, _ in rows)
    read_triples(parts, assumed, origin, reading)


def _read_table(rows: list[Row], used: list[int], origin: Origin, reading: Reading) -> None:
    header = rows[0]
    if len(rows) == 1:
        advice = " (if it is a triple, give --layout triples)" * (len(used) == 3)
        place = origin.describe([header.place])
        return reading.note(origin, f"holds no facts: {place} is a header with no rows below it{advice}")
    body = _without_totals(_body(rows, origin), origin)
    if not header.cells[used[0]]:  # as a data frame's index, or the corner of a matrix
        if any(all(row.cells[used[0]] == str(n) for n, row in enumerate(body, start)) for start in (0, 1)):
            origin.remarks.append("did not read the first column (row numbers)")
            used = used[1:]
        else:
            header.cells[used[0]] = "index" if _names(header.cells) else "name"
            origin.remarks.append(f"took the first column, with no heading, as {header.cells[used[0]]!r}")
    _check_headings(rows, used, origin)
    headings = [" ".join(header.cells[n].split()) for n in used]
    records = [
        Record(row.place, {heading: row.cells[n] for heading, n in zip(headings, used, strict=True)})
        for row in body
    ]
    if not records:
        return reading.note(origin, "holds no facts: it has only headers")
    return read_table(headings, records, origin, reading)


def _check_headings(rows: Sequence[Row], used: Sequence[int], origin: Origin) -> None:
    header, seen = rows[0], dict[str, int]()
    for n in used:
        heading = " ".join(header.cells[n].split())
        if not heading:
            row = next(row for row in rows if row.cells[n])
            example = f"{origin.describe([row.place])} has {quoted(row.cells[n])} in it"
            raise origin.error(header.place, f"column {n + 1} has no heading, but {example}")
        if seen.setdefault(heading, n) != n:
            cause = f"columns {seen[heading] + 1} and {n + 1} are both headed {quoted(heading)}; rename one"
            raise origin.error(header.place, cause)


def _body(rows: Sequence[Row], origin: Origin) -> list[Row]:
    """The rows below the header, without its repeats, as in files that were joined or paged."""
    header, body, repeats = rows[0], [], []
    for row in rows[1:]:
        if row.cells == header.cells:
            repeats.append(row.place)
        elif row.after_gap and _starts_another_table(row, header):
            raise origin.error(row.place, "a second table starts here; give it a sheet or file of its own")
        else:
            body.append(row)
    origin.skipped(repeats, "the header again")
    return body


def _starts_another_table(row: Row, header: Row) -> bool:
    column = headers.name_column(header.cells)
    if column is None:
        return bool(header.cells[0]) and row.cells[0] == header.cells[0]
    return _names([row.cells[column]])


def _without_totals(body: list[Row], origin: Origin) -> list[Row]:
    if len(body) < 2:
        return body
    label, *sums = filter(None, body[-1].cells)
    if headers.heading_key(label) not in headers.TOTALS or any(map(str.isalpha, "".join(sums))):
        return body
    origin.skipped([body[-1].place], "totals")
    return body[:-1]
