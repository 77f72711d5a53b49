"""The choices that make up a frame: what each of the network's outputs means, and which routes are valid."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from krpds.linking.marks import Mark
from krpds.query.frame import Act, Comparison, Quality
from krpds.query.parser.inputs import FUNCTIONS, Page
from krpds.query.paths import Route, end_of_term, ends_in, is_dated
from krpds.query.state import Carry
from krpds.store.schema import Relation

ACTS: tuple[Act, ...] = get_args(Act)
ORDERS = ("none", "path", "figure")
LIMITS = ("all", "one", "stated")
ROLES = ("filler", "condition", "limit", "figure")
OPS: tuple[Comparison, ...] = get_args(Comparison)
QUALITIES: tuple[Quality | None, ...] = (None, *get_args(Quality))
Way = Literal["is", "ranks", "holds", "open", "same", "during"]  # ops that allow the same routes
WAYS: dict[str, Way] = {"=": "is", "!=": "is", "contains": "holds", "lacks": "holds", "open": "open"}
WAYS |= {"closed": "open"}
WAYS |= {"same": "same", "during": "during", "<": "ranks", "<=": "ranks", ">": "ranks", ">=": "ranks"}


def _columns(*sizes: int) -> list[slice]:
    ends = list(accumulate(sizes))
    return [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]


# Of the whole message. Each yes-or-no choice has two columns, so that all are read alike.
ACT, ORDER, LIMIT, GROUPED, YES_NO, MISSING, FIGURE_DESCENDING, NO_CARRY, *AGGREGATES = _columns(
    len(ACTS), len(ORDERS), len(LIMITS), 2, 2, 2, 2, 1, *[2] * len(FUNCTIONS)
)
WHOLE = AGGREGATES[-1].stop
ROLE, OP, ALTERNATIVE, MARK_TESTED, CARRY = _columns(len(ROLES), len(OPS), 2, 2, 1)
OF_MARK = CARRY.stop
MAIN, SELECTED, QUALITY, ITEM_TESTED, DESCENDING = _columns(1, 2, len(QUALITIES), 2, 2)
OF_ITEM = DESCENDING.stop

ORDER_SLOT, GROUP_SLOT, SLOTS = 1, 2, 3
OF_HOP = 8  # each direction at each of three places from a route's end; the kind it ends in; staying at home
_END, _HOME = 6, 7


class Routes:
    """The routes from one kind over a page's items, and those that each part of a frame may take."""

    def __init__(self, page: Page, root: str) -> None:
        self.root, self._schema = root, page.menu.schema
        self._column = {item.holder: place for place, item in enumerate(page.items)}
        self.all = page.menu.routes(root, tuple(item.relation for item in page.items if item.relation))

    def parts(self, routes: Sequence[Route]) -> NDArray[np.int16]:
        """[route, 4, 2]: the (part, item) cells of hop scores that add up to each route's; -1 pads."""
        found = np.full((len(routes), 4, 2), -1, np.int16)
        for cells, route in zip(found, routes, strict=True):
            for place, hop in enumerate(reversed(route)):
                cells[place] = 2 * place + hop.inverse, self._column[hop.relation]
            if not route:
                cells[0] = _HOME, self._column[self.root]
            if ends := ends_in(route, self.root):
                cells[3] = _END, self._column[ends[0]]
        return found

    def column_of(self, route: Route) -> int:
        """The item that a route ends with."""
        return self._column[route[-1].relation if route else self.root]

    def of_mark(self, mark: Mark, way: Way) -> list[Route]:
        return [route for route in self.all if self._takes(route, mark, way)]

    def of_carry(self, carry: Carry) -> list[Route]:
        return [route for route in self.all if carry.kind in ends_in(route, self.root)]

    def ending_in(self, holder: Relation | str) -> list[Route]:
        return [route for route in self.all if route and route[-1].relation is holder]

    def of_order(self) -> list[Route]:
        return [route for route in self.all if len(route) < 3]

    def of_group(self) -> list[Route]:
        return [route for route in self.all if route and (len(route) < 3 or not route[0].to_many)]

    def _takes(self, route: Route, mark: Mark, way: Way) -> bool:
        kinds = ends_in(route, self.root)
        relation = route[-1].relation if route and not route[-1].inverse else None
        if way == "open":
            return bool(mark.moment) and relation is not None and relation.is_hours
        if way == "during":
            return bool(mark.period and relation and len(route) == 1 and end_of_term(relation, self._schema))
        if way == "same":
            return len(route) == 1 and relation is not None and self.root in mark.fits
        if way != "ranks" and (relation in mark.fits or any(kind in mark.fits for kind in kinds)):
            return True
        if way == "holds":
            return False
        if kinds:  # an amount counts the links
            return mark.amount is not None and 0 < len(route) < 3 and any(hop.to_many for hop in route)
        assert relation
        if (mark.amount and relation.type == "number") or (mark.period and is_dated(relation)):
            return True
        named = any(fit.names for fit in mark.fits.values())
        return way == "ranks" and named and len(route) == 1 and relation.type in ("number", "date")
