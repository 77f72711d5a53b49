"""A draft's clauses, and what is found in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from krpds.query.tree import Query
from krpds.reply import Claim, Evidence, Status
from krpds.store import Triple
from krpds.text.ranges import Span
from krpds.verification.layout import Piece
from krpds.verification.terms import Term

Party = tuple[str, ...]  # the labels that one name may mean

_REASONS = {
    "supported": "the data says so",
    "contradicted": "the data says otherwise",
    "unsupported": "the data has no such fact",
    "unchecked": "it could not be tied surely to the data",
}


@dataclass(eq=False)
class Clause:
    start: int
    end: int
    piece: Piece
    lists: list[list[Term]]  # its terms; "A, B and C" are one list
    is_hedged: bool  # it asks or supposes, and so claims nothing
    carried: list[Party] = field(default_factory=list)  # the subjects of what came before
    stranger: str = ""  # a subject that the data lacks
    is_explicit: bool = False  # a name in its sentence, a pronoun or a table says whom it is about
    label: str = ""  # the heading of a table's cell
    keys: list[Term] = field(default_factory=list)  # that tell its row apart, if that has no name

    @property
    def names(self) -> list[list[Term]]:
        return [terms for terms in self.lists if terms[0].records]

    @property
    def values(self) -> list[Term]:
        return [term for terms in self.lists for term in terms if not term.records]


@dataclass
class Finding:
    span: Span
    clause: Clause
    status: Status = "unchecked"
    facts: Sequence[Triple] = ()
    reason: str = ""  # if the rest does not give it
    swap: str | None = None  # what may stand in its very place
    is_firm: bool = True  # if not, the draft may mean something else, and does if it also has the true value
    subject: str = ""  # of which the data lacks something
    query: Query | None = None  # that computes the truth
    passage: str = ""  # the sentence of one that bears on it
    is_indirect: bool = False  # the draft only says what the value is not, or gives a bound
    is_reply: bool = False  # the yes or no that opens the draft

    @property
    def is_fault(self) -> bool:
        return self.status in ("contradicted", "unsupported")

    @property
    def is_stated(self) -> bool:
        """Whether the draft itself gives its facts."""
        return self.status == "supported" and not (self.is_indirect or self.is_reply)

    @property
    def claim(self) -> Claim:
        facts, reason = tuple(Evidence(*fact) for fact in dict.fromkeys(self.facts)), _REASONS[self.status]
        if self.status == "unsupported" and self.subject:
            reason = f"{reason} on {self.subject}"
        elif self.status == "contradicted" and facts:
            stored = self.passage or facts[0].tail
            reason = f"the data gives {facts[0].head}'s {facts[0].relation} as {stored[:200]}"
        return Claim(self.span, self.status, self.reason or reason, facts)


def status_of(holds: object) -> Status:
    return "supported" if holds else "contradicted"


def of_each(findings: Sequence[Finding]) -> Finding:
    """One claim that is made of several records."""
    worst = max(findings, key=lambda f: (f.is_fault, f.status == "unchecked", f.status == "contradicted"))
    facts = [*worst.facts, *(fact for finding in findings for fact in finding.facts)]
    return replace(worst, facts=facts, swap=None) if findings[1:] and worst.status != "unchecked" else worst
