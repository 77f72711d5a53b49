"""A corpus's dialogues, with the gold annotations kept apart from the text."""

from collections.abc import Sequence
from dataclasses import dataclass

from krpds.messages import RECENT_TURNS, Turn
from krpds.store import Graph

Bare = tuple[str, str, str]


@dataclass(frozen=True)
class Dialogue:
    texts: Sequence[str]
    gold: Sequence[Sequence[Bare]]  # for each text, the triples that it was labelled with

    def context(self, target: int) -> list[Turn]:
        """The turns before `target`, as text alone. Whoever spoke last is the user."""
        turns = [Turn(text, (target - place) % 2 == 1) for place, text in enumerate(self.texts[:target])]
        return turns[-RECENT_TURNS:]


@dataclass(frozen=True)
class Corpus:
    name: str
    graph: Graph
    dialogues: Sequence[Dialogue]
