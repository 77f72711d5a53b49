"""Turn a labelled frame into the right answers to the network's choices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from krpds.linking.marks import Mark
from krpds.query.frame import Amount, Clause, Frame, Path, Records, Span, naming
from krpds.query.parser import choices
from krpds.query.parser.choices import Routes
from krpds.query.parser.inputs import FUNCTIONS, Page
from krpds.query.paths import Route, ends_in
from krpds.query.state import ABSENT, Carry, State, carried

Flags = NDArray[np.bool_]
UNKNOWN = -1


class Unlabelled(Exception):
    """The network's choices cannot make this frame."""


class RouteTarget(NamedTuple):
    slot: int
    parts: NDArray[np.int16]
    right: Flags


class Targets(NamedTuple):
    """True marks each right option. A choice with none is not learned."""

    whole: Flags
    marks: Flags
    items: Flags
    unplaced: NDArray[np.int8]  # or UNKNOWN
    cues: NDArray[np.int16]  # or UNKNOWN
    routes: list[RouteTarget]


def targets_of(frame: Frame, page: Page, state: State) -> Targets:
    return _Labeller(frame, page, state).targets()


class _Labeller:
    def __init__(self, frame: Frame, page: Page, state: State) -> None:
        self._frame, self._page, self._state, self._schema = frame, page, state, page.menu.schema
        self._rows = len(page.marks) + len(page.carries)
        self._column = {item.holder: place for place, item in enumerate(page.items)}
        size = len(page.words.ids)
        self._made = Targets(
            np.zeros(choices.WHOLE, bool),
            np.zeros((self._rows, choices.OF_MARK), bool),
            np.zeros((len(page.items), choices.OF_ITEM), bool),
            np.full(size, UNKNOWN, np.int8),
            np.full(size, UNKNOWN, np.int16),
            [],
        )
        self._unplaced = list(frame.unplaced)

    def targets(self) -> Targets:
        frame, made = self._frame, self._made
        made.whole[choices.ACT][choices.ACTS.index(frame.act)] = True
        if frame.act not in ("query", "suggest", "describe"):
            return made
        made.whole[choices.MISSING][int(frame.missing)] = True
        made.marks[: len(self._page.marks), choices.ROLE.start] = True
        if frame.kind:
            self._routes = Routes(self._page, frame.kind)
            self._select()
            if frame.act != "describe":
                self._shape()
            self._carry(self._own_clauses())
            self._cues()
        elif self._page.carries:
            absent = any(clause.value == ABSENT for clause in frame.clauses)
            (made.marks[-1, choices.CARRY] if absent else made.whole[choices.NO_CARRY])[:] = True
        if self._unplaced or not frame.missing:
            made.unplaced[:] = 0
        for span in self._unplaced:
            made.unplaced[self._page.words.within(*span)] = 1
        return made

    def _follow(self, path: Path) -> Route:
        return self._schema.follow(self._frame.kind, path)

    def _route(self, slot: int, options: Sequence[Route], right: Sequence[Route]) -> None:
        flags = np.array([route in right for route in options], bool)
        if not flags.any():
            raise Unlabelled("route")
        if not flags.all():
            self._made.routes.append(RouteTarget(slot, self._routes.parts(options), flags))

    def _item_route(self, route: Route) -> int:
        place = self._column[route[-1].relation]
        self._route(choices.SLOTS + self._rows + place, self._routes.ending_in(route[-1].relation), [route])
        return place

    def _select(self) -> None:
        frame, items = self._frame, self._made.items
        main = items[:, choices.MAIN.start]
        if not frame.select and (frame.missing or (frame.unplaced and not frame.clauses)):
            main[:] = [item.kind == frame.kind for item in self._page.items]
            return
        if not frame.select:
            main[self._column[frame.kind]] = True
            return
        items[:, choices.SELECTED.start] = True
        for route in map(self._follow, frame.select):
            own = len(route) == 1 and not route[0].inverse
            place = self._column[route[0].relation] if own else self._item_route(route)
            main[place] |= own
            items[place, choices.SELECTED] = False, True
        if not main.any():
            raise Unlabelled("select")
        if main.sum() == 1:  # the score is only read of an item that is not the main one
            items[main, choices.SELECTED] = False

    def _shape(self) -> None:
        frame, whole = self._frame, self._made.whole
        for function, columns in zip(FUNCTIONS, choices.AGGREGATES, strict=True):
            whole[columns][int(function in frame.aggregates)] = True
        whole[choices.YES_NO][int(frame.yes_no)] = True
        whole[choices.GROUPED][int(frame.group is not None)] = True
        if frame.group is not None:
            self._route(choices.GROUP_SLOT, self._routes.of_group(), self._alike(self._follow(frame.group)))
        whole[choices.ORDER][0 if frame.order is None else 2 if frame.order == "figure" else 1] = True
        if frame.order == "figure":
            whole[choices.FIGURE_DESCENDING][int(frame.descending)] = True
        elif frame.order is not None:
            route = self._follow(frame.order)
            self._route(choices.ORDER_SLOT, self._routes.of_order(), [route])
            self._made.items[self._routes.column_of(route), choices.DESCENDING][int(frame.descending)] = True
        whole[choices.LIMIT][min(frame.limit or 0, 2)] = True
        if frame.limit and frame.limit > 1:
            stated = [
                place
                for place, mark in enumerate(self._page.marks)
                if mark.amount
                and mark.amount.number == frame.limit
                and _overlap(mark, frame.limit_span or (0, 9999))
            ]
            if stated:
                self._role(stated[0], "limit")
            elif not (self._state.frame and self._state.frame.limit == frame.limit):
                raise Unlabelled("limit")

    def _role(self, place: int, role: str) -> Flags:
        """Marks that overlap a chosen one and come after it are never asked about."""
        marks, rows = self._page.marks, self._made.marks
        if not rows[place, choices.ROLE.start]:
            raise Unlabelled("a mark used twice")
        rows[place, choices.ROLE] = [name == role for name in choices.ROLES]
        for later in range(place + 1, len(marks)):
            if marks[later].start < marks[place].end:
                rows[later, choices.ROLE] = False
        row: Flags = rows[place]
        return row

    def _alike(self, route: Route) -> list[Route]:
        """A record is as well found by its name, key or alias, as by itself."""
        whole = route[:-1] if route and not route[-1].targets and route[-1].relation.role else route
        if not ends_in(whole, self._frame.kind):
            return [route]
        parts = (r for r in self._routes.all if r[:-1] == whole and r and not r[-1].targets)
        return [route, whole, *(r for r in parts if r[-1].relation.role)]

    def _own_clauses(self) -> Frame:
        """Label the marks. What is returned has the clauses that they account for."""
        own: list[Clause] = []
        for clause in self._frame.clauses:
            span = clause.span or self._ordinal(clause)
            if span and clause.value is not None:
                if self._mark(clause, span, first=not own):
                    own.append(clause)
                else:
                    self._unplaced.append(span)
                    self._frame = replace(
                        self._frame, clauses=tuple(c for c in self._frame.clauses if c is not clause)
                    )
        return replace(self._frame, clauses=tuple(own))

    def _ordinal(self, clause: Clause) -> Span | None:
        for mark in self._page.marks if isinstance(clause.value, Records) else ():
            if any(fit.how == "place" and Records(fit.names) == clause.value for fit in mark.fits.values()):
                return mark.start, mark.end
        return None

    def _mark(self, clause: Clause, span: Span, first: bool) -> bool:
        """False if the linker did not find the value, which makes it a part of the message with no place."""
        marks = self._page.marks
        near = sorted(
            (p for p, m in enumerate(marks) if _overlap(m, span)), key=lambda p: -_overlap(marks[p], span)
        )
        op = clause.op
        if clause.of_figure:
            if (place := next((p for p in near if marks[p].amount), None)) is None:
                return False
            self._role(place, "figure")[choices.OP] = [name == op for name in choices.OPS]
            return True
        route = self._follow(clause.path)
        way = choices.WAYS[op]
        alike = self._alike(route) if way in ("is", "holds") else [route]
        for place in near:
            mark = marks[place]
            options = self._routes.of_mark(mark, way)
            right = [r for r in options if r in alike and self._agrees(mark, r, clause)]
            if not right:
                continue
            row = self._role(place, "condition")
            inside = {fit.how for fit in mark.fits.values()} == {"words"} and isinstance(clause.value, str)
            twins = [{"=", "contains"}, {"!=", "lacks"}] if inside else []
            row[choices.OP] = [name == op or {name, op} in twins for name in choices.OPS]
            self._route(choices.SLOTS + place, options, right)
            single = op == "=" and not any(hop.to_many for hop in route)
            beside = any(c is not clause and (c.path, c.op) == (clause.path, op) for c in self._frame.clauses)
            if not first and op not in ("!=", "lacks"):
                row[choices.ALTERNATIVE][int(clause.alternative or (single and beside))] = True
            if self._frame.yes_no:
                row[choices.MARK_TESTED][int(clause.tested)] = True
            return True
        if any(_overlap(marks[place], span) > 0.8 for place in near) or route not in self._routes.all:
            raise Unlabelled("value")
        return False

    def _agrees(self, mark: Mark, route: Route, clause: Clause) -> bool:
        holders = ends_in(route, self._frame.kind) or (route[-1].relation,)
        fit = next((mark.fits[holder] for holder in holders if holder in mark.fits), None)
        if isinstance(clause.value, Records) and fit and fit.names and choices.WAYS[clause.op] == "is":
            return not isinstance(holders[0], str) or bool({*fit.names} & {*clause.value.labels})
        if isinstance(clause.value, Amount):
            return mark.amount is not None or fit is not None
        return True

    def _carry(self, own: Frame) -> None:
        """The carry that leaves the fewest qualities to be read from the message."""
        page, made = self._page, self._made
        rest = {_essence(c): c for c in self._frame.clauses if not any(c is mine for mine in own.clauses)}
        qualities = {essence for essence, clause in rest.items() if clause.value is None}
        found: dict[tuple[int, Route], frozenset[object]] = {(-1, ()): frozenset()}
        for place, carry in enumerate(page.carries):
            for route in self._routes.of_carry(carry) if carry.kind else [()]:
                for form in (carry, *self._twins(carry)):
                    clauses = carried(form, route, own, self._schema)
                    if clauses is not None and (form is carry or len(clauses) == len(form.clauses)):
                        essences = frozenset(map(_essence, clauses))
                        if essences <= rest.keys() and rest.keys() - essences <= qualities:
                            found.setdefault((place, route), essences)
        if not rest.keys() <= qualities:
            del found[-1, ()]
        if not found:
            raise Unlabelled("carry")
        taken = max(found.values(), key=len)
        for place in {place for (place, _), essences in found.items() if essences == taken}:
            (
                made.whole[choices.NO_CARRY]
                if place < 0
                else made.marks[len(page.marks) + place, choices.CARRY]
            )[:] = True
            if place >= 0 and page.carries[place].kind and taken:
                right = [
                    route for (at, route), essences in found.items() if at == place and essences == taken
                ]
                self._route(
                    choices.SLOTS + len(page.marks) + place, self._routes.of_carry(page.carries[place]), right
                )
        made.items[:, choices.QUALITY.start] = True
        for clause in (rest[essence] for essence in rest.keys() - taken):
            if not clause.path:
                raise Unlabelled("quality")
            row = made.items[self._item_route(self._follow(clause.path))]
            row[choices.QUALITY] = [name == clause.op for name in choices.QUALITIES]
            if self._frame.yes_no:
                row[choices.ITEM_TESTED][int(clause.tested)] = True

    def _twins(self, carry: Carry) -> list[Carry]:
        """The last conditions, and all the records that met them, come to the same."""
        state = self._state
        if not (state.whole and state.frame and state.frame.kind == carry.kind):
            return []
        answers = (naming(state.answers),)
        if carry.source == "conditions":
            return [Carry("answer", carry.kind, answers)]
        return [Carry("conditions", carry.kind, state.frame.clauses)] if carry.clauses == answers else []

    def _cues(self) -> None:
        cues, pairs = self._made.cues, self._page.inputs.pairs
        if not self._frame.cues:
            return
        cues[:] = np.where(pairs[: len(cues), :, 0].any(1), UNKNOWN, 0)
        for span in self._unplaced:
            cues[self._page.words.within(*span)] = 0
        for cue in self._frame.cues:
            relations = {relation.name: relation for relation in self._schema.kinds[cue.kind].relations}
            place = self._column.get(relations.get(cue.relation, cue.kind), self._column.get(cue.kind, -2))
            known = not cue.relation or relations.get(cue.relation) in self._column
            cues[self._page.words.within(*cue.span)] = place + 1 if known else UNKNOWN


def _overlap(mark: Mark, span: Span) -> float:
    shared = min(mark.end, span[1]) - max(mark.start, span[0])
    return max(shared, 0) / max(max(mark.end, span[1]) - min(mark.start, span[0]), 1)


def _essence(clause: Clause) -> object:
    value = clause.value
    if value == ABSENT:
        return "absent"
    held = frozenset(value.labels) if isinstance(value, Records) else value
    return clause.path, clause.op, held, clause.tested, clause.of_figure
