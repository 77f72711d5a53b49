"""Everything that the parser sees of one message. Rows are its tokens, then its marks, then the carries."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from krpds.linking.marks import HOWS, Mark
from krpds.query.frame import Frame, Records
from krpds.query.parser.menu import ITEM_FEATURES, Item, Menu
from krpds.query.parser.words import WORD_MATCHES, Words, read_words
from krpds.query.state import SOURCES, Carry, State, carries, named_in
from krpds.query.tree import Function
from krpds.reasoning.encoder import SentenceEncoder
from krpds.store.records import Store
from krpds.store.schema import Relation

FUNCTIONS: tuple[Function, ...] = get_args(Function)
MARK_FEATURES = 20 + len(SOURCES)
PAST_FEATURES = 6
TURN_FEATURES = 18
_FIT = WORD_MATCHES  # where each group of pair features begins
_TYPED = _FIT + len(HOWS) + 1
_HELD = _TYPED + 7
PAIR_FEATURES = _HELD + 5
ALL_ITEM_FEATURES = ITEM_FEATURES + PAST_FEATURES
MAX_ITEMS = 56

Halves = NDArray[np.float16]
Indices = NDArray[np.int32]


class Inputs(NamedTuple):
    """Axes: T tokens, M marks and carries, Q items."""

    text: str
    words: tuple[str, ...]  # [T]
    headings: tuple[str, ...]  # [Q]
    besides: tuple[str, ...]  # [Q]
    values: tuple[str, ...]  # [Q]
    names: tuple[str, ...]  # [M]: of a carried record, whose name may tell he from she
    turn: Halves  # [TURN_FEATURES]
    tokens: Halves  # [T, TOKEN_FEATURES]
    marks: Halves  # [M, MARK_FEATURES]
    ranges: Indices  # [M, 2]: first and last token; -1 for a carry
    items: Halves  # [Q, ALL_ITEM_FEATURES]
    owners: Indices  # [Q, 2]: the items of its kind, and of a link's target or -1
    pairs: Halves  # [T + M, Q, PAIR_FEATURES]


@dataclass(frozen=True)
class Page:
    """The inputs, and what their rows and columns stand for."""

    menu: Menu
    state: State
    words: Words
    marks: list[Mark]
    carries: list[Carry]
    items: list[Item]  # the likeliest first
    inputs: Inputs


class PageBuilder:
    def __init__(self, store: Store, encoder: SentenceEncoder) -> None:
        self._store, self._encoder = store, encoder
        self.menu = Menu(store.schema)

    def build(
        self,
        text: str,
        marks: list[Mark],
        state: State,
        most: int = MAX_ITEMS,
        needed: Collection[Item] = (),
    ) -> Page:
        """A wide schema is cut to `most` items. Training names those that are `needed`."""
        words = read_words(text, marks, self._encoder)
        marks = [mark for mark in marks if words.within(mark.start, mark.end)]
        matches = {item: words.matches(item) for item in self.menu.items}
        kinds = {item.kind for item, found in matches.items() if not item.relation and found[:, 3].max() == 1}
        offered, past = carries(state, self._store, kinds), self._past(state.frame)
        items = self._likeliest(words, marks, matches, past, most, needed)
        column = {item.holder: place for place, item in enumerate(items)}
        size = len(words.ids)
        pairs = np.zeros((size + len(marks) + len(offered), len(items), PAIR_FEATURES), np.float16)
        pairs[:size, :, :WORD_MATCHES] = np.stack([matches[item] for item in items], 1)
        ranges = np.full((len(marks) + len(offered), 2), -1, np.int32)
        for place, mark in enumerate(marks):
            row, tokens = pairs[size + place], words.within(mark.start, mark.end)
            ranges[place] = tokens[0], tokens[-1]
            self._fill_mark(row, mark, column)
            row[:, :WORD_MATCHES] = pairs[tokens, :, :WORD_MATCHES].mean(0)
        for place, carry in enumerate(offered, size + len(marks)):
            self._fill_carry(pairs[place], carry, column)
        rows = [_mark_features(mark, marks) for mark in marks] + [_carry_features(c, state) for c in offered]
        none = np.zeros(PAST_FEATURES, np.float16)
        targets = [(item.relation.targets if item.relation else ()) or ("",) for item in items]
        owners = [(column[i.kind], column.get(ends[0], -1)) for i, ends in zip(items, targets, strict=True)]
        inputs = Inputs(
            text,
            words.words,
            tuple(item.heading for item in items),
            tuple(item.beside for item in items),
            tuple(item.values for item in items),
            ("",) * len(marks) + tuple(map(_carried_name, offered)),
            _turn_features(state),
            words.features,
            np.array(rows, np.float16).reshape(-1, MARK_FEATURES),
            ranges,
            np.stack([np.concatenate([item.features, past.get(item.holder, none)]) for item in items]),
            np.array(owners, np.int32),
            pairs,
        )
        return Page(self.menu, state, words, marks, offered, items, inputs)

    def _past(self, frame: Frame | None) -> dict[Relation | str, Halves]:
        """What the last question did with each item."""
        past: dict[Relation | str, Halves] = {}
        if frame is None or frame.kind not in self.menu.schema.kinds:
            return past
        uses = (
            frame.select or [()],
            [clause.path for clause in frame.clauses],
            [frame.order] if isinstance(frame.order, tuple) else [],
            [] if frame.group is None else [frame.group],
        )
        for use, paths in enumerate(uses):
            for path in paths:
                holders: list[Relation | str] = [frame.kind]
                holders += [hop.relation for hop in self.menu.schema.follow(frame.kind, path)]
                for place, holder in enumerate(holders):
                    feature = use if place == len(holders) - 1 else 4 if place else 5
                    past.setdefault(holder, np.zeros(PAST_FEATURES, np.float16))[feature] = 1
        return past

    def _likeliest(
        self,
        words: Words,
        marks: Sequence[Mark],
        matches: dict[Item, Halves],
        past: Collection[Relation | str],
        most: int,
        needed: Collection[Item],
    ) -> list[Item]:
        """By shared words, marks and the last question, and in a wide schema also by meaning."""
        score = {item: float(found.max(0) @ (0.3, 0.3, 0.2, 0.6)) for item, found in matches.items()}
        if len(score) > most:
            said = [word for word in dict.fromkeys(words.words) if word]
            hopeful = list(score)
            # Each heading takes an encoder pass. A message that shares no word with any needs them all.
            if len(score) > 2 * most and max(score.values()) >= 0.3:
                rough = self._encoder.roughly_like(said, [item.heading for item in score]).tolist()
                promise = {
                    item: score[item] + like + (not item.relation)
                    for item, like in zip(score, rough, strict=True)
                }
                hopeful = sorted(score, key=promise.__getitem__, reverse=True)[: 3 * most // 2]
            self._encoder.encode([*said, *(item.heading for item in hopeful)])
            vectors = np.stack([self._encoder.vector((word,)) for word in said or [""]])
            for item in hopeful:
                score[item] += float((vectors @ self._encoder.vector((item.heading,))).max())
        fitted = {holder: fit for mark in marks for holder, fit in mark.fits.items() if fit.how != "words"}
        inside = {holder for mark in marks for holder in mark.fits}
        near = {holder if isinstance(holder, str) else holder.kind for holder in (*fitted, *past)}
        near |= {item.kind for item in score if not item.relation and matches[item].any()}
        for item in score:
            linking = bool(item.relation and item.relation.targets)
            score[item] += (item.holder in fitted) + 0.3 * (item.holder in inside) + (item.holder in past)
            score[item] += 0.25 * (item.kind in near) + 0.3 * linking + 0.5 * (item.relation is None)
        kept: dict[Item, None] = {}
        for item in (*needed, *sorted(score, key=score.__getitem__, reverse=True)):
            if len(kept) < most or item in needed:
                kinds = (item.kind, *(item.relation.targets if item.relation else ()))
                kept |= dict.fromkeys([item, *(self.menu.item[kind] for kind in kinds)])
        return sorted(kept, key=score.__getitem__, reverse=True)

    def _fill_mark(self, row: Halves, mark: Mark, column: dict[Relation | str, int]) -> None:
        for holder, fit in mark.fits.items():
            if holder in column:
                row[column[holder], _FIT + HOWS.index(fit.how)] = 1
                row[column[holder], _FIT + len(HOWS)] = min(math.log(max(fit.holders, 1)) / 4, 1)
                if isinstance(holder, str):
                    self._fill_records(row, fit.names, column)
        for holder, place in column.items():
            if isinstance(holder, Relation) and (mark.amount or mark.period or mark.moment):
                row[place, _TYPED:_HELD] = _typed_fit(mark, holder)

    def _fill_carry(self, row: Halves, carry: Carry, column: dict[Relation | str, int]) -> None:
        if carry.kind in column:
            row[column[carry.kind], _HELD + 3] = 1
        for clause in carry.clauses if carry.kind else ():
            if isinstance(clause.value, Records):
                self._fill_records(row, clause.value.labels, column)
            for hop in self.menu.schema.follow(carry.kind, clause.path):
                if hop.relation in column:
                    row[column[hop.relation], _HELD + 4] = 1

    def _fill_records(self, row: Halves, labels: Sequence[str], column: dict[Relation | str, int]) -> None:
        """The relations of the records' kind, those that they have a value of, and the links to them."""
        for record in filter(None, map(self._store.labelled, labels[:2])):
            held = self._store.hops_of(record.id)
            for hop in self.menu.schema.hops(record.kind):
                if hop.relation in column:
                    row[column[hop.relation], _HELD] += 0.5 * (not hop.inverse) * (3 - len(labels[:2]))
                    if hop in held:
                        row[column[hop.relation], _HELD + 1 + hop.inverse] = 1


