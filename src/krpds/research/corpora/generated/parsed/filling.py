"""Fill a marked line from a graph, and read its frame off the marks."""

import re
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Literal, NamedTuple, cast

from krpds.plan import Language
from krpds.query.frame import (
    Act,
    Amount,
    Clause,
    Comparison,
    Cue,
    Frame,
    Path,
    Quality,
    Records,
    Span,
    naming,
)
from krpds.query.paths import Route, ends_in, spelt
from krpds.query.tree import Function
from krpds.research.corpora.generated.markup import (
    FIGURE,
    FIGURES,
    LIMIT,
    QUALITIES,
    RANKS,
    REFERENCES,
    UNKNOWN,
    Line,
    Mark,
    Slot,
)
from krpds.research.corpora.generated.parsed import absent, frames
from krpds.research.corpora.generated.parsed.answers import matching
from krpds.research.corpora.generated.parsed.memory import Memory
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.research.corpora.generated.parsed.slots import Slots
from krpds.research.corpora.generated.parsed.typed import Typed, typed_count
from krpds.research.corpora.generated.parsed.words import trimmed
from krpds.store.records import Record
from krpds.text.keys import has_han

Spoil = Literal["", "name", "value"]  # which slot is given something that the graph lacks

_ORDERED = ("number", "date")
_TYPES = {  # that a role's column may have
    **dict.fromkeys(("sum", "avg", "zero", "positive", "high", "low"), ("number",)),
    **dict.fromkeys(("least", "most"), _ORDERED),
    **dict.fromkeys(("true", "false"), ("yes-no",)),
    **dict.fromkeys(("past", "future", "current"), _ORDERED),
    **dict.fromkeys(("min", "max"), (*_ORDERED, "link")),
}
_ACTS: tuple[Act, ...] = ("suggest", "describe", "unsupported")


class Piece(NamedTuple):
    text: str
    use: Literal["filler", "meaning", "value"] = "filler"


class Question(NamedTuple):
    """Until the message is typed, the frames' spans count pieces."""

    pieces: list[Piece]
    frame: Frame
    asked: Frame | None = None  # the frame, seen from the table that the line was about
    lost: bool = False  # its subject is one that the data lacks


def fill(line: Line, memory: Memory, language: Language, random: Random, spoil: Spoil = "") -> Question:
    return _Filling(line, memory, language, random, spoil).question()


