"""What a turn returns."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

Kind = Literal["answer", "chat", "unknown", "clarify"]
Style = Literal["assistant", "companion"]
Status = Literal[
    "supported",  # the data says so
    "contradicted",  # the data says otherwise
    "unsupported",  # a value that the data would hold, for a record or a relation that it lacks
    "unchecked",  # not about the data, or not read surely
]


@dataclass(frozen=True)
class Fact:
    """A stored triple that the reply states at `text[span[0]:span[1]]`, and the chain that led to it."""

    head: str
    relation: str
    tail: str
    score: float
    span: tuple[int, int]
    source: str
    path: tuple[tuple[str, str, str], ...]


@dataclass(frozen=True)
class Candidate:
    """A triple that was considered, whether or not it was said."""

    head: str
    relation: str
    tail: str
    score: float


@dataclass(frozen=True)
class Repair:
    """One change that the verifier made to a draft, and why."""

    before: str
    after: str
    reason: str


@dataclass(frozen=True)
class Evidence:
    """A stored triple that a claim was compared with."""

    head: str
    relation: str
    tail: str
    source: str


@dataclass(frozen=True)
class Claim:
    """What the verifier made of `draft[span[0]:span[1]]`."""

    span: tuple[int, int]
    status: Status
    reason: str
    facts: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """A checked draft. `ok` means that nothing changed, not that all is true: `claims` says what is."""

    ok: bool
    text: str
    repairs: tuple[Repair, ...] = ()
    claims: tuple[Claim, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return _plain(self)


class Rows(TypedDict):
    """What a query found: up to 1,000 rows from its offset on, and how many there are in all."""

    columns: list[str]
    rows: list[list[str | int | float | list[str] | None]]
    total: int


@dataclass(frozen=True)
class Reply:
    """One turn. Only an `answer` has facts, and only a `clarify` has choices."""

    text: str
    kind: Kind
    facts: tuple[Fact, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    repairs: tuple[Repair, ...] = ()
    choices: tuple[str, ...] = ()
    query: dict[str, Any] | None = field(default=None, hash=False)  # the query that was run, if one was
    result: Rows | None = field(default=None, hash=False)

    def to_dict(self) -> dict[str, Any]:
        return _plain(self)


def _plain(result: Reply | Verdict) -> dict[str, Any]:
    """The result as JSON would hold it, with lists for tuples."""
    plain: dict[str, Any] = json.loads(json.dumps(asdict(result)))
    return plain
