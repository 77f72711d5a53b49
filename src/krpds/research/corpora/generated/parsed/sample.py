"""A generated graph, with what the store made of each of its scene's tables and columns."""

from functools import cached_property

from krpds.errors import KrpdsError
from krpds.query.frame import Path
from krpds.query.paths import Route
from krpds.research.corpora.generated.parsed.cells import Inventor
from krpds.research.corpora.generated.parsed.layout import Layout
from krpds.research.corpora.generated.parsed.tables import NAME, origin_of
from krpds.research.corpora.generated.scene import Column, Sheet, Step
from krpds.store import Graph
from krpds.store.records import Cell, Record
from krpds.store.schema import Hop, Relation


class Unfit(Exception):
    """This graph or this conversation cannot take the question, so another is tried."""


class Sample:
    def __init__(self, layout: Layout, graph: Graph, inventor: Inventor) -> None:
        self.layout, self.scene, self.graph, self.inventor = layout, layout.scene, graph, inventor
        self.schema = graph.store.schema
        self.records = {record.id: record for record in graph.store.records()}
        self.rows: dict[str, list[Record]] = {kind: [] for kind in self.schema.kinds}
        self.kinds: dict[str, str] = {}  # by the sheet's id
        self._relations: dict[tuple[str, str], Relation] = {}
        self._cells: dict[tuple[Hop, int], list[Cell]] = {}
        self._homes: dict[int, str] = {}  # the sheet that each record was invented for
        homes = set()
        for record in self.records.values():
            self.rows[record.kind].append(record)
            relations = self.schema.kinds[record.kind].relations
            own = (cell.source for relation in relations for cell in graph.store.cells(record.id, relation))
            self._homes[record.id] = origin_of(
                next(own, record.source) if layout.as_triples else record.source
            )[0]
            homes.add((self._homes[record.id], record.kind))
            for relation in relations:
                self._read(record, relation)
        self.kinds = dict(sorted(homes, key=lambda home: list(self.scene.sheets).index(home[0])))
        # Triples with no types make one kind of all the tables, which the first then stands for.
        self.sheets = {kind: self.scene.sheets[id_] for id_, kind in reversed(self.kinds.items())}
        self.sheets = {kind: self.sheets[kind] for kind in self.kinds.values()}
        if len(homes) != len(self.kinds) or (len(self.sheets) < len(homes) and self.scene.conversations):
            raise Unfit

    def sheet_of(self, record: Record) -> Sheet:
        return self.scene.sheets[self._homes[record.id]]

    def is_linked_from_its_kind(self, record: Record) -> bool:
        """Of such a record, only the wording can tell which way a link is to be followed."""
        own = (relation for relation in self.schema.kinds[record.kind].relations if relation.targets)
        return any(self._cells.get((Hop(relation, True), record.id)) for relation in own)

    def _read(self, record: Record, relation: Relation) -> None:
        cells = self._cells[Hop(relation), record.id] = list(self.graph.store.cells(record.id, relation))
        for cell in cells:
            if origin_of(cell.source)[0] == self._homes[record.id]:
                self._relations[origin_of(cell.source)] = relation
            if cell.target is not None:
                self._cells.setdefault((Hop(relation, True), cell.target), []).append(_cell_of(record))

    def kind(self, table: str) -> str:
        if table not in self.kinds:
            raise Unfit
        return self.kinds[table]

    def relation(self, table: str, column: Column) -> Relation | None:
        return self._relations.get((table, column.id))

    def heading(self, table: str, column: Column) -> str:
        return self.layout.headings.get(table, {}).get(column.id, "")

    def _follow(self, table: str, path: Path) -> tuple[Step, ...]:
        try:
            return self.scene.follow(table, path)
        except KrpdsError:  # the store found a link that the scene does not have
            raise Unfit from None

    def lacks(self, table: str, path: Path) -> bool:
        """Whether the path ends in a column that was left out of its table."""
        *before, last = self._follow(table, path) or [None]
        if not last or last.inverse or last.owner not in self.kinds or self.heading(last.owner, last.column):
            return False
        self.route(table, path[: len(before)])
        return True

    def route(self, table: str, path: Path) -> Route:
        """A column that came out as its records' name stands for the records."""
        hops, kind = [], self.kind(table)
        for step in self._follow(table, path):
            relation = self.relation(step.owner, step.column)
            if not relation or kind not in (relation.targets if step.inverse else (relation.kind,)):
                raise Unfit
            if not self.is_name(relation):
                hops.append(Hop(relation, step.inverse))
                kind = hops[-1].targets[0] if hops[-1].targets else ""
        return tuple(hops)

    def path(self, route: Route) -> Path:
        """As the scene spells it."""
        if not all(hop.relation in self._steps for hop in route):
            raise Unfit
        steps = [(self._steps[hop.relation], hop.inverse) for hop in route]
        return tuple(f"~{s.owner}.{s.column.id}" if inverse else s.column.id for s, inverse in steps)

    def column(self, relation: Relation) -> Column | None:
        return self._steps[relation].column if relation in self._steps else None

    @cached_property
    def _steps(self) -> dict[Relation, Step]:
        return {
            relation: Step(table, self.scene.sheets[table].columns[id_])
            for (table, id_), relation in self._relations.items()
            if id_ in self.scene.sheets[table].columns
        }

    def is_name(self, relation: Relation) -> bool:
        kind = self.schema.kinds[relation.kind]
        return kind.has_names and kind.named_by == (relation.name,) and relation.type != "link"

    def name_relation(self, sheet: Sheet) -> Relation | None:
        """The column of the sheet's names, where the store names its records by something else."""
        relation = self._relations.get((sheet.id, NAME))
        named_by = self.schema.kinds[self.kind(sheet.id)].named_by
        return relation if relation and named_by != (relation.name,) else None

    def ends(self, record: Record, route: Route) -> list[Cell]:
        cells = [_cell_of(record)]
        for hop in route:
            cells = [end for cell in cells for end in self._cells.get((hop, cell.target or 0), ())]
        return cells

    def namesakes(self, record: Record) -> tuple[str, ...]:
        return tuple(other.label for other in self.rows[record.kind] if other.name == record.name)

    def knows(self, text: str) -> bool:
        store = self.graph.store
        return bool(store.named(text) or store.holders(text) or store.containing(text))


def _cell_of(record: Record) -> Cell:
    return Cell(record.label, None, None, record.id, record.source)
