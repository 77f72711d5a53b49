"""The last words of a name often say what its record is, so that "the museum" may mean Lantern Museum."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from krpds.linking.categories import Meanings
from krpds.store.inference.headings import spoken
from krpds.store.names import without_qualifier
from krpds.store.records import Record, Store
from krpds.store.schema import Relation
from krpds.store.words import cut
from krpds.text.keys import has_han, key

MOST_NAMES = 60
_SAMPLED = 2000  # names of each kind, for the nouns that they end in
_MOST_NOUNS = 40
_ALIKE = 0.65  # the cosine of a word and a noun
_ALIKE_IN_CHINESE = 0.8  # where they share no character; the encoder finds short Chinese words all alike
_LONGEST_CHINESE = 3


def ends_in(name: str, noun: str) -> bool:
    own, ending = cut(without_qualifier(name)), cut(noun)
    return bool(ending) and own.endswith(f" {ending}")


class Sorts:
    def __init__(self, store: Store, meanings: Meanings) -> None:
        self._store, self._meanings = store, meanings
        kinds = store.schema.kinds.values()
        self._kind_words = {cut(spoken(name)) for kind in kinds for name in kind.names}

    def is_kind(self, noun: str) -> bool:
        return cut(noun) in self._kind_words

    def named_so(self, kind: str, noun: str, recent: Sequence[Record]) -> list[str]:
        """The labels of the records whose names end in the noun; the recent ones alone, if there are any.

        The word for a whole kind, as "clinics" in a table of them, singles out no record.
        """
        if self.is_kind(noun) or len(noun) < 2:
            return []
        if known := [record.label for record in recent if record.kind == kind and ends_in(record.name, noun)]:
            return known
        names = (n for n in self._store.values_containing(kind, noun, MOST_NAMES) if ends_in(n, noun))
        return [record.label for name in names for record in self._store.named(name) if record.kind == kind]

    def typed_so(self, relation: Relation, value: str, recent: Sequence[Record]) -> list[str]:
        """Of the recent records, those that have this value, as a museum has the type "museum"."""
        if not relation.says_sort:
            return []
        own = (record for record in recent if record.kind == relation.kind)
        return [r.label for r in own if any(c.text == value for c in self._store.cells(r.id, relation))]

    def nearest(self, typed: str) -> Iterator[tuple[Relation | str, str]]:
        """The sorts that are near in meaning, as a cafe is to "coffee", each after its column or kind."""
        nouns = [(holder, noun) for holder, noun in self._nouns if has_han(noun) == has_han(typed)]
        if not nouns or any(cut(noun) in cut(typed) for _, noun in nouns):
            return  # a train station is no police station
        wanted, *vectors = self._meanings.vectors([typed, *(noun for _, noun in nouns)])
        scored = [(float(wanted @ vector), *pair) for vector, pair in zip(vectors, nouns, strict=True)]
        for likeness, holder, noun in sorted(scored, key=lambda one: -one[0]):
            unlike = has_han(typed) and not {*typed} & {*noun}
            if likeness >= (_ALIKE_IN_CHINESE if unlike else _ALIKE):
                yield holder, noun

    @cached_property
    def _nouns(self) -> list[tuple[Relation | str, str]]:
        """The commonest types, and endings of names."""
        relations = (relation for kind in self._store.schema.kinds.values() for relation in kind.relations)
        types = [(r, value) for r in relations if r.says_sort and r.distinct > 1 for value in r.samples]
        counts: Counter[tuple[str, str]] = Counter()
        for kind in self._store.schema.kinds.values():
            for record in islice(self._store.records(kind), _SAMPLED) if kind.has_names else ():
                name = without_qualifier(record.name)
                if has_han(name) and len(name) > _LONGEST_CHINESE:
                    counts.update((kind.name, name[-size:]) for size in (2, _LONGEST_CHINESE))
                elif not has_han(name) and " " in name and key(last := name.split()[-1]).isalpha():
                    counts[kind.name, last.lower()] += 1
        return [*types[:_MOST_NOUNS], *(pair for pair, _ in counts.most_common(_MOST_NOUNS))]
