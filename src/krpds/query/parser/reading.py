"""Read the network's scores as frames, the likeliest first."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from krpds.linking.marks import Mark
from krpds.query.filters import Unfit
from krpds.query.frame import Amount, Clause, Comparison, Frame, Path, Period, Records, Span
from krpds.query.parser import choices
from krpds.query.parser.choices import Routes
from krpds.query.parser.inputs import FUNCTIONS, Page
from krpds.query.paths import Route, ends_in, is_dated, spelt
from krpds.query.state import carried
from krpds.text.ranges import blanked
from krpds.values.calendar import calendar_unit

Floats = NDArray[np.float32]
Option = TypeVar("Option")

_NEGLIGIBLE = 0.004  # a reading less likely than this is not tried
_CERTAIN = 0.998
_MOST_TRIED = 24


class Logits(NamedTuple):
    """The network's `Scores` for one message."""

    whole: Floats
    marks: Floats
    items: Floats
    unplaced: Floats
    cues: Floats
    hops: Floats
    likeness: Floats


class Reading(NamedTuple):
    frame: Frame | None  # none if the choices make no sense together
    chance: float


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    chances: Floats = raised / raised.sum(-1, keepdims=True)
    return chances


def value_clause(mark: Mark, route: Route, op: Comparison, root: str) -> Clause:
    """The condition that a mark makes at the end of a route."""
    clause = Clause(spelt(route), op, None, (mark.start, mark.end))
    kinds = ends_in(route, root)
    relation = None if kinds else route[-1].relation
    way = choices.WAYS[op]
    if way == "open":
        return replace(clause, value=mark.moment)
    if way == "holds":
        return replace(clause, value=mark.text)
    if relation and way != "same":
        if mark.period and is_dated(relation):
            return replace(clause, value=Period(mark.period.first, mark.period.last))
        if mark.amount and relation.type == "number":
            return replace(clause, value=_amount(mark, relation.unit, relation.most))
    holders = [relation, *kinds] if way == "is" else [root, *mark.fits] if relation else []
    for holder in holders:
        if holder and (fit := mark.fits.get(holder)):
            if fit.names:
                return replace(clause, value=Records(fit.names) if isinstance(holder, str) else fit.names[0])
            if way == "is":
                return replace(clause, op="contains" if op == "=" else "lacks", value=mark.text)
    if not (kinds and mark.amount):
        raise Unfit
    return replace(clause, value=Amount(mark.amount.number))


def _amount(mark: Mark, unit: str, most: float | None) -> Amount:
    assert mark.amount
    number = mark.amount.beside(unit, most)
    if number is None:
        raise Unfit
    return Amount(mark.amount.number, mark.amount.unit) if unit else Amount(number)


