"""Choose the values of a line's slots from the rows, so that most questions have an answer."""

from contextlib import suppress
from random import Random

from krpds.plan import Language
from krpds.query.frame import Amount, Records
from krpds.query.paths import Route, ends_in
from krpds.research.corpora.generated.markup import Slot
from krpds.research.corpora.generated.parsed import typed
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.parsed.typed import Typed
from krpds.store.records import Cell, Record
from krpds.store.schema import Hop
from krpds.text.keys import has_han, key

_LONGEST = 60  # characters of a value that someone would type


class Slots:
    """The values come from one row, the anchor, unless a slot needs another."""

    def __init__(
        self, sample: Sample, table: str, anchor: Record, language: Language, random: Random
    ) -> None:
        self._sample, self._table, self._anchor = sample, table, anchor
        self._language, self._random = language, random
        self.used: set[str] = set()  # the stored texts that must not be chosen again

    def fill(self, slot: Slot) -> tuple[Route, Typed]:
        route = self._sample.route(self._table, slot.path)
        relation = route[-1].relation if route and not route[-1].targets else None
        if slot.op in ("open", "closed"):
            if not relation or not relation.is_hours:
                raise Unfit
            return route, typed.typed_moment(slot.words, self._language, self._random)
        if slot.op in ("contains", "lacks"):
            holder = relation or ends_in(route, self._anchor.kind)[0]
            if holder not in self._sample.graph.store.containing(slot.stored or slot.words):
                raise Unfit
            return route, Typed(slot.words, slot.stored or slot.words)
        if slot.rival is not None:
            if len(route) != 1 or (slot.op != "same" and route[-1].relation.type not in ("number", "date")):
                raise Unfit
            return route, self._named(self._sample.route(self._table, slot.rival), Slot(slot.rival), True)[1]
        if relation and relation.type in ("number", "date"):
            return route, self._measured(route, slot)
        if slot.op in ("=", "!=") and not slot.form:
            return self._named(route, slot, slot.op == "!=")
        if relation or not any(hop.to_many for hop in route):
            raise Unfit
        return route, self._fixed(slot) if slot.words else self.count()

    def count(self) -> Typed:
        return typed.typed_count(self._random.choice([2, 2, 3, 3, 4, 5]), self._language, self._random)

    def _cell(self, route: Route, slot: Slot, elsewhere: bool = False) -> Cell:
        random, home = self._random, self._sample.sheet_of(self._anchor)
        rows = [row for row in self._sample.rows[self._anchor.kind] if self._sample.sheet_of(row) is home]
        elsewhere = elsewhere or slot.alternative or random.random() < (0.5 if slot.tested else 0.05)
        bound = slot.op not in ("=", "!=")
        for row in [self._anchor] * (not elsewhere) + random.choices(rows, k=6):
            cells = [cell for cell in self._sample.ends(row, route) if bound or cell.text not in self.used]
            if cells:
                cell = random.choice(cells)
                self.used.add(cell.text)
                return cell
        raise Unfit

    def _fixed(self, slot: Slot) -> Typed:
        with suppress(Unfit):
            return typed.read_amount(slot.words)
        return Typed(slot.words, Amount(typed.read_amount(slot.stored).value[0]))  # type: ignore[arg-type]

    def _measured(self, route: Route, slot: Slot) -> Typed:
        relation = route[-1].relation
        if slot.words:
            dated = relation.type == "date" or (relation.is_year and not slot.stored)
            return typed.read_period(slot.words) if dated else self._fixed(slot)
        cell = self._cell(route, slot)
        if relation.type == "date":
            return typed.typed_date(cell.date or "", slot, self._language, self._random)
        if relation.is_year and cell.number and slot.op == "during":
            return typed.read_period(f"{cell.number + 1:.0f}" + "年" * (self._language == "zh"))
        if relation.is_year and cell.number:
            year = typed.typed_year(int(cell.number), slot, self._random)
            return year._replace(after="年" * (self._language == "zh"))
        return typed.typed_number(cell.text, slot, self._language, self._random)

    def _named(self, route: Route, slot: Slot, elsewhere: bool) -> tuple[Route, Typed]:
        sample = self._sample
        for kind in ends_in(route, self._anchor.kind)[:1]:
            own_column = bool(slot.path) and not sample.scene.follow(self._table, slot.path)[-1].target
            if not own_column and (names := sample.name_relation(sample.sheets[kind])):
                route = (*route, Hop(names))
            elif not own_column and not sample.sheets[kind].names:
                raise Unfit
        if slot.words:
            wanted = key(slot.stored or slot.words)
            cells = (cell for row in sample.rows[self._anchor.kind] for cell in sample.ends(row, route))
            cell = next((cell for cell in cells if key(cell.text) == wanted), None)
        else:
            cell = self._cell(route, slot, elsewhere)
        if not cell or len(cell.text) > _LONGEST or len(route) > 3:
            raise Unfit
        if cell.target is not None:
            name = typed.typed_name(sample.records[cell.target], sample, self._random)
            return route, Typed(slot.words, Records((cell.text,))) if slot.words else name
        if route[-1].relation.type != "text":
            raise Unfit
        if not slot.words and slot.op == "=" and (part := self._part_of(cell.text, route)):
            return route, Typed(part, cell.text)
        return route, Typed(slot.words or typed.inflected(cell.text, self._random), cell.text)

    def _part_of(self, value: str, route: Route) -> str:
        """Now and then only the telling words of a value are typed, as in "Tesla" for "Tesla Inc."."""
        words, relation = value.split(), route[-1].relation
        if self._random.random() > 0.15 or not (words[1:] or (has_han(value) and len(value) > 5)):
            return ""
        parts = (
            [words[0], words[-1], " ".join(words[:2])] if words[1:] else [value[3:], value[:4], value[:-2]]
        )
        part = self._random.choice(parts)
        holders = self._sample.graph.store.values_containing(relation, part, 2)
        return part if len(part) > 3 - has_han(part) and not part.isdigit() and len(holders) == 1 else ""
