"""Fill one of a visitor's lines, and read its frame off the marks.

{x} is the thing spoken of, and [words] stand for the column that is asked for. {s} is a sort of place and
{ss} several, {a} an area, {t} a topic, {p} a pastime, {q} a quality, {e} an errand, {m} a moment and {u}
something that the guide lacks; {no_t} is a topic that is not wanted, and so on. {free}, {cheap},
{least:words}, {most:words} and {open:words} are about the price and the hours, {good} and {best:words} about
the rating, and {f} is a facility.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from random import Random

from krpds.query.frame import Clause, Cue, Frame, Span
from krpds.research.corpora.generated.guides.towns import Guide, lists, pick
from krpds.research.corpora.generated.parsed.cells import TODAY
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.research.corpora.generated.parsed.sources import plural
from krpds.research.corpora.parses import Parse
from krpds.store.inference.headings import singular
from krpds.store.records import Record
from krpds.store.schema import Relation
from krpds.store.words import holds_words
from krpds.values import spoken

_MARK = re.compile(r"\{(\w+)(?::([^{}]*))?\}|\[([^][]*)\]")
_ANY_WORD = 0.1  # the share of sorts and topics that are chosen with no look at what the guide has


class Facts:
    """A guide's columns by what they hold, and its places."""

    def __init__(self, guide: Guide) -> None:
        self.guide, self.store = guide, guide.graph.store
        self.kind = max(self.store.schema.kinds.values(), key=lambda kind: len(kind.relations))
        own = {relation.name: relation for relation in self.kind.relations}
        self.columns = {role: own[name] for role, name in guide.headings.items() if name in own}
        self.towns, self.places = self._having("attraction"), self._having("address", "hours", "price")

    def texts(self, record: Record, role: str) -> list[str]:
        column = self.columns.get(role)
        return [cell.text for cell in self.store.cells(record.id, column)] if column else []

    def sort_of(self, record: Record) -> str:
        sorts = lists(self.guide.language)["town"]["sorts"]
        named = (sort.lower() for sort in sorts if re.search(f"{sort}( ?[(（].*)?$", record.name))
        return next(iter(self.texts(record, "type")), "") or next(named, "")

    def _having(self, *roles: str) -> list[Record]:
        return [r for r in self.store.records(self.kind) if any(self.texts(r, role) for role in roles)]


