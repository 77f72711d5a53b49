"""What tells namesakes apart. It depends on their rows alone, so the index and a turn agree."""

from collections.abc import Callable, Sequence

from krpds.store.inference.headings import plain_words
from krpds.store.live.layout import Naming
from krpds.store.live.rows import keying_of
from krpds.store.schema import Relation

MOST_TOLD_APART = 8  # by a value; more are told apart by their keys
_LONGEST = 60

Shown = Callable[[int, Relation], str]  # a record's value, or the name that it links to


def labels_of(name: str, ids: Sequence[int], naming: Naming, shared: bool, shown: Shown) -> list[str]:
    """For all the records of one kind and name. `shared` says that another kind has the name too."""
    said = _qualifiers(ids, naming, shown) if ids[1:] else [""]
    noun = f"{naming.noun} " if shared else ""
    parts = ([noun.strip() * (not text.startswith(noun)), text] for text in said)
    return [f"{name} ({', '.join(filter(None, both))})" if any(both) else name for both in parts]


def _qualifiers(ids: Sequence[int], naming: Naming, shown: Shown) -> list[str]:
    for relation in naming.qualifiers if len(ids) <= MOST_TOLD_APART else ():
        texts = [
            " ".join(shown(number, relation).replace("(", "").replace(")", "").split()) for number in ids
        ]
        if len(set(texts)) == len(ids) and all(0 < len(t) <= _LONGEST and "://" not in t for t in texts):
            timed = relation.type == "date" or relation.is_year
            bare = relation.type == "yes-no" or not (timed or any(map(str.isalpha, "".join(texts))))
            words = " ".join(plain_words(relation.name))
            return [f"{words} {text}" if bare else text for text in texts]
    return [by_key(number, naming) for number in ids]


def by_key(record_id: int, naming: Naming) -> str:
    return f"{naming.place_word} {keying_of(naming.source).shown(record_id)}"
