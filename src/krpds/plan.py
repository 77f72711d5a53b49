"""What the select step hands to the word step, and what the word step hands back."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from krpds.store import Triple

Language = Literal["en", "zh"]
Act = Literal[
    "answer",
    "clarify",  # `choices` are the entities that the name may mean
    "no_fact",  # `subject` is known, but the graph lacks what was asked of it
    "no_entity",  # the question is about nothing in the graph; `choices` may hold near names
    "unsupported",  # about the data, but no query can hold it
    "help",  # "What can I ask?"
    "greet",
    "thanks",
    "bye",
    "chat",
]
SMALL_TALK: tuple[Act, ...] = ("greet", "thanks", "bye", "chat")


class Step(NamedTuple):
    """One hop over a stored triple; an inverse hop goes from its tail to its head."""

    triple: Triple
    inverse: bool = False

    @property
    def origin(self) -> str:
        return self.triple.tail if self.inverse else self.triple.head

    @property
    def target(self) -> str:
        return self.triple.head if self.inverse else self.triple.tail


@dataclass(frozen=True)
class Choice:
    """A fact to state: the last of `steps`, which are the hops walked in this turn."""

    steps: tuple[Step, ...]
    score: float = 1.0
    piece: tuple[int, int] | None = None  # of a passage: the sentence to quote, as a range of the tail
    lead_in: Triple | None = None  # the fact of an earlier turn that brought up the first entity

    @property
    def triple(self) -> Triple:
        return self.steps[-1].triple

    @property
    def quote(self) -> str:
        """The text that states this fact."""
        target = self.steps[-1].target
        return target[self.piece[0] : self.piece[1]] if self.piece else target


@dataclass(frozen=True)
class Plan:
    """What to say. Facts that share their earlier hops and last relation are adjacent."""

    act: Act
    language: Language
    facts: tuple[Choice, ...] = ()
    subject: str | None = None
    choices: tuple[str, ...] = ()
    to_a_peer: bool = False  # a companion's partner knows facts too, and may be asked for them


class Quoted(NamedTuple):
    """`text[span[0]:span[1]]` of a draft is copied verbatim from this fact."""

    choice: Choice
    span: tuple[int, int]


@dataclass(frozen=True)
class Draft:
    text: str
    quoted: tuple[Quoted, ...] = ()
    copied: tuple[tuple[int, int], ...] = ()  # where names and relations were copied from the graph