class _Filling:
    def __init__(self, line: Line, memory: Memory, language: Language, random: Random, spoil: Spoil) -> None:
        self._line, self._memory, self._language, self._random = line, memory, language, random
        self._sample, self._spoil = memory.sample, spoil
        self._frame = Frame(kind=self._sample.kind(line.table), yes_no="yes" in line.flags)
        self._slots = Slots(self._sample, line.table, self._anchor(), language, random)
        if line.flags & {"keep", "same"} and memory.frame:
            for value in (clause.value for clause in memory.frame.clauses):
                self._slots.used.update(value.labels if isinstance(value, Records) else [str(value)])
        self._pieces: list[Piece] = []
        self._gets: list[Path] = []
        self._figured: list[Path] = []
        self._asks_absent = self._lost = False

    def _anchor(self) -> Record:
        rows, last = self._sample.rows[self._frame.kind], self._memory.frame
        follows = self._line.source.startswith("+") or self._line.flags & {"keep", "same"}
        if follows and last and last.kind == self._frame.kind:
            with suppress(Unfit):
                rows = matching(last, self._sample) or rows
        own = [row for row in rows if self._sample.sheet_of(row).id == self._line.table]
        linked = [row for row in own if self._sample.is_linked_from_its_kind(row)]
        return self._random.choice(linked if linked and self._random.random() < 0.9 else own or rows)

    def question(self) -> Question:
        line = self._line
        for place, part in enumerate(line.parts):
            if isinstance(part, str):
                self._pieces.append(Piece(part))
            elif isinstance(part, Mark):
                self._mark(part)
            else:
                following = line.parts[place + 1 : place + 2]
                self._slot(part, following[0] if following and isinstance(following[0], str) else "")
        if self._spoil:
            raise Unfit
        if "unsupported" in line.flags:
            return Question(self._pieces, Frame("unsupported"))
        asked = self._whole(self._own())
        if frames.contradicts_itself(asked):
            raise Unfit
        if (asked.order == "figure" and asked.group is None) or (
            asked.group is not None and not asked.aggregates
        ):
            raise Unfit
        lost = self._lost and not any(clause.span for clause in asked.clauses)
        return Question(self._pieces, frames.owned(asked, self._sample.schema), asked, lost)

    def _own(self) -> Frame:
        """What the line itself says."""
        frame = self._frame
        if frame.aggregates and set(self._gets) - {*self._figured, frame.group, ()}:
            raise Unfit
        select = tuple(filter(None, dict.fromkeys(self._figured if frame.aggregates else self._gets)))
        counted = frame.group is not None and not frame.aggregates and "same" not in self._line.flags
        plain = bool(select) and not frame.clauses and not frame.aggregates and frame.order is None
        return replace(
            frame,
            act=next((act for act in _ACTS if act in self._line.flags), "query"),
            select=() if counted else select,
            aggregates=("count",) if counted else frame.aggregates,
            missing=self._lost
            or (self._asks_absent and not select)
            or (plain and bool(frame.unplaced) and not self._asks_absent),
        )

    def _whole(self, own: Frame) -> Frame:
        flags, memory = self._line.flags, self._memory
        selects = bool(self._gets or self._figured or self._asks_absent)
        asks = selects or own.order is not None or own.group is not None or own.yes_no or not own.clauses
        if "same" in flags or ("keep" in flags and not asks and memory.frame and not memory.frame.yes_no):
            of_scene = "same" in flags and self._line.source.startswith("+")
            return frames.repeated(own, memory.asked if of_scene else memory.frame, selects)
        return frames.narrowed(own, memory) if "keep" in flags else own

    def _add(self, **parts: tuple[object, ...]) -> None:
        longer = {name: (*getattr(self._frame, name), *more) for name, more in parts.items()}
        self._frame = replace(self._frame, **longer)  # type: ignore[arg-type]

    def _write(self, before: str, piece: Piece, after: str) -> Span:
        self._pieces += [Piece(before), piece, Piece(after)]
        return len(self._pieces) - 2, len(self._pieces) - 1

    def _write_value(self, typed: Typed, following: str = "") -> Span:
        said_next = following.lstrip().startswith(typed.after.strip())
        return self._write(typed.before, Piece(typed.text, "value"), "" if said_next else typed.after)

    def _slot(self, slot: Slot, following: str) -> None:
        op = cast(Comparison, slot.op)
        if slot.path == LIMIT:
            typed = typed_count(self._random.choice([2, 3, 3, 3, 4, 5, 5, 10]), self._language, self._random)
            limit = int(cast(Amount, typed.value).number)
            self._frame = replace(self._frame, limit=limit, limit_span=self._write_value(typed))
        elif slot.path == FIGURE:
            typed = self._slots.count()
            self._add(clauses=(Clause((), op, typed.value, self._write_value(typed), of_figure=True),))
        elif self._sample.lacks(self._line.table, slot.path):
            self._unplaced(
                absent.unsaved_value(self._sample, self._line.table, slot, self._language, self._random)
            )
        elif text := self._spoilt(slot):
            self._unplaced(text)
        else:
            route, typed = self._slots.fill(slot)
            if typed.after == "年" and following.startswith(("年", "届", "级")):
                typed = typed._replace(after="")
            span = self._write_value(typed, following)
            alternative = slot.alternative and bool(self._frame.clauses)
            self._add(clauses=(Clause(spelt(route), op, typed.value, span, alternative, slot.tested),))

    def _spoilt(self, slot: Slot) -> str:
        if (
            not self._spoil
            or slot.op != "="
            or slot.words
            or slot.tested
            or bool(slot.path) == (self._spoil == "name")
        ):
            return ""
        if any(isinstance(part, Slot) and part.alternative for part in self._line.parts):
            raise Unfit
        self._spoil, self._lost = "", not slot.path
        return absent.stranger(self._sample, self._line.table, slot, self._language, self._random)

    def _unplaced(self, text: str) -> None:
        self._add(unplaced=(self._write("", Piece(text, "value"), ""),))

    def _mark(self, mark: Mark) -> None:
        before, meaning, after = trimmed(mark.words)
        if mark.path == UNKNOWN or (mark.path != FIGURE and self._sample.lacks(self._line.table, mark.path)):
            self._absent_mark(mark)
            return
        if mark.path == FIGURE:
            self._pieces.append(Piece(mark.words, "meaning"))
            self._rank(mark.role, "figure")
            return
        route = self._sample.route(self._line.table, mark.path)
        if meaning and mark.role not in REFERENCES and (route or mark.role != "count"):
            span = self._write(before, Piece(meaning, "meaning"), after)
            relation = route[-1].relation if route else None
            self._add(
                cues=(Cue(span, relation.kind, relation.name) if relation else Cue(span, self._frame.kind),)
            )
        else:
            self._pieces.append(Piece(mark.words, "value" if mark.role in REFERENCES else "meaning"))
        if mark.role in _TYPES and not (route and route[-1].relation.type in _TYPES[mark.role]):
            raise Unfit
        self._play(mark, route)

    def _absent_mark(self, mark: Mark) -> None:
        """Function words stand for the column only where no others do: "where is X"."""
        before, meaning, after = trimmed(mark.words)
        if mark.role in (*REFERENCES, "by"):
            raise Unfit
        self._asks_absent |= mark.role == "get" or mark.role in FIGURES
        if mark.role in FIGURES:
            self._play(mark, ())
        if (mark.path, mark.role) == (UNKNOWN, "") and (not meaning or has_han(meaning)):
            before, meaning, after = "", mark.words, ""
        elif not meaning and mark.role and not any(_names(part, mark) for part in self._line.parts):
            if mark.role != "get" or not re.search(r"\w", mark.words):
                raise Unfit
            meaning = mark.words.strip()
            before, _, after = mark.words.partition(meaning)
        if meaning:
            self._add(unplaced=(self._write(before, Piece(meaning, "meaning"), after),))
        else:
            self._pieces.append(Piece(mark.words))

    def _play(self, mark: Mark, route: Route) -> None:
        role, path, frame = mark.role, spelt(route), self._frame
        if role == "get":
            self._gets.append(path)
        elif role in FIGURES:
            function = cast(Function, "average" if role == "avg" else role)
            self._figured.append(path)
            self._add(aggregates=(function,) * (function not in frame.aggregates))
        elif role in RANKS:
            self._rank(role, path)
        elif role == "by":
            self._frame = replace(frame, group=path)
        elif role in QUALITIES or role in REFERENCES:
            clause = (
                Clause(path, cast(Quality, role), tested=mark.tested)
                if role in QUALITIES
                else self._reference(mark, route)
            )
            if role in QUALITIES and not route:
                raise Unfit
            self._add(clauses=(clause,) * (clause not in frame.clauses))

    def _reference(self, mark: Mark, route: Route) -> Clause:
        if self._memory.lost:
            self._lost = True
            return naming(())
        if not (kinds := ends_in(route, self._frame.kind)):
            return Clause(spelt(route), "=", self._memory.value(route[-1].relation), tested=mark.tested)
        records = self._memory.referred(mark.role, mark.words, kinds[0])
        self._slots.used.update(records.labels)
        return Clause(spelt(route), "=", records, tested=mark.tested)

    def _rank(self, role: str, order: Path | Literal["figure"]) -> None:
        if isinstance(order, tuple) and len(order) > 2:
            raise Unfit
        if role in RANKS:
            limit = self._frame.limit or (1 if role in ("min", "max") else None)
            self._frame = replace(self._frame, order=order, descending=role in ("max", "desc"), limit=limit)


def _names(part: str | Slot | Mark, mark: Mark) -> bool:
    """Whether the part gives words for the mark's column."""
    return (
        isinstance(part, Mark) and part.path == mark.path and bool(re.search(r"\w", trimmed(part.words)[1]))
    )