class Filling:
    """The conditions are drawn from one of `among`, so that most searches find something."""

    def __init__(self, facts: Facts, random: Random, among: Sequence[Record] = ()) -> None:
        self._facts, self._random, self._language = facts, random, facts.guide.language
        self._model = random.choice(among or facts.places)
        self._text, self._frame = "", Frame(kind=facts.kind.name)
        self.asked: list[Span] = []  # the words in square brackets
        self.thing: Span | None = None
        self._unwanted = False

    def parse(self, line: str, thing: str = "", lead: str = "") -> Parse:
        self._text, reached = lead, 0
        for mark in _MARK.finditer(line):
            self._text += line[reached : mark.start()]
            reached = mark.end()
            if mark[3]:
                self.asked.append(self._write(mark[3]))
            elif mark[1] in ("x", "u"):
                self.thing = self._write(thing)
            else:
                fill: Callable[[str], None] = getattr(self, f"_{mark[1].removeprefix('no_')}")
                self._unwanted = mark[1].startswith("no_")
                fill(mark[2] or "")
        return Parse(self._text + line[reached:], self._frame)

    def _write(self, words: str) -> Span:
        self._text += words
        return len(self._text) - len(words), len(self._text)

    def _column(self, role: str, *types: str) -> Relation:
        column = self._facts.columns.get(role)
        if column is None or (types and column.type not in types):
            raise Unfit
        return column

    def _add(self, clause: Clause) -> None:
        self._frame = replace(self._frame, clauses=(*self._frame.clauses, clause))

    def _cue(self, words: str, column: Relation) -> None:
        cue = Cue(self._write(words), column.kind, column.name)
        self._frame = replace(self._frame, cues=(*self._frame.cues, cue))

    def _sought(self, value: str, roles: Sequence[str], typed: str = "") -> None:
        """In the first column that has it; "" stands for the names."""
        facts, span = self._facts, self._write(typed or value)
        held = facts.store.containing(value)
        for role in roles:
            column = facts.columns.get(role)
            path = (column.name,) if column else ()
            if column and role in ("type", "area", "services") and value in column.samples:
                return self._add(Clause(path, "!=" if self._unwanted else "=", value, span))
            if (column or not role) and (column or facts.kind.name) in held:
                return self._add(Clause(path, "lacks" if self._unwanted else "contains", value, span))
        self._frame = replace(self._frame, unplaced=(*self._frame.unplaced, span))
        return None

    def _s(self, _: str, many: bool = False) -> None:
        sort = self._facts.sort_of(self._model)
        if self._random.random() < _ANY_WORD or not sort:
            sort = pick(self._language, "town", "sorts", self._random).lower()
        self._sought(sort, ("type", "", "about"), plural(sort) if many else sort)

    def _ss(self, _: str) -> None:
        self._s("", many=True)

    def _a(self, _: str) -> None:
        where = " ".join(self._facts.texts(self._model, "area") + self._facts.texts(self._model, "address"))
        if not (areas := [area for area in self._facts.guide.areas if area in where]):
            raise Unfit
        self._sought(areas[0], ("area", "address"))

    def _t(self, _: str, use: str = "topics") -> None:
        words, passage = lists(self._language)["town"][use], "".join(self._facts.texts(self._model, "about"))
        held = [word for word in words if holds_words(passage, word)]
        if not held and self._random.random() > 2 * _ANY_WORD:
            raise Unfit
        self._sought(self._random.choice(held or words), ("", "about"))

    def _p(self, _: str) -> None:
        self._t("", "pastimes")

    def _q(self, _: str) -> None:
        self._t("", "qualities")

    def _e(self, _: str) -> None:
        words, facts = lists(self._language)["town"]["errands"], self._facts
        told = " ".join(facts.texts(self._model, "about") + facts.texts(self._model, "services"))
        if not (held := [word for word in words if holds_words(told, word)]):
            raise Unfit
        errand = self._random.choice(words if self._random.random() < 2 * _ANY_WORD else held)
        typed = singular(errand) if self._random.random() < 0.4 else errand
        self._sought(errand, ("services", "about", ""), typed)

    def _best(self, words: str) -> None:
        self._cue(words, column := self._column("rating", "number"))
        self._frame = replace(self._frame, order=(column.name,), descending=True, limit=1)

    def _free(self, words: str) -> None:
        self._cue(
            words or pick(self._language, "lines", "free", self._random), self._column("price", "number")
        )
        self._add(Clause((self._column("price").name,), "zero"))

    def _f(self, _: str) -> None:
        column = self._column("features", "text")
        value = self._random.choice(self._facts.texts(self._model, "features") or column.samples)
        self._add(Clause((column.name,), "=", value, self._write(value)))

    def _good(self, _: str) -> None:
        self._cue(
            pick(self._language, "lines", "good", self._random), column := self._column("rating", "number")
        )
        self._add(Clause((column.name,), "high"))

    def _cheap(self, words: str) -> None:
        self._cue(
            words or pick(self._language, "lines", "cheap", self._random), self._column("price", "number")
        )
        self._add(Clause((self._column("price").name,), "low"))

    def _least(self, words: str, descending: bool = False) -> None:
        self._cue(words, column := self._column("price", "number"))
        self._frame = replace(self._frame, order=(column.name,), descending=descending, limit=1)

    def _most(self, words: str) -> None:
        self._least(words, descending=True)

    def _open(self, words: str) -> None:
        self._cue(words, self._column("hours"))

    def _m(self, _: str) -> None:
        words = pick(self._language, "lines", "moment", self._random)
        found = list(spoken.moments(words, datetime(TODAY.year, TODAY.month, TODAY.day, 14, 30)))
        if not (found and self._column("hours").is_hours):
            raise Unfit
        self._add(Clause((self._column("hours").name,), "open", found[0].moment, self._write(words)))
