"""Triples that a program hands over as strings."""

from collections.abc import Iterable, Iterator, Sequence

from krpds.errors import KrpdsError
from krpds.readers.reading import SURROGATE
from krpds.triple import Triple


def read_strings(triples: Iterable[Sequence[str]]) -> Iterator[Triple]:
    """As in a file, the space around a text is dropped and an empty tail gives no fact."""
    for number, given in enumerate(triples, 1):
        parts, source = (given.bare, given.source) if isinstance(given, Triple) else (given, "")
        if (
            isinstance(parts, str)
            or not isinstance(parts, Sequence)
            or len(parts) != 3
            or not all(isinstance(part, str) for part in parts)
        ):
            raise KrpdsError(f"triple {number}: expected three strings, head, relation and tail")
        head, relation, tail = (part.strip() for part in parts)
        if not head or not relation:
            raise KrpdsError(f"triple {number}: the {'relation' if head else 'head'} is empty")
        if SURROGATE.search(head + relation + tail):
            raise KrpdsError(f"triple {number}: holds a lone surrogate, half a character")
        if tail:
            yield Triple(head, relation, tail, source or f"triples:{number}")
