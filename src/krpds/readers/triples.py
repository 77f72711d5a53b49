"""Rows that are each one fact, and the columns that some files add to head, relation and tail."""

from collections import Counter
from collections.abc import Iterable, Sequence

from krpds import progress
from krpds.readers import headers
from krpds.readers.reading import Origin, Reading, listed, quoted
from krpds.readers.table import Cell, Row, Table, texts
from krpds.text.keys import key

_PERIODS = frozenset(
    map(key, "year|fiscal year|quarter|month|period|season|年份|年度|年|季度|月份".split("|"))
)
_PROVENANCE = frozenset(
    map(
        key,
        "source|ref|reference|url|provenance|evidence|sentence|doc|document|chunk|confidence|来源|置信度".split(
            "|"
        ),
    )
)
_HEAD_TYPES = [
    key(f"{end} {word}") for end in ("head", "subject", "source", "entity") for word in ("type", "label")
]
_TAIL_TYPES = [key(f"{end} {word}") for end in ("tail", "object", "target") for word in ("type", "label")]


def triple_layout(headings: Sequence[str], reading: Reading) -> tuple[int, int, int] | None:
    """The columns of a triple, unless the user has asked for a table."""
    options = reading.options
    if options.layout == "table" or headers.chosen_column(headings, options.entity_column) is not None:
        return None
    return headers.triple_columns(headings)


def add_table(table: Table, reading: Reading) -> None:
    """Triples wait for the other files, since one of them may list their heads by id."""
    columns = triple_layout(table.headings, reading)
    if columns and (reading.options.layout or table.rows[0].id):
        read_triple_table(table, columns, reading)
    else:
        reading.tables.append(table)


def read_triples(
    rows: Iterable[tuple[str, str, str, Cell]], assumed: str, origin: Origin, reading: Reading
) -> None:
    """Each row begins with its source."""
    before, valueless = len(reading.triples), []
    for source, head, relation, tails in rows:
        if not head or not relation:
            raise origin.error(origin.place(source), f"the triple has no {'relation' if head else 'head'}")
        if not tails:
            valueless.append(origin.place(source))
        for tail in texts(tails):
            reading.triples.add(head, relation, tail, source)
    origin.skipped(valueless, "no value")
    reading.note(origin, f"read as {assumed}" if len(reading.triples) > before else "holds no facts")


def read_triple_table(table: Table, columns: tuple[int, int, int], reading: Reading) -> None:
    origin, (head, relation, tail) = table.origin, columns
    assumed = f"triples ({', '.join(table.headings[column] for column in columns)})"
    if len(table.headings) == 3:
        facts = (
            (r.source, _one(table, r, head), _one(table, r, relation), r.cells[tail])
            for r in progress.reported(table.rows, "Reading triples", len(table.rows))
        )
        return read_triples(facts, assumed, origin, reading)
    extras = _Extras(table, columns)
    periods = sum(map(bool, map(extras.period, table.rows)))
    plain = (row for row in table.rows if not extras.period(row))
    if periods:
        reading.tables.append(extras.by_period())
        origin = Origin(origin.path, origin.sheet)
    return (
        read_triples(extras.triples(plain), assumed, origin, reading) if periods < len(table.rows) else None
    )


def _one(table: Table, row: Row, column: int) -> str:
    if isinstance(cell := row.cells[column], str):
        return cell
    if len(values := texts(cell)) > 1:
        raise table.origin.error(
            table.origin.place(row.source), f"{quoted(table.headings[column])} must be one value, not a list"
        )
    return "".join(values)


