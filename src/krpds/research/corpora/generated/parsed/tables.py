"""Fill a layout with rows, and read it as the product reads a user's files."""

from pathlib import Path
from random import Random

from krpds.readers.reading import Origin
from krpds.readers.table import Row, Table
from krpds.research.corpora.generated.parsed.cells import Inventor
from krpds.research.corpora.generated.parsed.layout import Layout
from krpds.research.corpora.generated.parsed.phrases import phrase
from krpds.research.corpora.generated.parsed.words import singular_noun
from krpds.research.corpora.generated.scene import Column, Sheet
from krpds.store import Graph, Triple

NAME = "-name"  # stands in a cell's source where a column's id would
_ID = "-id"

Cells = dict[str, list[str]]  # one row, by the ids of its columns


def origin_of(source: str) -> tuple[str, str]:
    """The ids of the sheet and the column that a cell was invented for."""
    sheet, _, column = source.split(":")[-2].partition(".")
    return sheet, column


class Builder:
    def __init__(self, layout: Layout, inventor: Inventor, random: Random) -> None:
        self._layout, self._inventor, self._random = layout, inventor, random
        self._sheets = sheets = layout.scene.sheets
        linked = {c.target for s in sheets.values() for c in s.columns.values() if c.target != s.id}
        self._names = {sheet.id: self._row_names(sheet, sheet.id in linked) for sheet in sheets.values()}
        bare = not layout.scene.conversations and random.random() < 0.75
        self._typed = len(layout.tables) > 1 and not bare  # whether triples give their kinds
        by_id = not layout.as_triples and random.random() < 0.3
        self._ids = {  # the heading of the ids, of each table that links refer to by them
            id_: phrase("id_headings", layout.scene.language, random).replace("%k", singular_noun(name))
            for id_, name in layout.tables.items()
            if by_id or (not sheets[id_].names and id_ in linked)
        }

    def graph(self) -> Graph:
        rows = {id_: self._rows(self._sheets[id_]) for id_ in self._layout.tables}
        if self._layout.as_triples:
            return Graph([triple for id_, cells in rows.items() for triple in self._triples(id_, cells)])
        return Graph.from_tables(self._table(id_, cells) for id_, cells in rows.items())

    def _row_names(self, sheet: Sheet, linked: bool) -> list[str]:
        first = sheet.id == next(iter(self._sheets))
        count = self._random.randint(6, 12) if linked and not first else self._random.randint(8, 40)
        if not sheet.names:
            return [f"{number + 1}" for number in range(count if linked else max(count, 16))]
        names = self._inventor.names(sheet, count)
        twinned = first and not self._layout.as_triples and "#" not in sheet.names[0] and len(names) > 9
        return [*names, names[-1]] if twinned and self._random.random() < 0.25 else names

    def _rows(self, sheet: Sheet) -> list[Cells]:
        random, saved = self._random, self._layout.headings[sheet.id]
        columns = [sheet.columns[id_] for id_ in saved]
        keys = [] if sheet.names else [column.id for column in columns[:2]]
        gaps = {c.id: 0 if c.id in keys else random.choice([0, 0, 0, 0.05, 0.2]) for c in columns}
        rows: list[Cells] = []
        for number, name in enumerate(self._names[sheet.id]):
            row = {
                c.id: [] if random.random() < gaps[c.id] else self._cell(sheet, c, number) for c in columns
            }
            repeated = keys and any(all(row[id_] == other[id_] for id_ in keys) for other in rows)
            if not repeated or sheet.id in self._ids or len(rows) < 8:
                rows.append({_ID: [self._id(sheet.id, number)], NAME: [name], **row})
        return rows

    def _cell(self, sheet: Sheet, column: Column, row: int) -> list[str]:
        if not column.target:
            return self._inventor.cell(column, yearly=not sheet.names)
        names = self._names[column.target]
        places = [n for n in range(min(len(names), 12)) if (column.target, n) != (sheet.id, row)]
        chosen = self._random.sample(
            places, min(len(places), self._random.randint(1, 4) if column.many else 1)
        )
        return [self._id(column.target, n) if column.target in self._ids else names[n] for n in chosen]

    def _id(self, sheet: str, row: int) -> str:
        return str(100 * list(self._sheets).index(sheet) + row + 1)

    def _table(self, id_: str, rows: list[Cells]) -> Table:
        sheet, name = self._sheets[id_], self._layout.tables[id_]
        headings = {NAME: self._layout.name_headings[id_]} if sheet.names else {}
        headings |= self._layout.headings[id_]
        if id_ in self._ids:
            while self._ids[id_] in headings.values():
                self._ids[id_] += "_"
            headings = {_ID: self._ids[id_], **headings}
        lines = [
            Row(
                f"{name}.csv:{id_}:{number}",
                [row[column] if len(row[column]) > 1 else "".join(row[column]) for column in headings],
                sources=[f"{name}.csv:{id_}.{column}:{number}" for column in headings],
            )
            for number, row in enumerate(rows, 2)
        ]
        references = {
            heading: (self._layout.tables[target], self._ids[target])
            for column, heading in self._layout.headings[id_].items()
            if (target := sheet.columns[column].target) in self._ids
        }
        return Table(name, Origin(Path(f"{name}.csv")), list(headings.values()), lines, references=references)

    def _triples(self, id_: str, rows: list[Cells]) -> list[Triple]:
        layout, found = self._layout, []
        file = "graph" if len(layout.tables) > 1 else layout.tables[id_]
        for number, row in enumerate(rows):
            facts = [
                (column, h, value) for column, h in layout.headings[id_].items() for value in row[column]
            ]
            if self._typed:
                relation = "类型" if layout.scene.language == "zh" else "type"
                facts.insert(0, (_ID, relation, singular_noun(layout.tables[id_])))
            for column, heading, value in facts:
                found.append(Triple(row[NAME][0], heading, value, f"{file}.tsv:{id_}.{column}:{number}"))
        return found
