"""A claim: a stretch of a draft, and the judgement on it."""

from typing import Literal, NamedTuple

from krpds.store import Triple
from krpds.values.figure import Figure

Finding = Literal[
    "backed",
    "wrong",  # the graph has another value
    "missing",  # the graph has no such fact
]


class Claim(NamedTuple):
    start: int
    end: int
    finding: Finding
    subject: str  # empty if the draft is about nothing that is known
    facts: tuple[Triple, ...] = ()  # what backs it, or what the graph has in its place, the likeliest first
    figure: Figure | None = None
    swap: bool = False  # the true value can stand just where this one does
    inverse: bool = False  # the stretch names the head

    @property
    def relation(self) -> str:
        return self.facts[0].relation if self.facts else ""

    @property
    def reason(self) -> str:
        """Why a claim that is not backed must change."""
        if self.facts:
            return f"the graph has another value for {self.subject}: {self.relation}"
        return "the graph has no such fact" + (f" on {self.subject}" if self.subject else "")
