"""What the linker finds in a conversation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from krpds.store import Triple

How = Literal[
    "exact",  # the name or an alias, whatever the case, spacing or script
    "short",  # without its bracket or article
    "typo",
    "partial",  # some words of the name
    "value",  # a tail that has no facts of its own
    "near",  # like these names, but perhaps another thing
    "renumbered",  # these names with another number: surely another thing
]


class Mention(NamedTuple):
    """`text[start:end]` names one of `names`, which are stored heads or tails."""

    start: int
    end: int
    names: tuple[str, ...]
    how: How
    weak: bool = False  # it may just as well be ordinary words

    @property
    def is_entity(self) -> bool:
        return self.how in ("exact", "short", "typo", "partial")


@dataclass(frozen=True)
class LinkedTurn:
    text: str
    by_user: bool
    mentions: tuple[Mention, ...]
    said: tuple[Triple, ...]  # the facts that this turn's text states

    @classmethod
    def naming(cls, name: str) -> "LinkedTurn":
        """A reply that is only this entity's name, which makes it the subject."""
        return cls(name, False, (Mention(0, len(name), (name,), "exact"),), ())