class _Extras:
    """A unit goes after its value, a period makes a record of its own, and the rest qualify their fact."""

    def __init__(self, table: Table, columns: tuple[int, int, int]):
        self._table, (self._head, self._relation, self._tail) = table, columns
        keys = {n: headers.heading_key(h) for n, h in enumerate(table.headings) if n not in columns}
        self._units = sorted(
            (n for n in keys if keys[n] in headers.UNITS), key=lambda n: keys[n] == "currency"
        )
        self._types = {n: self._head for n in keys if keys[n] in _HEAD_TYPES}
        self._types |= {n: self._tail for n in keys if keys[n] in _TAIL_TYPES}
        unread = [n for n in keys if keys[n] in _PROVENANCE or keys[n] in headers.ROW_NUMBERS]
        rest = [n for n in keys if n not in (*self._units, *self._types, *unread)]
        self._slots = Counter(map(self._slot, table.rows if rest else ()))
        self._periods = [n for n in rest if keys[n] in _PERIODS or self._tells_figures_apart(n)]
        self._qualifiers = [n for n in rest if n not in self._periods]
        if unread:
            table.origin.remarks.append(f"did not read {listed([quoted(table.headings[n]) for n in unread])}")

    def _slot(self, row: Row) -> tuple[str, str]:
        return _one(self._table, row, self._head), _one(self._table, row, self._relation)

    def _tells_figures_apart(self, column: int) -> bool:
        """As a date or a region does, where one thing has several figures of one relation."""
        rows = [row for row in self._table.rows if self._slots[self._slot(row)] > 1 and row.cells[column]]
        figures = sum(
            text.lstrip("-$£€¥")[:1].isdigit() for row in rows for text in texts(row.cells[self._tail])
        )
        values = {"".join(texts(row.cells[column])) for row in self._table.rows}
        told = {(self._slot(row), *texts(row.cells[column])) for row in rows}
        recurs = len(values) < len(self._table.rows) or len(self._slots) == 1
        return 2 * figures > len(rows) and recurs and len(told) > len({slot for slot, *_ in told})

    def period(self, row: Row) -> tuple[str, ...]:
        period = tuple(_one(self._table, row, n) for n in self._periods)
        return period if any(period) and all(self._slot(row)) else ()

    def _facts(self, row: Row) -> Iterable[tuple[str, list[str]]]:
        slot, tails = self._slot(row), texts(row.cells[self._tail])
        unit = "".join(f" {unit}" for n in self._units for unit in texts(row.cells[n])).replace(" %", "%")
        yield slot[1], [tail + unit for tail in tails]
        of_what = f" ({', '.join(tails)})" * (self._slots[slot] > 1 and not self.period(row))
        for n in self._qualifiers:
            if row.cells[n]:
                yield f"{slot[1]} {self._table.headings[n]}", [text + of_what for text in texts(row.cells[n])]

    def triples(self, rows: Iterable[Row]) -> Iterable[tuple[str, str, str, Cell]]:
        for row in rows:
            place = row.source
            yield from ((place, self._slot(row)[0], relation, tails) for relation, tails in self._facts(row))
            for n, end in self._types.items():
                yield from (
                    (place, name, "type", row.cells[n]) for name in texts(row.cells[end]) if row.cells[n]
                )

    def by_period(self) -> Table:
        """A row for each thing and period, with a column for each relation."""
        table = self._table
        headings = {table.headings[n]: place for place, n in enumerate([self._head, *self._periods])}
        fixed, records = len(headings), dict[tuple[str, ...], list[tuple[int, Cell, str]]]()
        for row in filter(self.period, table.rows):
            identity = (self._slot(row)[0], *self.period(row))
            facts = records.setdefault(identity, [(n, text, row.source) for n, text in enumerate(identity)])
            for relation, tails in self._facts(row):
                relation += " value" * (headings.get(relation, fixed) < fixed)
                facts.append((headings.setdefault(relation, len(headings)), tails, row.source))
        rows = []
        for facts in records.values():
            numbers, cells, sources = zip(*facts, strict=True)
            rows.append(Row(sources[0], cells, sources=sources, columns=numbers))
        return Table(table.name, table.origin, list(headings), rows, key=tuple(headings)[:fixed])