class Reader:
    """A frame is a run of choices. Each after the first differs from an earlier one in one choice."""

    def __init__(self, page: Page, logits: Logits) -> None:
        self.page, self._state, self._logits = page, page.state, logits
        self._routes: dict[str, Routes] = {}
        self._known: dict[Hashable, tuple[Sequence[Route], Floats]] = {}
        self._forced: tuple[int, ...] = ()
        self._made: list[tuple[int, Floats]] = []
        self.unplaced: Floats = 1 / (1 + np.exp(-logits.unplaced.clip(-30, 30)))
        self.cues = softmax(logits.cues)[:, 1:]  # [token, item]
        self.likeness = logits.likeness
        self.mains = softmax(logits.items[:, choices.MAIN.start])
        self._selected = softmax(logits.items[:, choices.SELECTED])
        self._qualities = softmax(logits.items[:, choices.QUALITY])

    def readings(self) -> Iterator[Reading]:
        tie = count()
        waiting: list[tuple[float, int, tuple[int, ...]]] = [(-1.0, next(tie), ())]
        for _ in range(_MOST_TRIED):
            if not waiting:
                return
            _, _, self._forced = heapq.heappop(waiting)
            self._made = []
            try:
                frame = self._frame()
            except Unfit:
                frame = None
            taken = [option for option, _ in self._made]
            chance = float(np.prod([chances[option] for option, chances in self._made]))
            for place, (option, chances) in enumerate(self._made[len(self._forced) :], len(self._forced)):
                others = chances * (chance / chances[option])
                for other in np.flatnonzero(others > _NEGLIGIBLE).tolist():
                    if other != option:
                        heapq.heappush(waiting, (-others[other], next(tie), (*taken[:place], other)))
            yield Reading(frame, chance)

    def _pick(self, options: Sequence[Option], chances: Floats) -> Option:
        place = len(self._made)
        option = self._forced[place] if place < len(self._forced) else int(chances.argmax())
        self._made.append((option, chances))
        return options[option]

    def _choose(self, options: Sequence[Option], logits: Floats) -> Option:
        return self._pick(options, softmax(logits))

    def _whether(self, logits: Floats) -> bool:
        return self._choose((False, True), logits)

    def _route(self, routes: Routes, slot: int, name: Hashable, valid: Callable[[], list[Route]]) -> Route:
        if (known := self._known.get((routes.root, slot, name))) is None:
            options = valid()
            parts = routes.parts(options)
            scores = (self._logits.hops[slot][parts[..., 0], parts[..., 1]] * (parts[..., 0] >= 0)).sum(1)
            known = self._known[routes.root, slot, name] = options, softmax(scores) if options else scores
        if not known[0]:
            raise Unfit
        return self._pick(*known)

    def _frame(self) -> Frame:
        whole, page = self._logits.whole, self.page
        act = self._choose(choices.ACTS, whole[choices.ACT])
        if act not in ("query", "suggest", "describe"):
            return Frame(act)
        most = float(self.unplaced.max())
        unplaced = self._spans(most) if self._pick((False, True), np.array([1 - most, most])) else ()
        missing = self._whether(whole[choices.MISSING])
        main = self._pick(range(len(page.items)), self.mains)
        root = page.items[main].kind
        if root not in self._routes:
            self._routes[root] = Routes(page, root)
        routes = self._routes[root]
        frame = Frame(act, root, missing=missing, unplaced=unplaced)
        if act != "describe":
            frame = self._shaped(frame, routes, main)
        frame = self._with_qualities(self._with_marks(frame, routes), routes)
        if frame.limit == 0:  # a number was wanted, and the message has none
            earlier = self._state.frame.limit if self._state.frame else None
            frame = replace(frame, limit=earlier if earlier and earlier > 1 else None)
        return self._with_carry(frame, routes)

    def _spans(self, most: float) -> tuple[Span, ...]:
        """The runs of tokens that are about as unexplained as the worst, widened to whole words."""
        text = self.page.inputs.text
        spans: list[Span] = []
        for token in np.flatnonzero(self.unplaced >= most / 2).tolist():
            start, end = self.page.words.spans[token]
            while (
                0 < start < end
                and text[start - 1 : start + 1].isascii()
                and text[start - 1 : start + 1].isalnum()
            ):
                start -= 1
            while (
                start < end < len(text)
                and text[end - 1 : end + 1].isascii()
                and text[end - 1 : end + 1].isalnum()
            ):
                end += 1
            if spans and not text[spans[-1][1] : start].strip(" -"):
                start = spans.pop()[0]
            spans += [(start, end)] * (start < end)
        return tuple(spans)

    def _item_route(self, routes: Routes, place: int) -> Path:
        holder, slot = self.page.items[place].holder, choices.SLOTS + len(self._logits.marks) + place
        return spelt(self._route(routes, slot, "", lambda: routes.ending_in(holder)))

    def _shaped(self, frame: Frame, routes: Routes, main: int) -> Frame:
        whole, items = self._logits.whole, self.page.items
        relation = items[main].relation
        select: dict[int, Path] = {main: (relation.name,)} if relation else {}
        for place in np.flatnonzero(self._selected[:, 0] < _CERTAIN).tolist() if relation else ():
            if place != main and items[place].relation and self._pick((False, True), self._selected[place]):
                select[place] = self._item_route(routes, place)
        said = sorted(select, key=lambda place: (len(select[place]), self.cues[:, place].argmax()))
        functions = zip(FUNCTIONS, choices.AGGREGATES, strict=True)
        frame = replace(
            frame,
            select=tuple(select[place] for place in said),
            aggregates=tuple(function for function, columns in functions if self._whether(whole[columns])),
            yes_no=self._whether(whole[choices.YES_NO]),
            limit=self._choose((None, 1, 0), whole[choices.LIMIT]),
        )
        if self._whether(whole[choices.GROUPED]):
            route = self._route(routes, choices.GROUP_SLOT, "", routes.of_group)
            dated = route[-1].relation.type == "date" and not route[-1].inverse
            frame = replace(frame, group=spelt(route), per=self._period() if dated else None)
        order = self._choose(choices.ORDERS, whole[choices.ORDER])
        if order == "figure":
            return replace(frame, order="figure", descending=self._whether(whole[choices.FIGURE_DESCENDING]))
        if order == "path":
            route = self._route(routes, choices.ORDER_SLOT, "", routes.of_order)
            descending = self._whether(self._logits.items[routes.column_of(route), choices.DESCENDING])
            return replace(frame, order=spelt(route), descending=descending)
        if frame.limit == 1:
            raise Unfit
        return frame

    def _period(self) -> Literal["year", "month"] | None:
        """The one that the message names outside its dates, or else the one that the last groups had."""
        dates = [(mark.start, mark.end) for mark in self.page.marks if mark.period]
        earlier = self._state.frame.per if self._state.frame else None
        return calendar_unit(blanked(self.page.inputs.text, dates, " ")) or earlier

    def _with_marks(self, frame: Frame, routes: Routes) -> Frame:
        clauses: list[Clause] = []
        reached = 0
        for place, mark in enumerate(self.page.marks):
            scores = self._logits.marks[place]
            if (
                mark.start < reached
                or (role := self._choose(choices.ROLES, scores[choices.ROLE])) == "filler"
            ):
                continue
            reached = mark.end
            if role == "limit":
                if not mark.amount or mark.amount.number % 1 or not 1 <= mark.amount.number <= 1000:
                    raise Unfit
                frame = replace(frame, limit=int(mark.amount.number), limit_span=(mark.start, mark.end))
                continue
            op = self._choose(choices.OPS, scores[choices.OP])
            if role == "figure":
                if not mark.amount:
                    raise Unfit
                amount = Amount(mark.amount.number, mark.amount.unit)
                clauses.append(Clause((), op, amount, (mark.start, mark.end), of_figure=True))
                continue
            way = choices.WAYS[op]
            route = self._route(routes, choices.SLOTS + place, way, lambda: routes.of_mark(mark, way))  # noqa: B023
            alternative = bool(clauses) and self._whether(scores[choices.ALTERNATIVE])
            tested = frame.yes_no and self._whether(scores[choices.MARK_TESTED])
            clause = value_clause(mark, route, op, frame.kind)
            clauses.append(replace(clause, alternative=alternative, tested=tested))
        return replace(frame, clauses=tuple(clauses))

    def _with_qualities(self, frame: Frame, routes: Routes) -> Frame:
        clauses = list(frame.clauses)
        for place in np.flatnonzero(self._qualities[:, 0] < _CERTAIN).tolist():
            if self.page.items[place].relation and (
                op := self._pick(choices.QUALITIES, self._qualities[place])
            ):
                tested = frame.yes_no and self._whether(self._logits.items[place, choices.ITEM_TESTED])
                clauses.append(Clause(self._item_route(routes, place), op, tested=tested))
        return replace(frame, clauses=tuple(clauses))

    def _with_carry(self, frame: Frame, routes: Routes) -> Frame:
        page = self.page
        if not page.carries:
            return frame
        offered = self._logits.marks[
            len(page.marks) : len(page.marks) + len(page.carries), choices.CARRY.start
        ]
        scores = np.concatenate([self._logits.whole[choices.NO_CARRY], offered])
        if (place := self._choose(range(-1, len(page.carries)), scores)) < 0:
            return frame
        carry = page.carries[place]
        route: Route = ()
        if carry.kind:
            slot = choices.SLOTS + len(page.marks) + place
            route = self._route(routes, slot, "", lambda: routes.of_carry(carry))
        if (clauses := carried(carry, route, frame, page.menu.schema)) is None:
            raise Unfit
        return replace(frame, clauses=clauses + frame.clauses)