def _typed_fit(mark: Mark, relation: Relation) -> tuple[bool, ...]:
    numeric = inside = near = same_unit = clash = False
    if mark.amount and relation.least is not None and relation.most is not None and relation.type == "number":
        number = mark.amount.beside(relation.unit, relation.most)
        numeric, clash = True, number is None
        if number is not None:
            inside = relation.least <= number <= relation.most
            near = (
                relation.least - abs(relation.least) * 0.7 <= number <= relation.most + 2 * abs(relation.most)
            )
            same_unit = bool(mark.amount.unit and relation.unit)
    dated = mark.period is not None and (relation.type == "date" or relation.is_year)
    return numeric, inside, near, same_unit, clash, dated, bool(mark.moment) and relation.is_hours


def _mark_features(mark: Mark, marks: Sequence[Mark]) -> list[float]:
    others = [other for other in marks if other is not mark]
    around = [other for other in others if other.start <= mark.start and mark.end <= other.end]
    names = [name for fit in mark.fits.values() for name in fit.names[:3]]
    number = mark.amount.number if mark.amount else None
    return [
        1,
        mark.weak,
        min(len(mark.text), 24) / 12,
        mark.text in names,
        mark.text != mark.text.lower(),
        bool(around),
        any(other.rank <= mark.rank for other in around),
        any(mark.start <= other.start and other.end <= mark.end for other in others),
        any(other.start < mark.start < other.end or other.start < mark.end < other.end for other in others),
        number is not None,
        number is not None and number % 1 == 0 and 0 < number <= 20,
        number is not None and number % 1 == 0 and 1800 <= number <= 2100,
        bool(mark.amount and mark.amount.unit),
        mark.period is not None,
        bool(mark.moment),
        min(len(mark.fits), 4) / 4,
        mark.sort and any(len(fit.names) == 1 for kind, fit in mark.fits.items() if isinstance(kind, str)),
        mark.recent,
        mark.recent,
        mark.sort,
        *[0] * len(SOURCES),
    ]


def _carry_features(carry: Carry, state: State) -> list[float]:
    labels = [label for c in carry.clauses if isinstance(c.value, Records) for label in c.value.labels]
    answered = bool(labels) and set(labels) == set(state.answers)
    fresh = state.frame is not None and set(labels) <= set(named_in(state.frame))
    sources = (carry.source == source for source in SOURCES)
    return [*[0] * 16, len(labels) == 1, answered, fresh, state.told, *sources]


def _carried_name(carry: Carry) -> str:
    value = carry.clauses[0].value if carry.source != "conditions" else None
    return (
        "".join(value.labels[:1]) if isinstance(value, Records) else value if isinstance(value, str) else ""
    )


def _turn_features(state: State) -> Halves:
    frame = state.frame or Frame(act="chat")
    return np.array(
        [
            state.frame is not None,
            *(function in frame.aggregates for function in FUNCTIONS),
            frame.act == "describe",
            frame.act == "suggest",
            frame.yes_no,
            frame.missing,
            frame.group is not None,
            frame.order is not None,
            frame.order == "figure",
            frame.descending,
            frame.limit is not None,
            len(state.answers) > 1,
            state.left > 0,
            bool(frame.unplaced),
        ],
        np.float16,
    )
