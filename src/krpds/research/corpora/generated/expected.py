"""What a generated turn should be answered with."""

from dataclasses import dataclass

from krpds.reasoning.neighbourhood import Route


@dataclass(frozen=True)
class Expected:
    act: str  # one of the selector's acts
    routes: tuple[tuple[str, Route], ...] = ()  # for an answer: each start and the hops from it
    subjects: tuple[str, ...] = ()
    sentence: str | None = None  # of a passage
    ambiguous: bool = False  # the routes are alternatives, between which the user has to choose
    foreign: str | None = (
        None  # a noun from another domain, unanswerable unless a relation here means the same
    )
