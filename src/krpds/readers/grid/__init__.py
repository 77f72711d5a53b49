"""Rows of cells, from a text file or a sheet, as tables or as triples."""

from collections.abc import Sequence

from krpds import progress
from krpds.readers import headers
from krpds.readers.graphs.declared import is_declared
from krpds.readers.grid.bare import are_bare_triples
from krpds.readers.grid.blocks import Block, split_blocks
from krpds.readers.grid.extras import with_sections, without_footnotes, without_repeats
from krpds.readers.grid.heading_rows import find_header, join_header, take_captions, take_units
from krpds.readers.grid.lacking_headings import head_every_column, with_header
from krpds.readers.grid.rows import Row, holds_figures
from krpds.readers.grid.sideways import turned
from krpds.readers.grid.totals import without_totals
from krpds.readers.reading import Origin, Reading, counted
from krpds.readers.table import PlainRows, Table
from krpds.readers.triples import add_table, read_triples, triple_layout


def read_grid(
    rows: list[Row], origin: Origin, reading: Reading, name: str = "", *, likely_triples: bool = False
) -> None:
    name = name or origin.sheet or origin.path.stem
    progress.report("Finding the table")
    if not rows:
        return reading.note(origin, "holds no facts: it is empty")
    if is_declared(rows[0].cells) and len(rows) > 1:
        _even_out(rows, origin)
        return reading.tables.append(_table(name, rows, range(rows[0].extent), origin))
    if all(row.filled == 1 for row in rows):
        return reading.note(origin, "holds no facts: no row has more than one cell")
    start = 0 if likely_triples else find_header(rows, reading.options)
    header = rows[start]
    used = _used_columns(rows[start:])
    headed = triple_layout(header.cells, reading)
    if headed and any(r.cell(headed[1]) == header.cells[headed[1]] and r.cells != header.cells for r in rows):
        headed = None  # the relation is called "relation"
    columns = [n for n in used if n < len(header.cells)]
    if not headed and are_bare_triples(rows[start:], columns, reading.options, likely_triples):
        origin.skipped([row.place for row in rows[:start]], "above the table")
        _even_out(rows[start:], origin)
        parts = (
            (origin.source(row.place), row.cells[used[0]], row.cells[used[1]], row.cells[used[2]])
            for row in rows[start:]
        )
        return read_triples(parts, "triples with no header", origin, reading)
    if not headed and reading.options.layout == "triples":
        cause = f"triples need three columns, or a header of head, relation and tail; found {len(used)}"
        raise origin.error(header.place, cause)
    blocks = split_blocks(rows, start, reading.options)
    for number, block in enumerate(blocks, 1):
        own = origin if number == 1 else Origin(origin.path, origin.sheet)
        untitled = name if number == 1 else f"{name} {number}"
        _read_block(block, (len(blocks) > 1 and block.title) or untitled, own, reading)
    return None


def _used_columns(rows: Sequence[Row]) -> list[int]:
    used = {n for n, cell in enumerate(rows[0].cells) if cell}
    leading = next(n for n in range(len(used) + 1) if n not in used)
    for row in rows:
        if len(row.cells) > leading and any(rest := row.cells[leading:]):
            used.update(n for n, cell in enumerate(rest, leading) if cell)
    return sorted(used)


def _read_block(block: Block, name: str, origin: Origin, reading: Reading) -> None:
    above, header, body = join_header(block.rows, block.header)
    origin.skipped([row.place for row in above], "above the table")
    if not body:
        advice = " (if it is a triple, give --layout triples)" * (header.filled == 3)
        place = origin.describe([header.place])
        return reading.note(origin, f"holds no facts: {place} is a header with no rows below it{advice}")
    body = without_footnotes(without_repeats(header, body, origin), header, origin)
    if not body:
        return reading.note(origin, "holds no facts: it has only headers")
    _even_out([header, *body], origin)
    units: dict[str, str] = {}
    if not triple_layout(header.cells, reading):
        if reading.options.layout is None:
            used = _used_columns([header, *body])
            if table := turned(name, [header, *body], used, origin):
                return add_table(table, reading)
            header, *body = with_header([header, *body], used, origin)
        body, units = take_units(header, take_captions(header, body, origin), origin)
        body = without_totals(header, with_sections(header, body, origin), origin)
    used = _used_columns([header, *body])
    if not header.cells[used[0]]:  # as a data frame's index, or the corner of a matrix
        if any(all(row.cells[used[0]] == str(n) for n, row in enumerate(body, start)) for start in (0, 1)):
            origin.remarks.append("did not read the first column (row numbers)")
            used = used[1:]
        else:
            names = headers.name_column(header.cells) is None and not holds_figures(body, used[0])
            header.cells[used[0]] = "name" if names else "index"
            origin.remarks.append(f"took the first column, with no heading, as {header.cells[used[0]]!r}")
    head_every_column([header, *body], used, origin)
    table = _table(name, [header, *body], used, origin)
    table.units = units
    return add_table(table, reading)


def _table(name: str, rows: Sequence[Row], used: Sequence[int], origin: Origin) -> Table:
    headings = [" ".join(rows[0].cells[n].split()) for n in used]
    whole = len(used) == len(rows[0].cells)
    body = ((origin.source(r.place), r.cells if whole else [r.cells[n] for n in used]) for r in rows[1:])
    return Table(name, origin, headings, PlainRows(len(used), body))


def _even_out(rows: Sequence[Row], origin: Origin) -> None:
    """Empty cells at the end of a row may be missing or extra. A value too many has shifted the others."""
    first = rows[0]
    least, most = first.extent, len(first.cells)
    width = most if most > least and any(any(row.cells[least:]) for row in rows) else least
    if short := [row.place for row in rows if len(row.cells) < least]:
        origin.remarks.append(f"took the missing last cells of {origin.describe(short)} as empty")
    for row in (row for row in rows if len(row.cells) != width):
        if any(row.cells[most:]):
            found = f"{counted(row.extent, 'cell')}, but {origin.describe([first.place])} has {least}"
            raise origin.error(row.place, f"{found}; put quotes around a value that holds the separator")
        row.cells[width:] = [""] * (width - len(row.cells))  # cut or padded
