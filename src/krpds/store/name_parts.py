"""Names by their parts, for those that are typed with a slip, with another number, or only in part."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from krpds import progress
from krpds.store.names import Names, without_qualifier
from krpds.store.shelves import Shelf, begins, shelves
from krpds.text.keys import has_han
from krpds.text.tokens import unit_keys

if TYPE_CHECKING:
    from krpds.store.graph import Graph

MAX_NEAR_LENGTH = 40
NUMERAL = re.compile(r"\d+|[零一二三四五六七八九十]+")
_NUMBER = re.compile(r"\d+")
_CROWD = 200
_MAX_WORDED_LENGTH = 1000  # a longer name is a text, whose words do not name it


def digits(form: str) -> str:
    return " ".join(_NUMBER.findall(form))


def _skeleton(form: str) -> str:
    """The name with its numbers blanked. A bare number keeps its length, or it would match any number."""
    return "#" * len(form) if form.isdigit() else NUMERAL.sub("#", form)


class NameParts:
    """One edit leaves the front or the back half of a name whole, so only names that share one are compared.

    A half is kept with the name's numbers, and a back half is reversed, so that both begin at the name's end.
    Where very many forms share a half, an edit in the other spares its three outer characters, or all but
    its four outer ones.
    """

    def __init__(self, graph: "Graph", names: Names) -> None:
        self._graph, self._names = graph, names
        parts = ("halves", "crowds", "skeletons")
        self._halves, self._crowds, self._skeletons = shelves(graph.index, parts, self._fill)
        self.longest_skeleton = max(map(int, self._skeletons.get("")), default=0)

    def _fill(self, halves: Shelf, crowds: Shelf, skeletons: Shelf) -> None:
        longest = 0
        forms = chain(self._names.short, self._names.aliases, self._names.exact)
        for form in progress.reported(forms, "Indexing near names", len(self._graph.entities)):
            if len(form) > MAX_NEAR_LENGTH:
                continue
            numbers = ""
            if (skeleton := _skeleton(form)) != form:
                numbers = digits(form)
                if len(skeleton) >= (4 if form.isdigit() else 2 if numbers else 3):
                    skeletons.add(skeleton, form)
                    longest = max(longest, len(skeleton))
            if len(form) >= 5 or (len(form) >= 3 and has_han(form)):
                size = (len(form) - 1) // 2
                halves.add(f">{form[:size]} {numbers}", form)
                halves.add(f"<{form[: -size - 1 : -1]} {numbers}", form)
        skeletons.add("", str(longest))
        skeletons.close()
        halves.close()
        for half in halves.crowded(_CROWD):
            for form in halves.get(half):
                other = form[::-1] if half[0] == ">" else form
                crowds.add(f"{half}<{other[:3]}", form)
                crowds.add(f"{half}>{other[4:]}", form)
        crowds.close()

    def has_half(self, end: str, front: bool, whole: bool) -> bool:
        """Whether a name's half is these characters or, unless `whole`, has them at its outer end."""
        return begins(self._halves, (f">{end}" if front else f"<{end[::-1]}") + " " * whole)

    def sharing_a_half(self, typed: str, front: bool) -> Iterator[Sequence[str]]:
        """Among these are all the forms that one edit in the other half would give."""
        numbers = digits(typed)
        own, other = (typed, typed[::-1]) if front else (typed[::-1], typed)
        for size in (len(typed) // 2 - 1, len(typed) // 2):  # the name may be a character shorter or longer
            half = f"{'>' if front else '<'}{own[:size]} {numbers}"
            if len(forms := self._halves.get(half, _CROWD + 1)) > _CROWD:
                yield self._crowds.get(f"{half}<{other[:3]}")
                yield from (self._crowds.get(f"{half}>{other[cut:]}") for cut in (3, 4, 5))
            elif forms:
                yield forms

    def numbered_like(self, typed: str) -> Sequence[str]:
        """The first forms that differ from it in their numbers alone."""
        return self._skeletons.get(_skeleton(typed), _CROWD)


def labels_by_word(graph: "Graph") -> Shelf:
    """The records whose names hold a word, or a pair of Chinese characters."""

    def fill(words: Shelf) -> None:
        for label, name in progress.reported(graph.names(), "Indexing words of names", len(graph.entities)):
            if len(name) <= _MAX_WORDED_LENGTH:
                # A long qualifier describes the entity; a short one is part of what it is called.
                described = has_han(name) and len(name) - len(without_qualifier(name)) > 9
                for unit in unit_keys((without_qualifier(name) if described else name)[:80]):
                    words.add(unit, label)
        words.close()

    return shelves(graph.index, ["words"], fill)[0]
