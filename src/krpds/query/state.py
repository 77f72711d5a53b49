"""The state of a conversation, and what a new message may carry over from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from krpds.query.frame import Clause, Frame, Records, naming
from krpds.query.paths import Route, joined, spelt
from krpds.query.tree import Query
from krpds.store.records import Store
from krpds.store.schema import Schema

Source = Literal["conditions", "subject", "earlier", "both", "answer", "value", "other", "absent"]
SOURCES: tuple[Source, ...] = (
    "conditions",
    "subject",
    "earlier",
    "both",
    "answer",
    "value",
    "other",
    "absent",
)
ABSENT = Records(())  # a subject that the data lacks
MAX_CARRIED = 200  # records; a longer answer is carried by its conditions
_SUBJECTS = 8
_RECENT = 12  # of the records that were listed
_LOWER, _UPPER = (">", ">="), ("<", "<=")


@dataclass(frozen=True)
class State:
    frame: Frame | None = None  # of the last question
    subjects: tuple[Records, ...] = ()  # what has been asked about by name, the latest first
    answers: tuple[str, ...] = ()  # the labels of the records that the last answer was about
    listed: tuple[str, ...] = ()  # the last list of several, as it was said
    value: Clause | None = None  # the one text that the last answer gave, as a condition
    query: Query | None = None  # the last that was answered
    said: int = 0  # how many of its rows were stated, from its offset on
    left: int = 0  # and how many come after those
    leads: tuple[tuple[str, tuple[str, str, str]], ...] = ()  # the fact that brought up a record
    covered: tuple[tuple[str, str], ...] = ()  # each record and relation that a companion has told
    suggested: tuple[str, ...] = ()  # the records that have been recommended
    whole: bool = False  # the answers are all that meet the last conditions, so either stands for the other
    told: bool = False  # the answers come from a reply that was not a query's
    guessed: bool = False  # some earlier reply was not the bot's own, so all this is less sure
    choices: tuple[str, ...] = ()  # what "which do you mean?" last offered
    readings: tuple[Frame, ...] = ()  # while that is open: each choice's frame, and then any for "both"
    lacked: str = ""  # what the user called the subject, if the data lacks it
    called: tuple[str, str] = ("", "")  # a record, and the pronoun that the user last had for it
    pending: str = ""  # a question that waits to be told what it is about

    @property
    def recent(self) -> tuple[str, ...]:
        """The records that have just come up, the subject first."""
        subject = self.subjects[0].labels[:_RECENT] if self.subjects else ()
        return tuple(
            dict.fromkeys((*subject, *self.listed[:_RECENT], *self.answers[: min(self.said, _RECENT)]))
        )

    def about(self, subject: Records) -> "State":
        """Nothing earlier can be meant by "it" after a thing that the data lacks."""
        earlier = [other for other in self.subjects if other not in (subject, ABSENT) and subject != ABSENT]
        return replace(self, subjects=(subject, *earlier)[:_SUBJECTS])

    def hearing(self, labels: Sequence[str]) -> "State":
        """After a reply that brought up these records in words of its own."""
        state = replace(self, answers=tuple(labels), query=None, left=0, whole=False, told=True, value=None)
        subjects = tuple(subject for subject in self.subjects if subject != ABSENT)
        return replace(state, subjects=subjects, listed=tuple(labels) if labels[1:] else self.listed)


def named_in(frame: Frame) -> list[str]:
    """The labels of the records that a frame names."""
    return [label for c in frame.clauses if isinstance(c.value, Records) for label in c.value.labels]


class Carry(NamedTuple):
    """Conditions on the records of `kind` that a message may take for granted."""

    source: Source
    kind: str
    clauses: tuple[Clause, ...]


def carries(state: State, store: Store, named_kinds: Collection[str] = ()) -> list[Carry]:
    """The earlier subject is the last of a kind that the message names, as in "the restaurant's address"."""
    if state.subjects[:1] == (ABSENT,):
        return [Carry("absent", "", (Clause((), "=", ABSENT),))]
    found = []
    if state.frame and state.frame.kind and (state.frame.clauses or state.whole):
        found.append(Carry("conditions", state.frame.kind, state.frame.clauses))
    if state.frame and state.value:
        found.append(Carry("value", state.frame.kind, (state.value,)))
    subject, earlier = (*(records.labels for records in state.subjects), (), ())[:2]
    firsts = ((store.labelled(records.labels[0]), records.labels) for records in state.subjects[1:])
    earlier = next((labels for first, labels in firsts if first and first.kind in named_kinds), earlier)
    pair = state.listed if len(state.listed) == 2 else ()
    offered = next((labels for labels in (state.choices, pair) if set(subject) & set(labels)), ())
    other = tuple(label for label in offered if label not in subject)
    by_conditions = state.whole and len(state.answers) > 1
    groups: list[tuple[Source, Sequence[str]]] = [
        ("subject", subject),
        ("answer", () if by_conditions or len(state.answers) > MAX_CARRIED else state.answers),
        ("other", other),
        ("earlier", earlier),
        ("both", (*earlier, *subject) if len(subject) == len(earlier) == 1 else ()),
    ]
    seen = set()
    for source, labels in groups:
        records = list(filter(None, map(store.labelled, labels)))
        kinds = {record.kind for record in records}
        if len(kinds) == 1 and frozenset(labels) not in seen:
            seen.add(frozenset(labels))
            found.append(Carry(source, kinds.pop(), (naming(labels),)))
    return found


def carried(carry: Carry, route: Route, frame: Frame, schema: Schema) -> tuple[Clause, ...] | None:
    """The carried clauses, seen from the frame's kind, less those that its own clauses replace.

    `route` leads from that kind to the carry's. None if a path would grow too long.
    """
    if carry.source == "absent":
        return carry.clauses
    kept = []
    for clause in carry.clauses:
        path = () if clause.of_figure else joined(route, schema.follow(carry.kind, clause.path))
        if path is None:
            return None
        moved = replace(clause, path=spelt(path), span=None, tested=clause.tested and frame.yes_no)
        replaced = carry.source == "conditions" and any(_replaces(new, moved) for new in frame.clauses)
        replaced |= any(_singles_out(new, moved) for new in frame.clauses)
        if not replaced and moved.tested == clause.tested and (not moved.of_figure or frame.group):
            kept.append(moved)
    return tuple(kept)


def _singles_out(new: Clause, old: Clause) -> bool:
    if not (isinstance(new.value, Records) and isinstance(old.value, Records)) or new.tested:
        return False
    return (new.path, new.op) == (old.path, "=") and set(new.value.labels) < set(old.value.labels)


def _replaces(new: Clause, old: Clause) -> bool:
    """A second bound narrows a range, and an exception a list; anything else takes the old's place."""
    if (new.path, new.of_figure) != (old.path, old.of_figure) or new.alternative or new.op in ("!=", "lacks"):
        return False
    return not ((new.op in _LOWER and old.op in _UPPER) or (new.op in _UPPER and old.op in _LOWER))
